//! Puts each box in a layer: below its predecessors, and below the whole of any loop that it is an exit of.

use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Sketch;
use super::loops::Loops;
use super::shapes::Label;

const MAX_EDGE_LABEL_WIDTH: usize = 16;

/// An edge as drawn. One link stands for several labelled edges between the same boxes, as in `1,2,3`.
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub label: Label,
    pub is_back: bool,
}

#[derive(Default)]
pub struct Node {
    pub label: Label,
    pub layer: usize,
    /// A stretch of `Layers::links`, in successor order.
    pub outgoing: Range<usize>,
    /// The forward links into this box.
    pub incoming: Vec<usize>,
    /// How many boxes hang from this one before paths meet again, itself included.
    pub weight: usize,
    /// Stands in its predecessor's layer, to the right of it.
    pub is_aside: bool,
}

pub struct Layers {
    pub nodes: Vec<Node>,
    pub links: Vec<Link>,
    pub loops: Loops,
    /// The boxes of each layer, from the top.
    pub members: Vec<Vec<usize>>,
}

impl Layers {
    pub fn new(sketch: &Sketch, max_label_width: usize) -> Layers {
        let mut layers =
            Layers { nodes: Vec::new(), links: Vec::new(), loops: Loops::new(sketch), members: Vec::new() };
        layers.link(sketch, max_label_width);
        let order = layers.order_with_loops_unbroken();
        layers.weigh(&order);
        if !sketch.is_tree {
            layers.set_short_arms_aside(&order);
        }
        layers.stack(&order);
        layers.sink_unreachable(&order);
        let count = layers.nodes.iter().map(|node| node.layer + 1).max().unwrap_or(0);
        layers.members = vec![Vec::new(); count];
        order.iter().for_each(|&index| layers.members[layers.nodes[index].layer].push(index));
        layers
    }

    /// The layers that `link` leaves and enters.
    pub fn ends(&self, link: usize) -> (usize, usize) {
        (self.nodes[self.links[link].from].layer, self.nodes[self.links[link].to].layer)
    }

    pub fn reaches_next_layer(&self, link: usize) -> bool {
        let (from, to) = self.ends(link);
        to == from + 1
    }

    fn link(&mut self, sketch: &Sketch, max_label_width: usize) {
        self.nodes.resize_with(sketch.boxes.len(), Node::default);
        for (from, sketch_box) in sketch.boxes.iter().enumerate() {
            let start = self.links.len();
            let mut latest_link_to: FxHashMap<usize, usize> = FxHashMap::default();
            for edge in &sketch_box.edges {
                let (to, label) = (edge.to, Label::new(&edge.label, MAX_EDGE_LABEL_WIDTH));
                if let Some(shared) = latest_link_to.get(&to).map(|&link| &mut self.links[link].label)
                    && shared.width.min(label.width) > 0
                    && shared.width + label.width < MAX_EDGE_LABEL_WIDTH
                {
                    *shared = Label::new(&format!("{},{}", shared.text, label.text), MAX_EDGE_LABEL_WIDTH);
                    continue;
                }
                let is_back = self.loops.goes_back(from, to);
                latest_link_to.insert(to, self.links.len());
                self.nodes[to].incoming.extend((!is_back).then_some(self.links.len()));
                self.links.push(Link { from, to, label, is_back });
            }
            self.nodes[from].label = Label::new(&sketch_box.label, max_label_width);
            self.nodes[from].outgoing = start..self.links.len();
        }
    }

    fn forward_targets(&self, index: usize) -> impl Iterator<Item = usize> {
        self.links[self.nodes[index].outgoing.clone()].iter().filter(|link| !link.is_back).map(|link| link.to)
    }

    /// The loops that are already open when box `index` is reached.
    pub fn outer_depth(&self, index: usize) -> usize {
        self.loops.depth[index] - usize::from(self.loops.is_header[index])
    }

    /// A topological order. Always taking the deepest box that is ready finishes a loop before anything outside it.
    fn order_with_loops_unbroken(&self) -> Vec<usize> {
        let ranked = |index| (self.outer_depth(index), std::cmp::Reverse(self.loops.postorder[index]), index);
        let mut awaited: Vec<usize> = self.nodes.iter().map(|node| node.incoming.len()).collect();
        let mut ready: BinaryHeap<_> = (0..awaited.len()).filter(|&index| awaited[index] == 0).map(ranked).collect();
        let mut order = Vec::new();
        while let Some((_, _, index)) = ready.pop() {
            order.push(index);
            for to in self.forward_targets(index) {
                awaited[to] -= 1;
                ready.extend((awaited[to] == 0).then(|| ranked(to)));
            }
        }
        order
    }

    fn weigh(&mut self, order: &[usize]) {
        for &index in order.iter().rev() {
            let own = self.forward_targets(index).map(|to| &self.nodes[to]).filter(|to| to.incoming.len() == 1);
            self.nodes[index].weight = 1 + own.map(|to| to.weight).sum::<usize>();
        }
    }

    /// In a run of tests, such as early returns or `else if`, an arm of one box goes beside its test. Below it, each
    /// arm would push the next test further across.
    fn set_short_arms_aside(&mut self, order: &[usize]) {
        let mut continues_run = vec![false; self.nodes.len()];
        for &test in order.iter().filter(|&&test| self.loops.is_reachable(test)) {
            let [first, second] = &self.links[self.nodes[test].outgoing.clone()] else { continue };
            let stays_in_loop = |link: &Link| self.outer_depth(link.to) >= self.loops.depth[test];
            let is_own = |link: &Link| !link.is_back && self.nodes[link.to].incoming.len() == 1 && stays_in_loop(link);
            let is_short = |arm: usize| {
                self.nodes[arm].weight == 1 && self.nodes[arm].outgoing.len() <= 1 && !self.loops.is_header[arm]
            };
            let is_in_run = |rest: usize| continues_run[test] || self.nodes[rest].outgoing.len() > 1;
            let choices = [(first.to, second.to), (second.to, first.to)];
            let choice = choices.into_iter().find(|&(arm, rest)| is_short(arm) && is_in_run(rest));
            if let Some((arm, rest)) = choice.filter(|_| is_own(first) && is_own(second)) {
                (self.nodes[arm].is_aside, continues_run[rest]) = (true, true);
            }
        }
    }

    fn stack(&mut self, order: &[usize]) {
        let mut position = vec![0; order.len()];
        // Stretches of `order`, as their start and their lowest layer. A finished loop is one stretch.
        let mut stretches: Vec<(usize, usize)> = Vec::new();
        let mut open_headers: Vec<usize> = Vec::new();
        for (at, &index) in order.iter().enumerate() {
            while let Some(header) = open_headers.pop_if(|header| self.loops.depth[*header] > self.outer_depth(index)) {
                let first = stretches.partition_point(|&(start, _)| start < position[header]);
                let bottom = stretches.drain(first..).map(|(_, bottom)| bottom).max().unwrap_or(0);
                stretches.push((position[header], bottom));
            }
            let node = &self.nodes[index];
            let bottom_of =
                |from: usize| stretches[stretches.partition_point(|&(start, _)| start <= position[from]) - 1].1;
            let layer = match node.incoming[..] {
                [link] if node.is_aside => self.nodes[self.links[link].from].layer,
                _ => node.incoming.iter().map(|&link| bottom_of(self.links[link].from) + 1).max().unwrap_or(0),
            };
            (self.nodes[index].layer, position[index]) = (layer, at);
            stretches.push((at, layer));
            open_headers.extend(self.loops.is_header[index].then_some(index));
        }
    }

    /// Moves unreachable boxes from beside the entry down to what they lead to, or else to the bottom.
    fn sink_unreachable(&mut self, order: &[usize]) {
        let bottom = self.nodes.iter().map(|node| node.layer).max().unwrap_or(0);
        for &index in order.iter().rev().filter(|&&index| !self.loops.is_reachable(index)) {
            let above_targets = self.forward_targets(index).map(|to| self.nodes[to].layer - 1).min();
            self.nodes[index].layer = above_targets.unwrap_or(bottom);
        }
    }
}
