; RUN: compile --passes jump-threading --emit llvm
declare void @use(i32)
define i32 @phi_of_constant(i1 %c, i32 %x) {
entry:
  br i1 %c, label %fail, label %join
fail:
  br label %join               ; CHECK: br label %join.thread
join:                          ; CHECK-NEXT: join.thread:
  %v = phi i32 [ -1, %fail ], [ %x, %entry ] ; CHECK-NEXT: br label %bad
  %negative = icmp slt i32 %v, 0
  br i1 %negative, label %bad, label %good
bad:                           ; CHECK: bad:
  ret i32 %v                   ; CHECK-NEXT: phi i32 {{.*}}[ -1, %join.thread ]
good:
  ret i32 0
}

define void @earlier_branch(i32 %x) {
entry:
  %large = icmp sgt i32 %x, 9
  br i1 %large, label %say, label %join
say:
  call void @use(i32 1)        ; CHECK: @use(i32 1)
  br label %join
join:
  %larger = icmp sgt i32 %x, 9 ; CHECK-NOT: br i1
  br i1 %larger, label %again, label %done
again:
  call void @use(i32 2)        ; CHECK: @use(i32 2)
  br label %done
done:
  ret void
}

define void @header(i32 %n) {
entry:
  br label %loop               ; CHECK: br label %loop
loop:                          ; CHECK-NEXT: loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 9
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, %n
  br label %loop
done:
  ret void
}
