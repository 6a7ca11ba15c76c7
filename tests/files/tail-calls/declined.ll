; RUN: compile --passes dce
declare i32 @one(ptr)
declare i32 @five(i32, i32, i32, i32, i32)
declare i32 @setjmp(ptr)

define i32 @escapes() {
  %a = alloca i32
  %r = call i32 @one(ptr %a)   ; CHECK: bl one
  ret i32 %r
}

define i32 @on_stack(i32 %x) {
  %r = call i32 @five(i32 %x, i32 2, i32 3, i32 4, i32 5)   ; CHECK: bl five
  ret i32 %r
}

define i32 @jumps(ptr %p) {
  %j = call i32 @setjmp(ptr %p)
  %r = call i32 @one(ptr %p)   ; CHECK: bl one
  ret i32 %r
}

define i32 @dynamic(i32 %n) {
  %a = alloca i32, i32 %n
  %r = call i32 @one(ptr %a)   ; CHECK: bl one
  ret i32 %r
}

define i32 @other_result(ptr %p, i32 %x) {
  %r = call i32 @one(ptr %p)   ; CHECK: bl one
  ret i32 %x
}

; Only the first call needs the frame. The pointer must outlive the epilogue.
define i32 @after_epilogue(ptr %f) {
  %x = call i32 @five(i32 1, i32 2, i32 3, i32 4, i32 5)
  %r = call i32 %f(i32 %x)     ; CHECK: mov ip, {{r\d+}}
  ret i32 %r                   ; CHECK: lr}
}                              ; CHECK-NEXT: bx ip
