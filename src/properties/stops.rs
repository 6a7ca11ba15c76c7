//! A pass that goes wrong ends the record there and is named, and all that came before can be browsed.

use std::sync::Arc;

use super::history::state;
use super::{Program, for_programs, interpret};
use crate::analysis::Analyses;
use crate::debugger::{Debugger, Timeline};
use crate::ir::{Editor, Flags, Operand, Stage, because};
use crate::pipeline::table::{Pass, Properties, Run};
use crate::pipeline::{self, Pipeline};
use crate::source::Source;
use crate::testing;

fn check(program: &Program, planted: fn(&mut Editor, &mut Analyses), message: &str) {
    check_claiming(Properties::LOCAL, program, planted, message);
}

fn check_claiming(properties: Properties, program: &Program, planted: fn(&mut Editor, &mut Analyses), message: &str) {
    let run = Run::Plain(planted);
    let mut pipeline = Pipeline::parse("mem2reg,dce,gvn").unwrap();
    pipeline.rows[1].pass = Box::leak(Box::new(Pass {
        name: "planted",
        stage: Stage::MiddleEnd,
        summary: "",
        properties,
        run,
        settings: Default::default(),
    }));
    let source = Arc::new(Source::from_text(program.name, &program.text));
    let (graph, record) = pipeline::record(source, testing::options(pipeline), Default::default()).unwrap();

    let error = record.stop.as_ref().expect("the record ends early").errors[0].render(None);
    assert!(error.contains(message), "{error}");
    let last = record.journal.runs().last().unwrap().clone();
    assert_eq!((&*last.name, last.is_sound, last.end), ("planted", false, record.journal.last_step()));
    assert_eq!(record.journal.checkpoint_before(last.end), Some(last.begin));

    let (mut sound, sound_record) = program.record(Pipeline::parse("mem2reg").unwrap());
    sound_record.journal.seek(&mut sound, sound_record.journal.last_step(), last.begin);
    let mut timeline = Timeline::new(graph, record);
    timeline.seek(last.begin);
    assert!(state(timeline.graph()) == state(&sound));
    assert_eq!(interpret(timeline.graph()), interpret(&program.load()));

    let mut debugger = Debugger::new(timeline);
    for command in ["goto mem2reg", "print diff", "print asm", "step", "print ir", "print cfg", "print asm", "goto 0"] {
        debugger.execute(command).unwrap_or_else(|error| panic!("{command}: {error}"));
    }
}

fn erase_a_terminator(editor: &mut Editor, analyses: &mut Analyses) {
    let last = editor.body(analyses.function()).last().unwrap();
    editor.rewrite(last, because!("{} is in the way", last)).erase(last);
}

#[test]
fn a_pass_leaves_invalid_ir() {
    for_programs(1, 2, |program, _| check(program, erase_a_terminator, "`planted` left invalid IR at #"));
}

/// The verifier's other faults can be written as text, and are in `tests/files/verifier`.
#[test]
fn a_pass_leaves_a_fault_that_no_input_can_have() {
    fn erase_a_used_value(editor: &mut Editor, analyses: &mut Analyses) {
        let first = editor.body(analyses.function()).next().unwrap();
        editor.rewrite(first, because!("{} is in the way", first)).erase(first);
    }
    fn borrow_from_main(editor: &mut Editor, analyses: &mut Analyses) {
        let functions = [analyses.function(), editor.function_named("main").unwrap()];
        let [first, foreign] = functions.map(|function| editor.body(function).next().unwrap());
        editor.rewrite(first, because!("{} will do", foreign)).set_input(first, 0, foreign);
    }
    fn assign_an_argument(editor: &mut Editor, analyses: &mut Analyses) {
        let first = editor.body(analyses.function()).next().unwrap();
        let argument = editor.arguments(analyses.function()).next().unwrap();
        editor.rewrite(first, because!("{} will do", argument)).add_operand(first, Operand::write(argument));
    }
    let text = "int f(int x) { return x * x; } int main() { return f(3); }";
    let program = Program { name: "square.sy", text: text.to_owned() };
    check(&program, erase_a_used_value, "which is erased");
    check(&program, borrow_from_main, "which is in another function");
    check(&program, assign_an_argument, "it assigns %x, which is not a variable");
}

#[test]
fn a_pass_claims_what_is_untrue() {
    fn swap_targets(editor: &mut Editor, analyses: &mut Analyses) {
        let branch = editor.body(analyses.function()).find(|&node| editor.condition(node).is_some()).unwrap();
        let [one, other] = [1, 2].map(|index| editor.input(branch, index));
        let mut rewrite = editor.rewrite(branch, because!("{} could go the other way", branch));
        rewrite.set_input(branch, 1, other);
        rewrite.set_input(branch, 2, one);
    }
    fn ask_halfway(editor: &mut Editor, analyses: &mut Analyses) {
        swap_targets(editor, analyses);
        *analyses = Analyses::new(analyses.function());
        analyses.dominators(editor);
        swap_targets(editor, analyses);
    }
    let program = Program { name: "fork.sy", text: "int g; int main() { if (g > 0) return 1; return 2; }".to_owned() };
    let keeps = Properties::KEEPS_CFG;
    check_claiming(keeps, &program, swap_targets, "`planted` claims to keep the CFG, but changed that of @main");
    check_claiming(keeps, &program, ask_halfway, "`planted` kept analyses of @main that are no longer true: cfg");
}

#[test]
fn a_pass_panics_halfway_through_a_rewrite() {
    fn erase_twice(editor: &mut Editor, analyses: &mut Analyses) {
        let last = editor.body(analyses.function()).last().unwrap();
        let mut rewrite = editor.rewrite(last, because!("{} is in the way", last));
        rewrite.erase(last);
        rewrite.erase(last);
    }
    for_programs(1, 2, |program, _| check(program, erase_twice, "`planted` crashed: #"));
}

#[test]
fn a_pass_never_ends() {
    fn dither(editor: &mut Editor, analyses: &mut Analyses) {
        let first = editor.body(analyses.function()).next().unwrap();
        loop {
            editor.rewrite(first, because!("{} could change", first)).change(first, |it| it.flags.toggle(Flags::NSW));
        }
    }
    let program = Program { name: "one.sy", text: "int main() { int x = 1; return x + x; }".to_owned() };
    check(&program, dither, "`planted` was stopped: it made too many edits");
}
