//! Does the work of `llvm.memcpy`, `llvm.memmove` and `llvm.memset` in place, where a call would cost more than the
//! work: a few loads and stores for a short constant length, a loop for a middling one. The rest stay calls.

use crate::analysis::Analyses;
use crate::ir::{
    Detail, Editor, Flags, Graph, IntPredicate, Intrinsic, NewNode, NodeId, Op, Place, Rewrite, Type, Value, because,
};

const WORD: u64 = 4;
/// A `memmove` holds all that it moves in registers at once, so this is about as many as are free.
const MOST_MOVES: u64 = 8;
/// Beyond this many turns of a loop, the library's wider moves repay the call.
const MOST_TURNS: u64 = 32;

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let transfers: Vec<Transfer> = editor.body(analyses.function()).filter_map(|it| Transfer::of(editor, it)).collect();
    // A loop moves the rest of its block to a new one. Going backwards, nothing is moved twice.
    for transfer in transfers.into_iter().rev() {
        let Transfer { call, intrinsic, unit, .. } = transfer;
        let Some(length) = editor.input(call, 3).unsigned() else {
            editor.note(call, because!("the length is not a constant, so {} stays a call", call));
            continue;
        };
        if length / unit + u64::from((length % unit).count_ones()) <= MOST_MOVES {
            let reason = because!("{} is of only {} bytes, so it becomes moves of up to {} each", call, length, unit);
            let mut rewrite = editor.rewrite(call, reason);
            transfer.straight(&mut rewrite, 0, length);
            rewrite.erase(call);
        } else if unit < WORD {
            editor.note(call, because!("its addresses may not be aligned to a word, so {} stays a call", call));
        } else if length / unit > MOST_TURNS {
            editor.note(call, because!("the library is faster at {} bytes, so {} stays a call", length, call));
        } else if intrinsic == Intrinsic::Memmove {
            editor.note(call, because!("only at run time is it known which way to copy, so {} stays a call", call));
        } else {
            let reason = because!("{} is of {} bytes, so it becomes a loop that moves {} a turn", call, length, unit);
            let mut rewrite = editor.rewrite(call, reason);
            transfer.looped(&mut rewrite, length - length % unit);
            transfer.straight(&mut rewrite, length - length % unit, length);
            rewrite.erase(call);
        }
    }
}

#[derive(Clone, Copy)]
struct Transfer {
    call: NodeId,
    intrinsic: Intrinsic,
    /// The most bytes that one aligned load or store can move.
    unit: u64,
    flags: Flags,
}

impl Transfer {
    fn of(graph: &Graph, call: NodeId) -> Option<Transfer> {
        let intrinsic = graph.intrinsic(call)?;
        let pointers = match intrinsic {
            Intrinsic::Memset => 1..2,
            Intrinsic::Memcpy | Intrinsic::Memmove => 1..3,
            _ => return None,
        };
        let known = pointers.map(|index| alignment(graph, graph.input(call, index))).min()?;
        let unit = known.max(graph.traits(call).align().unwrap_or(1)).min(WORD);
        let flags = if graph.input(call, 4).unsigned() == Some(0) { Flags::empty() } else { Flags::VOLATILE };
        Some(Transfer { call, intrinsic, unit, flags })
    }

    /// Moves the bytes from `start` to `end`. All loads come first, so the two areas may overlap.
    fn straight(self, rewrite: &mut Rewrite, start: u64, end: u64) {
        let (place, mut offset, mut pieces) = (Place::Before(self.call), start, Vec::new());
        let mut word = None;
        while offset < end {
            let bytes = self.unit.min(1 << (end - offset).ilog2());
            let at = Value::i32(offset as i32);
            let value = match self.intrinsic {
                Intrinsic::Memset if bytes == self.unit => {
                    *word.get_or_insert_with(|| self.fill(rewrite, place, bytes))
                }
                Intrinsic::Memset => self.fill(rewrite, place, bytes),
                _ => self.load(rewrite, place, at, bytes),
            };
            pieces.push((value, at, bytes));
            offset += bytes;
        }
        pieces.into_iter().for_each(|(value, at, bytes)| self.store(rewrite, place, value, at, bytes));
    }

    /// Moves the first `length` bytes in a loop, and leaves the call at the top of the block that follows it.
    fn looped(self, rewrite: &mut Rewrite, length: u64) {
        let before = rewrite.block_of(self.call);
        let body = rewrite.create(Place::After(before), NewNode::block().named(self.intrinsic.name()));
        let after = rewrite.create(Place::After(body), NewNode::block().named_after(before));
        // An `alloca` of a fixed size must stay where it is, to remain a plain slot of the frame.
        let is_slot = |it: NodeId| rewrite.op(it) == Op::Alloca && rewrite.inputs(it).all(|it| it.node().is_none());
        let rest = std::iter::successors(Some(self.call), |&node| rewrite.next(node)).filter(|&node| !is_slot(node));
        rest.collect::<Vec<_>>().into_iter().for_each(|node| rewrite.move_to(node, Place::EndOf(after)));
        rewrite.replace_uses_if(before.into(), after.into(), |graph, it| graph.op(it.user) == Op::Phi);

        let fill = (self.intrinsic == Intrinsic::Memset).then(|| self.fill(rewrite, Place::EndOf(before), self.unit));
        rewrite.create(Place::EndOf(before), NewNode::jump(body));
        let place = Place::EndOf(body);
        let at = rewrite.create(place, NewNode::new(Op::Phi, Type::I32).named("at"));
        let value = fill.unwrap_or_else(|| self.load(rewrite, place, at.into(), self.unit));
        self.store(rewrite, place, value, at.into(), self.unit);
        let next = NewNode::binary(Op::Add, Type::I32, at, Value::i32(self.unit as i32));
        let next = rewrite.create(place, next.named_after(at));
        let more = rewrite.create(place, NewNode::icmp(IntPredicate::Ne, next, Value::i32(length as i32)));
        rewrite.create(place, NewNode::branch(more, body, after));
        rewrite.add_incoming(at, Value::i32(0), before);
        rewrite.add_incoming(at, next.into(), body);
    }

    /// The byte of a `memset`, repeated to fill `bytes`.
    fn fill(self, rewrite: &mut Rewrite, place: Place, bytes: u64) -> Value {
        const ONES: i64 = 0x0101_0101;
        let (byte, ty) = (rewrite.input(self.call, 2), Type::int(8 * bytes as u32));
        match byte.unsigned() {
            Some(byte) => Value::int(ty, byte as i64 * ONES),
            None if bytes == 1 => byte,
            None => {
                let wide = rewrite.create(place, NewNode::new(Op::ZExt, ty).operand(byte));
                rewrite.create(place, NewNode::binary(Op::Mul, ty, wide, Value::int(ty, ONES))).into()
            }
        }
    }

    fn load(self, rewrite: &mut Rewrite, place: Place, at: Value, bytes: u64) -> Value {
        let load = NewNode::new(Op::Load, Type::int(8 * bytes as u32)).operand(self.address(rewrite, place, 2, at));
        rewrite.create(place, load.flags(self.flags).aligned(Some(bytes))).into()
    }

    fn store(self, rewrite: &mut Rewrite, place: Place, value: Value, at: Value, bytes: u64) {
        let store = NewNode::store(value, self.address(rewrite, place, 1, at));
        rewrite.create(place, store.flags(self.flags).aligned(Some(bytes)));
    }

    fn address(self, rewrite: &mut Rewrite, place: Place, operand: usize, at: Value) -> Value {
        let base = rewrite.input(self.call, operand);
        if at == Value::i32(0) {
            return base;
        }
        let address = NewNode::binary(Op::GetElementPtr, Type::PTR, base, at).detail(Detail::Type(Type::I8));
        rewrite.create(place, address).into()
    }
}

/// What `pointer` is known to be a multiple of, from what it points at.
fn alignment(graph: &Graph, pointer: Value) -> u64 {
    let object = match pointer {
        Value::Node(node) if matches!(graph.op(node), Op::Alloca | Op::Global) => node,
        _ => return 1,
    };
    graph.traits(object).align().or(graph.detail_type(object).map(|ty| graph.types().align(ty))).unwrap_or(1)
}
