// RUN: compile --emit llvm --passes mem2reg,loop-rotate,licm
// CHECK: br i1
// CHECK: br i1
// CHECK: store
// RUN: compile --emit llvm --passes mem2reg,loop-rotate,licm<no-promote>
// CHECK: br i1
// CHECK: store
// CHECK: br i1
// CHECK-NOT: store
int total;
void sum(int n) {
  for (int i = 0; i < n; i++) total += i;
}
