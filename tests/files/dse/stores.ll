; RUN: compile --passes dse --emit llvm
@g = global i32 0
declare void @opaque(...)
declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)

define void @overwritten(ptr %p, i1 %c) { ; CHECK: @overwritten
entry:                          ; CHECK-NEXT: entry:
  store i32 1, ptr @g
  br i1 %c, label %left, label %right ; CHECK-NEXT: br
left:
  store i32 2, ptr @g           ; CHECK: store i32 2
  %read = load i32, ptr %p
  store i32 3, ptr @g           ; CHECK: store i32 3
  store i8 4, ptr @g            ; CHECK: store i8 4
  ret void
right:
  store i32 5, ptr @g           ; CHECK: store i32 5
  store volatile i32 6, ptr %p  ; CHECK: store volatile i32 6
  store i32 7, ptr %p           ; CHECK: store i32 7
  ret void
}

define void @unchanged(ptr %p, ptr %q) { ; CHECK: @unchanged
  %v = load i32, ptr %p         ; CHECK: %v = load
  store i32 %v, ptr %p
  %w = load i32, ptr @g         ; CHECK-NEXT: %w = load
  store i32 0, ptr %q           ; CHECK-NEXT: store i32 0
  store i32 %w, ptr @g          ; CHECK-NEXT: store i32 %w
  ret void
}

define void @locals(i32 %i) {   ; CHECK: @locals
  %unread = alloca [9 x i32]
  %a = alloca [4 x i32]
  %at = getelementptr i32, ptr %unread, i32 %i
  store i32 1, ptr %at          ; CHECK-NOT: store
  call void @llvm.memset.p0.i32(ptr %a, i8 0, i32 16, i1 false) ; CHECK: (ptr %rest, i8 0, i32 8,
  store i64 2, ptr %a           ; CHECK-NEXT: store i64 2
  call void (...) @opaque(ptr %a) ; CHECK-NEXT: @opaque
  store i32 3, ptr %a
  ret void                      ; CHECK-NEXT: ret
}

; The store after the loop overwrites only the last iteration's.
define void @each(ptr %a) {     ; CHECK: @each
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %a, i32 %i
  store i32 1, ptr %at          ; CHECK: store i32 1
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %done
done:
  store i32 2, ptr %at
  ret void
}
