//! Loop-invariant code motion: what is the same on every iteration is done once, in the preheader.
//!
//! `hoist` moves invariant instructions, `regroup` makes more of them, and `promote` keeps memory that the loop writes
//! in an SSA value. Inner loops go first, so an instruction climbs as far out as it can. Needs dominators, loops and
//! alias analysis; keeps the CFG.

mod hoist;
mod promote;
mod regroup;

use std::cell::OnceCell;

use super::gvn::Expression;
use crate::analysis::alias::{Aliases, Effect};
use crate::analysis::{Analyses, BlockIndex, Cfg, Dominators, LoopForest, LoopIndex};
use crate::ir::{Editor, Graph, Map, NodeId, Place, Reason, Set, Type, Value};
use crate::passes::options::{PassOption, Settings};

pub const OPTIONS: &[PassOption] = &[PROMOTE];
const PROMOTE: PassOption = PassOption::switch("promote", true, "Keep memory that the loop writes in a register");

pub fn run(editor: &mut Editor, analyses: &mut Analyses, settings: Settings) {
    let forest = analyses.loops(editor);
    if forest.loops.is_empty() {
        return;
    }
    let (cfg, dominators) = (analyses.cfg(editor), analyses.dominators(editor));
    let aliases = Aliases::new(analyses.function());
    for index in forest.innermost_first() {
        let Some(mut motion) = Motion::new(&cfg, &dominators, &forest, &aliases, index) else { continue };
        motion.hoist_all(editor);
        if settings.is_on(&PROMOTE) {
            motion.promote_all(editor);
        }
        // A load that could not be hoisted may have been promoted since.
        for (node, reason) in motion.declined {
            if editor.is_live(node) && forest.contains(index, cfg.index(editor.block_of(node))) {
                editor.note(node, reason);
            }
        }
    }
}

/// The work on one loop.
struct Motion<'a> {
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    forest: &'a LoopForest,
    aliases: &'a Aliases,
    index: LoopIndex,
    header: NodeId,
    preheader: NodeId,
    latch: BlockIndex,
    /// No iteration ends or leaves the loop without passing this block, and so those that dominate it.
    unavoidable: BlockIndex,
    /// The loads and stores that surely run once the loop is entered.
    sure_accesses: Set<NodeId>,
    /// Invariant instructions that are not worth a register, unless something that uses them moves.
    left_behind: Set<NodeId>,
    hoisted: Map<Expression, NodeId>,
    /// About how many more values are live throughout the loop than were.
    registers_taken: usize,
    writers: OnceCell<Vec<(NodeId, Effect)>>,
    declined: Vec<(NodeId, Reason)>,
}

impl<'a> Motion<'a> {
    fn new(
        cfg: &'a Cfg,
        dominators: &'a Dominators,
        forest: &'a LoopForest,
        aliases: &'a Aliases,
        index: LoopIndex,
    ) -> Option<Self> {
        let latch = forest.latch(cfg, index)?;
        let exiting = forest.exits(cfg, index).map(|(from, _)| from);
        Some(Motion {
            cfg,
            dominators,
            forest,
            aliases,
            index,
            header: cfg.blocks[forest.loops[index].header],
            preheader: cfg.blocks[forest.preheader(cfg, index)?],
            latch,
            unavoidable: exiting.fold(latch, |one, other| dominators.nearest_common(one, other)),
            sure_accesses: Set::default(),
            left_behind: Set::default(),
            hoisted: Map::default(),
            registers_taken: 0,
            writers: OnceCell::new(),
            declined: Vec::new(),
        })
    }

    /// Each before those that it leads to, and with those of inner loops.
    fn instructions<'g>(&'g self, graph: &'g Graph) -> impl Iterator<Item = NodeId> + 'g {
        self.forest.blocks(self.index).iter().flat_map(|&block| graph.instructions(self.cfg.blocks[block]))
    }

    fn is_invariant(&self, graph: &Graph, value: Value) -> bool {
        value.node().is_none_or(|node| {
            !graph.op(node).is_instruction()
                || !self.forest.contains(self.index, self.cfg.index(graph.block_of(node)))
                || self.left_behind.contains(&node)
        })
    }

    fn end_of_preheader(&self, graph: &Graph) -> Place {
        Place::Before(graph.terminator(self.preheader).expect("a block has a terminator"))
    }
}

/// The alignment that a load or store of `ty` assumes.
fn alignment(graph: &Graph, access: NodeId, ty: Type) -> u64 {
    graph.traits(access).align().unwrap_or(graph.types().align(ty))
}
