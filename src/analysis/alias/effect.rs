//! What one instruction may read and write.

use smallvec::{SmallVec, smallvec};

use super::{Aliases, Location};
use crate::ir::{Const, Flags, Graph, NodeId, Op, Shape, Type, Value};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Mode: u8 {
        const READ = 1;
        const WRITE = 1 << 1;
    }
}

#[derive(Clone, Debug, Default)]
pub struct Effect {
    /// What it does through its operands.
    pub(super) places: SmallVec<[(Location, Mode); 1]>,
    /// What it may do to all memory whose address is not private to the function.
    pub(super) elsewhere: Mode,
}

impl Effect {
    /// A volatile access counts as both reading and writing its place, so nothing is moved or reused across it.
    pub fn of(graph: &Graph, node: NodeId) -> Effect {
        let place = |pointer: Value, size: Option<u64>, mode: Mode, is_volatile: bool| {
            (Aliases::locate(graph, pointer, size), if is_volatile { Mode::all() } else { mode })
        };
        if let Some((pointer, ty)) = access(graph, node) {
            let mode = if graph.op(node) == Op::Load { Mode::READ } else { Mode::WRITE };
            let is_volatile = graph.flags(node).contains(Flags::VOLATILE);
            let places = smallvec![place(pointer, Some(graph.types().size(ty)), mode, is_volatile)];
            return Effect { places, elsewhere: Mode::empty() };
        }
        if let Some(Transfer { to, from, length, is_volatile, .. }) = Transfer::of(graph, node) {
            let mut places: SmallVec<_> = smallvec![place(to, length, Mode::WRITE, is_volatile)];
            places.extend(from.map(|from| place(from, length, Mode::READ, is_volatile)));
            return Effect { places, elsewhere: Mode::empty() };
        }
        let mut mode = Mode::empty();
        mode.set(Mode::READ, graph.reads_memory(node));
        mode.set(Mode::WRITE, graph.writes_memory(node));
        if mode.is_empty() {
            return Effect::default();
        }
        let pointers = graph.inputs(node).skip(1).filter(|&argument| graph.value_type(argument) == Type::PTR);
        let is_confined = graph.callee_flags(node).contains(Flags::ONLY_THROUGH_ARGUMENTS);
        Effect {
            places: pointers.map(|pointer| place(pointer, None, mode, false)).collect(),
            elsewhere: if is_confined { Mode::empty() } else { mode },
        }
    }

    /// Where a load or store points, or where a `Transfer` writes.
    pub fn target(&self) -> &Location {
        &self.places[0].0
    }

    /// Whether its first place holds all of `location`.
    pub fn covers(&self, location: &Location) -> bool {
        self.places.first().is_some_and(|(place, _)| place.covers(location))
    }

    pub fn writes(&self) -> bool {
        self.elsewhere.contains(Mode::WRITE) || self.places.iter().any(|(_, mode)| mode.contains(Mode::WRITE))
    }
}

fn access(graph: &Graph, node: NodeId) -> Option<(Value, Type)> {
    match graph.op(node) {
        Op::Load => Some((graph.input(node, 0), graph.ty(node))),
        Op::Store => Some((graph.input(node, 1), graph.value_type(graph.input(node, 0)))),
        _ => None,
    }
}

/// The pointer and the type of a load or store that is not volatile.
pub fn plain_access(graph: &Graph, node: NodeId) -> Option<(Value, Type)> {
    access(graph, node).filter(|_| !graph.flags(node).contains(Flags::VOLATILE))
}

pub fn is_volatile(graph: &Graph, node: NodeId) -> bool {
    graph.flags(node).contains(Flags::VOLATILE) || Transfer::of(graph, node).is_some_and(|it| it.is_volatile)
}

/// A call of `llvm.memset`, `llvm.memcpy` or `llvm.memmove`.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub to: Value,
    /// A `memset` has none.
    pub from: Option<Value>,
    /// What a `memset` fills with, if that is a constant.
    pub byte: Option<u8>,
    pub length: Option<u64>,
    pub is_volatile: bool,
}

impl Transfer {
    pub fn of(graph: &Graph, call: NodeId) -> Option<Transfer> {
        let has_shape = graph.op(call) == Op::Call && graph.operand_count(call) == 5;
        let (from, byte) = match has_shape.then(|| graph.intrinsic(call))??.shape() {
            Shape::Fill => (None, graph.input(call, 2).unsigned().map(|byte| byte as u8)),
            Shape::Move => (Some(graph.input(call, 2)), None),
            _ => return None,
        };
        let (length, is_volatile) = (graph.input(call, 3).unsigned(), graph.input(call, 4).unsigned() != Some(0));
        Some(Transfer { to: graph.input(call, 1), from, byte, length, is_volatile })
    }

    /// What a load of `ty` finds in the bytes that this has set.
    pub fn filling(&self, graph: &Graph, ty: Type) -> Option<Const> {
        match self.byte? {
            0 => Some(Const::zero(ty)),
            _ if !ty.is_scalar() || graph.types().bits(ty) != 8 * graph.types().size(ty) => None,
            byte => Const::from_bits(ty, u64::from_le_bytes([byte; 8]) >> (64 - graph.types().bits(ty))),
        }
    }
}
