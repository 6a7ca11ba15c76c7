//! The globals and functions of a series of dumps. They are told by name, and a function's dump may name one that no
//! dump of the module has yet shown.

use crate::import::infer::Witness;
use crate::import::verbatim::{Item, ItemKind, fingerprint};
use crate::ir::{Detail, Editor, Map, NewNode, NodeId, Op, Operand, Place, Set, Type, because, print};
use crate::source::Span;

/// Ends the line of a symbol that is only known to be there.
pub const NOT_SHOWN: &str = " ; named, but not shown";

#[derive(Default)]
pub struct Symbols {
    nodes: Map<String, NodeId>,
    /// Of the text of each global and declaration, when it was last seen.
    fingerprints: Map<NodeId, u64>,
    /// The last node that was made before the first dump of a whole module was over.
    last_of_first_module: Option<usize>,
}

impl Symbols {
    pub fn find(&self, name: &str) -> Option<NodeId> {
        self.nodes.get(name).copied()
    }

    /// The node that `name` stands for where it is used.
    pub fn mention(&mut self, editor: &mut Editor, name: &str, is_called: bool, witness: Witness) -> NodeId {
        match self.nodes.get(name) {
            Some(&node) if !is_called || editor.op(node) == Op::Function || self.fingerprints.contains_key(&node) => {
                node
            }
            _ => self.create(editor, name, if is_called { Op::Function } else { Op::Global }, None, witness),
        }
    }

    /// The node for an `item` that defines or declares `name`.
    pub fn introduce(
        &mut self,
        editor: &mut Editor,
        name: &str,
        item: &Item,
        span: impl FnOnce() -> Span,
        witness: Witness,
    ) -> NodeId {
        let op = if item.kind == ItemKind::Global { Op::Global } else { Op::Function };
        match self.nodes.get(name) {
            Some(&node) if editor.op(node) == op => node,
            _ => self.create(editor, name, op, Some(span()), witness),
        }
    }

    /// A node of the same name was of the wrong kind: a function whose address was all that had been seen.
    fn create(&mut self, editor: &mut Editor, name: &str, op: Op, shown_at: Option<Span>, witness: Witness) -> NodeId {
        let detail = verbatim(editor, op, "");
        let reason = if shown_at.is_some() {
            because!("this is the first dump that has it")
        } else {
            because!("this is the first dump that names it")
        };
        let mut rewrite = editor.rewrite_at(shown_at.unwrap_or(Span::NONE), reason);
        rewrite.decided_at(witness.site(witness.line));
        let node = rewrite.create(Place::Module, NewNode::new(op, Type::PTR).detail(detail).named_exactly(name));
        if let Some(mistaken) = self.nodes.insert(name.to_owned(), node) {
            rewrite.replace(mistaken, node);
        }
        drop(rewrite);
        if shown_at.is_none() {
            self.leave_undescribed(editor, node, witness);
        }
        node
    }

    /// Whether the line of a global or declaration is not the one that was last seen.
    pub fn is_news(&mut self, node: NodeId, item: &Item) -> bool {
        let print = fingerprint(item.text.trim()) ^ fingerprint(item.attributes);
        self.fingerprints.insert(node, print) != Some(print)
    }

    /// Whether a dump of the whole module has shown that `node` was not always there.
    pub fn is_surely_new(&self, node: NodeId) -> bool {
        self.last_of_first_module.is_some_and(|last| node.index() >= last)
    }

    /// Makes `wording`, with its holes for `named`, the line of `node`.
    pub fn describe(&mut self, editor: &mut Editor, node: NodeId, wording: &str, named: &[NodeId], witness: Witness) {
        let Detail::Verbatim { text, .. } = editor.detail(node) else { unreachable!("a symbol of a dump is verbatim") };
        let (before, operands) = (editor.text(text), named.iter().map(|&it| it.into()).collect::<Vec<Operand>>());
        if wording.starts_with("define") {
            self.fingerprints.remove(&node);
        }
        if fingerprint(before) == fingerprint(wording) && editor.operands(node).eq(operands.iter().copied()) {
            return;
        }
        let reason = match before.is_empty() || before.ends_with(NOT_SHOWN) {
            true => because!("this is how the dump has {}", node),
            false => because!("inferred: {} differs from the last dump that showed it", node),
        };
        let detail = verbatim(editor, editor.op(node), wording);
        let mut rewrite = editor.rewrite(node, reason);
        rewrite.decided_at(witness.site(witness.line));
        rewrite.change(node, |traits| traits.detail = detail);
        rewrite.set_operands(node, &operands);
    }

    /// Erases what a dump of the whole module lacks. It gives back those that are used all the same, which stay as
    /// mere names: a student's compiler may declare no run time, or drop a function that is still called.
    pub fn erase_others(&mut self, editor: &mut Editor, kept: &Set<NodeId>, witness: Witness) -> Vec<NodeId> {
        self.last_of_first_module.get_or_insert(editor.node_count());
        let is_used =
            |&node: &NodeId| editor.uses(node).any(|it| kept.contains(&editor.function_of(it.user).unwrap_or(it.user)));
        let missing = editor.functions().chain(editor.globals()).filter(|node| !kept.contains(node));
        let (used, unused): (Vec<NodeId>, Vec<NodeId>) = missing.partition(is_used);
        for &node in &unused {
            let reason = because!("inferred: {} is missing from this dump of the module", node);
            let mut rewrite = editor.rewrite(node, reason);
            rewrite.decided_at(witness.site(witness.line));
            rewrite.erase(node);
        }
        if !unused.is_empty() {
            self.nodes.retain(|_, node| editor.is_live(*node));
        }
        used.iter().for_each(|&node| self.leave_undescribed(editor, node, witness));
        used
    }

    fn leave_undescribed(&mut self, editor: &mut Editor, node: NodeId, witness: Witness) {
        self.fingerprints.remove(&node);
        let wording = format!("{}{NOT_SHOWN}", print::value(editor, node));
        self.describe(editor, node, &wording, &[], witness);
    }
}

/// Leaves the first definition of each symbol, or else its first declaration. Gives a name that is defined twice.
pub fn keep_one_of_each(items: &mut Vec<(Item, String)>) -> Option<String> {
    let (mut holders, mut is_kept, mut repeated) = (Map::<&str, usize>::default(), vec![true; items.len()], None);
    let is_symbol = |kind: ItemKind| !matches!(kind, ItemKind::Target | ItemKind::Type);
    for (index, (item, name)) in items.iter().enumerate().filter(|(_, (item, _))| is_symbol(item.kind)) {
        let holder = holders.entry(name).or_insert(index);
        let loser = match (items[*holder].0.kind, item.kind) {
            _ if *holder == index => continue,
            (_, ItemKind::Declaration) => index,
            (ItemKind::Declaration, _) => std::mem::replace(holder, index),
            _ => {
                repeated.get_or_insert_with(|| name.clone());
                index
            }
        };
        is_kept[loser] = false;
    }
    let mut is_kept = is_kept.into_iter();
    items.retain(|_| is_kept.next() == Some(true));
    repeated
}

fn verbatim(editor: &mut Editor, op: Op, wording: &str) -> Detail {
    Detail::Verbatim { text: editor.intern_text(wording), mnemonic: editor.intern_text(op.name()) }
}
