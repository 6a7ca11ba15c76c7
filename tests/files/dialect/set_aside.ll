; What is unsupported costs only the function that holds it.
; RUN: run
; STATUS: 42
; CHECK: notice: @barrier is set aside: at #4 in @barrier, inline assembly is not supported
; CHECK-NEXT: set_aside.ll:19:
; RUN: debug --batch -x 'function main' -x 'goto end' -x 'print asm' -x 'function barrier' -x 'print ir'
; CHECK: mov r0, #42
; CHECK: ; opaque
; CHECK-NEXT: ✗
; CHECK: notice: @barrier is set aside:
; RUN: debug --batch -x 'function barrier' -x next -x 'print asm' -x 'print dag' -x 'print methods'
; STATUS: 2
; CHECK: `print asm`: at #
; CHECK: `print methods`: this function holds a line that is not supported
; RUN: compile
; CHECK-NOT: barrier:
; CHECK: notice: @barrier is set aside:
define void @barrier() {
  call void asm sideeffect "dmb", ""()
  ret void
}

define i32 @main() {
  %answer = mul i32 6, 7
  ret i32 %answer
}
