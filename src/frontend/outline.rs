//! The syntax tree as plain data, for showing.

use super::lexer::TokenKind;
use super::syntax::{Kind, Node};
use crate::source::{Source, Span};

/// The grammar's names for a child that say more than its kind and its place do.
const ROLES: [&str; 8] = ["condition", "consequence", "alternative", "update", "left", "right", "index", "size"];

/// One node of the tree. They are listed each before its children.
#[derive(Clone, Debug)]
pub struct Branch {
    /// What the node is, such as `function definition`.
    pub kind: String,
    /// What it is to its parent, such as `condition`, where the grammar says.
    pub role: Option<String>,
    pub span: Span,
    pub depth: usize,
    /// The index of the first branch that is not within this one.
    pub end: usize,
}

/// The program's declarations, but for those of the built-in headers, and all that they hold.
pub(super) fn list(source: &Source, root: Node) -> Vec<Branch> {
    let mut branches: Vec<Branch> = Vec::new();
    let mut open = vec![(None, root.children())];
    while let Some((parent, children)) = open.last_mut() {
        match children.next() {
            Some(child) if parent.is_none() && source.file_at(child.span().start).is_built_in => {}
            Some(child) => {
                let role = child.field().filter(|field| ROLES.contains(field)).map(str::to_owned);
                branches.push(Branch { kind: words(child), role, span: child.span(), depth: open.len() - 1, end: 0 });
                open.push((Some(branches.len() - 1), child.children()));
            }
            None => {
                let end = branches.len();
                parent.iter().for_each(|&index: &usize| branches[index].end = end);
                open.pop();
            }
        }
    }
    branches
}

/// `FunctionDefinition` as `function definition`.
fn words(node: Node) -> String {
    if node.kind() == Kind::Atom {
        return if node.first_token().kind == TokenKind::Name { "name" } else { "constant" }.to_owned();
    }
    let name = format!("{:?}", node.kind());
    let spaced = name
        .chars()
        .take_while(char::is_ascii_alphabetic)
        .flat_map(|letter| letter.is_ascii_uppercase().then_some(' ').into_iter().chain([letter.to_ascii_lowercase()]));
    spaced.skip(1).collect()
}
