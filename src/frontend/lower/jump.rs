//! Labels, `goto` and `switch`.

use super::{Exits, Lowerer, last_character};
use crate::frontend::program::{Case, LabelId, Switch};
use crate::ir::{IntPredicate, NewNode, NodeId, Op, Place, Type, Value, because};
use crate::source::Span;

/// A wider `case low ... high:` is tested by a comparison, and not value by value.
const MOST_LISTED_VALUES: i128 = 64;

impl Lowerer<'_, '_> {
    /// The block is made when it is first named, and waits at the end of the function until its label is reached.
    fn label_block(&mut self, id: LabelId) -> NodeId {
        let label = &self.program.labels[id];
        *self.labels[id].get_or_insert_with(|| {
            let reason = because!("control can jump to the label {}, so a block starts there", label.span);
            let block = NewNode::block().named(super::local_name(label.name));
            self.editor.rewrite_at(label.span, reason).create(Place::EndOf(self.function), block)
        })
    }

    pub(super) fn label(&mut self, id: LabelId, span: Span) {
        let block = self.label_block(id);
        let reason = because!("{} takes its place in the order of the source", block);
        self.editor.rewrite(block, reason).move_to(block, Place::After(self.last_block));
        self.jump(span, because!("control falls through to {}", block), block);
        self.enter(block);
    }

    pub(super) fn goto(&mut self, id: LabelId, span: Span) {
        self.release_arrays(self.program.labels[id].arrays, span);
        let target = self.label_block(id);
        self.jump(span, because!("{} jumps to {}", span, target), target);
    }

    pub(super) fn switch(&mut self, switch: &Switch, whole: Span) {
        let (value, span) = (self.value(&switch.value), switch.value.span);
        let reason = because!("what follows the `switch` needs a block, for a `break` to go to");
        let end = self.block_after(self.current_block(), "sw.epilog", last_character(whole), reason);
        let (ty, mut pairs) = (self.editor.value_type(value), Vec::new());
        for case in &switch.cases {
            let target = self.label_block(case.label);
            if case.high - case.low < MOST_LISTED_VALUES {
                pairs.extend((case.low..=case.high).flat_map(|number| [Value::int(ty, number as i64), target.into()]));
            } else {
                self.test_range(value, case, target);
            }
        }
        let default = switch.default.map_or(end, |label| self.label_block(label));
        let reason = because!("control goes to the `case` that {} equals, or else to {}", span, default);
        self.terminate(span, reason, NewNode::binary(Op::Switch, Type::VOID, value, default).operands(pairs));
        self.exits.push(Exits { on_break: end, on_continue: None, arrays: self.saved_stacks.len() });
        self.statement(&switch.body);
        self.exits.pop();
        self.jump(last_character(whole), because!("the last `case` is done, and goes on at {}", end), end);
        self.resume_in(end);
    }

    /// Below the range, the difference wraps round to a large number, so one unsigned comparison tests both ends.
    fn test_range(&mut self, value: Value, case: &Case, target: NodeId) {
        let (ty, span) = (self.editor.value_type(value), self.program.labels[case.label].span);
        let reason = || because!("{} has too many values to list, so it is tested on its own", span);
        let distance = self.emit(span, reason(), NewNode::binary(Op::Sub, ty, value, Value::int(ty, case.low as i64)));
        let within = NewNode::icmp(IntPredicate::Ule, distance, Value::int(ty, (case.high - case.low) as i64));
        let within = self.emit(span, reason(), within.named("inrange"));
        let next = self.block_after(self.current_block(), "sw.next", span, reason());
        self.terminate(span, reason(), NewNode::branch(within, target, next));
        self.enter(next);
    }
}
