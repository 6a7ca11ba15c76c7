//! globalopt: looks at everything that is done with each internal global. One that nothing writes is a constant, one
//! that nothing reads can go, and a number that only `main` uses can be its local.

use super::global_dce::is_private;
use crate::analysis::alias::{Transfer, is_volatile};
use crate::ir::{Const, Detail, Editor, Flags, Graph, Map, NewNode, NodeId, Op, Place, Type, Use, Value, because};

/// A larger global of zeros stays a variable, which takes no room in the executable.
const MOST_CONSTANT_ZEROS: u64 = 4096;

/// What is done with a global's address.
#[derive(Default)]
struct Accesses {
    reads: Vec<NodeId>,
    writes: Vec<NodeId>,
    /// The addresses computed from it, each after its base.
    addresses: Vec<NodeId>,
}

/// The uses that are in no use list, because the address is in a constant.
#[derive(Default)]
struct ConstantUses {
    operands: Map<NodeId, Vec<Use>>,
    /// For each symbol, a node that has its address as data.
    holders: Map<NodeId, NodeId>,
}

pub fn run(editor: &mut Editor) {
    let is_candidate = |&global: &NodeId| {
        is_private(editor, global)
            && editor.initialiser(global).is_some()
            && !editor.flags(global).contains(Flags::CONSTANT)
    };
    let globals: Vec<NodeId> = editor.globals().filter(is_candidate).collect();
    if globals.is_empty() {
        return;
    }
    let constant_uses = ConstantUses::find(editor);
    let main = editor.function_named("main").filter(|&main| runs_once(editor, main, &constant_uses));
    for global in globals {
        match find_accesses(editor, global, &constant_uses) {
            Err(user) => {
                editor.note(global, because!("{} is left alone: its use by {} cannot be followed", global, user))
            }
            Ok(accesses) if accesses.reads.is_empty() => erase_unread(editor, global, &accesses),
            Ok(accesses) if accesses.writes.is_empty() => make_constant(editor, global),
            Ok(accesses) => match main.filter(|&main| is_scalar_of(editor, global, main, &accesses)) {
                Some(main) => make_local(editor, global, main),
                None => {
                    let (write, read) = (accesses.writes[0], accesses.reads[0]);
                    editor.note(
                        global,
                        because!("{} stays a variable: {} writes it and {} reads it", global, write, read),
                    );
                }
            },
        }
    }
}

impl ConstantUses {
    fn find(graph: &Graph) -> ConstantUses {
        let mut found = ConstantUses::default();
        for user in graph.globals().chain(graph.functions().flat_map(|function| graph.body(function))) {
            let mut holds_data = graph.op(user) == Op::Global;
            for (index, operand) in graph.operands(user).enumerate() {
                match operand.value {
                    Value::Const(Const::Address { symbol, .. }) => {
                        found.operands.entry(symbol).or_default().push(Use { user, index, operand })
                    }
                    Value::Const(Const::Aggregate { .. }) => holds_data = true,
                    _ => {}
                }
            }
            if holds_data {
                found.holders.extend(graph.symbols_in(user).into_iter().map(|symbol| (symbol, user)));
            }
        }
        found
    }
}

/// Fails with a user that may keep the address, or whose access is `volatile`.
fn find_accesses(graph: &Graph, global: NodeId, constant_uses: &ConstantUses) -> Result<Accesses, NodeId> {
    if let Some(&holder) = constant_uses.holders.get(&global) {
        return Err(holder);
    }
    let in_constants = constant_uses.operands.get(&global).into_iter().flatten().copied();
    // An earlier global may have taken a user with it.
    let mut pending: Vec<Use> = graph.uses(global).chain(in_constants.filter(|it| graph.is_live(it.user))).collect();
    let mut accesses = Accesses::default();
    while let Some(Use { user, index, .. }) = pending.pop() {
        let moves_memory = Transfer::of(graph, user).is_some();
        match (graph.op(user), index) {
            _ if is_volatile(graph, user) => return Err(user),
            (Op::Load, _) => accesses.reads.push(user),
            (Op::Store, 1) => accesses.writes.push(user),
            (Op::GetElementPtr, 0) => {
                accesses.addresses.push(user);
                pending.extend(graph.uses(user));
            }
            (Op::Call, 1) if moves_memory => accesses.writes.push(user),
            (Op::Call, 1..) if moves_memory || graph.callee_flags(user).contains(Flags::NO_CAPTURE) => {
                accesses.reads.push(user);
                accesses.writes.extend((!moves_memory && graph.writes_memory(user)).then_some(user));
            }
            _ => return Err(user),
        }
    }
    Ok(accesses)
}

fn erase_unread(editor: &mut Editor, global: NodeId, accesses: &Accesses) {
    for &node in accesses.writes.iter().chain(accesses.addresses.iter().rev()) {
        editor.rewrite(node, because!("nothing reads {}, so {} is for nothing", global, node)).erase(node);
    }
    editor.rewrite(global, because!("{} is internal, and nothing reads it", global)).erase(global);
}

fn make_constant(editor: &mut Editor, global: NodeId) {
    let is_bulky = |it: Const| it.is_zero() && editor.types().size(it.ty()) > MOST_CONSTANT_ZEROS;
    if editor.initialiser(global).is_some_and(is_bulky) {
        let reason = because!("{} is never written, but as a constant its zeros would fill the executable", global);
        return editor.note(global, reason);
    }
    let reason = because!("{} is internal, and nothing writes it, so it is a constant", global);
    editor.rewrite(global, reason).change(global, |traits| traits.flags |= Flags::CONSTANT);
}

/// A local starts afresh at each call, and may lose its value at a `longjmp`.
fn runs_once(graph: &Graph, main: NodeId, constant_uses: &ConstantUses) -> bool {
    !graph.is_used(main)
        && !constant_uses.operands.contains_key(&main)
        && !constant_uses.holders.contains_key(&main)
        && !graph.calls_setjmp(main)
}

/// Whether `global` holds one value, which only `function` loads and stores, and only whole.
fn is_scalar_of(graph: &Graph, global: NodeId, function: NodeId, accesses: &Accesses) -> bool {
    let ty = graph.initialiser(global).map_or(Type::VOID, Const::ty);
    let is_plain = |&node: &NodeId| {
        let (accessed, address) = match graph.op(node) {
            Op::Load => (graph.ty(node), graph.input(node, 0)),
            Op::Store => (graph.value_type(graph.input(node, 0)), graph.input(node, 1)),
            _ => return false,
        };
        accessed == ty && address == global.into() && graph.function_of(node) == Some(function)
    };
    (ty.is_int() || ty.is_float() || graph.initialiser(global) == Some(Const::Zero(Type::PTR)))
        && accesses.addresses.is_empty()
        && accesses.reads.iter().chain(&accesses.writes).all(is_plain)
}

fn make_local(editor: &mut Editor, global: NodeId, main: NodeId) {
    let (first, name) = (editor.initialiser(global).expect("it is defined here"), editor.name(global));
    let (entry, align) = (editor.entry(main).expect("it has a body"), editor.traits(global).align());
    let reason = because!("only {} uses {}, and it runs once, so that can be its local", main, global);
    let mut rewrite = editor.rewrite(global, reason);
    let slot = NewNode::new(Op::Alloca, Type::PTR).detail(Detail::Type(first.ty())).aligned(align);
    let slot = rewrite.create(Place::StartOf(entry), slot.named(&name));
    rewrite.create(Place::After(slot), NewNode::store(first, slot));
    rewrite.replace(global, slot);
}
