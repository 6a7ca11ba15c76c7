// RUN: compile --emit llvm --passes mem2reg,jump-threading
// CHECK-NOT: thread
// RUN: compile --emit llvm --passes mem2reg,jump-threading<threshold=1000> --verify-each
// CHECK: .thread
void effect(int);
void twice(int x) {
  if (x > 0) effect(0);
  effect(1), effect(2), effect(3), effect(4), effect(5), effect(6), effect(7);
  if (x > 0) effect(8);
}
