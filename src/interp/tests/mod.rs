mod calls;
mod checks;
mod lowered;
mod values;

use std::cell::RefCell;
use std::io::{self, BufReader, Read, Write};

use super::{Fuel, Library, run, run_with_stack};
use crate::pipeline::{self, Pipeline};
use crate::source::Source;
use crate::testing::{load, options};

const PRELUDE: &str = "declare void @putint(i32) declare i32 @getint() ";
const X86_64: &str = "target datalayout = \"e-i64:64\" ";

/// The output, then the exit status or the line and message of the fault.
fn outcome(module: &str) -> String {
    let text = format!("{PRELUDE}{module}");
    let no_passes = options(Pipeline::default());
    let source = Source::from_text("test.ll", &text).into();
    let (graph, record) = pipeline::record(source, no_passes, Default::default()).unwrap();
    assert!(record.stop.is_none(), "{:?}", record.stop);
    let (mut input, mut output) = (io::empty(), io::BufWriter::new(Vec::new()));
    let ending =
        match run_with_stack(&graph, Library::new(&mut input, &mut output), Fuel::new(2_000_000, None), 1 << 20) {
            Ok(status) => format!("exit {status}"),
            Err(error) => {
                format!(
                    "line {}: {}",
                    Source::from_text("test.ll", &text).line_of(error.span).unwrap_or(0),
                    error.message
                )
            }
        };
    format!("{}|{ending}", String::from_utf8_lossy(output.get_ref()))
}

/// Each case is what precedes `main`, which is one line, the body of `main`, and the start of the outcome.
fn check(cases: &[(&str, &str, &str)]) {
    for (before, body, expected) in cases {
        let found = outcome(&format!("{before} define i32 @main() {{ entry:\n{body} }}"));
        assert!(found.starts_with(expected), "{body}\ngave {found}");
    }
}

#[test]
fn arithmetic_wraps_at_every_width() {
    let printing = |body: &str| format!("{body} call void @putint(i32 %r) ret i32 258");
    for (body, expected) in [
        ("%r = add nsw i32 2147483647, 1", "-2147483648"),
        ("%r = sdiv i32 -2147483648, -1", "-2147483648"),
        ("%r = srem i32 -7, 2", "-1"),
        ("%a = mul i3 3, 2 %r = sext i3 %a to i32", "-2"),
        ("%a = shl i64 3, 40 %b = udiv i64 %a, 1099511627776 %r = trunc i64 %b to i32", "3"),
        ("%c = icmp slt i8 -1, 0 %r = select i1 %c, i32 4, i32 5", "4"),
        ("%a = fdiv float 7.0, 2.0 %b = fneg float %a %r = fptosi float %b to i32", "-3"),
        ("%a = fdiv double 0.0, 0.0 %c = fcmp une double %a, %a %r = zext i1 %c to i32", "1"),
        ("%p = inttoptr i64 -1 to ptr %a = ptrtoint ptr %p to i64 %b = lshr i64 %a, 31 %r = trunc i64 %b to i32", "1"),
        ("%r = call i32 @llvm.umin.i32(i32 -1, i32 6)", "6"),
        ("%r = call i32 @llvm.smin.i32(i32 -1, i32 6)", "-1"),
        ("%r = call i32 @llvm.abs.i32(i32 -9, i1 false)", "9"),
    ] {
        check(&[("", &printing(body), &format!("{expected}|exit 2"))]);
    }
}

#[test]
fn phis_take_their_values_at_once() {
    let rotate = "br label %loop loop:
        %a = phi i32 [ 1, %entry ], [ %b, %loop ] %b = phi i32 [ 2, %entry ], [ %c, %loop ]
        %c = phi i32 [ 3, %entry ], [ %a, %loop ] call void @putint(i32 %a)
        %more = icmp ne i32 %a, 3 br i1 %more, label %loop, label %done
        done: ret i32 %b";
    let shared = "switch i8 -1, label %other [ i8 5, label %other i8 255, label %join i8 2, label %join ]
        other: br label %join
        join: %r = phi i32 [ 7, %entry ], [ 8, %other ], [ 7, %entry ] ret i32 %r";
    check(&[("", rotate, "123|exit 1"), ("", shared, "|exit 7")]);
}

#[test]
fn memory_is_bytes() {
    let pointers =
        "@a = global [2 x ptr] [ptr null, ptr getelementptr (i8, ptr @s, i32 1)] @s = constant [2 x i8] c\"AB\"";
    let second = "%p = getelementptr ptr, ptr @a, i32 1 %q = load ptr, ptr %p %c = load i8, ptr %q
        %from = ptrtoint ptr @a to i32 %to = ptrtoint ptr %p to i32 %size = sub i32 %to, %from
        call void @putint(i32 %size) %r = zext i8 %c to i32 ret i32 %r";
    let grid = "%g = alloca [3 x [5 x i16]] %i = add i8 0, 2 %j = sub i8 0, 1
        %p = getelementptr [5 x i16], ptr %g, i8 %i, i8 %j store i16 513, ptr %p
        %q = getelementptr i8, ptr %g, i32 19 %c = load i8, ptr %q %r = zext i8 %c to i32 ret i32 %r";
    let overlap = "%p = getelementptr i8, ptr @n, i32 1 call void @llvm.memmove.p0.p0.i32(ptr %p, ptr @n, i32 3, i1 0)
        call void @llvm.memmove.p0.p0.i32(ptr null, ptr null, i32 0, i1 0)
        %r = load i32, ptr @n call void @putint(i32 %r) ret i32 0";
    check(&[
        (pointers, second, "4|exit 66"),
        (&format!("{X86_64}{pointers}"), second, "8|exit 66"),
        ("", grid, "|exit 2"),
        ("@n = global i32 513 declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)", overlap, "131329|exit 0"),
    ]);
}

#[test]
fn calls_recurse_and_go_through_pointers() {
    let sum = "define i32 @sum(i32 %n) { %end = icmp eq i32 %n, 0 br i1 %end, label %zero, label %more zero: ret i32 0 \
        more: %m = sub i32 %n, 1 %s = call i32 @sum(i32 %m) %r = add i32 %s, %n ret i32 %r }";
    check(&[
        (sum, "%r = call i32 @sum(i32 50000) call void @putint(i32 %r) ret i32 0", "1250025000|exit 0"),
        (sum, "%f = freeze ptr @sum %r = call i32 %f(i32 4) ret i32 %r", "|exit 10"),
        ("define i32 @getch() { ret i32 3 }", "%r = call i32 @getch() ret i32 %r", "|exit 3"),
        ("declare void @exit(i32)", "call void @exit(i32 -1) unreachable", "|exit 255"),
        ("declare void @starttime() declare void @stoptime(i32)", "call void @starttime() ret i32 0", "|exit 0"),
    ]);
    assert_eq!(outcome("define void @main() { ret void }"), "|exit 0");
    assert_eq!(outcome("define i32 @main(i32 %argc, ptr %argv) { ret i32 %argc }"), "|exit 1");
}

#[test]
fn faults_are_located_and_output_is_kept() {
    let chain = "@q = global ptr @p @g = external global i32 @p = global ptr @g";
    let vast = "@a = global [2000000000 x i8] undef @b = global [2000000000 x i8] undef";
    let dangling = "define ptr @local() { %p = alloca i32 ret ptr %p }";
    check(&[
        ("", "call void @putint(i32 1)\n%r = urem i8 1, 0 ret i32 0", "1|line 3: in @main: division by zero"),
        ("", "store i32 1, ptr null ret i32 0", "|line 2: in @main: wild address: a 4-byte write at 0x0, which is the"),
        ("@c = constant i8 1", "store i8 2, ptr @c ret i32 0", "|line 2: in @main: wild address: a 1-byte write"),
        ("@g = global i8 1", "%r = load i32, ptr @g ret i32 0", "|line 2: in @main: wild address: a 4-byte read"),
        (dangling, "%p = call ptr @local()\nload i32, ptr %p ret i32 0", "|line 3: in @main: wild address"),
        (X86_64, "%p = inttoptr i64 -2 to ptr load i32, ptr %p ret i32 0", "|line 2: in @main: wild address"),
        ("", "call void null() ret i32 0", "|line 2: in @main: wild address: a call of 0x0"),
        ("define void @f() { call void @f() ret void }", "call void @f() ret i32 0", "|line 1: in @f: the stack of"),
        ("", "alloca i64, i64 -1 ret i32 0", "|line 2: in @main: the stack of 1 MiB is exhausted"),
        ("", "unreachable", "|line 2: in @main: `unreachable` was reached"),
        ("", "br label %loop\nloop: br label %loop", "|line 3: in @main: out of fuel"),
        ("declare void @f()", "call void @f() ret i32 0", "|line 2: in @main: the function @f is not defined"),
        ("@g = external global i32", "load i32, ptr @g ret i32 0", "|line 2: in @main: the global @g is declared but"),
        ("@g = external global i32", "ret i32 0 never: load i32, ptr @g ret i32 1", "|exit 0"),
        (chain, "ret i32 0", "|exit 0"),
        (chain, "load ptr, ptr @q ret i32 0", "|line 2: in @main: @q cannot be initialised: the global @g is declared"),
        (
            "",
            "%f = freeze ptr @main %r = call i64 %f() %s = add i64 %r, 1 ret i32 0",
            "|line 2: in @main: the call does not match",
        ),
        ("declare void @putfloat(double)", "call void @putfloat(double 1.0) ret i32 0", "|line 2: in @main: the call"),
        ("declare void @abort()", "call void @abort() ret i32 0", "|line 2: in @main: the program called `abort`"),
        (vast, "load i8, ptr @a ret i32 0", "|exit 0"),
        (vast, "load i8, ptr @b ret i32 0", "|line 2: in @main: with @b, the globals exceed 2 GiB"),
    ]);
    assert_eq!(outcome("declare i32 @main()"), "|line 0: there is no function `main` to run");
}

#[test]
fn an_unsupported_line_stops_only_the_run_that_reaches_it() {
    let with = |line: &str| {
        format!(
            "define i32 @f(i1 %c) {{\nbr i1 %c, label %wide, label %plain\nwide:\n%w = add i128 1, 2\nret i32 0\nplain:\n{line}\nret i32 4\n}}"
        )
    };
    let (calling, refusal) = (|flag| format!("%r = call i32 @f(i1 {flag}) ret i32 %r"), "|line 4: in @f: `i128`");
    check(&[
        (&with(""), &calling(false), "|exit 4"),
        (&with(""), &calling(true), refusal),
        (&with("%e = extractelement i1 %c, i32 0"), &calling(false), refusal),
    ]);
}

/// Both ends of a terminal, which logs what is done to it. Its input is `1 2 `, as often as it is read.
struct Terminal<'a>(&'a RefCell<String>);

impl Read for Terminal<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.borrow_mut().push_str("<read>");
        b"1 2 ".as_slice().read(buffer)
    }
}

impl Write for Terminal<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes == b"2" && self.0.borrow().contains('2') {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        self.0.borrow_mut().push_str(&String::from_utf8_lossy(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.borrow_mut().push_str("<flush>");
        Ok(())
    }
}

#[test]
fn output_is_flushed_only_before_waiting_and_a_closed_pipe_ends_the_run() {
    let echo = "define i32 @main() { br label %l l: %n = call i32 @getint() call void @putint(i32 %n) br label %l }";
    let (graph, log) = (load("test.ll", &format!("{PRELUDE}{echo}")).unwrap(), RefCell::default());
    assert_eq!(run(&graph, &mut BufReader::new(Terminal(&log)), &mut Terminal(&log), None), Ok(141));
    assert_eq!(log.into_inner(), "<flush><read>12<flush><read>1<flush>");
}
