//! Gives each piece a slot, and rewrites each access as loads and stores of those. An access of several pieces shifts
//! them into or out of an integer, the first piece lowest.

use std::ops::Range;

use super::partition::{Piece, within};
use super::survey::{Kind, Path, Slice, Survey};
use crate::analysis::alias::{Address, Transfer, fixed_size};
use crate::ir::{Const, Detail, Editor, NewNode, NodeId, Op, Place, Rewrite, Type, Value, because};

/// Gives the new slots.
pub fn split(editor: &mut Editor, alloca: NodeId, found: &Survey, pieces: &[Piece]) -> Vec<NodeId> {
    let stem = if editor.traits(alloca).name.is_number() { "piece".to_owned() } else { editor.name(alloca) };
    let reason = because!("{} is only accessed at constant offsets, so each part that is read gets a slot", alloca);
    let mut rewrite = editor.rewrite(alloca, reason);
    let new_slot = |piece: &Piece| {
        let name = format!("{stem}.at{}", piece.bytes.start);
        let slot = NewNode::new(Op::Alloca, Type::PTR).detail(Detail::Type(piece.ty)).named(&name);
        rewrite.create(Place::Before(alloca), slot)
    };
    let slots: Vec<NodeId> = pieces.iter().map(new_slot).collect();
    drop(rewrite);

    let mut accesses: Vec<&[Slice]> = found.slices.chunk_by(|one, next| one.node == next.node).collect();
    accesses.sort_by_key(|slices| slices[0].node);
    for slices in accesses {
        let (node, start) = (slices[0].node, slices[0].bytes.start);
        let reason = match slices.iter().all(|slice| within(pieces, &slice.bytes).is_empty()) {
            true => because!("nothing reads what {} writes at byte {} of {}", node, start, alloca),
            false => because!("{} is at byte {} of {}, so it uses the slots for that part", node, start, alloca),
        };
        Splitter { rewrite: editor.rewrite(node, reason), node, pieces, slots: &slots }.access(slices);
    }

    let mut rewrite = editor.rewrite(alloca, because!("nothing accesses {} as a whole any more", alloca));
    found.pointers.iter().rev().for_each(|&pointer| rewrite.erase(pointer));
    rewrite.erase(alloca);
    slots
}

/// The rewrite of one access, `node`.
struct Splitter<'a, 'e, 'g> {
    rewrite: Rewrite<'e, 'g>,
    node: NodeId,
    pieces: &'a [Piece],
    slots: &'a [NodeId],
}

impl Splitter<'_, '_, '_> {
    fn access(mut self, slices: &[Slice]) {
        let (node, ty) = (self.node, self.rewrite.ty(self.node));
        let mut loaded: Value = Const::Undef(ty).into();
        for Slice { bytes, kind, .. } in slices {
            match kind {
                Kind::Load(ty, path) if path.is_empty() => loaded = self.load(bytes, *ty),
                Kind::Load(member, path) => {
                    let member = self.load(bytes, *member);
                    loaded = self.emit(NewNode::binary(Op::InsertValue, ty, loaded, member).operands(indices(path)));
                }
                Kind::Store(member, path) => {
                    let mut value = self.rewrite.input(node, 0);
                    if !path.is_empty() {
                        value =
                            self.emit(NewNode::new(Op::ExtractValue, *member).operand(value).operands(indices(path)));
                    }
                    self.store(bytes, value);
                }
                Kind::Fill => self.fill(bytes),
                Kind::CopyIn => self.copy(bytes, true),
                Kind::CopyOut => self.copy(bytes, false),
            }
        }
        if self.rewrite.op(node) == Op::Load { self.rewrite.replace(node, loaded) } else { self.rewrite.erase(node) }
    }

    fn load(&mut self, bytes: &Range<u64>, ty: Type) -> Value {
        let mut whole = None;
        for index in within(self.pieces, bytes) {
            let (piece, load) = (&self.pieces[index], NewNode::new(Op::Load, self.pieces[index].ty));
            let mut part = self.emit(load.operand(self.slots[index]).named_after(self.node));
            if piece.bytes == *bytes {
                return self.convert(part, ty);
            }
            let wide = integer_for(bytes);
            part = self.convert(part, wide);
            part = self.shift(Op::Shl, part, piece.bytes.start - bytes.start);
            whole = Some(whole.map_or(part, |lower| self.emit(NewNode::binary(Op::Or, wide, lower, part))));
        }
        self.convert(whole.expect("what is loaded has pieces"), ty)
    }

    fn store(&mut self, bytes: &Range<u64>, mut value: Value) {
        for index in within(self.pieces, bytes) {
            let piece = &self.pieces[index];
            if piece.bytes != *bytes {
                value = self.convert(value, integer_for(bytes));
            }
            let part = self.shift(Op::LShr, value, piece.bytes.start - bytes.start);
            let part = self.convert(part, piece.ty);
            self.emit(NewNode::store(part, self.slots[index]));
        }
    }

    fn fill(&mut self, bytes: &Range<u64>) {
        let memset = Transfer::of(&self.rewrite, self.node).expect("a fill is a memset");
        for piece in &self.pieces[within(self.pieces, bytes)] {
            let as_integer = || memset.filling(&self.rewrite, integer_for(&piece.bytes));
            let value = memset.filling(&self.rewrite, piece.ty).or_else(as_integer).expect("its byte is constant");
            self.store(&piece.bytes, value.into());
        }
    }

    fn copy(&mut self, bytes: &Range<u64>, is_inwards: bool) {
        let other = self.rewrite.input(self.node, if is_inwards { 2 } else { 1 });
        let known = self.rewrite.traits(self.node).align().unwrap_or(1).max(self.alignment(other));
        for index in within(self.pieces, bytes) {
            let (ty, slot, offset) =
                (self.pieces[index].ty, self.slots[index], self.pieces[index].bytes.start - bytes.start);
            let step = NewNode::binary(Op::GetElementPtr, Type::PTR, other, Value::i32(offset as i32));
            let pointer = if offset == 0 { other } else { self.emit(step.detail(Detail::Type(Type::I8))) };
            let align = Some(1 << (known | offset).trailing_zeros()).filter(|&it| it < self.rewrite.types().align(ty));
            if is_inwards {
                let value = self.emit(NewNode::new(Op::Load, ty).operand(pointer).aligned(align));
                self.emit(NewNode::store(value, slot));
            } else {
                let value = self.emit(NewNode::new(Op::Load, ty).operand(slot));
                self.emit(NewNode::store(value, pointer).aligned(align));
            }
        }
    }

    /// What the object that `pointer` is in shows of its alignment.
    fn alignment(&self, pointer: Value) -> u64 {
        let (graph, address) = (&*self.rewrite, Address::of(&self.rewrite, pointer));
        let object = address.base.node().filter(|&it| address.is_fixed() && fixed_size(graph, it).is_some());
        let declared =
            object.and_then(|it| graph.traits(it).align().or(Some(graph.types().align(graph.detail_type(it)?))));
        1 << (declared.unwrap_or(1) | address.offset as u64).trailing_zeros()
    }

    /// The same bits as another type, cut short or with zeros above.
    fn convert(&mut self, mut value: Value, to: Type) -> Value {
        let from = self.rewrite.value_type(value);
        if from == to {
            return value;
        }
        let [from_bits, to_bits] = [from, to].map(|ty| self.rewrite.types().bits(ty) as u32);
        let steps = [
            (!from.is_int(), if from == Type::PTR { Op::PtrToInt } else { Op::Bitcast }, Type::int(from_bits)),
            (from_bits != to_bits, if from_bits < to_bits { Op::ZExt } else { Op::Trunc }, Type::int(to_bits)),
            (!to.is_int(), if to == Type::PTR { Op::IntToPtr } else { Op::Bitcast }, to),
        ];
        for (_, op, ty) in steps.into_iter().filter(|&(is_needed, ..)| is_needed) {
            value = self.emit(NewNode::new(op, ty).operand(value));
        }
        value
    }

    fn shift(&mut self, op: Op, value: Value, bytes: u64) -> Value {
        let ty = self.rewrite.value_type(value);
        if bytes == 0 { value } else { self.emit(NewNode::binary(op, ty, value, Value::int(ty, 8 * bytes as i64))) }
    }

    fn emit(&mut self, new: NewNode) -> Value {
        self.rewrite.create(Place::Before(self.node), new).into()
    }
}

fn integer_for(bytes: &Range<u64>) -> Type {
    Type::int(8 * (bytes.end - bytes.start) as u32)
}

fn indices(path: &Path) -> impl Iterator<Item = Value> + '_ {
    path.iter().map(|&index| Value::i32(index as i32))
}
