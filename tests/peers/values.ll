; Structs and arrays as values, in shapes that no C front end emits. Compiled once by llc and once by phiscope, with
; `near` and `far` swapped, each half calls the other.
target triple = "armv7a-unknown-linux-gnueabihf"

%mixed = type { i8, double, i64, [2 x float], {}, ptr }
%many = type { [5 x i32], double }

@format = private constant [23 x i8] c"%d %g %lld %g %g %d %d\00"
@newline = private constant [1 x i8] zeroinitializer
@odd = internal constant <{ i8, <8 x i1>, i24, <2 x i4>, i33, ptr }>
  <{ i8 1, <8 x i1> <i1 1, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0, i1 1>, i24 -2, <2 x i4> <i4 3, i4 9>, i33 -5, ptr null }>

declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare %many @far.turn(i32, %mixed, [3 x i16], [2 x i64], <2 x float>, [2 x <4 x i32>], i40)
declare { i32, i64, float, double } @far.results(i1)

define %many @near.turn(i32 %n, %mixed %m, [3 x i16] %shorts, [2 x i64] %longs, <2 x float> %pair,
                        [2 x <4 x i32>] %quads, i40 %odd) {
entry:
  br label %loop
loop:
  %now = phi %mixed [ %m, %entry ], [ %swapped, %loop ]
  %turn = phi i32 [ 0, %entry ], [ %next, %loop ]
  %floats = extractvalue %mixed %now, 3
  %x = extractvalue [2 x float] %floats, 0
  %y = extractvalue %mixed %now, 3, 1
  %half = insertvalue [2 x float] poison, float %y, 0
  %whole = insertvalue [2 x float] %half, float %x, 1
  %swapped = insertvalue %mixed %now, [2 x float] %whole, 3
  %next = add i32 %turn, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %cell = alloca %mixed
  %frozen = freeze %mixed %swapped
  store %mixed %frozen, ptr %cell
  %back = load %mixed, ptr %cell
  %byte = extractvalue %mixed %back, 0
  %a = sext i8 %byte to i32
  %b = extractvalue %mixed %back, 1
  %long = extractvalue %mixed %back, 2
  %other = extractvalue [2 x i64] %longs, 1
  %wide = sext i40 %odd to i64
  %sum = add i64 %long, %other
  %c = add i64 %sum, %wide
  %float = extractvalue %mixed %back, 3, 0
  %d = fpext float %float to double
  %lane = extractelement <2 x float> %pair, i32 1
  %e = fpext float %lane to double
  %short = extractvalue [3 x i16] %shorts, 2
  %f = sext i16 %short to i32
  %quad = extractvalue [2 x <4 x i32>] %quads, 1
  %g = extractelement <4 x i32> %quad, i32 3
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, double %b, i64 %c, double %d, double %e, i32 %f, i32 %g)
  call i32 @puts(ptr @newline)
  %result = insertvalue %many { [5 x i32] [i32 1, i32 2, i32 3, i32 4, i32 5], double undef }, double %d, 1
  ret %many %result
}

define { i32, i64, float, double } @near.results(i1 %first) {
  %chosen = select i1 %first, { i32, i64, float, double } { i32 1, i64 -4294967298, float 3.5, double 4.5 },
                              { i32, i64, float, double } zeroinitializer
  ret { i32, i64, float, double } %chosen
}

define void @near.run() {
  %many = call %many @far.turn(i32 3, %mixed { i8 -7, double 1.5, i64 8589934592, [2 x float] [float 2.0, float 3.0],
    {} zeroinitializer, ptr null }, [3 x i16] [i16 1, i16 2, i16 -3], [2 x i64] [i64 1, i64 20],
    <2 x float> <float 5.0, float 6.0>, [2 x <4 x i32>] [<4 x i32> zeroinitializer, <4 x i32> <i32 1, i32 2, i32 3, i32 44>],
    i40 -100)
  %a = extractvalue %many %many, 0, 4
  %b = extractvalue %many %many, 1
  %results = call { i32, i64, float, double } @far.results(i1 true)
  %c = extractvalue { i32, i64, float, double } %results, 1
  %float = extractvalue { i32, i64, float, double } %results, 2
  %d = fpext float %float to double
  %e = extractvalue { i32, i64, float, double } %results, 3
  %f = load volatile i32, ptr @odd, align 1
  %g = load volatile i32, ptr getelementptr (i8, ptr @odd, i32 6), align 1
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, double %b, i64 %c, double %d, double %e, i32 %f, i32 %g)
  call i32 @puts(ptr @newline)
  ret void
}
