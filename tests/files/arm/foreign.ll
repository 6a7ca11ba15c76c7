; What x86-64's IR shares with ARM's library is made to fit.
; RUN: compile -O0
target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
%struct.node = type { i32, ptr }
@format = constant [9 x i8] c"%lld %lf\00"
declare ptr @calloc(i64, i64)
declare i32 @printf(ptr, ...)

define ptr @f(i64 %n) {
  ; CHECK: mov r1, #16
  ; CHECK: bl calloc
  %node = call ptr @calloc(i64 1, i64 16)
  %next = getelementptr %struct.node, ptr %node, i64 0, i32 1
  ; CHECK: #12]
  ; CHECK: #8]
  store ptr %node, ptr %next
  ; CHECK: bl printf
  call i32 (ptr, ...) @printf(ptr @format, i64 %n, double 1.0)
  %again = load ptr, ptr %next
  ret ptr %again
}
