; Only the edge from %entry is critical. Its copies form a chain, which needs an order but no temporary.
; RUN: debug --batch -O0 --disable-pass codegenprepare -x 'goto out-of-ssa' -x 'print ir'
; CHECK: join.edge:
; CHECK-NEXT: %a = copy {{.*}}%x
; CHECK-NEXT: %b = copy {{.*}}%y
; CHECK-NOT: {{edge.*:|saved}}
; CHECK: latch:
; CHECK-NEXT: %b = copy {{.*}}%a
; CHECK-NEXT: %a = copy {{.*}}%y
define i32 @f(i32 %x, i32 %y, i1 %c) {
entry:
  br i1 %c, label %join, label %exit
join:
  %a = phi i32 [ %x, %entry ], [ %y, %latch ]
  %b = phi i32 [ %y, %entry ], [ %a, %latch ]
  %done = icmp eq i32 %a, %b
  br i1 %done, label %exit, label %latch
latch:
  br label %join
exit:
  ret i32 0
}
