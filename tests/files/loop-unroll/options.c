// RUN: compile --emit llvm --passes mem2reg,loop-rotate,loop-unroll<no-partial>
// CHECK: @four(
// CHECK-NOT: phi i32 {{.*}}], [
// CHECK: @hundred(
// CHECK: phi i32 {{.*}}], [
// CHECK-NOT: unrolled
// RUN: compile --emit llvm --passes mem2reg,loop-rotate,loop-unroll-full<threshold=0>
// CHECK: phi i32 {{.*}}], [
// CHECK: @hundred(
// RUN: compile --emit llvm --passes mem2reg,loop-rotate,loop-unroll-full<full-unroll-max=3>
// CHECK: phi i32 {{.*}}], [
// CHECK: @hundred(
// RUN: compile --emit llvm --passes mem2reg,loop-rotate,loop-unroll-full<threshold=10000;full-unroll-max=1024>
// CHECK-NOT: phi i32 {{.*}}], [
// CHECK: mul nsw i32 {{.*}}, 99
int four(int x) {
  int s = 0;
  for (int i = 0; i < 4; i++) s ^= x * i;
  return s;
}
int hundred(int x) {
  int s = 0;
  for (int i = 0; i < 100; i++) s ^= x * i;
  return s;
}
