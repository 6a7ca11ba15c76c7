//! The kinds of cut. Each lists the sites where it can be made, and makes it at one.

mod blocks;
mod symbols;
mod values;

use super::seen::Seen;
use crate::ir::{Const, Editor, Graph, NodeId, Rewrite, Value, because};

pub struct Cut {
    pub subject: &'static str,
    /// In the order of the module. They are cut in reverse, so removing an operand moves none that is yet to go.
    pub sites: fn(&Graph, &Seen) -> Vec<Site>,
    edit: fn(&mut Editor, Site),
    pub needs_values: bool,
    /// A cut that seldom works in many places at once waits until the sites are divided this finely.
    pub least_parts: usize,
}

#[derive(Clone, Copy)]
pub struct Site {
    node: NodeId,
    /// Which of the node's operands, successors or parameters.
    index: usize,
    /// What to put there.
    constant: Option<Const>,
}

const FINELY: usize = 32;

const fn cut(subject: &'static str, sites: fn(&Graph, &Seen) -> Vec<Site>, edit: fn(&mut Editor, Site)) -> Cut {
    Cut { subject, sites, edit, needs_values: false, least_parts: 1 }
}

/// Those that remove most come first.
pub static CUTS: &[Cut] = {
    use {blocks::*, symbols::*, values::*};
    &[
        cut("functions", |graph, _| called_functions(graph), erase_calls),
        cut("unused symbols", |graph, _| unused_symbols(graph), erase),
        cut("main", |graph, _| graph.function_named("main").map(Site::at).into_iter().collect(), erase),
        cut("branches", |graph, _| branches(graph, 0), keep_one_edge),
        cut("branches", |graph, _| branches(graph, 1), keep_one_edge),
        cut("cases", |graph, _| cases(graph), erase_case),
        cut("exits", |graph, _| jumps(graph), return_at_once),
        cut("blocks", |graph, _| graph.defined_functions().map(Site::at).collect(), erase_unreachable),
        cut("blocks", |graph, _| first_blocks(graph), erase_block).finely(),
        cut("blocks", |graph, _| jumps(graph), remove_jump),
        cut("effects", |graph, _| unused_instructions(graph), erase),
        cut("values", |graph, seen| results(graph, |node| seen.value_of(node)), replace_result).with_values(),
        cut("values", |graph, _| results(graph, |node| Some(Const::zero(graph.ty(node)))), replace_result),
        cut("values", |graph, _| results(graph, |node| one(graph.ty(node))), replace_result).finely(),
        cut("values", |graph, _| forwardable(graph, 0), forward_operand).finely(),
        cut("values", |graph, _| forwardable(graph, 1), forward_operand).finely(),
        cut("values", |graph, _| forwardable(graph, 2), forward_operand).finely(),
        cut("arguments", parameters, remove_parameter).with_values(),
        cut("calls", |graph, _| only_calls(graph), inline).finely(),
        cut("initialisers", |graph, _| initialisers(graph), replace_operand),
        cut("operands", |graph, seen| operands(graph, |it| seen.value_of(it.node()?)), replace_operand)
            .with_values()
            .finely(),
        cut("operands", |graph, _| operands(graph, |it| zero_for(graph, it)), replace_operand).finely(),
        cut("operands", |graph, _| operands(graph, |it| one(graph.value_type(it))), replace_operand).finely(),
        cut("flags", |graph, _| flagged(graph), clear_flags).finely(),
    ]
};

impl Cut {
    const fn with_values(self) -> Cut {
        Cut { needs_values: true, ..self }
    }

    const fn finely(self) -> Cut {
        Cut { least_parts: FINELY, ..self }
    }

    /// An earlier cut may have taken the site with it.
    pub fn make(&self, editor: &mut Editor, site: Site) {
        if editor.is_live(site.node) {
            (self.edit)(editor, site);
        }
    }
}

impl Site {
    fn at(node: NodeId) -> Site {
        Site { node, index: 0, constant: None }
    }
}

fn instructions(graph: &Graph) -> impl Iterator<Item = NodeId> + '_ {
    graph.functions().flat_map(|function| graph.body(function))
}

fn begin<'e, 'g>(editor: &'e mut Editor<'g>, node: NodeId) -> Rewrite<'e, 'g> {
    editor.rewrite(node, because!("the failure may not need {}", node))
}

fn erase(editor: &mut Editor, site: Site) {
    begin(editor, site.node).erase(site.node);
}

fn zero_like(graph: &Graph, node: NodeId) -> Value {
    Const::zero(graph.ty(node)).into()
}
