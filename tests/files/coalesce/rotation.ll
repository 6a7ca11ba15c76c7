; The exit needs the old values of three variables that the back edge rotates, and gets each from the next one along.
; RUN: compile -O0 --verify-each
; CHECK: .Lmain.loop:
; CHECK-NOT: edge
; RUN: run -O0 --after end
; STATUS: 19
define i32 @main() {
entry:
  br label %loop
loop:
  %a = phi i32 [1, %entry], [%sum, %loop]
  %b = phi i32 [1, %entry], [%a, %loop]
  %c = phi i32 [0, %entry], [%b, %loop]
  %d = phi i32 [0, %entry], [%c, %loop]
  %ab = add i32 %a, %b
  %cd = add i32 %c, %d
  %sum = add i32 %ab, %cd
  %more = icmp slt i32 %sum, 10
  br i1 %more, label %loop, label %done
done:
  %twice = shl i32 %a, 1
  %x = add i32 %twice, %b
  %y = sub i32 %x, %c
  %z = add i32 %y, 1
  ret i32 %z
}
