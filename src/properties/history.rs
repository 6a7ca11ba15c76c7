//! The journal: moving through it is exact, recording it is repeatable, and a diff is a true account of a slice.

use std::collections::BTreeMap;

use super::{any_pipeline, for_programs};
use crate::debugger::event::Event;
use crate::debugger::{Change, Debugger, Position, Timeline, Weave};
use crate::ir::{Graph, NodeId, Op, Snapshot, Use, Value, print};

/// Every live node in order, with its contents, its parent, the node before it and its use list.
pub type State = Vec<(Snapshot, [Option<NodeId>; 2], Vec<Use>)>;

pub fn state(graph: &Graph) -> State {
    let describe =
        |node| (Snapshot::of(graph, node), [graph.parent(node), graph.previous(node)], uses(graph, node).collect());
    linked_nodes(graph).into_iter().map(describe).collect()
}

/// A broken use list can be a circle, which must fail the test and not hang it.
fn uses(graph: &Graph, node: NodeId) -> impl Iterator<Item = Use> {
    const MOST_USES: usize = 100_000;
    graph.uses(node).zip(0..).map(move |(it, count)| {
        assert!(count < MOST_USES, "the use list of {node} has no end");
        it
    })
}

fn linked_nodes(graph: &Graph) -> Vec<NodeId> {
    let mut nodes: Vec<NodeId> = graph.globals().collect();
    for function in graph.functions() {
        nodes.extend([function].into_iter().chain(graph.arguments(function)).chain(graph.locals(function)));
        nodes.extend(graph.blocks(function).chain(graph.body(function)));
    }
    nodes
}

#[test]
fn any_walk_to_a_step_gives_the_same_graph() {
    for_programs(4, 4, |program, rng| {
        let (graph, record) = program.record(any_pipeline(rng));
        let (last, at_end) = (record.journal.last_step(), state(&graph));
        let mut steps: Vec<_> = (0..12).map(|_| rng.u32(..=last)).chain([0, last]).collect();
        steps.sort();
        let mut timeline = Timeline::new(graph, record);
        timeline.seek(0);
        assert_eq!(state(timeline.graph()), []);
        let mut visit = |step| {
            timeline.seek(step);
            state(timeline.graph())
        };
        let straight: Vec<State> = steps.iter().map(|&step| visit(step)).collect();
        assert!(straight.last() == Some(&at_end), "replaying differs from recording");
        for _ in 0..30 {
            let index = rng.usize(..steps.len());
            timeline.seek(steps[index].saturating_add_signed(rng.i32(-40..40)).min(last));
            timeline.seek(steps[index]);
            assert!(state(timeline.graph()) == straight[index], "at step {}", steps[index]);
        }
    });
}

#[test]
fn use_lists_are_exact_at_every_step() {
    for_programs(2, 2, |program, rng| {
        let (graph, record) = program.record(any_pipeline(rng));
        let (last, mut timeline) = (record.journal.last_step(), Timeline::new(graph, record));
        // Going backwards also tests undoing. The walks above show that forwards is the same.
        for step in (0..=last).rev() {
            timeline.seek(step);
            let graph = timeline.graph();
            let mut unlisted = vec![0; graph.node_count()];
            let operands = linked_nodes(graph).into_iter().flat_map(|node| graph.operands(node));
            operands.filter_map(|operand| operand.value.node()).for_each(|used| unlisted[used.index()] += 1);
            for node in (1..).map_while(|number| graph.node_numbered(number)) {
                for Use { user, index, operand } in uses(graph, node) {
                    let is_real = graph.is_live(user) && graph.operand(user, index) == operand;
                    assert!(is_real && operand.value.node() == Some(node), "{node} at step {step}");
                    unlisted[node.index()] -= 1;
                }
                assert_eq!(unlisted[node.index()], 0, "{node} at step {step}");
            }
        }
    });
}

#[test]
fn two_runs_give_the_same_trace() {
    for_programs(2, 3, |program, rng| {
        let pipeline = any_pipeline(rng);
        let trace = || {
            let (graph, record) = program.record(pipeline.clone());
            let events = (1..=record.journal.last_step())
                .map(|step| Event::at(&record, &graph, Position::after_edit(&record.journal, step)));
            events.map(|event| serde_json::to_string(&event).unwrap()).collect::<Vec<_>>()
        };
        // Another thread has other addresses, and other keys for the standard library's hash tables.
        assert!(trace() == std::thread::scope(|scope| scope.spawn(trace).join().unwrap()));
    });
}

#[test]
fn a_diff_turns_the_listing_before_into_the_listing_after() {
    for_programs(4, 4, |program, rng| {
        let (graph, record) = program.record(any_pipeline(rng));
        let (last, middle_end) = (record.journal.last_step(), record.end_of_middle_end());
        let (runs, mut timeline) = (record.journal.runs().to_vec(), Timeline::new(graph, record));
        for run in rng.choose_multiple(runs.iter().filter(|run| run.function.is_some() && run.end > run.begin), 16) {
            let (function, from) = (run.function.unwrap(), rng.u32(run.begin..run.end));
            let limit = if rng.u8(..3) > 0 { run.end } else { last };
            let to = rng.u32(from..=limit);
            let is_listed = |graph: &Graph, node: NodeId| {
                !matches!(graph.op(node), Op::Function | Op::Global | Op::Argument | Op::Variable)
            };
            let mut listing = |step| {
                timeline.seek(step);
                let graph = timeline.graph();
                let row = |node| match to <= middle_end {
                    true => (node, print::node(graph, node).to_string()),
                    false => (node, contents(graph, node)),
                };
                print::rows(graph, function).skip(1).map(row).collect::<Vec<_>>()
            };
            let (before, after) = (listing(from), listing(to));

            let (graph, place) = (timeline.graph(), format!("from step {from} to {to}"));
            let (mut unremoved, mut added, mut moved) = (BTreeMap::from_iter(before.clone()), Vec::new(), Vec::new());
            for row in
                Weave::new(&timeline, function, from).diff(&timeline).iter().filter(|it| is_listed(graph, it.node))
            {
                match row.change {
                    Change::Removed => {
                        let was = unremoved.remove(&row.node).expect(&place);
                        let shown = row.line(graph);
                        assert!(to > middle_end || shown.text().ends_with(&was), "{was} is shown as {shown} {place}");
                    }
                    Change::Added => added.push(row.node),
                    Change::Moved => moved.push(row.node),
                    Change::Context => {}
                }
            }
            let (new, kept): (Vec<_>, Vec<_>) = after.into_iter().partition(|row| added.contains(&row.0));
            assert_eq!(new.iter().map(|row| row.0).collect::<Vec<_>>(), added, "{place}");
            kept.iter().for_each(|(node, text)| assert_eq!(Some(text), unremoved.get(node), "{place}"));
            assert_eq!(kept.len(), unremoved.len(), "{place}");
            // A block that moves takes its instructions with it.
            let has_moved = |node: NodeId| moved.iter().any(|&it| it == node || Some(it) == graph.parent(node));
            let is_still = |row: &&(NodeId, String)| unremoved.contains_key(&row.0) && !has_moved(row.0);
            assert!(before.iter().filter(is_still).eq(kept.iter().filter(is_still)), "{place}");
        }
    });
}

#[test]
fn rows_that_follow_the_cursor_equal_rows_that_are_built_afresh() {
    for_programs(4, 3, |program, rng| {
        let (graph, record) = program.record(any_pipeline(rng));
        let mut debugger = Debugger::new(Timeline::new(graph, record));
        let runs: Vec<_> = debugger.journal().runs().iter().filter(|run| run.end > run.begin).cloned().collect();
        for run in rng.choose_multiple(runs.iter(), 25).into_iter().chain(runs.first()) {
            let mut step = rng.u32(run.begin..run.end) + 1;
            for _ in 0..20 {
                debugger.move_to(Position::after_edit(debugger.journal(), step));
                if let Some((followed, function)) = debugger.weave().zip(debugger.function()) {
                    let timeline = debugger.timeline();
                    let listed: Vec<NodeId> = (0..).map_while(|row| followed.listed_at(row)).collect();
                    assert_eq!(listed, print::rows(timeline.graph(), function).collect::<Vec<_>>(), "at step {step}");
                    assert!(listed.iter().zip(0..).all(|(&node, row)| followed.row_in_listing(node) == Some(row)));
                    let afresh = Weave::new(timeline, function, run.begin);
                    assert_eq!(followed.diff(timeline), afresh.diff(timeline), "at step {step}");
                }
                let reach = [1, 5, 60][rng.usize(..3)];
                step = step.saturating_add_signed(rng.i32(-reach..=reach)).clamp(run.begin + 1, run.end);
            }
        }
    });
}

/// In the back end a line also shows the types and registers of its operands. This is only what is the node's own.
fn contents(graph: &Graph, node: NodeId) -> String {
    let name = |value: Value| match value {
        Value::Node(node) if graph.has_name(node) => graph.name(node),
        _ => format!("{value:?}"),
    };
    // `%x = ...` reads the same whether it defines a value or assigns the variable that took the value's name.
    let shown = graph.operands(node).filter(|it| !(it.role.writes() && name(it.value) == name(node.into())));
    let operands: Vec<_> = shown.map(|it| (name(it.value), it.role, it.pinned)).collect();
    format!("{:?} {operands:?}", graph.traits(node))
}
