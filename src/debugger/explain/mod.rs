//! What an instruction does, in a sentence that has its own operands.

mod assembly;
mod dumps;
mod meaning;
mod parts;

pub use assembly::explain_assembly;

use super::rows::{Row, numbered};
use super::{Debugger, Reply};
use crate::ir::print::{self, Tag};
use crate::ir::{Detail, Flags, Graph, NodeId, Op};
use parts::Parts;

impl Debugger {
    /// A node that does not exist at the cursor is explained as the pass that makes it leaves it, or as it last was.
    pub(super) fn explain(&mut self, node: NodeId) -> Reply {
        let (journal, here) = (self.journal(), self.position.step);
        let birth = journal.birth(node).unwrap_or(here);
        let wanted = if birth > here { journal.runs()[journal.run_at(birth)].end } else { here };
        let step = match self.lives().death(journal, node) {
            Some((death, _)) if death <= wanted => journal.rewrites()[journal.rewrite_at(death)].begin.max(birth),
            _ => wanted,
        };
        self.timeline.seek(step);
        let graph = self.graph();
        let (line, sentence) = (numbered(graph, node, &print::node(graph, node)), sentence(graph, node));
        self.timeline.seek(here);

        let mut rows = vec![Row::Text(line), Row::text(Tag::Plain, &sentence)];
        if step != here {
            rows.push(Row::text(Tag::Comment, format_args!("It does not exist at the cursor; this is step {step}.")));
        }
        Reply::rows(format!("explain {node}"), rows).with("node", node.number()).with("sentence", sentence)
    }
}

fn sentence(graph: &Graph, node: NodeId) -> String {
    let op = graph.op(node);
    let is_verbatim = matches!(graph.detail(node), Detail::Verbatim { .. });
    if is_verbatim && op.is_instruction() {
        return dumps::sentence(graph.mnemonic(node));
    }
    if let Some(line) = graph.opaque_line(node) {
        return format!("phiscope does not understand this line, and keeps it as it is: {}.", line.why.message);
    }
    let parts = Parts::of(graph, node);
    let mut sentence = parts.sentence(&meaning::of(op, &parts)) + meaning::caveat(op, &parts);
    if !op.is_arm() {
        sentence.extend(promises(op, graph.flags(node)));
    }
    sentence
}

/// What each of LLVM's flags adds.
fn promises(op: Op, flags: Flags) -> impl Iterator<Item = &'static str> {
    let exact = match op.is_division() {
        true => " With `exact`, it is poison if the division leaves a remainder.",
        false => " With `exact`, it is poison if a 1 is shifted out.",
    };
    let all = [
        (Flags::NUW, " With `nuw`, it is poison if the true result does not fit as an unsigned number."),
        (Flags::NSW, " With `nsw`, it is poison if the true result does not fit as a signed number."),
        (Flags::EXACT, exact),
        (Flags::INBOUNDS, " With `inbounds`, it is poison if it leaves the object, whose very end counts as inside."),
        (Flags::VOLATILE, " It is `volatile`: no pass may remove it, repeat it or move it past another such access."),
    ];
    all.into_iter().filter(move |it| flags.contains(it.0)).map(|it| it.1)
}
