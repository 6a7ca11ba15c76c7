; RUN: compile -O0
; STATUS: 2
; CHECK: this IR is for x86-64, and nothing shows that these 8 bytes hold only an address{{.*}}--target=armv7a-linux-gnueabihf
; CHECK-NEXT: foreign-union.ll:10:
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
%union.either = type { ptr }
@either = global %union.either zeroinitializer
define ptr @f() {
  %bits = load ptr, ptr @either
  ret ptr %bits
}
