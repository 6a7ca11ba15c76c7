; Each function stores 1, writes something else, and returns what it then loads from the first place.
; RUN: compile --passes gvn --emit llvm
@g = global i32 0
@h = global i32 0
@kept = global ptr null
declare void @opaque()
declare void @fill(ptr) inaccessiblemem_or_argmemonly "nocapture"
declare i32 @_setjmp(ptr)
declare ptr @malloc(i32)

define i32 @two_globals() {     ; CHECK: @two_globals
  store i32 1, ptr @g
  store i32 2, ptr @h
  call void @fill(ptr @h)
  %v = load i32, ptr @g
  ret i32 %v                    ; CHECK: ret i32 1
}
define i32 @argument_and_global(ptr %p) {
  store i32 1, ptr @g
  store float 2.0, ptr %p
  %argument = load i32, ptr @g
  ret i32 %argument             ; CHECK: ret i32 %argument
}
define i32 @neighbours(ptr %a, i32 %i) {
  %p = getelementptr i32, ptr %a, i32 %i
  %next = add i32 %i, 1
  %q = getelementptr i32, ptr %a, i32 %next
  store i32 3, ptr %p
  store i32 2, ptr %q
  %again = getelementptr i8, ptr %q, i32 -4
  %v = load i32, ptr %again
  ret i32 %v                    ; CHECK: ret i32 3
}
define i32 @wraps_round(ptr %a, i32 %i) {
  %p = getelementptr i32, ptr %a, i32 %i
  %far = add i32 %i, 1073741824
  %q = getelementptr i32, ptr %a, i32 %far
  store i32 1, ptr %p
  store i32 4, ptr %q
  %v = load i32, ptr %p
  ret i32 %v                    ; CHECK: ret i32 4
}
define i32 @narrow_index_wraps(ptr %a, i8 %i) {
  %p = getelementptr i32, ptr %a, i8 %i
  %next = add i8 %i, 1
  %q = getelementptr i32, ptr %a, i8 %next
  store i32 1, ptr %q
  %after = getelementptr i32, ptr %p, i32 1
  %narrow = load i32, ptr %after
  ret i32 %narrow               ; CHECK: ret i32 %narrow
}
define i32 @fields(ptr %a, i32 %i, i32 %j) {
  %x = getelementptr { i32, i32 }, ptr %a, i32 %i, i32 0
  %y = getelementptr { i32, i32 }, ptr %a, i32 %j, i32 1
  store i32 5, ptr %x
  store i32 2, ptr %y
  %v = load i32, ptr %x
  ret i32 %v                    ; CHECK: ret i32 5
}
define i32 @private(ptr %p) {
  %a = alloca i32
  call void @fill(ptr %a)
  store i32 6, ptr %a
  %q = load ptr, ptr @kept
  store i32 2, ptr %p
  store i32 2, ptr %q
  call void @opaque()
  %v = load i32, ptr %a
  ret i32 %v                    ; CHECK: ret i32 6
}
define i32 @through_a_number() {
  %a = alloca i32
  %n = ptrtoint ptr %a to i32
  %p = inttoptr i32 %n to ptr
  store i32 1, ptr %a
  store i32 2, ptr %p
  %number = load i32, ptr %a
  ret i32 %number               ; CHECK: ret i32 %number
}
define i32 @either(i1 %c) {
  %a = alloca i32
  %p = select i1 %c, ptr %a, ptr @h
  store i32 1, ptr %a
  store i32 7, ptr @g
  store i32 2, ptr %p
  %chosen = load i32, ptr %a
  %other = load i32, ptr @g
  %sum = add i32 %chosen, %other ; CHECK: add i32 %chosen, 7
  ret i32 %sum
}
define i32 @jumps(ptr %buffer) {
  %a = alloca i32
  store i32 1, ptr %a
  %r = call i32 @_setjmp(ptr %buffer)
  %twice = load i32, ptr %a
  ret i32 %twice                ; CHECK: ret i32 %twice
}
define i32 @heap(ptr %p) {
  %m = call ptr @malloc(i32 4)
  store i32 8, ptr %m
  store i32 2, ptr %p
  %v = load i32, ptr %m
  ret i32 %v                    ; CHECK: ret i32 8
}
