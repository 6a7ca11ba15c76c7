//! Failures of each kind, most of them planted, and how small they get.

use std::sync::Arc;

use super::{Best, Diagnosis, Failure, Setting, reduce};
use crate::analysis::Analyses;
use crate::ir::{Control, Editor, NewNode, NodeId, Op, Place, Value, because};
use crate::pipeline::Pipeline;
use crate::pipeline::table::{Pass, Run};
use crate::source::Source;
use crate::testing::options;

const LARGE: &str = include_str!("tests/large.c");

fn setting(control: Arc<Control>) -> Setting<'static> {
    Setting { input: b"", fuel: 1_000_000, command: None, control }
}

/// `-O2`, with `run` in the place of the first `pass`.
fn planted(pass: &str, run: fn(&mut Editor, &mut Analyses)) -> Pipeline {
    let mut pipeline = Pipeline::level(2);
    let row = pipeline.find(pass).unwrap().unwrap();
    pipeline.rows[row].pass = Box::leak(Box::new(Pass { run: Run::Plain(run), ..*pipeline.rows[row].pass }));
    pipeline
}

fn all(editor: &Editor, analyses: &Analyses, op: Op) -> Vec<NodeId> {
    editor.body(analyses.function()).filter(|&node| editor.op(node) == op).collect()
}

fn diagnose(name: &str, text: &str, pipeline: Pipeline) -> Diagnosis {
    Failure::find(Arc::new(Source::from_text(name, text)), options(pipeline), &setting(Default::default())).unwrap()
}

/// Returns the instructions before and after. The result must fail as the original does, from a fresh start.
#[track_caller]
fn check(name: &str, text: &str, pipeline: Pipeline, expected: &str) -> (usize, Best) {
    let fails = |diagnosis| match diagnosis {
        Diagnosis::Fails(failure, best) => {
            assert!(failure.to_string().contains(expected), "{failure}");
            (failure, *best)
        }
        Diagnosis::Passes(why) => panic!("{}", why.message),
    };
    let (failure, best) = fails(diagnose(name, text, pipeline));
    let before = best.size.instructions;
    let best = reduce(best, failure, &setting(Default::default()), &mut |_| {});
    println!("{}", best.text);
    fails(diagnose("reduced.ll", &best.text, best.options.pipeline.clone()));
    (before, best)
}

fn passes(best: &Best) -> Vec<&'static str> {
    best.options.pipeline.rows.iter().map(|row| row.pass.name).collect()
}

/// Right for all but negative numbers.
fn divide_by_shifting(editor: &mut Editor, analyses: &mut Analyses) {
    for node in all(editor, analyses, Op::SDiv) {
        if editor.input(node, 1) == Value::i32(4) {
            let shift = NewNode::binary(Op::AShr, editor.ty(node), editor.input(node, 0), Value::i32(2));
            editor.rewrite(node, because!("a planted fault")).replace_with(node, shift);
        }
    }
}

#[test]
fn a_changed_result_goes_from_over_300_instructions_to_under_20() {
    let (before, best) = check("large.c", LARGE, planted("instcombine", divide_by_shifting), "`instcombine` changes");
    assert!(before > 300 && best.size.instructions < 20, "{before} to {:?}", best.size);
    assert!(best.text.contains("sdiv") && passes(&best) == ["instcombine"]);
}

#[test]
fn so_does_the_swap_problem() {
    let pipeline = Pipeline::parse("mem2reg,gvn,out-of-ssa<naive>").unwrap();
    let (_, best) = check("large.c", LARGE, pipeline, "`out-of-ssa<naive>` changes");
    assert!(best.size.instructions < 20 && passes(&best) == ["out-of-ssa<naive>"], "{:?}", best.size);
}

#[test]
fn so_does_a_fault_in_the_back_end() {
    let (_, best) = check("large.c", LARGE, crate::testing::planted::pipeline("isel"), "`isel` changes");
    assert!(best.size.instructions < 20 && passes(&best).last() == Some(&"isel"), "{:?}", best.size);
}

#[test]
fn a_crash_keeps_its_pass_and_message_and_reduces_alike_each_time() {
    let crash = |editor: &mut Editor, analyses: &mut Analyses| {
        if let Some(node) = all(editor, analyses, Op::Xor).first() {
            // Unlike `panic!`, this prints nothing.
            std::panic::resume_unwind(Box::new(format!("cannot handle {node}")));
        }
    };
    let [one, other] = [0, 1].map(|_| check("large.c", LARGE, planted("gvn", crash), "`gvn` crashed: cannot handle").1);
    assert_eq!((one.size.instructions, &one.text), (2, &other.text));
}

#[test]
fn a_pass_that_leaves_invalid_ir_still_does() {
    let hoist = |editor: &mut Editor, analyses: &mut Analyses| {
        for node in all(editor, analyses, Op::Xor) {
            let exit = editor.terminator(editor.entry(analyses.function()).unwrap()).unwrap();
            editor.rewrite(node, because!("a planted fault")).move_to(node, Place::Before(exit));
        }
    };
    let (_, best) = check("large.c", LARGE, planted("sccp", hoist), "`sccp` left invalid IR");
    assert!(best.size.instructions < 8, "{:?}", best.size);
}

#[test]
fn invalid_input_keeps_its_fault_and_gains_no_other() {
    let text = "%unused = type { i32 }\n@g = global i32 5\n
        define i32 @f(i32 %a, i1 %c) {\nentry:\n %x = load i32, ptr @g\n br i1 %c, label %then, label %end
        then:\n %y = mul i32 %x, %a\n store i32 %y, ptr @g\n br label %end
        end:\n %z = add i32 %y, %x\n ret i32 %z\n}";
    let (_, best) = check("a.ll", text, Pipeline::level(2), "does not dominate this use");
    assert!(best.size.instructions <= 4 && !best.text.contains("@g") && !best.text.contains("%unused"));
}

#[test]
fn says_why_there_is_nothing_to_reduce() {
    for (text, expected) in [
        ("int main() { return 3; }", "no pass crashes"),
        ("int main() { int a[2]; int i = 2; return a[i]; }", "at fault before any pass"),
        ("int main() { for (;;); }", "out of fuel"),
        ("int f() { return 3; }", "no function `main`"),
    ] {
        let Diagnosis::Passes(why) = diagnose("a.c", text, Pipeline::level(2)) else { panic!("{text} fails") };
        assert!(why.message.contains(expected), "{}", why.message);
    }
}

#[test]
fn an_interruption_keeps_the_best_so_far() {
    let pipeline = planted("instcombine", divide_by_shifting);
    let Diagnosis::Fails(failure, best) = diagnose("large.c", LARGE, pipeline) else { panic!("no failure") };
    let (setting, text, mut kept) = (setting(Default::default()), best.text.clone(), None);
    let best = reduce(*best, failure, &setting, &mut |progress| {
        if progress.best.text != text {
            kept.get_or_insert_with(|| progress.best.text.clone());
            setting.control.cancel();
        }
    });
    assert_eq!(Some(best.text), kept);
}
