; Each kind of access reaches only so far from its base.
; RUN: compile -O0
define void @offsets(ptr %p, i32 %word, i16 %half, float %real) {
  %a = getelementptr i8, ptr %p, i32 -4092
  store i32 %word, ptr %a      ; CHECK: str r1, [r0, #-4092]
  %b = getelementptr i8, ptr %p, i32 4096
  store i32 %word, ptr %b      ; CHECK: str r1, [r0, r{{\d+}}]
  %c = getelementptr i8, ptr %p, i32 254
  store i16 %half, ptr %c      ; CHECK: strh r{{\d+}}, [r0, #254]
  %d = getelementptr i8, ptr %p, i32 256
  store i16 %half, ptr %d      ; CHECK: strh r{{\d+}}, [r0, r{{\d+}}]
  %e = getelementptr i8, ptr %p, i32 1020
  store float %real, ptr %e    ; CHECK: vstr s0, [r0, #1020]
  %f = getelementptr i8, ptr %p, i32 1024
  store float %real, ptr %f    ; CHECK: vstr s0, [r{{\d+}}]
  ret void
}

define i32 @indexed(ptr %p, i32 %i) {
  %a = getelementptr i32, ptr %p, i32 %i
  %v = load i32, ptr %a        ; CHECK: ldr r0, [r0, r1, lsl #2]
  ret i32 %v
}

@here = global i32 1
@elsewhere = external global i32
define void @globals() {
  %v = load i32, ptr @here     ; CHECK: movw r0, #:lower16:(here-(.+16))
  store i32 %v, ptr @elsewhere ; CHECK: .word elsewhere(GOT_PREL)
  store i32 0, ptr @here       ; CHECK-NOT: lower16
  ret void
}
