; Eight values live across the call, which leaves no register for the constant.
; RUN: debug --batch -O0 -x 'goto machine-licm' -x 'print ir'
; CHECK: loop:
; CHECK: MOV32 123456
declare void @g(i32, i32, i32, i32, i32, i32, i32, i32, i32)

define void @f(i32 %a, i32 %b, i32 %c, i32 %d, i32 %e, i32 %f, i32 %g, i32 %h) {
entry:
  %x = add i32 %e, %f
  %y = add i32 %f, %g
  %z = add i32 %g, %h
  %w = add i32 %h, %e
  br label %loop
loop:
  call void @g(i32 %a, i32 %b, i32 %c, i32 %d, i32 %x, i32 %y, i32 %z, i32 %w, i32 123456)
  br label %loop
}
