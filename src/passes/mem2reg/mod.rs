//! mem2reg: turns stack slots that are only loaded and stored into SSA values.
//!
//! From Cytron, Ferrante, Rosen, Wegman and Zadeck, "Efficiently Computing Static Single Assignment Form and the
//! Control Dependence Graph" (1991). First place a phi wherever two stores can meet, then walk the dominator tree
//! and replace each load by the value that reaches it. Needs dominators and frontiers; keeps the CFG.

mod rename;

use super::phi_placement::{Accesses, phi_sites};
use crate::analysis::{Analyses, Cfg};
use crate::ir::{Editor, Flags, Graph, Map, NewNode, NodeId, Op, Place, Reason, Set, Topic, Type, because};

/// Each round walks the whole function, and frees one more level of pointers to pointers.
const MOST_ROUNDS: usize = 16;

/// An `alloca` that is being promoted.
struct Slot {
    alloca: NodeId,
    ty: Type,
    accesses: Accesses,
}

struct Slots {
    all: Vec<Slot>,
    by_alloca: Map<NodeId, usize>,
}

impl Slots {
    /// The index of the slot that `node` loads or stores.
    fn accessed_by(&self, graph: &Graph, node: NodeId) -> Option<usize> {
        let address = match graph.op(node) {
            Op::Load => graph.input(node, 0),
            Op::Store => graph.input(node, 1),
            _ => return None,
        };
        self.by_alloca.get(&address.node()?).copied()
    }
}

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let allocas = editor.body(analyses.function()).filter(|&node| editor.op(node) == Op::Alloca);
    let mut allocas: Vec<NodeId> = allocas.collect();
    // Promoting a slot that held another's address can free that one too.
    for _ in 0..MOST_ROUNDS {
        let promotable: Vec<NodeId> =
            allocas.extract_if(.., |&mut alloca| obstacle(editor, alloca).is_none()).collect();
        if promotable.is_empty() {
            break;
        }
        promote(editor, analyses, &promotable);
    }
    for alloca in allocas {
        let too_deep = || because!("{} stays in memory: it was behind {} levels of pointers", alloca, MOST_ROUNDS);
        editor.note(alloca, obstacle(editor, alloca).unwrap_or_else(too_deep));
    }
}

/// Why `alloca` must stay in memory, if it must.
pub(super) fn obstacle(graph: &Graph, alloca: NodeId) -> Option<Reason> {
    let ty = graph.detail_type(alloca).expect("an alloca has a type");
    if !graph.types().lane(ty).is_scalar() || graph.inputs(alloca).any(|count| count.signed() != Some(1)) {
        return Some(because!("{} stays in memory: it holds more than one value", alloca));
    }
    graph.uses(alloca).find_map(|access| {
        let accessed = match (graph.op(access.user), access.index) {
            (Op::Load, _) => graph.ty(access.user),
            (Op::Store, 1) => graph.value_type(graph.input(access.user, 0)),
            _ => return Some(because!("{} stays in memory: {} takes its address", alloca, access.user)),
        };
        if graph.flags(access.user).contains(Flags::VOLATILE) {
            return Some(because!("{} stays in memory: {} is volatile", alloca, access.user));
        }
        (accessed != ty).then(|| because!("{} stays in memory: {} treats it as {}", alloca, access.user, accessed))
    })
}

pub(super) fn promote(editor: &mut Editor, analyses: &mut Analyses, allocas: &[NodeId]) {
    let (cfg, dominators, frontiers) = (analyses.cfg(editor), analyses.dominators(editor), analyses.frontiers(editor));
    let slots = find_accesses(editor, &cfg, allocas);

    let mut phis: Vec<Vec<(usize, NodeId)>> = vec![Vec::new(); cfg.len()];
    let mut wholly_pruned = Set::default();
    for (index, slot) in slots.all.iter().enumerate() {
        let sites = phi_sites(&slot.accesses, &cfg, &dominators, &frontiers);
        if sites.is_empty() {
            let has_frontier = slot.accesses.defining_blocks.iter().any(|&block| !frontiers.of(block).is_empty());
            wholly_pruned.extend(has_frontier.then_some(slot.alloca));
        } else {
            let defining = slot.accesses.defining_blocks.iter().map(|&block| cfg.blocks[block]);
            editor.teach(slot.alloca, Topic::Definitions(defining.collect()));
            editor.teach(slot.alloca, Topic::Frontier(sites.iter().map(|site| cfg.blocks[site.block]).collect()));
        }
        for site in sites {
            let (block, cause) = (cfg.blocks[site.block], cfg.blocks[site.in_frontier_of]);
            let how = if site.is_from_store { "which stores to it" } else { "where a phi defines it" };
            let reason = because!(
                "{} needs a phi in {}: that is in the dominance frontier of {}, {}",
                slot.alloca,
                block,
                cause,
                how
            );
            let place = phis[site.block].last().map_or(Place::StartOf(block), |&(_, last)| Place::After(last));
            let name = editor.name(slot.alloca);
            let phi = NewNode::new(Op::Phi, slot.ty).named(name.strip_suffix(".addr").unwrap_or(&name));
            phis[site.block].push((index, editor.rewrite(slot.alloca, reason).create(place, phi)));
        }
    }

    rename::rename(editor, &cfg, &dominators, &slots, &phis);
    for &alloca in allocas {
        let reason = match wholly_pruned.contains(&alloca) {
            true => {
                because!("nothing loads or stores {} any more; it got no phi, being dead in all its frontier", alloca)
            }
            false => because!("nothing loads or stores {} any more", alloca),
        };
        editor.rewrite(alloca, reason).erase(alloca);
    }
}

fn find_accesses(graph: &Graph, cfg: &Cfg, allocas: &[NodeId]) -> Slots {
    let slot = |&alloca: &NodeId| {
        let ty = graph.detail_type(alloca).expect("an alloca has a type");
        Slot { alloca, ty, accesses: Accesses::default() }
    };
    let by_alloca = allocas.iter().copied().zip(0..).collect();
    let mut slots = Slots { all: allocas.iter().map(slot).collect(), by_alloca };
    for &block in &cfg.reverse_postorder {
        for node in graph.instructions(cfg.blocks[block]) {
            let Some(index) = slots.accessed_by(graph, node) else { continue };
            slots.all[index].accesses.add(block, graph.op(node) == Op::Store);
        }
    }
    slots
}
