//! Variable arguments, `byval`, the stack, and calls back from the library.

use super::{X86_64, check};

fn target(triple: &str) -> String {
    format!("{}target triple = \"{triple}\" ", if triple.starts_with("armv7") { "" } else { X86_64 })
}

/// Each case is a target, the arguments, and how its ABI gets from `%list` to the address of the last of them.
#[test]
fn each_target_has_its_own_va_list() {
    let on_stack = |offset| format!("%s = load ptr, ptr %list %p = getelementptr i8, ptr %s, i32 {offset}");
    let in_area = |area, offset| {
        format!(
            "%a = getelementptr i8, ptr %list, i32 {area} %b = load ptr, ptr %a %c = getelementptr i8, ptr %list, \
             i32 {offset} %d = load i32, ptr %c %p = getelementptr i8, ptr %b, i32 %d"
        )
    };
    let words = |count| "i64 0, ".repeat(count) + "i64 42";
    for (triple, arguments, find) in [
        ("armv7a-linux-gnueabihf", "i32 1, i64 42".to_owned(), on_stack(8)),
        ("armv7a-linux-gnueabihf", "[3 x i32] undef, i32 42".to_owned(), on_stack(12)),
        ("arm64-apple-macosx", "i32 1, double 2.0, i32 42".to_owned(), on_stack(16)),
        ("x86_64-pc-linux-gnu", "double 1.0, i32 42".to_owned(), in_area(16, 0)),
        ("x86_64-pc-linux-gnu", "i32 1, double 0x2A".to_owned(), in_area(16, 4)),
        ("x86_64-pc-linux-gnu", words(5), "%t = getelementptr i8, ptr %list, i32 8 %p = load ptr, ptr %t".to_owned()),
        ("aarch64-linux-gnu", "double 1.0, i32 42".to_owned(), in_area(8, 24)),
        ("aarch64-linux-gnu", "i32 1, double 0x2A".to_owned(), in_area(16, 28)),
        ("aarch64-linux-gnu", "[6 x i64] undef, [2 x i64] undef, i32 42".to_owned(), on_stack(16)),
    ] {
        let callee = format!(
            "{}define i32 @f(i32 %n, ...) {{ %first = alloca [4 x i64] %list = alloca [4 x i64] \
             call void @llvm.va_start(ptr %first) call void @llvm.va_copy(ptr %list, ptr %first) \
             {find} %r = load i32, ptr %p call void @llvm.va_end(ptr %list) ret i32 %r }}",
            target(triple)
        );
        check(&[(&callee, &format!("%r = call i32 (i32, ...) @f(i32 0, {arguments}) ret i32 %r"), "|exit 42")]);
    }
    let windows =
        target("x86_64-pc-windows-msvc") + "define void @f(...) { call void @llvm.va_start(ptr null) ret void }";
    check(&[(&windows, "call void (...) @f() ret i32 0", "|line 1: in @f: the `va_list` of this target is not")]);
}

#[test]
fn byval_is_a_copy_and_the_stack_can_be_restored() {
    let spoil =
        "@g = global i32 5 define i32 @f(ptr byval(i32) %p) { %r = load i32, ptr %p store i32 0, ptr %p ret i32 %r }";
    let twice =
        "%a = call i32 @f(ptr byval(i32) @g) %b = call i32 @f(ptr byval(i32) @g) %r = add i32 %a, %b ret i32 %r";
    let again = "%s = call ptr @llvm.stacksave() alloca i8, i32 800000 call void @llvm.stackrestore(ptr %s)
        alloca i8, i32 800000 ret i32 0";
    check(&[
        (spoil, twice, "|exit 10"),
        ("", again, "|exit 0"),
        ("", "call void @llvm.stackrestore(ptr null) ret i32 0", "|line 2: in @main: `llvm.stackrestore` got 0x0"),
        ("", "call void @llvm.trap() ret i32 0", "|line 2: in @main: `llvm.trap` was reached"),
    ]);
}

#[test]
fn a_call_of_another_type_works_where_machine_code_would() {
    let callee = "define i32 @f(i8 %c, i32 %unused) { %r = zext i8 %c to i32 call void @putint(i32 %r) ret i32 %r }";
    let mismatch = "|line 2: in @main: the call does not match `define i32 @f(";
    for (call, expected) in [
        ("i32 %f(i32 259, ptr null, double 1.0)", "3|exit 0"),
        ("i32 (...) %f(i8 4)", "4|exit 0"),
        ("double %f(i8 4)", "4|exit 0"),
        ("i32 %f()", mismatch),
        ("i32 %f(float 1.0)", mismatch),
        ("i32 %f(i64 1)", mismatch),
    ] {
        check(&[(callee, &format!("%f = freeze ptr @f call {call} ret i32 0"), expected)]);
    }
}

const CALLBACKS: &str = "declare void @qsort(ptr, i32, i32, ptr) declare ptr @bsearch(ptr, ptr, i32, i32, ptr) \
    declare i32 @atexit(ptr) declare void @exit(i32) declare void @putarray(i32, ptr) \
    declare i32 @setjmp(ptr) declare void @longjmp(ptr, i32) @buffer = global [64 x i64] zeroinitializer \
    @a = global [5 x i32] [i32 31, i32 12, i32 30, i32 5, i32 11] \
    define i32 @by_tens(ptr %p, ptr %q) { %x = load i32, ptr %p %y = load i32, ptr %q \
        %s = sdiv i32 %x, 10 %t = sdiv i32 %y, 10 %r = sub i32 %s, %t ret i32 %r } \
    define i32 @escape(ptr %p, ptr %q) { call void @longjmp(ptr @buffer, i32 0) unreachable } \
    define void @one() { call void @putint(i32 1) ret void } \
    define void @two() { call void @putint(i32 2) call i32 @atexit(ptr @one) ret void }";

#[test]
fn the_library_calls_back() {
    let sort = "call void @qsort(ptr @a, i32 5, i32 4, ptr @by_tens) call void @putarray(i32 5, ptr @a)
        %key = alloca i32 store i32 3, ptr %key %p = call ptr @bsearch(ptr %key, ptr @a, i32 5, i32 4, ptr @by_tens)
        %r = load i32, ptr %p ret i32 %r";
    let handlers = "call i32 @atexit(ptr @one) call i32 @atexit(ptr @two)";
    check(&[
        (CALLBACKS, sort, "5: 5 12 11 31 30\n|exit 5"),
        (CALLBACKS, &format!("{handlers} ret i32 7"), "211|exit 7"),
        (CALLBACKS, &format!("{handlers} call void @exit(i32 8) unreachable"), "211|exit 8"),
        (CALLBACKS, "call void @qsort(ptr @a, i32 5, i32 4, ptr null) ret i32 0", "|line 2: in @main: wild address"),
    ]);
}

#[test]
fn longjmp_leaves_frames_and_tasks() {
    let out_of_sort = "%kept = add i32 0, 7 %r = call i32 @setjmp(ptr @buffer) call void @putint(i32 %kept)
        %first = icmp eq i32 %r, 0 br i1 %first, label %sort, label %done
        sort: %n = add i32 0, 5 call void @qsort(ptr @a, i32 %n, i32 4, ptr @escape) unreachable
        done: call void @one() ret i32 %r";
    check(&[
        (CALLBACKS, out_of_sort, "771|exit 1"),
        (CALLBACKS, "call void @longjmp(ptr @buffer, i32 1) unreachable", "|line 2: in @main: the `jmp_buf` of this"),
    ]);
}
