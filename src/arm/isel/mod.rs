//! Instruction selection: covers the DAG with ARM instructions, by maximal munch.
//!
//! Users are selected before their operands, so a pattern still sees its operands as DAG nodes and can swallow
//! them: a shift into an `add`, an offset into a load. An operand that is left with no users is then erased.

mod addresses;
mod conditions;
mod matcher;
mod patterns;
mod products;

use super::instr::{Input, Instr};
use super::refusal;
use crate::analysis::Analyses;
use crate::ir::{Editor, Flags, Map, NodeId, Op, Place, Rewrite, Value, because};
use crate::passes::dce::is_dead;
use crate::source::Diagnostic;
use matcher::{Loops, Matcher};

pub fn run(editor: &mut Editor, analyses: &mut Analyses) -> Result<(), Diagnostic> {
    let (cfg, depths) = (analyses.cfg(editor), analyses.loop_depths(editor));
    for &block in cfg.reverse_postorder.iter().rev() {
        let mut addresses = Addresses::default();
        for node in editor.instructions(cfg.blocks[block]).collect::<Vec<_>>().into_iter().rev() {
            if is_dead(editor, node) {
                editor.rewrite(node, because!("nothing uses {}", node)).erase(node);
            } else if editor.is_live(node) && editor.op(node) != Op::Phi {
                select(editor, node, (&cfg, &depths), &mut addresses)?;
            }
        }
    }
    Ok(())
}

/// The address of a global takes three instructions, so a block computes each only once.
type Addresses = Map<Value, NodeId>;

fn select(editor: &mut Editor, node: NodeId, loops: Loops, addresses: &mut Addresses) -> Result<(), Diagnostic> {
    let op = editor.op(node);
    let (pattern, instr, covered) = patterns::PATTERNS
        .iter()
        .filter(|pattern| pattern.roots.contains(&op))
        .find_map(|pattern| {
            let mut matcher = Matcher::new(editor, node, loops);
            (pattern.select)(&mut matcher).map(|instr| (pattern, instr, matcher.covered))
        })
        .ok_or_else(|| refusal(editor, node, format!("`{}`", op.name())))?;

    let load = covered.iter().copied().find(|&it| editor.op(it) == Op::Load);
    let chains: Vec<_> = editor.operands(load.unwrap_or(node)).filter(|operand| operand.value.is_chain()).collect();
    let mut rewrite = editor.rewrite(node, because!("{} becomes {}, by the pattern: {}", node, instr.op, pattern.text));
    rewrite.decided_at(pattern.location);
    rewrite.also_from(covered.iter().copied());
    let new = instr.prepare_with(&mut |served| create(&mut rewrite, node, served, addresses));
    let volatile = rewrite.flags(load.unwrap_or(node)) & Flags::VOLATILE;
    let selected = rewrite.replace_with(node, new.operands(chains).flags(volatile));
    for swallowed in covered {
        if Some(swallowed) == load {
            rewrite.replace_uses(Value::Chain(swallowed), Value::Chain(selected));
        }
        if Some(swallowed) == load || is_dead(&rewrite, swallowed) {
            rewrite.erase_for(swallowed, Some(selected));
        }
    }
    Ok(())
}

fn create(rewrite: &mut Rewrite, before: NodeId, instr: Instr, addresses: &mut Addresses) -> NodeId {
    let symbol = match instr.inputs[..] {
        [(Input::Ready(symbol), _)] if instr.op == Op::ArmAddress => Some(symbol),
        _ => None,
    };
    if let Some(&known) = symbol.and_then(|symbol| addresses.get(&symbol)) {
        return known;
    }
    let new = instr.prepare_with(&mut |served| create(rewrite, before, served, addresses));
    let node = rewrite.create(Place::Before(before), new);
    addresses.extend(symbol.map(|symbol| (symbol, node)));
    node
}
