; RUN: compile -O0
; STATUS: 2
; CHECK: this IR is for x86-64, and the `i64` that it shares with `labs`{{.*}}--target=armv7a-linux-gnueabihf
; CHECK-NEXT: foreign-long.ll:9:
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
declare i64 @labs(i64)
define i64 @f(i64 %n) {
  %size = call i64 @labs(i64 %n)
  ret i64 %size
}
