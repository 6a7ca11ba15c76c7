//! The stacks of mem2reg's renaming, at the cursor. A slot's stack is worked out only if it is shown.

use std::ops::Range;
use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::rows::Row;
use super::{At, Debugger, Reply};
use crate::analysis::{Analyses, BlockIndex, Cfg, Dominators};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Graph, Journal, NodeId, Renaming, Value};

pub struct Stacks {
    walk: Rc<Walk>,
    /// How many of the journal's renamings have happened.
    now: usize,
    /// The block that renaming is in.
    block: BlockIndex,
}

/// One whole walk of the dominator tree, which leaves the CFG as it is. Times are indices into the journal's renamings.
pub struct Walk {
    times: Range<usize>,
    slots: Vec<NodeId>,
    entered: Vec<(usize, BlockIndex)>,
    /// By slot, then by time.
    pushes: Vec<Push>,
    cfg: Rc<Cfg>,
    dominators: Rc<Dominators>,
}

struct Push {
    slot: NodeId,
    time: usize,
    value: Value,
    block: BlockIndex,
}

impl Debugger {
    /// The stacks, if the cursor is within renaming.
    pub fn stacks(&self) -> Option<Stacks> {
        let journal = self.journal();
        let now = match self.position.at {
            At::Lesson(index) => journal.lessons()[index].renamings,
            At::Edit => journal.renamings().partition_point(|&(step, _)| step < self.position.step),
            _ => 0,
        };
        let latest = now.checked_sub(1).filter(|&time| journal.renamings()[time].1 != Renaming::Close)?;
        let mut cached = self.walk.borrow_mut();
        if !cached.as_ref().is_some_and(|walk| walk.times.contains(&latest)) {
            *cached = Walk::around(journal, self.graph(), latest).map(Rc::new);
        }
        let walk = cached.clone()?;
        let &(_, block) = walk.entered[..walk.entered.partition_point(|&(time, _)| time < now)].last()?;
        Some(Stacks { walk, now, block })
    }

    pub(super) fn print_stacks(&self) -> Reply {
        let (graph, stacks) = (self.graph(), self.stacks());
        let none = || vec![Row::text(Tag::Comment, "; there are stacks only while mem2reg is renaming")];
        let rows = |it: &Stacks| (0..it.row_count()).map(|row| it.row(graph, row, usize::MAX)).collect();
        let entry = |(value, block): (Value, NodeId)| {
            let (text, node) = (print::value(graph, value).to_string(), value.node().map(NodeId::number));
            json!({ "value": text, "node": node, "block": block.number() })
        };
        let describe = |stacks: &Stacks, slot: NodeId| {
            let stack: Json = stacks.top_first(slot).rev().map(entry).collect();
            json!({ "slot": slot.number(), "stack": stack })
        };
        let described = stacks.iter().flat_map(|it| it.walk.slots.iter().map(move |&slot| describe(it, slot)));
        Reply::rows(String::new(), stacks.as_ref().map_or_else(none, rows))
            .with("block", stacks.as_ref().map(|it| it.walk.cfg.blocks[it.block].number()))
            .with("stacks", described.collect::<Json>())
    }
}

impl Walk {
    fn around(journal: &Journal, graph: &Graph, time: usize) -> Option<Walk> {
        let (all, is_close) = (journal.renamings(), |&(_, it): &(_, Renaming)| it == Renaming::Close);
        let start = all[..time].iter().rposition(is_close).map_or(0, |close| close + 1);
        let times = start..all[time..].iter().position(is_close).map_or(all.len(), |offset| time + offset);
        let walk = || times.clone().map(|time| (time, all[time].1));
        let first = walk().find_map(|(_, it)| if let Renaming::Enter(block) = it { Some(block) } else { None })?;
        let mut analyses = Analyses::new(graph.function_of(first)?);
        let (cfg, dominators) = (analyses.cfg(graph), analyses.dominators(graph));
        let (mut slots, mut entered, mut pushes) = (Vec::new(), Vec::new(), Vec::new());
        for (time, renaming) in walk() {
            match renaming {
                Renaming::Open(slot) => slots.push(slot),
                Renaming::Enter(block) => entered.push((time, cfg.find(block)?)),
                Renaming::Push(slot, value) => pushes.push(Push { slot, time, value, block: entered.last()?.1 }),
                Renaming::Close => {}
            }
        }
        pushes.sort_by_key(|push| push.slot);
        Some(Walk { times, slots, entered, pushes, cfg, dominators })
    }
}

impl Stacks {
    /// The values on the stack of `slot`, with the blocks that pushed them.
    pub fn top_first(&self, slot: NodeId) -> impl DoubleEndedIterator<Item = (Value, NodeId)> + '_ {
        let Walk { pushes, cfg, dominators, .. } = &*self.walk;
        let [start, end] = [0, self.now].map(|time| pushes.partition_point(|it| (it.slot, it.time) < (slot, time)));
        let is_kept = |push: &&Push| cfg.is_reachable(self.block) && dominators.dominates(push.block, self.block);
        pushes[start..end].iter().rev().filter(is_kept).map(|push| (push.value, cfg.blocks[push.block]))
    }

    /// A heading, and a row for each slot.
    pub fn row_count(&self) -> usize {
        1 + self.walk.slots.len()
    }

    pub fn row_of(&self, slot: NodeId) -> Option<usize> {
        Some(1 + self.walk.slots.iter().position(|&it| it == slot)?)
    }

    /// It shows at most `most` values from the top of a stack.
    pub fn row(&self, graph: &Graph, row: usize, most: usize) -> Row {
        let mut line = Line::default();
        let Some(slot) = row.checked_sub(1).map(|index| self.walk.slots[index]) else {
            line.push(Tag::Keyword, "stacks in ").append(&print::value(graph, self.walk.cfg.blocks[self.block]));
            line.push(Tag::Keyword, ", top first");
            return Row::Text(line);
        };
        let mut stack = self.top_first(slot).peekable();
        line.append(&print::value(graph, slot)).plain(":");
        line.push(Tag::Comment, if stack.peek().is_none() { " empty" } else { "" });
        for (depth, (value, block)) in stack.by_ref().take(most).enumerate() {
            line.plain(if depth == 0 { " " } else { ", " }).append(&print::value(graph, value));
            line.push(Tag::Comment, " in ").append(&print::value(graph, block));
        }
        line.plain(if stack.next().is_some() { ", …" } else { "" });
        Row::Text(line)
    }
}
