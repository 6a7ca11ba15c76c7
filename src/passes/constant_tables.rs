//! A local array that is filled with constants and then only read becomes a constant global, so that it is not filled
//! again on every call.
//!
//! All its writes must be in one block, with no read among them. A read then finds either the whole table, or memory
//! that was never written and may as well hold it.

use crate::analysis::alias::{Address, Transfer, fixed_size, plain_access};
use crate::ir::{Const, Detail, Editor, Flags, Graph, Map, NewNode, NodeId, Op, Place, Type, TypeKind, Value, because};

/// A table takes room in the program even if most of it is zero.
const MOST_BYTES: u64 = 16 << 10;

pub fn run(editor: &mut Editor) {
    for function in editor.defined_functions().collect::<Vec<_>>() {
        let allocas: Vec<NodeId> = editor.body(function).filter(|&node| editor.op(node) == Op::Alloca).collect();
        let mut positions = None;
        for alloca in allocas {
            let Some(users) = Users::of(editor, alloca) else { continue };
            let positions = positions.get_or_insert_with(|| editor.body(function).zip(0..).collect());
            if let Some(elements) = users.contents(editor, alloca, positions) {
                make_global(editor, function, alloca, &users, elements);
            }
        }
    }
}

struct Users {
    loads: Vec<NodeId>,
    writes: Vec<NodeId>,
    /// What every load reads and every store writes.
    element: Type,
}

impl Users {
    /// `None` unless `alloca` is only loaded from, and written with numbers in one block.
    fn of(graph: &Graph, alloca: NodeId) -> Option<Users> {
        fixed_size(graph, alloca).filter(|&size| size <= MOST_BYTES)?;
        let (mut pointers, mut loads, mut writes) = (vec![alloca], Vec::new(), Vec::new());
        while let Some(pointer) = pointers.pop() {
            for at in graph.uses(pointer) {
                let is_plain = plain_access(graph, at.user).is_some();
                match graph.op(at.user) {
                    Op::GetElementPtr => pointers.push(at.user),
                    Op::Load if is_plain => loads.push(at.user),
                    Op::Store if is_plain && graph.input(at.user, 0).constant().is_some() => writes.push(at.user),
                    Op::Call if !Transfer::of(graph, at.user)?.is_volatile && at.index == 1 => writes.push(at.user),
                    _ => return None,
                }
            }
        }
        let (element, home) = (graph.ty(*loads.first()?), graph.block_of(*writes.first()?));
        let mut types = loads.iter().chain(&writes).filter_map(|&node| plain_access(graph, node));
        let is_uniform = (element.is_int() || element.is_float()) && types.all(|(_, ty)| ty == element);
        (is_uniform && writes.iter().all(|&it| graph.block_of(it) == home)).then_some(Users { loads, writes, element })
    }

    /// What the writes leave, if each is at a known element and no load comes between them.
    fn contents(&self, graph: &Graph, alloca: NodeId, positions: &Map<NodeId, usize>) -> Option<Vec<Const>> {
        let mut writes = self.writes.clone();
        writes.sort_by_key(|write| positions[write]);
        let filling = positions[writes.first()?]..positions[writes.last()?];
        if self.loads.iter().any(|load| filling.contains(&positions[load])) {
            return None;
        }
        let stride = graph.types().size(self.element);
        let count = |bytes: u64| bytes.is_multiple_of(stride).then_some((bytes / stride) as usize);
        let mut elements = vec![Const::zero(self.element); count(fixed_size(graph, alloca)?)?];
        for write in writes {
            let (pointer, length, value) = match Transfer::of(graph, write) {
                Some(memset) => (memset.to, memset.length?, memset.filling(graph, self.element)?),
                None => (graph.input(write, 1), stride, graph.input(write, 0).constant()?),
            };
            let address = Some(Address::of(graph, pointer)).filter(|it| it.is_fixed() && it.base == alloca.into())?;
            let first = count(u64::try_from(address.offset).ok()?)?;
            elements.get_mut(first..first.checked_add(count(length)?)?)?.fill(value);
        }
        Some(elements)
    }
}

fn make_global(editor: &mut Editor, function: NodeId, alloca: NodeId, users: &Users, elements: Vec<Const>) {
    let ty = editor.intern_type(TypeKind::Array { element: users.element, length: elements.len() as u64 });
    let declared = editor.types().align(editor.detail_type(alloca).expect("an alloca has a type"));
    let align = Some(editor.traits(alloca).align().unwrap_or(declared)).filter(|&it| it > editor.types().align(ty));
    let (contents, name) =
        (editor.aggregate(ty, elements), format!("{}.{}", editor.name(function), editor.name(alloca)));
    let global = NewNode::new(Op::Global, Type::PTR).detail(Detail::Type(ty)).operand(Value::from(contents));
    let global = global.flags(Flags::CONSTANT | Flags::INTERNAL).aligned(align).named(&name);
    let reason = because!("{} is filled with constants and then only read, so one copy serves every call", alloca);
    let mut rewrite = editor.rewrite(alloca, reason);
    let global = rewrite.create(Place::Module, global);
    users.writes.iter().for_each(|&write| rewrite.erase_for(write, Some(global)));
    rewrite.replace(alloca, global);
}
