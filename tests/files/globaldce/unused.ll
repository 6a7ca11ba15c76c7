; RUN: compile --passes globaldce --emit llvm
; CHECK-NOT: dead
; CHECK: @table = internal
; CHECK-NOT: dead
; CHECK: define internal void @in_table(
; CHECK-NOT: dead
; CHECK: define ptr @visible(
@dead_data = internal global ptr @dead_one
@table = internal global [2 x ptr] [ptr null, ptr @in_table]
define internal void @dead_one() {
  call void @dead_other()
  ret void
}
define internal void @dead_other() {
  %1 = load ptr, ptr @dead_data
  call void @dead_one()
  ret void
}
define internal void @in_table() {
  ret void
}
define ptr @visible() {
  ret ptr getelementptr (i8, ptr @table, i32 4)
}
