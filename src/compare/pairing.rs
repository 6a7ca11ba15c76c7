//! Matches the functions and globals of two modules by name.

use crate::analysis;
use crate::ir::{Graph, Map, NodeId, Op, print};
use crate::source::Diagnostic;

/// What two modules have in common, and what cannot be compared.
#[derive(Default)]
pub struct Pairing {
    /// The functions that both define alike, callees before their callers.
    pub common: Vec<String>,
    pub only_in_a: Vec<String>,
    pub only_in_b: Vec<String>,
    /// A sentence for each function whose signatures differ, and each global whose sizes do.
    pub unlike: Vec<String>,
}

impl Pairing {
    pub fn new(a: &Graph, b: &Graph) -> Pairing {
        let (in_a, in_b) = (by_name(a, a.defined_functions()), by_name(b, b.defined_functions()));
        let only_in_b = b.defined_functions().map(|it| b.name(it)).filter(|name| !in_a.contains_key(name)).collect();
        let mut pairing = Pairing { only_in_b, ..Pairing::default() };
        for function in callees_first(a) {
            let name = a.name(function);
            match in_b.get(&name).map(|&partner| check_signatures(a, function, b, partner)) {
                None => pairing.only_in_a.push(name),
                Some(Err(error)) => pairing.unlike.push(error.message),
                Some(Ok(())) => pairing.common.push(name),
            }
        }
        for (global, partner) in namesakes(a, b) {
            if let (Some(one), Some(other)) = (size(a, global), size(b, partner))
                && one != other
            {
                pairing.unlike.push(format!("{} has {one} bytes in A but {other} in B", print::value(a, global)));
            }
        }
        pairing
    }
}

pub fn functions_named(a: &Graph, b: &Graph, name: &str) -> Result<(NodeId, NodeId), Diagnostic> {
    let find = |graph: &Graph| graph.function_named(name).filter(|&function| graph.entry(function).is_some());
    match (find(a), find(b)) {
        (Some(in_a), Some(in_b)) => check_signatures(a, in_a, b, in_b).map(|()| (in_a, in_b)),
        (None, None) => Err(Diagnostic::new(format!("neither A nor B defines a function @{name}"))),
        (None, _) => Err(Diagnostic::new(format!("A defines no function @{name}"))),
        (_, None) => Err(Diagnostic::new(format!("B defines no function @{name}"))),
    }
}

/// The functions that both have, and the globals that both define with one size.
pub fn symbols(a: &Graph, b: &Graph) -> impl Iterator<Item = (NodeId, NodeId)> {
    namesakes(a, b).filter(|&(one, other)| size(a, one) == size(b, other))
}

fn namesakes(a: &Graph, b: &Graph) -> impl Iterator<Item = (NodeId, NodeId)> {
    let in_b = by_name(b, b.globals().chain(b.functions()));
    a.globals().chain(a.functions()).filter_map(move |symbol| Some((symbol, *in_b.get(&a.name(symbol))?)))
}

fn by_name(graph: &Graph, symbols: impl Iterator<Item = NodeId>) -> Map<String, NodeId> {
    symbols.map(|symbol| (graph.name(symbol), symbol)).collect()
}

fn size(graph: &Graph, symbol: NodeId) -> Option<u64> {
    let contents = (graph.op(symbol) == Op::Global).then(|| graph.initialiser(symbol))??;
    Some(graph.types().size(contents.ty()))
}

fn check_signatures(a: &Graph, in_a: NodeId, b: &Graph, in_b: NodeId) -> Result<(), Diagnostic> {
    let text = |graph: &Graph, function| {
        let signature = graph.signature(function);
        let parameters: Vec<String> = signature.params.iter().map(|param| print::ty(graph, param.ty)).collect();
        format!("{} ({})", print::ty(graph, signature.result.ty), parameters.join(", "))
    };
    let (one, other) = (text(a, in_a), text(b, in_b));
    if one == other {
        return Ok(());
    }
    Err(Diagnostic::new(format!("the signature of {} is `{one}` in A but `{other}` in B", print::value(a, in_a))))
}

/// The functions that are defined.
pub fn callees_first(graph: &Graph) -> Vec<NodeId> {
    analysis::callees_first(graph, &graph.defined_functions().collect::<Vec<_>>()).concat()
}
