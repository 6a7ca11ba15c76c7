//! Which nodes took over from those that are gone, and where new ones come from: what `why` follows.

use super::draft::Target;
use super::matching::Matching;
use crate::ir::{Map, Op};

pub struct Successions {
    /// For each old line. One that has no partner may only lie outside what the dump shows.
    pub is_gone: Vec<bool>,
    /// For an old line that is gone, the new line that does its job.
    pub heir: Vec<Option<usize>>,
    /// For a line that is new, the old one whose place it takes.
    pub forerunner: Vec<Option<usize>>,
    /// For a line that is new, an old one from the same place in the source, of which it may be a copy.
    pub model: Vec<Option<usize>>,
}

impl Successions {
    pub fn of(matching: &Matching, is_gone: Vec<bool>) -> Successions {
        let Matching { old, new, trusts_names, remade } = matching;
        let (heir, none) = (vec![None; old.lines.len()], vec![None; new.lines.len()]);
        let mut successions = Successions { is_gone, heir, forerunner: none.clone(), model: none };
        let arrivals = || (0..new.lines.len()).filter(|&line| new.partner[line].is_none());
        let departures = || (0..old.lines.len()).filter(|&line| old.partner[line].is_none());

        remade.iter().for_each(|&(gone, line)| successions.note(matching, gone, line));
        let named = departures().filter(|&line| *trusts_names && old.lines[line].is_named());
        let named: Map<&str, usize> = named.map(|line| (&*old.lines[line].name, line)).collect();
        for line in arrivals() {
            named.get(&*new.lines[line].name).into_iter().for_each(|&gone| successions.note(matching, gone, line));
        }
        // Backwards, since a user that is replaced itself tells of its own operands.
        for user in (0..new.lines.len()).rev() {
            let Some(was) = new.partner[user].or(successions.forerunner[user]) else { continue };
            let (before, after) = (&old.lines[was].operands, &new.lines[user].operands);
            if before.len() != after.len() || old.kind[was] != new.kind[user] {
                continue;
            }
            for operands in before.iter().zip(after) {
                if let ((_, Target::Line(gone)), (_, Target::Line(line))) = operands {
                    successions.note(matching, *gone, *line);
                }
            }
        }
        for gone in departures().filter(|&line| old.lines[line].traits.op.is_terminator()) {
            let last = old.block[gone].and_then(|block| new.contents(old.partner[block]?).next_back());
            let last = last.filter(|&last| new.partner[last].is_none() && new.lines[last].traits.op.is_terminator());
            last.into_iter().for_each(|last| successions.note(matching, gone, last));
        }

        let mut placed = Map::<(u64, Option<u64>), usize>::default();
        for (index, line) in old.lines.iter().enumerate().filter(|(_, line)| line.place != 0) {
            [Some(old.kind[index]), None]
                .into_iter()
                .for_each(|kind| _ = placed.entry((line.place, kind)).or_insert(index));
        }
        for line in arrivals() {
            let mut alike = [Some(new.kind[line]), None].into_iter();
            successions.model[line] = alike.find_map(|kind| placed.get(&(new.lines[line].place, kind)).copied());
        }
        successions
    }

    fn note(&mut self, Matching { old, new, .. }: &Matching, gone: usize, line: usize) {
        let is_block = [&old.lines[gone], &new.lines[line]].map(|line| line.traits.op == Op::Block);
        if self.is_gone[gone] && self.heir[gone].is_none() && is_block[0] == is_block[1] {
            self.heir[gone] = Some(line);
            if new.partner[line].is_none() {
                self.forerunner[line].get_or_insert(gone);
            }
        }
    }
}
