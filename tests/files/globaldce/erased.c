// RUN: debug --batch -x 'info functions' -x 'goto end' -x 'print ir' -x 'print asm' -x 'print cfg' -x 'print live'
// CHECK: @cube
// CHECK: @main
// CHECK: globaldce has erased @cube
// CHECK: globaldce has erased @cube
// CHECK: globaldce has erased @cube
// CHECK: globaldce has erased @cube
// RUN: debug --batch -x 'goto globaldce' -x 'print diff' -x prev -x 'print ir' -x 'goto end' -x 'why 10'
// CHECK: - {{.*}} mul
// CHECK: define internal i32 @cube
// CHECK: How it ends
// CHECK: mul
// RUN: debug --batch -x 'goto isel'
// STATUS: 2
// CHECK: this function is erased before `isel` can run on it
static int cube(int x) { return x * x * x; }
int main() { return cube(getint()); }
