//! Whether another compiler was free to change what the program does. Its passes cannot be run again on a program
//! with fewer promises, and what each can see is unknown, so any doubt excuses any pass.

use super::Search;
use super::reference::carry_over;
use crate::debugger::bisect::search::{Cancelled, Finding};
use crate::debugger::bisect::{Culprit, Difference};
use crate::import::Moment;
use crate::interp::{Doubt, DoubtKind, Flaw};
use crate::ir::{Edit, Graph, NodeId, Op, Set, print};

const FAST_MATH: [&str; 8] = ["afn", "arcp", "contract", "fast", "ninf", "nnan", "nsz", "reassoc"];
/// Each may give either of two answers: fused or not, and known at compile time or not.
const OPEN_INTRINSICS: [&str; 3] = ["@llvm.fmuladd.", "@llvm.is.constant.", "@llvm.objectsize."];
/// C fixes only the sign of what these return, or not its last bit, so LLVM may fold a call otherwise than it runs.
#[rustfmt::skip]
const ROUGH_FUNCTIONS: &[&str] = &[
    "memcmp", "strcmp", "strncmp", "acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp2", "log", "log10", "log2",
    "pow", "sin", "sinh", "tan", "tanh",
];

pub(super) fn find(search: &mut Search, culprit: &Culprit) -> Result<Option<Doubt>, Cancelled> {
    if matches!(culprit.how, Difference::Broken(_)) {
        return Ok(None);
    }
    if let Some(behaviour) = &search.reference.behaviour {
        let (moment, state) = (search.timeline.moment(search.reference.run), &search.reference.state);
        let doubt = |kind, flaw: &Flaw| Some(Doubt { kind, flaw: carry_over(moment, state, flaw) });
        let (layout, open): (Vec<&Doubt>, Vec<&Doubt>) =
            behaviour.doubts.iter().partition(|doubt| doubt.kind == DoubtKind::Layout);
        // The checks lay memory out with gaps, so the very same IR can show that addresses matter.
        if matches!(search.reference.judge(moment, state, search.request)?, Finding::Differs(_)) {
            let main = state.graph.function_named("main").expect("it has run");
            let moved = Flaw::at(&state.graph, main, "it behaves otherwise when its variables lie elsewhere");
            return Ok(doubt(DoubtKind::Layout, layout.first().map_or(&moved, |it| &it.flaw)));
        }
        match (open.first(), layout.first()) {
            (Some(open), _) => return Ok(doubt(DoubtKind::Open, &open.flaw)),
            (None, Some(layout)) => return Ok(doubt(DoubtKind::Layout, &layout.flaw)),
            (None, None) => {}
        }
    }
    let first = culprit.suspects.as_ref().map_or(culprit.run, |suspects| suspects.runs[0]);
    let moment = search.timeline.moment(first - 1);
    let steps = search.runs[first].begin + 1..=culprit.step;
    let edited: Vec<NodeId> =
        steps.map(|step| moment.journal.edit(step).node()).filter(|&node| moment.graph.is_live(node)).collect();
    Ok(sign_of_nan(moment, culprit, &edited)
        .or_else(|| folded_call(moment, culprit, &edited))
        .or_else(|| licence(moment, &edited)))
}

fn folded_call(moment: Moment, culprit: &Culprit, edited: &[NodeId]) -> Option<Doubt> {
    let (graph, journal) = (moment.graph, moment.journal);
    let steps = journal.runs()[moment.run].end + 1..=culprit.step;
    let erasures = steps.map(|step| journal.edit(step)).filter(|edit| matches!(edit, Edit::Erase { .. }));
    let erased: Set<NodeId> = erasures.map(Edit::node).collect();
    let is_rough = |callee: NodeId| {
        let name = graph.name(callee);
        let stem = name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next()).unwrap_or(&name);
        graph.op(callee) == Op::Function
            && graph.entry(callee).is_none()
            && ROUGH_FUNCTIONS.contains(&stem.strip_suffix('f').unwrap_or(stem))
    };
    let is_folded = |&&node: &&NodeId| erased.contains(&node) && graph.symbols_in(node).into_iter().any(is_rough);
    edited.iter().find(is_folded).map(|&node| latitude(moment, node, "C does not fix the exact result of this call"))
}

/// A NaN that is folded and one that is computed may differ in sign.
fn sign_of_nan(moment: Moment, culprit: &Culprit, edited: &[NodeId]) -> Option<Doubt> {
    let Difference::Output { expected, actual, .. } = &culprit.how else { return None };
    let unsigned = |line: &str| line.to_lowercase().replace("-nan", "nan").replace(' ', "");
    let is_excused = unsigned(expected).contains("nan") && unsigned(expected) == unsigned(actual);
    edited.first().filter(|_| is_excused).map(|&node| latitude(moment, node, "the sign of a NaN is left open"))
}

/// A line with more than one right result, if the passes worked on it, near it, or on a call that leads to it.
fn licence(moment: Moment, edited: &[NodeId]) -> Option<Doubt> {
    let graph = moment.graph;
    let is_function = |&node: &NodeId| graph.op(node) == Op::Function;
    let mut pending = Vec::new();
    for &node in edited.iter().filter(|&&node| graph.op(node).is_instruction()) {
        let line = print::node_in_full(graph, node);
        let is_float = line.text().split([' ', ',', '(', '>']).any(|word| ["float", "double"].contains(&word));
        pending.extend(graph.function_of(node).filter(|_| is_float || is_open(graph, node)));
        pending.extend(graph.symbols_in(node).into_iter().filter(is_function));
    }
    let mut seen = Set::default();
    while let Some(function) = pending.pop() {
        if !seen.insert(function) {
            continue;
        }
        if let Some(node) = graph.body(function).find(|&node| is_open(graph, node)) {
            return Some(latitude(moment, node, "LLVM's rules allow this line more than one result"));
        }
        pending.extend(graph.body(function).flat_map(|node| graph.symbols_in(node)).filter(is_function));
    }
    None
}

/// Our checks let a value that was never written be passed to a function. To LLVM, `noundef` forbids that.
fn is_open(graph: &Graph, node: NodeId) -> bool {
    let line = print::node_in_full(graph, node);
    let passes_undefined =
        line.text().contains(" noundef ") && [" undef", " poison"].iter().any(|it| line.text().contains(it));
    passes_undefined
        || line
            .text()
            .split(' ')
            .any(|word| FAST_MATH.contains(&word) || OPEN_INTRINSICS.iter().any(|it| word.starts_with(it)))
}

fn latitude(moment: Moment, node: NodeId, message: &str) -> Doubt {
    Doubt {
        kind: DoubtKind::Latitude,
        flaw: Flaw { node, what: moment.diagnostic(node, message.into()), related: None },
    }
}
