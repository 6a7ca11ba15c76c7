; Each arm gets the step and the test, so that no turn of the loop takes a jump.
; RUN: compile --passes dce
; CHECK: bl one
; CHECK-NEXT: add
; CHECK-NEXT: cmp
; CHECK-NEXT: blt .Lf.loop
; CHECK: bl other
; CHECK: blt .Lf.loop
declare void @one()
declare void @other()

define void @f(i32 %n, i32 %k) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %c = icmp slt i32 %i, %k
  br i1 %c, label %then, label %else
then:
  call void @one()
  br label %latch
else:
  call void @other()
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
