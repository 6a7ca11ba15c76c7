//! Copies a turn of a loop, or the start of one, and folds what is known in that turn as it goes. It never makes the
//! blocks that the turn does not reach, and runs blocks together where a branch has gone.

use indexmap::IndexMap;
use smallvec::SmallVec;

use crate::analysis::SimpleLoop;
use crate::ir::{Const, Editor, Flags, Graph, Map, NewNode, NodeId, Op, Place, Reason, Set, Value, eval};
use crate::passes::cloning::Copies;
use crate::passes::edges::{PhiInput, phi_inputs_from};

pub struct Copier<'a> {
    /// The header first, each before its successors, with no cycle but through the header.
    blocks: &'a [NodeId],
    is_copied: Set<NodeId>,
    copies: Copies,
    /// For each block that the copy has reached but not yet copied, the block where its instructions will go.
    reached: Map<NodeId, NodeId>,
    /// For each phi of those blocks, the inputs of its copy.
    arrivals: Map<NodeId, SmallVec<[(Value, NodeId); 2]>>,
    newest_block: NodeId,
}

impl<'a> Copier<'a> {
    /// The first copy goes at the end of `start`, which has no terminator. There each phi of the header is `first(phi)`.
    pub fn new(graph: &Graph, blocks: &'a [NodeId], start: NodeId, first: impl Fn(NodeId) -> Value) -> Copier<'a> {
        Copier {
            blocks,
            is_copied: blocks.iter().copied().collect(),
            copies: Copies::default(),
            reached: Map::from_iter([(blocks[0], start)]),
            arrivals: graph.phis(blocks[0]).map(|phi| (phi, [(first(phi), start)].into_iter().collect())).collect(),
            newest_block: start,
        }
    }

    /// Cuts the way into a loop, so that the copies can take its place.
    #[track_caller]
    pub fn instead_of_entering(editor: &mut Editor, it: &SimpleLoop, blocks: &'a [NodeId], reason: Reason) -> Self {
        let copier = Copier::new(editor, blocks, it.preheader, |phi| it.initial(editor, phi));
        let inputs: Vec<PhiInput> = phi_inputs_from(editor, it.preheader).collect();
        let jump = editor.terminator(it.preheader).expect("a preheader jumps to its loop");
        let mut rewrite = editor.rewrite(it.header, reason);
        inputs.into_iter().for_each(|input| rewrite.remove_pair(input.phi, input.index));
        rewrite.erase(jump);
        copier
    }

    /// Makes the next copy. `known` is a block with the successor that it takes this time. A phi of a block that is not
    /// copied gets an input for each new edge.
    #[track_caller]
    pub fn copy(&mut self, editor: &mut Editor, known: Option<(NodeId, NodeId)>, why: impl Fn(NodeId) -> Reason) {
        let needless = known.and_then(|known| editor.made_by(editor.condition(editor.terminator(known.0)?)?, Op::ICmp));
        let needless = needless.filter(|&compare| editor.has_one_use(compare));
        for &block in self.blocks {
            let Some(into) = self.reached.remove(&block) else { continue };
            for node in editor.instructions(block).collect::<Vec<_>>() {
                if editor.op(node).is_terminator() {
                    let target = known.filter(|known| known.0 == block).map(|known| known.1);
                    self.copy_terminator(editor, node, into, target, why(node));
                } else if Some(node) != needless {
                    self.copy_instruction(editor, node, into, why(node));
                }
            }
        }
    }

    #[track_caller]
    fn copy_instruction(&mut self, editor: &mut Editor, node: NodeId, into: NodeId, reason: Reason) {
        let mut new = NewNode::like(editor.traits(node));
        if let Some(inputs) = self.arrivals.remove(&node) {
            if inputs.iter().all(|input| input.0 == inputs[0].0) {
                return self.copies.substitute(node, inputs[0].0);
            }
            new = new.operands(inputs.into_iter().flat_map(|(value, from)| [value, from.into()]));
        } else {
            let inputs: SmallVec<[Value; 4]> = editor.inputs(node).map(|input| self.value(input)).collect();
            if let Some(constant) = fold(editor, node, &inputs) {
                return self.copies.substitute(node, constant.into());
            }
            new = join_steps(editor, node, &inputs).unwrap_or_else(|| new.operands(inputs));
        }
        let copy = editor.rewrite(node, reason).create(Place::EndOf(into), new.named_after(node));
        self.copies.substitute(node, copy.into());
    }

    #[track_caller]
    fn copy_terminator(&mut self, editor: &mut Editor, node: NodeId, into: NodeId, known: Option<NodeId>, why: Reason) {
        let block = editor.block_of(node);
        let only_target = known.or_else(|| match editor.condition(node) {
            Some(condition) => {
                let constant = self.value(condition).constant().filter(|constant| constant.bits().is_some());
                constant.map(|constant| editor.target_for(node, constant))
            }
            None => editor.successors(block).next(),
        });
        let mut inputs: Vec<PhiInput> = phi_inputs_from(editor, block).collect();
        if let Some(target) = only_target {
            let taken = inputs.into_iter().filter(|input| editor.block_of(input.phi) == target);
            inputs = taken.map(|input| (input.phi, input)).collect::<IndexMap<_, _>>().into_values().collect();
        }

        let mut rewrite = editor.rewrite(node, why);
        for PhiInput { phi, value, .. } in inputs {
            let value = self.value(value);
            if self.is_copied.contains(&rewrite.block_of(phi)) {
                self.arrivals.entry(phi).or_default().push((value, into));
            } else {
                rewrite.add_incoming(phi, value, into);
            }
        }
        let has_one_way_in = |target| target == self.blocks[0] || rewrite.incoming_edges(target).nth(1).is_none();
        if let Some(target) = only_target.filter(|&it| self.is_copied.contains(&it) && has_one_way_in(it)) {
            self.reached.insert(target, into);
            return;
        }
        let (new, mut operands) = match only_target {
            Some(target) => (NewNode::new(Op::Br, rewrite.ty(node)), vec![target.into()]),
            None => (NewNode::like(rewrite.traits(node)), rewrite.inputs(node).map(|it| self.value(it)).collect()),
        };
        for operand in &mut operands {
            let Some(target) = operand.node().filter(|target| self.is_copied.contains(target)) else { continue };
            *operand = Value::Node(*self.reached.entry(target).or_insert_with(|| {
                let copy = NewNode::block().named_after(target);
                self.newest_block = rewrite.create(Place::After(self.newest_block), copy);
                self.newest_block
            }));
        }
        rewrite.create(Place::EndOf(into), new.operands(operands));
    }

    /// Where the next copy would go, if the last one has reached the back edge. It has no terminator yet.
    pub fn open_block(&self) -> Option<NodeId> {
        self.reached.get(&self.blocks[0]).copied()
    }

    /// Lets `value` stand for an invariant in the copies.
    pub fn assume(&mut self, invariant: NodeId, value: Value) {
        self.copies.substitute(invariant, value);
    }

    /// What stands for `original` in the latest copy.
    pub fn value(&self, original: Value) -> Value {
        self.copies.value(original)
    }
}

/// Whether a second `node` would do what the first does.
pub fn can_copy(graph: &Graph, node: NodeId) -> bool {
    !graph.op(node).is_opaque() && graph.op(node) != Op::Alloca
}

fn fold(graph: &Graph, node: NodeId, inputs: &[Value]) -> Option<Const> {
    let constants: SmallVec<[Const; 4]> = inputs.iter().map(|input| input.constant()).collect::<Option<_>>()?;
    eval::fold(graph.op(node), graph.detail(node), graph.ty(node), &constants)
}

/// `(i + 1) + 1` is `i + 2`, and likewise for a pointer, so that no turn waits for the counter of the one before.
fn join_steps(graph: &Graph, node: NodeId, inputs: &[Value]) -> Option<NewNode<'static>> {
    let (op, &[stepped, second]) = (graph.op(node), inputs) else { return None };
    let earlier = graph.made_by(stepped, op).filter(|_| matches!(op, Op::Add | Op::GetElementPtr))?;
    if graph.operand_count(earlier) != 2 || graph.detail(earlier) != graph.detail(node) {
        return None;
    }
    let sum = graph.input(earlier, 1).signed()?.checked_add(second.signed()?)?;
    let both = Some(Value::int(graph.value_type(second), sum)).filter(|both| both.signed() == Some(sum))?;
    let flags = graph.flags(node) & graph.flags(earlier) & (Flags::INBOUNDS | Flags::NSW);
    Some(NewNode::binary(op, graph.ty(node), graph.input(earlier, 0), both).detail(graph.detail(node)).flags(flags))
}
