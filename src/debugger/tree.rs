//! The syntax tree of a C or SysY source, and how its branches and the graph's nodes find each other: by their spans.

use super::Debugger;
use super::rows::Row;
use crate::frontend::{self, Branch};
use crate::ir::print::{self, Line, Tag};
use crate::ir::{NodeId, Op};
use crate::source::{Language, Span};

/// Deeper branches are indented no further, and say their depth.
const DEEPEST_INDENT: usize = 40;
const LONGEST_QUOTE: usize = 60;

fn covers(outer: Span, inner: Span) -> bool {
    !inner.is_none() && outer.start <= inner.start && inner.end <= outer.end
}

impl Debugger {
    /// The record does not keep the tree, so the first call parses the source again. IR has none.
    pub fn tree(&self) -> &[Branch] {
        let source = &self.record().source;
        self.tree.get_or_init(|| match source.language {
            Language::Llvm => Vec::new(),
            Language::C | Language::SysY => frontend::outline(source).unwrap_or_default(),
        })
    }

    /// The smallest branch that holds the text that `node` came from.
    pub fn branch_of(&self, node: NodeId) -> Option<usize> {
        let (tree, span) = (self.tree(), self.graph().span(node));
        let (mut found, mut index, mut end) = (None, 0, tree.len());
        while index < end {
            if covers(tree[index].span, span) {
                (found, end) = (Some(index), tree[index].end);
                index += 1;
            } else {
                index = tree[index].end;
            }
        }
        found
    }

    /// The live node that says most about a branch: the last and largest that came from within it, which for an
    /// expression is its value; or else the smallest that came from round it.
    pub fn node_of(&self, branch: usize) -> Option<NodeId> {
        let (graph, span) = (self.graph(), self.tree().get(branch)?.span);
        let functions = graph.defined_functions().filter(|&it| Some(it) != self.function).chain(self.function);
        let bodies =
            functions.filter(|&it| graph.is_live(it)).flat_map(|it| graph.arguments(it).chain(print::rows(graph, it)));
        let nodes: Vec<NodeId> = graph.globals().chain(bodies).filter(|&node| graph.op(node) != Op::Block).collect();
        let length = |node: &&NodeId| graph.span(**node).range().len();
        let within = nodes.iter().filter(|&&node| covers(span, graph.span(node))).max_by_key(length);
        within.or_else(|| nodes.iter().filter(|&&node| covers(graph.span(node), span)).min_by_key(length)).copied()
    }

    pub fn branch_line(&self, index: usize) -> Line {
        let (Branch { kind, role, span, depth, .. }, mut line) = (&self.tree()[index], Line::default());
        line.push(Tag::Comment, "· ".repeat((*depth).min(DEEPEST_INDENT)));
        if *depth > DEEPEST_INDENT {
            line.push(Tag::Comment, format_args!("({depth} deep) "));
        }
        role.iter().for_each(|role| _ = line.push(Tag::Comment, format_args!("{role}: ")));
        line.push(Tag::Keyword, kind).plain(format_args!("  {}", self.record().source.quote(*span, LONGEST_QUOTE)));
        line
    }

    /// `print tree`: the definition of `function`.
    pub(super) fn print_tree(&self, function: NodeId) -> Result<Vec<Row>, String> {
        let (tree, inner) = (self.tree(), self.branch_of(function).ok_or("only C and SysY have a syntax tree")?);
        let top = tree[..=inner].iter().rposition(|branch| branch.depth == 0).unwrap_or(0);
        Ok((top..tree[top].end).map(|index| Row::Text(self.branch_line(index))).collect())
    }
}
