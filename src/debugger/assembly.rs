//! The live ARM listing: what the back end makes of one function as it stands at some step.

use std::sync::Arc;

use super::lineage::{Ancestry, Roots};
use super::{Position, Timeline, states};
use crate::arm::asm;
use crate::ir::print::Line;
use crate::ir::{Control, Editor, Flags, Graph, Map, NodeId, Step};
use crate::pipeline::{self, Record, SetAside};

#[derive(Debug, Default)]
pub struct Listing {
    pub lines: Vec<ListingLine>,
    pub instruction_count: usize,
    /// The first line that came from each node, and the first that mentions each.
    first_made: Map<NodeId, usize>,
    first_mention: Map<NodeId, usize>,
}

impl Listing {
    /// The line to show for `node`.
    pub fn line_of(&self, node: NodeId) -> Option<usize> {
        self.first_made.get(&node).or(self.first_mention.get(&node)).copied()
    }

    fn push(&mut self, line: ListingLine) {
        let index = self.lines.len();
        line.roots.iter().for_each(|&root| _ = self.first_made.entry(root).or_insert(index));
        let mentioned = line.line.pieces().filter_map(|piece| piece.node);
        mentioned.for_each(|node| _ = self.first_mention.entry(node).or_insert(index));
        self.lines.push(line);
    }
}

/// Its links, like its roots, are to nodes that exist at the step asked for, never to those of the trial compilation.
#[derive(Debug)]
pub struct ListingLine {
    pub line: Line,
    /// The nodes that the line came from.
    pub roots: Roots,
}

/// The state that a listing is made from.
#[derive(Clone, Debug, Default)]
pub struct Basis {
    pub step: Step,
    /// What the user must know if a dump leaves something out: in a few words, and in full.
    pub brief: Option<&'static str>,
    pub caveat: Option<String>,
}

/// That of the listing at `position`, or why there is none.
pub fn basis(timeline: &Timeline, function: NodeId, position: Position) -> Result<Basis, String> {
    match &timeline.record.imported {
        Some(imported) => states::basis(timeline, imported, function, position),
        None => Ok(Basis { step: checkpoint(&timeline.record, position.step)?, ..Basis::default() }),
    }
}

fn checkpoint(record: &Record, step: Step) -> Result<Step, &'static str> {
    let journal = &record.journal;
    if step > record.end_of_middle_end() {
        return Ok(if record.stop.is_none() { step } else { record.end_of_middle_end() });
    }
    journal.checkpoint_before(step).ok_or(match journal.runs()[0].is_sound {
        true => "There is nothing to compile until the front end has finished.",
        false => "The IR has faults, so it cannot be compiled.",
    })
}

/// Leaves `timeline` at whatever step suits it.
pub fn listing(
    timeline: &mut Timeline,
    function: NodeId,
    step: Step,
    control: Arc<Control>,
) -> Result<Listing, String> {
    let record = timeline.record.clone();
    if record.imported.is_some() {
        return states::listing(timeline, function, step, control);
    }
    let basis = checkpoint(&record, step)?;
    // Before the back end, a function that it refuses may yet be in a state that it takes.
    let holds = |it: &&SetAside| !it.why.faults.is_empty() || basis > record.end_of_middle_end();
    if let Some(set_aside) = record.why_set_aside(function).filter(holds) {
        return Err(set_aside.why.errors[0].render(Some(&record.source)));
    }
    if basis > record.end_of_middle_end() {
        timeline.seek(record.journal.last_step());
        check_is_live(timeline.graph(), function)?;
        let ancestry = Ancestry::new(&record.journal, basis);
        return Ok(list(timeline.graph(), function, |node| ancestry.roots(node)));
    }
    timeline.seek(basis);
    check_is_live(timeline.graph(), function)?;
    Editor::tentatively(&mut timeline.graph, control, |editor| {
        match pipeline::run_back_end(editor, function, &record.options_for(function)) {
            Ok(()) => {
                let ancestry = Ancestry::new(editor.journal(), 0);
                Ok(list(editor, function, |node| ancestry.roots(node)))
            }
            Err(stop) => Err(stop.errors[0].render(Some(&record.source))),
        }
    })
}

pub(super) fn check_is_live(graph: &Graph, function: NodeId) -> Result<(), String> {
    if graph.is_live(function) { Ok(()) } else { Err("The function has been erased, so it has no code.".to_owned()) }
}

pub(super) fn list(graph: &Graph, function: NodeId, roots: impl Fn(NodeId) -> Roots) -> Listing {
    let mut listing = Listing::default();
    for made in asm::function(graph, function) {
        let mut line = Line::default();
        for piece in made.line.pieces() {
            let node = piece.node.filter(|&node| !graph.flags(node).contains(Flags::PHYSICAL));
            line.push_piece(piece.tag, node.and_then(|node| roots(node).first().copied()), piece.text);
        }
        listing.instruction_count += usize::from(made.is_instruction);
        listing.push(ListingLine { line, roots: roots(made.node) });
    }
    listing
}
