; RUN: compile --passes gvn --emit llvm
@g = global i32 0
declare i32 @pure(i32) readnone
declare i32 @reader() readonly
declare void @use(...)
define void @f(i32 %x) {
  %local = alloca i32
  %a = call i32 @pure(i32 %x)
  %r = call i32 @reader()
  store i32 1, ptr %local
  %s = call i32 @reader()
  store i32 1, ptr @g
  %b = call i32 @pure(i32 %x)
  %t = call i32 @reader()
  call void (...) @use(i32 %b, i32 %s, i32 %t) ; CHECK: @use(i32 %a, i32 %r, i32 %t)
  ret void
}
