//! Cuts of functions, their parameters, and globals.

use super::{Site, begin, instructions, zero_like};
use crate::ir::{Const, Detail, Editor, Graph, Map, NewNode, NodeId, Op, Place, Rewrite, Set, Type, TypeKind, Value};
use crate::passes::edges::phi_inputs_from;
use crate::reduce::seen::Seen;

pub fn called_functions(graph: &Graph) -> Vec<Site> {
    graph.functions().filter(|&function| calls_of(graph, function).next().is_some()).map(Site::at).collect()
}

pub fn erase_calls(editor: &mut Editor, site: Site) {
    for call in calls_of(editor, site.node).collect::<Vec<_>>() {
        let zero = zero_like(editor, call);
        begin(editor, call).replace(call, zero);
    }
}

fn calls_of(graph: &Graph, function: NodeId) -> impl Iterator<Item = NodeId> + '_ {
    graph.uses(function).filter(|it| it.index == 0 && graph.op(it.user) == Op::Call).map(|it| it.user)
}

/// Those but `main` that no other symbol mentions.
pub fn unused_symbols(graph: &Graph) -> Vec<Site> {
    let mut mentioned = Set::default();
    for node in graph.globals().chain(instructions(graph)) {
        let owner = graph.function_of(node).unwrap_or(node);
        mentioned.extend(graph.symbols_in(node).into_iter().filter(|&symbol| symbol != owner));
    }
    let unused = graph.globals().chain(graph.functions()).filter(|symbol| !mentioned.contains(symbol));
    unused.filter(|&symbol| graph.name(symbol) != "main").map(Site::at).collect()
}

pub fn initialisers(graph: &Graph) -> Vec<Site> {
    let site = |node| {
        let contents = graph.inputs(node).next().filter(|it| !it.constant().is_some_and(Const::is_zero))?;
        Some(Site { constant: Some(Const::zero(graph.value_type(contents))), ..Site::at(node) })
    };
    graph.globals().filter_map(site).collect()
}

pub fn parameters(graph: &Graph, seen: &Seen) -> Vec<Site> {
    let of = |node| {
        let constant = |argument| seen.value_of(argument).unwrap_or(Const::zero(graph.ty(argument)));
        graph.arguments(node).zip(0..).map(move |(it, index)| Site { node, index, constant: Some(constant(it)) })
    };
    graph.defined_functions().flat_map(of).collect()
}

pub fn remove_parameter(editor: &mut Editor, Site { node: function, index, constant }: Site) {
    let argument = editor.arguments(function).nth(index).expect("later parameters are removed first");
    let calls = calls_of(editor, function).filter(|&call| index < editor.signature(call).params.len());
    for node in calls.chain([function]).collect::<Vec<_>>() {
        let mut signature = editor.signature(node).clone();
        signature.params.remove(index);
        let signature = editor.intern_type(TypeKind::Function(signature));
        let mut rewrite = begin(editor, node);
        if let Detail::Function { level, .. } = rewrite.detail(node) {
            rewrite.change(node, |traits| traits.detail = Detail::Function { signature, level });
            rewrite.replace(argument, constant.expect("the site has a constant"));
        } else {
            rewrite.change(node, |traits| traits.detail = Detail::Type(signature));
            let last = rewrite.operand_count(node) - 1;
            (index + 1..last).for_each(|at| rewrite.set_operand(node, at, rewrite.operand(node, at + 1)));
            rewrite.remove_operand(node, last);
        }
    }
}

/// The calls that are the only use of a function in SSA form.
pub fn only_calls(graph: &Graph) -> Vec<Site> {
    let callees = graph.defined_functions().filter(|&it| graph.has_one_use(it) && graph.locals(it).next().is_none());
    callees.filter_map(|callee| calls_of(graph, callee).next()).map(Site::at).collect()
}

/// Puts the callee's body in the place of the call. Its entry joins the call's block, and what follows the call
/// takes the place of its `ret`. A callee with several is left alone.
pub fn inline(editor: &mut Editor, Site { node: call, .. }: Site) {
    let (callee, block) = (editor.callee(call).expect("the call is direct"), editor.block_of(call));
    let exits: Vec<NodeId> = editor.body(callee).filter(|&node| editor.op(node) == Op::Ret).collect();
    let &[exit] = &exits[..] else { return };
    if editor.parent(block) == Some(callee) || editor.assigned_variable(call).is_some() {
        return;
    }
    let mut rewrite = begin(editor, call);
    let rest: Vec<NodeId> = std::iter::successors(rewrite.next(call), |&node| rewrite.next(node)).collect();
    let later_phis: Vec<_> = phi_inputs_from(&rewrite, block).collect();
    let copies = copy_body(&mut rewrite, callee, call);
    let exit = copies[&exit].node().expect("an instruction is copied to one");
    let last = rewrite.block_of(exit);
    later_phis.into_iter().for_each(|input| rewrite.set_input(input.phi, input.index + 1, last));
    rest.into_iter().for_each(|node| rewrite.move_to(node, Place::Before(exit)));
    let result = rewrite.inputs(exit).next().unwrap_or(Const::Zero(Type::VOID).into());
    rewrite.replace(call, result);
    rewrite.erase(exit);
    rewrite.erase(callee);
}

/// Returns what stands for each argument, block and instruction. Names are for life, so nodes cannot just be moved.
fn copy_body(rewrite: &mut Rewrite, callee: NodeId, call: NodeId) -> Map<NodeId, Value> {
    let mut copies: Map<NodeId, Value> = rewrite.arguments(callee).zip(rewrite.inputs(call).skip(1)).collect();
    let (mut block, mut made) = (rewrite.block_of(call), Vec::new());
    for (index, original) in rewrite.blocks(callee).enumerate().collect::<Vec<_>>() {
        if index > 0 {
            block = rewrite.create(Place::After(block), NewNode::block().named_after(original));
        }
        copies.insert(original, block.into());
        for node in rewrite.instructions(original).collect::<Vec<_>>() {
            let copy = rewrite.create(Place::EndOf(block), NewNode::like(rewrite.traits(node)).named_after(node));
            copies.insert(node, copy.into());
            made.push((node, copy));
        }
    }
    for (node, copy) in made {
        for value in rewrite.inputs(node).collect::<Vec<_>>() {
            rewrite.add_operand(copy, value.node().and_then(|it| copies.get(&it).copied()).unwrap_or(value));
        }
    }
    copies
}
