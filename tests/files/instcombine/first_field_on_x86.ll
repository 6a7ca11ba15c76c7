; The step to a first field is all that shows that these 8 bytes are a pointer, so it stays.
; RUN: compile -O2
; CHECK: second:
; CHECK: ldr r0, [r0]
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
%struct.link = type { ptr, i32 }

define ptr @second(ptr %list) {
  %field = getelementptr inbounds %struct.link, ptr %list, i32 0, i32 0
  %next = load ptr, ptr %field
  ret ptr %next
}
