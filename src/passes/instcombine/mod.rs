//! instcombine: rewrites single instructions into simpler or canonical ones, until no rule applies. Keeps the CFG.

mod addresses;
mod arithmetic;
mod bits;
mod casts;
mod compare;
mod division;
mod floats;
mod members;
mod select;
mod values;

use std::rc::Rc;

use super::dce::is_dead;
use super::worklist::Worklist;
use crate::analysis::{Analyses, Cfg, KnownBits};
use crate::ir::{Editor, Map, NewNode, NodeId, Op, Place, Reason, Type, Value, because};

/// A rule returns `Some` if it rewrote the node.
type Rule = fn(&mut Combiner, NodeId) -> Option<()>;

/// The first rule that applies wins, and the result is tried again from the top.
#[rustfmt::skip]
fn rules(op: Op) -> &'static [Rule] {
    use arithmetic::*;
    use values::*;
    match op {
        Op::Add => &[fold_constants, constant_to_the_right, identity, gather_constants, gather_across_subtraction,
            cancel_in_sum, factor_out, fold_into_choice],
        Op::Sub => &[fold_constants, identity, reduce_strength, cancel_in_difference, gather_across_subtraction,
            factor_out],
        Op::Mul => &[fold_constants, constant_to_the_right, identity, gather_constants, gather_factors, reduce_strength,
            fold_into_choice],
        Op::SDiv | Op::UDiv => &[fold_constants, identity, division::divide_twice, division::divide_product,
            reduce_strength, division::by_known_bits, division::by_shifted_one, fold_into_choice],
        Op::SRem | Op::URem => &[fold_constants, identity, division::remainder_twice, division::divide_product,
            reduce_strength, division::by_known_bits, division::by_shifted_one, fold_into_choice,
            division::share_quotient],
        Op::Shl => &[fold_constants, identity, gather_factors, bits::shift_back, fold_into_choice],
        Op::LShr | Op::AShr => &[fold_constants, identity, bits::shift_twice, bits::shift_back, bits::by_known_bits,
            fold_into_choice],
        Op::And | Op::Or => &[fold_constants, constant_to_the_right, identity, gather_constants, bits::absorb,
            compare::join, bits::by_known_bits, bits::narrow_logic, fold_into_choice],
        Op::Xor => &[fold_constants, constant_to_the_right, identity, gather_constants, bits::absorb, compare::negate,
            bits::narrow_logic, fold_into_choice],
        Op::ICmp => &[fold_constants, constant_to_the_right, compare::test_of_condition, compare::decide,
            compare::undo_arithmetic, compare::test_of_remainder, compare::test_of_quotient, compare::test_of_bit,
            compare::narrow, fold_into_choice],
        Op::Select => &[select::decide, select::of_bits, select::of_negation, select::nested, compare::join,
            select::of_like_arms],
        Op::Trunc => &[fold_constants, casts::cast_twice, casts::narrow_arithmetic, fold_into_choice],
        Op::ZExt | Op::SExt => &[fold_constants, casts::cast_twice, casts::widen_again, fold_into_choice],
        Op::FpTrunc => &[fold_constants, casts::cast_twice, floats::narrow],
        Op::FAdd | Op::FMul => &[fold_constants, constant_to_the_right, floats::exact_laws],
        Op::FSub | Op::FDiv | Op::FNeg => &[fold_constants, floats::exact_laws],
        Op::FRem | Op::FCmp | Op::Freeze => &[fold_constants],
        _ if op.is_cast() => &[fold_constants, casts::cast_twice],
        Op::Phi => &[simplify_phi],
        Op::Call => &[fold_intrinsic],
        Op::GetElementPtr => &[addresses::zero_offset, addresses::join_steps],
        Op::Load => &[addresses::load_constant],
        Op::ExtractValue | Op::ExtractElement => &[members::extract_known],
        _ => &[],
    }
}

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let cfg = analyses.cfg(editor);
    let blocks = cfg.reverse_postorder.iter().map(|&block| cfg.blocks[block]);
    let all: Vec<NodeId> = blocks.flat_map(|block| editor.instructions(block)).collect();
    let mut combiner =
        Combiner { editor, cfg, worklist: Worklist::default(), retry: None, settled_inputs: Map::default() };
    all.into_iter().for_each(|node| combiner.visit(node));
    while let Some(node) = combiner.worklist.pop() {
        combiner.visit(node);
    }
}

struct Combiner<'e, 'g> {
    editor: &'e mut Editor<'g>,
    cfg: Rc<Cfg>,
    worklist: Worklist,
    /// What the last rule made. It is finished first, so that its users meet it in its simplest form.
    retry: Option<NodeId>,
    /// For each phi, how many of its first inputs are known to say nothing that the next does not.
    settled_inputs: Map<NodeId, usize>,
}

impl Combiner<'_, '_> {
    fn visit(&mut self, node: NodeId) {
        self.retry = Some(node).filter(|&node| self.can_visit(node));
        while let Some(node) = self.retry.take() {
            if is_dead(self.editor, node) {
                self.revisit_neighbours(node);
                self.editor.rewrite(node, because!("nothing uses {}, and it has no effect", node)).erase(node);
            } else {
                rules(self.editor.op(node)).iter().find_map(|rule| rule(self, node));
            }
        }
    }

    /// In unreachable code an instruction may use itself, and rules could chase it for ever.
    fn can_visit(&self, node: NodeId) -> bool {
        let (graph, cfg) = (&*self.editor, &self.cfg);
        graph.is_live(node)
            && graph.op(node).is_instruction()
            && (cfg.reverse_postorder.len() == cfg.len() || cfg.is_reachable(cfg.index(graph.block_of(node))))
    }

    /// The opcode, type and operands of `node`, if it is arithmetic on integers, and not on vectors of them.
    fn parts(&self, node: NodeId) -> Option<(Op, Type, Value, Value)> {
        let graph = &*self.editor;
        let (op, ty) = (graph.op(node), graph.ty(node));
        (op.is_int_binary() && ty.is_int()).then(|| (op, ty, graph.input(node, 0), graph.input(node, 1)))
    }

    /// The input of `value`, if an `op` computes it.
    fn unary(&self, value: Value, op: Op) -> Option<Value> {
        Some(self.editor.input(self.editor.made_by(value, op)?, 0))
    }

    /// The two inputs of `value`, if an `op` computes it.
    fn binary(&self, value: impl Into<Value>, op: Op) -> Option<(Value, Value)> {
        let node = self.editor.made_by(value.into(), op)?;
        Some((self.editor.input(node, 0), self.editor.input(node, 1)))
    }

    /// The same, if the second is a constant.
    fn with_constant(&self, value: Value, op: Op) -> Option<(Value, i64)> {
        self.binary(value, op).and_then(|(x, constant)| Some((x, constant.signed()?)))
    }

    /// The same, if that is an amount by which the type can be shifted.
    fn shift(&self, value: Value, op: Op) -> Option<(Value, i64)> {
        let width = self.editor.value_type(value).int_bits()?;
        self.with_constant(value, op).filter(|(_, by)| (0..width.into()).contains(by))
    }

    fn known(&self, value: Value) -> Option<KnownBits> {
        KnownBits::of(self.editor, value)
    }

    /// Whether `value` dies with its user, so that a rule may build something in its place at no cost.
    fn is_single_use(&self, value: Value) -> bool {
        value.node().is_some_and(|node| self.editor.has_one_use(node))
    }

    /// A change to `node` may let its users simplify, and leave its inputs dead.
    fn revisit_neighbours(&mut self, node: NodeId) {
        self.worklist.extend(self.editor.uses(node).map(|it| it.user));
        self.worklist.extend(self.editor.inputs(node).filter_map(Value::node));
    }

    #[track_caller]
    fn replace(&mut self, node: NodeId, value: impl Into<Value>, reason: Reason) -> Option<()> {
        self.revisit_neighbours(node);
        self.editor.rewrite(node, reason).replace(node, value);
        Some(())
    }

    /// Puts `new` in the place of `node`. `absorbed` is an input whose work `new` takes over too.
    #[track_caller]
    fn replace_with(&mut self, node: NodeId, absorbed: Option<NodeId>, new: NewNode, reason: Reason) -> Option<()> {
        self.revisit_neighbours(node);
        let mut rewrite = self.editor.rewrite(node, reason);
        rewrite.also_from(absorbed);
        self.retry = Some(rewrite.replace_with(node, new));
        Some(())
    }

    #[track_caller]
    fn simplify(&mut self, node: NodeId, new: NewNode, law: &'static str) -> Option<()> {
        self.replace_with(node, None, new, because!("{} has a simpler form: {}", node, law))
    }

    /// Puts several instructions in the place of `node`. `last` creates the others with the function that it is given.
    #[track_caller]
    fn build(
        &mut self,
        node: NodeId,
        reason: Reason,
        last: impl FnOnce(&mut dyn FnMut(NewNode) -> Value) -> NewNode<'static>,
    ) -> Option<()> {
        self.revisit_neighbours(node);
        let mut rewrite = self.editor.rewrite(node, reason);
        let new = last(&mut |new| {
            let made = rewrite.create(Place::Before(node), new);
            self.worklist.extend([made]);
            made.into()
        });
        self.retry = Some(rewrite.replace_with(node, new));
        Some(())
    }
}
