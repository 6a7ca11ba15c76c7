//! The graph, the editor that alone may change it, and the journal of those changes.

pub mod attribute;
mod constant;
mod control;
mod editor;
pub mod eval;
mod graph;
mod intrinsic;
mod journal;
mod machine;
mod name;
mod new_node;
mod node;
mod opcode;
mod predicate;
pub mod print;
mod query;
pub mod read;
mod reason;
mod rewrite;
mod target;
mod types;

pub use constant::{Const, sign_extend, truncate};
pub use control::{Control, Interrupted, Progress, Trap};
pub use editor::Editor;
pub use graph::{Edit, Graph, Snapshot, Use};
pub use intrinsic::{Intrinsic, Shape};
pub use journal::{
    AnalysisSet, AnalysisUse, Journal, Lesson, Note, NoteKind, PassRun, RemarkKind, Renaming, RewriteEntry, Stage,
    Step, Topic,
};
pub use machine::{Condition, FrameArea, FrameSlot, Register, Routine, Shift, ShiftKind};
pub use name::{Name, Text};
pub use new_node::{NewNode, Place};
pub use node::{Detail, Flags, Level, NodeId, OpaqueLine, Operand, Role, Traits, Value};
pub use opcode::Op;
pub use predicate::{FloatPredicate, IntPredicate};
pub(crate) use reason::because;
pub use reason::{Mention, Reason, Site};
pub use rewrite::Rewrite;
pub use target::{Architecture, InputNotes};
pub use types::{DataLayout, Extension, Param, Passing, Signature, Type, TypeKind, Types};

/// Hash tables with a fixed hasher. Look things up in them; never let their order decide anything.
pub type Map<K, V> = rustc_hash::FxHashMap<K, V>;
pub type Set<T> = rustc_hash::FxHashSet<T>;
type Interner<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
