; RUN: compile --passes function-attrs --emit llvm
; CHECK: define weak i32 @replaceable() {
; CHECK: define i32 @caller() {
; CHECK: declare i32 @promised(ptr) readonly willreturn "nocapture"
define weak i32 @replaceable() {
  ret i32 1
}
define i32 @caller() {
  %1 = call i32 @replaceable()
  ret i32 %1
}
declare i32 @promised(ptr) readonly willreturn "nocapture"
