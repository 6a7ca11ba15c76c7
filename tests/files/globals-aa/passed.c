// RUN: compile --passes mem2reg,globals-aa,gvn --emit llvm
static int hidden, passed, in_table[2];
static int *table = &in_table[1];
int first(int *p) { hidden = 1; *p = 2; return hidden; }  // CHECK: ret i32 1
int second(int *p) { passed = 1; *p = 2; return passed; }  // CHECK: load i32, ptr @passed
int third(int *p) { in_table[1] = 1; *p = 2; return in_table[1]; }  // CHECK: load i32
int main() { return first(&passed) * 100 + second(&passed) * 10 + third(table); }
// RUN: run
// STATUS: 122
