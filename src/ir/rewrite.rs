//! The edits that a pass can make, all under one reason. Dropping the `Rewrite` closes it.

use std::ops::Deref;
use std::panic::Location;

use smallvec::SmallVec;

use super::new_node::Naming;
use super::{
    Edit, Editor, Graph, Name, NewNode, NodeId, Op, Operand, Place, Reason, RewriteEntry, Site, Traits, Type, Use,
    Value,
};
use crate::source::Span;

pub struct Rewrite<'e, 'g> {
    editor: &'e mut Editor<'g>,
    entry: RewriteEntry,
}

impl Deref for Rewrite<'_, '_> {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        self.editor.graph
    }
}

impl Drop for Rewrite<'_, '_> {
    fn drop(&mut self) {
        let journal = &mut self.editor.journal;
        self.entry.end = journal.last_step();
        if self.entry.end > self.entry.begin {
            journal.rewrites.push(self.entry.clone());
        } else {
            journal.mentions.truncate(self.entry.mentions.start as usize);
            journal.origins.truncate(self.entry.origins.start as usize);
        }
    }
}

impl<'e, 'g> Rewrite<'e, 'g> {
    pub(super) fn begin(editor: &'e mut Editor<'g>, span: Span, reason: Reason, location: &'static Location) -> Self {
        let journal = &mut editor.journal;
        let (step, first_mention, origin) =
            (journal.last_step(), journal.mentions.len() as u32, journal.origins.len() as u32);
        journal.mentions.extend(reason.mentions);
        let entry = RewriteEntry {
            begin: step,
            end: step,
            function: None,
            span,
            location: location.into(),
            template: reason.template,
            mentions: first_mention..journal.mentions.len() as u32,
            origins: origin..origin,
        };
        Rewrite { editor, entry }
    }

    pub(super) fn resume(editor: &'e mut Editor<'g>) -> Self {
        let entry = editor.journal.rewrites.pop().expect("there is a rewrite to resume");
        Rewrite { editor, entry }
    }

    /// Names more nodes that this rewrite's new nodes come from.
    pub fn also_from(&mut self, origins: impl IntoIterator<Item = NodeId>) {
        self.editor.journal.origins.extend(origins);
        self.entry.origins.end = self.editor.journal.origins.len() as u32;
    }

    /// Credits the decision to `location`, such as a row of a table, and not to the code that reads the table.
    pub fn decided_at(&mut self, location: impl Into<Site>) {
        self.entry.location = location.into();
    }

    fn record(&mut self, edit: Edit) {
        let node = edit.node();
        assert!(matches!(edit, Edit::Create { .. }) || self.is_live(node), "{node} is erased, and cannot be edited");
        self.editor.graph.apply(&edit);
        self.editor.journal.edits.push(edit);
        if self.entry.function.is_none() {
            self.entry.function = self.function_of(node);
        }
    }

    pub fn create(&mut self, place: Place, new: NewNode) -> NodeId {
        let position = self.locate(place, new.traits.op);
        let scope = self.owner(position).and_then(|parent| self.function_of(parent));
        let traits = Traits { name: self.choose_name(scope, &new), ..new.traits };
        let node = self.editor.graph.store_node(traits, self.entry.span, position, &new.operands);
        self.record(Edit::Create { node });
        let step = self.editor.journal.last_step();
        self.editor.journal.births.push((node, step));
        if let Some(trap) = self.editor.trap.filter(|trap| trap.number == node.number()) {
            (trap.spring)(self.editor, node);
        }
        node
    }

    fn choose_name(&mut self, scope: Option<NodeId>, new: &NewNode) -> Name {
        let Editor { graph, names, .. } = &mut *self.editor;
        if new.traits.ty == Type::VOID || new.operands.iter().any(|operand| operand.role.writes()) {
            return Name::NONE;
        }
        match new.naming {
            Naming::Exactly(name) => names.take(scope, graph.stems.parse(name)),
            Naming::Like(wish) => names.take_like(scope, graph.stems.parse(wish)),
            Naming::TakenFrom(other) if graph.has_name(other) => graph.traits(other).name,
            Naming::After(other) | Naming::TakenFrom(other) => names.take_like(scope, graph.traits(other).name),
            Naming::Automatic => names.take_like(scope, Name::NONE),
        }
    }

    /// Erases `node` and all that it holds. Its remaining users must go too, before the next checkpoint.
    pub fn erase(&mut self, node: NodeId) {
        self.erase_for(node, None);
    }

    /// Erases `node`, whose job `heir` now does.
    pub fn erase_for(&mut self, node: NodeId, heir: Option<NodeId>) {
        let children: Vec<NodeId> = match self.op(node) {
            Op::Block => self.instructions(node).collect(),
            Op::Function => self.arguments(node).chain(self.locals(node)).chain(self.blocks(node)).collect(),
            _ => Vec::new(),
        };
        children.into_iter().rev().for_each(|child| self.erase(child));
        self.record(Edit::Erase { node, heir });
    }

    pub fn set_input(&mut self, node: NodeId, index: usize, value: impl Into<Value>) {
        self.set_operand(node, index, Operand { value: value.into(), ..self.operand(node, index) });
    }

    pub fn set_operand(&mut self, node: NodeId, index: usize, operand: Operand) {
        if operand != self.operand(node, index) {
            let (old, new) = (self.cell_at(node, index), self.editor.graph.store_cell(node, index, operand));
            self.record(Edit::SetOperand { node, index: index as u32, old, new });
        }
    }

    pub fn add_operand(&mut self, node: NodeId, operand: impl Into<Operand>) {
        let cell = self.editor.graph.store_cell(node, 0, operand.into());
        self.record(Edit::AddOperands { node, cells: (cell, None) });
    }

    /// Removes operand `index`; the last operand takes its place.
    pub fn remove_operand(&mut self, node: NodeId, index: usize) {
        let cells = (self.cell_at(node, index), None);
        self.record(Edit::RemoveOperands { node, index: index as u32, cells });
    }

    /// Makes these the operands of `node`, and leaves those alone that are so already. Pairs come and go as pairs.
    pub fn set_operands(&mut self, node: NodeId, operands: &[Operand]) {
        let has_pairs = matches!(self.op(node), Op::Phi | Op::Switch);
        while let surplus @ 1.. = self.operand_count(node).saturating_sub(operands.len()) {
            match self.operand_count(node) {
                count if has_pairs && surplus >= 2 => self.remove_pair(node, count - 2),
                count => self.remove_operand(node, count - 1),
            }
        }
        let (kept, added) = operands.split_at(self.operand_count(node));
        kept.iter().enumerate().for_each(|(index, &operand)| self.set_operand(node, index, operand));
        for added in added.chunks(if has_pairs { 2 } else { 1 }) {
            let mut cells = added.iter().map(|&operand| self.editor.graph.store_cell(node, 0, operand));
            let cells = (cells.next().expect("a chunk is not empty"), cells.next());
            self.record(Edit::AddOperands { node, cells });
        }
    }

    /// Gives a phi its value for one more edge from `predecessor`.
    pub fn add_incoming(&mut self, phi: NodeId, value: Value, predecessor: NodeId) {
        let [value, predecessor] =
            [value, predecessor.into()].map(|value| self.editor.graph.store_cell(phi, 0, value.into()));
        self.record(Edit::AddOperands { node: phi, cells: (value, Some(predecessor)) });
    }

    /// Removes the value and block that start at operand `index` of a phi or `switch`; the last pair takes their place.
    pub fn remove_pair(&mut self, node: NodeId, index: usize) {
        let cells = (self.cell_at(node, index), Some(self.cell_at(node, index + 1)));
        self.record(Edit::RemoveOperands { node, index: index as u32, cells });
    }

    pub fn move_to(&mut self, node: NodeId, place: Place) {
        let (from, to) = (self.position(node), self.locate(place, self.op(node)));
        if to != from && to != self.locate(Place::After(node), self.op(node)) {
            self.record(Edit::Move { node, from, to });
        }
    }

    /// Changes a node's type, flags or detail. Its opcode is for life, and only `rename` changes its name.
    pub fn change(&mut self, node: NodeId, change: impl FnOnce(&mut Traits)) {
        let old = *self.traits(node);
        let mut new = old;
        change(&mut new);
        assert!((new.op, new.name) == (old.op, old.name), "the opcode and name of {node} cannot change");
        if new != old {
            self.record(Edit::Change { node, traits: Box::new([old, new]) });
        }
    }

    /// Follows another compiler, whose names are not for life. Unless `name` `is_free`, a number is added to it.
    pub fn rename(&mut self, node: NodeId, name: &str, is_free: bool) {
        let (old, scope) = (*self.traits(node), self.function_of(node));
        let Editor { graph, names, .. } = &mut *self.editor;
        let wish = graph.stems.parse(name);
        let name = if is_free || name.is_empty() { names.take(scope, wish) } else { names.take_like(scope, wish) };
        if name != old.name {
            self.record(Edit::Change { node, traits: Box::new([old, Traits { name, ..old }]) });
        }
    }

    /// Makes every use of `old` that `wanted` picks a use of `new`, the oldest first.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, wanted: impl Fn(&Graph, Use) -> bool) {
        let uses = self.uses(old.node().expect("a constant has no use list"));
        let uses: SmallVec<[Use; 4]> = uses.filter(|&it| it.operand.value == old && wanted(self, it)).collect();
        uses.into_iter().rev().for_each(|Use { user, index, .. }| self.set_input(user, index, new));
    }

    pub fn replace_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        self.replace_uses_if(old.into(), new.into(), |_, _| true);
    }

    /// Makes the users of `old` use `new`, and erases `old`.
    pub fn replace(&mut self, old: NodeId, new: impl Into<Value>) {
        let new = new.into();
        self.replace_uses(old, new);
        self.erase_for(old, new.node());
    }

    /// Creates `new` in the place of `old`, with its name and the users of all its results, and erases `old`.
    pub fn replace_with(&mut self, old: NodeId, new: NewNode) -> NodeId {
        let node = self.create(Place::After(old), new.taking_name_of(old));
        let uses: SmallVec<[Use; 4]> = self.uses(old).collect();
        for Use { user, index, operand } in uses.into_iter().rev() {
            let value = match operand.value {
                Value::Chain(_) => Value::Chain(node),
                Value::Result(_, result) => Value::Result(node, result),
                _ => Value::Node(node),
            };
            self.set_input(user, index, value);
        }
        self.erase_for(old, Some(node));
        node
    }
}
