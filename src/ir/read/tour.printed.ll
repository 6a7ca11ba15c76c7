target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-unknown-linux-gnueabihf"
%pair = type { i8, i64 }
%list = type { %pair, ptr }
@part = global <{ i32, [9 x i32] }> <{ i32 -1, [9 x i32] zeroinitializer }>, align 4
@text = internal constant [5 x i8] c"a\5C\22\0A\00", align 1
@head = internal global %list { %pair { i8 1, i64 -2 }, ptr @tail }
@tail = weak global %list zeroinitializer
@inner = global ptr getelementptr (i8, ptr @part, i32 12)
@field = global ptr getelementptr (i8, ptr @head, i32 32)
@floats = constant [5 x float] [float 1.500000e+00, float -0.000000e+00, float 0x3FB99999A0000000, float 0x7FF4000000000000, float undef]
@"odd name!" = global double 1.000000e-01
@0 = external global ptr
@once = weak global ptr @numbered, align 4

declare i32 @printf(ptr, ...)

declare void @llvm.memset.p0i8.i32(ptr, i8, i32, i1)

declare float @llvm.fmuladd.f32(float, float, float)

declare i32 @elsewhere()

define internal signext i8 @numbered(i8 zeroext %0, i1 %1) {
2:
  br i1 %1, label %3, label %5
3:
  %4 = add nuw nsw i8 %0, 1
  br label %5
5:
  %6 = phi i8 [ %4, %3 ], [ poison, %2 ]
  ret i8 %6
}

define void @memory(i32 %n) {
0:
  %a = alloca [4 x i32], align 16
  %b = alloca i8, i32 %n
  call void @llvm.memset.p0.i32(ptr %a, i8 0, i32 16, i1 false)
  %bytes = bitcast ptr %a to ptr
  call void @llvm.memset.p0i8.i32(ptr align 4 %bytes, i8 0, i32 16, i1 false)
  %p = getelementptr nuw inbounds [4 x i32], ptr %a, i32 0, i32 %n
  %v = load volatile i32, ptr @part, align 4
  store i32 %v, ptr %p, align 4
  %c = call signext i8 @numbered(i8 zeroext 1, i1 true)
  %count = call i32 (ptr, ...) @printf(ptr @text, double 2.000000e+00, ptr null)
  call void @memory(i32 0)
  ret void
}

define float @arithmetic(i32 %a, float %x) {
"the entry":
  br label %loop
loop:
  %i = phi i32 [ 0, %"the entry" ], [ %next, %loop ], [ %next, %loop ]
  %or = or i32 %i, 1
  %half = ashr exact i32 %or, 1
  %wide = zext i32 %half to i33
  %next = call i32 @llvm.smax.i32(i32 %half, i32 %a)
  %icmp.next = call i32 @llvm.abs.i32(i32 %next, i1 true)
  %likely = freeze i32 %a
  switch i32 %likely, label %done [ i32 1, label %loop  i32 -1, label %loop ]
done:
  %y = call float @llvm.fmuladd.f32(float %x, float %x, float 1.000000e+00)
  %z = call float @llvm.fabs.f32(float %y)
  %less = fcmp ult float %z, %x
  %minus = fneg float %z
  %r = select i1 %less, float %minus, float %z
  ret float %r
never:
  unreachable
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)

declare i32 @llvm.smax.i32(i32, i32)

declare i32 @llvm.abs.i32(i32, i1)

declare float @llvm.fabs.f32(float)
