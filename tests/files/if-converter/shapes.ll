; RUN: compile --passes dce
declare void @work()

define void @triangle(ptr %p, i32 %x, float %f) {
  %c = icmp sgt i32 %x, 0
  br i1 %c, label %then, label %join
then:
  store i32 %x, ptr %p         ; CHECK: strgt r1, [r0]
  %g = fadd float %f, %f       ; CHECK-NEXT: vaddgt.f32
  br label %join
join:
  %h = phi float [ %g, %then ], [ %f, %0 ]
  store float %h, ptr %p       ; CHECK-NEXT: vstr
  ret void
}

define i32 @diamond(ptr %p, ptr %q, i32 %x) {
  %c = icmp eq i32 %x, 0
  br i1 %c, label %then, label %else
then:
  %a = load i32, ptr %p        ; CHECK: ldreq
  br label %join
else:
  %b = load i32, ptr %q        ; CHECK-NEXT: ldrne
  br label %join
join:
  %r = phi i32 [ %a, %then ], [ %b, %else ]
  ret i32 %r                   ; CHECK-NEXT: bx lr
}

define void @both(ptr %p, i32 %x, i32 %y) {
  %c = icmp eq i32 %x, 1       ; CHECK: cmp r1, #1
  br i1 %c, label %second, label %join
second:
  %d = icmp eq i32 %y, 2       ; CHECK-NEXT: cmpeq r2, #2
  br i1 %d, label %then, label %join
then:
  store i32 %x, ptr %p         ; CHECK-NEXT: streq
  br label %join
join:
  ret void
}

; If the first test failed with x above 1, its flags would pass the second.
define void @disagreeing(ptr %p, i32 %x, i32 %y) {
  %c = icmp eq i32 %x, 1
  br i1 %c, label %second, label %join
second:
  %d = icmp sgt i32 %y, 2      ; CHECK: cmp r2, #2
  br i1 %d, label %then, label %join
then:
  store i32 %x, ptr %p         ; CHECK-NEXT: strgt
  br label %join
join:
  ret void
}

define i32 @call(i32 %x) {
  %c = icmp eq i32 %x, 0
  br i1 %c, label %then, label %join
then:
  call void @work()            ; CHECK: bl work
  br label %join
join:
  ret i32 1
}

; A conditional instruction reads what it may leave unchanged.
; RUN: debug --passes dce --batch -x 'function diamond' -x 'goto if-converter' -x 'print ir'
; CHECK: r0 = LDRne r1, 0 reading cpsr, r0
; RUN: debug --passes dce --batch -x 'goto end' -x 'function call' -x 'print ir'
; CHECK-NOT: BL{{eq|ne}}
; CHECK: BL @work
