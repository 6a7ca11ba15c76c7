; RUN: compile --passes adce --emit llvm
declare void @use(i32)
; The sum feeds only itself, and the branch decides only the sum. The loop may not end, so it stays.
define void @cycle(i32 %n, i1 %c) {
entry:
  br label %loop
loop:                          ; CHECK: loop:
  %sum = phi i32 [ 0, %entry ], [ %next, %latch ]
  %i = phi i32 [ 0, %entry ], [ %step, %latch ] ; CHECK-NEXT: %i = phi
  br i1 %c, label %add, label %latch ; CHECK-NEXT: br label %latch
add:
  %more = add i32 %sum, %i
  br label %latch
latch:                         ; CHECK-NEXT: latch:
  %next = phi i32 [ %sum, %loop ], [ %more, %add ]
  %step = add i32 %i, 2        ; CHECK-NEXT: %step = add
  %again = icmp ne i32 %step, %n
  br i1 %again, label %loop, label %done ; CHECK: br i1 %again
done:
  ret void
}

define i32 @decides_a_phi(i1 %c) {
entry:
  br i1 %c, label %arm, label %join ; CHECK: br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %v = phi i32 [ 1, %entry ], [ 2, %arm ]
  ret i32 %v
}

define void @may_hang(i1 %c) {
entry:
  br i1 %c, label %spin, label %done ; CHECK: br i1 %c, label %spin, label %done
spin:
  br label %spin
done:
  ret void
}
