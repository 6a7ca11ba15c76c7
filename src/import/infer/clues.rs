//! What can tell who a line is, other than its name. Each clue is a hash, so that lines are compared by table.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::depths::depths;
use super::draft::{Draft, Line, Target, is_number};
use crate::import::verbatim::fingerprint;
use crate::ir::{NodeId, Op, Value};

bitflags::bitflags! {
    /// Two lines are always of one kind to match. These are what more they may have to share.
    #[derive(Clone, Copy, Debug)]
    pub struct Clues: u8 {
        /// All that the line says but its metadata and the names of local values.
        const TEXT = 1;
        /// The operands that are not blocks.
        const VALUES = 1 << 1;
        const OPERANDS = Self::VALUES.bits() | 1 << 2;
        const USERS = 1 << 3;
        /// The debug location.
        const PLACE = 1 << 4;
        /// How many loops it is in. Of a line and a copy of it before the loop, this tells the original.
        const DEPTH = 1 << 5;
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
    depth: Vec<u32>,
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
        Side { lines, partner: vec![None; lines.len()], depth: depths(lines), block, users, kind, text, is_old }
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
        if clues.contains(Clues::VALUES) {
            key = line.operands.iter().fold(key, |key, (_, target)| match target {
                Target::Line(target) if self.lines[*target].is_block() && !clues.contains(Clues::OPERANDS) => key,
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
        hash((
            key,
            clues.contains(Clues::PLACE).then_some(line.place),
            clues.contains(Clues::DEPTH).then(|| self.depth[index]),
        ))
    }

    /// The identities of the matched values that `line` uses, and of its matched users.
    pub fn neighbours(&self, line: usize) -> [impl Iterator<Item = usize>; 2] {
        let operands = self.lines[line].targets().filter(|&target| !self.lines[target].is_block()).collect();
        [operands, self.users[line].clone()].map(|lines| lines.into_iter().filter_map(|line| self.identity(line)))
    }

    pub fn callee(&self, line: usize) -> Option<NodeId> {
        callee(&self.lines[line])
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

/// The function that `line` calls by name.
fn callee(line: &Line) -> Option<NodeId> {
    let is_call =
        line.wording.as_ref().map_or(line.traits.op == Op::Call, |it| matches!(&*it.mnemonic, "call" | "invoke"));
    match line.operands.first() {
        Some((_, Target::Value(callee))) if is_call => callee.node(),
        _ => None,
    }
}

fn kind(line: &Line) -> u64 {
    let op = line.traits.op;
    match &line.wording {
        _ if !op.is_instruction() => hash(op),
        Some(wording) => hash((op, &wording.mnemonic, callee(line), (op == Op::Br).then_some(line.operands.len()))),
        None if matches!(op, Op::Phi | Op::Switch) => hash(op),
        // Halfway through a change, such a node must still be one that can be printed.
        None => {
            let roles: SmallVec<[_; 4]> = line.operands.iter().map(|it| it.0).collect();
            hash((op, line.traits.ty, roles, callee(line)))
        }
    }
}

fn text(line: &Line, kind: u64) -> u64 {
    // Metadata comes and goes, and `!llvm.loop` moves from one branch to another.
    let wording = line.wording.as_ref().and_then(|wording| wording.text.split(", !").next()).map(fingerprint);
    line.operands.iter().fold(hash((kind, line.traits, wording)), |text, (role, target)| match target {
        Target::Value(value) => hash((text, role, value)),
        _ => hash((text, role)),
    })
}
