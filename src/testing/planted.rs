//! Passes with a fault planted in them: the real pass, one wrong rewrite in each function, and the real pass again.

use crate::analysis::Analyses;
use crate::arm::Cpu;
use crate::ir::{Detail, Editor, Graph, IntPredicate, NodeId, Op, because};
use crate::pipeline::Pipeline;
use crate::pipeline::table::{self, Pass, Run};
use crate::source::Diagnostic;

/// How the reason of each wrong rewrite starts.
pub const REASON: &str = "planted";

/// Makes one wrong rewrite in a function, if it finds a place for one.
type Spoil = fn(&mut Editor, NodeId) -> Option<()>;

/// Each pass, and what goes wrong in it.
pub const FAULTS: [(&str, Spoil); 7] = [
    ("instcombine", |editor, function| reverse(editor, function, Op::Sub)),
    ("simplifycfg", misdirect_a_branch),
    ("gvn", mistake_a_product),
    ("dce", drop_a_store),
    ("dag-combine", |editor, function| reverse(editor, function, Op::Sub)),
    ("isel", |editor, function| reverse(editor, function, Op::ArmSub)),
    ("branch-folding", |editor, function| reverse(editor, function, Op::ArmSub)),
];

const RUNS: [Run; FAULTS.len()] = {
    use Run::ForCpu as R;
    [R(run::<0>), R(run::<1>), R(run::<2>), R(run::<3>), R(run::<4>), R(run::<5>), R(run::<6>)]
};

/// `-O2`, with the fault of `pass` in its first run.
pub fn pipeline(pass: &str) -> Pipeline {
    let mut pipeline = Pipeline::level(2);
    plant(&mut pipeline, pass);
    pipeline
}

/// `row` is as `goto` takes it, such as `instcombine:2`.
pub fn plant(pipeline: &mut Pipeline, row: &str) {
    let row = pipeline.find(row).unwrap().unwrap();
    let real = pipeline.rows[row].pass;
    let fault = FAULTS.iter().position(|fault| fault.0 == real.name).expect("the pass has a fault to plant");
    pipeline.rows[row].pass = Box::leak(Box::new(Pass { run: RUNS[fault], ..*real }));
}

fn run<const FAULT: usize>(editor: &mut Editor, analyses: &mut Analyses, cpu: Cpu) -> Result<(), Diagnostic> {
    let (name, spoil) = FAULTS[FAULT];
    let real = table::find(name).unwrap();
    real.call(editor, Some(analyses), cpu)?;
    // Selection takes only a DAG.
    if spoil(editor, analyses.function()).is_some() && name != "isel" {
        *analyses = Analyses::new(analyses.function());
        real.call(editor, Some(analyses), cpu)?;
    }
    Ok(())
}

fn first(graph: &Graph, function: NodeId, op: Op, suits: impl Fn(NodeId) -> bool) -> Option<NodeId> {
    graph.body(function).find(|&node| graph.op(node) == op && suits(node))
}

fn swap_inputs(editor: &mut Editor, node: NodeId, [one, other]: [usize; 2]) {
    let values = [one, other].map(|index| editor.input(node, index));
    let mut rewrite = editor.rewrite(node, because!("planted: the order of the operands of {} is immaterial", node));
    rewrite.set_input(node, one, values[1]);
    rewrite.set_input(node, other, values[0]);
}

fn reverse(editor: &mut Editor, function: NodeId, op: Op) -> Option<()> {
    let node = first(editor, function, op, |node| editor.inputs(node).all(|input| input.constant().is_none()))?;
    swap_inputs(editor, node, [0, 1]);
    Some(())
}

fn misdirect_a_branch(editor: &mut Editor, function: NodeId) -> Option<()> {
    let test = |branch| editor.condition(branch)?.node().map(|test| editor.detail(test));
    let branch = first(editor, function, Op::Br, |branch| test(branch) == Some(Detail::IntCompare(IntPredicate::Eq)))?;
    swap_inputs(editor, branch, [1, 2]);
    Some(())
}

fn mistake_a_product(editor: &mut Editor, function: NodeId) -> Option<()> {
    let product = first(editor, function, Op::Mul, |_| true)?;
    let factor = editor.input(product, 0);
    editor.rewrite(product, because!("planted: {} repeats {}", product, factor)).replace(product, factor);
    Some(())
}

fn drop_a_store(editor: &mut Editor, function: NodeId) -> Option<()> {
    let store =
        first(editor, function, Op::Store, |store| editor.made_by(editor.input(store, 1), Op::Global).is_some())?;
    editor.rewrite(store, because!("planted: nothing uses {}", store)).erase(store);
    Some(())
}
