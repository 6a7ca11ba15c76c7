declare void @putint(i32)

define i32 @main() {
entry:
  %0 = add i32 20, 1
  %1 = mul i32 %0, 2
  call void @putint(i32 %0)
  ret i32 0
}
