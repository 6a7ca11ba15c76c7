//! Whether a change of behaviour is the program's own doing, because it left the result open.

use std::sync::Arc;

use super::search::{Cancelled, Finding, Search};
use super::{Culprit, Difference};
use crate::interp::{Doubt, DoubtKind, Flaw};
use crate::ir::{Editor, Flags, NodeId, NoteKind, because};
use crate::pipeline;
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
        // A pass sees one function, so it can rely on nothing in another.
        let is_in_sight = |doubt: &&Doubt| graph.function_of(doubt.flaw.node) == culprit.function;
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

    /// Compiles the culprit's function again, up to that pass, with no promises on `nodes`.
    fn behaves_if_wrapping(&mut self, culprit: &Culprit, nodes: &[NodeId]) -> Result<bool, Cancelled> {
        let (record, trial, reference) = (self.timeline.record.clone(), self.trial(), self.reference);
        let row = record.journal.runs()[culprit.run..].iter().find_map(|run| run.row);
        let Some((function, row)) = culprit.function.zip(row) else { return Ok(false) };
        let mut options = record.options_for(function);
        options.pipeline.rows.truncate(row + 1);
        Editor::tentatively(&mut self.timeline.graph, Arc::default(), |editor| {
            for &node in nodes {
                let promises = Flags::NSW | Flags::NUW | Flags::EXACT;
                editor.rewrite(node, because!("{} wraps", node)).change(node, |it| it.flags.remove(promises));
            }
            let compiled = pipeline::run_middle_end(editor, function, &options)
                .and_then(|()| pipeline::run_back_end(editor, function, &options));
            Ok(compiled.is_ok() && matches!(Finding::of(trial, reference, editor)?, Finding::Same))
        })
    }
}
