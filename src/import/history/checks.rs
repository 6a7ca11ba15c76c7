//! What is made of a dump once it has been read: whether it is valid, and what it cannot have shown.

use super::{Gap, History};
use crate::import::names::gist;
use crate::import::{Moment, Portion};
use crate::ir::{NodeId, Set};

/// The passes on the call graph that rewrite the calls of a function along with it, by the letters of their names.
const SIGNATURE_PASSES: [&str; 4] = ["argumentpromotion", "argpromotion", "promotebyreference", "attributor"];

impl History<'_, '_> {
    /// Verifies the latest state, and says whether it is invalid where the one before was not.
    pub(super) fn verify(&mut self) -> bool {
        let (run, journal) = (self.imported.runs.len() - 1, self.editor.journal());
        let before = run.checked_sub(1).map_or(&[][..], |run| self.imported.faults_after(run));
        let faults = match journal.last_step() > journal.runs()[run].begin || self.imported.redefines(run) {
            true => Moment { graph: self.editor, journal, imported: &self.imported, run }.faults(Portion::Module),
            false => before.to_vec(),
        };
        let is_news = before.is_empty() && !faults.is_empty();
        self.imported.faults.insert(run, faults);
        is_news
    }

    /// The dump of such a pass leaves out the callers that it has changed.
    pub(super) fn doubt_callers(&mut self, pass: &str, shown: &[NodeId]) {
        let (graph, journal) = (&*self.editor, self.editor.journal());
        let letters = gist(pass);
        let has_edits = journal.runs().last().is_some_and(|run| journal.last_step() > run.begin);
        if has_edits && SIGNATURE_PASSES.iter().any(|name| letters.contains(name)) {
            let own: Set<NodeId> = shown.iter().copied().collect();
            let users = shown.iter().flat_map(|&function| graph.uses(function));
            let callers: Vec<NodeId> = users.filter_map(|it| graph.function_of(it.user)).collect();
            callers.into_iter().filter(|it| !own.contains(it)).for_each(|it| self.leave_gap(it, Gap::Unseen));
        }
    }
}
