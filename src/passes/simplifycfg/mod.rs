//! simplifycfg: folds branches whose way is known, erases what that cuts off, joins straight runs of blocks, routes
//! edges round blocks that do nothing, and replaces branches by what is cheaper.

mod bypass;
mod chains;
mod common_code;
mod speculate;

use super::edges::jump_instead;
use super::unreachable::erase_unreachable;
use crate::analysis::Analyses;
use crate::ir::{Editor, Graph, NodeId, Op, Place, Reason, Set, Value, because};
use crate::passes::options::{PassOption, Settings};

/// Each round can open chances for the next. Two or three find them all in practice; the limit keeps time linear.
const MOST_ROUNDS: usize = 8;

/// A rule looks at the end of a block, and returns `Some` if it changed anything.
type Rule = fn(&mut Simplifier, NodeId) -> Option<()>;

/// Each with the option that switches it off, if any.
const RULES: &[(Rule, Option<PassOption>)] = &[
    (absorb_successor, None),
    (chains::make_switch, Some(MAKE_SWITCHES)),
    (chains::join_tests, None),
    (common_code::hoist, Some(HOIST)),
    (common_code::sink, Some(SINK)),
    (speculate::make_selects, Some(SPECULATE)),
];

pub const OPTIONS: &[PassOption] = &[SPECULATE, MOST_SPECULATED, MAKE_SWITCHES, HOIST, SINK];
const SPECULATE: PassOption =
    PassOption::switch("speculate-blocks", true, "Replace a branch that only picks values by `select`");
const MOST_SPECULATED: PassOption = PassOption::count(
    "speculation-threshold",
    3,
    100,
    "The most instructions, in both arms, that may then run in vain",
);
const MAKE_SWITCHES: PassOption =
    PassOption::switch("make-switches", true, "Turn a chain of tests of one value into a `switch`");
const HOIST: PassOption =
    PassOption::switch("hoist-common-insts", true, "Move what both arms compute first to before their branch");
const SINK: PassOption =
    PassOption::switch("sink-common-insts", true, "Move what both arms end with to where they join");

pub fn run(editor: &mut Editor, analyses: &mut Analyses, settings: Settings) {
    let function = analyses.function();
    let is_on = |switch: &PassOption| settings.is_on(switch);
    let rules: Vec<Rule> = RULES.iter().filter(|it| it.1.as_ref().is_none_or(is_on)).map(|it| it.0).collect();
    let most_speculated = settings.count(&MOST_SPECULATED);
    let mut simplifier = Simplifier { editor, most_speculated, headers: Set::default(), noted: Set::default() };
    for _ in 0..MOST_ROUNDS {
        let editor = &mut *simplifier.editor;
        let start = editor.journal().last_step();
        for block in editor.blocks(function).collect::<Vec<_>>() {
            fold_branch(editor, block);
        }
        if editor.journal().last_step() > start {
            analyses.invalidate();
        }
        let cfg = analyses.cfg(editor);
        erase_unreachable(editor, &cfg);
        simplifier.headers = cfg.retreating_edges().into_iter().map(|(_, to)| cfg.blocks[to]).collect();
        let blocks = || cfg.reverse_postorder.iter().map(|&block| cfg.blocks[block]);
        // Forwards, an instruction moves once however long the run; backwards, so does an edge.
        for block in blocks() {
            while simplifier.editor.is_live(block) && rules.iter().any(|rule| rule(&mut simplifier, block).is_some()) {}
        }
        for block in blocks().skip(1).rev() {
            if simplifier.editor.is_live(block) {
                bypass::bypass(&mut simplifier, block);
            }
        }
        if simplifier.editor.journal().last_step() == start {
            break;
        }
        analyses.invalidate();
    }
}

struct Simplifier<'e, 'g> {
    editor: &'e mut Editor<'g>,
    most_speculated: usize,
    /// The blocks that an edge leads back to.
    headers: Set<NodeId>,
    noted: Set<NodeId>,
}

impl Simplifier<'_, '_> {
    /// Notes why `node` stays, in the first round that finds it so.
    #[track_caller]
    fn decline(&mut self, node: NodeId, reason: Reason) -> Option<()> {
        if self.noted.insert(node) {
            self.editor.note(node, reason);
        }
        None
    }
}

/// A conditional `br` that has two different targets.
#[derive(Clone, Copy)]
struct Fork {
    branch: NodeId,
    condition: Value,
    /// If true, and if false.
    targets: [NodeId; 2],
}

impl Fork {
    fn ending(graph: &Graph, block: NodeId) -> Option<Fork> {
        let branch =
            graph.terminator(block).filter(|&last| graph.op(last) == Op::Br && graph.operand_count(last) == 3)?;
        let targets = [graph.input(branch, 1).node()?, graph.input(branch, 2).node()?];
        (targets[0] != targets[1]).then(|| Fork { branch, condition: graph.input(branch, 0), targets })
    }
}

fn fold_branch(editor: &mut Editor, block: NodeId) -> Option<()> {
    let branch = editor.terminator(block)?;
    let condition = editor.condition(branch)?;
    let first = editor.successors(block).next()?;
    if let Some(constant) = condition.constant().filter(|constant| !constant.is_undefined()) {
        let target = editor.target_for(branch, constant);
        jump_instead(
            editor,
            branch,
            target,
            because!("{} branches on {}, so it always goes to {}", block, constant, target),
        );
    } else if editor.successors(block).all(|target| target == first) {
        jump_instead(editor, branch, first, because!("{} goes to {} whatever {} is", block, first, condition));
    }
    Some(())
}

/// The target of `block`, if it ends in a plain jump to another block.
fn jump_target(graph: &Graph, block: NodeId) -> Option<NodeId> {
    let jump = graph.terminator(block).filter(|&last| graph.op(last) == Op::Br && graph.condition(last).is_none())?;
    graph.input(jump, 0).node().filter(|&target| target != block)
}

fn absorb_successor(simplifier: &mut Simplifier, block: NodeId) -> Option<()> {
    let editor = &mut *simplifier.editor;
    let successor = jump_target(editor, block).filter(|&target| editor.incoming_edges(target).nth(1).is_none())?;
    let (jump, moved) = (editor.terminator(block)?, editor.instructions(successor).collect::<Vec<_>>());
    let reason = because!("{} always goes to {}, and nothing else does, so they are one block", block, successor);
    let mut rewrite = editor.rewrite(successor, reason);
    rewrite.erase(jump);
    for node in moved {
        match rewrite.op(node) {
            Op::Phi => rewrite.replace(node, rewrite.input(node, 0)),
            _ => rewrite.move_to(node, Place::EndOf(block)),
        }
    }
    rewrite.replace(successor, block);
    Some(())
}
