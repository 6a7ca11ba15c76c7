// A count need not be a power of two. Each loop runs for every remainder, with steps that do and do not divide.
// RUN: run -O0
// CHECK: 1294877862
// RUN: run --passes mem2reg,instcombine,simplifycfg,loop-rotate,loop-unroll<count=3> --verify-each
// CHECK: 1294877862
// RUN: run --passes mem2reg,instcombine,simplifycfg,loop-rotate,loop-unroll<count=8> --verify-each
// CHECK: 1294877862
// RUN: run --passes mem2reg,instcombine,simplifycfg,loop-rotate,loop-unroll<count=63> --verify-each --after end
// CHECK: 1294877862
// RUN: trace --passes mem2reg,instcombine,simplifycfg,loop-rotate,loop-unroll<count=3>
// CHECK: {{"function":"up".*will do 3 turns at a time}}
// CHECK: {{"function":"by_four".*will do 3 turns at a time}}
// CHECK: {{"function":"pointers".*will do 3 turns at a time}}
// RUN: trace --passes mem2reg,instcombine,simplifycfg,loop-rotate,loop-unroll<count=1>
// CHECK-NOT: "pass":"loop-unroll
int printf(const char *, ...);
int table[300];
unsigned up(int n, unsigned s) {
  for (int i = 0; i < n; i++) s = s * 31 + i;
  return s;
}
unsigned by_four(int n, unsigned s) {
  for (int i = 1; i < n; i += 4) s = s * 31 + i;
  return s;
}
unsigned down_by_three(int n, unsigned s) {
  for (int i = n; i > 0; i -= 3) s = s * 31 + i;
  return s;
}
unsigned pointers(int n, unsigned s) {
  for (int *p = table; p != table + n; p++) s = s * 31 + *p;
  return s;
}
unsigned wraps(unsigned char n, unsigned s) {
  unsigned char i = 0;
  do s = s * 31 + i;
  while (++i != n);
  return s;
}
int main() {
  unsigned s = 0;
  for (int n = 0; n < 300; n++) {
    table[n] = n * n;
    s = wraps(n, pointers(n, down_by_three(n, by_four(n, up(n, s)))));
  }
  printf("%u\n", s);
}
