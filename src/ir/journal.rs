//! The record of a compilation: edits, grouped into rewrites, grouped into runs of passes.
//!
//! A finished journal never changes, so any number of graphs can each move through it on a thread of their own.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::{Edit, Graph, Mention, NodeId, Reason, Site, Value};
use crate::source::{Diagnostic, Span};

/// Edits are counted from 1. Step `n` is the state just after edit `n`, and step 0 is the empty module.
pub type Step = u32;

#[derive(Debug, Default)]
pub struct Journal {
    pub(super) edits: Vec<Edit>,
    pub(super) rewrites: Vec<RewriteEntry>,
    pub(super) runs: Vec<PassRun>,
    pub(super) notes: Vec<Note>,
    pub(super) lessons: Vec<Lesson>,
    /// Each with the step that it follows.
    pub(super) renamings: Vec<(Step, Renaming)>,
    pub(super) notices: Vec<Diagnostic>,
    /// Every rewrite's mentions and origins, end to end.
    pub(super) mentions: Vec<Mention>,
    pub(super) origins: Vec<NodeId>,
    /// Each node created, with the step that created it. Both rise.
    pub(super) births: Vec<(NodeId, Step)>,
}

/// One decision of a pass, and the edits that carry it out. There is at least one.
#[derive(Clone, Debug)]
pub struct RewriteEntry {
    /// The step before its first edit, and the step of its last.
    pub begin: Step,
    pub end: Step,
    /// The function that it edits, if any.
    pub function: Option<NodeId>,
    pub span: Span,
    /// The line of the pass that made the decision.
    pub location: Site,
    pub(super) template: &'static str,
    pub(super) mentions: Range<u32>,
    pub(super) origins: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(clippy::enum_variant_names, reason = "these are the words of the trade")]
pub enum Stage {
    FrontEnd,
    MiddleEnd,
    BackEnd,
}

/// One pass on one function, or on the module. Its `begin` and `end` are marks, which stand between edits.
#[derive(Clone, Debug)]
pub struct PassRun {
    pub name: Arc<str>,
    pub stage: Stage,
    /// The row of the pipeline that ran. The front end has none, nor has a pass that the driver put in.
    pub row: Option<usize>,
    pub function: Option<NodeId>,
    /// The pass keeps behaviour after each rewrite, so each is a checkpoint. Otherwise only its end is.
    pub is_local: bool,
    /// Its number among the runs that `--opt-bisect-limit` may skip, if that is given and this is one.
    pub number: Option<u32>,
    pub is_skipped: bool,
    /// The pass ran in another program, and its edits are worked out from what that printed.
    pub is_inferred: bool,
    pub begin: Step,
    /// Equal to `begin` if the pass changed nothing.
    pub end: Step,
    /// False if the pass was cut short or left a fault. It is the last run on its function.
    pub is_sound: bool,
    pub analyses: AnalysisUse,
    /// The one thing in a journal that differs between two recordings.
    pub time: Duration,
}

bitflags::bitflags! {
    /// Some of the analyses that the driver caches.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct AnalysisSet: u8 {
        const CFG = 1;
        const DOMINATORS = 1 << 1;
        const FRONTIERS = 1 << 2;
        const LOOPS = 1 << 3;
    }
}

impl AnalysisSet {
    pub fn names(self) -> Vec<String> {
        self.iter_names().map(|(name, _)| name.to_lowercase()).collect()
    }
}

/// What one run did with the cache of analyses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AnalysisUse {
    pub computed: AnalysisSet,
    pub reused: AnalysisSet,
    pub invalidated: AnalysisSet,
}

impl PassRun {
    /// A run on the whole module, for `Editor::begin_pass`.
    pub fn new(name: &str, stage: Stage) -> PassRun {
        PassRun {
            name: name.into(),
            stage,
            row: None,
            function: None,
            is_local: false,
            number: None,
            is_skipped: false,
            is_inferred: false,
            begin: 0,
            end: 0,
            is_sound: false,
            analyses: AnalysisUse::default(),
            time: Duration::ZERO,
        }
    }
}

/// What a pass says of a node without editing it.
#[derive(Clone, Debug)]
pub struct Note {
    pub kind: NoteKind,
    pub run: usize,
    pub step: Step,
    pub node: NodeId,
    pub reason: Reason,
    pub location: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    /// Why it left the node alone.
    Declined,
    /// That the node, which it made, is wrong.
    Warning,
    /// One of LLVM's optimisation remarks.
    Remark(RemarkKind),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RemarkKind {
    Passed,
    Missed,
    Analysis,
    /// `opt` and `llc` print all three alike.
    Unsaid,
}

impl NoteKind {
    /// What the pass does to the node.
    pub fn verb(self) -> &'static str {
        match self {
            NoteKind::Declined | NoteKind::Remark(RemarkKind::Missed) => "leaves",
            NoteKind::Warning => "goes wrong at",
            NoteKind::Remark(RemarkKind::Passed) => "optimises",
            NoteKind::Remark(_) => "remarks on",
        }
    }

    pub fn remark(self) -> Option<&'static str> {
        let NoteKind::Remark(kind) = self else { return None };
        Some(["passed", "missed", "analysis", "remark"][kind as usize])
    }
}

/// A step of an algorithm that edits nothing, as a mark between edits on which the cursor can stop.
#[derive(Clone, Debug)]
pub struct Lesson {
    pub run: usize,
    pub step: Step,
    /// The slot or block that it is about.
    pub node: NodeId,
    pub topic: Topic,
    pub location: Site,
    /// How many of the journal's renamings come before it.
    pub renamings: usize,
}

#[derive(Clone, Debug)]
pub enum Topic {
    /// The blocks that store to a slot.
    Definitions(Vec<NodeId>),
    /// The blocks of their iterated frontier that get a phi. It comes straight after `Definitions`.
    Frontier(Vec<NodeId>),
    /// Renaming has entered a block, and pushed its phis.
    Visit,
}

/// What happens to the stacks of renaming. A value leaves its stack when the walk leaves the subtree of its block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Renaming {
    /// A slot gets an empty stack.
    Open(NodeId),
    Enter(NodeId),
    Push(NodeId, Value),
    /// The walk is over.
    Close,
}

impl Journal {
    pub fn last_step(&self) -> Step {
        self.edits.len() as Step
    }

    /// The edit that leads to `step`, which is at least 1.
    pub fn edit(&self, step: Step) -> &Edit {
        &self.edits[step as usize - 1]
    }

    pub fn rewrites(&self) -> &[RewriteEntry] {
        &self.rewrites
    }

    pub fn runs(&self) -> &[PassRun] {
        &self.runs
    }

    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub fn lessons(&self) -> &[Lesson] {
        &self.lessons
    }

    pub fn renamings(&self) -> &[(Step, Renaming)] {
        &self.renamings
    }

    /// What the reader let pass that a stricter one would refuse.
    pub fn notices(&self) -> &[Diagnostic] {
        &self.notices
    }

    /// The index of the rewrite that holds edit `step`.
    pub fn rewrite_at(&self, step: Step) -> usize {
        self.rewrites.partition_point(|rewrite| rewrite.end < step)
    }

    /// The index of the run that holds edit `step`.
    pub fn run_at(&self, step: Step) -> usize {
        self.runs.partition_point(|run| run.end < step.max(1))
    }

    pub fn rewrites_of(&self, run: &PassRun) -> Range<usize> {
        self.rewrite_at(run.begin + 1)..self.rewrite_at(run.end + 1)
    }

    pub fn reason(&self, rewrite: &RewriteEntry) -> Reason {
        let mentions = &self.mentions[rewrite.mentions.start as usize..rewrite.mentions.end as usize];
        Reason { template: rewrite.template, mentions: mentions.into() }
    }

    /// The nodes that a rewrite's new nodes came from. Each is older than the rewrite.
    pub fn origins(&self, rewrite: &RewriteEntry) -> &[NodeId] {
        &self.origins[rewrite.origins.start as usize..rewrite.origins.end as usize]
    }

    /// The step that creates `node`, if this journal does.
    pub fn birth(&self, node: NodeId) -> Option<Step> {
        let first = self.births.first()?.0;
        self.births.get(node.index().checked_sub(first.index())?).map(|birth| birth.1)
    }

    /// The nodes created after `step`, each with the step that creates it.
    pub fn births_after(&self, step: Step) -> &[(NodeId, Step)] {
        &self.births[self.births.partition_point(|birth| birth.1 <= step)..]
    }

    /// The last step at or before `step` where the program is claimed to behave as its source does.
    pub fn checkpoint_before(&self, step: Step) -> Option<Step> {
        let run = self.runs.get(self.run_at(step)).filter(|_| step > 0)?;
        if step == run.end && run.is_sound {
            Some(step)
        } else if run.is_local && run.is_sound {
            let rewrite = &self.rewrites[self.rewrite_at(step)];
            Some(if step == rewrite.end { step } else { rewrite.begin })
        } else {
            (run.stage != Stage::FrontEnd).then_some(run.begin)
        }
    }

    /// Moves `graph`, which stands at step `from`, to step `to`.
    pub fn seek(&self, graph: &mut Graph, from: Step, to: Step) {
        if from <= to {
            self.edits[from as usize..to as usize].iter().for_each(|edit| graph.apply(edit));
        } else {
            self.edits[to as usize..from as usize].iter().rev().for_each(|edit| graph.undo(edit));
        }
    }
}
