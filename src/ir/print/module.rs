//! A whole module, as LLVM reads it.

use std::fmt::Write;

use super::{Printer, rows, value, variables};
use crate::ir::{Graph, NodeId, Op, Set, Snapshot};

/// LLVM wants bare numbers to count up in order, so here alone they are renumbered. Text that was not understood may
/// mention them, and then they stay as the input had them.
pub fn module(graph: &Graph) -> String {
    let mut printer = Printer::new(graph);
    let mut text = String::new();
    for (key, setting) in ["datalayout", "triple"].iter().zip(&graph.target) {
        if let Some(setting) = setting {
            writeln!(text, "target {key} = {}", value::quoted(setting)).expect("writing to a string");
        }
    }
    for ty in graph.types().named_structs() {
        let definition = printer.line(|printer| {
            printer.ty(ty);
            printer.plain(" = type ");
            printer.fields(ty);
        });
        writeln!(text, "{definition}").expect("writing to a string");
    }
    if graph.is_all_understood() {
        printer.renumber(graph.globals().chain(graph.functions()));
    }
    for global in graph.globals() {
        printer.global_row(global, &mut text);
    }
    for unread in &graph.input_notes.unread {
        writeln!(text, "{}", crate::source::printable(unread)).expect("writing to a string");
    }
    for function in graph.functions() {
        if !text.is_empty() {
            text.push('\n');
        }
        printer.function_for_llvm(function, &mut text);
    }
    if graph.is_from_c() && has_doubtful_call(graph) {
        text.push_str("\n!llvm.ident = !{!0}\n!0 = !{!\"phiscope\"}\n");
    }
    text
}

/// Whether a call may disagree with its callee. To read back, the module must then say that a C compiler made it.
fn has_doubtful_call(graph: &Graph) -> bool {
    let mut calls = graph.functions().flat_map(|function| graph.body(function)).filter(|&it| graph.op(it) == Op::Call);
    calls.any(|call| graph.callee(call).is_none_or(|callee| !graph.call_agrees(call, callee)))
}

impl Printer<'_> {
    fn renumber(&mut self, nodes: impl Iterator<Item = NodeId>) {
        let mut seen = Set::default();
        self.numbers
            .extend(nodes.filter(|&node| self.graph.traits(node).name.is_number() && seen.insert(node)).zip(0..));
    }

    fn global_row(&mut self, global: NodeId, text: &mut String) {
        let Some(sparse) = self.graph.initialiser(global).and_then(|contents| self.sparse(contents)) else {
            return self.row(global, text);
        };
        let snapshot = Snapshot::of(self.graph, global);
        let line = self.line(|printer| {
            printer.global_header(&snapshot);
            printer.plain(sparse);
            printer.alignment(snapshot.traits.align());
        });
        writeln!(text, "{line}").expect("writing to a string");
    }

    fn function_for_llvm(&mut self, function: NodeId, text: &mut String) {
        let graph = self.graph;
        let first_opaque = graph.body(function).find_map(|node| Some((node, graph.opaque_line(node)?)));
        // A header that is not understood stands first in the body, as an opaque line.
        if let Some((first, header)) = first_opaque.filter(|(_, line)| line.text.starts_with("define ")) {
            writeln!(text, "{} {{", crate::source::printable(&header.text)).expect("writing to a string");
            rows(graph, function).skip(1).filter(|&node| node != first).for_each(|node| self.row(node, text));
            return text.push_str("}\n");
        }
        let started = variables::needing_a_start(graph, function);
        if first_opaque.is_none() {
            let body = rows(graph, function).skip(1).map(|node| graph.assigned_variable(node).unwrap_or(node));
            let start = graph.arguments(function).chain(graph.entry(function)).chain(started.iter().copied());
            self.renumber(start.chain(body).chain(graph.locals(function)));
        }
        self.function(function, &started, text);
    }
}
