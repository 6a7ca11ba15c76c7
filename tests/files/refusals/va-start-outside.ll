; RUN: compile -O0
; STATUS: 2
; CHECK: does not support `llvm.va_start` in a function that is not variadic
; CHECK-NEXT: va-start-outside.ll:7:
declare void @llvm.va_start(ptr)
define void @f(ptr %list) {
  call void @llvm.va_start(ptr %list)
  ret void
}
