//! instcombine: rewrites single instructions into simpler or canonical ones, until no rule applies. Keeps the CFG.

mod arithmetic;
mod compare;
mod members;
mod values;

use std::rc::Rc;

use super::dce::is_dead;
use super::worklist::Worklist;
use crate::analysis::{Analyses, Cfg};
use crate::ir::{Editor, Map, NewNode, NodeId, Op, Reason, Value, because};

/// A rule returns `Some` if it rewrote the node.
type Rule = fn(&mut Combiner, NodeId) -> Option<()>;

/// The first rule that applies wins, and the result is tried again from the top.
const RULES: &[Rule] = &[
    erase_dead,
    values::fold_constants,
    values::fold_intrinsic,
    arithmetic::constant_to_the_right,
    arithmetic::identity,
    arithmetic::cancel,
    arithmetic::gather_constants,
    arithmetic::reduce_strength,
    compare::simplify_icmp,
    compare::negate,
    compare::simplify_select,
    values::simplify_phi,
    values::simplify_cast,
    values::zero_offset,
    values::load_constant,
    members::extract_known,
];

pub fn run(editor: &mut Editor, analyses: &mut Analyses) {
    let cfg = analyses.cfg(editor);
    let mut worklist = Worklist::default();
    worklist.extend(cfg.reverse_postorder.iter().flat_map(|&block| editor.instructions(cfg.blocks[block])));
    let mut combiner = Combiner { editor, cfg, worklist, settled_inputs: Map::default() };
    while let Some(node) = combiner.worklist.pop() {
        if combiner.can_visit(node) {
            RULES.iter().find_map(|rule| rule(&mut combiner, node));
        }
    }
}

struct Combiner<'e, 'g> {
    editor: &'e mut Editor<'g>,
    cfg: Rc<Cfg>,
    worklist: Worklist,
    /// For each phi, how many of its first inputs are known to say nothing that the next does not.
    settled_inputs: Map<NodeId, usize>,
}

impl Combiner<'_, '_> {
    /// In unreachable code an instruction may use itself, and rules could chase it for ever.
    fn can_visit(&self, node: NodeId) -> bool {
        let graph = &*self.editor;
        graph.is_live(node)
            && graph.op(node).is_instruction()
            && self.cfg.is_reachable(self.cfg.index(graph.block_of(node)))
    }

    /// The two inputs of `value`, if an `op` computes it.
    fn binary(&self, value: impl Into<Value>, op: Op) -> Option<(Value, Value)> {
        let node = self.editor.made_by(value.into(), op)?;
        Some((self.editor.input(node, 0), self.editor.input(node, 1)))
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
        self.worklist.extend([rewrite.replace_with(node, new)]);
        Some(())
    }
}

fn erase_dead(combiner: &mut Combiner, node: NodeId) -> Option<()> {
    is_dead(combiner.editor, node).then(|| {
        combiner.revisit_neighbours(node);
        combiner.editor.rewrite(node, because!("nothing uses {}, and it has no effect", node)).erase(node);
    })
}
