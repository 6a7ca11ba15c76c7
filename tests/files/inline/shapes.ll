; RUN: compile --passes inline --emit llvm
@cell = global i32 0

define i32 @twice(i32 %x) {
entry:
  %sum = add i32 %x, %x
  ret i32 %sum
}

define i32 @magnitude(i32 %x) {
entry:
  %slot = alloca i32
  store i32 %x, ptr %slot
  %is_negative = icmp slt i32 %x, 0
  br i1 %is_negative, label %flip, label %keep
flip:
  %flipped = sub i32 0, %x
  ret i32 %flipped
keep:
  %kept = load i32, ptr %slot
  ret i32 %kept
}

define i32 @stuck() {
entry:
  unreachable
}

; A single block is copied in place.
; CHECK: define i32 @straight(
; CHECK-NEXT: entry:
; CHECK-NEXT: %sum = add i32 %n, %n
; CHECK-NEXT: ret i32 %sum
define i32 @straight(i32 %n) {
entry:
  %result = call i32 @twice(i32 %n)
  ret i32 %result
}

; CHECK: define i32 @never(
; CHECK: unreachable
; CHECK: ret i32 poison
define i32 @never() {
entry:
  %result = call i32 @stuck()
  ret i32 %result
}

; The slots leave the loop, returns meet in a phi, and the loop's phis follow the end of the split block.
; CHECK: define i32 @main(
; CHECK-NEXT: entry:
; CHECK-NEXT: alloca i32
; CHECK-NEXT: alloca i32
; CHECK: %i = phi i32 [ -3, %entry ], [ %next, %magnitude.exit ]
; CHECK-NOT: call
; CHECK: %one = phi i32
; CHECK-NOT: call
; CHECK: %other = phi i32
define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ -3, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %sum, %loop ]
  %one = call i32 @magnitude(i32 %i)
  %less = sub i32 %total, %one
  %other = call i32 @magnitude(i32 %less)
  %sum = add i32 %other, %one
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 %sum
}

; RUN: run --passes inline
; STATUS: 6
