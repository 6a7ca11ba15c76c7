//! What spilling means for the frame: slots are shared, and a large frame needs a scratch register.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::spill::{Home, slot_bytes};
use crate::arm::liveness::Point;
use crate::ir::{Detail, Editor, FrameArea, Graph, NodeId, Op, Type, because};

/// Linear scan, with slots for registers: a value takes over the slot of one that has died.
pub fn share(editor: &mut Editor, homes: &[Home]) {
    let span = |home: &Home| Some((home.live[0].start, home.live[home.live.len() - 1].end, home.slot?));
    let mut spans: Vec<(Point, Point, NodeId)> = homes.iter().filter_map(span).collect();
    spans.sort_unstable();
    let mut by_size: [BinaryHeap<Reverse<(Point, NodeId)>>; 2] = Default::default();
    for (start, end, mut slot) in spans {
        let is_double = matches!(editor.detail(slot), Detail::Slot(it) if it.size == slot_bytes(Type::DOUBLE));
        let taken = &mut by_size[usize::from(is_double)];
        if let Some(&Reverse((_, free))) = taken.peek().filter(|earliest| earliest.0.0 <= start) {
            let reason =
                because!("the value in {} is dead before {} is first written, so they share a slot", free, slot);
            editor.rewrite(slot, reason).replace(slot, free);
            slot = free;
            taken.pop();
        }
        taken.push(Reverse((end, slot)));
    }
}

/// Every instruction can encode a smaller offset than this; and most, four times as much if it is of whole words.
const BYTE_REACH: i64 = 256;
/// The most that saved registers, homes for r0 to r3 and alignment add to a frame.
const OVERHEAD: i64 = 10 * 4 + 8 * 8 + 16 + 16;

/// How many bytes of spill slots the frame can take before an offset into it may have to be built in the scratch
/// register. It is negative if one may already.
pub fn room_without_scratch(graph: &Graph, function: NodeId) -> i64 {
    let (mut reach, mut bytes, mut above, mut overhang) = (4 * BYTE_REACH, OVERHEAD, 0, 0);
    for slot in graph.locals(function) {
        let Detail::Slot(it) = graph.detail(slot) else { continue };
        let (size, start) = (i64::from(it.size), i64::from(it.offset));
        let align = graph.traits(slot).align().unwrap_or(1) as i64;
        match it.area {
            FrameArea::Unplaced => bytes += size + align - 1,
            FrameArea::Outgoing | FrameArea::Placed => bytes += start + size,
            FrameArea::Incoming | FrameArea::ArgumentList => above = above.max(start + size),
        }
        let is_aligned = if it.area == FrameArea::Unplaced { align >= 4 } else { start % 4 == 0 };
        for mention in graph.uses(slot) {
            let offset = graph.operands(mention.user).nth(mention.index + 1).and_then(|it| it.value.signed());
            let Some(offset @ 0..) = offset else { return -1 };
            overhang = overhang.max(offset - size);
            let is_in_words = is_aligned && offset % 4 == 0;
            reach = reach.min(match graph.op(mention.user) {
                Op::ArmLdr | Op::ArmStr | Op::ArmLdrb | Op::ArmStrb => reach,
                Op::ArmAdd | Op::ArmVldr | Op::ArmVstr if is_in_words => reach,
                Op::ArmVldr | Op::ArmVstr => 0,
                _ => BYTE_REACH,
            });
        }
    }
    reach - 1 - bytes - above - overhang
}
