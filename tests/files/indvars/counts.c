// `until(2)` wraps, and has too many turns to run: only the formula for its count gives an answer.
// RUN: run --passes mem2reg,instcombine,simplifycfg,loop-rotate,indvars,loop-deletion --verify-each
// CHECK: 0 1 4 4 | 0 1 11 | 1431655766 3 | 1 1 5 | 10 0
int printf(const char *, ...);
int up(int i, int n) { int turns = 0; for (; i < n; i += 3) turns++; return turns; }
int down(int i, int n) { int turns = 0; for (; i >= n; i--) turns++; return turns; }
int until(unsigned n) { int turns = 0; for (unsigned i = 0; i != n; i += 3) turns++; return turns; }
int unguarded(unsigned i, unsigned n) { int turns = 0; do turns++; while (++i < n); return turns; }
int wide(long long n) { int turns = 0; for (long long i = 1LL << 40; i < n; i++) turns++; return turns; }
int main() {
  printf("%d %d %d %d | ", up(5, 5), up(5, 6), up(-5, 5), up(0, 12));
  printf("%d %d %d | ", down(1, 2), down(2, 2), down(5, -5));
  printf("%d %d | ", until(2), until(9));
  printf("%d %d %d | ", unguarded(9, 2), unguarded(1, 2), unguarded(-1, 4));
  printf("%d %d\n", wide((1LL << 40) + 10), wide(7));
}
