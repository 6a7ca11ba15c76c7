declare void @take(ptr)
define i32 @f(i32 %i) {
entry:
  %indexed = alloca [2 x i32]
  %lent = alloca [2 x i32]
  %at = getelementptr i32, ptr %indexed, i32 %i
  call void @take(ptr %lent)
  %v = load i32, ptr %at
  ret i32 %v
}
; RUN: debug --batch --passes sroa -x 'why 5' -x 'why 6'
; CHECK: %indexed is not split: %at has an index that is not constant
; CHECK: %lent is not split: call #8 takes its address
