//! What a plugin holds in place of a value: the header's `PhiValue`.
//!
//! A node's handle is its id. Any other is a kind, the number of the run that gave it out, and an index, so that one
//! which is made up, or kept from an earlier run, is seen to be wrong.

use std::vec::IntoIter;

use indexmap::IndexSet;

use super::call::Answer;
use crate::ir::{Map, NodeId, Operand, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(transparent)]
pub struct Handle(u64);

impl Handle {
    pub const NONE: Handle = Handle(0);
    pub const MODULE: Handle = Handle(u64::MAX);

    /// The id that it is, if it is small enough to be one.
    pub fn id(self) -> Option<u32> {
        self.0.try_into().ok()
    }
}

impl From<NodeId> for Handle {
    fn from(node: NodeId) -> Handle {
        Handle(node.number().into())
    }
}

impl From<Option<NodeId>> for Handle {
    fn from(node: Option<NodeId>) -> Handle {
        node.map_or(Handle::NONE, Handle::from)
    }
}

const VALUE: u64 = 1;
const OPERAND: u64 = 2;
const WALK: u64 = 3;
/// The members of all the walks that a run has begun and not finished.
const MOST_UNWALKED: usize = 1 << 26;

#[derive(Default)]
pub struct Handles {
    run: u64,
    values: IndexSet<Value, rustc_hash::FxBuildHasher>,
    operands: IndexSet<Operand, rustc_hash::FxBuildHasher>,
    walks: Map<usize, IntoIter<Handle>>,
    walks_begun: usize,
    unwalked: usize,
}

impl Handles {
    pub fn for_run(run: usize) -> Handles {
        Handles { run: run as u64 & 0xfff_ffff, ..Handles::default() }
    }

    fn make(&self, kind: u64, index: usize) -> Handle {
        Handle(kind << 60 | self.run << 32 | u64::from(index as u32))
    }

    fn index(&self, handle: Handle, kind: u64) -> Option<usize> {
        (handle.0 >> 32 == kind << 28 | self.run).then_some(handle.0 as u32 as usize)
    }

    pub fn of(&mut self, value: impl Into<Value>) -> Handle {
        match value.into() {
            Value::Node(node) => node.into(),
            value => {
                let (index, _) = self.values.insert_full(value);
                self.make(VALUE, index)
            }
        }
    }

    pub fn of_operand(&mut self, operand: Operand) -> Handle {
        let (index, _) = self.operands.insert_full(operand);
        self.make(OPERAND, index)
    }

    /// What `handle` stands for, if it is no node.
    pub fn value(&self, handle: Handle) -> Answer<Value> {
        let found = self.index(handle, VALUE).and_then(|index| self.values.get_index(index));
        found.copied().ok_or_else(|| {
            match handle.0 >> 60 {
                _ if handle == Handle::MODULE => "PHI_MODULE is no node or value".to_owned(),
                _ if self.operand(handle).is_some() => "what phi_with_role gives can only be an operand".to_owned(),
                VALUE | OPERAND => "this value is from an earlier run; only nodes outlast one".to_owned(),
                WALK => "this is a walk; phi_take gives its members".to_owned(),
                _ => format!("{:#x} is no value that phiscope gave out", handle.0),
            }
            .into()
        })
    }

    pub fn operand(&self, handle: Handle) -> Option<Operand> {
        self.operands.get_index(self.index(handle, OPERAND)?).copied()
    }

    pub fn begin_walk(&mut self, members: Vec<Handle>) -> Answer<Handle> {
        self.unwalked += members.len();
        if self.unwalked > MOST_UNWALKED {
            return Err(format!("the walks that were left unfinished hold more than {MOST_UNWALKED} values").into());
        }
        let index = self.walks_begun;
        self.walks_begun += 1;
        self.walks.insert(index, members.into_iter());
        Ok(self.make(WALK, index))
    }

    pub fn take(&mut self, walk: Handle, is_wanted: impl FnMut(&Handle) -> bool) -> Answer<Handle> {
        let index = self.index(walk, WALK).filter(|&index| index < self.walks_begun);
        let index = index.ok_or("this is no walk that phi_walk gave in this run")?;
        let Some(members) = self.walks.get_mut(&index) else { return Ok(Handle::NONE) };
        let (before, member) = (members.len(), members.find(is_wanted));
        self.unwalked -= before - members.len();
        if member.is_none() {
            self.walks.remove(&index);
        }
        Ok(member.unwrap_or_default())
    }
}
