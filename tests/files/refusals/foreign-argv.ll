; RUN: compile -O0
; STATUS: 2
; CHECK: this IR is for x86-64, and `argv` holds pointers of 4 bytes{{.*}}--target=armv7a-linux-gnueabihf
; CHECK-NEXT: foreign-argv.ll:8:
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
define ptr @main(i32 %argc, ptr %argv) {
  %second = getelementptr ptr, ptr %argv, i32 1
  ret ptr %second
}
