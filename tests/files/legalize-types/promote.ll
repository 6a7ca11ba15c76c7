; Upper bits are put right only for a node that reads them, and only if they may be wrong.
; RUN: debug -O0 --batch -x 'goto legalize-types' -x 'print ir'
define void @f(ptr %p, i32 %x) {
  %a = load i8, ptr %p         ; CHECK: %a = load i8
  %b = add nsw i8 %a, 255      ; CHECK-NEXT: %b = add i32 %a, -1
  %c = udiv i8 %b, %a          ; CHECK-NEXT: %c.1 = and i32 %b, 255
                               ; CHECK-NEXT: %c = udiv i32 %c.1, %a
  %d = ashr i8 %c, 1           ; CHECK-NEXT: %d.1 = shl i32 %c, 24
                               ; CHECK-NEXT: %d.2 = ashr i32 %d.1, 24
                               ; CHECK-NEXT: %d = ashr i32 %d.2, 1
  store i8 %d, ptr %p          ; CHECK-NEXT: store i32 %d, ptr %p as i8
  %e = trunc nuw i32 %x to i1
  %f = freeze i1 %e            ; CHECK-NEXT: and i32 %x, 1
  store i1 %f, ptr %p          ; CHECK-NEXT: as i8
  ret void
}
