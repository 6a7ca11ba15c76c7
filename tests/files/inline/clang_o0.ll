; clang -O0 marks every function, so there the mark says nothing.
; RUN: compile --passes inline --emit llvm
; CHECK: define i32 @main() {
; CHECK-NOT: call
; CHECK: ret i32 7
define i32 @seven() #0 {
  ret i32 7
}
define i32 @main() #0 {
  %1 = call i32 @seven()
  ret i32 %1
}
attributes #0 = { noinline nounwind optnone }
!llvm.ident = !{!0}
!0 = !{!"clang version 19.1.7"}
