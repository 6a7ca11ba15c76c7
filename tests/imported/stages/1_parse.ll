declare void @putint(i32)

define i32 @main() {
entry:
  %x = alloca i32
  store i32 20, i32* %x
  %0 = load i32, i32* %x
  %1 = add i32 %0, 1
  %2 = mul i32 %1, 2
  call void @putint(i32 %1)
  ret i32 0
}
