; The product reads %i after %next is made, so a copy must stay. It goes before the test, and the loop has one branch.
; RUN: compile -O0 --verify-each
; CHECK: mul
; CHECK: cmp
; CHECK-NEXT: mov
; CHECK-NEXT: mov
; CHECK-NEXT: {{blt|bne}}
; CHECK-NOT: {{^ +b }}
; RUN: trace -O0
; CHECK: which saves a jump on every turn
define i32 @f(i32 %n, ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [1, %entry], [%next, %loop]
  %next = add i32 %i, 3
  %product = mul i32 %i, %next
  store volatile i32 %product, ptr %p
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %i
}
