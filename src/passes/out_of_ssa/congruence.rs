//! Phi congruence classes: sets of values that are to share one variable.
//!
//! SSA is *conventional* (CSSA) if no two values that phis join are live at once. Then each class can be renamed to
//! one variable and the phis erased. Passes such as mem2reg and gvn break that, and leave *transformed* SSA (TSSA).
//! A copy takes a value out of its phi's class, so enough copies make any SSA conventional again.

use std::collections::BTreeMap;

use super::ranges::{Piece, Point, Ranges};
use super::{Copies, Site, inputs_of, move_into, new_variable};
use crate::ir::{Editor, Graph, Map, NewNode, NodeId, Op, Reason, Set, Value, because};

/// A phi's result or one of its inputs: what Sreedhar calls a resource.
#[derive(Clone)]
pub struct Resource {
    pub value: Value,
    /// The predecessor that an input comes from.
    pub from: Option<NodeId>,
    /// The head or tail where the phi needs it.
    pub place: Piece,
}

pub type ClassId = usize;

#[derive(Default)]
struct Class {
    /// Set once this class has been merged into another.
    merged_into: Option<ClassId>,
    live: BTreeMap<Point, Occupant>,
    variable: Option<NodeId>,
    size: usize,
}

#[derive(Clone, Copy)]
struct Occupant {
    end: Point,
    /// The value, seen through copies.
    value: Value,
    /// How many reasons there are for it to be live here. A copy takes one away.
    claims: u32,
}

pub struct Classes<'a> {
    ranges: Ranges<'a>,
    classes: Vec<Class>,
    /// Constants, arguments, and values whose liveness is not known are in no class, and always need a copy.
    class_of: Map<Value, ClassId>,
    /// What each inserted copy stands for.
    originals: Map<Value, Value>,
    pub copies: Copies,
}

impl<'a> Classes<'a> {
    /// With nothing in any class, which is all that Method I needs.
    pub fn empty(ranges: Ranges<'a>) -> Self {
        Classes {
            ranges,
            classes: Vec::new(),
            class_of: Map::default(),
            originals: Map::default(),
            copies: Copies::default(),
        }
    }

    /// Puts each result and input of `phis` in a class of its own.
    pub fn of_values(graph: &Graph, ranges: Ranges<'a>, phis: &[NodeId]) -> Self {
        let mut classes = Classes::empty(ranges);
        let mut tried = Set::default();
        for Resource { value, place, .. } in
            phis.iter().flat_map(|&phi| classes.resources(graph, phi)).collect::<Vec<_>>()
        {
            if let Value::Node(node) = value
                && graph.op(node).is_instruction()
                && graph.op(node) != Op::Alloca
                && graph.results(node).count() == 1
                && tried.insert(node)
                && let Some(pieces) = classes.ranges.pieces(graph, node)
            {
                classes.add(value, value, pieces);
            }
            if let Some(class) = classes.class_of(value) {
                classes.classes[class].occupy(place.start, Occupant { end: place.end, value, claims: 1 });
            }
        }
        classes
    }

    /// The result of `phi`, then its inputs.
    pub fn resources(&self, graph: &Graph, phi: NodeId) -> Vec<Resource> {
        let result = Resource { value: phi.into(), from: None, place: self.ranges.head(graph.block_of(phi)) };
        let input =
            |(value, from): (Value, NodeId)| Resource { value, from: Some(from), place: self.ranges.tail(from) };
        std::iter::once(result).chain(inputs_of(graph, phi).into_iter().map(input)).collect()
    }

    fn add(&mut self, member: Value, value: Value, pieces: Vec<Piece>) {
        let live =
            pieces.into_iter().map(|piece| (piece.start, Occupant { end: piece.end, value, claims: 1 })).collect();
        self.class_of.insert(member, self.classes.len());
        self.classes.push(Class { live, size: 1, ..Class::default() });
    }

    /// Merging keeps these chains short, by always pointing the smaller class at the larger.
    pub fn class_of(&self, value: Value) -> Option<ClassId> {
        std::iter::successors(self.class_of.get(&value).copied(), |&class| self.classes[class].merged_into).last()
    }

    pub fn is_live_at(&self, class: ClassId, place: &Piece) -> bool {
        self.classes[class].overlapping(place.clone()).next().is_some()
    }

    /// Whether the classes are ever live at once; if `by_value`, whether they are so with different values.
    pub fn interfere(&self, one: ClassId, other: ClassId, by_value: bool) -> bool {
        let mut pair = [&self.classes[one], &self.classes[other]];
        pair.sort_by_key(|class| class.live.len());
        pair[0].live.iter().any(|(&start, mine)| {
            pair[1].overlapping(start..mine.end).any(|(_, theirs)| !by_value || theirs.value != mine.value)
        })
    }

    /// Returns the class that holds both, and then the other.
    pub fn merge(&mut self, one: ClassId, other: ClassId) -> [ClassId; 2] {
        let [kept, gone] = if self.classes[one].size >= self.classes[other].size { [one, other] } else { [other, one] };
        if kept != gone {
            let mut live = std::mem::take(&mut self.classes[gone].live);
            self.classes[gone].merged_into = Some(kept);
            self.classes[kept].size += self.classes[gone].size;
            let class = &mut self.classes[kept];
            if live.len() > class.live.len() {
                std::mem::swap(&mut live, &mut class.live);
            }
            live.into_iter().for_each(|(start, occupant)| class.occupy(start, occupant));
        }
        [kept, gone]
    }

    /// Inserts copies for the resources of `phi` that have a reason for one, and joins what is left in one class.
    #[track_caller]
    pub fn isolate(&mut self, editor: &mut Editor, phi: NodeId, reasons: Vec<Option<Reason>>) {
        let mut operands: Map<NodeId, Vec<usize>> = Map::default();
        editor.incoming(phi).enumerate().for_each(|(pair, (_, from))| operands.entry(from).or_default().push(2 * pair));
        // The result goes last, since its copy changes an input that is the phi itself.
        for (Resource { value, from, place }, reason) in self.resources(editor, phi).into_iter().zip(reasons).rev() {
            let Some(reason) = reason else { continue };
            if let Some(class) = self.class_of(value) {
                self.classes[class].release(place.start);
            }
            let original = self.originals.get(&value).copied().unwrap_or(value);
            let mut rewrite = editor.rewrite(phi, reason);
            let site = from.map_or(Site::AfterPhis(rewrite.block_of(phi)), Site::BeforeTerminator);
            let copy = NewNode::new(Op::Copy, rewrite.ty(phi)).operand(value).named_after(phi);
            let copy = self.copies.insert(&mut rewrite, site, copy);
            self.originals.insert(copy.into(), original);
            if let Some(from) = from {
                operands[&from].iter().for_each(|&index| rewrite.set_input(phi, index, copy));
                self.add(copy.into(), original, vec![place]);
            } else {
                // The copy takes over the phi's users, and so its place in its class.
                rewrite.replace_uses_if(value, copy.into(), |_, it| it.user != copy);
                let inherited = self.class_of.remove(&value);
                self.class_of.extend(inherited.map(|class| (copy.into(), class)));
                self.add(value, original, vec![place]);
            }
        }
        for resource in self.resources(editor, phi) {
            let [one, other] =
                [phi.into(), resource.value].map(|value| self.class_of(value).expect("it has a class or a copy"));
            self.merge(one, other);
        }
    }

    /// Method I's reasons: a copy for everything.
    pub fn every_reason(&self, graph: &Graph, phi: NodeId) -> Vec<Option<Reason>> {
        let reason = |resource: Resource| match resource.from {
            Some(from) => {
                because!("{} is copied at the end of {}, so that {} joins only that copy", resource.value, from, phi)
            }
            None => because!("{} is copied at once, so that it is live nowhere but at the top of its block", phi),
        };
        self.resources(graph, phi).into_iter().map(reason).map(Some).collect()
    }

    /// Renames the class of each phi to one variable. A variable then stands for its class.
    pub fn rename(&mut self, editor: &mut Editor, phis: &[NodeId]) {
        let mut members: Map<ClassId, Vec<NodeId>> = Map::default();
        for &member in self.class_of.keys() {
            members
                .entry(self.class_of(member).expect("it is a key"))
                .or_default()
                .extend(member.node().filter(|&it| editor.is_live(it)));
        }
        for &phi in phis {
            let class = self.class_of(phi.into()).expect("every phi has been isolated");
            let Some(mut members) = members.remove(&class) else { continue };
            members.sort();
            let reason = because!(
                "no two of the {} values in the congruence class of {} interfere, so they share one variable",
                members.len(),
                phi
            );
            let mut rewrite = editor.rewrite(phi, reason);
            let variable = new_variable(&mut rewrite, phi);
            members.into_iter().for_each(|member| move_into(&mut rewrite, member, variable));
            self.classes[class].variable = Some(variable);
            self.class_of.insert(variable.into(), class);
        }
    }

    pub fn variable(&self, class: ClassId) -> Option<NodeId> {
        self.classes[class].variable
    }
}

impl Class {
    fn overlapping(&self, piece: Piece) -> impl Iterator<Item = (Point, Occupant)> + '_ {
        let before_end = self.live.range(..piece.end).rev().map(|(&start, &occupant)| (start, occupant));
        before_end.take_while(move |(_, occupant)| occupant.end > piece.start)
    }

    /// What it overlaps holds the same value, and is joined with it.
    fn occupy(&mut self, mut start: Point, mut occupant: Occupant) {
        for (other_start, other) in self.overlapping(start..occupant.end).collect::<Vec<_>>() {
            self.live.remove(&other_start);
            (start, occupant.end) = (start.min(other_start), occupant.end.max(other.end));
            occupant.claims += other.claims;
        }
        self.live.insert(start, occupant);
    }

    fn release(&mut self, start: Point) {
        let occupant = self.live.get_mut(&start).expect("a phi's claim is on record");
        occupant.claims -= 1;
        if occupant.claims == 0 {
            self.live.remove(&start);
        }
    }
}
