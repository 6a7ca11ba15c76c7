; A vector operation becomes extracts, scalar operations and a rebuilt vector, and the first and last fold away.
; RUN: debug -O0 --batch -x 'goto dag-combine' -x step -x step -x 'print ir' -x 'goto legalize-types' -x 'print ir'
; CHECK: %v = dag.vector %v.1, %v.3
; CHECK-NEXT: %lane = extractelement <2 x i32> %v, i32 0
; CHECK-NEXT: %w.1 = add i32 %lane, 3
; CHECK: %w = dag.vector %w.1, %w.2
; CHECK: the end of legalize-types
; CHECK: %w.1 = add i32 %v.1, 3
; CHECK-NEXT: %w.2 = add i32 %v.3, 4
; CHECK-NEXT: store i32 %w.2, ptr %p after
; CHECK-NOT: <2 x
define void @f(ptr %p) {
  %v = load <2 x i32>, ptr %p
  %w = add <2 x i32> %v, <i32 3, i32 4>
  %s = shufflevector <2 x i32> %w, <2 x i32> poison, <2 x i32> <i32 1, i32 0>
  store <2 x i32> %s, ptr %p
  ret void
}

; RUN: compile -O0
define void @packed(ptr %p) {  ; CHECK: packed:
  store <4 x i1> <i1 1, i1 0, i1 1, i1 1>, ptr %p ; CHECK-NEXT: mov r1, #13
  ret void                     ; CHECK-NEXT: strb r1, [r0]
}                              ; CHECK-NEXT: bx lr
