; RUN: compile --passes gvn --emit llvm
declare void @use(...)
define void @f(ptr %p, ptr %q, i1 %c) {
entry:
  %a = load i32, ptr %p        ; CHECK: %a = load
  %b = load i32, ptr %p
  store i32 %b, ptr %q         ; CHECK-NEXT: store i32 %a, ptr %q
  %stored = load i32, ptr %q
  %byte = load i8, ptr %q      ; CHECK-NEXT: %byte = load
  %aliased = load i32, ptr %p  ; CHECK-NEXT: %aliased = load
  %device = load volatile i32, ptr %p ; CHECK-NEXT: %device = load
  call void (...) @use(i32 %stored) ; CHECK-NEXT: @use(i32 %a)
  %called = load i32, ptr %p   ; CHECK-NEXT: %called = load
  br i1 %c, label %then, label %join
then:                          ; CHECK: then:
  %same = load i32, ptr %p
  store i32 %same, ptr %p      ; CHECK-NEXT: store i32 %called
  br label %join
join:                          ; CHECK: join:
  %joined = load i32, ptr %p
  call void (...) @use(i32 %joined) ; CHECK-NEXT: @use(i32 %called)
  ret void
}

define i32 @through_phi(ptr %p, ptr %q, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  br label %join
right:
  store i32 2, ptr %q
  br label %join
join:                          ; CHECK: join:
  %r = phi ptr [ %p, %left ], [ %q, %right ]
  %v = load i32, ptr %r        ; CHECK-NEXT: phi i32 [ 1, %left ], [ 2, %right ]
  ret i32 %v                   ; CHECK-NOT: load
}

define i32 @partial(ptr %p, i1 %c) { ; CHECK: @partial
entry:
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  br label %join
right:                         ; CHECK: right:
  br label %join               ; CHECK-NEXT: load i32, ptr %p
join:                          ; CHECK: join:
  %v = load i32, ptr %p        ; CHECK-NEXT: phi i32 [ 1, %left ]
  ret i32 %v                   ; CHECK-NEXT: ret
}

; The call may exit before the load, which may fault.
declare void @check() readnone
define i32 @guarded(ptr %p, i1 %c) { ; CHECK: @guarded
entry:
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  br label %join
right:
  br label %join
join:
  call void @check()           ; CHECK: call void @check
  %v = load i32, ptr %p        ; CHECK-NEXT: %v = load
  ret i32 %v
}

; What one iteration stores at a[i + 1], the next finds at a[i].
define void @carried(ptr %a) { ; CHECK: @carried
entry:
  br label %loop               ; CHECK: load i32
loop:                          ; CHECK: loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %here = getelementptr i32, ptr %a, i32 %i
  %v = load i32, ptr %here     ; CHECK-NEXT: phi i32 {{.*}}%twice, %loop
  %twice = add i32 %v, %v      ; CHECK-NOT: load
  %next = add i32 %i, 1
  %there = getelementptr i32, ptr %a, i32 %next
  store i32 %twice, ptr %there
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %done
done:
  ret void                     ; CHECK: ret void
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
define void @filled() {
  %a = alloca [4 x i32]
  %last = getelementptr i32, ptr %a, i32 3
  %fresh = load i32, ptr %a
  call void @llvm.memset.p0.i32(ptr %a, i8 1, i32 14, i1 false)
  %set = load i32, ptr %a
  %half = load i32, ptr %last  ; CHECK: %half = load
  call void (...) @use(i32 %fresh, i32 %set, i32 %half) ; CHECK-NEXT: @use(i32 undef, i32 16843009, i32 %half)
  ret void
}
; RUN: debug --batch --passes gvn -x 'why 21'
; CHECK: %aliased cannot reuse %a: store #{{\d+}} may have written there
