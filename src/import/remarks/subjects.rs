//! Finds the node that each remark is about. LLVM gives only a location, which several instructions may share.

use super::{MOST_IN_RUN, Remark};
use crate::analysis::Analyses;
use crate::import::infer::Witness;
use crate::import::locations::Locations;
use crate::import::verbatim::wording;
use crate::ir::{Editor, Graph, Map, NodeId, NoteKind, Op, RemarkKind, Set, because};
use crate::source::{Span, printable};

/// Makes notes of `remarks` in the running pass, whose edits have been made. It ran on `function`, or on any.
pub fn attach(
    editor: &mut Editor,
    remarks: &[Remark],
    function: Option<NodeId>,
    locations: &mut Locations,
    witness: Witness,
) {
    let functions: Vec<NodeId> = function.map_or_else(|| editor.defined_functions().collect(), |it| vec![it]);
    let Some(&first) = functions.first() else { return };
    let journal = editor.journal();
    let steps = journal.runs().last().map_or(0, |run| run.begin) + 1..=journal.last_step();
    let edited: Vec<NodeId> = steps.map(|step| journal.edit(step).node()).collect();
    let mut candidates = Map::<Span, Vec<NodeId>>::default();
    let nodes = edited.iter().copied().chain(functions.iter().flat_map(|&function| editor.body(function)));
    for node in nodes.filter(|&node| editor.op(node).is_instruction()).chain(functions.iter().copied()) {
        candidates.entry(editor.span(node)).or_default().push(node);
    }

    let (mut said, mut analyses) = (Set::default(), Map::<NodeId, Analyses>::default());
    for remark in remarks.iter().take(MOST_IN_RUN).filter(|it| said.insert((&it.place, &it.text))) {
        let span = remark.location().map(|it| locations.span_at(it)).filter(|span| !span.is_none());
        let found = span.and_then(|span| candidates.get(&span)).and_then(|nodes| {
            let possible = nodes.iter().rev().filter(|&&node| may_be_subject(editor, node, &remark.text));
            let node = *possible.max_by_key(|&&node| fitness(editor, node, &remark.text))?;
            Some(header_for(editor, node, &remark.text, &mut analyses).unwrap_or(node))
        });
        let text = match (found, remark.location()) {
            (None, Some(_)) => format!("{}: {}", remark.place, remark.text),
            _ => remark.text.clone(),
        };
        let text = editor.intern_text(&printable(&text));
        let node = found.unwrap_or_else(|| function_round(editor, &functions, span).unwrap_or(first));
        editor.add_note(NoteKind::Remark(remark.kind), node, because!("{}", text), witness.site(remark.line));
    }
    if let Some(next) = remarks.get(MOST_IN_RUN) {
        let reason = because!("{} more remarks of this run are left out", remarks.len() - MOST_IN_RUN);
        editor.add_note(NoteKind::Remark(RemarkKind::Unsaid), first, reason, witness.site(next.line));
    }
}

/// A remark on inlining starts with the callee, and is about a call of that alone.
fn may_be_subject(graph: &Graph, node: NodeId, remark: &str) -> bool {
    let Some((callee, _)) = remark.split_once(' ').filter(|it| it.1.contains("inlined into ")) else { return true };
    let is_callee = |it: NodeId| graph.op(it) == Op::Function && graph.name(it) == callee.trim_matches('\'');
    matches!(graph.mnemonic(node), "call" | "invoke") && graph.inputs(node).filter_map(|it| it.node()).any(is_callee)
}

/// Best is an instruction that has a location of its own, and is of the sort that the remark speaks of. Among equals
/// the first wins, and those that the pass has edited come first.
fn fitness(graph: &Graph, node: NodeId, remark: &str) -> (bool, bool, bool) {
    let (mnemonic, wording) = (graph.mnemonic(node), wording(graph, graph.detail(node)));
    let is_spoken_of = match mnemonic {
        "call" | "invoke" => remark.contains("inline") || remark.contains("call"),
        "br" => is_of_loop(remark),
        _ => remark.split(|it: char| !it.is_alphanumeric()).any(|word| word == mnemonic),
    };
    let is_located = wording.contains("!dbg !") || wording.contains("debug-location !");
    (is_located, is_spoken_of, is_spoken_of && wording.contains("!llvm.loop"))
}

/// A remark on a loop has the location of its keyword, as has the branch that tests whether to go round again.
fn header_for(graph: &Graph, branch: NodeId, remark: &str, analyses: &mut Map<NodeId, Analyses>) -> Option<NodeId> {
    let function = graph.function_of(branch).filter(|_| graph.is_live(branch) && graph.op(branch) == Op::Br)?;
    let analyses = is_of_loop(remark).then(|| analyses.entry(function).or_insert_with(|| Analyses::new(function)))?;
    let (cfg, forest) = (analyses.cfg(graph), analyses.loops(graph));
    let header = cfg.blocks[forest.loops[forest.innermost(cfg.find(graph.block_of(branch))?)?].header];
    // A branch with that location may also guard the loop, from within the one round it.
    let is_own = graph.block_of(branch) == header || graph.inputs(branch).any(|it| it.node() == Some(header));
    is_own.then_some(header)
}

fn is_of_loop(remark: &str) -> bool {
    remark.contains("loop") && !remark.contains("licm]")
}

/// The last of `functions` that starts before `span` in its file.
fn function_round(graph: &Graph, functions: &[NodeId], span: Option<Span>) -> Option<NodeId> {
    let span = span?;
    let before = functions.iter().copied().filter(|&it| !graph.span(it).is_none() && graph.span(it).start <= span.end);
    before.max_by_key(|&it| graph.span(it).start)
}
