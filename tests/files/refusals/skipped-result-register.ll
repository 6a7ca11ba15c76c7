; RUN: compile -O0
; STATUS: 2
; CHECK: whose members would skip a register
; CHECK-NEXT: skipped-result-register.ll:5:
define { i32, double } @f(i32 %n, ...) {
  ret { i32, double } zeroinitializer
}
