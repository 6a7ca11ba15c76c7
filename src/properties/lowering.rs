//! The back end keeps a program's meaning at each of its checkpoints.

#[path = "../../tests/legalisers/generate.rs"]
mod odd_types;

use std::collections::BTreeSet;

use fastrand::Rng;

use super::{Program, any_pipeline, for_each, for_programs, interpret};
use crate::analysis::verify_function;
use crate::arm::Cpu;
use crate::debugger::Timeline;
use crate::ir::Step;
use crate::pipeline::{self, Options, Pipeline};
use crate::source::Source;
use crate::testing;

/// Tries them all, or `most` that are chosen at random and the last.
fn check_checkpoints(program: &Program, pipeline: Pipeline, most: usize, rng: &mut Rng) {
    let expected = interpret(&program.load());
    let options = Options { cpu: if rng.bool() { Cpu::CortexA7 } else { Cpu::CortexA9 }, ..testing::options(pipeline) };
    let source = Source::from_text(program.name, &program.text).into();
    let (graph, record) = pipeline::record(source, options, Default::default()).unwrap();
    assert_eq!(record.errors(), []);

    let (journal, last) = (&record.journal, record.journal.last_step());
    let steps = record.end_of_middle_end() + 1..=last;
    let all: BTreeSet<Step> = steps.filter_map(|step| journal.checkpoint_before(step)).collect();
    let chosen: BTreeSet<Step> =
        rng.choose_multiple(all.iter().copied(), most.min(all.len())).into_iter().chain([last]).collect();
    let mut timeline = Timeline::new(graph, record);
    for step in chosen {
        timeline.seek(step);
        let run = &timeline.journal().runs()[timeline.journal().run_at(step)];
        let faults = run.function.map(|function| verify_function(timeline.graph(), function)).unwrap_or_default();
        assert_eq!(faults, [], "at step {step}, in {}", run.name);
        assert_eq!(interpret(timeline.graph()), expected, "at step {step}, in {}", run.name);
    }
}

#[test]
fn every_checkpoint_of_the_back_end_is_valid_and_behaves_the_same() {
    for_programs(2, 2, |program, rng| check_checkpoints(program, any_pipeline(rng), usize::MAX, rng));
}

#[test]
fn so_do_those_of_programs_that_need_much_legalising() {
    let generate = |rng: &mut Rng| Program { name: "odd_types.ll", text: odd_types::program(rng.u64(..)) };
    for_each(1, generate, |program, rng| check_checkpoints(program, Pipeline::level(0), 30, rng));
}
