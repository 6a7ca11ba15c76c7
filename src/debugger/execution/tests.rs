use serde_json::{Value as Json, json};

use crate::debugger::{Debugger, Position, ProgramInput, Timeline};
use crate::pipeline::Pipeline;
use crate::testing;

const GCD: &str = include_str!("../../../samples/gcd.c");

fn open(name: &str, text: &str) -> Debugger {
    let (graph, record) = testing::record(name, text, Pipeline::level(2)).unwrap();
    let mut debugger = Debugger::new(Timeline::new(graph, record));
    debugger.execute("goto start").unwrap();
    debugger
}

/// Each command's answer, or its error, must hold its text.
#[track_caller]
fn check(name: &str, text: &str, script: &[(&str, &str)]) {
    let mut debugger = open(name, text);
    for (command, expected) in script {
        let answer = debugger.execute(command).map_or_else(|error| error, |reply| reply.text(debugger.graph()));
        assert!(answer.contains(expected), "`{command}` answered\n{answer}\nand not `{expected}`");
    }
}

fn fields(debugger: &mut Debugger, command: &str) -> Json {
    debugger.execute(command).unwrap().fields.into()
}

#[test]
fn each_way_of_moving() {
    #[rustfmt::skip]
    check("gcd.c", GCD, &[
        ("start", "nothing to run until the front end"), ("exec", "no program is running"), ("goto mem2reg", ""),
        ("start gcd(12, 18)", "stands in @gcd at line 3 after 0 instructions"),
        ("exec", "icmp sgt"), ("print ir", "; 12 ← %entry"), ("exec block", "srem"), ("exec block", "after 5 "),
        ("print ir", "; 18 ← %while.body"), ("print cfg", "→while.cond ×2"), ("print cfg", "took %while.body ━▶ %while.cond"),
        ("exec back block", "after 3 "), ("exec back 2", "after 1 "), ("exec to line 8", "ret i32"),
        ("exec", "returned 6 after 16 instructions"), ("exec", "returned 6 after 16 "), ("exec back", "ret i32"),
        ("function main", ""), ("goto mem2reg", ""), ("start main", "call i32 @gcd"),
        ("exec over", "@putint"), ("exec back over", "after 0 "), ("exec 3", "in @gcd"),
        ("print run", "@gcd(1071, 462)"), ("exec out", "@putint"), ("exec at 2", "after 2 "),
        ("exec end", "exited with status 0 after 20 instructions\n21\n"), ("kill", "main is no longer running"),
    ]);
}

#[test]
fn a_program_that_asks_for_input_in_vain_is_told_of() {
    let mut debugger = open("echo.c", "int getchar(void); int main() { putint(1); return getchar() < 0; }");
    debugger.execute("next").unwrap();
    assert_eq!(fields(&mut debugger, "start")["lacks_input"], false);
    let reply = debugger.execute("exec end").unwrap();
    assert!(reply.text(debugger.graph()).contains("none was given") && reply.fields["lacks_input"] == true);
    debugger.set_input(ProgramInput { name: Some("empty".to_owned()), ..ProgramInput::default() });
    assert!(!debugger.execute("run").unwrap().text(debugger.graph()).contains("none was given"));
}

#[test]
fn wrong_calls_and_places_are_refused() {
    #[rustfmt::skip]
    check("gcd.c", GCD, &[
        ("next", ""), ("run gcd(1)", "gcd(i32 %m, i32 %n) takes 2 arguments, not 1"),
        ("run gcd(1, 2.5)", "in argument 2 of gcd(i32 %m, i32 %n): `2.5` is not an integer"),
        ("run gcd(1, 4294967296)", "does not fit in i32"), ("run gcd(1,)", "`` is not an integer"),
        ("run gcd(12, 18", "returned 6"), ("run gcd 1 2", "arguments go in parentheses"), ("run gcd([1, 2)", "do not match"),
        ("run lcm(1, 2)", "no function `lcm`"), ("run @gcd(0x18, '\\n')", "returned 2"),
        ("exec to line 1", "no instruction comes from line 1"), ("exec to #9999", "there is no node"),
        ("exec sideways", "is not a count"), ("input /no/such/file", "cannot read"),
    ]);
}

#[test]
fn values_have_their_types() {
    let text = "@g = global [4 x i32] zeroinitializer
        define { i8, <2 x float> } @f(ptr %p, { i8, <2 x float> } %s, double %d) {
          %local = alloca [2 x i16]
          store [2 x i16] [i16 -1, i16 7], ptr %local
          %inner = getelementptr i16, ptr %local, i32 1
          %global = getelementptr i32, ptr @g, i32 2
          %next = getelementptr i32, ptr %p, i32 1
          store i32 9, ptr %next
          %count = load i32, ptr %p
          %sized = alloca i8, i32 %count
          store i8 5, ptr %sized
          %half = fmul double %d, 0.5
          %test = icmp eq ptr %p, null
          ret { i8, <2 x float> } %s
        }";
    #[rustfmt::skip]
    check("types.ll", text, &[
        ("next", ""), ("run f([1, 2], {255, <1.5, -2>}, 3)", "returned {-1, <1.5, -2.0>}"), ("print run", "array1 = [1, 9]"),
        ("exec back", ""), ("print ir", "; holds [-1, 7]"), ("print ir", "; %local+2"), ("print ir", "; @g+8"),
        ("print ir", "; array1+4"), ("print ir", "; 1.5"), ("print ir", "; false"), ("print ir", "; holds [5]"),
        ("run f(null, {1, <1, 2>}, 0)", "✗ fault: wild address"), ("print ir", "✗ #"),
        ("run f(1, {1, <1, 2>}, 0)", "a pointer is null, @global"), ("run f(@g, {1}, 0)", "written as 2 values in {}"),
    ]);
}

#[test]
fn fuel_ends_a_command_and_output_is_bounded() {
    let text = "#include <stdio.h>\nint main() { for (;;) printf(\"%1000d\", 1); }";
    #[rustfmt::skip]
    check("spin.c", text, &[
        ("next", ""), ("fuel 1000", ""), ("run", "out of fuel in @main at line 2 after 1000 "),
        ("exec end", "after 2000 "), ("exec back", "stands in @main at line 2 after 1999 "),
        ("print output", "earlier bytes are not kept"),
    ]);
}

#[test]
fn a_deep_stack_is_cut_short_and_the_input_is_read_afresh() {
    let mut debugger =
        open("deep.sy", "int f(int n) { if (n) return f(n - 1) + 1;\nreturn 0; }\nint main() { return f(getint()); }");
    debugger.set_input(ProgramInput { name: None, bytes: b"200".as_slice().into() });
    debugger.execute("next").unwrap();
    assert_eq!(fields(&mut debugger, "run")["status"], 200);
    debugger.execute("exec at 0").unwrap();
    assert_eq!(fields(&mut debugger, "exec to line 2")["depth"], 202);
    assert!(debugger.execute("print run").unwrap().text(debugger.graph()).contains("… 137 more\n @main()"));
}

const CALLBACKS: &str = "#include <setjmp.h>\n#include <stdio.h>\n#include <stdlib.h>
    jmp_buf back;
    int order(const void *a, const void *b) { return *(int *)a - *(int *)b; }
    void leave(double d) { longjmp(back, d * 2); }
    void last(void) { fputs(\"!\", stderr); }
    int main() {
      int a[] = {3, 1, 2};
      atexit(last);
      qsort(a, 3, sizeof *a, order);
      if (!setjmp(back)) leave(2.5);
      printf(\"%d%d%d\", a[0], a[1], a[2]);
      return 4;
    }";

#[test]
fn going_back_finds_each_state_again() {
    let mut debugger = open("callbacks.c", CALLBACKS);
    debugger.execute("next").unwrap();
    let mut states = vec![fields(&mut debugger, "start")];
    while states.last().unwrap()["state"] == "stopped" {
        states.push(fields(&mut debugger, "exec"));
    }
    let end = states.pop().unwrap();
    assert_eq!((&end["status"], &end["output"]), (&json!(4), &json!("123!")));
    assert_eq!(states.iter().map(|state| state["depth"].as_u64()).max(), Some(Some(2)));
    states.iter().rev().for_each(|state| assert_eq!(fields(&mut debugger, "exec back"), *state));
}

#[test]
fn a_move_through_the_record_starts_the_same_call_again() {
    #[rustfmt::skip]
    check("gcd.c", GCD, &[
        ("next", ""), ("start", ""), ("exec 9", "in @gcd"), ("next", "mem2reg"), ("print run", "@gcd(1071, 462)"),
        ("back", ""), ("exec", "the last checkpoint"), ("exec end", "exited"), ("goto gvn", ""), ("print run", "exited"),
        ("goto start", ""), ("exec", "nothing to run"), ("next", ""), ("print output", "21"),
    ]);
}

#[test]
fn every_level_can_be_stepped() {
    let scale = "double scale(int a, int b, int c, int d, long long e, float f) { return (a + d + e) * f; }
        struct P { int x; double y; long long pad[7]; };
        struct P twice(struct P p) { p.x *= 2; p.y *= 2; return p; }";
    let mut debugger = open("callbacks.c", &format!("{CALLBACKS}\n{scale}"));
    for run in 0..debugger.journal().runs().len() {
        debugger.move_to(Position::end_of(debugger.journal(), run));
        let end = fields(&mut debugger, "run main");
        assert_eq!((&end["status"], &end["output"]), (&json!(4), &json!("123!")), "after run {run}: {end}");
        assert_eq!(fields(&mut debugger, "run scale(1, 0, 0, 2, -7, 0.5)")["result"], "-2.0", "after run {run}");
        let twice = fields(&mut debugger, "run twice({3, 0.25, [1, 2, 3, 4, 5, 6, 7]})");
        assert_eq!(twice["result"], "{6, 0.5, [1, 2, 3, 4, 5, 6, 7]}", "after run {run}");
    }
}

#[test]
fn arm_code_has_registers_and_flags() {
    #[rustfmt::skip]
    check("gcd.c", GCD, &[
        ("goto end", ""), ("start gcd(12, 18)", ""), ("print run", " r0 12        r1 18"), ("print run", "cpsr ?"),
        ("exec 3", ""), ("print run", "*cpsr nzCv"), ("print ir", "; nzCv\n"), ("exec end", "returned 6"),
    ]);
}
