; A `switch` with no cases has one successor, so its block can be a preheader.
; RUN: compile --passes loop-deletion --verify-each --emit llvm
; CHECK: entry:
; CHECK-NEXT: br label %exit
; CHECK-NOT: loop:
define i32 @f(i32 %n) {
entry:
  switch i32 %n, label %loop []
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %n
}
