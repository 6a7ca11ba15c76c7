; RUN: debug -O0 --batch -x 'goto dag-combine' -x 'print ir'
; CHECK-NOT: dag.split
define i64 @f(ptr %p, i32 %x, i8 %n, i64 %long) {
  %row = getelementptr i32, ptr %p, i32 2
  %cell = getelementptr i32, ptr %row, i32 3 ; CHECK: %cell = add ptr %p, 20
  %eight = add i32 3, 5
  %a = mul i32 %eight, %x      ; CHECK-NEXT: %a = shl i32 %x, 3
  %b = shl i32 %x, 3
  %c = urem i32 %b, 16         ; CHECK-NEXT: %c = and i32 %a, 15
  store i32 %c, ptr %cell      ; CHECK-NEXT: store i32 %c
  %half = zext i8 %n to i16
  %word = sext i16 %half to i32 ; CHECK-NEXT: %word = zext i8
  store i32 %word, ptr %p      ; CHECK-NOT: dag.split
  ret i64 %long
}
