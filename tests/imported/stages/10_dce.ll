declare void @putint(i32)

define i32 @main() {
entry:
  %0 = add i32 20, 1
  call void @putint(i32 %0)
  ret i32 0
}
