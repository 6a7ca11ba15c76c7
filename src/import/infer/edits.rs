//! Carries out a matching: creates and moves in the order of the new text, then changes, then erases. Each line gets a
//! rewrite of its own, with a reason that says what was seen.

use smallvec::SmallVec;

use super::draft::{Line, Target, is_number};
use super::matching::Matching;
use super::order::stationary;
use super::successions::Successions;
use super::{Part, Witness, WitnessKind};
use crate::import::verbatim::fingerprint;
use crate::ir::{
    Const, Detail, Editor, Map, NewNode, NodeId, Op, Operand, Place, Reason, Rewrite, Set, Traits, Type, Value, because,
};
use crate::source::Span;

pub struct Edits<'a, 'g> {
    editor: &'a mut Editor<'g>,
    function: NodeId,
    old_nodes: &'a [NodeId],
    matching: Matching<'a>,
    successions: Successions,
    part: Option<&'a Part<'a>>,
    witness: Witness,
    /// For each new line, once it has one.
    nodes: Vec<Option<NodeId>>,
    /// The operands of new nodes that name a line that has no node yet. Until then they hold `poison`.
    waiting: Map<usize, Vec<(NodeId, usize)>>,
    outside: Map<&'a str, NodeId>,
    /// The names that stay, which no other node may show.
    taken: Set<String>,
    /// That of the latest line, for a new node that has none of its own.
    span: Span,
}

impl<'a, 'g> Edits<'a, 'g> {
    pub fn new(
        editor: &'a mut Editor<'g>,
        function: NodeId,
        old_nodes: &'a [NodeId],
        mut matching: Matching<'a>,
        part: Option<&'a Part<'a>>,
        witness: Witness,
    ) -> Self {
        if let Some(part) = part {
            spare_borders(&mut matching, old_nodes, part);
        }
        let nodes = matching.new.partner.iter().map(|old| old.map(|old| old_nodes[old])).collect();
        let is_left_out = |block: usize| {
            matching.old.partner[block].is_none() && part.is_some_and(|it| it.borders.contains(&old_nodes[block]))
        };
        let is_gone =
            |line: usize| matching.old.partner[line].is_none() && !matching.old.block[line].is_some_and(is_left_out);
        let successions = Successions::of(&matching, (0..old_nodes.len()).map(is_gone).collect());
        let span = editor.span(function);
        let (waiting, outside, taken) = Default::default();
        Edits {
            editor,
            function,
            old_nodes,
            matching,
            successions,
            part,
            witness,
            nodes,
            waiting,
            outside,
            taken,
            span,
        }
    }

    pub fn make(mut self) -> Vec<NodeId> {
        let lines = self.matching.new.lines;
        let keepers = (0..lines.len()).filter(|&line| !self.is_renamed(line));
        self.taken = keepers.filter_map(|line| Some(self.editor.name(self.nodes[line]?))).collect();
        self.find_outside();
        let having = |wanted: Op| (0..lines.len()).filter(|&it| lines[it].traits.op == wanted).collect::<Vec<_>>();
        let blocks = having(Op::Block);
        self.arrange(self.function, &having(Op::Argument));
        for variable in having(Op::Variable) {
            self.nodes[variable].is_none().then(|| self.create(variable, Place::EndOf(self.function)));
        }
        if self.part.is_some() {
            self.add_blocks(&blocks)
        } else {
            self.arrange(self.function, &blocks)
        }
        for &block in &blocks {
            self.arrange(self.node(block), &self.matching.new.contents(block).collect::<Vec<_>>());
        }
        (0..lines.len()).for_each(|line| self.change(line));
        (0..self.old_nodes.len()).rev().for_each(|line| self.erase(line));
        (0..lines.len()).map(|line| self.node(line)).collect()
    }

    fn node(&self, line: usize) -> NodeId {
        self.nodes[line].expect("the line has its node by now")
    }

    fn rewrite(&mut self, origin: Option<NodeId>, span: Span, number: u32, reason: Reason) -> Rewrite<'_, 'g> {
        let reason = self.with_function(reason);
        let mut rewrite = self.editor.rewrite_at(span, reason);
        rewrite.also_from(origin);
        rewrite.decided_at(self.witness.site(number));
        rewrite
    }

    /// A run is listed under the function that it is on, so an edit of another must say where it is.
    fn with_function(&mut self, reason: Reason) -> Reason {
        if self.witness.kind == WitnessKind::FirstDump || self.witness.subject.is_none_or(|it| it == self.function) {
            return reason;
        }
        // The inliner leaves a lone `unreachable` in a callee that is to be deleted.
        let mut ops =
            self.matching.new.lines.iter().rev().map(|line| line.traits.op).take_while(|&op| op != Op::Argument);
        let is_dropped = !self.old_nodes.is_empty()
            && matches!(
                [ops.next(), ops.next(), ops.next()],
                [None, ..] | [Some(Op::Unreachable), Some(Op::Block), None]
            );
        let fate = if is_dropped { ", whose body is dropped" } else { "" };
        let template = self.editor.intern_text(&format!("{}; this is in {{}}{fate}", reason.template));
        Reason::from_outside(template, reason.mentions.into_iter().chain([self.function.into()]))
    }

    fn rewrite_of(&mut self, node: NodeId, number: u32, reason: Reason) -> Rewrite<'_, 'g> {
        self.rewrite(Some(node), self.editor.span(node), number, reason)
    }

    /// Makes `lines`, in their order, children of `parent`.
    fn arrange(&mut self, parent: NodeId, lines: &[usize]) {
        let is_here = |&old: &usize| self.editor.parent(self.old_nodes[old]) == Some(parent);
        let positions: Vec<_> = lines.iter().map(|&line| self.matching.new.partner[line].filter(is_here)).collect();
        let stays = stationary(&positions);
        let mut anchors = lines.iter().zip(&stays).filter(|(_, stays)| **stays).map(|(&line, _)| line).peekable();
        for &line in lines {
            let is_anchor = anchors.next_if_eq(&line).is_some();
            let place = anchors.peek().map_or(Place::EndOf(parent), |&anchor| Place::Before(self.node(anchor)));
            match self.nodes[line] {
                None => self.create(line, place),
                Some(_) if is_anchor => {}
                Some(node) => {
                    let reason = because!("inferred: {} has another place in {}", node, self.witness.words());
                    self.rewrite_of(node, self.matching.new.lines[line].number, reason).move_to(node, place);
                }
            }
            self.span = Some(self.editor.span(self.node(line))).filter(|span| !span.is_none()).unwrap_or(self.span);
        }
    }

    /// A part of a function is not printed in the order of its layout, so no block is said to move.
    fn add_blocks(&mut self, blocks: &[usize]) {
        let first_known = blocks.iter().find_map(|&block| self.nodes[block]);
        let mut place = first_known.map_or(Place::EndOf(self.function), Place::Before);
        for &block in blocks {
            if self.nodes[block].is_none() {
                self.create(block, place);
            }
            place = Place::After(self.node(block));
        }
    }

    fn create(&mut self, index: usize, place: Place) {
        let (line, words) = (&self.matching.new.lines[index], self.witness.words());
        let old_node = |old: Option<usize>| old.map(|old| self.old_nodes[old]);
        let (forerunner, model) =
            (old_node(self.successions.forerunner[index]), old_node(self.successions.model[index]));
        let origin = line.origin.filter(|_| model.is_none());
        let reason = match (forerunner, model.or(origin)) {
            _ if self.witness.kind == WitnessKind::FirstDump && self.editor.journal().runs().len() == 1 => {
                because!("it is there before the first pass")
            }
            _ if self.witness.kind == WitnessKind::FirstDump => because!("it is there in {}", words),
            (Some(gone), _) if origin.is_none() => because!("inferred: it takes the place of {} in {}", gone, words),
            (_, Some(model)) => because!("inferred: it has the debug location of {}, and is new in {}", model, words),
            (_, None) => because!("inferred: it is new in {}", words),
        };
        let spans = [line.span].into_iter().chain(forerunner.map(|it| self.editor.span(it)));
        let span = spans.into_iter().find(|span| !span.is_none()).unwrap_or(self.span);
        let new = NewNode::like(&self.traits(line)).operands(self.operands(line));
        let is_counted = line.is_numbered || !self.matching.trusts_names;
        // With the number of what it replaces, its users read as they did.
        let donor = self.successions.forerunner[index].filter(|&old| {
            let (old, node) = (&self.matching.old.lines[old], self.old_nodes[old]);
            let is_free = self.editor.has_name(node) && !self.taken.contains(&self.editor.name(node));
            is_counted && (old.is_numbered || !self.matching.trusts_names) && is_free
        });
        let new = match old_node(donor) {
            _ if line.name.is_empty() => new.named_exactly(""),
            Some(donor) => new.taking_name_of(donor),
            None if self.old_nodes.is_empty() && self.part.is_none() => new.named_exactly(&line.name),
            None if (line.is_numbered && line.traits.op != Op::Variable) || self.taken.contains(&line.name) => {
                new.named(&line.name)
            }
            None => new.named_exactly(&line.name),
        };
        let waiting = self.waiting.remove(&index).unwrap_or_default();
        let mut rewrite = self.rewrite(origin, span, line.number, reason);
        rewrite.also_from(forerunner.or(model));
        let node = rewrite.create(place, new);
        waiting.into_iter().for_each(|(user, operand)| rewrite.set_input(user, operand, node));
        drop(rewrite);
        for (operand, (_, target)) in line.operands.iter().enumerate() {
            match *target {
                Target::Line(target) if target == index => {
                    let reason = because!("{} uses itself", node);
                    self.rewrite_of(node, line.number, reason).set_input(node, operand, node);
                }
                Target::Line(target) if self.nodes[target].is_none() => {
                    self.waiting.entry(target).or_default().push((node, operand))
                }
                _ => {}
            }
        }
        self.taken.insert(self.editor.name(node));
        self.nodes[index] = Some(node);
    }

    fn traits(&mut self, line: &Line) -> Traits {
        let Some(wording) = &line.wording else { return line.traits };
        let [text, mnemonic] = [&wording.text, &wording.mnemonic].map(|text| self.editor.intern_text(text));
        Traits { detail: Detail::Verbatim { text, mnemonic }, ..line.traits }
    }

    fn operands(&self, line: &Line) -> SmallVec<[Operand; 4]> {
        let value = |target: &Target| match target {
            Target::Line(line) => {
                self.nodes[*line].map_or(Const::Poison(self.matching.new.lines[*line].traits.ty).into(), Value::from)
            }
            Target::Value(value) => *value,
            Target::Outside { name, .. } => self.outside[&**name].into(),
        };
        line.operands.iter().map(|(role, target)| Operand::new(value(target), *role)).collect()
    }

    /// Only a line that is kept as written follows its name, so that what is in a dump can be found on screen.
    fn is_renamed(&self, index: usize) -> bool {
        let Some(old) = self.matching.new.partner[index] else { return false };
        let (old, new) = (&self.matching.old.lines[old], &self.matching.new.lines[index]);
        let is_chosen = self.matching.trusts_names && (old.is_named() || new.is_named());
        self.witness.kind != WitnessKind::Output
            && old.name != new.name
            && (is_chosen || old.name.is_empty() || new.name.is_empty())
    }

    fn change(&mut self, index: usize) {
        let Some(old) = self.matching.new.partner[index] else { return };
        let (was, line, node) = (&self.matching.old.lines[old], &self.matching.new.lines[index], self.node(index));
        let wording = |line: &Line| line.wording.as_ref().map(|wording| fingerprint(&wording.text));
        let is_reworded = was.traits != line.traits || wording(was) != wording(line);
        let (operands, words) = (self.operands(line), self.witness.words());
        let swapped = self.editor.operands(node).zip(&operands).find(|(before, after)| before != *after);
        let is_resized = operands.len() != was.operands.len();
        let is_renamed = self.is_renamed(index);
        let reason = match swapped.and_then(|(before, after)| before.value.node().zip(after.value.node())) {
            Some((before, after)) if !is_resized && self.editor.name(before) == self.editor.name(after) => {
                because!("inferred: {} uses the new {} in {}", node, after, words)
            }
            Some((before, after)) if !is_resized => {
                because!("inferred: {} has {} in place of {} in {}", node, after, before, words)
            }
            _ if is_reworded || is_resized || swapped.is_some() => because!("inferred: {} differs in {}", node, words),
            _ if is_renamed => because!("inferred: {} has another name in {}", node, words),
            _ => return,
        };
        let traits = is_reworded.then(|| self.traits(line));
        let is_free = !line.is_numbered && !self.taken.contains(&line.name);
        let mut rewrite = self.rewrite_of(node, line.number, reason);
        if let Some(traits) = traits {
            rewrite.change(node, |it| *it = Traits { name: it.name, ..traits });
        }
        rewrite.set_operands(node, &operands);
        if is_renamed {
            rewrite.rename(node, &line.name, is_free);
            drop(rewrite);
            self.taken.extend(Some(self.editor.name(node)).filter(|name| !name.is_empty()));
        }
    }

    fn erase(&mut self, old: usize) {
        if !self.successions.is_gone[old] {
            return;
        }
        let node = self.old_nodes[old];
        let (heir, words) = (self.successions.heir[old].map(|line| self.node(line)), self.witness.words());
        let reason = match heir {
            Some(heir) => because!("inferred: {} has given way to {} in {}", node, heir, words),
            None => because!("inferred: {} is missing from {}", node, words),
        };
        self.rewrite_of(node, self.witness.line, reason).erase_for(node, heir);
    }

    /// A number from outside the part may be any value's by now, so it is first taken to be what its user had there.
    /// Only an argument's never shifts.
    /// A name that stands for nothing known gets a stand-in, which the next whole dump does away with.
    fn find_outside(&mut self) {
        let (Some(part), lines) = (self.part, self.matching.new.lines) else { return };
        let mentions = || {
            let operands = lines
                .iter()
                .enumerate()
                .flat_map(|(user, line)| line.operands.iter().zip(0..).map(move |it| (user, it)));
            operands.filter_map(|(user, ((_, target), at))| match target {
                Target::Outside { name, is_block } => Some((user, at, name, *is_block)),
                _ => None,
            })
        };
        let is_argument = |node: NodeId| self.editor.op(node) == Op::Argument;
        let may_have_shifted = |name: &str| is_number(name) && !(part.outside)(name).is_some_and(is_argument);
        for (user, at, name, is_block) in mentions().filter(|mention| may_have_shifted(mention.2)) {
            let Some(old) = self.matching.new.partner[user] else { continue };
            let is_alike = self.matching.old.text[old] == self.matching.new.text[user];
            let stays_outside = |target: &Target| match *target {
                Target::Line(line) => self.matching.old.partner[line].is_none() && !self.successions.is_gone[line],
                Target::Outside { .. } => true,
                Target::Value(_) => false,
            };
            if is_alike && stays_outside(&self.matching.old.lines[old].operands[at].1) {
                let node = self.editor.input(self.old_nodes[old], at).node().filter(|&node| !is_argument(node));
                if let Some(node) = node.filter(|&node| (self.editor.op(node) == Op::Block) == is_block) {
                    self.outside.entry(name).or_insert(node);
                }
            }
        }
        for (user, _, name, is_block) in mentions() {
            if self.outside.contains_key(&**name) {
                continue;
            }
            let known = (part.outside)(name)
                .filter(|&node| self.editor.is_live(node) && (self.editor.op(node) == Op::Block) == is_block);
            let node = known.unwrap_or_else(|| {
                let new = if is_block { NewNode::block() } else { NewNode::new(Op::Variable, Type::PTR) };
                let new = if is_number(name) { new.named(name) } else { new.named_exactly(name) };
                let (function, reason) = (self.function, because!("this dump uses it, but does not show where it is"));
                self.rewrite(None, Span::NONE, lines[user].number, reason).create(Place::EndOf(function), new)
            });
            self.outside.insert(name, node);
        }
    }
}

/// A block beside a loop may have been split, and the dump show only the new piece. The rest is then not gone.
fn spare_borders(matching: &mut Matching, old_nodes: &[NodeId], part: &Part) {
    for block in (0..old_nodes.len()).filter(|&line| part.borders.contains(&old_nodes[line])) {
        let (old, new) = (&matching.old, &matching.new);
        let Some(partner) = old.partner[block] else { continue };
        let mut work = old.contents(block).filter(|&line| !old.lines[line].traits.op.is_terminator()).peekable();
        let is_named_alike = old.lines[block].is_named() && old.lines[block].name == new.lines[partner].name;
        // A value leaves its loop only through a phi in an exit, so where an exit has lost them all, they are gone.
        let is_phi = |line: &Line| line.traits.op == Op::Phi;
        let has_only_lost_phis = work.clone().all(|line| is_phi(&old.lines[line]))
            && !new.lines[new.contents(partner)].iter().any(is_phi)
            && new.lines[..partner].iter().any(Line::is_block);
        if !is_named_alike
            && !has_only_lost_phis
            && work.peek().is_some()
            && work.all(|line| old.partner[line].is_none())
        {
            (block..old.contents(block).end).for_each(|line| matching.unpair(line));
        }
    }
}
