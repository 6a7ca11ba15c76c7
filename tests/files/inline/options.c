// RUN: compile --emit llvm --passes mem2reg,inline
// CHECK: @small_calls(
// CHECK-NOT: call i32
// CHECK: @large_calls(
// CHECK: call i32 @large
// A threshold of 0 leaves no bonus either, not even for a constant argument.
// RUN: compile --emit llvm --passes mem2reg,inline<threshold=0>
// CHECK: call i32 @small
// RUN: compile --emit llvm --passes mem2reg,inline<threshold=1000000;self-copies=0> --verify-each
// CHECK: @large_calls(
// CHECK-NOT: call i32 @large
// CHECK: @down(
// CHECK: call i32 @down
// CHECK-NOT: = sub
// RUN: compile --emit llvm --passes mem2reg,inline<threshold=1000000,growth=0>
// CHECK: call i32 @large
// RUN: compile --emit llvm --passes mem2reg,inline<self-copies=1>
// CHECK: @down(
// CHECK: = sub
// CHECK: = sub
// CHECK-NOT: = sub
int small(int x) { return x + 1; }
int small_calls(void) { return small(3); }
#define STEP x = x * x + 1, x ^= x >> 3,
int large(int x) { return STEP STEP STEP STEP STEP STEP STEP STEP STEP STEP x; }
int large_calls(int x) { return large(x); }
int down(int n) { return n ? down(n - 1) * 3 : 1; }
