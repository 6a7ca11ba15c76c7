; RUN: compile --passes reassociate --emit llvm
declare void @use(i32)
define i32 @cancel(i32 %a, i32 %b) {
  %both = add i32 %a, %b       ; CHECK: @cancel
  %1 = add i32 %a, 3           ; CHECK-NOT: add
  %2 = sub i32 %1, %both
  %3 = add i32 %2, %b
  ret i32 %3                   ; CHECK: ret i32 3
}

define i32 @repeats(i32 %x) {
  %1 = add nsw i32 %x, %x
  %2 = add nsw i32 %1, %1
  %3 = add nsw i32 %2, %x
  %r = add nsw i32 %3, %x      ; CHECK: %r = mul i32 %x, 6
  ret i32 %r
}

define i32 @bits(i32 %x, i32 %y) {
  %1 = xor i32 %x, 1
  %2 = xor i32 %1, %y
  %3 = xor i32 %2, %x
  %r = xor i32 %3, 2           ; CHECK: %r = xor i32 %y, 3
  ret i32 %r
}

define void @invariant(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %0 = add i32 %a, %i          ; CHECK: add i32 %a, %b
  %next = add i32 %0, %b       ; CHECK-NEXT: %next = add i32 %{{[0-9]+}}, %i
  br label %loop
}

define float @nothing_to_gain(i32 %a, i32 %b, float %x) {
  %first = add nsw i32 %a, 1   ; CHECK: %first = add nsw i32 %a, 1
  %second = add nsw i32 %first, %b
  call void @use(i32 %second)
  %up = fadd float %x, 1.0
  %down = fsub float %up, %x   ; CHECK: %down = fsub float %up, %x
  ret float %down
}
