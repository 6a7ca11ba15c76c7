//! The parts of a verdict that are particular to another compiler's dumps.

use indexmap::IndexSet;

use super::Reach;
use crate::debugger::bisect::report::{MOST_NODES, entry, run_name};
use crate::debugger::bisect::{Culprit, Difference};
use crate::debugger::states::sentence;
use crate::debugger::{Debugger, Reply, event, shell};
use crate::import::Imported;
use crate::ir::{NodeId, Op, Site};

const MOST_SUSPECTS: usize = 16;

impl Debugger {
    pub(in crate::debugger::bisect) fn show_reach(&self, reach: &Reach) -> (String, Reply) {
        let &Reach { first, last, tried, changes, skipped, is_by_function, .. } = reach;
        let (record, runs) = (self.record(), self.journal().runs());
        let subject = if is_by_function { "Each function" } else { "The program" };
        let headline = match tried {
            0 => format!("No pass edits the IR after {}.", run_name(self, first)),
            _ => {
                format!("{subject} behaves the same from {} as far as {}.", run_name(self, first), run_name(self, last))
            }
        };
        let mut reply = Reply::default().with("tried", tried).with("changes", changes).with("skipped", skipped);
        reply.rows.push(entry("tried", format_args!("{tried} of the {changes} states that passes leave")));
        if is_by_function {
            reply.rows.push(entry("note", "there is no `main`, so inputs were made up, and agreeing proves nothing"));
        }
        if let Some((run, why)) = &reach.obstacle {
            let heading = if *run > last { "stops" } else { "skipped" };
            let count = if *run < last && skipped > 1 { format!("{skipped} states, the last ") } else { String::new() };
            reply.rows.push(entry(heading, format_args!("{count}after {}: {}", run_name(self, *run), sentence(why))));
        }
        let machine = record.imported.as_ref().map(Imported::runs_of_ir).filter(|&run| run < runs.len());
        reply.rows.extend(machine.map(|run| {
            entry("not run", format_args!("LLVM's machine IR, from {} on: a fault may lie there", run_name(self, run)))
        }));
        let is_whole = machine.is_none() && reach.obstacle.as_ref().is_none_or(|it| it.0 < last);
        (headline, reply.with("as_far_as", record.name_of(&runs[last])).with("reaches_end", is_whole))
    }

    /// Who may have done it, and the nodes that differ. The cursor is at the end of the culprit.
    pub(in crate::debugger::bisect) fn show_dump(
        &self,
        imported: &Imported,
        culprit: &Culprit,
        mut reply: Reply,
    ) -> Reply {
        let (graph, journal, origin) = (self.graph(), self.journal(), imported.runs[culprit.run]);
        if let Difference::Broken(error) | Difference::Fault(error) = &culprit.how {
            reply.rows.extend(error.quotations.iter().map(|line| entry("at", line)));
        }
        let earlier = culprit.suspects.iter().flat_map(|suspects| &suspects.runs);
        let suspects: Vec<usize> = earlier.copied().chain([culprit.run]).collect();
        if let Some(why) = culprit.suspects.as_ref().map(|suspects| &suspects.why) {
            let name = |&run: &usize| match journal.runs()[run].function == culprit.function {
                true => self.record().name_of(&journal.runs()[run]),
                false => run_name(self, run),
            };
            let names: Vec<String> = suspects.iter().take(MOST_SUSPECTS).map(name).collect();
            let more = if suspects.len() > MOST_SUSPECTS { ", ..." } else { "" };
            reply.rows.push(entry("passes", names.join(", ") + more));
            reply.rows.push(entry("because", format_args!("no state between them can be run. {}", sentence(why))));
        }
        let dump = match origin.site {
            Site::Outside { file, .. } if origin.is_file => event::location(graph, Site::Outside { file, line: 0 }),
            site => event::location(graph, site),
        };
        reply.rows.push(entry("dump", &dump));

        let begin = journal.runs()[suspects[0]].begin;
        let is_new = |node: NodeId| journal.birth(node).is_some_and(|step| step > begin);
        let edited = (begin + 1..=culprit.step).map(|step| journal.edit(step).node());
        let is_told = |&node: &NodeId| graph.op(node) != Op::Variable && (graph.is_live(node) || !is_new(node));
        let nodes: IndexSet<NodeId> = edited.filter(is_told).collect();
        let headings = std::iter::once("inferred").chain(std::iter::repeat(""));
        for (heading, &node) in headings.zip(&nodes).take(2 * MOST_NODES) {
            let remark = if !graph.is_live(node) {
                "erased"
            } else if is_new(node) {
                "new"
            } else {
                "changed"
            };
            reply.rows.push(self.remarked_entry(heading, node, Some(remark)));
        }
        let more = nodes.len().saturating_sub(2 * MOST_NODES);
        reply.rows.extend((more > 0).then(|| entry("", format_args!("and {more} more"))));
        let comparison = self.comparison(suspects[0] - 1, culprit);
        reply.rows.extend(comparison.iter().map(|command| entry("compare", command)));
        if !origin.is_file && !matches!(culprit.how, Difference::Broken(_)) {
            let caveat = "the checks miss a breach of strict aliasing or `restrict`; try -fno-strict-aliasing";
            reply.rows.push(entry("note", caveat));
        }
        let faulty = self.faults().first().map(|fault| fault.node);
        reply.focus = faulty.or(nodes.iter().copied().find(|&node| graph.is_live(node))).or(nodes.first().copied());
        let names = suspects.iter().map(|&run| self.record().name_of(&journal.runs()[run]));
        reply
            .with("nodes", nodes.iter().map(|node| node.number()).collect::<Vec<_>>())
            .with("suspects", names.collect::<Vec<_>>())
            .with("dump", dump)
            .with("compare", comparison)
    }

    /// The command that looks for the copy at fault, if the state after `good` and the culprit's are files that run.
    fn comparison(&self, good: usize, culprit: &Culprit) -> Option<String> {
        if matches!(culprit.how, Difference::Broken(_)) {
            return None;
        }
        let files = [self.file_of_state(good)?, self.file_of_state(culprit.run)?].map(shell::path_word);
        let input = self.input().name.as_deref().filter(|_| !matches!(culprit.how, Difference::Call { .. }));
        let flags = [shell::input_words(input), shell::reading_words(&self.record().source, shell::path_word)];
        Some(shell::command(["compare".to_owned()].into_iter().chain(files).chain(flags.concat())))
    }
}
