// RUN: compile --emit llvm --passes mem2reg,loop-rotate<max-header-size=3>
// CHECK: icmp
// CHECK: icmp
// RUN: compile --emit llvm --passes mem2reg,loop-rotate<max-header-size=2>
// CHECK: icmp
// CHECK-NOT: icmp
int root(int n) {
  int i = 0;
  while (i * i < n) i++;
  return i;
}
