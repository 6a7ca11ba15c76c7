; The bits above a narrow integer are put right only where they are read.
; RUN: compile -O0
define signext i8 @byte(ptr %p) {
  %a = load i8, ptr %p         ; CHECK: ldrb r0, [r0]
  %b = add i8 %a, 100          ; CHECK-NEXT: add r0, r0, #100
  ret i8 %b                    ; CHECK-NEXT: sxtb r0, r0
}

define i32 @odd(i32 %x) {
  %a = trunc i32 %x to i5
  %b = sext i5 %a to i32       ; CHECK: sbfx r0, r0, #0, #5
  ret i32 %b                   ; CHECK-NEXT: bx lr
}

define i32 @wide_index(ptr %p, i32 %i) { ; CHECK: wide_index:
  %index = sext i32 %i to i64
  %a = getelementptr i32, ptr %p, i64 %index
  %v = load i32, ptr %a        ; CHECK-NEXT: ldr r0, [r0, r1, lsl #2]
  ret i32 %v
}

; The load extends the sign itself, and still comes before the store.
define i32 @signed_load(ptr %p) { ; CHECK: signed_load:
  %a = getelementptr i16, ptr %p, i32 3
  %v = load i16, ptr %a        ; CHECK: ldrsh {{r.}}, [r0, #6]
  store i16 0, ptr %a          ; CHECK: strh
  %r = sext i16 %v to i32      ; CHECK-NOT: sxth
  ret i32 %r
}
