; RUN: compile --passes loop-simplify --verify-each --emit llvm
define i32 @f(i1 %a, i1 %b, i1 %c) {
entry:
  br i1 %a, label %loop, label %done     ; CHECK: br i1 %a, label %loop.preheader, label %done
loop:                                    ; CHECK: loop.preheader:
  %i = phi i32 [ 0, %entry ], [ 1, %loop ], [ 2, %more ] ; CHECK: %i = phi i32 [ 0, %loop.preheader ], [ %{{.*}}, %loop.latch ]
  br i1 %b, label %loop, label %more     ; CHECK-NEXT: br i1 %b, label %loop.latch, label %more
more:
  br i1 %c, label %loop, label %done     ; CHECK: br i1 %c, label %loop.latch, label %loop.exit
done:
  %r = phi i32 [ 7, %entry ], [ %i, %more ] ; CHECK: %r = phi i32 [ 7, %entry ], [ %i, %loop.exit ]
  ret i32 %r
}

; A cycle with two entries is no natural loop.
define void @irreducible(i1 %a) {        ; CHECK: @irreducible
entry:                                   ; CHECK-NOT: preheader
  br i1 %a, label %one, label %two
one:
  br label %two
two:
  br label %one
}
