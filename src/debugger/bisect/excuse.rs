//! Whether a change of behaviour is the program's own doing, because it left the result open.

use std::sync::Arc;

use super::search::{Cancelled, Finding, Search};
use super::{Culprit, Difference};
use crate::interp::{Doubt, DoubtKind, Flaw};
use crate::ir::{Editor, Flags, Graph, Journal, NodeId, NoteKind, Set, because};
use crate::pipeline::{self, Options, Record, SetAside, Stop};
use crate::source::Diagnostic;

impl Search<'_> {
    pub(super) fn excuse(&mut self, culprit: &Culprit) -> Result<Option<Doubt>, Cancelled> {
        let (record, reference) = (self.timeline.record.clone(), self.reference);
        let has_confessed =
            record.journal.notes().iter().any(|it| it.run == culprit.run && it.kind == NoteKind::Warning);
        if matches!(culprit.how, Difference::Broken(_)) {
            return Ok(None);
        }
        self.timeline.seek(record.journal.runs()[0].end);
        let graph = self.timeline.graph();
        let of_kind = |kind| reference.doubts.iter().filter(move |doubt| doubt.kind == kind);
        let layout = of_kind(DoubtKind::Layout).next().cloned();
        // The checks lay memory out with gaps, so the very same IR can show that addresses matter.
        if matches!(Finding::of(self.trial(), reference, graph)?, Finding::Differs(_)) {
            let node = graph.function_named("main").expect("it has run");
            let what = Diagnostic::at(graph.span(node), "it behaves otherwise when its variables lie elsewhere");
            return Ok(layout.or(Some(Doubt { kind: DoubtKind::Layout, flaw: Flaw { node, what, related: None } })));
        }
        if has_confessed {
            return Ok(None);
        }
        let sight = culprit.function.map(|function| in_sight(graph, &record.journal, culprit.run, function));
        let is_in_sight = |doubt: &&Doubt| {
            let function = graph.function_of(doubt.flaw.node);
            sight.as_ref().is_none_or(|sight| function.is_some_and(|it| sight.contains(&it)))
        };
        let open = of_kind(DoubtKind::Open).find(is_in_sight).cloned();
        let overflows: Vec<&Doubt> = of_kind(DoubtKind::Overflow).filter(is_in_sight).collect();
        Ok(self.overflow_relied_on(culprit, &overflows)?.or(open).or(layout))
    }

    /// The pass relied on an overflow if it does no harm once that instruction wraps, as under `-fwrapv`.
    fn overflow_relied_on(&mut self, culprit: &Culprit, overflows: &[&Doubt]) -> Result<Option<Doubt>, Cancelled> {
        let nodes: Vec<NodeId> = overflows.iter().map(|doubt| doubt.flaw.node).collect();
        if nodes.is_empty() || !self.behaves_if_wrapping(culprit, &nodes)? || self.behaves_if_wrapping(culprit, &[])? {
            return Ok(None);
        }
        let (mut too_few, mut enough) = (0, nodes.len());
        while too_few + 1 < enough {
            let count = too_few.midpoint(enough);
            if self.behaves_if_wrapping(culprit, &nodes[..count])? { enough = count } else { too_few = count }
        }
        Ok(Some(overflows[too_few].clone()))
    }

    /// Compiles the module again, up to the culprit, with no promises on `nodes`.
    fn behaves_if_wrapping(&mut self, culprit: &Culprit, nodes: &[NodeId]) -> Result<bool, Cancelled> {
        let (record, trial, reference) = (self.timeline.record.clone(), self.trial(), self.reference);
        let Some(options) = options_up_to(&record, culprit.run) else { return Ok(false) };
        let unread = record.set_aside.iter().filter(|it| it.step <= record.journal.runs()[0].end);
        let mut set_aside = unread.map(|it| SetAside { why: Stop::default(), ..*it }).collect();
        Editor::tentatively(&mut self.timeline.graph, Arc::default(), |editor| {
            for &node in nodes {
                let promises = Flags::NSW | Flags::NUW | Flags::EXACT;
                editor.rewrite(node, because!("{} wraps", node)).change(node, |it| it.flags.remove(promises));
            }
            let compiled = pipeline::run_all(editor, &options, &mut set_aside);
            Ok(compiled.is_ok() && matches!(Finding::of(trial, reference, editor)?, Finding::Same))
        })
    }
}

/// A pass can rely only on the code of `function`, and of the functions that have been copied into it by the end of `run`.
fn in_sight(graph: &Graph, journal: &Journal, run: usize, function: NodeId) -> Set<NodeId> {
    let mut seen = Set::from_iter([function]);
    for run in journal.runs()[1..=run].iter().rev() {
        if run.function.is_some_and(|it| seen.contains(&it)) {
            let origins = journal.rewrites()[journal.rewrites_of(run)].iter().flat_map(|it| journal.origins(it));
            seen.extend(origins.filter_map(|&origin| graph.function_of(origin)));
        }
    }
    seen
}

/// The options that stop where `run` ends, or the run that it prepares for does.
fn options_up_to(record: &Record, run: usize) -> Option<Options> {
    let (runs, mut options) = (record.journal.runs(), record.options.clone());
    let (last, row) = (run..runs.len()).find_map(|index| Some((index, runs[index].row?)))?;
    let optional =
        runs[..=last].iter().filter(|it| it.row.is_some_and(|row| !options.pipeline.rows[row].is_required()));
    options.bisect_limit = Some((optional.count() as u32).min(options.bisect_limit.unwrap_or(u32::MAX)));
    options.pipeline.rows.truncate(options.pipeline.middle_end_length().max(row + 1));
    Some(options)
}
