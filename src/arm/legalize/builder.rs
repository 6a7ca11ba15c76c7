//! Makes the nodes that take the place of one node, the *root*. It folds as it goes, so that a general recipe leaves
//! no needless node where an operand is a constant.

use std::ops::Deref;

use super::is_glue;
use crate::arm::dag_combine::{offset_of, simplify};
use crate::arm::target::Action;
use crate::ir::{
    Const, Detail, Editor, Flags, Graph, IntPredicate, Intrinsic, Map, NewNode, NodeId, Op, Place, Reason, Rewrite,
    Type, TypeKind, Value,
};

pub struct Builder<'e, 'g> {
    pub rewrite: Rewrite<'e, 'g>,
    pub root: NodeId,
    pub action: Action,
    /// The root's operands and result type, as they were.
    pub args: Vec<Value>,
    pub result: Type,
    /// The type of a node that gives a low and a high word.
    pub two_words: Type,
    /// New nodes go before this one.
    anchor: NodeId,
    last_phi: Option<NodeId>,
    last_access: Option<NodeId>,
    made: Made,
}

/// The nodes that may need legalising in their turn, each after its operands.
#[derive(Default)]
pub struct Made {
    pub here: Vec<NodeId>,
    /// At the ends of a phi's predecessors.
    pub on_edges: Vec<NodeId>,
}

impl Deref for Builder<'_, '_> {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        &self.rewrite
    }
}

impl<'e, 'g> Builder<'e, 'g> {
    /// If `root` is a phi, `last_phi` is the last of its block.
    pub fn new(
        editor: &'e mut Editor<'g>,
        root: NodeId,
        action: Action,
        why: Reason,
        last_phi: Option<NodeId>,
    ) -> Self {
        let two_words = editor.intern_type(TypeKind::Results(vec![Type::I32; 2]));
        let (args, result) = (editor.inputs(root).collect(), editor.ty(root));
        let (rewrite, made) = (editor.rewrite(root, why), Made::default());
        Builder { rewrite, root, action, args, result, two_words, anchor: root, last_phi, last_access: None, made }
    }

    /// Erases the glue that has lost its last user.
    pub fn finish(mut self) -> Made {
        let made = self.made.here.iter().copied();
        let mut suspects: Vec<NodeId> = self.args.iter().filter_map(|arg| arg.node()).chain(made).collect();
        while let Some(node) = suspects.pop() {
            if self.is_live(node) && is_glue(&self, node) && !self.is_used(node) {
                suspects.extend(self.inputs(node).filter_map(|input| input.node()));
                let heir = self.input(node, 0).node();
                self.rewrite.erase_for(node, heir);
            }
        }
        self.made
    }

    pub fn root_op(&self) -> Op {
        self.op(self.root)
    }

    pub fn root_intrinsic(&self) -> Option<Intrinsic> {
        intrinsic_of(self, self.root)
    }

    /// Gives the root's users `results`, and erases it. What waited for it now waits for the last load or store made.
    pub fn replace(&mut self, results: &[Value]) {
        for (index, &result) in results.iter().enumerate() {
            self.rewrite.replace_uses(Value::result(self.root, index), result);
        }
        if let Some(access) = self.last_access {
            self.rewrite.replace_uses(Value::Chain(self.root), Value::Chain(access));
        }
        let heir = results.first().map_or(self.last_access, |result| result.node());
        self.rewrite.erase_for(self.root, heir);
    }

    /// Keeps the root, which has been changed in place. New nodes go after it from now on.
    pub fn keep(&mut self) {
        self.made.here.push(self.root);
        self.anchor = self.next(self.root).unwrap_or(self.root);
    }

    pub fn create(&mut self, new: NewNode) -> NodeId {
        let node = self.rewrite.create(Place::Before(self.anchor), new);
        self.made.here.push(node);
        node
    }

    pub fn make(&mut self, op: Op, ty: Type, detail: Detail, inputs: &[Value]) -> Value {
        if let Some((simpler, _)) = simplify(self, op, ty, detail, inputs) {
            return simpler;
        }
        self.create(NewNode::new(op, ty).detail(detail).operands(inputs.iter().copied()).named_after(self.root)).into()
    }

    /// Once a `ptrtoint` is gone, a pointer may stand where a word is meant.
    fn number_type(&self, value: Value) -> Type {
        Some(self.value_type(value)).filter(|&ty| ty != Type::PTR).unwrap_or(Type::I32)
    }

    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        let inputs = if op.commutes() && left.constant().is_some() { [right, left] } else { [left, right] };
        self.make(op, self.number_type(left), Detail::None, &inputs)
    }

    pub fn with_constant(&mut self, op: Op, left: Value, right: impl Into<i64>) -> Value {
        self.binary(op, left, self.like(left, right.into()))
    }

    /// `number` in the type of `model`.
    pub fn like(&self, model: Value, number: i64) -> Value {
        Value::int(self.number_type(model), number)
    }

    pub fn width(&self, value: Value) -> u32 {
        self.number_type(value).int_bits().expect("an integer")
    }

    /// A word that is 0 or 1.
    pub fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.make(Op::ICmp, Type::I32, Detail::IntCompare(predicate), &[left, right])
    }

    pub fn compare_with(&mut self, predicate: IntPredicate, left: Value, right: i64) -> Value {
        self.compare(predicate, left, self.like(left, right))
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.make(Op::Select, self.value_type(if_true), Detail::None, &[condition, if_true, if_false])
    }

    pub fn unary(&mut self, intrinsic: Intrinsic, value: Value) -> Value {
        self.make(Op::DagIntrinsic, self.number_type(value), Detail::Intrinsic(intrinsic), &[value])
    }

    pub fn cast(&mut self, op: Op, value: Value, ty: Type) -> Value {
        if self.value_type(value) == ty { value } else { self.make(op, ty, Detail::None, &[value]) }
    }

    /// The integer `value` at the width of `ty`: truncated, or widened by `extend`.
    pub fn resize(&mut self, value: Value, ty: Type, extend: Op) -> Value {
        self.cast(if Some(self.width(value)) > ty.int_bits() { Op::Trunc } else { extend }, value, ty)
    }

    /// The glue for a promoted value. `NUW` says that the bits it cuts off are zeros, and `NSW` copies of the sign.
    pub fn narrowed(&mut self, wide: Value, ty: Type, known: Flags) -> Value {
        if wide.constant().is_some() || self.value_type(wide) == ty {
            return self.cast(Op::Trunc, wide, ty);
        }
        self.create(NewNode::new(Op::Trunc, ty).operand(wide).flags(known).named_after(self.root)).into()
    }

    /// The low and high words of an `i64` or a `double`.
    pub fn words(&mut self, value: Value) -> [Value; 2] {
        if let Some(constant) = value.constant() {
            let bits = constant.bits().unwrap_or(0);
            return [bits, bits >> 32].map(|word| Value::i32(word as i32));
        }
        if let Some(pair) = self.made_by(value, Op::DagPair) {
            return [0, 1].map(|index| self.as_word(self.input(pair, index)));
        }
        let split = self.create(NewNode::new(Op::DagSplit, self.two_words).operand(value).named_after(self.root));
        [0, 1].map(|index| Value::result(split, index))
    }

    fn as_word(&mut self, value: Value) -> Value {
        self.cast(Op::PtrToInt, value, Type::I32)
    }

    pub fn pair(&mut self, ty: Type, words: [Value; 2]) -> Value {
        self.make(Op::DagPair, ty, Detail::None, &words)
    }

    /// The elements of a vector.
    pub fn lanes(&mut self, vector: Value) -> Vec<Value> {
        let ty = self.value_type(vector);
        let (count, element) = (self.types().lanes(ty).expect("a vector") as usize, self.types().lane(ty));
        if let Some(constant) = vector.constant() {
            let given = self.elements(constant).iter().copied();
            return given.chain(std::iter::repeat(Const::zero(element))).take(count).map(Value::Const).collect();
        }
        if let Some(glue) = self.made_by(vector, Op::DagVector) {
            return self.inputs(glue).collect();
        }
        let extract = |index| self.make(Op::ExtractElement, element, Detail::None, &[vector, Value::i32(index)]);
        (0..count as i32).map(extract).collect()
    }

    /// Part of the root load: the `in_memory` that is `offset` bytes in, zero-extended to `ty`.
    pub fn load(&mut self, ty: Type, in_memory: Type, offset: u64) -> Value {
        let load = NewNode::new(Op::Load, ty).named_after(self.root);
        self.access(load, (in_memory != ty).then_some(in_memory), offset).into()
    }

    /// Part of the root store: `value`, cut to `in_memory`, goes `offset` bytes in.
    pub fn store(&mut self, value: Value, in_memory: Type, offset: u64) {
        let store = NewNode::new(Op::Store, Type::VOID).operand(value);
        self.access(store, (in_memory != self.value_type(value)).then_some(in_memory), offset);
    }

    /// The parts are chained one after another, in the root's place in the chain.
    fn access(&mut self, new: NewNode, narrower: Option<Type>, offset: u64) -> NodeId {
        let mut address = *self.args.last().expect("an access has an address");
        if offset != 0 {
            let (base, start) = offset_of(self, address).unwrap_or((address, 0));
            let offset = Value::i32((start as i32).wrapping_add(offset as i32));
            address = self.make(Op::Add, Type::PTR, Detail::None, &[base, offset]);
        }
        let chains: Vec<Value> = match self.last_access {
            Some(last) => vec![Value::Chain(last)],
            None => self.operands(self.root).map(|it| it.value).filter(|it| it.is_chain()).collect(),
        };
        let align = self.traits(self.root).align().map(|bytes| 1 << (bytes | offset).trailing_zeros());
        let new = new.operand(address).operands(chains).detail(narrower.map_or(Detail::None, Detail::Type));
        let access = self.create(new.flags(self.flags(self.root)).aligned(align));
        *self.last_access.insert(access)
    }

    /// Makes `count` phis of type `ty` for the root phi. `parts` takes each input apart, at the end of the block that
    /// it comes from. New nodes go after the block's phis from now on.
    pub fn phis(&mut self, ty: Type, count: usize, parts: impl Fn(&mut Self, Value) -> Vec<Value>) -> Vec<Value> {
        let incoming: Vec<(Value, NodeId)> = self.incoming(self.root).collect();
        let mut by_block: Map<NodeId, Vec<Value>> = Map::default();
        for &(value, from) in &incoming {
            self.anchor = self.terminator(from).expect("a predecessor has a terminator");
            by_block.entry(from).or_insert_with(|| parts(self, value));
        }
        self.made.on_edges = std::mem::take(&mut self.made.here);
        self.anchor = self.root;
        let phi = |index: usize| {
            let operands = incoming.iter().flat_map(|&(_, from)| [by_block[&from][index], from.into()]);
            self.create(NewNode::new(Op::Phi, ty).operands(operands).named_after(self.root)).into()
        };
        let phis = (0..count).map(phi).collect();
        self.anchor = self.last_phi.and_then(|last| self.next(last)).expect("a block goes on after its phis");
        phis
    }
}

pub fn intrinsic_of(graph: &Graph, node: NodeId) -> Option<Intrinsic> {
    match graph.detail(node) {
        Detail::Intrinsic(intrinsic) => Some(intrinsic),
        _ => None,
    }
}
