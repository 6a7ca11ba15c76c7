; RUN: compile -O0
; STATUS: 2
; CHECK: this IR is for AArch64, and this pointer may hold a 64-bit number
; CHECK-NEXT: foreign-address.ll:14:
target datalayout = "e-m:e-i64:64-i128:128-n32:64-S128"
target triple = "aarch64-unknown-linux-gnu"
define i64 @difference(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %d = sub i64 %a, %b
  ret i64 %d
}
define i64 @whole(ptr %p) {
  %a = ptrtoint ptr %p to i64
  ret i64 %a
}
