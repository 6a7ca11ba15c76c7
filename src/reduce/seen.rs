//! The last value that each instruction and argument had in a run. Where there was only one, putting it in as a
//! constant keeps the program's behaviour, and frees all that computed it.

use crate::interp::sandbox::{Datum, Request, Sandbox};
use crate::ir::{Const, Detail, Editor, Graph, Map, NewNode, NodeId, Op, Place, Type, because};

#[derive(Default)]
pub struct Seen(Map<NodeId, Const>);

impl Seen {
    /// Runs a copy of the module in which each number is also stored to a global of its own.
    pub fn in_run(graph: &Graph, input: &[u8], fuel: u64) -> Seen {
        let Some(main) = graph.function_named("main").filter(|&main| graph.entry(main).is_some()) else {
            return Seen::default();
        };
        let mut probed = graph.clone();
        let mut editor = Editor::new(&mut probed, Default::default());
        let nodes =
            graph.defined_functions().flat_map(|function| graph.arguments(function).chain(graph.body(function)));
        let is_number = |&node: &NodeId| graph.is_used(node) && (graph.ty(node).is_int() || graph.ty(node).is_float());
        let probes: Vec<_> = nodes.filter(is_number).map(|node| (node, probe(&mut editor, node))).collect();

        let mut sandbox = Sandbox::new(&probed);
        let request = Request { function: main, arguments: &[], input, fuel: fuel.saturating_mul(4), is_strict: false };
        sandbox.call(&request, None);
        let read = |&(node, global): &(NodeId, NodeId)| match sandbox.read(global, 0, graph.ty(node)) {
            Datum::Number(ty, bits) => Some((node, Const::from_bits(ty, bits)?)),
            _ => None,
        };
        Seen(probes.iter().filter_map(read).collect())
    }

    pub fn value_of(&self, node: NodeId) -> Option<Const> {
        self.0.get(&node).copied()
    }
}

fn probe(editor: &mut Editor, node: NodeId) -> NodeId {
    let (ty, parent) = (editor.ty(node), editor.parent(node).expect("it is in a function"));
    let past_phis = |block| editor.instructions(block).find(|&it| editor.op(it) != Op::Phi);
    let next = match editor.op(node) {
        Op::Argument => editor.entry(parent).and_then(past_phis),
        Op::Phi => past_phis(parent),
        _ => editor.next(node),
    };
    let mut rewrite = editor.rewrite(node, because!("the value of {} is wanted", node));
    let global = NewNode::new(Op::Global, Type::PTR).detail(Detail::Type(ty)).operand(Const::zero(ty));
    let global = rewrite.create(Place::Module, global);
    rewrite.create(Place::Before(next.expect("a block ends in a terminator")), NewNode::store(node, global));
    global
}
