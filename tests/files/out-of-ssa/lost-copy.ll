; %exit needs the old %i. A copy at the end of %loop would overwrite it, so the back edge gets a block.
; RUN: debug --batch -O0 -x 'goto out-of-ssa' -x 'print ir'
; CHECK: loop:
; CHECK-NOT: copy
; CHECK: loop.edge:
; CHECK-NEXT: %i = copy {{.*}}%next
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %i
}
; RUN: trace -O0
; CHECK: the edge from %loop to %loop is critical
; RUN: compile -O0 --disable-pass coalesce
; CHECK: .Lf.loop.edge:
; CHECK-NEXT: mov
