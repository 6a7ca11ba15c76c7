; RUN: compile
; STATUS: 2
; %sum and %last get no copy on entry, so each is assigned only once.
define i32 @f(i32 %n) {
entry:
  %i = add i32 %n, 0
  br label %test
test:
  %more = icmp ne i32 %i, 0
  br i1 %more, label %body, label %done
body:
  ; CHECK: %sum is used before it is defined; nothing assigns %sum on the way here: is a copy missing?
  %next = add i32 %sum, %i
  %sum = add i32 %next, 0
  %last = add i32 %i, 0
  %i = sub i32 %i, 1
  br label %test
done:
  ; CHECK: by %entry → %test → %done; nothing assigns %last on the way here: is a copy missing?
  ret i32 %last
}

; CHECK: %x is used before it is defined{{$}}
define i32 @in_ssa_form() {
  %x = add i32 %x, 1
  ret i32 %x
}
