; RUN: compile -O0
; CHECK: vfma.f64 d2, d0, d1
; CHECK: bl floor
; CHECK: rbit r0, r0
; CHECK-NEXT: clz r0, r0
; CHECK-NEXT: ror r0, r0, #27
; CHECK: .L.floor:
; RUN: compile -O0 --cpu cortex-a9
; CHECK: bl fma
; RUN: trace -O0
; CHECK: by the row: reverse the bits, then count leading zeros
define double @floats(double %x, double %y, double %z) {
  %a = call double @llvm.fma.f64(double %x, double %y, double %z)
  %b = call double @llvm.floor.f64(double %a)
  ret double %b
}

define i32 @bits(ptr %p) {
  %x = ptrtoint ptr %p to i32
  %a = call i32 @llvm.cttz.i32(i32 %x, i1 false)
  %b = call i32 @llvm.fshl.i32(i32 %a, i32 %a, i32 5)
  ret i32 %b
}

define i32 @ones_of_a_pointer(ptr %p) {
  %x = ptrtoint ptr %p to i32
  %a = call i32 @llvm.ctpop.i32(i32 %x)
  ret i32 %a
}

; This must not hide libm's.
define internal i32 @floor() {
  ret i32 0
}

declare double @llvm.fma.f64(double, double, double)
declare double @llvm.floor.f64(double)
declare i32 @llvm.cttz.i32(i32, i1)
declare i32 @llvm.ctpop.i32(i32)
declare i32 @llvm.fshl.i32(i32, i32, i32)
