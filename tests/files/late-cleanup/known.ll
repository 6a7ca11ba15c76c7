; RUN: compile --passes dce --disable-pass if-converter
define i32 @sign(i32 %a, i32 %b) {
  %less = icmp slt i32 %a, %b  ; CHECK: cmp r0, r1
  br i1 %less, label %below, label %rest
below:
  ret i32 -1
rest:
  %same = icmp eq i32 %a, %b   ; CHECK-NOT: cmp
  br i1 %same, label %equal, label %above
equal:
  ret i32 0
above:
  ret i32 1
}

define i32 @reload(i32 %x) {   ; CHECK: reload:
  %a = alloca i32
  store i32 %x, ptr %a
  %v = load i32, ptr %a        ; CHECK-NOT: ldr
  ret i32 %v
}

define i32 @overwritten(i32 %x, i32 %i) {   ; CHECK: overwritten:
  %a = alloca [2 x i32]
  store i32 %x, ptr %a
  %p = getelementptr i32, ptr %a, i32 %i
  store i32 0, ptr %p
  %v = load i32, ptr %a        ; CHECK: ldr
  ret i32 %v
}

define i32 @volatile(i32 %x) { ; CHECK: volatile:
  %a = alloca i32
  store i32 %x, ptr %a
  %v = load volatile i32, ptr %a   ; CHECK: ldr
  ret i32 %v
}
