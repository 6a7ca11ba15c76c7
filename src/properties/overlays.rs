//! What the debugger works out at the cursor, against searches that go one instruction at a time.

use std::collections::BTreeSet;

use super::{Program, for_programs};
use crate::analysis::{Cfg, Congruence, LiveRanges, LiveSets, defines, reads};
use crate::debugger::{Chains, Debugger, Position, Timeline};
use crate::ir::{Graph, Mention, NodeId, Op};
use crate::pipeline::Pipeline;

fn debugger(program: &Program, passes: &str) -> Debugger {
    let (graph, record) = program.record(Pipeline::parse(passes).unwrap());
    Debugger::new(Timeline::new(graph, record))
}

/// The instructions that may read `value` after `start` has run, before anything defines it again.
fn readers_after(graph: &Graph, start: NodeId, value: NodeId) -> BTreeSet<NodeId> {
    let (mut readers, mut seen, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![start]);
    while let Some(node) = pending.pop() {
        let block = graph.block_of(node);
        let targets = || graph.successors(block).filter(|_| graph.next(node).is_none());
        let phis = targets().flat_map(|to| graph.phis(to));
        readers.extend(phis.filter(|&phi| graph.incoming(phi).any(|input| input == (value.into(), block))));
        for next in graph.next(node).into_iter().chain(targets().filter_map(|to| graph.instructions(to).next())) {
            readers.extend(reads(graph, next).any(|it| it == value).then_some(next));
            pending.extend((defines(graph, next).all(|it| it != value) && seen.insert(next)).then_some(next));
        }
    }
    readers
}

#[test]
fn ranges_and_interference_agree_with_a_search() {
    for_programs(4, 3, |program, _| {
        let mut debugger = debugger(program, "mem2reg,simplifycfg,gvn");
        debugger.execute("goto gvn").unwrap();
        let (graph, function) = (debugger.graph(), debugger.function().unwrap());
        let cfg = Cfg::new(graph, function);
        let sets = LiveSets::within(graph, &cfg, usize::MAX).unwrap();
        let (ranges, congruence) =
            (LiveRanges::new(graph, function, &cfg, &sets), Congruence::new(graph, function, &cfg, &sets));
        let mut pairs = BTreeSet::new();
        for (row, &node) in ranges.rows.iter().enumerate().filter(|(_, it)| graph.op(**it).is_instruction()) {
            let is_phi = graph.op(node) == Op::Phi;
            let point = if is_phi { graph.phis(graph.block_of(node)).last().unwrap() } else { node };
            for (value, segments) in ranges.ranges.iter().filter(|_| !graph.op(node).is_terminator()) {
                let is_live = !readers_after(graph, point, *value).is_empty();
                let is_barred = segments.iter().any(|it| (it.first..it.last).contains(&row));
                assert!(is_phi || is_barred == is_live, "{value} after {node}");
                let others = defines(graph, node).filter(|it| is_live && it != value);
                pairs.extend(others.map(|it| [it.min(*value), it.max(*value)]));
            }
        }
        let found = congruence.pairs.iter().filter(|pair| pair.iter().any(|&it| graph.op(it) != Op::Argument));
        assert_eq!(found.copied().collect::<BTreeSet<_>>(), pairs);
        for class in &congruence.classes {
            let inner = congruence.pairs.iter().filter(|pair| pair.iter().all(|it| class.members.contains(it)));
            assert!(congruence.is_cut_short() || class.conflicts.keys().eq(inner));
        }
    });
}

#[test]
fn reaching_definitions_agree_with_a_search() {
    for_programs(4, 3, |program, _| {
        let mut debugger = debugger(program, "mem2reg,out-of-ssa<sreedhar1>");
        debugger.execute("goto out-of-ssa").unwrap();
        let (graph, function) = (debugger.graph(), debugger.function().unwrap());
        let (mut forwards, mut backwards) = (BTreeSet::new(), BTreeSet::new());
        for node in graph.body(function) {
            let chains = Chains::of(graph, node);
            let expected = graph.assigned_variable(node).into_iter().flat_map(|it| readers_after(graph, node, it));
            assert_eq!(chains.reached, expected.collect::<Vec<_>>());
            forwards.extend(chains.reached.iter().map(|&reader| (node, reader)));
            backwards.extend(chains.reaching.iter().flat_map(|it| &it.definitions).map(|&writer| (writer, node)));
        }
        assert_eq!(forwards, backwards);
    });
}

#[test]
fn each_load_is_replaced_by_the_top_of_the_stack_that_is_shown() {
    for_programs(3, 3, |program, _| {
        let mut debugger = debugger(program, "mem2reg");
        let journal = debugger.journal();
        let loads = journal.rewrites().iter().map(|it| (it.end, journal.reason(it)));
        let loads: Vec<_> = loads.filter(|(_, it)| it.template == "{} loads {}, which here holds {}").collect();
        assert!(!loads.is_empty() || program.name.ends_with(".ll"));
        for (step, reason) in loads {
            let [_, Mention::Value(slot), Mention::Value(value)] = reason.mentions[..] else { unreachable!() };
            debugger.move_to(Position::after_edit(debugger.journal(), step));
            assert_eq!(debugger.stacks().unwrap().top_first(slot.node().unwrap()).next().unwrap().0, value);
        }
    });
}

#[test]
fn every_overlay_shows_at_any_edit() {
    for_programs(2, 2, |program, rng| {
        let mut debugger = debugger(program, "mem2reg,simplifycfg,out-of-ssa<temps>,gvn");
        let runs = debugger.journal().runs().to_vec();
        for run in rng.choose_multiple(runs.iter().filter(|run| run.end > run.begin), 20) {
            let step = rng.u32(run.begin..=run.end);
            debugger.execute(&format!("goto {step}")).unwrap();
            for name in ["dom", "frontiers", "loops", "critical", "live", "ranges", "interference", "intervals"] {
                for command in [&format!("print {name}"), &format!("overlay {name}"), "print ir", "print cfg"] {
                    assert!(!debugger.execute(command).unwrap().rows.is_empty() || step < runs[0].end, "{command}");
                }
            }
        }
    });
}
