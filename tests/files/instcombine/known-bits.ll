; RUN: compile --passes instcombine --emit llvm
declare void @use(...)
define void @signs(i32 %x, i8 %byte) {
  %small = zext i8 %byte to i32
  %a = sdiv i32 %small, 4      ; CHECK: %a = lshr i32 %small, 2
  %b = srem i32 %small, 8      ; CHECK-NEXT: %b = and i32 %small, 7
  %c = and i32 %small, 255
  %d = icmp slt i32 %small, 256
  %low = srem i32 %x, 8        ; CHECK-NEXT: and i32 %x, 7
  %e = icmp eq i32 %low, 0     ; CHECK-NEXT: %e = icmp eq
  ; -1 % 2 is not 1, so the sign counts.
  %odd = srem i32 %x, 2        ; CHECK-NEXT: and i32 %x, -2147483647
  %f = icmp eq i32 %odd, 1
  call void (...) @use(i32 %a, i32 %b, i32 %c, i1 %d, i1 %e, i1 %f) ; CHECK: i32 %b, i32 %small, i1 true,
  ret void
}

define void @divisions(i32 %x, i32 %y, i32 %z) {
  %rest = srem i32 %x, %y      ; CHECK: %whole = sdiv i32 %x, %y
  %whole = sdiv i32 %x, %y     ; CHECK-NEXT: mul i32 %whole, %y
  %third = sdiv i32 %z, 3      ; CHECK-NEXT: %rest = sub i32 %x,
  %a = sdiv i32 %third, 5      ; CHECK-NEXT: %a = sdiv i32 %z, 15
  %wraps = mul i32 %z, 6
  %b = sdiv i32 %wraps, 3      ; CHECK: %b = sdiv i32 %wraps, 3
  %fits = mul nsw i32 %y, 9
  %c = sdiv i32 %fits, 3       ; CHECK-NEXT: %c = mul nsw i32 %y, 3
  call void (...) @use(i32 %rest, i32 %whole, i32 %a, i32 %b, i32 %c)
  ret void
}

define void @ranges(i32 %x) {
  %from = icmp sge i32 %x, 48  ; CHECK: add i32 %x, -48
  %to = icmp sle i32 %x, 57
  %digit = and i1 %from, %to   ; CHECK-NEXT: %digit = icmp ult i32 %{{[0-9]+}}, 10
  %next = add i32 %x, 1
  %wraps = icmp slt i32 %next, 5 ; CHECK: %wraps = icmp slt i32 %next, 5
  %tens = sdiv i32 %x, 10
  %positive = icmp sgt i32 %tens, 0 ; CHECK-NEXT: %positive = icmp sgt i32 %x, 9
  %fives = sdiv i32 %x, 5
  %negative = icmp slt i32 %fives, 0 ; CHECK-NEXT: %negative = icmp slt i32 %x, -4
  call void (...) @use(i1 %digit, i1 %wraps, i1 %positive, i1 %negative)
  ret void
}
