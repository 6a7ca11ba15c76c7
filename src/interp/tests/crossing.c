/* Every way across a call. Midway through dag-build, `early` is lowered before its callees and `late` after them. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct point { float x, y, z; };
struct words { int a[5]; };
struct big { int a[20]; char tail; };

signed char narrow(signed char c, unsigned short s);
long long pairs(int a, long long b, int c, long long d);
double floats(float a, double b, float c, struct point p, double d, double e, double f, double g, double h, float i);
struct point turn(struct point p);
struct big copies(int n, struct words w, struct big b);
double sum(int n, ...);
int order(const void *left, const void *right);
int grows(int n);
void leap(int depth);
void farewell(void);

jmp_buf landing;

#define CALL_ALL(n)                                                                        \
  struct point p = turn((struct point){n, 2, 3});                                          \
  struct big b = {{n, [19] = 7}, 'x'};                                                     \
  int numbers[] = {3, n, 2}, kept = n * 11, turns = n;                                     \
  printf("%d %lld ", narrow(-n, 65535), pairs(1, -(2LL << 33), 3, n));                     \
  printf("%g ", floats(1, 2, 3, p, 4, 5, 6, 7, 8, n));                                     \
  printf("%d %g ", copies(n, (struct words){{1, 2, 3, 4, 5}}, b).a[0], sum(2, 1.5, 2.25)); \
  qsort(numbers, 3, sizeof(int), order);                                                   \
  printf("%d %d %d %g ", numbers[0], grows(n), div(7, n).rem, ldexp(fmod(7.5, n), 2));     \
  atexit(farewell);                                                                        \
  if (setjmp(landing)) {                                                                   \
    printf("%d\n", kept);                                                                  \
    return;                                                                                \
  }                                                                                        \
  while (turns--) leap(turns + kept);

void early(int n) { CALL_ALL(n) }

signed char narrow(signed char c, unsigned short s) { return c + s; }
long long pairs(int a, long long b, int c, long long d) { return a + b / d + c; }
double floats(float a, double b, float c, struct point p, double d, double e, double f, double g, double h, float i) {
  return a + b * c + p.x * d + p.z * e + f - g * h + i;
}
struct point turn(struct point p) { return (struct point){p.y, p.z, p.x}; }
struct big copies(int n, struct words w, struct big b) {
  b.a[0] += n + w.a[0] + w.a[4] + b.a[19] + b.tail;
  return b;
}
double sum(int n, ...) {
  va_list list;
  double total = 0;
  for (va_start(list, n); n > 0; n--) total += va_arg(list, double);
  va_end(list);
  return total;
}
int order(const void *left, const void *right) { return *(const int *)left - *(const int *)right; }
int grows(int n) {
  int total = pairs(1, 2, 3, 4), room[n + 1];
  for (int i = 0; i <= n; i++) switch (i) {
    case 0: room[i] = 5; break;
    case 1: room[i] = 7; break;
    case 2: room[i] = 1; break;
    case 3: room[i] = 9; break;
    default: room[i] = i;
  }
  return total + pairs(room[0], room[n], 3, 1);
}
void leap(int depth) {
  if (depth > 0) leap(depth - 1);
  longjmp(landing, 1);
}
void farewell(void) { puts("bye"); }

void late(int n) { CALL_ALL(n) }

int main(int argc, char **argv) {
  early(argc);
  late(argv[1] ? 0 : 4);
  return 3;
}
