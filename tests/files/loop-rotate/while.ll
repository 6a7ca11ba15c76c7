; RUN: compile --passes loop-rotate --verify-each --emit llvm
declare void @use(i32)

define i32 @guarded(i32 %n) {
entry:                          ; CHECK: @guarded
  br label %test                ; CHECK: icmp slt i32 0, %n
test:                           ; CHECK-NEXT: label %body, label %done
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:                           ; CHECK-NEXT: body:
  %next = add i32 %i, 1         ; CHECK: %more = icmp slt i32 %next, %n
  br label %test                ; CHECK-NEXT: br i1 %more, label %body, label %done
done:
  ret i32 %i                    ; CHECK: phi i32 [ %next, %body ], [ 0, %entry ]
}

define void @always_entered() {
entry:                          ; CHECK: @always_entered
  br label %test                ; CHECK-NEXT: entry:
test:                           ; CHECK-NEXT: br label %body
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 10
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, 1
  br label %test
done:
  ret void
}

define void @never_entered() {
entry:                          ; CHECK: @never_entered
  br label %test                ; CHECK-NOT: @use
test:
  %i = phi i32 [ 10, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 10
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  br label %test
done:
  ret void                      ; CHECK: ret void
}

define void @chain(i32 %n, ptr %a) {
entry:                          ; CHECK: @chain
  br label %test                ; CHECK: icmp slt i32 0, %n
test:                           ; CHECK: load i32
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %second, label %done
second:
  %x = load i32, ptr %a
  %set = icmp ne i32 %x, 0
  br i1 %set, label %body, label %done
body:                           ; CHECK: body:
  call void @use(i32 %x)        ; CHECK: br i1 %more, label %second, label %done
  %next = add i32 %i, 1         ; CHECK: br i1 %set, label %body, label %done
  br label %test
done:
  ret void
}
