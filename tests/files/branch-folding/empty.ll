; With both arms gone the branch is needless, and one block is left.
; RUN: compile -O0
; CHECK: f:
; CHECK-NOT: .Lf
; CHECK: bx lr
define i32 @f(i32 %x, i32 %y) {
  %c = icmp eq i32 %y, 0
  br i1 %c, label %then, label %else
then:
  br label %join
else:
  br label %join
join:
  %r = phi i32 [ %x, %then ], [ %x, %else ]
  ret i32 %r
}
