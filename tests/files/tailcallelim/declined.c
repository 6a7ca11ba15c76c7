// RUN: compile --passes mem2reg,simplifycfg,tailcallelim --emit llvm
// CHECK-NOT: tailrecurse
int cell;
int lends(int *p, int n) { int mine = n; if (n == 0) return *p; return lends(&mine, n - 1); }
int reads_after(int n) { if (n == 0) return cell = 5; int r = reads_after(n - 1); return r + cell; }
int subtracts(int n) { if (n == 0) return 0; return n - subtracts(n - 1); }
int doubles(int n) { if (n == 0) return 1; int r = doubles(n - 1); return r + r; }
float rounds(int n) { if (n == 0) return 1; return rounds(n - 1) + 0.1f; }
int divides(int n, int d) { if (n == 0) return 1; int r = divides(n - 1, d); return r + n / d; }
int ignores(int n) { if (n == 0) return 1; ignores(n - 1); return 2; }
int endless(int n) { return endless(n + 1) + 1; }
