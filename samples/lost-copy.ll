; A phi that is used after its loop: naive copies lose its value.
declare void @putint(i32)

define i32 @main() {
entry:
  br label %loop
loop:
  %x = phi i32 [ 1, %entry ], [ %twice, %loop ]
  %twice = mul i32 %x, 2
  %more = icmp slt i32 %twice, 100
  br i1 %more, label %loop, label %done
done:
  call void @putint(i32 %x)
  ret i32 0
}
