//! Proves that a pass which only moves values about, such as `coalesce` or `regalloc`, has lost none of them.
//!
//! **Intuition.** Run the function twice, as it was and as it is, on symbols in place of numbers. An instruction that
//! does real work makes a new symbol, the same in both runs. A copy, a spill or a reload only carries one from place
//! to place. If each real instruction reads the same symbols in both runs, it reads the same numbers on any input.
//! Nothing asks which variable became which, so a pass may merge, split, spill and recompute as it likes.
//!
//! **Rules.**
//! - A place is one word: of a variable with no register, of a spill slot, or of the registers, where d1 is s2 and s3.
//! - An instruction that reads nothing that changes gives the same symbol wherever it stands.
//! - A call leaves junk in every register that the AAPCS lets it change.
//! - Where paths bring different symbols to a place, it holds a *join* of them. A join equals another symbol if it
//!   does so along each edge. Round a loop we assume what is being proved, which is induction on the trips.
//! - Where the old function read a variable that nothing had assigned, any symbol will do.
//! - Real instructions keep their order, their other operands and their fixed registers, and obey `constraints`.
//!
//! **Limits.** It trusts the old function, and each instruction's list of what it reads and writes. It does not see
//! unreachable blocks, the second return of `setjmp`, or the frame, which is laid out later.
//!
//! It takes nothing from the allocator, from `liveness` or from `abi`, so that it cannot share their mistakes.

mod code;
mod constraints;
mod flow;
#[cfg(test)]
mod tests;

use crate::analysis::{Cfg, Dominators, Frontiers};
use crate::ir::{Graph, NodeId, Op, Operand, Set, Snapshot, print};
use code::{Code, Vocabulary, Work};
use flow::{Flow, Symbol};

/// A function before the pass.
pub struct Original {
    function: NodeId,
    vocabulary: Vocabulary,
    code: Code,
}

impl Original {
    pub fn of(graph: &Graph, function: NodeId) -> Original {
        let mut vocabulary = Vocabulary::new(graph, function);
        let code = Code::of(graph, function, &mut vocabulary);
        Original { function, vocabulary, code }
    }

    /// The first thing that is wrong with the function now. Its CFG must be as it was.
    pub fn check(mut self, graph: &Graph, needs_registers: bool) -> Result<(), String> {
        constraints::check(graph, self.function, &self.vocabulary, needs_registers)?;
        let (old, new) = (self.code, Code::of(graph, self.function, &mut self.vocabulary));
        let cfg = Cfg::new(graph, self.function);
        let dominators = Dominators::new(&cfg);
        let frontiers = Frontiers::new(&cfg, &dominators);
        let flows = [&old, &new].map(|code| Flow::of(code, &cfg, &dominators, &frontiers));
        let mut proof = Proof { flows: &flows, dominators: &dominators, assumed: Set::default() };
        for &block in &cfg.reverse_postorder {
            let (mut before, mut after) = (old.work_in(block), new.work_in(block));
            loop {
                match (before.next(), after.next()) {
                    (None, None) => break,
                    (Some(old), Some(new)) if old.instruction.node == new.instruction.node => {
                        check_operands(graph, old, new)?;
                        proof.check_reads(graph, &cfg, new)?;
                    }
                    (old, new) => {
                        let lost = old.filter(|old| !graph.is_live(old.instruction.node));
                        let work = lost.or(new).or(old).expect("one of them is there");
                        let what = if lost.is_some() { "is gone" } else { "is new, or out of its place" };
                        return Err(format!("{} {what}", show(graph, &work.instruction)));
                    }
                }
            }
        }
        Ok(())
    }
}

/// Only variables may have changed, and not one that stood for a register.
fn check_operands(graph: &Graph, old: &Work, new: &Work) -> Result<(), String> {
    let shape = |work: &Work| {
        let blank = |it: &Operand| (it.role, graph.made_by(it.value, Op::Variable).is_none().then_some(it.value));
        (work.instruction.traits, work.instruction.operands.iter().map(blank).collect::<Vec<_>>())
    };
    if shape(old) != shape(new) || (old.reads.len(), old.writes.len()) != (new.reads.len(), new.writes.len()) {
        return Err(format!("{} was `{}`", show(graph, &new.instruction), print::snapshot(graph, &old.instruction)));
    }
    match old.fixed.iter().find(|fixed| !new.fixed.contains(fixed)) {
        Some((_, register)) => {
            Err(format!("{} no longer has its operand in {register}", show(graph, &new.instruction)))
        }
        None => Ok(()),
    }
}

fn show(graph: &Graph, instruction: &Snapshot) -> String {
    format!("{} `{}`", instruction.node, print::snapshot(graph, instruction).to_string().trim())
}

struct Proof<'a> {
    /// The old function's, and the new one's.
    flows: &'a [Flow; 2],
    dominators: &'a Dominators,
    assumed: Set<[Symbol; 2]>,
}

impl Proof<'_> {
    fn check_reads(&mut self, graph: &Graph, cfg: &Cfg, work: &Work) -> Result<(), String> {
        let [old, new] = self.flows.each_ref().map(|flow| &flow.reads[&work.instruction.node]);
        for ((&wanted, &found), &(variable, _)) in old.iter().zip(new).zip(&work.reads) {
            let Some(pair) = self.refute([wanted, found]) else { continue };
            let place = graph.register(variable).map_or(print::value(graph, variable).to_string(), |it| it.to_string());
            let [expected, actual] = pair.map(|symbol| describe(graph, cfg, symbol));
            let (user, holds) = (show(graph, &work.instruction), if pair[1] == found { "holds" } else { "may hold" });
            return Err(format!("{user} wants {expected}, but {place} {holds} {actual}"));
        }
        Ok(())
    }

    /// Two symbols that differ, and that `pair` stands for on some path.
    ///
    /// Both are made at points that dominate the reader, so one is made later, and the other is the same all the way
    /// there. Only the later one is followed back along its edges, or both if they join in one block.
    fn refute(&mut self, pair: [Symbol; 2]) -> Option<[Symbol; 2]> {
        let lateness = |symbol: Symbol| match symbol {
            Symbol::Join { block, .. } => 2 * self.dominators.subtree(block).start + 1,
            Symbol::Result { block, .. } | Symbol::Junk { block, .. } => 2 * self.dominators.subtree(block).start + 2,
            Symbol::Unassigned | Symbol::Entry(_) | Symbol::Invariant { .. } => 0,
        };
        let mut pending = vec![pair];
        while let Some(pair) = pending.pop() {
            let is_evident = match pair[0] {
                Symbol::Unassigned => true,
                Symbol::Join { .. } | Symbol::Junk { .. } => false,
                wanted => wanted == pair[1],
            };
            if is_evident || !self.assumed.insert(pair) {
                continue;
            }
            let latest = lateness(pair[0]).max(lateness(pair[1]));
            let inputs = [0, 1].map(|side| match pair[side] {
                Symbol::Join { index, .. } if lateness(pair[side]) == latest => Some(&self.flows[side].joins[index]),
                _ => None,
            });
            let Some(edges) = inputs[0].or(inputs[1]).map(Vec::len) else { return Some(pair) };
            pending.extend((0..edges).map(|edge| [0, 1].map(|side| inputs[side].map_or(pair[side], |it| it[edge]))));
        }
        None
    }
}

fn describe(graph: &Graph, cfg: &Cfg, symbol: Symbol) -> String {
    match symbol {
        Symbol::Unassigned => "nothing yet".to_owned(),
        Symbol::Entry(_) => "what the caller left in a register".to_owned(),
        Symbol::Invariant { first, .. } => format!("the constant of {first}"),
        Symbol::Result { node, word: 0, .. } => format!("the result of {node}"),
        Symbol::Result { node, word, .. } => format!("word {word} of the result of {node}"),
        Symbol::Junk { call, .. } => format!("what the call {call} leaves behind"),
        Symbol::Join { block, .. } => format!("a value from before {}", print::value(graph, cfg.blocks[block])),
    }
}
