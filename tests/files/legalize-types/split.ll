; An i64 is two words. The pair is glue between one rewrite and the next, and none is left at the end.
; RUN: debug -O0 --batch -x 'goto dag-combine' -x step -x step -x 'print ir' -x 'goto legalize-types' -x 'print ir'
; CHECK: by the row: i64 has no registers: split into two words
; CHECK-NEXT: at src/arm/target/types.rs
; CHECK: %b.1 = add i32 %a.1, 5
; CHECK-NEXT: %b.2 = icmp ult i32 %b.1, %a.1
; CHECK-NEXT: %b.3 = add i32 %a.3, %b.2
; CHECK-NEXT: %b.4 = dag.pair %b.1, %b.3
; CHECK-NEXT: store i64 %b.4
; CHECK: the end of legalize-types
; CHECK-NOT: i64
; CHECK-NOT: dag.pair
define void @add(ptr %p) {
  %a = load i64, ptr %p
  %b = add i64 %a, 5
  store i64 %b, ptr %p
  ret void
}

; RUN: compile -O0
; CHECK: adds {{r.}}, {{r.}}, #5
; CHECK: adc {{r.}}, {{r.}}, #0
define i64 @subtract(i64 %x, i64 %y) {
  %r = sub i64 %x, %y          ; CHECK: subs r0, r0, r2
  ret i64 %r                   ; CHECK-NEXT: sbc {{r.}}, r1, r3
}

define i32 @high_product(i32 %x, i32 %y) { ; CHECK: high_product:
  %a = zext i32 %x to i64
  %b = zext i32 %y to i64
  %p = mul i64 %a, %b          ; CHECK-NEXT: umull r1, r0, r0, r1
  %h = lshr i64 %p, 32
  %r = trunc i64 %h to i32     ; CHECK-NEXT: bx lr
  ret i32 %r
}

define double @by_routines(i64 %x, i64 %y) {
  %q = sdiv i64 %x, %y         ; CHECK: bl __aeabi_ldivmod
  %r = uitofp i64 %q to double ; CHECK-NEXT: bl __aeabi_ul2d
  ret double %r                ; CHECK-NEXT: vmov d0, r0, r1
}

define void @five_bytes(ptr %p, i64 %x) {
  %v = trunc i64 %x to i40     ; CHECK: str r2, [r0]
  store i40 %v, ptr %p         ; CHECK-NEXT: strb r3, [r0, #4]
  ret void                     ; CHECK-NEXT: bx lr
}

; Nothing reads the counter's high word.
define void @counter(ptr %p) { ; CHECK: counter:
entry:                         ; CHECK-NOT: adc
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %low = trunc i64 %next to i32
  store i32 %low, ptr %p
  br label %loop
}
