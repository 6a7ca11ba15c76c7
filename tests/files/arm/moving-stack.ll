; RUN: compile -O0
declare void @keep(ptr)

; CHECK: variable:
; CHECK-NEXT: push {r11, lr}
; CHECK-NEXT: mov r11, sp
; CHECK: mov sp, {{r[0-9]}}
; CHECK: bl keep
; CHECK-NEXT: add sp, r11, #0
define void @variable(i32 %n) {
  %a = alloca i32, i32 %n
  call void @keep(ptr %a)
  ret void
}

; The callee may keep the address, so each turn needs new memory.
; CHECK: kept:
; CHECK: .Lkept.loop:
; CHECK: mov sp, {{r[0-9]}}
define void @kept() {
entry:
  br label %loop
loop:
  %a = alloca i32
  call void @keep(ptr %a)
  br label %loop
}

; Here nobody could tell, and a strict alignment needs no frame pointer either.
; CHECK: private:
; CHECK-NOT: r11
; CHECK: bic {{r[0-9]}}, {{r[0-9]}}, #63
; CHECK-NOT: mov sp
define void @private() {
entry:
  br label %loop
loop:
  %a = alloca i32, align 64
  store volatile i32 1, ptr %a
  br label %loop
}
