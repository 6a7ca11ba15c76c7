; RUN: compile -O0
define i32 @one_compare(i32 %a, i32 %b) { ; CHECK: one_compare:
  %less = icmp slt i32 %a, %b             ; CHECK: cmp r0, r1
  %low = select i1 %less, i32 %a, i32 %b  ; CHECK-NOT: cmp
  %high = select i1 %less, i32 %b, i32 7  ; CHECK: movge {{r.}}, #7
  %r = mul i32 %low, %high
  ret i32 %r
}

define i32 @both(i32 %a, i32 %b, i32 %c) { ; CHECK: both:
  %first = icmp slt i32 %a, %b             ; CHECK-NOT: #1
  %second = icmp slt i32 %b, %c
  %both = and i1 %first, %second
  br i1 %both, label %yes, label %no
yes:
  br label %no
no:
  %r = phi i32 [ %a, %0 ], [ %c, %yes ]
  ret i32 %r                               ; CHECK: .size both
}

define i32 @main() {
  %a = call i32 @both(i32 1, i32 2, i32 30)
  %b = call i32 @both(i32 4, i32 2, i32 30)
  %c = call i32 @both(i32 8, i32 40, i32 30)
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  ret i32 %abc
}
; RUN: run -O0 --after end
; STATUS: 42
