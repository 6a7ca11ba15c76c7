; Each line that is not understood is one fault, and nothing else is blamed for it.
; RUN: run
; STATUS: 125
; CHECK: in @main, this line is not understood: expected an instruction, found `rotate`
; CHECK-NEXT: opaque.ll:29:8
; CHECK-NOT: invalid IR
; CHECK: it ends before the instruction is complete
; CHECK-NOT: invalid IR
; CHECK: found `jumpif`
; CHECK-NOT: invalid IR
; CHECK: found `merge`
; CHECK-NOT: invalid IR
; CHECK: expected `x`, found `by`
; CHECK-NOT: invalid IR
; CHECK: expected `label`
; CHECK-NOT: error
; RUN: compile
; STATUS: 2
; RUN: debug --batch -x next -x 'print ir' -x 'print cfg'
; STATUS: 2
; CHECK: %r = rotate i64 %a, @g, @nowhere, %nothing ; opaque
; CHECK: store i64 %r, ptr @g
; CHECK: jumpif %s, left, %right ; opaque
; CHECK: switch i32 %k, label %left [ i32 1, %right ] ; opaque
@g = global i64 0
define i32 @main() {
entry:
  %a = add i64 1, 2
  %r = rotate i64 %a, @g, @nowhere, %nothing
  store i64 %r, ptr @g
  %t = add i32 1,
  %s = icmp eq i32 %t, 0
  jumpif %s, left, %right
left:
  %m = merge %k, %right
  %n = phi i32 [ 1, %entry ], [ %k, %right ]
  ret i32 %n
right:
  %v = load <4 by i32>, ptr @g
  %k = add i32 %v, 1
  switch i32 %k, label %left [
    i32 1, %right
  ]
}
