//! Turns what scalar evolution has found back into instructions, and folds constants as it goes. Nothing that it makes
//! promises `nsw` or `inbounds`: a sum may wrap on its way, and a pointer may lie outside its object.

use crate::analysis::evolution::{Count, Polynomial};
use crate::ir::{Detail, IntPredicate, NewNode, NodeId, Op, Place, Rewrite, Type, Value, eval};

pub struct Builder<'e, 'g> {
    pub rewrite: Rewrite<'e, 'g>,
    /// The instruction that new ones go before.
    before: NodeId,
    /// What they are called.
    name: &'static str,
}

impl<'e, 'g> Builder<'e, 'g> {
    pub fn before(rewrite: Rewrite<'e, 'g>, before: NodeId, name: &'static str) -> Self {
        Builder { rewrite, before, name }
    }

    pub fn at_end(rewrite: Rewrite<'e, 'g>, block: NodeId, name: &'static str) -> Self {
        let terminator = rewrite.terminator(block).expect("a block has a terminator");
        Builder::before(rewrite, terminator, name)
    }

    pub fn move_to_end(&mut self, block: NodeId, name: &'static str) {
        (self.before, self.name) = (self.rewrite.terminator(block).expect("a block has a terminator"), name);
    }

    pub fn finish(self) -> Rewrite<'e, 'g> {
        self.rewrite
    }

    pub fn create(&mut self, new: NewNode) -> Value {
        self.rewrite.create(Place::Before(self.before), new.named(self.name)).into()
    }

    pub fn binary(&mut self, op: Op, left: Value, right: Value) -> Value {
        let ty = self.rewrite.value_type(left);
        match (op, left.signed(), right.signed()) {
            (Op::Add | Op::Sub | Op::Shl | Op::LShr, _, Some(0)) => left,
            (Op::Add, Some(0), _) => right,
            _ => fold(op, Detail::None, ty, &[left, right])
                .unwrap_or_else(|| self.create(NewNode::binary(op, ty, left, right))),
        }
    }

    pub fn with_constant(&mut self, op: Op, left: Value, right: i64) -> Value {
        self.binary(op, left, Value::int(self.rewrite.value_type(left), right))
    }

    pub fn scale(&mut self, value: Value, by: i64) -> Value {
        match by > 0 && by.count_ones() == 1 {
            true => self.with_constant(Op::Shl, value, by.trailing_zeros().into()),
            false => self.with_constant(Op::Mul, value, by),
        }
    }

    pub fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let folded = fold(Op::ICmp, Detail::IntCompare(predicate), Type::I1, &[left, right]);
        folded.unwrap_or_else(|| self.create(NewNode::icmp(predicate, left, right)))
    }

    /// An unsigned number, in another integer type.
    pub fn resize(&mut self, value: Value, ty: Type) -> Value {
        let from = self.rewrite.value_type(value);
        if from == ty {
            return value;
        }
        let op = if from.int_bits() < ty.int_bits() { Op::ZExt } else { Op::Trunc };
        fold(op, Detail::None, ty, &[value]).unwrap_or_else(|| self.create(NewNode::new(op, ty).operand(value)))
    }

    /// Adds to an integer, or adds bytes to a pointer.
    pub fn advance(&mut self, value: Value, by: Value) -> Value {
        match self.rewrite.value_type(value) {
            Type::PTR if by.signed() == Some(0) => value,
            Type::PTR => self.element(Type::I8, value, by),
            _ => self.binary(Op::Add, value, by),
        }
    }

    pub fn element(&mut self, ty: Type, base: Value, index: Value) -> Value {
        self.create(NewNode::binary(Op::GetElementPtr, Type::PTR, base, index).detail(Detail::Type(ty)))
    }

    pub fn polynomial(&mut self, polynomial: &Polynomial) -> Value {
        let mut terms: Vec<_> = polynomial.terms.iter().collect();
        terms.sort_by_key(|term| term.coefficient < 0);
        let (mut base, mut sum) = (None, Value::int(polynomial.ty, 0));
        for term in terms {
            let first = Value::Node(term.factors[0]);
            if self.rewrite.value_type(first) == Type::PTR {
                base = Some(first);
                continue;
            }
            let product = term.factors[1..].iter().fold(first, |so_far, &it| self.binary(Op::Mul, so_far, it.into()));
            let scaled = self.scale(product, term.coefficient.wrapping_abs());
            sum = self.binary(if term.coefficient < 0 { Op::Sub } else { Op::Add }, sum, scaled);
        }
        sum = self.with_constant(Op::Add, sum, polynomial.constant);
        base.map_or(sum, |base| self.advance(base, sum))
    }

    /// The count, plus `extra`.
    pub fn count(&mut self, count: &Count, extra: i64) -> Value {
        if let Some(polynomial) = count.as_polynomial() {
            return self.polynomial(&polynomial.offset(extra));
        }
        let (distance, ty) = (self.polynomial(&count.distance), count.distance.ty);
        let mut quotient = match count.stride.is_power_of_two() {
            true => self.with_constant(Op::LShr, distance, count.stride.trailing_zeros().into()),
            false => self.with_constant(Op::UDiv, distance, count.stride as i64),
        };
        if let Some(relation) = &count.only_if {
            let (left, right) = (self.polynomial(&relation.left), self.polynomial(&relation.right));
            let holds = self.compare(relation.predicate, left, right);
            quotient = self.create(NewNode::new(Op::Select, ty).operands([holds, quotient, Value::int(ty, 0)]));
        }
        self.with_constant(Op::Add, quotient, extra)
    }
}

fn fold(op: Op, detail: Detail, ty: Type, inputs: &[Value]) -> Option<Value> {
    let constants: Vec<_> = inputs.iter().map(|input| input.constant()).collect::<Option<_>>()?;
    eval::fold(op, detail, ty, &constants).map(Value::from)
}
