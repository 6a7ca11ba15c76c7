//! Puts a loop that does several turns for each test in front of a small counted loop, which then does what is left:
//!
//! ```text
//! bulk = turns rounded down to a multiple of 4
//! if (bulk != 0) { do { body; body; body; body } while (i != start + bulk * step); if (turns == bulk) goto exit; }
//! do body while (i < n);
//! ```

use super::cost;
use crate::analysis::SimpleLoop;
use crate::analysis::evolution::{Count, Evolution, Trip};
use crate::ir::{Editor, Graph, IntPredicate, NewNode, NodeId, Op, Place, Reason, Value, because};
use crate::passes::loops::builder::Builder;
use crate::passes::loops::twin::Twin;

/// Each factor, with the most that a turn may cost for it. In a longer turn the test and branch hardly count.
const FACTORS: [(usize, usize); 2] = [(4, 14), (2, 28)];

/// `count` is the factor, if the user has chosen it.
pub fn unroll(editor: &mut Editor, it: &SimpleLoop, count: Option<usize>, room: &mut usize) -> Option<()> {
    let size: usize = it.instructions(editor).map(|node| cost(editor, node)).sum();
    let by_size = || FACTORS.into_iter().find(|&(factor, most)| size <= most && size * factor <= *room);
    let factor = count.or_else(|| Some(by_size()?.0))?;
    if size * factor > *room {
        let reason = because!("not unrolled: {} turns would cost {}, over the {} left", factor, size * factor, *room);
        editor.note(it.header, reason);
        return None;
    }
    let too_few = if count.is_some() { factor } else { 2 * factor };
    let (trip, counter) = plan(editor, it, too_few).map_err(|why| editor.note(it.header, why)).ok()?;
    *room -= size * factor;

    let reason =
        because!("the loop at {} will do {} turns at a time, for as long as so many are left", it.header, factor);
    let mut builder = Builder::at_end(editor.rewrite(it.header, reason), it.preheader, "turns");
    let (turns, unit) = measure(&mut builder, &trip.count);
    let group = unit.wrapping_mul(factor as i64);
    let remainder = (!factor.is_power_of_two()).then(|| builder.with_constant(Op::URem, turns, group));
    let bulk = match remainder {
        Some(remainder) => builder.binary(Op::Sub, turns, remainder),
        None => builder.with_constant(Op::And, turns, group.wrapping_neg()),
    };
    let zero = Value::int(trip.count.distance.ty, 0);
    let has_bulk = builder.compare(IntPredicate::Ne, bulk, zero);
    builder.move_to_end(it.preheader, "limit");
    let steps = builder.with_constant(Op::Sub, bulk, if trip.tested == counter.into() { unit } else { 0 });
    let distance = builder.scale(steps, trip.step / unit);
    let limit = builder.advance(it.initial(&builder.rewrite, counter), distance);

    let twin = Twin::beside(&mut builder.finish(), it, has_bulk, "unrolled");

    let blocks: Vec<NodeId> = it.blocks().collect();
    let mut copier = twin.copier(editor, &blocks);
    for turn in 1..=factor {
        let why = |node| because!("this is {} in turn {} of every {}", node, turn, factor);
        copier.copy(editor, Some((it.latch, it.header)), why);
    }

    let reason = because!("one test serves {} turns, and the loop at {} does those that are left", factor, it.header);
    let (latch, mut rewrite) =
        (copier.open_block().expect("one block reaches its own end"), editor.rewrite(trip.compare, reason));
    let after = rewrite.create(Place::After(latch), NewNode::block().named("unrolled.end"));
    let more = NewNode::icmp(IntPredicate::Ne, copier.value(trip.tested), limit).named_after(trip.compare);
    let more = rewrite.create(Place::EndOf(latch), more);
    rewrite.create(Place::EndOf(latch), NewNode::branch(more, twin.header, after));
    twin.close(&mut rewrite, it, &copier, latch);
    for phi in rewrite.phis(it.header).collect::<Vec<_>>() {
        rewrite.add_incoming(phi, copier.value(it.next(&rewrite, phi)), after);
    }
    for phi in rewrite.phis(trip.exit).collect::<Vec<_>>() {
        rewrite.add_incoming(phi, copier.value(rewrite.input(phi, 0)), after);
    }
    let branch = rewrite.create(Place::EndOf(after), NewNode::branch(has_bulk, trip.exit, it.header));
    let mut builder = Builder::before(rewrite, branch, "done");
    let is_done = match remainder {
        Some(remainder) => builder.compare(IntPredicate::Ult, remainder, Value::int(trip.count.distance.ty, unit)),
        None => {
            let left = builder.with_constant(Op::And, turns, group.wrapping_sub(unit));
            builder.compare(IntPredicate::Eq, left, zero)
        }
    };
    builder.rewrite.set_input(branch, 0, is_done);
    Some(())
}

/// The turns, in a unit that saves dividing: a pointer's are in bytes. If they wrap to 0, the old loop does them all.
fn measure(builder: &mut Builder, count: &Count) -> (Value, i64) {
    match count.stride.is_power_of_two() && count.only_if.is_none() {
        true => (builder.polynomial(&count.distance.offset(count.stride as i64)), count.stride as i64),
        false => (builder.count(count, 1), 1),
    }
}

/// The loop's count, and the phi that is tested before or after its step. That never has one value twice.
fn plan(graph: &Graph, it: &SimpleLoop, too_few: usize) -> Result<(Trip, NodeId), Reason> {
    if let Some(call) =
        it.instructions(graph).find(|&node| graph.op(node) == Op::Call && graph.intrinsic(node).is_none())
    {
        return Err(because!("not unrolled: beside the call {}, its test costs little", call));
    }
    if let Some(second) = it.blocks().nth(1) {
        return Err(because!("not unrolled: it would still branch in every turn, to reach {}", second));
    }
    let mut evolution = Evolution::new(it);
    let trip = evolution.trip(graph)?;
    if trip.most < too_few as u64 {
        return Err(because!("not unrolled: it has at most {} turns", trip.most + 1));
    }
    let counter = evolution.counter(graph, &trip);
    let counter = counter.ok_or_else(|| because!("not unrolled: {} does not test a counter itself", trip.compare))?;
    Ok((trip, counter))
}
