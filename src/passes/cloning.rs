//! Copies instructions and blocks, for the passes that duplicate code. Each copy descends from its own original, so it
//! keeps that one's line of the source.

use crate::ir::{Editor, Map, NewNode, NodeId, Place, Reason, Rewrite, Value};

/// What stands for each original in the copy. Anything else stands for itself.
#[derive(Default)]
pub struct Copies {
    values: Map<NodeId, Value>,
}

impl Copies {
    /// Lets `value` stand for `original`, which then is not copied: an argument, say, or a phi whose input is known.
    pub fn substitute(&mut self, original: NodeId, value: Value) {
        self.values.insert(original, value);
    }

    pub fn value(&self, original: Value) -> Value {
        original.node().and_then(|node| self.values.get(&node)).copied().unwrap_or(original)
    }

    pub fn block(&self, original: NodeId) -> NodeId {
        self.value(original.into()).node().expect("a block stands for a block")
    }

    /// Copies one instruction, whose operands have been copied already if they are to be.
    pub fn instruction(&mut self, rewrite: &mut Rewrite, original: NodeId, place: Place) -> NodeId {
        let inputs = rewrite.inputs(original).map(|input| self.value(input));
        let new = NewNode::like(rewrite.traits(original)).operands(inputs).named_after(original);
        let copy = rewrite.create(place, new);
        self.values.insert(original, copy.into());
        copy
    }

    /// Copies `blocks`, in that order, to follow the block `after`. Edges between them lead to the copies; the caller
    /// mends the phis of edges that enter or leave them. `why` gives the reason for the copy of a block or instruction.
    #[track_caller]
    pub fn blocks(
        &mut self,
        editor: &mut Editor,
        blocks: &[NodeId],
        mut after: NodeId,
        why: impl Fn(NodeId) -> Reason,
    ) {
        let mut originals = Vec::new();
        for &block in blocks {
            originals.extend(editor.instructions(block).filter(|node| !self.values.contains_key(node)));
            after = editor.rewrite(block, why(block)).create(Place::After(after), NewNode::block().named_after(block));
            self.values.insert(block, after.into());
        }
        // An operand that has no copy yet may get one: a phi's, or any whose block comes later in the order.
        let mut early = Vec::new();
        for original in originals {
            let is_pending = |input: Value| {
                input.node().is_some_and(|node| editor.op(node).is_instruction() && !self.values.contains_key(&node))
            };
            let pending = editor.inputs(original).enumerate().filter(|&(_, input)| is_pending(input));
            early.extend(pending.map(|(index, _)| (original, index)));
            let place = Place::EndOf(self.block(editor.block_of(original)));
            self.instruction(&mut editor.rewrite(original, why(original)), original, place);
        }
        for (original, index) in early {
            let copy = editor.made_by(self.value(original.into()), editor.op(original)).expect("it has been copied");
            let input = self.value(editor.input(original, index));
            editor.rewrite(original, why(original)).set_input(copy, index, input);
        }
    }
}
