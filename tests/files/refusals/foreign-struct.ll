; RUN: compile -O0
; STATUS: 2
; CHECK: this IR is for x86-64, and it may pass `area` a struct{{.*}}--target=armv7a-linux-gnueabihf
; CHECK-NEXT: foreign-struct.ll:9:
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
declare void @area(i32, double)
define void @f() {
  call void @area(i32 1, double 2.0)
  ret void
}
