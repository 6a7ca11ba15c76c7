//! Where what is shown of a function is not just what another compiler had, and how to say so.

use super::rows::Row;
use super::{At, Debugger, Reply};
use crate::import::Gap;
use crate::ir::NodeId;
use crate::ir::print::Tag;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Partial {
    Gap(Gap),
    /// Some of the edits that lead from one dump to the next are made.
    BetweenDumps,
}

impl Partial {
    /// Machine code cannot be run, but all of it is shown.
    pub fn of(gap: Option<Gap>) -> Option<Partial> {
        gap.filter(|&gap| gap != Gap::MachineCode).map(Partial::Gap)
    }

    /// Its word in JSON, a few words for a list, and a sentence.
    fn wordings(self) -> [&'static str; 3] {
        match self {
            Partial::Gap(Gap::NeverShown) => ["not-shown", "not shown yet", "no dump has shown this function yet"],
            Partial::Gap(Gap::Loop) => {
                ["loop", "partial", "the last dump was of one loop, and the rest is as an earlier dump had it"]
            }
            Partial::Gap(Gap::Unseen) => {
                ["no-dump", "partial", "a pass has run with no dump of what it left, so this is an earlier state"]
            }
            Partial::Gap(Gap::CutShort) => ["cut-short", "partial", "the dump breaks off, so this is an earlier state"],
            Partial::Gap(Gap::MachineCode) => unreachable!("machine code is whole"),
            Partial::BetweenDumps => [
                "between-dumps",
                "between dumps",
                "the cursor is between two dumps, where the order of edits is a guess",
            ],
        }
    }

    pub fn word(self) -> &'static str {
        self.wordings()[0]
    }

    pub fn brief(self) -> &'static str {
        self.wordings()[1]
    }

    pub fn sentence(self) -> &'static str {
        self.wordings()[2]
    }
}

impl Debugger {
    /// What the current function lacks at the cursor.
    pub fn partial(&self) -> Option<Partial> {
        self.partial_in(self.function?)
    }

    pub(super) fn partial_in(&self, function: NodeId) -> Option<Partial> {
        let (imported, position) = (self.imported()?, self.position);
        let run = &self.journal().runs()[position.run];
        match position.at {
            _ if self.graph().is_erased(function) => None,
            At::Start | At::Begin => self.partial_before(function),
            At::Edit if position.step < run.end && run.function.is_none_or(|it| it == function) => {
                Some(Partial::BetweenDumps)
            }
            _ => Partial::of(imported.gap(function, position.run)),
        }
    }

    /// What `function` lacked when the pass at the cursor began.
    fn partial_before(&self, function: NodeId) -> Option<Partial> {
        let imported = self.imported()?;
        Partial::of(self.position.run.checked_sub(1).map_or(Some(Gap::NeverShown), |run| imported.gap(function, run)))
    }

    /// Why the diff, if it has rows, may not be the work of the pass at the cursor alone.
    pub fn doubt_about_diff(&self) -> Option<&'static str> {
        let function = self.function.filter(|_| self.position.run > 0)?;
        let after = Partial::of(self.imported()?.gap(function, self.position.run));
        let before = self.partial_before(function).filter(|&before| Some(before) != after)?;
        (self.tally(&self.journal().runs()[self.position.run]) != [0; 3]).then_some(match before {
            Partial::Gap(Gap::NeverShown) => "no earlier dump shows this function",
            _ => "some may be an earlier pass's work",
        })
    }

    /// `reply`, which is about `function`, with a first line if that is partial.
    pub(super) fn qualified(&self, mut reply: Reply, function: NodeId) -> Reply {
        if self.imported().is_none() {
            return reply;
        }
        let partial = self.partial_in(function);
        let comment = |partial: Partial| Row::text(Tag::Comment, format_args!("; partial: {}", partial.sentence()));
        reply.rows.splice(..0, partial.map(comment));
        reply.with("inferred", true).with("partial", partial.is_some()).with("gap", partial.map(Partial::word))
    }
}
