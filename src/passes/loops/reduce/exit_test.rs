//! Ends a loop without its counter, if that has no other use: by comparing a pointer with its last value, or else by
//! counting down to zero, where subtracting sets the flags and no bound needs a register.

use super::Reducer;
use super::addresses::base_of;
use crate::analysis::evolution::Trip;
use crate::ir::{Flags, IntPredicate, NewNode, NodeId, Op, Place, Rewrite, Type, Value, because};
use crate::passes::loops::builder::Builder;

impl Reducer<'_, '_> {
    pub(super) fn replace_exit_test(&mut self) -> Option<()> {
        let it = self.it;
        let trip = self.evolution.trip(self.editor).ok()?;
        let (counter, step) = self.idle_counter(&trip).filter(|_| trip.count.stride.is_power_of_two())?;
        let mut rewrite = if let Some((pointer, stride)) = self.pointer_to_test(&trip) {
            let reason = because!("{} only counts the turns, and {} can tell the last one as well", counter, pointer);
            let mut builder = Builder::at_end(self.editor.rewrite(trip.compare, reason), it.preheader, "end");
            let turns = builder.count(&trip.count, 1);
            let distance = builder.scale(turns, stride);
            let end = builder.advance(it.initial(&builder.rewrite, pointer), distance);
            let next = it.next(&builder.rewrite, pointer);
            builder.rewrite.change(next.node()?, |traits| traits.flags -= Flags::INBOUNDS);
            stay_until_equal(builder.rewrite, &trip, next, end)
        } else if self.editor.inputs(trip.compare).all(|input| input.signed() != Some(0)) {
            let reason = because!("{} only counts the turns, and counting down to 0 needs no compare", counter);
            let mut builder = Builder::at_end(self.editor.rewrite(trip.compare, reason), it.preheader, "turns");
            let turns = builder.count(&trip.count, 1);
            let left = NewNode::new(Op::Phi, Type::I32).operands([turns, it.preheader.into()]).named("left");
            let left = builder.rewrite.create(Place::StartOf(it.header), left);
            builder.move_to_end(trip.exiting, "left");
            let next = builder.with_constant(Op::Add, left.into(), -1);
            builder.rewrite.add_incoming(left, next, it.latch);
            stay_until_equal(builder.rewrite, &trip, next, Value::i32(0))
        } else {
            return None;
        };
        [trip.compare, step, counter].into_iter().for_each(|node| rewrite.erase(node));
        Some(())
    }

    /// The tested phi and its step, if they serve only each other and the test.
    fn idle_counter(&mut self, trip: &Trip) -> Option<(NodeId, NodeId)> {
        let (it, graph) = (self.it, &*self.editor);
        let counter = self.evolution.counter(graph, trip)?;
        let step = graph.made_by(it.next(graph, counter), Op::Add).filter(|_| graph.ty(counter) == Type::I32)?;
        let mut uses = graph.uses(counter).chain(graph.uses(step));
        let is_idle =
            uses.all(|at| [counter, step, trip.compare].contains(&at.user)) && graph.has_one_use(trip.compare);
        is_idle.then_some((counter, step))
    }

    /// A pointer that is accessed in every turn, with its step. It must not come round to its last value early.
    fn pointer_to_test(&mut self, trip: &Trip) -> Option<(NodeId, i64)> {
        let (it, graph) = (self.it, &*self.editor);
        if trip.exiting != it.latch {
            return None;
        }
        // If all the turns that are counted really run, the pointer stays in one object.
        let does_every_turn = self.evolution.has_one_way_out(graph);
        let mut certain = it.blocks().filter(|&block| it.always_passes(block)).flat_map(|at| graph.instructions(at));
        certain.find_map(|access| {
            let pointer = base_of(graph, graph.input(access, graph.plain_address_operand(access)?));
            let phi = pointer.node().filter(|&phi| it.carries(graph, phi))?;
            let step = self.evolution.of(graph, pointer)?.step.as_constant().filter(|&step| step != 0)?;
            let is_short = (trip.most + 1) * step.unsigned_abs() < 1 << 32;
            (base_of(graph, it.next(graph, phi)) == pointer && (does_every_turn || is_short)).then_some((phi, step))
        })
    }
}

fn stay_until_equal<'e, 'g>(mut rewrite: Rewrite<'e, 'g>, trip: &Trip, moving: Value, end: Value) -> Rewrite<'e, 'g> {
    let branch = rewrite.terminator(trip.exiting).expect("it has an edge");
    let predicate = if rewrite.input(branch, 1) == trip.stay.into() { IntPredicate::Ne } else { IntPredicate::Eq };
    let test =
        rewrite.create(Place::Before(branch), NewNode::icmp(predicate, moving, end).taking_name_of(trip.compare));
    rewrite.set_input(branch, 0, test);
    rewrite
}
