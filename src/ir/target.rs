//! What LLVM input says that no node holds, above all the machine that it was made for. C and SysY, and IR that names
//! none, are for 32-bit ARM.

use super::{Graph, Map, NodeId, Op, Set};
use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct InputNotes {
    /// The program was C, which lets a call disagree with its callee.
    pub is_from_c: bool,
    /// The program was SysY, which cannot start a thread.
    pub has_one_thread: bool,
    /// The text of each global or function that could not be read, and so has no node.
    pub unread: Vec<String>,
    /// Where the IR spells each node whose span a debug location has taken to another file.
    pub written_at: Map<NodeId, Span>,
    /// Each `ret` that gives zero only because the source gives nothing.
    pub missing_returns: Set<NodeId>,
    /// Each `alloca` of a variable that a loop declares without a value, and so takes its value from at every turn.
    /// With it is the instruction that the declaration follows, or the block that it starts.
    pub fresh_locals: Vec<(NodeId, NodeId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    Arm,
    X86_64,
    AArch64,
    Other,
}

impl Graph {
    pub fn has_one_thread(&self) -> bool {
        self.input_notes.has_one_thread
    }

    pub fn is_from_c(&self) -> bool {
        self.input_notes.is_from_c
    }

    /// Whether the input has no opaque line and no unread symbol, either of which may use anything in any way.
    pub fn is_all_understood(&self) -> bool {
        self.opaque_lines.is_empty() && self.input_notes.unread.is_empty()
    }

    pub fn is_missing_return(&self, node: NodeId) -> bool {
        self.input_notes.missing_returns.contains(&node)
    }

    /// The `alloca`s whose contents are forgotten just before each instruction, while the IR is the front end's.
    pub fn forgotten_before(&self) -> Map<NodeId, Vec<NodeId>> {
        let mut forgotten = Map::<NodeId, Vec<NodeId>>::default();
        for &(alloca, place) in self.input_notes.fresh_locals.iter().filter(|it| self.is_live(it.1)) {
            let next = if self.op(place) == Op::Block { self.instructions(place).next() } else { self.next(place) };
            next.into_iter().for_each(|next| forgotten.entry(next).or_default().push(alloca));
        }
        forgotten
    }

    /// Where `node` stands in the file that was read. Its `span` may lead on to the source of that file.
    pub fn written_at(&self, node: NodeId) -> Span {
        self.input_notes.written_at.get(&node).copied().unwrap_or(self.span(node))
    }

    /// The input's `target triple`.
    pub fn triple(&self) -> Option<&str> {
        self.target[1].as_deref().filter(|triple| !triple.is_empty())
    }

    pub fn architecture(&self) -> Architecture {
        match self.triple().and_then(|triple| triple.split('-').next()) {
            None if self.types().pointer_bytes() == 4 => Architecture::Arm,
            Some("x86_64" | "x86_64h" | "amd64") => Architecture::X86_64,
            Some("aarch64" | "arm64" | "arm64e") => Architecture::AArch64,
            Some("arm64_32") => Architecture::Other,
            Some(name) if name.starts_with("arm") || name.starts_with("thumb") => Architecture::Arm,
            _ => Architecture::Other,
        }
    }

    /// On AArch64, Apple's `va_list` is a plain pointer to slots of eight bytes, unlike Linux's.
    pub fn is_for_apple(&self) -> bool {
        self.triple().is_some_and(|triple| triple.contains("-apple-"))
    }
}
