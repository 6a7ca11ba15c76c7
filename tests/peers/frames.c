// Stack that moves, locals that are over-aligned, setjmp, switches and the C library's own data.
#include <alloca.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define KEEP __attribute__((noinline))

KEEP long long sum(int count, ...) {
  va_list list;
  va_start(list, count);
  int copies[count];
  for (int i = 0; i < count; i++) copies[i] = va_arg(list, int);
  va_end(list);
  long long total = 0;
  while (count) total = 3 * total + copies[--count];
  return total;
}

KEEP void say(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vfprintf(stdout, format, list);
  va_end(list);
}

struct big { char bytes[5001]; };
KEEP int spoil(int skip, struct big copy, int after) { return copy.bytes[skip]++ + copy.bytes[5000]++ + after; }

// Calls with stack arguments must not touch the arrays, and a million turns must not use up the stack.
KEEP void arrays(int n) {
  struct big big;
  memset(&big, 7, sizeof big);
  long long total = 0;
  for (int turn = 0; turn < 1000000; turn++) {
    double row[n + turn % 5];
    for (int i = 0; i < n; i++) row[i] = i + turn;
    if (turn % 100000 == 0) {
      char inner[turn % 7 + 1];
      inner[0] = 5;
      total += sum(7, 1, 2, 3, 4, 5, 6, turn) + spoil(1, big, 2) + inner[0];
    }
    total += row[0] + row[n - 1];
  }
  say("%lld %d %.1f\n", total, big.bytes[1], 2.5);
}

struct link { struct link *next; int value; };
KEEP int walk(struct link *link) { return link ? link->value + 2 * walk(link->next) : 0; }
KEEP void chain(int n) {
  struct link *head = 0;
  for (int i = 0; i < n; i++) {
    struct link *link = alloca(sizeof *link);
    *link = (struct link){head, sum(6, i, 0, 0, 0, 0, 1)};
    head = link;
  }
  say("%d\n", walk(head));
}

KEEP int misalignment(void *address, int align) { return memset(address, 1, align), (uintptr_t)address % align; }
KEEP int aligned(int depth) {
  _Alignas(16) char a[16];
  _Alignas(64) char b[64];
  _Alignas(4096) char c[4096];
  __attribute__((aligned(32))) char d[32 + 8 * depth];
  return misalignment(a, 16) + misalignment(b, 64) + misalignment(c, 4096) + misalignment(d, 32) +
         (depth ? aligned(depth - 1) : 0);
}

static jmp_buf back;
static volatile int one = 1;
KEEP void leave(int total) { if (total) longjmp(back, 1); }
#define EACH(X) X(a) X(b) X(c) X(d) X(e) X(f) X(g) X(h) X(i) X(j) X(k) X(l) X(m) X(n)
#define DECLARE(x) int x = one++;
#define ADD(x) +x
#define COPY(x) int x##2 = x;
#define STEP(x) x##2 += one;
#define ADD_COPY(x) +x##2
// Each copy starts as its original, which is needed again only after the jump.
KEEP int jump(void) {
  EACH(DECLARE)
  if (setjmp(back)) return EACH(ADD);
  EACH(COPY)
  for (int turn = 0; turn < one; turn++) { EACH(STEP) leave(turn == 3 ? EACH(ADD_COPY) : 0); }
  return -1;
}

#define RUN(n) case n: one++; case n + 1: return one * 3; case n + 2: x += 5; break; case n + 4: x *= one; case n + 5: break;
#define SWITCH(name, type, cases) KEEP int name(type v, int x) { switch (v) { cases default: x = -x; } return x; }
SWITCH(on_char, signed char, RUN(-128) RUN(-3) RUN(122) case 50: return 9;)
SWITCH(on_int, int, RUN(INT32_MIN) RUN(0) RUN(1000) RUN(INT32_MAX - 5) case 500: return 1; case -77: return 2;)
SWITCH(on_long, long long, RUN(INT64_MIN) RUN(-2) RUN(0xfffffffdLL) RUN(INT64_MAX - 5))

int main(void) {
  arrays(9);
  chain(10);
  say("%d %d\n", aligned(5), jump());
  unsigned hash = 0;
  static const long long centres[] = {0, -128, 127, 50, 500, -77, 1000, INT32_MIN, 1LL << 32, 1LL << 33, INT64_MIN};
  for (unsigned i = 0; i < sizeof centres / sizeof *centres; i++)
    for (unsigned long long v = centres[i] - 8ull, left = 17; left; left--, v++)
      hash = hash * 31 + on_char(v, 3), hash = hash * 31 + on_int(v, 4), hash = hash * 31 + on_long(v, 5);
  static int (*volatile print)(FILE *, const char *, ...) = fprintf;
  static FILE **volatile stream = &stdout;
  print(*stream, "%u %d\n", hash, print == fprintf);
}
