//! Turns a scalar or vector into the words, floats or doubles in which it crosses a call, and back. No bit changes,
//! except that a narrow integer is extended to fill its words.

use super::convention::Member;
use super::{emit, resize};
use crate::ir::{Const, Editor, Extension, NewNode, NodeId, Op, Place, Rewrite, Type, TypeKind, Value};

/// The types that conversions need, which cannot be interned during a rewrite.
#[derive(Clone, Copy)]
pub struct Converter {
    two_words: Type,
    two_doubles: Type,
    /// New nodes go before this one.
    before: NodeId,
}

impl Converter {
    pub fn new(editor: &mut Editor, before: NodeId) -> Converter {
        let two_words = editor.intern_type(TypeKind::Results(vec![Type::I32; 2]));
        let two_doubles = editor.intern_type(TypeKind::Vector { element: Type::DOUBLE, length: 2 });
        Converter { two_words, two_doubles, before }
    }

    /// One part for each location of `member`.
    pub fn split(self, rewrite: &mut Rewrite, value: Value, member: &Member, extension: Extension) -> Vec<Value> {
        let extend = if extension == Extension::Sign { Op::SExt } else { Op::ZExt };
        let wholes = match member.ty.int_bits() {
            Some(bits) => vec![resize(rewrite, self.before, value, Type::int(bits.next_multiple_of(32)), extend)],
            None if member.ty.is_scalar() => vec![value],
            None if rewrite.types().bits(member.ty) == 64 => vec![self.bitcast(rewrite, value, Type::DOUBLE)],
            None => {
                let both = self.bitcast(rewrite, value, self.two_doubles);
                let half = |index| NewNode::binary(Op::ExtractElement, Type::DOUBLE, both, Value::i32(index));
                (0..2).map(|index| emit(rewrite, self.before, half(index))).collect()
            }
        };
        let parts = |whole: Value| match (rewrite.value_type(whole), whole.unsigned()) {
            (ty, _) if ty == member.unit => vec![whole],
            (Type::FLOAT, _) => vec![self.bitcast(rewrite, whole, Type::I32)],
            (_, Some(bits)) => vec![Value::i32(bits as i32), Value::i32((bits >> 32) as i32)],
            _ => {
                let split = NewNode::new(Op::DagSplit, self.two_words).operand(whole);
                let words = rewrite.create(Place::Before(self.before), split);
                rewrite.results(words).collect()
            }
        };
        wholes.into_iter().flat_map(parts).collect()
    }

    /// The value of `member` that `parts` hold.
    pub fn join(self, rewrite: &mut Rewrite, parts: &[Value], member: &Member) -> Value {
        let whole_type = match member.ty.int_bits() {
            Some(bits) => Type::int(bits.next_multiple_of(32)),
            None if member.ty.is_scalar() => member.ty,
            None => Type::DOUBLE,
        };
        let wholes: Vec<Value> = match whole_type {
            _ if whole_type == member.unit => parts.to_vec(),
            Type::FLOAT => vec![self.bitcast(rewrite, parts[0], Type::FLOAT)],
            _ => {
                let pair = |words: &[Value]| NewNode::binary(Op::DagPair, whole_type, words[0], words[1]);
                parts.chunks(2).map(|words| emit(rewrite, self.before, pair(words))).collect()
            }
        };
        match wholes[..] {
            [whole] if member.ty.is_int() => resize(rewrite, self.before, whole, member.ty, Op::ZExt),
            [whole] => self.bitcast(rewrite, whole, member.ty),
            _ => {
                let empty = Const::Undef(self.two_doubles).into();
                let both = (0..).zip(wholes).fold(empty, |vector: Value, (index, half)| {
                    let insert = NewNode::new(Op::InsertElement, self.two_doubles);
                    emit(rewrite, self.before, insert.operands([vector, half, Value::i32(index)]))
                });
                self.bitcast(rewrite, both, member.ty)
            }
        }
    }

    fn bitcast(self, rewrite: &mut Rewrite, value: Value, ty: Type) -> Value {
        match rewrite.value_type(value) == ty {
            true => value,
            false => emit(rewrite, self.before, NewNode::new(Op::Bitcast, ty).operand(value)),
        }
    }
}
