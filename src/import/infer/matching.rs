//! Decides which lines of a function's new state are which of its old one.
//!
//! Names settle most of it, where there are any. The other instructions go down a ladder from strong clues to weak
//! ones, and each pair that is found is a clue to its operands and users. Blocks and variables have no text of their
//! own, so the instructions vote on them. A line that nothing speaks for is new.

use std::cmp::Reverse;

use super::alignment::align;
use super::clues::{Clues, Side, hash};
use super::draft::{Draft, Line, Target};
use super::shape::shape;
use crate::ir::{Map, Op, Set};
use Search::{Anywhere, InOrder};

#[derive(Clone, Copy, PartialEq)]
enum Search {
    /// Pairs two lines if no other has their clues, however far they have moved.
    Anywhere,
    /// Pairs lines as a diff does, since passes leave most of them in their order.
    InOrder,
}

const TEXT: Clues = Clues::TEXT;
const VALUES: Clues = Clues::VALUES;
const OPERANDS: Clues = Clues::OPERANDS;
const USERS: Clues = Clues::USERS;
const PLACE: Clues = Clues::PLACE;
const DEPTH: Clues = Clues::DEPTH;

type Rung = (Search, &'static [Clues]);

const LADDER: &[Rung] = &[
    (Anywhere, &[TEXT, OPERANDS, USERS, PLACE, DEPTH]),
    (InOrder, &[TEXT, OPERANDS, USERS, PLACE, DEPTH]),
    (InOrder, &[TEXT, OPERANDS, USERS, DEPTH]),
    (InOrder, &[TEXT, OPERANDS, PLACE, DEPTH]),
    (Anywhere, &[TEXT, VALUES, USERS, DEPTH]),
    // A line that is just as it was is not given up to one that only lies as deep as it did.
    (Anywhere, &[TEXT, OPERANDS, USERS]),
    (Anywhere, &[TEXT, USERS, DEPTH]),
    (InOrder, &[TEXT, OPERANDS, USERS]),
    (InOrder, &[TEXT, OPERANDS]),
    (Anywhere, &[TEXT, OPERANDS, USERS]),
    (Anywhere, &[TEXT, VALUES, USERS]),
    (InOrder, &[TEXT, VALUES]),
    (Anywhere, &[TEXT, VALUES]),
    (InOrder, &[TEXT, USERS]),
    (InOrder, &[VALUES]),
    (InOrder, &[USERS]),
    (Anywhere, &[TEXT, USERS]),
    (Anywhere, &[TEXT, VALUES]),
];

/// For what is left in blocks that are known to be the same.
const LAST_RUNGS: &[Rung] = &[(InOrder, &[TEXT]), (InOrder, &[])];

pub struct Matching<'d> {
    pub old: Side<'d>,
    pub new: Side<'d>,
    /// If not, the compiler counts its names off as it prints, as in `%t1`, `%t2`, and they are mere numbers.
    pub trusts_names: bool,
    /// Old and new lines that would be partners, but for their shapes.
    pub remade: Vec<(usize, usize)>,
}

impl<'d> Matching<'d> {
    /// Where the names may be counted off, tries with and without them, and takes what changes less.
    pub fn best(old: &'d Draft, new: &'d Draft, is_whole: bool) -> Matching<'d> {
        let by_names = Matching::new(old, new, is_whole, true);
        let cost = by_names.cost();
        let without = (cost > 0 && has_counted_names(new)).then(|| Matching::new(old, new, is_whole, false));
        // A counter that names each node for good leaves its numbers out of order, and then names are strong evidence.
        let weight = if without.is_some() && !has_rising_numbers(new) { 2 } else { 1 };
        let mut best = without.filter(|without| weight * without.cost() < cost).unwrap_or(by_names);
        best.part_those_of_other_shapes();
        best
    }

    fn new(old: &'d Draft, new: &'d Draft, is_whole: bool, trusts_names: bool) -> Matching<'d> {
        let (old, new) = (Side::new(old, true), Side::new(new, false));
        let mut matching = Matching { old, new, trusts_names, remade: Vec::new() };
        if trusts_names {
            matching.pair_by_name();
        }
        if is_whole {
            matching.pair_by_position();
        }
        matching.descend(LADDER);
        matching.vote(true);
        matching.pair_jumps(false);
        matching.descend(LAST_RUNGS);
        matching.vote(true);
        matching.pair_jumps(false);
        matching.pair_jumps(true);
        matching
    }

    fn descend(&mut self, rungs: &[Rung]) {
        for &(search, clues) in rungs {
            if ![&self.old, &self.new].iter().all(|side| (0..side.lines.len()).any(|line| side.is_open(line))) {
                return;
            }
            let clues = clues.iter().copied().collect();
            let candidates = if search == Anywhere { self.unique(clues) } else { self.aligned(clues) };
            if self.pair_those_that_hold(candidates, search, clues) {
                self.vote(false);
            }
        }
    }

    /// How many lines a diff would show.
    fn cost(&self) -> usize {
        let lost = self.old.partner.iter().filter(|partner| partner.is_none()).count();
        let cost = |(new, old): (usize, &Option<usize>)| old.map_or(1, |old| 2 * usize::from(self.differ(old, new)));
        lost + self.new.partner.iter().enumerate().map(cost).sum::<usize>()
    }

    fn differ(&self, old: usize, new: usize) -> bool {
        self.old.key(old, TEXT | OPERANDS) != self.new.key(new, TEXT | OPERANDS)
    }

    fn pair(&mut self, old: usize, new: usize) -> bool {
        let is_free = self.old.partner[old].is_none() && self.new.partner[new].is_none();
        let can_pair = is_free && self.old.kind[old] == self.new.kind[new];
        if can_pair {
            (self.old.partner[old], self.new.partner[new]) = (Some(new), Some(old));
        }
        can_pair
    }

    pub fn unpair(&mut self, old: usize) {
        if let Some(new) = self.old.partner[old].take() {
            self.new.partner[new] = None;
        }
    }

    /// This comes last, since until then such a pair is as good a clue to its neighbours as any.
    fn part_those_of_other_shapes(&mut self) {
        let shape_of = |side: &Side, line: usize| side.lines[line].wording.as_ref().map(shape);
        for old in 0..self.old.lines.len() {
            if let Some(new) = self.old.partner[old]
                && self.old.text[old] != self.new.text[new]
                && shape_of(&self.old, old) != shape_of(&self.new, new)
            {
                self.unpair(old);
                self.remade.push((old, new));
            }
        }
    }

    fn pair_by_name(&mut self) {
        // A virtual register keeps its number.
        let key = |line: &'d Line| {
            (line.is_named() || line.traits.op == Op::Variable).then_some((&line.name, line.traits.op))
        };
        let named: Map<_, usize> = self.old.lines.iter().zip(0..).filter_map(|(it, at)| Some((key(it)?, at))).collect();
        for (new, line) in self.new.lines.iter().enumerate() {
            key(line).and_then(|key| named.get(&key)).into_iter().for_each(|&old| _ = self.pair(old, new));
        }
    }

    /// The entries, and the arguments unless some have come or gone.
    fn pair_by_position(&mut self) {
        let arguments = |side: &Side| side.lines.iter().take_while(|line| line.traits.op == Op::Argument).count();
        if arguments(&self.old) == arguments(&self.new) {
            (0..arguments(&self.new)).for_each(|argument| _ = self.pair(argument, argument));
        }
        let entry = |side: &Side| side.lines.iter().position(Line::is_block);
        entry(&self.old).zip(entry(&self.new)).into_iter().for_each(|(old, new)| _ = self.pair(old, new));
    }

    fn unique(&self, clues: Clues) -> Vec<(usize, usize)> {
        let keyed = |side: &Side| -> Vec<(u64, usize)> {
            (0..side.lines.len()).filter(|&line| side.is_open(line)).map(|line| (side.key(line, clues), line)).collect()
        };
        let sole_holders = |keyed: &[(u64, usize)]| {
            let mut holders = Map::<u64, Option<usize>>::default();
            keyed
                .iter()
                .for_each(|&(key, line)| _ = holders.entry(key).and_modify(|it| *it = None).or_insert(Some(line)));
            holders
        };
        let new = keyed(&self.new);
        let (old_holders, new_holders) = (sole_holders(&keyed(&self.old)), sole_holders(&new));
        new.iter().filter_map(|(key, _)| Some(((*old_holders.get(key)?)?, new_holders[key]?))).collect()
    }

    /// Lines that are matched already take part, so that they hold the others in their place.
    fn aligned(&self, clues: Clues) -> Vec<(usize, usize)> {
        let takes_part = |side: &Side, line: usize| {
            side.block[line].is_some() && (side.is_open(line) || side.partner[line].is_some())
        };
        let old: Vec<usize> = self.old_in_new_layout().filter(|&line| takes_part(&self.old, line)).collect();
        let new: Vec<usize> = (0..self.new.lines.len()).filter(|&line| takes_part(&self.new, line)).collect();
        let token = |side: &Side, line: usize| side.identity(line).map_or_else(|| side.key(line, clues), hash);
        let before: Vec<u64> = old.iter().map(|&line| token(&self.old, line)).collect();
        let after: Vec<u64> = new.iter().map(|&line| token(&self.new, line)).collect();
        let pairs = align(&before, &after).into_iter().map(|(kept, arrived)| (old[kept], new[arrived]));
        pairs.filter(|&(old, _)| self.old.is_open(old)).collect()
    }

    /// The old lines, with their blocks in the order of their partners. One that has none follows its neighbour.
    fn old_in_new_layout(&self) -> impl Iterator<Item = usize> {
        let blocks = (0..self.old.lines.len()).filter(|&line| self.old.lines[line].is_block());
        let ranked = blocks.scan(0, |rank, block| {
            *rank = self.old.partner[block].unwrap_or(*rank);
            Some((*rank, block))
        });
        let mut ranked: Vec<(usize, usize)> = ranked.collect();
        ranked.sort_unstable();
        ranked.into_iter().flat_map(|(_, block)| block..self.old.contents(block).end)
    }

    /// Each pair changes the clues to those after it, so each is checked again when its turn comes.
    fn pair_those_that_hold(&mut self, candidates: Vec<(usize, usize)>, search: Search, clues: Clues) -> bool {
        let mut has_paired = false;
        for (old, new) in candidates {
            let holds =
                self.old.key(old, clues) == self.new.key(new, clues) && self.is_plausible(old, new, search, clues);
            has_paired |= holds && self.pair(old, new);
        }
        has_paired
    }

    /// To call two nodes one would hide the pass that made the second, so weak clues need support.
    fn is_plausible(&self, old: usize, new: usize, search: Search, clues: Clues) -> bool {
        if clues.contains(TEXT | OPERANDS | USERS) {
            return true;
        }
        if self.have_other_names(old, new) {
            return false;
        }
        let (from, to) = (self.old.block[old], self.new.block[new]);
        let (goes_to, comes_from) = (from.and_then(|it| self.old.partner[it]), to.and_then(|it| self.new.partner[it]));
        let has_moved = goes_to != to && goes_to.is_some() && comes_from.is_some();
        if search == InOrder && has_moved {
            return false;
        }
        let mut neighbours = self.old.neighbours(old).into_iter().zip(self.new.neighbours(new));
        let shares_one = neighbours.any(|(before, mut after)| {
            let before: Set<usize> = before.collect();
            after.any(|neighbour| before.contains(&neighbour))
        });
        if shares_one || search == Anywhere {
            let is_merged = |from: usize| self.old.users[from].iter().any(|&jump| self.old.block[jump] == comes_from);
            return shares_one || (clues.contains(TEXT | USERS) && goes_to.is_none() && from.is_some_and(is_merged));
        }
        let is_alone =
            [self.old.neighbours(old), self.new.neighbours(new)].map(|it| it.into_iter().flatten().count() == 0);
        let reads_the_same = clues.contains(TEXT)
            && (clues.contains(OPERANDS) || is_alone == [true; 2] || (goes_to == to && is_alone != [false; 2]));
        let ends_same_block = self.old.lines[old].traits.op.is_terminator() && goes_to == to;
        reads_the_same || ends_same_block || (self.old.callee(old).is_some() && goes_to == to)
    }

    fn have_other_names(&self, old: usize, new: usize) -> bool {
        let (old, new) = (&self.old.lines[old], &self.new.lines[new]);
        // instcombine turns `%cmp` round in place, and calls it `%cmp.not`.
        let is_derived = || new.name.strip_prefix(&old.name).is_some_and(|suffix| suffix.starts_with(".not"));
        self.trusts_names && old.is_named() && new.is_named() && !is_derived()
    }

    /// Pairs the blocks, variables and arguments that matched instructions are in or name. A block that is both reached
    /// as before and holds something that it held comes first: of two that are merged, that is the one that stays.
    fn vote(&mut self, is_last: bool) {
        #[derive(Default)]
        struct Votes {
            contents: usize,
            mentions: usize,
        }
        let mut votes = Map::<(usize, usize), Votes>::default();
        let is_open = |&(old, new): &(usize, usize)| {
            self.old.partner[old].or(self.new.partner[new]).is_none() && !self.old.lines[old].traits.op.is_instruction()
        };
        for (new, old) in self.new.partner.iter().enumerate().filter_map(|(new, old)| Some((new, (*old)?))) {
            if let Some(blocks) = self.old.block[old].zip(self.new.block[new]).filter(is_open) {
                votes.entry(blocks).or_default().contents += 1;
            }
            let (before, after) = (&self.old.lines[old].operands, &self.new.lines[new].operands);
            for operands in before.iter().zip(after).filter(|_| before.len() == after.len()) {
                if let ((_, Target::Line(before)), (_, Target::Line(after))) = operands
                    && is_open(&(*before, *after))
                {
                    // A phi names the block that is left, which of two merged ones is the second.
                    let is_phi_edge = self.new.lines[new].traits.op == Op::Phi && self.new.lines[*after].is_block();
                    votes.entry((*before, *after)).or_default().mentions += usize::from(!is_phi_edge);
                }
            }
        }
        let mut votes: Vec<((usize, usize), Votes)> = votes.into_iter().collect();
        votes
            .sort_by_key(|(pair, it)| (Reverse((it.contents > 0 && it.mentions > 0, it.contents, it.mentions)), *pair));
        for ((old, new), Votes { contents, .. }) in votes {
            let is_block = self.old.lines[old].is_block();
            if contents > 0 || (!self.have_other_names(old, new) && (is_last || !is_block)) {
                self.pair(old, new);
            }
        }
    }

    /// A jump goes with the instruction before it, or else with its block. Where it led to a block that has no partner,
    /// and still does, those are one, which is how a chain of empty blocks is followed.
    fn pair_jumps(&mut self, may_lead_elsewhere: bool) {
        let jump_of = |side: &Side, block: usize| side.contents(block).next_back().filter(|&last| side.is_jump(last));
        let target = |side: &Side, jump: usize| side.lines[jump].targets().next();
        for block in (0..self.new.lines.len()).filter(|&line| self.new.lines[line].is_block()) {
            let Some(new) = jump_of(&self.new, block).filter(|&it| self.new.partner[it].is_none()) else {
                continue;
            };
            let to = target(&self.new, new);
            let by_contents = (block..new).rev().find_map(|line| self.old.block[self.new.partner[line]?]);
            // An empty block that is merged into this one leaves only its jump.
            let homes = by_contents.into_iter().chain(self.new.partner[block]);
            let jumps: Vec<usize> = homes.filter_map(|home| jump_of(&self.old, home)).collect();
            for old in jumps {
                let targets = target(&self.old, old).zip(to);
                let agrees = targets.is_none_or(|(from, to)| {
                    self.old.partner[from] == Some(to) || (!self.have_other_names(from, to) && self.pair(from, to))
                });
                if (agrees || may_lead_elsewhere) && self.pair(old, new) {
                    break;
                }
            }
        }
    }
}

/// Whether most names are one of a few stems and a number.
fn has_counted_names(draft: &Draft) -> bool {
    const MOST_STEMS: usize = 6;
    let names =
        || draft.lines.iter().filter(|line| line.is_named() || line.traits.op == Op::Variable).map(|it| &it.name);
    let counted = || names().filter(|name| name.ends_with(|last: char| last.is_ascii_digit()));
    let values = counted().map(|name| name.trim_end_matches(|last: char| last.is_ascii_digit()));
    let mut stems = Map::<&str, usize>::default();
    values.for_each(|stem| *stems.entry(stem).or_default() += 1);
    let mut counts: Vec<usize> = stems.into_values().collect();
    counts.sort_unstable_by_key(|&count| Reverse(count));
    let is_machine_code = draft.lines.iter().any(|line| line.is_block() && line.wording.is_some());
    !is_machine_code && 2 * counts.iter().take(MOST_STEMS).sum::<usize>() > names().count()
}

/// Whether the numbers after each stem rise from one instruction to the next.
fn has_rising_numbers(draft: &Draft) -> bool {
    let mut latest = Map::<&str, u64>::default();
    draft.lines.iter().filter(|line| line.is_named() && line.traits.op.is_instruction()).all(|line| {
        let stem = line.name.trim_end_matches(|last: char| last.is_ascii_digit());
        let number = line.name[stem.len()..].parse().ok();
        number.is_none_or(|number| latest.insert(stem, number).is_none_or(|last| last < number))
    })
}
