//! The strongly connected components of the call graph, by Tarjan's "Depth-First Search and Linear Graph Algorithms"
//! (1972). Functions that call each other, however indirectly, share a component. A call through a pointer is no edge.

use crate::ir::{Graph, Map, NodeId, Op};

/// The components of `functions`, each after all those that it calls, and with its members in the order given.
pub fn callees_first(graph: &Graph, functions: &[NodeId]) -> Vec<Vec<NodeId>> {
    let indices: Map<NodeId, usize> = functions.iter().copied().zip(0..).collect();
    let callees = |function: usize| {
        let calls = graph.body(functions[function]).filter(|&node| graph.op(node) == Op::Call);
        calls.filter_map(|call| indices.get(&graph.callee(call)?).copied())
    };
    const UNSEEN: usize = 0;
    const FINISHED: usize = usize::MAX;
    // A function's number is its height on `open`. `lowest` is the least such number that it is known to reach.
    let (mut lowest, mut open, mut components) = (vec![UNSEEN; functions.len()], Vec::new(), Vec::new());
    for root in 0..functions.len() {
        let (mut path, mut entering) = (Vec::new(), Some(root).filter(|&root| lowest[root] == UNSEEN));
        loop {
            if let Some(function) = entering.take() {
                open.push(function);
                lowest[function] = open.len();
                path.push((function, open.len(), callees(function).peekable()));
            }
            let Some((function, number, untried)) = path.last_mut() else { break };
            match untried.peek().copied() {
                Some(callee) if lowest[callee] == UNSEEN => entering = Some(callee),
                Some(callee) => {
                    lowest[*function] = lowest[*function].min(lowest[callee]);
                    untried.next();
                }
                None => {
                    if lowest[*function] == *number {
                        let mut members = open.split_off(*number - 1);
                        members.sort_unstable();
                        members.iter().for_each(|&member| lowest[member] = FINISHED);
                        components.push(members.into_iter().map(|member| functions[member]).collect());
                    }
                    path.pop();
                }
            }
        }
    }
    components
}

#[cfg(test)]
mod tests {
    #[test]
    fn callees_come_first_and_cycles_together() {
        let text = "void a(), b(), c(), d(), e();
            int main() { a(); e(); } void a() { b(); d(); } void b() { c(); } void c() { d(); a(); } void d() { d(); }
            void e() { c(); }";
        let graph = crate::testing::load("a.c", text).unwrap();
        let components = super::callees_first(&graph, &graph.defined_functions().collect::<Vec<_>>());
        let names = components.iter().map(|members| members.iter().map(|&it| graph.name(it)).collect::<String>());
        assert_eq!(names.collect::<Vec<_>>(), ["d", "abc", "e", "main"]);
    }
}
