//! Infers what a pass did from how a function reads before and after it.
//!
//! `matching` decides which lines of the new `Draft` are nodes that the graph already has, and `edits` makes the few
//! edits that lead there. So a renumbering is no change, and a node keeps its id from one dump to the next.

#[cfg(test)]
mod accuracy;
mod alignment;
mod clues;
mod depths;
mod draft;
mod edits;
mod matching;
mod namesakes;
mod order;
mod shape;
mod successions;

pub use draft::{Draft, Line, Memory, Target, Wording, is_number};

use crate::ir::{Editor, NodeId, Set, Site, Text};
use matching::Matching;

/// The text that changes are read off, for the reasons to cite.
#[derive(Clone, Copy)]
pub struct Witness {
    pub file: Text,
    /// Where the function starts in it.
    pub line: u32,
    pub kind: WitnessKind,
    /// The function that the pass ran on, if it ran on one. It may have changed others too.
    pub subject: Option<NodeId>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WitnessKind {
    /// Nothing is known of what came before.
    FirstDump,
    Dump,
    /// The last dump of the function left something out, so it may be an earlier pass's work that shows here.
    DumpAfterGap,
    /// What a program that stands for a pass has written.
    Output,
}

impl Witness {
    pub fn site(self, line: u32) -> Site {
        Site::Outside { file: self.file, line }
    }

    /// Ends a sentence such as "%x is new in …".
    pub fn words(self) -> &'static str {
        match self.kind {
            WitnessKind::FirstDump => "the first dump that shows it, so what made it is unknown",
            WitnessKind::Dump => "the dump after this pass",
            WitnessKind::DumpAfterGap => "this dump; the last was incomplete, so an earlier pass may have done it",
            WitnessKind::Output => "the command's output",
        }
    }
}

/// The blocks that a draft stands for, when it shows only some of a function's.
pub struct Part<'a> {
    pub blocks: Vec<NodeId>,
    /// Those of them that are still there even if the draft leaves them out.
    pub borders: Set<NodeId>,
    /// The node that a name stands for, if the draft uses it and does not define it.
    pub outside: &'a dyn Fn(&str) -> Option<NodeId>,
}

/// Edits the body of `function`, or `part` of it, to read as `new` does. Gives the node of each line.
pub fn update(
    editor: &mut Editor,
    function: NodeId,
    new: &Draft,
    part: Option<&Part>,
    memory: &mut Memory,
    witness: Witness,
) -> Vec<NodeId> {
    let (old, old_nodes) = Draft::of(editor, function, part.map(|part| &part.blocks[..]), memory);
    let matching = Matching::best(&old, new, part.is_none());
    let nodes = edits::Edits::new(editor, function, &old_nodes, matching, part, witness).make();
    if part.is_none() && witness.kind != WitnessKind::Output {
        namesakes::settle(editor, new, &nodes, witness);
    }
    memory.replace(editor, &old_nodes, new, &nodes);
    nodes
}
