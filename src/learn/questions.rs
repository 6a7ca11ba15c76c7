//! The kinds of question. Each reads its answer off an analysis of the function at the cursor, or off the journal.

use super::answer::Answer;
use super::misfit::Misfit;
use super::vocabulary::Sort;
use crate::analysis::{BlockIndex, Cfg, Congruence, Dominators, Frontiers, LiveSets, as_value};
use crate::debugger::bisect::{Request, Verdict, bisect};
use crate::debugger::{Debugger, Timeline, is_unasked};
use crate::interp::{Ending, Trial};
use crate::ir::{AnalysisSet, Control, Edit, Graph, Journal, Level, NodeId, Op, PassRun, Set, Step, Topic};
use crate::pipeline;

/// The steps that a program may take for a question, since the student waits.
pub const FUEL: u64 = 20_000_000;
/// More output than this nobody would predict.
const LONGEST_OUTPUT: usize = 120;
/// How many members the live sets of a function, or its frontiers, may have in all.
const MOST_MEMBERS: usize = 500_000;

pub struct Kind {
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub answer: fn(&Subject) -> Option<Answer>,
    /// Why it may have no answer.
    pub misfit: Misfit,
    /// Of the names in its answer.
    pub sort: Sort,
    pub runs_program: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parameter {
    Block,
    Value,
    Slot,
    Pass,
    Opcode,
}

const fn kind(name: &'static str, parameters: &'static [Parameter], answer: fn(&Subject) -> Option<Answer>) -> Kind {
    Kind { name, parameters, answer, misfit: Misfit::NO_ANSWER, sort: Sort::Other, runs_program: false }
}

impl Kind {
    const fn unless(self, misfit: Misfit) -> Kind {
        Kind { misfit, ..self }
    }

    const fn naming(self, sort: Sort) -> Kind {
        Kind { sort, ..self }
    }

    const fn by_running(self) -> Kind {
        Kind { runs_program: true, ..self }
    }
}

#[rustfmt::skip]
pub const KINDS: &[Kind] = {
    use Parameter::*;
    &[
        kind("functions", &[], |it| it.nodes(it.graph().defined_functions())).naming(Sort::Function),
        kind("blocks", &[], |it| Some(Answer::Number(it.cfg.len()))),
        kind("count", &[Opcode], |it| Some(Answer::Number(it.body().filter(|&node| it.has_opcode(node)).count()))),
        kind("operands", &[Value], operands).naming(Sort::Value),
        kind("users", &[Value], users).naming(Sort::Value),
        kind("incoming", &[Value, Block], incoming).naming(Sort::Value).unless(Misfit::NOT_INCOMING),
        kind("successors", &[Block], |it| it.blocks(it.cfg.successors[it.block?].iter().copied())).naming(Sort::Block),
        kind("predecessors", &[Block], |it| it.blocks(it.cfg.predecessors[it.block?].iter().copied()))
            .naming(Sort::Block),
        kind("dominators", &[Block], dominators).naming(Sort::Block),
        kind("idom", &[Block], |it| it.blocks(Dominators::new(&it.cfg).immediate(it.block?))).naming(Sort::Block),
        kind("frontier", &[Block], |it| it.blocks(it.frontiers()?.of(it.block?).iter().copied()))
            .naming(Sort::Block).unless(Misfit::TOO_LARGE),
        kind("critical-edges", &[], critical_edges).naming(Sort::Block),
        kind("storing-blocks", &[Slot], |it| it.nodes(it.storing_blocks(it.value?))).naming(Sort::Block),
        kind("phi-blocks", &[Slot], |it| it.nodes(it.phi_blocks(it.value?)?.iter().copied()))
            .naming(Sort::Block).unless(Misfit::NOT_PROMOTED),
        kind("computed", &[Pass], |it| analyses(it.run?.analyses.computed)).naming(Sort::Analysis),
        kind("reused", &[Pass], |it| analyses(it.run?.analyses.reused)).naming(Sort::Analysis),
        kind("invalidated", &[Pass], |it| analyses(it.run?.analyses.invalidated)).naming(Sort::Analysis),
        kind("made", &[Pass, Opcode], made),
        kind("erased", &[Pass, Opcode], |it| it.nodes(it.erased()?)).naming(Sort::Value).unless(Misfit::PASS_IS_OVER),
        kind("creator", &[Value], |it| it.pass_at(it.journal().birth(it.value?))).naming(Sort::Pass),
        kind("eraser", &[Value], eraser).naming(Sort::Pass),
        kind("becomes", &[Value, Pass], becomes).unless(Misfit::NOT_REPLACED),
        kind("live-in", &[Block], |it| it.nodes(it.live_sets()?.live_in.swap_remove(it.block?)))
            .naming(Sort::Value).unless(Misfit::TOO_LARGE),
        kind("live-out", &[Block], |it| it.nodes(it.live_sets()?.live_out.swap_remove(it.block?)))
            .naming(Sort::Value).unless(Misfit::TOO_LARGE),
        kind("interferes", &[Value], interferes).naming(Sort::Value).unless(Misfit::NO_INTERFERENCE),
        kind("class", &[Value], class).naming(Sort::Value).unless(Misfit::NO_CLASS),
        kind("conventional", &[], conventional).unless(Misfit::NO_INTERFERENCE),
        kind("register", &[Value], register).unless(Misfit::NO_REGISTER),
        kind("output", &[Pass], output).by_running().unless(Misfit::NO_OUTPUT),
        kind("culprit", &[], culprit).naming(Sort::Pass).by_running().unless(Misfit::NO_VERDICT),
    ]
};

/// What a question or a picker is about: the function at the cursor, and the arguments that it was given.
pub struct Subject<'a> {
    pub debugger: &'a Debugger,
    pub function: NodeId,
    pub cfg: Cfg,
    pub value: Option<NodeId>,
    /// It can be reached.
    pub block: Option<BlockIndex>,
    pub run: Option<&'a PassRun>,
    /// `None` for any.
    pub opcode: Option<Op>,
}

impl Subject<'_> {
    pub fn graph(&self) -> &Graph {
        self.debugger.graph()
    }

    pub fn journal(&self) -> &Journal {
        self.debugger.journal()
    }

    pub fn body(&self) -> impl Iterator<Item = NodeId> {
        self.graph().body(self.function)
    }

    pub fn has_opcode(&self, node: NodeId) -> bool {
        let op = self.graph().op(node);
        self.opcode.map_or(op.is_instruction(), |wanted| op == wanted)
    }

    pub fn frontiers(&self) -> Option<Frontiers> {
        Frontiers::within(&self.cfg, &Dominators::new(&self.cfg), MOST_MEMBERS)
    }

    pub fn storing_blocks(&self, slot: NodeId) -> impl Iterator<Item = NodeId> {
        let stores = self.graph().uses(slot).filter(|it| self.graph().op(it.user) == Op::Store && it.index == 1);
        stores.map(|it| self.graph().block_of(it.user))
    }

    /// Each slot that gets any phi, with the blocks that get one.
    pub fn placements(&self) -> impl Iterator<Item = (NodeId, &[NodeId])> {
        self.journal().lessons().iter().filter_map(|lesson| match &lesson.topic {
            Topic::Frontier(blocks) => Some((lesson.node, &blocks[..])),
            _ => None,
        })
    }

    /// `None` unless mem2reg promotes `slot`.
    fn phi_blocks(&self, slot: NodeId) -> Option<&[NodeId]> {
        let eraser = &self.journal().runs()[self.journal().run_at(self.death(slot)?)];
        let blocks = self.placements().find(|it| it.0 == slot).map_or(&[][..], |it| it.1);
        (self.graph().op(slot) == Op::Alloca && *eraser.name == *"mem2reg").then_some(blocks)
    }

    /// The instructions at the cursor, with the opcode, that the pass will erase.
    pub fn erased(&self) -> Option<impl Iterator<Item = NodeId>> {
        let run = self.run.filter(|run| self.debugger.position().step <= run.begin)?;
        let gone: Set<NodeId> = (run.begin + 1..=run.end).filter_map(|step| self.erased_at(step)).collect();
        Some(self.body().filter(move |&node| gone.contains(&node) && self.has_opcode(node)))
    }

    fn erased_at(&self, step: Step) -> Option<NodeId> {
        Some(self.journal().edit(step)).filter(|edit| matches!(edit, Edit::Erase { .. })).map(Edit::node)
    }

    fn death(&self, node: NodeId) -> Option<Step> {
        (self.journal().birth(node)?..=self.journal().last_step()).find(|&step| self.erased_at(step) == Some(node))
    }

    /// What `run` creates, each with its step.
    fn births(&self, run: &PassRun) -> impl Iterator<Item = (NodeId, Step)> {
        self.journal().births_after(run.begin).iter().copied().take_while(move |birth| birth.1 <= run.end)
    }

    fn after(&self, run: &PassRun) -> Timeline {
        let mut timeline = self.debugger.timeline().clone();
        timeline.seek(run.end);
        timeline
    }

    fn live_sets(&self) -> Option<LiveSets> {
        LiveSets::within(self.graph(), &self.cfg, MOST_MEMBERS)
    }

    /// A DAG has no order, so nothing in it interferes yet.
    fn congruence(&self) -> Option<Congruence> {
        let sets = self.live_sets().filter(|_| self.graph().level(self.function) != Level::Dag)?;
        Some(Congruence::new(self.graph(), self.function, &self.cfg, &sets))
    }

    fn nodes(&self, nodes: impl IntoIterator<Item = NodeId>) -> Option<Answer> {
        Some(Answer::nodes(self.graph(), self.function, nodes))
    }

    fn blocks(&self, blocks: impl IntoIterator<Item = BlockIndex>) -> Option<Answer> {
        self.nodes(blocks.into_iter().map(|block| self.cfg.blocks[block]))
    }

    fn pass_at(&self, step: Option<Step>) -> Option<Answer> {
        let run = step.map(|step| &self.journal().runs()[self.journal().run_at(step)]);
        Some(Answer::pass(run.map(|run| self.debugger.record().name_of(run))))
    }
}

fn operands(it: &Subject) -> Option<Answer> {
    it.nodes(it.graph().inputs(it.value?).filter_map(|input| as_value(it.graph(), input)))
}

/// To assign a variable is not to use it.
fn users(it: &Subject) -> Option<Answer> {
    it.nodes(it.graph().uses(it.value?).filter(|it| !it.operand.role.writes()).map(|it| it.user))
}

fn incoming(it: &Subject) -> Option<Answer> {
    let (phi, from) = (it.value.filter(|&node| it.graph().op(node) == Op::Phi)?, it.cfg.blocks[it.block?]);
    Some(Answer::value(it.graph(), it.function, it.graph().incoming(phi).find(|input| input.1 == from)?.0))
}

fn dominators(it: &Subject) -> Option<Answer> {
    let tree = Dominators::new(&it.cfg);
    it.blocks(std::iter::successors(Some(it.block?), |&block| tree.immediate(block)))
}

/// As in LLVM, two edges between the same blocks are both critical.
fn critical_edges(it: &Subject) -> Option<Answer> {
    let Cfg { blocks, successors, predecessors, .. } = &it.cfg;
    let forks = successors.iter().enumerate().filter(|(_, targets)| targets.len() > 1);
    let edges = forks.flat_map(|(from, targets)| targets.iter().map(move |&to| [from, to]));
    let critical = edges.filter(|&[_, to]| predecessors[to].len() > 1);
    Some(Answer::edges(it.graph(), critical.map(|edge| edge.map(|block| blocks[block]))))
}

fn analyses(set: AnalysisSet) -> Option<Answer> {
    Some(Answer::words(set.names()))
}

/// What the pass erases again does not count.
fn made(it: &Subject) -> Option<Answer> {
    let after = it.after(it.run?);
    let is_ours = |node| after.graph().is_live(node) && after.graph().function_of(node) == Some(it.function);
    Some(Answer::Number(it.births(it.run?).filter(|&(node, _)| is_ours(node) && it.has_opcode(node)).count()))
}

fn eraser(it: &Subject) -> Option<Answer> {
    it.pass_at(it.death(it.value?))
}

/// The opcodes of all that descends from the value within the pass, and outlasts it.
fn becomes(it: &Subject) -> Option<Answer> {
    let (journal, after, mut family) = (it.journal(), it.after(it.run?), Set::from_iter([it.value?]));
    let mut opcodes = Vec::new();
    for (node, step) in it.births(it.run?) {
        if journal.origins(&journal.rewrites()[journal.rewrite_at(step)]).iter().any(|it| family.contains(it)) {
            family.insert(node);
            let is_left = after.graph().is_live(node) && after.graph().op(node).is_instruction();
            opcodes.extend(is_left.then(|| after.graph().mnemonic(node).to_owned()));
        }
    }
    (!opcodes.is_empty() && !after.graph().is_live(it.value?)).then(|| Answer::words(opcodes))
}

fn interferes(it: &Subject) -> Option<Answer> {
    let (value, congruence) = (it.value?, it.congruence().filter(|it| !it.is_cut_short())?);
    it.nodes(congruence.pairs.iter().filter(|pair| pair.contains(&value)).flatten().copied().filter(|&it| it != value))
}

fn class(it: &Subject) -> Option<Answer> {
    let congruence = it.congruence()?;
    it.nodes(congruence.classes[congruence.class_of(it.value?)?].members.iter().copied())
}

fn conventional(it: &Subject) -> Option<Answer> {
    Some(Answer::Truth(it.congruence()?.classes.iter().all(|class| class.conflicts.is_empty())))
}

/// A variable that is split or spilled has no one register.
fn register(it: &Subject) -> Option<Answer> {
    let run = &it.journal().runs()[it.debugger.run_called("regalloc").ok()??];
    let (after, value) = (it.after(run), it.value?);
    let register = after.graph().register(value).filter(|_| after.graph().is_live(value))?;
    Some(Answer::register(register.to_string()))
}

/// No step of the record need have just this pass done on every function, so the pipeline is cut short and run again.
fn output(it: &Subject) -> Option<Answer> {
    let (mut options, source) = (it.debugger.record().options.clone(), it.debugger.record().source.clone());
    let run = it.run.filter(|run| !is_unasked(run))?;
    options.pipeline.rows.truncate(run.row.map_or(0, |row| row + 1));
    let (graph, _) = pipeline::record(source, options, Default::default()).ok().filter(|it| it.1.stop.is_none())?;
    let behaviour = Trial::new(&it.debugger.input().bytes, FUEL, &Control::default()).run(&graph);
    let text = String::from_utf8(behaviour.output).ok().filter(|text| text.len() <= LONGEST_OUTPUT)?;
    let can_be_typed = !text.contains(|letter: char| letter.is_control() && !letter.is_whitespace());
    (matches!(behaviour.ending, Ending::Exited(_)) && can_be_typed).then_some(Answer::Text(text))
}

fn culprit(it: &Subject) -> Option<Answer> {
    let control = Control::default();
    let request = Request { fuel: FUEL, ..Request::new(&it.debugger.input().bytes, &control) };
    match bisect(&mut it.debugger.timeline().clone(), request).verdict {
        Verdict::Differs(culprit) => {
            Some(Answer::pass(Some(it.debugger.record().name_of(&it.journal().runs()[culprit.run]))))
        }
        Verdict::Same { .. } => Some(Answer::pass(None)),
        _ => None,
    }
}
