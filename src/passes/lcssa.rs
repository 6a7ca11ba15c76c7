//! Loop-closed SSA: a value leaves its loop only through a phi in an exit. A pass that copies or deletes a loop then
//! has just those phis to mend, wherever the value goes afterwards. Needs dominators and loops; keeps the CFG.

use std::rc::Rc;

use super::ssa_update::SsaUpdater;
use crate::analysis::{Analyses, Cfg, LoopForest, LoopIndex};
use crate::ir::{Const, Editor, Graph, NodeId, Set, Use, because};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let (cfg, dominators, forest) = (analyses.cfg(editor), analyses.dominators(editor), analyses.loops(editor));
    for index in forest.innermost_first() {
        let header = forest.loops[index].header;
        let exiting: Rc<Set<NodeId>> = Rc::new(forest.exits(&cfg, index).map(|(from, _)| cfg.blocks[from]).collect());
        for node in escaping(editor, &cfg, &forest, index).collect::<Vec<_>>() {
            let mut updater = SsaUpdater::leaving(editor.ty(node), node, exiting.clone());
            let uses: Vec<Use> = uses_outside(editor, &cfg, &forest, index, node).collect();
            let reason =
                because!("{} is used after the loop at {}, so it leaves through a phi", node, cfg.blocks[header]);
            let mut rewrite = editor.rewrite(node, reason);
            for at in uses.into_iter().rev() {
                let block = cfg.index(rewrite.block_of_use(at));
                let value = if cfg.is_reachable(block) {
                    // The value is settled where the dominator tree leaves the loop, however far beyond the use is.
                    let is_after = |above| !forest.contains(index, above) && dominators.dominates(header, above);
                    updater.value_at_start(&mut rewrite, cfg.blocks[dominators.highest_above(block, is_after)])
                } else {
                    Const::Undef(rewrite.ty(node)).into()
                };
                rewrite.set_input(at.user, at.index, value);
            }
        }
    }
}

pub fn is_needed(graph: &Graph, analyses: &mut Analyses) -> bool {
    let (cfg, forest) = (analyses.cfg(graph), analyses.loops(graph));
    forest.innermost_first().into_iter().any(|index| escaping(graph, &cfg, &forest, index).next().is_some())
}

/// The instructions of a loop that are used outside it. Once its inner loops are closed, none of theirs is.
fn escaping<'a>(
    graph: &'a Graph,
    cfg: &'a Cfg,
    forest: &'a LoopForest,
    index: LoopIndex,
) -> impl Iterator<Item = NodeId> + 'a {
    let own = forest.blocks(index).iter().filter(move |&&block| forest.innermost(block) == Some(index));
    let instructions = own.flat_map(|&block| graph.instructions(cfg.blocks[block]));
    instructions.filter(move |&node| uses_outside(graph, cfg, forest, index, node).next().is_some())
}

fn uses_outside<'a>(
    graph: &'a Graph,
    cfg: &'a Cfg,
    forest: &'a LoopForest,
    index: LoopIndex,
    node: NodeId,
) -> impl Iterator<Item = Use> + 'a {
    graph.uses(node).filter(move |&at| {
        let block = graph.block_of_use(at);
        block != graph.block_of(node) && !forest.contains(index, cfg.index(block))
    })
}
