; RUN: compile -O0
; STATUS: 2
; CHECK: does not support a `byval` argument that is aligned to over 8 bytes
; CHECK-NEXT: overaligned-byval.ll:5:
define void @f(ptr byval(i32) align 16 %copy) {
  ret void
}
