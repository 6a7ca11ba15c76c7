//! The overlay of register allocation: live intervals as the allocator sees them, in a lane for each register.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Value as Json, json};

use super::{Findings, ids, joined, mark_boxes, selected_value};
use crate::analysis::Analyses;
use crate::arm::liveness::{self, Interval, Occupancy, POINTS, Point, WRITE, containing};
use crate::arm::regalloc::{Weight, invariant_definition, loop_depth};
use crate::debugger::rows::Row;
use crate::draw::layout::Sketch;
use crate::ir::print::{self, Line, Tag};
use crate::ir::{Flags, Graph, Map, NodeId, Op, Register};

/// A margin wider than these would leave no room for the code.
const MOST_REGISTER_LANES: usize = 18;
const MOST_OTHER_LANES: usize = 6;

pub struct Intervals {
    line: liveness::Line,
    entries: Vec<Entry>,
    points: Map<NodeId, Point>,
    indices: Map<NodeId, usize>,
    lanes: Vec<Lane>,
    is_cut_short: bool,
}

struct Entry {
    interval: Interval,
    home: Home,
    /// Only what the allocator may move has one.
    weight: Option<Weight>,
}

#[derive(Clone, Copy, PartialEq)]
enum Home {
    Waiting,
    Given(Register),
    /// The calling convention's.
    Fixed(Register),
    Slot,
}

struct Lane {
    letter: char,
    entries: Occupancy<usize>,
}

impl Intervals {
    pub fn new(graph: &Graph, function: NodeId) -> Intervals {
        let line = liveness::Line::new(graph, &mut Analyses::new(function));
        let is_shown = |it: NodeId| !matches!(graph.register(it), Some(Register::Flags | Register::SP | Register::PC));
        let entry = |interval: Interval| {
            let Interval { variable, ref ranges, ref mentions } = interval;
            let home = match graph.register(variable) {
                Some(register) if graph.flags(variable).contains(Flags::PHYSICAL) => Home::Fixed(register),
                Some(register) => Home::Given(register),
                None if graph.op(variable) == Op::Slot => Home::Slot,
                None => Home::Waiting,
            };
            let weight = matches!(home, Home::Waiting | Home::Given(_))
                .then(|| Weight::new(&line, ranges, mentions, invariant_definition(graph, &line, mentions).is_some()));
            Entry { interval, home, weight }
        };
        let entries: Vec<Entry> = liveness::intervals(graph, &line, is_shown).into_iter().map(entry).collect();
        let (lanes, is_cut_short) = deal_lanes(&entries);
        Intervals {
            points: line.nodes.iter().copied().zip((0..).step_by(POINTS as usize)).collect(),
            indices: entries.iter().map(|it| it.interval.variable).zip(0..).collect(),
            line,
            entries,
            lanes,
            is_cut_short,
        }
    }

    /// The first and the last node of a range.
    fn ends(&self, range: &Range<Point>) -> [NodeId; 2] {
        [range.start, range.end - 1].map(|point| self.line.node(point))
    }

    /// The piece of a lane's bar at `point`, light and heavy. One value may end there and another begin.
    fn piece(&self, entries: &[usize], point: Point) -> [char; 2] {
        let intervals = || entries.iter().map(|&index| &self.entries[index].interval);
        let mentions = intervals().filter_map(|it| {
            it.mentions.binary_search_by_key(&point, |mention| mention.point).ok().map(|index| it.mentions[index])
        });
        let (reads, writes) = mentions.fold((false, false), |all, it| (all.0 || it.reads, all.1 || it.writes));
        let goes_on = intervals().any(|it| containing(&it.ranges, point + WRITE + 1).is_some());
        match (writes, reads, goes_on) {
            (true, _, false) => ['∘', '•'],
            (true, false, true) => ['┬', '┳'],
            (true, true, true) => ['┼', '╋'],
            (false, true, true) => ['├', '┣'],
            (false, true, false) => ['┴', '┻'],
            _ if self.entries[entries[0]].home == Home::Slot => ['┊', '┋'],
            _ => ['│', '┃'],
        }
    }

    fn summary(&self, graph: &Graph, Entry { interval, home, weight }: &Entry) -> Line {
        let mut line = Line::default();
        if let Home::Fixed(register) = home {
            line.link(Tag::Register, interval.variable, register).push(Tag::Comment, " by convention");
            return line;
        }
        line.link(Tag::Local, interval.variable, format_args!("%{}", graph.name(interval.variable)));
        match home {
            Home::Given(register) => line.push(Tag::Comment, " in ").push(Tag::Register, register),
            Home::Slot => line.push(Tag::Comment, " on the stack"),
            _ => line.push(Tag::Comment, " waits"),
        };
        if let Some(weight) = weight {
            line.push(Tag::Comment, format_args!(", weight {weight}"));
        }
        line
    }
}

/// A lane for each register in use, then some for slots and for what has no register yet. Tells if any is left out.
fn deal_lanes(entries: &[Entry]) -> (Vec<Lane>, bool) {
    let (mut registers, mut others, mut is_cut_short) = (BTreeMap::new(), Vec::<Lane>::new(), false);
    for (index, Entry { interval, home, .. }) in entries.iter().enumerate() {
        let empty = |letter: char| Lane { letter, entries: Occupancy::default() };
        let fits = |lane: &Lane| interval.ranges.iter().all(|it| lane.entries.is_free(it));
        let lane = match *home {
            Home::Given(it) | Home::Fixed(it) => registers.entry(it).or_insert_with(|| empty(letter(it))),
            _ => match others.iter().position(fits) {
                Some(position) => &mut others[position],
                None if others.len() < MOST_OTHER_LANES => others.push_mut(empty('·')),
                None => {
                    is_cut_short = true;
                    continue;
                }
            },
        };
        interval.ranges.iter().for_each(|range| lane.entries.insert(range, index));
    }
    is_cut_short |= registers.len() > MOST_REGISTER_LANES;
    (registers.into_values().take(MOST_REGISTER_LANES).chain(others).collect(), is_cut_short)
}

fn letter(register: Register) -> char {
    match register {
        Register::Core(number) => char::from(b"0123456789abislp"[usize::from(number)]),
        Register::Single(_) => 's',
        Register::Double(_) | Register::Flags => 'd',
    }
}

impl Findings for Intervals {
    fn rows(&self, graph: &Graph) -> Vec<Row> {
        let function = self.line.nodes.first().and_then(|&entry| graph.parent(entry));
        let barred = |node: NodeId| joined(self.margin(graph, Some(node), None), Row::Node(node).full_line(graph));
        let spelt = |entry: &Entry| {
            let Interval { ranges, mentions, .. } = &entry.interval;
            let ranges = ranges.iter().map(|range| self.ends(range)).map(|[first, last]| format!("{first}–{last}"));
            let mut line = self.summary(graph, entry);
            line.push(Tag::Comment, format_args!(", loop depth {}: ", loop_depth(&self.line, mentions)));
            line.push(Tag::Id, ranges.collect::<Vec<_>>().join(", "));
            line
        };
        let listing = function.into_iter().flat_map(|function| print::rows(graph, function)).map(barred);
        listing.chain(self.entries.iter().map(spelt)).map(Row::Text).collect()
    }

    fn fields(&self) -> Json {
        let describe = |Entry { interval: Interval { variable, ranges, mentions }, home, weight }: &Entry| {
            let nodes = |writes: bool| {
                let wanted = mentions.iter().filter(|it| if writes { it.writes } else { it.reads });
                ids(wanted.map(|it| self.line.node(it.point)))
            };
            let (state, register) = match home {
                Home::Waiting => ("waiting", None),
                Home::Given(register) => ("assigned", Some(register.to_string())),
                Home::Fixed(register) => ("fixed", Some(register.to_string())),
                Home::Slot => ("slot", None),
            };
            let segments = ranges.iter().map(|range| self.ends(range).map(NodeId::number));
            json!({
                "value": variable.number(), "state": state, "register": register,
                "weight": weight.and_then(Weight::number), "loop_depth": loop_depth(&self.line, mentions),
                "segments": segments.map(|[from, to]| json!({ "from": from, "to": to })).collect::<Json>(),
                "reads": nodes(false), "writes": nodes(true),
            })
        };
        json!({ "intervals": self.entries.iter().map(describe).collect::<Json>() })
    }

    fn shortfall(&self) -> Option<&'static str> {
        self.is_cut_short.then_some("cut short: not every bar fits")
    }

    fn margin(&self, graph: &Graph, node: Option<NodeId>, selected: Option<NodeId>) -> Line {
        let point = node.and_then(|node| self.points.get(&node).copied());
        let selected = selected_value(graph, selected).and_then(|it| self.indices.get(&it).copied());
        let mut line = Line::default();
        let mut draw = |entries: &[usize], letter: char| match (entries.first(), point, node.map(|it| graph.op(it))) {
            (_, _, Some(Op::Function)) => _ = line.push(Tag::Register, letter),
            (Some(&entry), Some(point), op) => {
                let is_selected = selected.is_some_and(|it| entries.contains(&it));
                let (piece, variable) = (self.piece(entries, point), self.entries[entry].interval.variable);
                match is_selected {
                    true => line.push(Tag::Keyword, piece[1]),
                    false if op == Some(Op::Block) && letter != '·' => line.link(Tag::Register, variable, letter),
                    false => line.link(Tag::Local, variable, piece[0]),
                };
            }
            _ => _ = line.plain(" "),
        };
        for lane in &self.lanes {
            let entries: Vec<usize> =
                point.into_iter().flat_map(|it| lane.entries.overlapping(it..it + POINTS)).collect();
            draw(&entries, lane.letter);
        }
        if self.is_cut_short {
            let is_live = |&index: &usize| {
                let ranges = &self.entries[index].interval.ranges;
                point.is_some_and(|point| [point, point + WRITE].iter().any(|&it| containing(ranges, it).is_some()))
            };
            draw(selected.filter(is_live).as_slice(), '·');
        }
        line.plain(" ");
        line
    }

    fn beside(&self, graph: &Graph, node: NodeId) -> Option<Line> {
        let entry = &self.entries[*self.indices.get(&graph.assigned_variable(node)?)?];
        entry.weight.is_some().then(|| self.summary(graph, entry))
    }

    fn legend(&self) -> &'static str {
        "0-b r0-r11 i ip l lr · no register ┊ slot"
    }

    fn draw(&self, graph: &Graph, sketch: &mut Sketch, selected: Option<NodeId>) -> String {
        let entry = selected_value(graph, selected).and_then(|it| Some(&self.entries[*self.indices.get(&it)?]));
        mark_boxes(sketch, |block| format!("{:.1}×", self.line.frequencies[block]).replace(".0×", "×"));
        entry.map_or("× runs for each call, by a guess".to_owned(), |entry| self.summary(graph, entry).to_string())
    }
}
