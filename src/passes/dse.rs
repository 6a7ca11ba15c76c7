//! Dead store elimination: erases a write that nothing can read, or that changes nothing.
//!
//! From each store, `memset` or `memcpy` it searches forwards along every path, for a read of those bytes before they
//! are overwritten or their frame ends. Needs the CFG and alias analysis; keeps the CFG.

use smallvec::{SmallVec, smallvec};

use crate::analysis::alias::{Accesses, Effect, Location, Mode, Transfer, plain_access};
use crate::analysis::{Analyses, BlockIndex};
use crate::ir::{Detail, Editor, Flags, Graph, NewNode, NodeId, Op, Place, Type, Value, because};

/// How many accesses and edges the search looks at, from a store and from a `Transfer`.
const MOST_STEPS: usize = 64;
const MOST_STEPS_FOR_TRANSFER: usize = 512;
const WORD: u64 = 4;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let function = analyses.function();
    let allocas: Vec<NodeId> = editor.body(function).filter(|&node| editor.op(node) == Op::Alloca).collect();
    allocas.into_iter().for_each(|alloca| erase_if_never_read(editor, alloca));
    if !editor.body(function).any(|node| is_plain_write(editor, node)) {
        return;
    }
    let cfg = analyses.cfg(editor);
    let mut accesses = Accesses::new(function, &cfg);
    for &block in &cfg.reverse_postorder {
        for position in 0..accesses.of(editor, block).len() {
            let node = accesses.of(editor, block)[position].node;
            if is_plain_write(editor, node) && !erase_if_unchanged(editor, &accesses, node, (block, position)) {
                erase_if_unread(editor, &mut accesses, node, (block, position));
            }
        }
    }
}

fn is_plain_write(graph: &Graph, node: NodeId) -> bool {
    match graph.op(node) {
        Op::Store => plain_access(graph, node).is_some(),
        _ => Transfer::of(graph, node).is_some_and(|transfer| !transfer.is_volatile),
    }
}

/// An `alloca` that is only written needs no search, however far apart its writes are.
fn erase_if_never_read(editor: &mut Editor, alloca: NodeId) {
    let (mut pointers, mut writes) = (vec![alloca], Vec::new());
    while let Some(pointer) = pointers.pop() {
        for at in editor.uses(pointer) {
            match editor.op(at.user) {
                Op::GetElementPtr => pointers.push(at.user),
                _ if at.index == 1 && is_plain_write(editor, at.user) => writes.push(at.user),
                _ => return,
            }
        }
    }
    for write in writes.into_iter().rev() {
        editor.rewrite(write, because!("{} is dead: nothing ever reads {}", write, alloca)).erase(write);
    }
}

/// Erases a store of what was loaded from the same place, if nothing has written there since.
fn erase_if_unchanged(editor: &mut Editor, accesses: &Accesses, store: NodeId, at: (BlockIndex, usize)) -> bool {
    let Some(load) = editor.made_by(editor.input(store, 0), Op::Load).filter(|_| editor.op(store) == Op::Store) else {
        return false;
    };
    let reader = Effect::of(editor, load);
    let is_unchanged = !editor.flags(load).contains(Flags::VOLATILE)
        && reader.target().is_same(accesses.of(editor, at.0)[at.1].effect(editor).target())
        && accesses.interference(editor, &reader, load, at).is_none();
    if is_unchanged {
        editor.rewrite(store, because!("{} only puts back what {} found there", store, load)).erase(store);
    }
    is_unchanged
}

fn erase_if_unread(editor: &mut Editor, accesses: &mut Accesses, write: NodeId, at: (BlockIndex, usize)) {
    let whole = accesses.of(editor, at.0)[at.1].effect(editor).target().clone();
    let steps = if editor.op(write) == Op::Store { MOST_STEPS } else { MOST_STEPS_FOR_TRANSFER };
    let mut search = Search { graph: editor, accesses, write, needed: whole.clone(), killer: None, steps };
    let outcome = search.all_paths(at);
    let Search { needed, killer, .. } = search;
    match (outcome, killer) {
        (Ok(()), Some(killer)) => {
            let reason = because!("{} is dead: {} overwrites it, and no path reads it first", write, killer);
            editor.rewrite(write, reason).erase_for(write, Some(killer));
        }
        (Ok(()), None) if whole.is_local() => {
            editor.rewrite(write, because!("{} is dead: no path from it reads what it writes", write)).erase(write);
        }
        (Err(_), Some(killer)) if needed.size != whole.size => {
            shorten(editor, write, &whole, &needed, killer);
            accesses.refresh(editor, at.0, at.1);
        }
        (Err(Some(reader)), _) => {
            // Only where a later write in its block makes it look dead.
            let mut later = accesses.of(editor, at.0)[at.1 + 1..].iter().take(MOST_STEPS / 4);
            let later = later.find(|it| editor.op(it.node) == Op::Store && it.effect(editor).covers(&whole));
            if let Some(later) = later {
                editor.note(
                    write,
                    because!("{} stays: {} may read it before {} overwrites it", write, reader, later.node),
                );
            }
        }
        _ => {}
    }
}

struct Search<'a> {
    graph: &'a Graph,
    accesses: &'a Accesses<'a>,
    write: NodeId,
    /// The part of what it writes that its own block has not been seen to overwrite.
    needed: Location,
    /// The latest write that was found to overwrite some of it.
    killer: Option<NodeId>,
    steps: usize,
}

impl Search<'_> {
    /// Fails with what may read the bytes, if that is an instruction.
    fn all_paths(&mut self, (home, position): (BlockIndex, usize)) -> Result<(), Option<NodeId>> {
        let (graph, cfg) = (self.graph, self.accesses.cfg);
        let mut pending: SmallVec<[_; 8]> = smallvec![(home, position + 1)];
        let mut seen = SmallVec::<[BlockIndex; 16]>::new();
        while let Some((block, start)) = pending.pop() {
            if self.is_overwritten_in(block, start)? {
                continue;
            }
            if cfg.successors[block].is_empty() && !self.needed.is_local() {
                return Err(None);
            }
            for &next in &cfg.successors[block] {
                self.steps = self.steps.checked_sub(1).ok_or(None)?;
                // Round a loop, the same address would be another place.
                if self.needed.address.values().any(|value| graph.parent(value) == Some(cfg.blocks[next])) {
                    return Err(None);
                }
                if !seen.contains(&next) {
                    seen.push(next);
                    pending.push((next, 0));
                }
            }
        }
        Ok(())
    }

    fn is_overwritten_in(&mut self, block: BlockIndex, start: usize) -> Result<bool, Option<NodeId>> {
        let graph = self.graph;
        for access in &self.accesses.of(graph, block)[start..] {
            self.steps = self.steps.checked_sub(1).ok_or(None)?;
            if !graph.is_live(access.node) {
                continue;
            }
            let effect = access.effect(graph);
            let mode = self.accesses.aliases.mode_at(graph, effect, &self.needed);
            if mode.contains(Mode::READ) {
                return Err(Some(access.node));
            }
            if mode.is_empty() || access.node == self.write || !is_plain_write(graph, access.node) {
                continue;
            }
            if effect.covers(&self.needed) {
                self.killer = Some(access.node);
                return Ok(true);
            }
            // Only the rest of its own block is on every path.
            if start > 0 && self.trim(effect.target()).is_some() {
                self.killer = Some(access.node);
            }
        }
        Ok(false)
    }

    /// Takes `later` off the start or the end of what is needed.
    fn trim(&mut self, later: &Location) -> Option<()> {
        let (start, size) = (later.address.distance_from(&self.needed.address)?, self.needed.size? as i64);
        let end = start.checked_add(later.size? as i64)?;
        if start <= 0 && end > 0 {
            self.needed.address.advance(end);
            self.needed.size = Some((size - end) as u64);
        } else if start < size && end >= size {
            self.needed.size = Some(start as u64);
        } else {
            return None;
        }
        Some(())
    }
}

/// Cuts a `memset` down to the whole words that hold `needed`, if that saves a quarter of it.
fn shorten(editor: &mut Editor, memset: NodeId, whole: &Location, needed: &Location, killer: NodeId) -> Option<()> {
    let pointer = Transfer::of(editor, memset).filter(|transfer| transfer.from.is_none())?.to;
    let (size, start) = (whole.size?, needed.address.distance_from(&whole.address)? as u64);
    let (start, end) = (start - start % WORD, (start + needed.size?).next_multiple_of(WORD).min(size));
    if 4 * (end - start) > 3 * size {
        return None;
    }
    let reason =
        because!("stores up to {} overwrite all but {} bytes of {}, so it shrinks", killer, end - start, memset);
    let mut rewrite = editor.rewrite(memset, reason);
    if start > 0 {
        let rest = NewNode::binary(Op::GetElementPtr, Type::PTR, pointer, Value::i32(start as i32));
        let rest = rewrite.create(Place::Before(memset), rest.detail(Detail::Type(Type::I8)).named("rest"));
        rewrite.set_input(memset, 1, rest);
        rewrite.change(memset, |it| it.align_log2 = it.align_log2.map(|log2| log2.min(start.trailing_zeros() as u8)));
    }
    let length = Value::int(rewrite.value_type(rewrite.input(memset, 3)), (end - start) as i64);
    rewrite.set_input(memset, 3, length);
    Some(())
}
