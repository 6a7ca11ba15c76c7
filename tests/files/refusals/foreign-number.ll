; RUN: compile -O0
; STATUS: 2
; CHECK: this IR is for x86-64, and a pointer made of a 64-bit number{{.*}}--target=armv7a-linux-gnueabihf
; CHECK-NEXT: foreign-number.ll:8:
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
define ptr @f(i64 %n) {
  %tagged = inttoptr i64 %n to ptr
  ret ptr %tagged
}
