; RUN: compile --emit llvm --passes instcombine
declare i32 @llvm.smax.i32(i32, i32)

; CHECK: define i32 @inserted
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 %a
define i32 @inserted(i32 %a, i32 %b) {
entry:
  %one = insertvalue { i32, i32 } poison, i32 %a, 0
  %two = insertvalue { i32, i32 } %one, i32 %b, 1
  %first = extractvalue { i32, i32 } %two, 0
  %unused = call i32 @llvm.smax.i32(i32 %a, i32 %b)
  ret i32 %first
}

; An insert that overwrites a part of the member, or may, is in the way.
; CHECK: define [2 x i32] @part
; CHECK: extractvalue { [2 x i32] } %two, 0
define [2 x i32] @part([2 x i32] %a, i32 %b) {
  %one = insertvalue { [2 x i32] } poison, [2 x i32] %a, 0
  %two = insertvalue { [2 x i32] } %one, i32 %b, 0, 1
  %whole = extractvalue { [2 x i32] } %two, 0
  ret [2 x i32] %whole
}

; CHECK: define i32 @any_lane
; CHECK: extractelement <2 x i32> %some, i32 1
; CHECK: add i32 %lane, 8
define i32 @any_lane(i32 %a, i32 %index) {
  %some = insertelement <2 x i32> <i32 7, i32 8>, i32 %a, i32 %index
  %lane = extractelement <2 x i32> %some, i32 1
  %other = insertelement <2 x i32> <i32 7, i32 8>, i32 %a, i32 0
  %eight = extractelement <2 x i32> %other, i32 1
  %sum = add i32 %lane, %eight
  ret i32 %sum
}

; CHECK: define i32 @folded
; CHECK: ret i32 3
define i32 @folded() {
  %larger = call i32 @llvm.smax.i32(i32 -5, i32 3)
  ret i32 %larger
}

; The rules for scalars leave vectors alone.
; CHECK: define <2 x i1> @lanes
; CHECK: sub <2 x i32> %a, %a
; CHECK: icmp eq <2 x i32> %zero, %zero
define <2 x i1> @lanes(<2 x i32> %a) {
  %zero = sub <2 x i32> %a, %a
  %same = icmp eq <2 x i32> %zero, %zero
  ret <2 x i1> %same
}
