; r1 to r3 are stored next to the stack arguments, both for `...` and for a struct that is split.
; RUN: compile -O0
declare void @llvm.va_start(ptr)

; CHECK: variadic:
; CHECK-NEXT: sub sp, sp, #12
; CHECK: str r1, [sp, #4]
; CHECK: str r2, [sp, #8]
; CHECK: str r3, [sp, #12]
; CHECK: vmov r0, r1, d0
; CHECK: add sp, sp, #12
; CHECK-NEXT: bx lr
define double @variadic(ptr %list, ...) {
  call void @llvm.va_start(ptr %list)
  %x = load double, ptr %list
  ret double %x
}

; CHECK: split:
; CHECK-NEXT: sub sp, sp, #8
; CHECK: str r2, [sp]
; CHECK: str r3, [sp, #4]
; CHECK: ldr r0, [sp, #80]
define i32 @split(i32 %first, ptr byval([10 x i64]) align 8 %copy, i32 %last) {
  ret i32 %last
}
