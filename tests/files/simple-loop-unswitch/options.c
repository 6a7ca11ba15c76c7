// RUN: compile --emit llvm --passes mem2reg,simple-loop-unswitch
// CHECK: unswitched
// RUN: compile --emit llvm --passes mem2reg,simple-loop-unswitch<threshold=4>
// CHECK-NOT: unswitched
void fill(int *p, int n, int k) {
  for (int i = 0; i < n; i++)
    if (k) p[i] = i;
}
