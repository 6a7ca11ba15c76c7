; Offsets that no instruction can hold are built in ip. The small slot stays within reach.
; RUN: compile -O0
define i32 @f(i32 %a, i32 %b, i32 %c, i32 %d, i32 %on_stack, float %real) {
  ; CHECK: sub sp, sp, #680
  ; CHECK-NEXT: sub sp, sp, #99328
  %big = alloca [25000 x float]
  %small = alloca i32
  store i32 %a, ptr %small     ; CHECK-NEXT: str r0, [sp]
  %far = getelementptr float, ptr %big, i32 2000
  store float %real, ptr %far  ; CHECK-NEXT: add ip, sp, #7168
  ; CHECK-NEXT: vstr s0, [ip, #836]
  ret i32 %on_stack            ; CHECK: ldr r0, [ip, #1704]
  ; CHECK: add sp, sp, #99328
}
