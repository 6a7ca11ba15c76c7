// RUN: compile --passes mem2reg,globalopt --emit llvm
// CHECK: @visible = global
// CHECK-NEXT: @unwritten = internal constant
// CHECK-NEXT: @shared = internal global
// CHECK-NEXT: @pointed_at = internal global
// CHECK-NEXT: @pointer = internal constant
// CHECK-NEXT: @port = internal global
// CHECK-NEXT: @lent = internal global
// CHECK-NEXT: @zeros = internal global
// CHECK-NOT: @unread
// CHECK: %own = alloca i32
// CHECK-NEXT: store i32 3, ptr %own
// CHECK-NOT: @unread
// RUN: run
// STATUS: 23
int visible = 1;
static int unwritten[2] = {1, 2}, unread[4], own = 3, shared, pointed_at[2], *pointer = &pointed_at[1];
static volatile int port;
static int lent, zeros[5000];
void bump(int *p) { ++*p; shared += 2; }
int main() {
  unread[visible] = unread[0] = 7;
  own += 10;
  *pointer = 4;
  port = 1;
  bump(&lent);
  return visible + unwritten[visible] + own + shared + pointed_at[1] + lent + zeros[own];
}
