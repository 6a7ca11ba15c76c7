define void @f(ptr %p, ptr %q, i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %v = load i32, ptr %p
  store i32 %v, ptr %q
  br i1 %c, label %then, label %done
then:
  %d = sdiv i32 1, %n
  store i32 %d, ptr %p
  br label %loop
done:
  ret void
}
; RUN: debug --batch --passes licm -x 'why 11' -x 'why 12' -x 'why 14'
; CHECK: %v is not hoisted: store #12 may write to what it reads
; CHECK: store #12 stays in the loop: store #15 may write to the same place
; CHECK: %d is not hoisted: it may fault, and %then may never run
