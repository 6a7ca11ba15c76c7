// RUN: compile --emit llvm --passes mem2reg,gvn<loads>
// CHECK-NOT: load
// RUN: compile --emit llvm --passes mem2reg,gvn<no-loads>
// CHECK: mul
// CHECK: load
// CHECK-NOT: = mul
int again(int *p, int x) {
  *p = x * x;
  return *p + x * x;
}
