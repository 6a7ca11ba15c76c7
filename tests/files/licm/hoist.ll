; RUN: compile --passes licm --emit llvm
@g = global i32 0
@out = global [100 x [100 x i32]] zeroinitializer
@weak = weak global i32 0
declare void @use(...) readnone willreturn
declare void @check() readnone
declare i32 @pure(i32) readnone willreturn

define void @f(ptr %p, i32 %a, i32 %b, i1 %c) {
entry:                            ; CHECK: entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %product = mul i32 %a, %b       ; CHECK-NEXT: %product = mul
  %sure = sdiv i32 %a, %b         ; CHECK-NEXT: %sure = sdiv
  %called = call i32 @pure(i32 %a) ; CHECK-NEXT: %called = call
  br i1 %c, label %then, label %latch
then:
  %global = load i32, ptr @g      ; CHECK-NEXT: %global = load
  %safe = sdiv i32 %a, 7          ; CHECK-NEXT: %safe = sdiv
                                  ; CHECK: then:
  %zero = sdiv i32 %b, %a         ; CHECK-NEXT: %zero = sdiv
  %overflow = sdiv i32 %a, -1     ; CHECK-NEXT: %overflow = sdiv
  %invalid = load i32, ptr %p     ; CHECK-NEXT: %invalid = load
  %replaceable = load i32, ptr @weak ; CHECK-NEXT: %replaceable = load
  %device = load volatile i32, ptr @out ; CHECK-NEXT: %device = load
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %a
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @rows(ptr %p, i32 %row, i32 %start) { ; CHECK: @rows
entry:                            ; CHECK: getelementptr [100 x [100 x i32]], ptr @out, i32 0, i32 %row
  br label %loop                  ; CHECK: i32 0, i32 %start
loop:                             ; CHECK: loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %clobbered = load i32, ptr %p   ; CHECK: %clobbered = load
  %index = add i32 %start, %i
  %at = getelementptr inbounds [100 x [100 x i32]], ptr @out, i32 0, i32 %row, i32 %index
  store i32 %clobbered, ptr %at   ; CHECK-NEXT: %at = getelementptr i32, ptr %{{.*}}, i32 %i
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 50
  br i1 %more, label %loop, label %done
done:
  ret void
}
