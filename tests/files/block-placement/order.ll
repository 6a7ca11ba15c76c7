; RUN: compile --passes dce --disable-pass tail-duplication,if-converter,shrink-wrap
declare void @work(i32)
declare void @abort()

; The test goes below the body, and the path that never returns goes last.
define void @loop(i32 %n) {
entry:
  %bad = icmp slt i32 %n, 0
  br i1 %bad, label %fail, label %test
fail:
  call void @abort()
  unreachable
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
done:
  ret void
body:
  call void @work(i32 %i)
  %next = add i32 %i, 1
  br label %test
}
; CHECK: blt .Lloop.fail
; CHECK: .Lloop.body:
; CHECK-NOT: {{ b }}
; CHECK: .Lloop.test:
; CHECK: blt .Lloop.body
; CHECK-NEXT: .Lloop.done:
; CHECK: .Lloop.fail:

; A cycle with two ways in is no loop, but each of its blocks still gets a place.
define void @irreducible(i32 %n) {
entry:
  %odd = icmp eq i32 %n, 1
  br i1 %odd, label %one, label %two
one:
  call void @work(i32 1)
  br label %two
two:
  call void @work(i32 2)
  br label %one
}
; CHECK: .Lirreducible.two:
; CHECK: .Lirreducible.one:
; CHECK: b .Lirreducible.two
