; RUN: compile --passes inline --emit llvm
; CHECK: define i32 @marked() noinline {
; CHECK: call i32 @marked()
; CHECK: call i32 @replaceable()
; CHECK: call i64 @narrow()
define i32 @marked() #0 {
  ret i32 7
}
define weak i32 @replaceable() {
  ret i32 7
}
define i32 @narrow() {
  ret i32 7
}
define i32 @main() {
  %1 = call i32 @marked()
  %2 = call i32 @replaceable()
  %3 = call i64 @narrow()
  ret i32 %1
}
attributes #0 = { noinline nounwind }
!llvm.ident = !{!0}
!0 = !{!"clang version 19.1.7"}
