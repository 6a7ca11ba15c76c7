; Sparse cases are split in the middle, in signed order.
; RUN: compile -O0
define i32 @sparse(i32 %x) {
entry:                         ; CHECK: cmp r0, #50
  ; CHECK-NEXT: bge
  ; CHECK: cmn r0, #30
  ; CHECK: cmp r0, #0
  ; CHECK: cmp r0, #50
  ; CHECK: cmp r0, #90
  switch i32 %x, label %never [ i32 90, label %hit  i32 -30, label %hit  i32 50, label %hit  i32 0, label %hit ]
hit:
  ret i32 1
never:
  unreachable                  ; CHECK: udf #0
}

; Close cases share a table, whose hole leads to the default. A far case is compared.
define i32 @mixed(i32 %x) {
entry:                         ; CHECK: cmp r0, #1000
  ; CHECK: sub {{r[0-9]}}, r0, #10
  ; CHECK: #5
  ; CHECK-NEXT: addlo pc, pc, {{r[0-9]}}, lsl #2
  ; CHECK-NEXT: b .Lmixed.other
  ; CHECK-NEXT: b .Lmixed.a
  ; CHECK-NEXT: b .Lmixed.switch.join
  ; CHECK-NEXT: b .Lmixed.other
  ; CHECK-NEXT: b .Lmixed.switch.join
  ; CHECK-NEXT: b .Lmixed.a
  switch i32 %x, label %other [ i32 10, label %a  i32 11, label %join  i32 13, label %join  i32 14, label %a
                                i32 1000, label %a ]
a:
  br label %join
join:
  %r = phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %a ]
  ret i32 %r
other:
  ret i32 0
}
