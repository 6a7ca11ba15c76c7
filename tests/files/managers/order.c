// A function manager takes each function through all of its passes, in the order of the file.
// RUN: compile --emit llvm --opt-bisect-limit=-1 --passes mem2reg,dce
// CHECK: (1) mem2reg on main
// CHECK-NEXT: (2) dce on main
// CHECK-NEXT: (3) mem2reg on even
// Two managers are two rounds.
// RUN: compile --emit llvm --opt-bisect-limit=-1 --passes function(mem2reg),function(dce)
// CHECK: (4) mem2reg on leaf
// CHECK-NEXT: (5) dce on main
// The call-graph manager takes callees first, and a cycle of calls together.
// RUN: compile --emit llvm --opt-bisect-limit=-1 --passes cgscc(inline,function(mem2reg,dce))
// CHECK: (1) inline on leaf
// CHECK-NEXT: (2) mem2reg on leaf
// CHECK-NEXT: (3) dce on leaf
// CHECK-NEXT: (4) inline on even
// CHECK-NEXT: (5) inline on odd
// CHECK-NEXT: (6) mem2reg on even
// CHECK-NEXT: (7) dce on even
// CHECK-NEXT: (8) mem2reg on odd
// CHECK-NEXT: (9) dce on odd
// CHECK-NEXT: (10) inline on main
// RUN: compile --emit llvm --time-passes --passes mem2reg,cgscc(inline,function(dce))
// CHECK: ms % runs changing edits pass
// CHECK-NEXT: 1 1 {{\d+}} lower
// CHECK-NEXT: 4 3 {{\d+}} function
// CHECK-NEXT: 4 3 {{\d+}} mem2reg
// CHECK-NEXT: 8 {{\d+ +\d+}} cgscc
// CHECK-NEXT: inline
// CHECK-NEXT: function
// CHECK-NEXT: dce
// CHECK-NEXT: 100.0 13 {{\d+ +\d+}} total
int even(int), odd(int), leaf(int);
int main(void) { return even(4); }
int even(int n) { return n ? odd(n - 1) : leaf(1); }
int odd(int n) { return n ? even(n - 1) : leaf(0); }
int leaf(int n) { return n; }
