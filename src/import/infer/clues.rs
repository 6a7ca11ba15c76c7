//! What can tell who a line is, other than its name. Each clue is a hash, so that lines are compared by table.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::draft::{Draft, Line, Target, is_number};
use crate::import::verbatim::fingerprint;
use crate::ir::{Op, Value};

bitflags::bitflags! {
    /// Two lines are always of one kind to match. These are what more they may have to share.
    #[derive(Clone, Copy, Debug)]
    pub struct Clues: u8 {
        /// All that the line says but the names of local values.
        const TEXT = 1;
        const OPERANDS = 1 << 1;
        const USERS = 1 << 2;
        /// The debug location.
        const PLACE = 1 << 3;
    }
}

/// One of the two drafts, with what is known so far of each line.
pub struct Side<'d> {
    pub lines: &'d [Line],
    /// The line of the other draft that is the same node.
    pub partner: Vec<Option<usize>>,
    /// The line of the block that it is or is in.
    pub block: Vec<Option<usize>>,
    pub users: Vec<SmallVec<[usize; 2]>>,
    /// What never changes about a node: its opcode, and whom it calls.
    pub kind: Vec<u64>,
    pub text: Vec<u64>,
    is_old: bool,
}

/// The table's own hash is quick, but mixes too little for a sum of hashes to mean anything.
pub fn hash(value: impl Hash) -> u64 {
    let rough = FxBuildHasher.hash_one(value);
    (rough ^ (rough >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(29)
}

impl<'d> Side<'d> {
    pub fn new(Draft { lines }: &'d Draft, is_old: bool) -> Side<'d> {
        let (mut users, mut block, mut current) = (vec![SmallVec::new(); lines.len()], Vec::new(), None);
        for (index, line) in lines.iter().enumerate() {
            line.targets().for_each(|target| users[target].push(index));
            current = line.is_block().then_some(index).or(current);
            block.push(current);
        }
        let kind: Vec<u64> = lines.iter().map(kind).collect();
        let text = lines.iter().zip(&kind).map(|(line, &kind)| text(line, kind)).collect();
        Side { lines, partner: vec![None; lines.len()], block, users, kind, text, is_old }
    }

    /// A number that a matched line shares with its partner alone.
    pub fn identity(&self, line: usize) -> Option<usize> {
        self.partner[line].map(|partner| if self.is_old { partner } else { line })
    }

    /// Who `line` is if that is known, or else what it looks like.
    fn description(&self, line: usize) -> u64 {
        self.identity(line).map_or(self.text[line], hash)
    }

    pub fn key(&self, index: usize, clues: Clues) -> u64 {
        let line = &self.lines[index];
        let mut key = if clues.contains(Clues::TEXT) { self.text[index] } else { self.kind[index] };
        if clues.contains(Clues::OPERANDS) {
            key = line.operands.iter().fold(key, |key, (_, target)| match target {
                Target::Line(target) => hash((key, self.description(*target))),
                Target::Value(Value::Node(symbol)) => hash((key, symbol)),
                Target::Outside { name, .. } if !is_number(name) => hash((key, name)),
                _ => key,
            });
        }
        if clues.contains(Clues::USERS) {
            let users = self.users[index].iter().map(|&user| self.description(user));
            key = hash((key, users.fold(0, u64::wrapping_add)));
        }
        if clues.contains(Clues::PLACE) { hash((key, line.place)) } else { key }
    }

    /// The identities of the matched values that `line` uses, and of its matched users.
    pub fn neighbours(&self, line: usize) -> [impl Iterator<Item = usize>; 2] {
        let operands = self.lines[line].targets().filter(|&target| !self.lines[target].is_block()).collect();
        [operands, self.users[line].clone()].map(|lines| lines.into_iter().filter_map(|line| self.identity(line)))
    }

    /// A `br` with one target looks like every other, and so is known only by the blocks that it joins.
    pub fn is_jump(&self, line: usize) -> bool {
        self.lines[line].traits.op == Op::Br && self.lines[line].operands.len() == 1
    }

    /// Whether `line` is an instruction that clues can tell, and has no partner yet.
    pub fn is_open(&self, line: usize) -> bool {
        self.partner[line].is_none() && self.lines[line].traits.op.is_instruction() && !self.is_jump(line)
    }

    /// The lines of the instructions of `block`.
    pub fn contents(&self, block: usize) -> std::ops::Range<usize> {
        block + 1..self.block.partition_point(|&it| it <= Some(block))
    }
}

fn kind(line: &Line) -> u64 {
    let op = line.traits.op;
    let first_symbol =
        || line.operands.iter().find_map(|it| if let Target::Value(it) = it.1 { it.node() } else { None });
    match &line.wording {
        Some(_) if !op.is_instruction() => hash(op),
        Some(wording) => {
            let callee = matches!(&*wording.mnemonic, "call" | "invoke").then(first_symbol);
            hash((op, &wording.mnemonic, callee, (op == Op::Br).then_some(line.operands.len())))
        }
        None if matches!(op, Op::Phi | Op::Switch) || !op.is_instruction() => hash(op),
        // Halfway through a change, such a node must still be one that can be printed.
        None => {
            let roles: SmallVec<[_; 4]> = line.operands.iter().map(|it| it.0).collect();
            hash((op, line.traits.ty, roles, (op == Op::Call).then(first_symbol)))
        }
    }
}

fn text(line: &Line, kind: u64) -> u64 {
    let wording = line.wording.as_ref().map(|wording| fingerprint(&wording.text));
    line.operands.iter().fold(hash((kind, line.traits, wording)), |text, (role, target)| match target {
        Target::Value(value) => hash((text, role, value)),
        _ => hash((text, role)),
    })
}
