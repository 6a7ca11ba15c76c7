; RUN: compile -O0
; STATUS: 2
; CHECK: does not support passing or returning <3 x i8>
; CHECK-NEXT: odd-vector-argument.ll:5:
define void @f(<3 x i8> %x) {
  ret void
}
