; RUN: compile --passes lcssa --verify-each --emit llvm
define i32 @f(i32 %n, i1 %a, i1 %b) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %x = add i32 %n, 1
  %stays = add i32 %x, 1
  br i1 %a, label %inner, label %latch
latch:                                   ; CHECK: latch:
  br i1 %b, label %outer, label %done    ; CHECK-NEXT: %x.1 = phi i32 [ %x, %inner ]
done:                                    ; CHECK-NEXT: br i1 %b
  %sum = add i32 %x, %n                  ; CHECK: %x.2 = phi i32 [ %x.1, %latch ]
  ret i32 %sum                           ; CHECK-NEXT: %sum = add i32 %x.2, %n
}
