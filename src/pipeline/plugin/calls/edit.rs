//! Reasons, and changes to nodes that exist.

use std::ffi::c_int;

use crate::ir::{Detail, Flags, Graph, Level, Mention, NodeId, NoteKind, Op, Operand, Reason, Use, Value, print};
use crate::pipeline::plugin::call::Answer;
use crate::pipeline::plugin::handles::Handle;
use crate::pipeline::plugin::session::{Decision, Session};
use crate::pipeline::plugin::table::{List, Text};
use crate::pipeline::plugin::{shapes, words};

/// Of one run. A loop that only takes notes would otherwise fill the memory.
const MOST_NOTES: usize = 1_000_000;

impl Session<'_, '_> {
    pub fn rewrite(&mut self, origin: Handle, reason: Text, values: List, count: usize) -> Answer<()> {
        let (origin, reason) = (self.node(origin)?, self.reason(reason, values, count)?);
        self.end_rewrite()?;
        self.decision = Some(Decision { origin, reason, site: self.site, home: None });
        Ok(())
    }

    pub fn note(&mut self, node: Handle, reason: Text, values: List, count: usize) -> Answer<()> {
        let (node, reason, journal) = (self.node(node)?, self.reason(reason, values, count)?, self.editor.journal());
        let earlier = journal.notes().len().checked_sub(MOST_NOTES).map(|index| &journal.notes()[index]);
        if earlier.is_some_and(|note| note.run + 1 == journal.runs().len()) {
            return Err(format!("one run may take {MOST_NOTES} notes").into());
        }
        self.editor.add_note(NoteKind::Declined, node, reason, self.site);
        Ok(())
    }

    fn reason(&mut self, template: Text, values: List, count: usize) -> Answer<Reason> {
        let (template, values) = (template.read("reason")?, values.read(count)?);
        let holes = Reason::holes(template);
        if holes != count {
            return Err(format!("the reason has {holes} {{}}, but the list has {count} to name").into());
        }
        let mentions = values.into_iter().map(|it| self.value_even_erased(it).map(Mention::Value));
        let mentions = mentions.collect::<Answer<Vec<_>>>()?;
        Ok(Reason::from_outside(self.editor.intern_text(template), mentions))
    }

    pub fn replace_uses(&mut self, old: Handle, heir: Handle) -> Answer<()> {
        let (old, heir) = (self.value(old)?, self.value(heir)?);
        let node = old.node().ok_or_else(|| format!("{} has no list of users", self.show(old)))?;
        let graph: &Graph = self.editor;
        let is_ours = |it: &Use| self.function.is_none_or(|function| graph.function_of(it.user) == Some(function));
        if graph.parent(node).is_some() {
            self.own(node)?;
        }
        let uses = graph.uses(node).filter(|it| it.operand.value == old && Some(it.user) != heir.node());
        self.redirect(uses.filter(is_ours).map(|it| (it, heir)).collect())
    }

    pub fn replace(&mut self, old: Handle, heir: Handle) -> Answer<()> {
        let (old, heir) = (self.erasable(old)?, self.value(heir)?);
        let graph: &Graph = self.editor;
        if heir.node().is_some_and(|it| it == old || graph.operands(it).any(|it| it.value.node() == Some(old))) {
            let (heir, old) = (self.show(heir), self.show(old));
            return Err(format!("{heir} needs {old}, which would be erased; phi_replace_uses keeps it").into());
        }
        let counterpart = |it: Use| {
            let found = match (it.operand.value, heir) {
                (Value::Node(_), _) => Some(heir),
                (Value::Result(_, index), Value::Node(node)) => graph.results(node).nth(index.into()),
                (Value::Chain(_), Value::Node(node)) if graph.op(node).is_instruction() => Some(Value::Chain(node)),
                _ => None,
            };
            let lacks = || format!("{} has nothing to stand for {}", self.show(heir), self.show(it.operand.value));
            Ok((it, found.ok_or_else(lacks)?))
        };
        self.redirect(graph.uses(old).filter(|it| it.user != old).map(counterpart).collect::<Answer<_>>()?)?;
        self.edit(Some(old), |rewrite| rewrite.erase_for(old, heir.node()))
    }

    /// Gives each use its new value, the oldest first.
    fn redirect(&mut self, uses: Vec<(Use, Value)>) -> Answer<()> {
        self.edit(None, |_| ())?;
        for (Use { user, index, operand }, heir) in uses.into_iter().rev() {
            let handle = self.handles.of(heir);
            self.operand_for(self.own(user)?, handle)?;
            let [had, has] = [operand.value, heir].map(|value| self.editor.value_type(value));
            if had != has && (self.level == Level::Ir || !shapes::are_alike(had, has)) {
                let ([had, has], old) = ([had, has].map(|ty| print::ty(self.editor, ty)), self.show(operand.value));
                return Err(format!("{old} is {had}, but {} is {has}", self.show(heir)).into());
            }
            self.edit(Some(user), |rewrite| rewrite.set_input(user, index, heir))?;
        }
        Ok(())
    }

    fn erasable(&self, node: Handle) -> Answer<NodeId> {
        let (graph, node): (&Graph, _) = (self.editor, self.node(node)?);
        let is_erasable = match graph.op(node) {
            Op::Function => self.function.is_none() && graph.entry(node).is_some(),
            Op::Global => self.function.is_none() && graph.initialiser(node).is_some(),
            Op::Block => graph.next(node).or(graph.previous(node)).is_some(),
            op => op.is_instruction(),
        };
        let rule = "an instruction or a block that is not the only one, and a module pass also a definition";
        if is_erasable {
            self.own(node)
        } else {
            Err(format!("{} stays: a pass may erase {rule}", self.show(node)).into())
        }
    }

    pub fn erase(&mut self, node: Handle) -> Answer<()> {
        let node = self.erasable(node)?;
        self.edit(Some(node), |rewrite| rewrite.erase(node))
    }

    pub fn r#move(&mut self, place: c_int, at: Handle, node: Handle) -> Answer<()> {
        let node = self.node_that_is(node, "a block or an instruction", |op| op == Op::Block || op.is_instruction())?;
        let (place, at) = self.place(place, at, self.editor.op(self.own(node)?) == Op::Block)?;
        if self.editor.function_of(at) != self.editor.function_of(node) {
            return Err(format!("{} cannot move to another function", self.show(node)).into());
        }
        self.edit(Some(node), |rewrite| rewrite.move_to(node, place))
    }

    fn rank(&self, node: NodeId, operand: Operand) -> u8 {
        shapes::rank(self.editor, self.editor.op(node), operand)
    }

    pub fn set_operand(&mut self, node: Handle, index: c_int, value: Handle) -> Answer<()> {
        let node = self.own(self.instruction(node)?)?;
        let (index, new) = (self.index(node, index)?, self.operand_for(node, value)?);
        let old = self.editor.operand(node, index);
        let new = if self.handles.operand(value).is_some() { new } else { Operand { value: new.value, ..old } };
        if self.rank(node, new) != self.rank(node, old) {
            let [old, new] = [old, new].map(|it| format!("{}, as `{}`", self.show(it.value), words::role_name(it)));
            return Err(format!("operand {index} is {old}, which cannot give its place to {new}").into());
        }
        self.edit(Some(node), |rewrite| rewrite.set_operand(node, index, new))
    }

    pub fn add_operand(&mut self, node: Handle, value: Handle) -> Answer<()> {
        let node = self.own(self.instruction(node)?)?;
        let new = self.operand_for(node, value)?;
        let others = self.editor.operands(node).rev().take_while(|&it| self.rank(node, it) > self.rank(node, new));
        let (others, count): (Vec<Operand>, _) = (others.collect(), self.editor.operand_count(node));
        self.edit(Some(node), |rewrite| {
            let mut moved = others.into_iter().chain([new]);
            moved.next().into_iter().for_each(|last| rewrite.add_operand(node, last));
            (0..count).rev().zip(moved).for_each(|(index, operand)| rewrite.set_operand(node, index, operand));
        })
    }

    pub fn remove_operand(&mut self, node: Handle, index: c_int) -> Answer<()> {
        let node = self.own(self.instruction(node)?)?;
        let (index, last) = (self.index(node, index)?, self.editor.operand_count(node) - 1);
        // Much takes it for granted that a call has a callee.
        if last == 0 && self.editor.op(node) == Op::Call {
            return Err("a call must keep its callee".into());
        }
        self.edit(Some(node), |rewrite| {
            (index..last).for_each(|index| rewrite.set_operand(node, index, rewrite.operand(node, index + 1)));
            rewrite.remove_operand(node, last);
        })
    }

    fn phi(&self, phi: Handle) -> Answer<NodeId> {
        self.own(self.node_that_is(phi, "a phi", |op| op == Op::Phi)?)
    }

    pub fn add_incoming(&mut self, phi: Handle, value: Handle, block: Handle) -> Answer<()> {
        let (phi, from) = (self.phi(phi)?, self.block(block)?);
        let (value, _) = (self.operand_for(phi, value)?.value, self.operand_for(phi, block)?);
        self.edit(Some(phi), |rewrite| rewrite.add_incoming(phi, value, from))
    }

    pub fn remove_incoming(&mut self, phi: Handle, block: Handle) -> Answer<()> {
        let (phi, graph): (_, &Graph) = (self.phi(phi)?, self.editor);
        let from = self.value_even_erased(block)?;
        let index = (1..graph.operand_count(phi) / 2 * 2).step_by(2).find(|&index| graph.input(phi, index) == from);
        let index = index.ok_or_else(|| format!("{} has no value for {}", self.show(phi), self.show(from)))?;
        self.edit(Some(phi), |rewrite| rewrite.remove_pair(phi, index - 1))
    }

    pub fn set(&mut self, node: Handle, key: Text, value: Text) -> Answer<()> {
        let (node, key, value) = (self.node(node)?, key.read("key")?, value.read("value")?);
        let mut traits = *self.editor.traits(node);
        let op = traits.op;
        // A function pass may finish the symbols that it has made.
        if self.editor.parent(node).is_some() || node.index() < self.nodes_before {
            self.own(node)?;
        }
        match (key, words::flag_for(op, key)?) {
            (_, Some(flag)) if matches!(value, "yes" | "no") => traits.flags.set(flag, value == "yes"),
            (_, Some(_)) => return Err(format!("a flag is set to yes or no, not `{value}`").into()),
            ("predicate", _) => traits.detail = words::predicate(op, value)?,
            ("align", _) if matches!(op, Op::Load | Op::Store | Op::Alloca | Op::Global) => {
                let bytes = value.parse::<u16>().ok().filter(|bytes| bytes.is_power_of_two());
                traits.align_log2 = Some(bytes.ok_or("an alignment is a power of two up to 32768")?.ilog2() as u8);
            }
            ("condition", _) if op.is_arm() || (op == Op::Copy && self.level == Level::Machine) => {
                let condition = words::condition(value)?;
                traits.detail = Detail::Machine { condition, shift: traits.shift() };
                traits.flags.set(Flags::PREDICATED, shapes::is_predicate(op, condition));
            }
            ("shift", _) if op.is_arm() => {
                traits.detail = Detail::Machine { condition: traits.condition(), shift: words::shift(value)? };
            }
            _ => return Err(format!("`{key}` cannot be set on {}", self.show(node)).into()),
        }
        self.edit(Some(node), |rewrite| rewrite.change(node, |old| *old = traits))
    }
}
