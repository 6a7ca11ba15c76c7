//! Alias analysis: can two accesses touch the same byte?
//!
//! Like LLVM's BasicAA it has two arguments. Pointers into different objects never meet, and pointers from one base
//! are as far apart as their offsets say. Types say nothing, since programs pun them.
//!
//! An SSA value that two locations share is taken to be the same number in both. That is false if its definition runs
//! between the two accesses, as it does round a loop, so a caller must not carry a location past the definition of one
//! of its `Address::values`.

mod accesses;
mod address;
mod capture;
mod effect;
mod object;

use std::cell::{OnceCell, RefCell};

pub use accesses::{Accesses, Interference};
pub use address::Address;
pub use capture::captor;
pub use effect::{Effect, Mode, Transfer, is_volatile, plain_access};
pub use object::fixed_size;
use object::{Object, Objects};

use crate::ir::{Flags, Graph, Map, NodeId, Op, Value};

/// Some bytes of memory.
#[derive(Clone, Debug)]
pub struct Location {
    pub address: Address,
    /// `None` for anywhere in the object, before the address or after it.
    pub size: Option<u64>,
    objects: Objects,
}

impl Location {
    pub fn is_same(&self, other: &Location) -> bool {
        self.address == other.address && self.size == other.size && self.size.is_some()
    }

    /// Whether all of `other` is surely within this.
    pub fn covers(&self, other: &Location) -> bool {
        let start = other.address.distance_from(&self.address).and_then(|it| u64::try_from(it).ok());
        matches!((start, other.size, self.size), (Some(start), Some(inner), Some(outer)) if start + inner <= outer)
    }

    /// Whether it is in the function's own frame, and so ends when that returns.
    pub fn is_local(&self) -> bool {
        self.objects.iter().all(|object| matches!(object, Object::Local(_)))
    }

    /// Whether a load from here, aligned to `align`, cannot fault wherever it is put.
    pub fn is_always_readable(&self, graph: &Graph, align: u64) -> bool {
        let is_inside = || {
            let object = self.address.base.node().filter(|_| self.address.is_fixed())?;
            let (start, room) = (u64::try_from(self.address.offset).ok()?, fixed_size(graph, object)?);
            let aligned_to = graph.traits(object).align().unwrap_or(graph.types().align(graph.detail_type(object)?));
            Some(start + self.size? <= room && start.is_multiple_of(align) && aligned_to >= align)
        };
        is_inside() == Some(true)
    }

    pub fn is_always_writable(&self, graph: &Graph, align: u64) -> bool {
        self.is_always_readable(graph, align) && !self.is_constant(graph)
    }

    fn is_constant(&self, graph: &Graph) -> bool {
        let never_changes = |global| graph.flags(global) & (Flags::CONSTANT | Flags::WEAK) == Flags::CONSTANT;
        self.objects.iter().all(|&object| matches!(object, Object::Global(global) if never_changes(global)))
    }
}

/// Answers questions on one function, for one run of a pass. Making one costs nothing.
pub struct Aliases {
    function: NodeId,
    calls_setjmp: OnceCell<bool>,
    escapes: RefCell<Map<NodeId, bool>>,
}

impl Aliases {
    pub fn new(function: NodeId) -> Aliases {
        Aliases { function, calls_setjmp: OnceCell::new(), escapes: RefCell::default() }
    }

    pub fn locate(graph: &Graph, pointer: Value, size: Option<u64>) -> Location {
        Aliases::locate_address(graph, Address::of(graph, pointer), size)
    }

    pub fn locate_address(graph: &Graph, address: Address, size: Option<u64>) -> Location {
        /// Sums of offsets and smaller sizes cannot overflow.
        const LARGEST: u64 = 1 << 30;
        let objects = object::underlying(graph, address.base);
        Location { address, size: size.filter(|&size| size <= LARGEST), objects }
    }

    pub fn may_alias(&self, graph: &Graph, one: &Location, other: &Location) -> bool {
        if one.address.base == other.address.base {
            let (Some(size), Some(other_size)) = (one.size, other.size) else { return true };
            return one.address.may_overlap(size, &other.address, other_size);
        }
        let may_be_same = |&first: &Object, &second: &Object| {
            self.may_point_into(graph, first, one.size, second) && self.may_point_into(graph, second, other.size, first)
        };
        one.objects.iter().any(|first| other.objects.iter().any(|second| may_be_same(first, second)))
    }

    /// Whether an access of `size` bytes through a pointer that comes from `origin` can be within `target`.
    fn may_point_into(&self, graph: &Graph, origin: Object, size: Option<u64>, target: Object) -> bool {
        use Object::*;
        let fits = |object: NodeId| size.zip(fixed_size(graph, object)).is_none_or(|(size, room)| size <= room);
        match (origin, target) {
            (Untraced, _) | (_, Untraced | Argument | Outside) => true,
            (Local(_) | Global(_) | Heap(_), _) => origin == target,
            // The arguments were fixed before these came to be.
            (Argument, Local(_) | Heap(_)) => false,
            (Argument, Global(global)) => !graph.flags(global).contains(Flags::NEVER_PASSED) && fits(global),
            (Outside, Global(global)) => fits(global),
            (Outside, Local(alloca)) => self.escapes(graph, alloca),
            (Outside, Heap(_)) => true,
        }
    }

    /// Whether only this call of the function can reach `location`.
    pub fn is_private(&self, graph: &Graph, location: &Location) -> bool {
        location.objects.iter().all(|&object| matches!(object, Object::Local(alloca) if !self.escapes(graph, alloca)))
    }

    /// What `effect` may do to `location`.
    pub fn mode_at(&self, graph: &Graph, effect: &Effect, location: &Location) -> Mode {
        let is_hidden = !effect.elsewhere.is_empty() && self.is_private(graph, location);
        let mut mode = if is_hidden { Mode::empty() } else { effect.elsewhere };
        for (place, how) in &effect.places {
            if !mode.contains(*how) && self.may_alias(graph, place, location) {
                mode |= *how;
            }
        }
        if mode.contains(Mode::WRITE) && location.is_constant(graph) { mode - Mode::WRITE } else { mode }
    }

    /// Whether `writer` may change anything that `reader` reads.
    pub fn may_clobber(&self, graph: &Graph, writer: &Effect, reader: &Effect) -> bool {
        let writes_what_is_read = |(place, how): &(Location, Mode)| {
            how.contains(Mode::READ) && self.mode_at(graph, writer, place).contains(Mode::WRITE)
        };
        let reads_what_is_written = |(place, how): &(Location, Mode)| {
            how.contains(Mode::WRITE) && self.mode_at(graph, reader, place).contains(Mode::READ)
        };
        reader.places.iter().any(writes_what_is_read)
            || (reader.elsewhere.contains(Mode::READ)
                && (writer.elsewhere.contains(Mode::WRITE) || writer.places.iter().any(reads_what_is_written)))
    }

    /// Whether code that is not handed the address of `alloca` may reach it all the same. Any call can, by `longjmp`,
    /// in a function that calls `setjmp`, and `llvm.stackrestore` can free one that is not a fixed part of the frame.
    fn escapes(&self, graph: &Graph, alloca: NodeId) -> bool {
        debug_assert_eq!(graph.op(alloca), Op::Alloca);
        *self.escapes.borrow_mut().entry(alloca).or_insert_with(|| {
            fixed_size(graph, alloca).is_none()
                || capture::is_captured(graph, alloca)
                || *self.calls_setjmp.get_or_init(|| graph.calls_setjmp(self.function))
        })
    }
}
