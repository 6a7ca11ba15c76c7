//! A program behaves the same at the end of every pass, from the front end to the frame. The verifier and the checker
//! of register allocation run too.

use fastrand::Rng;

use super::{FUEL, Program, for_each, generate, shuffled_pipeline};
use crate::arm::Cpu;
use crate::debugger::Timeline;
use crate::debugger::bisect::Difference;
use crate::interp::{Ending, Trial};
use crate::ir::{Control, Stage, print};
use crate::pipeline::{self, Options, Pipeline};
use crate::source::Source;
use crate::testing;

fn check(program: &Program, pipeline: Pipeline, cpu: Cpu) {
    println!("{} --cpu {cpu:?}", pipeline.label);
    let (source, options) =
        (Source::from_text(program.name, &program.text), Options { cpu, ..testing::options(pipeline) });
    let (graph, record) = pipeline::record(source.into(), options, Default::default()).unwrap();
    assert_eq!(record.errors(), []);
    let (mut timeline, control) = (Timeline::new(graph, record), Control::default());
    let (record, trial) = (timeline.record.clone(), Trial::new(&[], FUEL, &control));

    timeline.seek(record.journal.runs()[0].end);
    let reference = trial.run(timeline.graph());
    assert!(matches!(reference.ending, Ending::Exited(_)), "{:?}", reference.ending);
    for run in record.journal.runs()[1..].iter().filter(|run| run.end > run.begin) {
        timeline.seek(run.end);
        let behaviour = Difference::trial(trial, &reference).run(timeline.graph());
        let subject = run.function.map_or("the module".into(), |it| print::value(timeline.graph(), it).to_string());
        let place = format!("after {} on {subject}", record.name_of(run));
        assert_eq!(Difference::between(&reference, &behaviour), None, "{place}");
        assert_eq!(behaviour.ending, reference.ending, "{place}");
    }
}

/// Once at a level, and once shuffled, with any way out of SSA and some optional passes of the back end off.
fn check_both_ways(program: &Program, rng: &mut Rng) {
    let cpus = <Cpu as clap::ValueEnum>::value_variants();
    check(program, Pipeline::level(rng.choice([0, 1, 2, 2]).unwrap()), *rng.choice(cpus).unwrap());
    let mut shuffled = shuffled_pipeline(rng);
    for row in 0..shuffled.rows.len() {
        if shuffled.rows[row].stage == Stage::BackEnd && rng.u8(..3) == 0 && shuffled.set_enabled(row, false).is_ok() {
            println!("--disable-pass {}", shuffled.rows[row].pass.name);
        }
    }
    check(program, shuffled, *rng.choice(cpus).unwrap());
}

#[test]
fn c_behaves_the_same_after_every_pass() {
    for_each(2, |rng| generate::c(rng, 3), check_both_ways);
}

#[test]
fn so_does_sysy() {
    for_each(2, |rng| generate::sysy(rng, 4), check_both_ways);
}

#[test]
fn so_does_ir() {
    for_each(2, |rng| generate::llvm(rng, 4), check_both_ways);
}

#[test]
fn the_checks_find_no_undefined_behaviour_in_generated_c() {
    for_each(
        4,
        |rng| generate::c(rng, 5),
        |program, _| {
            let ending = Trial::new(&[], FUEL, &Control::default()).checked().run(&program.load()).ending;
            assert!(matches!(ending, Ending::Exited(_)), "{ending:?}");
        },
    );
}
