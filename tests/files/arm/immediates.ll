; RUN: compile -O0 --disable-pass dag-combine
define i32 @operands(i32 %x) {
  %a = add i32 %x, 1020        ; CHECK: add r0, r0, #1020
  %b = add i32 %a, -1          ; CHECK-NEXT: sub r0, r0, #1
  %c = and i32 %b, -256        ; CHECK-NEXT: bic r0, r0, #255
  %d = sub i32 10, %c          ; CHECK-NEXT: rsb r0, r0, #10
  %e = xor i32 %d, -1          ; CHECK-NEXT: mvn r0, r0
  %f = and i32 %e, 65535       ; CHECK-NEXT: uxth r0, r0
  %g = or i32 %f, 257          ; CHECK-NEXT: movw r1, #257
  ret i32 %g                   ; CHECK-NEXT: orr r0, r0, r1
}

define i32 @inverted() {
  ret i32 -256                 ; CHECK: mvn r0, #255
}

define i32 @two_halves() {     ; CHECK: movw r0, #22136
  ret i32 305419896            ; CHECK-NEXT: movt r0, #4660
}

define i32 @compare(i32 %x, i32 %y) {
  %c = icmp ult i32 -5, %x     ; CHECK: cmn r0, #5
  %r = select i1 %c, i32 7, i32 %y ; CHECK: movhi r{{\d}}, #7
  ret i32 %r
}
