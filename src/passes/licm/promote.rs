//! Scalar promotion: memory at an invariant address, which nothing else in the loop touches, is loaded before the
//! loop, kept in an SSA value within it, and stored at its exits. From Cooper and Lu, "Register Promotion in C
//! Programs" (1997).
//!
//! If only the stores cannot move, they stay, and the loads still go.

use super::{Motion, alignment};
use crate::analysis::alias::{Effect, Location, Mode, plain_access};
use crate::ir::{Editor, Graph, Map, NewNode, NodeId, Op, Place, Reason, Rewrite, Type, Value, because};
use crate::passes::ssa_update::SsaUpdater;

/// Each address is checked against every access in the loop, so only this many are tried.
const MOST_TRIED: usize = 32;
/// Each takes a register.
const MOST_PROMOTED: usize = 10;

/// The loads and stores of one address and type, in the loop's order.
struct Cell {
    store: NodeId,
    ty: Type,
    align: u64,
    accesses: Vec<NodeId>,
    /// Why the stores must stay in the loop, if they must.
    keeps_stores: Option<Reason>,
}

impl Motion<'_> {
    pub(super) fn promote_all(&mut self, editor: &mut Editor) {
        let is_candidate = |&node: &NodeId| {
            editor.op(node) == Op::Store
                && plain_access(editor, node)
                    .is_some_and(|(pointer, ty)| ty.is_scalar() && self.is_invariant(editor, pointer))
        };
        let stores: Vec<NodeId> = self.instructions(editor).filter(is_candidate).collect();
        let Some(exits) = self.own_exits().filter(|_| !stores.is_empty()) else { return };
        let touches_memory = |&node: &NodeId| editor.op(node).reads_memory() || editor.op(node).writes_memory();
        let effects: Vec<(NodeId, Effect)> =
            self.instructions(editor).filter(touches_memory).map(|node| (node, Effect::of(editor, node))).collect();

        let (mut tried, mut promoted) = (Vec::<Location>::new(), 0);
        for store in stores {
            if !editor.is_live(store) {
                continue;
            }
            let location = Effect::of(editor, store).target().clone();
            if tried.iter().any(|earlier| earlier.is_same(&location)) {
                continue;
            }
            if tried.len() == MOST_TRIED || promoted == MOST_PROMOTED {
                return editor.note(store, because!("{} stays in the loop, which has too many such addresses", store));
            }
            match self.gather(editor, store, &location, &effects) {
                Ok(mut cell) => {
                    let has_loads = cell.accesses.iter().any(|&access| editor.op(access) == Op::Load);
                    if has_loads || cell.keeps_stores.is_none() {
                        self.promote(editor, &cell, &exits);
                        promoted += 1;
                    }
                    self.declined.extend(cell.keeps_stores.take().map(|reason| (store, reason)));
                }
                Err(reason) => self.declined.push((store, reason)),
            }
            tried.push(location);
        }
    }

    /// The blocks that the loop leaves to, if nothing else leads to them.
    fn own_exits(&self) -> Option<Vec<NodeId>> {
        let mut exits: Vec<_> = self.forest.exits(self.cfg, self.index).map(|(_, to)| to).collect();
        exits.sort_unstable();
        exits.dedup();
        let mut sources = exits.iter().flat_map(|&exit| &self.cfg.predecessors[exit]);
        let are_own = sources.all(|&from| self.forest.contains(self.index, from) || !self.cfg.is_reachable(from));
        are_own.then(|| exits.into_iter().map(|exit| self.cfg.blocks[exit]).collect())
    }

    fn gather(
        &self,
        graph: &Graph,
        store: NodeId,
        location: &Location,
        effects: &[(NodeId, Effect)],
    ) -> Result<Cell, Reason> {
        let (pointer, ty) = plain_access(graph, store).expect("a candidate is a plain store");
        let (mut accesses, mut keeps_stores) = (Vec::new(), None);
        for &(node, ref effect) in effects.iter().filter(|it| graph.is_live(it.0)) {
            if plain_access(graph, node).is_some_and(|it| it.1 == ty) && effect.target().is_same(location) {
                accesses.push(node);
                continue;
            }
            let mode = self.aliases.mode_at(graph, effect, location);
            if mode.contains(Mode::WRITE) {
                return Err(because!("{} stays in the loop: {} may write to the same place", store, node));
            }
            if mode.contains(Mode::READ) && keeps_stores.is_none() {
                keeps_stores = Some(because!("{} stays in the loop: {} may read what it stores", store, node));
            }
        }
        let align = accesses.iter().map(|&access| alignment(graph, access, ty)).min().unwrap_or(1);
        if !accesses.iter().any(|it| self.sure_accesses.contains(it)) && !location.is_always_readable(graph, align) {
            return Err(because!("{} stays in the loop: it may never run, and {} may be invalid", store, pointer));
        }
        let precedes_exits = |&access: &NodeId| {
            graph.op(access) == Op::Store
                && self.dominators.dominates(self.cfg.index(graph.block_of(access)), self.unavoidable)
        };
        if keeps_stores.is_none() && !accesses.iter().any(precedes_exits) {
            let danger = if !location.is_always_writable(graph, align) {
                Some("may be read-only")
            } else {
                (!graph.has_one_thread() && !self.aliases.is_private(graph, location))
                    .then_some("may be in use by another thread")
            };
            keeps_stores = danger
                .map(|danger| because!("{} stays in the loop: it may never run, and {} {}", store, pointer, danger));
        }
        Ok(Cell { store, ty, align, accesses, keeps_stores })
    }

    fn promote(&mut self, editor: &mut Editor, cell: &Cell, exits: &[NodeId]) {
        let &Cell { store, ty, align, .. } = cell;
        if let Some(address) = editor.input(store, 1).node().filter(|address| self.left_behind.contains(address)) {
            self.hoist(editor, address);
        }
        let pointer = editor.input(store, 1);
        let (sinks_stores, place) = (cell.keeps_stores.is_none(), self.end_of_preheader(editor));
        let outcome = if sinks_stores { "is stored only at the exits" } else { "need not be loaded again" };
        let reason = because!(
            "nothing else in the loop at {} writes to {}, so its value is kept in a register, and {}",
            self.header,
            pointer,
            outcome
        );
        let name = pointer.node().filter(|&it| !editor.traits(it).name.is_number()).map(|it| editor.name(it));
        let name = name.map_or("promoted".to_owned(), |name| format!("{name}.promoted"));
        let align = (align != editor.types().align(ty)).then_some(align);
        let mut rewrite = editor.rewrite(store, reason);
        rewrite.also_from(cell.accesses.iter().copied().filter(|&access| access != store));
        let first = rewrite.create(place, NewNode::new(Op::Load, ty).operand(pointer).aligned(align).named(&name));

        let mut updater = SsaUpdater::new(ty, first);
        updater.define(self.preheader, first.into());
        let stores: Vec<NodeId> = cell.accesses.iter().copied().filter(|&it| rewrite.op(it) == Op::Store).collect();
        stores.iter().for_each(|&store| updater.define(rewrite.block_of(store), rewrite.input(store, 0)));
        for &exit in exits.iter().filter(|_| sinks_stores) {
            let value = updater.value_at_start(&mut rewrite, exit);
            let top =
                rewrite.instructions(exit).find(|&it| rewrite.op(it) != Op::Phi).expect("a block has a terminator");
            rewrite.create(Place::Before(top), NewNode::store(value, pointer).aligned(align));
        }
        replace_loads(&mut rewrite, &mut updater, &cell.accesses);
        if sinks_stores {
            stores.into_iter().for_each(|store| rewrite.erase(store));
        }
        if !rewrite.is_used(first) {
            rewrite.erase(first);
        }
    }
}

fn replace_loads(rewrite: &mut Rewrite, updater: &mut SsaUpdater, accesses: &[NodeId]) {
    let (mut loads, mut stored) = (Vec::new(), None);
    for &access in accesses {
        let block = rewrite.block_of(access);
        match stored {
            _ if rewrite.op(access) == Op::Store => stored = Some((block, rewrite.input(access, 0))),
            Some((home, value)) if home == block => loads.push((access, value)),
            _ => loads.push((access, updater.value_at_start(rewrite, block))),
        }
    }
    // What was stored may itself be one of the loads, which then came earlier.
    let mut replaced: Map<Value, Value> = Map::default();
    for (load, value) in loads {
        let value = replaced.get(&value).copied().unwrap_or(value);
        replaced.insert(load.into(), value);
        rewrite.replace(load, value);
    }
}
