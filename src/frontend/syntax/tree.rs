//! The named nodes of tree-sitter's tree, in terms of our tokens.

use tree_sitter::Language;

use super::Kind;
use super::shapes::Parsed;
use super::spelling::Spelling;
use crate::frontend::lexer::Token;
use crate::ir::Map;
use crate::source::Span;

pub struct Tree<'s> {
    tokens: &'s [Token<'s>],
    /// The root is the first.
    entries: Vec<Entry>,
    /// The entry of each piece that `spelling` set apart, by its opening bracket.
    pieces: Map<u32, u32>,
    field_names: Vec<Option<String>>,
}

/// No entry links to the root, so a link of 0 means that there is none.
struct Entry {
    kind: Kind,
    field: u16,
    first_token: u32,
    last_token: u32,
    first_child: u32,
    next_sibling: u32,
}

impl<'s> Tree<'s> {
    pub(super) fn new(tokens: &'s [Token<'s>], spelling: &Spelling, parsed: &[Parsed], language: &Language) -> Self {
        let field_names =
            (0..=language.field_count() as u16).map(|id| language.field_name_for_id(id).map(String::from));
        let mut tree = Tree { tokens, entries: Vec::new(), pieces: Map::default(), field_names: field_names.collect() };
        tree.copy(spelling, parsed);
        tree.graft(&spelling.owners);
        tree
    }

    fn copy(&mut self, spelling: &Spelling, parsed: &[Parsed]) {
        // The latest entry at each depth, down to that of the last one.
        let mut path: Vec<usize> = Vec::new();
        let mut skipped_below = u32::MAX;
        self.entries.reserve_exact(parsed.len());
        for &Parsed { kind, field, depth, first_row, last_row } in parsed {
            if depth > skipped_below {
                continue;
            }
            let (first_token, last_token) = match kind {
                Kind::File => (0, self.tokens.len() as u32 - 1),
                _ => (spelling.rows[first_row as usize].first_token, spelling.rows[last_row as usize].last_token),
            };
            let kind = kind.undisguised(&self.tokens[first_token as usize], &self.tokens[last_token as usize]);
            let is_leaf = matches!(kind, None | Some(Kind::Atom | Kind::String));
            skipped_below = if is_leaf { depth } else { u32::MAX };
            let Some(kind) = kind else { continue };
            let index = self.entries.len();
            self.entries.push(Entry { kind, field, first_token, last_token, first_child: 0, next_sibling: 0 });
            match (path.get(depth as usize), path.last()) {
                (Some(&sibling), _) => self.entries[sibling].next_sibling = index as u32,
                (None, Some(&parent)) => self.entries[parent].first_child = index as u32,
                (None, None) => {}
            }
            path.truncate(depth as usize);
            path.push(index);
        }
    }

    /// Moves the pieces, which the root's first children wrap, to the specifiers that they were cut from.
    fn graft(&mut self, owners: &[Option<u32>]) {
        if owners.is_empty() {
            return;
        }
        let mut last_piece_of: Map<u32, u32> = Map::default();
        let types = self.entries.iter().enumerate().filter(|(_, entry)| entry.kind == Kind::Type);
        let types: Map<u32, usize> = types.map(|(index, entry)| (entry.first_token, index)).collect();
        for owner in owners {
            let Entry { first_child: piece, next_sibling, .. } = self.entries[self.entries[0].first_child as usize];
            self.entries[0].first_child = next_sibling;
            self.pieces.insert(self.entries[piece as usize].first_token, piece);
            let Some(owner) = owner else { continue };
            match last_piece_of.insert(*owner, piece) {
                Some(sibling) => self.entries[sibling as usize].next_sibling = piece,
                None => self.entries[types[owner]].first_child = piece,
            }
        }
    }

    /// The whole file, whose children are its declarations.
    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    pub fn tokens(&self) -> &[Token<'s>] {
        self.tokens
    }

    /// What is bracketed within specifiers or an attribute, if token number `opener` starts such a thing.
    pub fn piece_at(&self, opener: usize) -> Option<Node<'_>> {
        self.pieces.get(&(opener as u32)).map(|&index| Node { tree: self, index })
    }
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    index: u32,
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
        &self.tree.entries[self.index as usize]
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    /// Its role in its parent, such as `condition`, where the grammar names one.
    pub fn field(self) -> Option<&'t str> {
        self.tree.field_names[usize::from(self.entry().field)].as_deref()
    }

    pub fn children(self) -> impl Iterator<Item = Node<'t>> {
        let at = move |index: u32| (index != 0).then_some(Node { index, ..self });
        std::iter::successors(at(self.entry().first_child), move |child| at(child.entry().next_sibling))
    }

    pub fn child(self, field: &str) -> Option<Node<'t>> {
        self.children().find(|child| child.field() == Some(field))
    }

    /// The first `N` children, which the grammar guarantees.
    pub fn parts<const N: usize>(self) -> [Node<'t>; N] {
        let mut children = self.children();
        std::array::from_fn(|_| children.next().expect("the grammar gives this node more children"))
    }

    /// The number of its first token.
    pub fn start(self) -> usize {
        self.entry().first_token as usize
    }

    /// The number of the token after it.
    pub fn end(self) -> usize {
        self.entry().last_token as usize + 1
    }

    pub fn tokens(self) -> &'t [Token<'t>] {
        &self.tree.tokens[self.start()..self.end()]
    }

    pub fn first_token(self) -> Token<'t> {
        self.tree.tokens[self.start()]
    }

    pub fn last_token(self) -> Token<'t> {
        self.tree.tokens[self.end() - 1]
    }

    pub fn token_before(self) -> Token<'t> {
        self.tree.tokens[self.start() - 1]
    }

    pub fn token_after(self) -> Token<'t> {
        self.tree.tokens[self.end()]
    }

    pub fn span(self) -> Span {
        self.first_token().span.to(self.last_token().span)
    }
}
