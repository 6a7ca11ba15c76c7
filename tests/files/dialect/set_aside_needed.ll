; There is no assembly for a program that may call a function that is set aside, if only through a table.
; RUN: compile
; STATUS: 2
; CHECK: in @barrier, inline assembly is not supported
@table = global [1 x ptr] [ptr @barrier]

define void @barrier() {
  call void asm sideeffect "dmb", ""()
  ret void
}

define i32 @main() {
  ret i32 0
}
