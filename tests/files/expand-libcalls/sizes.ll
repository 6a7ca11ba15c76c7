; RUN: debug -O0 --batch -x 'goto expand-libcalls' -x 'print ir'
define void @f(ptr %p, ptr %q, i32 %n) {
  ; CHECK: load volatile i32, ptr %q, align 4
  ; CHECK: load volatile i16
  ; CHECK: store volatile i32
  ; CHECK: store volatile i16
  call void @llvm.memmove.p0.p0.i32(ptr align 4 %p, ptr align 8 %q, i32 6, i1 true)
  ; CHECK: load i8, ptr %q, align 1
  ; CHECK: load i8
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %p, ptr %q, i32 2, i1 false)
  ; CHECK: %at = phi i32
  ; CHECK: store i32 16843009
  ; CHECK: icmp ne i32 %at.1, 100
  ; CHECK: store i8 1
  call void @llvm.memset.p0.i32(ptr align 4 %p, i8 1, i32 101, i1 false)
  ; CHECK-NEXT: call void @llvm.memmove.p0.p0.i32(ptr align 4 %p, ptr align 4 %q, i32 100
  call void @llvm.memmove.p0.p0.i32(ptr align 4 %p, ptr align 4 %q, i32 100, i1 false)
  ; CHECK-NEXT: call void @llvm.memset.p0.i32(ptr align 4 %p, i8 0, i32 1000
  call void @llvm.memset.p0.i32(ptr align 4 %p, i8 0, i32 1000, i1 false)
  ; CHECK-NEXT: call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 %n
  call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 %n, i1 false)
  ret void
}

declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)
declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)
