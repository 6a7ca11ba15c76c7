//! globaldce: erases the internal functions and globals that nothing visible from outside leads to.

use crate::ir::{Editor, Flags, Graph, NodeId, Op, Set, Value, because};

pub fn run(editor: &mut Editor) {
    let symbols: Vec<NodeId> = editor.functions().chain(editor.globals()).collect();
    let (private, mut pending): (Vec<NodeId>, Vec<NodeId>) = symbols.iter().partition(|&&it| is_private(editor, it));
    let mut unreached: Set<NodeId> = private.iter().copied().collect();
    while let Some(symbol) = pending.pop().filter(|_| !unreached.is_empty()) {
        let body = (editor.op(symbol) == Op::Function).then(|| editor.body(symbol)).into_iter().flatten();
        for user in body.chain([symbol]).filter(|&user| editor.inputs(user).any(|it| may_name_symbol(editor, it))) {
            pending.extend(editor.symbols_in(user).into_iter().filter(|used| unreached.remove(used)));
        }
    }
    for symbol in private.into_iter().filter(|symbol| unreached.contains(symbol)) {
        let reason = because!("{} is internal, and nothing that another file can reach uses it", symbol);
        editor.rewrite(symbol, reason).erase(symbol);
    }
}

/// Whether every use of `symbol` is in the graph, and nobody expects to find it in the output.
pub fn is_private(graph: &Graph, symbol: NodeId) -> bool {
    graph.flags(symbol) & (Flags::INTERNAL | Flags::KEPT) == Flags::INTERNAL
        && graph.is_all_understood()
        && (graph.op(symbol) == Op::Global || graph.name(symbol) != "main")
}

fn may_name_symbol(graph: &Graph, value: Value) -> bool {
    match value {
        Value::Const(constant) => constant.bits().is_none(),
        _ => value.node().is_some_and(|node| matches!(graph.op(node), Op::Global | Op::Function)),
    }
}
