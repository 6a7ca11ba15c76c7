//! Pointers of 8 bytes. Every real address fits in the low word, so a register holds just that, and the high word in
//! memory is zero. That fails only where a pointer carries something else: a `long`, or another member of a union.

use super::library::origin;
use crate::arm::dag_build::aggregates::members_of;
use crate::ir::{Const, Editor, Flags, Graph, NewNode, NodeId, Op, Place, Type, TypeKind, Value, because};
use crate::source::Diagnostic;

pub fn check_main(graph: &Graph, function: NodeId) -> Result<(), Diagnostic> {
    let reader = graph.arguments(function).skip(1).find_map(|it| graph.uses(it).last());
    match reader.filter(|_| graph.name(function) == "main") {
        Some(it) => Err(super::refusal(graph, it.user, "`argv` holds pointers of 4 bytes on ARM, not 8")),
        None => Ok(()),
    }
}

pub fn check(graph: &Graph, node: NodeId) -> Result<(), &'static str> {
    let (op, ty) = (graph.op(node), graph.ty(node));
    let moved = if op == Op::Store { graph.value_type(graph.input(node, 0)) } else { ty };
    let is_compound = matches!(op, Op::Load | Op::Store) || graph.types().lanes(moved).is_some();
    match op {
        _ if moved != Type::PTR && is_compound && holds_pointer(graph, moved) => {
            Err("this vector or struct holds pointers of 8 bytes")
        }
        Op::Load if ty == Type::PTR && !is_pointer_cell(graph, graph.input(node, 0)) => {
            Err("nothing shows that these 8 bytes hold only an address, which is all that ARM's 4 can carry")
        }
        Op::IntToPtr if !fits_word(graph, graph.input(node, 0)) => Err(NUMBER_AS_POINTER),
        Op::PtrToInt if graph.types().bits(ty) > 32 && may_show_high_word(graph, node) => {
            Err("this pointer may hold a 64-bit number, of which ARM keeps half")
        }
        // LLVM's other way to make a pointer of a number.
        Op::GetElementPtr if graph.input(node, 0) == Const::Zero(Type::PTR).into() => {
            let terms = graph.detail_type(node).and_then(|over| graph.gep_terms(over, graph.inputs(node).skip(1)));
            let is_small = terms.is_some_and(|(offset, scaled)| scaled.is_empty() && u32::try_from(offset).is_ok());
            if is_small { Ok(()) } else { Err(NUMBER_AS_POINTER) }
        }
        _ => Ok(()),
    }
}

const NUMBER_AS_POINTER: &str = "a pointer made of a 64-bit number would lose half of it on ARM";

pub fn clear_high_word(editor: &mut Editor, store: NodeId) {
    if editor.op(store) != Op::Store || editor.value_type(editor.input(store, 0)) != Type::PTR {
        return;
    }
    let (address, flags) = (editor.input(store, 1), editor.flags(store) & Flags::VOLATILE);
    let reason = because!("a pointer takes 8 bytes in this IR and 4 on ARM, so {} needs a high word of 0", store);
    let mut rewrite = editor.rewrite(store, reason);
    let high = NewNode::binary(Op::Add, Type::PTR, address, Value::i32(4)).named("high");
    let high = rewrite.create(Place::Before(store), high);
    rewrite.create(Place::Before(store), NewNode::store(Value::i32(0), high).flags(flags));
}

fn fits_word(graph: &Graph, number: Value) -> bool {
    let source = graph.made_by(number, Op::ZExt).map_or(number, |extension| graph.input(extension, 0));
    graph.types().bits(graph.value_type(source)) <= 32
        || number.unsigned().is_some_and(|bits| u32::try_from(bits).is_ok())
        || graph.made_by(number, Op::PtrToInt).is_some()
}

/// An initialiser or a `memcpy` can put any number in a pointer. No harm comes of that in a difference or in low bits.
fn may_show_high_word(graph: &Graph, cast: NodeId) -> bool {
    let is_variable = |node: NodeId| matches!(graph.op(node), Op::Global | Op::Function | Op::Alloca);
    let is_harmless = |user: NodeId| match graph.op(user) {
        Op::Trunc | Op::IntToPtr => true,
        Op::Sub => graph.inputs(user).all(|input| graph.made_by(input, Op::PtrToInt).is_some()),
        Op::And | Op::URem => graph.input(user, 1).unsigned().is_some_and(|bits| u32::try_from(bits).is_ok()),
        _ => false,
    };
    !origin(graph, graph.input(cast, 0)).is_some_and(|it| is_variable(it.0))
        && !graph.uses(cast).all(|it| is_harmless(it.user))
}

/// A value that is too large to take apart is refused for that.
fn holds_pointer(graph: &Graph, ty: Type) -> bool {
    let members = members_of(graph.types(), ty).unwrap_or_default();
    members.iter().any(|&(member, _)| graph.types().lane(member) == Type::PTR)
}

/// Whether the types say that `address` is that of a pointer, and not within a union. Clang names a union's type
/// `union.*`, and uses structs without names to view one type as another.
fn is_pointer_cell(graph: &Graph, address: Value) -> bool {
    let types = graph.types();
    let (holder, mut offset) = match address {
        Value::Const(Const::Address { symbol, offset }) => (symbol, offset as u64),
        Value::Node(node) => (node, 0),
        _ => return false,
    };
    let declared = graph.detail_type(holder);
    let Some(mut ty) = declared.filter(|_| matches!(graph.op(holder), Op::Global | Op::Alloca | Op::GetElementPtr))
    else {
        return false;
    };
    if graph.op(holder) == Op::GetElementPtr {
        // An index that is not constant steps over whole elements, so any element will do.
        let indices = std::iter::once(Value::i32(0)).chain(graph.inputs(holder).skip(2));
        offset = graph.gep_terms(ty, indices).map_or(0, |(offset, _)| offset as u64);
    }
    loop {
        (ty, offset) = match *types.kind(ty) {
            TypeKind::Array { element, .. } => (element, offset % types.size(element).max(1)),
            TypeKind::Struct { name: Some(ref name), .. } if !name.starts_with("union.") => {
                let Some((field, at)) = types.members(ty).take_while(|it| it.1 <= offset).last() else { return false };
                (field, offset - at)
            }
            _ => return ty == Type::PTR && offset == 0,
        };
    }
}
