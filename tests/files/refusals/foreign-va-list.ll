; RUN: compile -O0
; STATUS: 2
; CHECK: this IR is for x86-64, and its `va_list` is not{{.*}}--target=armv7a-linux-gnueabihf
; CHECK-NEXT: foreign-va-list.ll:9:
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
declare void @llvm.va_start(ptr)
define void @f(ptr %list, ...) {
  call void @llvm.va_start(ptr %list)
  ret void
}
