// RUN: debug --passes mem2reg,inline --batch -x 'goto end' -x 'function main' -x 'goto inline' -x 'print ir'
// CHECK: call i32 @marked(
// CHECK: call i32 @marked_later(
// CHECK: call i32 (i32, ...) @variadic(
// CHECK: call i32 @sized(
// CHECK: call i32 @jumps(
// CHECK: call i32 @roomy(
// CHECK: call i32 @by_value(
// CHECK: call i32 @recursive(
// CHECK-NOT: @plain
// CHECK-NOT: @forced
// RUN: run
// STATUS: 19
#include <setjmp.h>
#include <stdarg.h>
struct big { int a[20]; };
jmp_buf buffer;
__attribute__((noinline)) int marked(int x) { return x; }
int marked_later(int x) __attribute__((noinline));
int marked_later(int x) { return x; }
int variadic(int x, ...) { va_list list; va_start(list, x); x = va_arg(list, int); va_end(list); return x; }
int sized(int n) { int a[n]; a[0] = n; return a[0]; }
int jumps(int x) { if (!setjmp(buffer)) longjmp(buffer, 1); return 1; }
int roomy(int n) { int a[1000]; a[n] = n; return a[n]; }
int by_value(struct big copy) { return ++copy.a[0]; }
int recursive(int n) { return n ? recursive(n - 1) - 1 : 2; }
int plain(int x) { return x; }
static inline __attribute__((always_inline)) int forced(int n) { int a[1000]; a[n] = n; return a[n]; }
int main() {
  struct big s = {{4}};
  int sum = marked(1) + marked_later(1) + variadic(0, 1) + sized(1) + jumps(1) + roomy(1) + by_value(s) + recursive(1);
  return sum + plain(2) + forced(1) + s.a[0];
}
