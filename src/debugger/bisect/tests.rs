use std::sync::Arc;

use serde_json::{Map, Value as Json};

use super::{Request, Verdict, bisect};
use crate::analysis::Analyses;
use crate::debugger::{Debugger, Timeline};
use crate::ir::{Control, Editor, Flags, IntPredicate, Op, Type, Value, because};
use crate::pipeline::table::{Pass, Run};
use crate::pipeline::{self, Pipeline};
use crate::source::Source;
use crate::testing::{self, planted};

const MIX: &str = "int total;
int twice(int x) { return x + x; }
int mix(int a, int b) {
    int unused = a + 0 + b;
    int d = a - b + 0;
    if (d == 4) total = twice(d) + a * b;
    return d + twice(b);
}
int main() {
    putint(mix(twice(4), 4)); putch(10);
    putint(total); putch(10);
    return 0;
}";

fn timeline(name: &str, text: &str, pipeline: Pipeline) -> Timeline {
    let source = Arc::new(Source::from_text(name, text));
    let (graph, record) = pipeline::record(source, testing::options(pipeline), Default::default()).unwrap();
    Timeline::new(graph, record)
}

/// Each of `expected` is a JSON pointer into the answer of the command, and the start of what is there.
#[track_caller]
fn check(name: &str, text: &str, pipeline: Pipeline, expected: &[(&str, &str)]) -> Map<String, Json> {
    let fields = Debugger::new(timeline(name, text, pipeline)).execute("bisect").unwrap().fields;
    let answer = Json::Object(fields.clone());
    for (pointer, start) in expected {
        let found = answer.pointer(pointer).unwrap_or(&Json::Null).to_string();
        assert!(found.trim_start_matches('"').starts_with(start), "{pointer} is not {start} in {answer:#}");
    }
    fields
}

/// `mem2reg`, then `run` in the place of `instcombine`.
fn with_pass(run: fn(&mut Editor, &mut Analyses)) -> Pipeline {
    let mut pipeline = Pipeline::parse("mem2reg,instcombine").unwrap();
    pipeline.rows[1].pass = Box::leak(Box::new(Pass { run: Run::Plain(run), ..*pipeline.rows[1].pass }));
    pipeline
}

#[test]
fn sound_pipelines_keep_behaviour() {
    for level in 0..=2 {
        let answer = check("mix.sy", MIX, Pipeline::level(level), &[("/verdict", "same")]);
        assert_eq!(answer["tried"], answer["changes"]);
    }
}

#[test]
fn each_planted_rewrite_is_named() {
    for (pass, _) in planted::FAULTS {
        let expected = [("/verdict", "differs"), ("/pass", pass), ("/function", "mix"), ("/reason", planted::REASON)];
        let mut pipeline = planted::pipeline(pass);
        pipeline.set_enabled(pipeline.find("inline").unwrap().unwrap(), false).unwrap();
        let answer = check("mix.sy", MIX, pipeline, &expected);
        assert!(answer["first"] == true && answer["location"].as_str().unwrap().contains("planted.rs"), "{answer:?}");
    }
}

#[test]
fn a_fault_that_a_later_pass_masks_is_found() {
    let mut pipeline = Pipeline::parse("mem2reg,instcombine,instcombine").unwrap();
    ["instcombine", "instcombine:2"].into_iter().for_each(|row| planted::plant(&mut pipeline, row));
    let mut timeline = timeline("mix.sy", MIX, pipeline);
    let output =
        |timeline: &Timeline| crate::interp::Trial::new(b"", 10_000, &Control::default()).run(timeline.graph()).output;
    assert_eq!(output(&timeline), b"12\n40\n");
    let Verdict::Differs(culprit) = bisect(&mut timeline, Request::new(b"", &Control::default())).verdict else {
        panic!()
    };
    assert_eq!(timeline.journal().runs()[culprit.run].row, Some(1));
}

#[test]
fn every_way_to_differ_is_told() {
    let difference = "int f(int a, int b) { return a - b; } int a[4];\n";
    let cases = [
        (
            "int main() { putch(10); putint(f(3, 1)); return 0; }",
            "line 2 of the output was \\\"2\\\", and is now \\\"-2\\\"",
        ),
        ("int main() { return f(3, 1); }", "the exit status was 2, and is now 254"),
        ("int main() { return a[f(1, 2) * 10000000 + 10000000]; }", "the program now faults in @main: wild address"),
        ("int main() { while (f(1, 3) > 0) {} return 0; }", "the program is still running"),
    ];
    for (main, message) in cases {
        let pipeline = planted::pipeline("instcombine");
        check(
            "f.sy",
            &format!("{difference}{main}"),
            pipeline,
            &[("/function", "f"), ("/difference/message", message)],
        );
    }
}

#[test]
fn the_naive_copies_are_named_in_either_end() {
    let swap = "int main() { int a = 1, b = 2, i = 0; do { putint(a); int t = a; a = b; b = t; } while (++i < 4); }";
    let mut in_back_end = Pipeline::level(2);
    in_back_end.leave_ssa_by("naive").unwrap();
    for pipeline in [Pipeline::parse("mem2reg,simplifycfg,out-of-ssa<naive>").unwrap(), in_back_end] {
        check(
            "swap.c",
            swap,
            pipeline,
            &[("/pass", "out-of-ssa"), ("/op", "copy"), ("/warnings/0/reason", "swap problem")],
        );
    }
}

#[test]
fn a_record_that_ends_early_is_a_verdict_on_its_last_pass() {
    fn erase_the_end(editor: &mut Editor, analyses: &mut Analyses) {
        let last = editor.body(analyses.function()).last().unwrap();
        editor.rewrite(last, because!("{} is in the way", last)).erase(last);
    }
    let expected = [("/verdict", "differs"), ("/pass", "instcombine"), ("/difference/kind", "broken")];
    assert_eq!(check("mix.sy", MIX, with_pass(erase_the_end), &expected)["op"], "ret");
    check("mix.sy", MIX, with_pass(|_, _| panic!("on purpose")), &expected);
}

#[test]
fn what_the_back_end_refuses_is_searched_up_to_there() {
    let text = "target datalayout = \"e-i64:64\"
        target triple = \"x86_64-pc-linux-gnu\"
        @a = global i32 3
        @b = global i32 1
        define i32 @main(i32 %argc, ptr %argv) {
          %name = load volatile ptr, ptr %argv
          %a = load i32, ptr @a
          %b = load i32, ptr @b
          %difference = sub i32 %a, %b
          ret i32 %difference
        }";
    check("f.ll", text, planted::pipeline("instcombine"), &[("/verdict", "differs")]);
    let verdict =
        bisect(&mut timeline("f.ll", text, Pipeline::level(2)), Request::new(b"", &Control::default())).verdict;
    assert!(matches!(verdict, Verdict::Unsupported(_)), "{verdict:?}");
}

#[test]
fn overflow_is_blamed_only_where_a_pass_relies_on_it() {
    fn trust_nsw(editor: &mut Editor, analyses: &mut Analyses) {
        let is_sure = |&node: &_| {
            let sum =
                || editor.made_by(editor.input(node, 0), Op::Add).filter(|&it| editor.flags(it).contains(Flags::NSW));
            editor.detail(node) == crate::ir::Detail::IntCompare(IntPredicate::Sgt) && sum().is_some()
        };
        if let Some(test) = { editor.body(analyses.function()).find(is_sure) } {
            editor.rewrite(test, because!("{} always holds", test)).replace(test, Value::int(Type::I1, 1));
        }
    }
    let text = "int f(int x, int y) {\n int h = x * x;\n putint(h - y);\n return x + 1 > x;\n}
        int main() { return f(2147483647, 5); }";
    check("f.c", text, Pipeline::parse("mem2reg").unwrap(), &[("/verdict", "same")]);
    let expected = [
        ("/verdict", "undefined"),
        ("/line", "4"),
        ("/message", "in @f: signed overflow: add"),
        ("/shown_by/pass", "instcombine"),
    ];
    check("f.c", text, with_pass(trust_nsw), &expected);
    let mut after_inlining = Pipeline::parse("mem2reg,inline,instcombine").unwrap();
    after_inlining.rows[2].pass = with_pass(trust_nsw).rows[1].pass;
    let apart = "\n\n\nint f(int x) { return x + 1; }\nint main() { int x = 2147483647; return f(x) > x; }";
    check("f.c", apart, after_inlining, &expected);
    check("f.c", text, planted::pipeline("instcombine"), &[("/verdict", "differs"), ("/reason", planted::REASON)]);
}

#[test]
fn the_programs_own_faults_get_no_verdict() {
    let cases = [
        ("int main() { int x;\n return x; }", "undefined", "2"),
        ("int printf(const char *, ...); int main() { int x;\n printf(\"%p\", &x); }", "addresses", "2"),
        ("int main() { int x;\n putint((int)&x); }", "addresses", "2"),
        ("int main() {\n __builtin_trap(); }", "faults", "2"),
    ];
    for (text, verdict, line) in cases {
        check("f.c", text, Pipeline::level(2), &[("/verdict", verdict), ("/line", line)]);
    }
}

#[test]
fn a_frozen_value_is_defined() {
    let text = "define i32 @main() {\n %f = freeze i32 undef\n %d = sub i32 %f, %f\n ret i32 %d\n}";
    check("freeze.ll", text, Pipeline::level(2), &[("/verdict", "same")]);
}

#[test]
fn a_search_ends_when_its_fuel_does_or_it_is_cancelled() {
    let (mut timeline, control) =
        (timeline("f.sy", "int main() { while (1) {} return 0; }", Pipeline::level(1)), Control::default());
    assert!(matches!(
        bisect(&mut timeline, Request { fuel: 1000, ..Request::new(b"", &control) }).verdict,
        Verdict::OutOfFuel(Some(_))
    ));
    control.cancel();
    assert!(matches!(bisect(&mut timeline, Request::new(b"", &control)).verdict, Verdict::Cancelled));
}
