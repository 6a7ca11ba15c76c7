; RUN: compile -O0
; STATUS: 2
; CHECK: does not support a struct or array value with over 4096 members
; CHECK-NEXT: huge-value.ll:6:
define void @f(ptr %p) {
  %all = load [1000000000 x {}], ptr %p
  ret void
}
