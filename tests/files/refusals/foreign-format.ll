; RUN: compile -O0
; STATUS: 2
; CHECK: this IR is for x86-64, and `%ld` means 32 bits{{.*}}--target=armv7a-linux-gnueabihf
; CHECK-NEXT: foreign-format.ll:10:
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@format = constant [6 x i8] c"%%%ld\00"
declare i32 @printf(ptr, ...)
define void @f(i64 %n) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %n)
  ret void
}
