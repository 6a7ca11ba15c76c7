// RUN: compile --emit llvm --passes mem2reg,simplifycfg
// CHECK: @cheap(
// CHECK: select
// CHECK: @dear(
// CHECK-NOT: select
// CHECK: @chain(
// CHECK: switch
// CHECK: @common(
// CHECK: = xor
// CHECK-NOT: = xor
// CHECK: store
// CHECK-NOT: store
// RUN: compile --emit llvm --passes mem2reg,simplifycfg<no-speculate-blocks>
// CHECK-NOT: select
// RUN: compile --emit llvm --passes mem2reg,simplifycfg<speculation-threshold=4>
// CHECK: @dear(
// CHECK: select
// CHECK: @chain(
// RUN: compile --emit llvm --passes mem2reg,simplifycfg<no-make-switches>
// CHECK-NOT: switch i32
// RUN: compile --emit llvm --passes mem2reg,simplifycfg<no-hoist-common-insts>
// CHECK: = xor
// CHECK: = xor
// RUN: compile --emit llvm --passes mem2reg,simplifycfg<sink-common-insts=false>
// CHECK: store
// CHECK: store
void effect(int), other(void);
int cheap(int c, int x) { return c ? x + 1 : x; }
int dear(int c, int x) { return c ? (x + 1) * 3 : (x - 1) * 5; }
void chain(int x) {
  if (x == 1) effect(10);
  else if (x == 3) other();
  else if (x == 5) effect(x), other();
  else if (x == 8) other(), effect(4);
}
void common(int c, int x, int *p) {
  if (c) effect(x ^ 5), *p = 1;
  else effect(x ^ 5), other(), *p = 1;
}
