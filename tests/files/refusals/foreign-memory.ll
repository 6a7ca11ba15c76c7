; RUN: compile -O0
; STATUS: 2
; CHECK: this IR is for x86-64, and the memory that it shares with `gmtime`{{.*}}--target=armv7a-linux-gnueabihf
; CHECK-NEXT: foreign-memory.ll:9:
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
declare ptr @gmtime(ptr)
define ptr @f(ptr %time) {
  %parts = call ptr @gmtime(ptr %time)
  ret ptr %parts
}
