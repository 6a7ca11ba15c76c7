// Where the loop stores nothing, another thread may be using the global, so no store may follow the loop.
// RUN: compile --emit llvm --passes mem2reg,instcombine,simplifycfg,loop(loop-rotate,licm)
// CHECK: if.then:
// CHECK: store i32 %add, ptr @found
// CHECK-NOT: ptr @found
// SysY has no threads.
// RUN: compile --emit llvm --lang sysy --passes mem2reg,instcombine,simplifycfg,loop(loop-rotate,licm)
// CHECK: if.then:
// CHECK-NOT: ptr @found
// CHECK: if.end:
// CHECK: store {{.*}} ptr @found
int found, items[100];
void search(int n) {
  int i = 0;
  while (i < n) {
    if (items[i]) found = found + i;
    i = i + 1;
  }
}
int main() { return 0; }
