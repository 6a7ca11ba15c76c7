//! Vectors, aggregates and intrinsics.

use super::check;

/// Each case is what precedes `main`, instructions that leave an `i32` in `%r`, and its value.
fn check_results(cases: &[(&str, &str, i32)]) {
    for (before, body, expected) in cases {
        check(&[(before, &format!("{body}\ncall void @putint(i32 %r) ret i32 0"), &format!("{expected}|exit 0"))]);
    }
}

#[test]
fn vectors_work_lane_by_lane() {
    let vector = "%v = add <4 x i8> <i8 0, i8 1, i8 2, i8 3>, <i8 1, i8 1, i8 1, i8 1> %i = add i32 0, 2";
    for (body, expected) in [
        ("%w = mul <4 x i8> %v, %v", 0x1009_0401),
        ("%c = icmp ugt <4 x i8> %v, <i8 2, i8 0, i8 9, i8 3> %w = sext <4 x i1> %c to <4 x i8>", 0xff00_ff00_u32),
        ("%w = select <4 x i1> <i1 1, i1 0, i1 0, i1 1>, <4 x i8> %v, <4 x i8> zeroinitializer", 0x0400_0001),
        ("%w = select i1 false, <4 x i8> undef, <4 x i8> %v", 0x0403_0201),
        ("%e = extractelement <4 x i8> %v, i32 %i %w = insertelement <4 x i8> %v, i8 %e, i32 0", 0x0403_0203),
        ("%w = insertelement <4 x i8> %v, i8 9, i32 %i", 0x0409_0201),
        (
            "%w = shufflevector <4 x i8> %v, <4 x i8> zeroinitializer, <4 x i32> <i32 3, i32 4, i32 0, i32 0>",
            0x0101_0004,
        ),
        ("%w = call <4 x i8> @llvm.ctlz.v4i8(<4 x i8> %v, i1 false)", 0x0506_0607),
        (
            "%s = call i8 @llvm.vector.reduce.mul.v4i8(<4 x i8> %v) %w = insertelement <4 x i8> %v, i8 %s, i8 3",
            0x1803_0201,
        ),
        (
            "%v = shufflevector <4 x i8> %v, <4 x i8> %v, <4 x i32> <i32 1, i32 0, i32 3, i32 2>\n%w = freeze <4 x i8> %v",
            0x0304_0102,
        ),
    ] {
        check_results(&[("", &format!("{vector}\n{body}\n%r = bitcast <4 x i8> %w to i32"), expected as i32)]);
    }
}

#[test]
fn lanes_are_packed_without_padding() {
    let bits = "<i1 1, i1 0, i1 0, i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 1>";
    let ones = "@g = global i32 -1";
    check_results(&[
        ("", &format!("%n = bitcast <10 x i1> {bits} to i10 %r = zext i10 %n to i32"), 0x209),
        (&format!("@g = global <10 x i1> {bits}"), "%n = load i10, ptr @g %r = zext i10 %n to i32", 0x209),
        (ones, "store <2 x i12> <i12 291, i12 1110>, ptr @g %r = load i32, ptr @g", 0xff45_6123_u32 as i32),
        (ones, "store i24 0, ptr @g %r = load i32, ptr @g", 0xff00_0000_u32 as i32),
        (
            "@g = global i16 2748",
            "%v = load <4 x i3>, ptr @g %n = bitcast <4 x i3> %v to i12 %r = zext i12 %n to i32",
            0xabc,
        ),
        (
            "",
            "%v = bitcast <3 x i16> <i16 4660, i16 22136, i16 4096> to <2 x i24>
             %e = extractelement <2 x i24> %v, i32 1 %r = zext i24 %e to i32",
            0x10_0056,
        ),
    ]);
}

#[test]
fn aggregates_are_values() {
    let swap = "%t = type { i8, {}, [2 x i32] } define %t @swap(%t %p) { %a = extractvalue %t %p, 2, 0 \
        %b = extractvalue %t %p, 2, 1 %q = insertvalue %t %p, i32 %a, 2, 1 %s = insertvalue %t %q, i32 %b, 2, 0 ret %t %s }";
    let through_memory = "%m = alloca %t %s = call %t @swap(%t { i8 1, {} {}, [2 x i32] [i32 2, i32 3] })
        store %t %s, ptr %m %p = getelementptr i8, ptr %m, i32 4 %l = load [2 x i32], ptr %p
        %r = extractvalue [2 x i32] %l, 0";
    let phis = "br label %loop loop:
        %a = phi [2 x i32] [ [i32 1, i32 2], %entry ], [ %b, %loop ] %b = phi [2 x i32] [ zeroinitializer, %entry ], [ %a, %loop ]
        %x = extractvalue [2 x i32] %a, 0 %more = icmp ne i32 %x, 0 br i1 %more, label %loop, label %done
        done: %r = extractvalue [2 x i32] %b, 1";
    let overflow =
        "%p = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 -1, i32 8) %n = extractvalue { i32, i1 } %p, 0
        %o = extractvalue { i32, i1 } %p, 1 %r = select i1 %o, i32 %n, i32 0";
    check_results(&[(swap, through_memory, 3), ("", phis, 2), ("", overflow, 7)]);
}

#[test]
fn a_value_has_a_limited_size() {
    let refusal = "|line 2: in @main: a value of type [1025 x i8] is too large to run";
    check(&[
        ("@g = global [1025 x i8] undef", "load [1024 x i8], ptr @g ret i32 0", "|exit 0"),
        ("@g = global [1025 x i8] undef", "load [1025 x i8], ptr @g ret i32 0", refusal),
        ("@g = global [1025 x i8] undef", "ret i32 0 never: load [1025 x i8], ptr @g ret i32 1", "|exit 0"),
    ]);
}
