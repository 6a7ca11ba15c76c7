//! Global value numbering: an instruction that repeats one that dominates it is replaced by that one.
//!
//! This is the dominator-based method of Briggs, Cooper and Simpson, "Value Numbering" (1997). Since repeats are
//! replaced on sight, a value's number is simply the node that first computed it. A load repeats an earlier load or
//! store of its address only if nothing can have written to memory between them. Needs dominators; keeps the CFG.

use std::hash::Hash;

use smallvec::SmallVec;

use crate::analysis::{Analyses, BlockIndex, Dominators};
use crate::ir::{Detail, Editor, Flags, Graph, Map, NodeId, Op, Type, Value, because};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let (cfg, dominators) = (analyses.cfg(editor), analyses.dominators(editor));
    let mut numbering = Numbering { expressions: Scoped::new(&dominators), accesses: Scoped::new(&dominators) };
    let mut memory_at_end = vec![Memory(cfg.blocks[0]); cfg.len()];
    for &index in &dominators.preorder {
        let block = cfg.blocks[index];
        let mut memory = match cfg.predecessors[index][..] {
            [only] => memory_at_end[only],
            _ => Memory(block),
        };
        for node in editor.instructions(block).collect::<Vec<_>>() {
            let is_volatile = editor.flags(node).contains(Flags::VOLATILE);
            if editor.writes_memory(node) {
                memory = Memory(node);
            }
            match editor.op(node) {
                Op::Store if !is_volatile => numbering.remember_store(editor, node, index),
                Op::Load if !is_volatile => numbering.visit_load(editor, node, index, memory),
                Op::Alloca => {}
                _ if editor.has_effect(node) || editor.reads_memory(node) => {}
                _ => numbering.visit_expression(editor, node, index),
            }
        }
        memory_at_end[index] = memory;
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Expression {
    op: Op,
    ty: Type,
    detail: Detail,
    inputs: SmallVec<[Value; 3]>,
}

impl Expression {
    fn of(graph: &Graph, node: NodeId) -> Expression {
        let op = graph.op(node);
        let mut inputs: SmallVec<[Value; 3]> = graph.inputs(node).collect();
        if op.commutes() {
            inputs.sort_by_key(|input| input.node());
        }
        if op == Op::Phi {
            // Phis with the same inputs are alike only in the same block.
            inputs.push(graph.block_of(node).into());
        }
        Expression { op, ty: graph.ty(node), detail: graph.detail(node), inputs }
    }
}

/// A state of memory, named by what began it: a store, a call, or a block where paths meet.
#[derive(Clone, Copy, PartialEq)]
struct Memory(NodeId);

struct Numbering<'a> {
    expressions: Scoped<'a, Expression, NodeId>,
    /// The latest load or store of each address and type.
    accesses: Scoped<'a, (Value, Type), (NodeId, Memory)>,
}

impl Numbering<'_> {
    fn visit_expression(&mut self, editor: &mut Editor, node: NodeId, block: BlockIndex) {
        let expression = Expression::of(editor, node);
        let Some(leader) = self.expressions.get(&expression, block) else {
            return self.expressions.insert(expression, block, node);
        };
        let mut rewrite = editor.rewrite(node, because!("{} repeats {}, which dominates it", node, leader));
        // The leader now serves both, so it may promise no more than both did.
        let promised = rewrite.flags(node);
        rewrite.change(leader, |traits| traits.flags &= promised);
        rewrite.replace(node, leader);
    }

    fn remember_store(&mut self, graph: &Graph, store: NodeId, block: BlockIndex) {
        let place = (graph.input(store, 1), graph.value_type(graph.input(store, 0)));
        self.accesses.insert(place, block, (store, Memory(store)));
    }

    fn visit_load(&mut self, editor: &mut Editor, load: NodeId, block: BlockIndex, memory: Memory) {
        let place = (editor.input(load, 0), editor.ty(load));
        match self.accesses.get(&place, block) {
            Some((earlier, then)) if then == memory => {
                let value = if editor.op(earlier) == Op::Store { editor.input(earlier, 0) } else { earlier.into() };
                let reason = because!("{} is {}: nothing has written to memory since {}", load, value, earlier);
                return editor.rewrite(load, reason).replace(load, value);
            }
            Some((earlier, _)) if editor.op(memory.0) == Op::Block => {
                editor.note(
                    load,
                    because!("{} cannot reuse {}: another path into {} may write there", load, earlier, memory.0),
                );
            }
            Some((earlier, _)) => {
                editor.note(load, because!("{} cannot reuse {}: {} may have written there", load, earlier, memory.0));
            }
            None => {}
        }
        self.accesses.insert(place, block, (load, memory));
    }
}

/// A table whose entries are seen only from blocks that theirs dominates. Blocks come in the dominator tree's preorder.
struct Scoped<'a, K, V> {
    dominators: &'a Dominators,
    entries: Map<K, SmallVec<[(BlockIndex, V); 1]>>,
}

impl<'a, K: Eq + Hash, V: Copy> Scoped<'a, K, V> {
    fn new(dominators: &'a Dominators) -> Self {
        Scoped { dominators, entries: Map::default() }
    }

    fn insert(&mut self, key: K, block: BlockIndex, value: V) {
        self.entries.entry(key).or_default().push((block, value));
    }

    fn get(&mut self, key: &K, block: BlockIndex) -> Option<V> {
        let stack = self.entries.get_mut(key)?;
        // The walk never returns to a subtree that it has left.
        while !self.dominators.dominates(stack.last()?.0, block) {
            stack.pop();
        }
        stack.last().map(|&(_, value)| value)
    }
}
