//! Turns a function into `Code`, once, when it is first called. Phis become moves on the edges that lead to them.

mod calls;
mod lowered;
mod machine;
mod memory;
mod values;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::arm::instruction::Instruction;
use super::code::{Code, Slot, Step, Switch, Target};
use super::long_jump::SET_JUMP;
use super::parts;
use super::slots::{Places, Slots};
use crate::analysis::verify_function;
use crate::interp::Stop;
use crate::interp::image::Image;
use crate::interp::varargs::Convention;
use crate::ir::{Detail, Flags, Graph, Intrinsic, Map, NodeId, Op, OpaqueLine, Set, Type, Value, print};

pub fn function(image: &Image, function: NodeId) -> Code {
    let graph = image.graph;
    let (code, slots) = frame_of(image, function);
    let (labels, edges) = (Map::default(), phi_moves(graph, function));
    let mut decoder = Decoder { image, graph, code, slots, labels, positions: Vec::new(), edges };
    if decoder.code.is_lowered() {
        decoder.lowered_function(function);
    } else if let Some((node, line)) = line_that_spoils(graph, function) {
        decoder.refuse(node, line.why.message.clone());
    } else if let Err(message) = decoder.copy_parameters(function) {
        decoder.refuse(function, message);
    } else {
        graph.blocks(function).for_each(|block| decoder.block(block));
        decoder.finish_edges();
    }
    decoder.finish()
}

/// A function with an opaque line has not had to pass the verifier. It runs up to that line only if the rest is valid.
fn line_that_spoils(graph: &Graph, function: NodeId) -> Option<(NodeId, &OpaqueLine)> {
    let first = graph.body(function).find_map(|node| Some((node, graph.opaque_line(node)?)))?;
    verify_function(graph, function).iter().any(|fault| !graph.op(fault.node).is_opaque()).then_some(first)
}

/// The code as yet without steps, and its slots.
fn frame_of<'a>(image: &'a Image, function: NodeId) -> (Code, Slots<'a>) {
    let graph = image.graph;
    let widths = |node| parts::of(graph, graph.ty(node)).unwrap_or_default().into_iter().map(|it| image.width(it.ty));
    let calls = || graph.body(function).filter(|&node| matches!(graph.op(node), Op::Call | Op::DagCall | Op::ArmCall));
    let is_variadic = graph.signature(function).variadic;
    let starts_list = is_variadic && calls().any(|call| graph.intrinsic(call) == Some(Intrinsic::VaStart));
    let calls_set_jump = calls().filter_map(|call| graph.callee(call)).any(|it| SET_JUMP.contains(&&*graph.name(it)));
    // `longjmp` comes back to the middle of a block, whose values must then be as they were.
    let mut slots = Slots::new(image, function, !calls_set_jump);
    let mut code = Code::new(function);
    (code.level, code.calls_set_jump) = (graph.level(function), calls_set_jump);
    if code.is_lowered() {
        code.arm.has_frame = graph.flags(function).contains(Flags::HAS_FRAME);
        return (code, slots);
    }
    code.parameter_widths = graph.arguments(function).flat_map(widths).collect();
    code.variable_widths = graph.locals(function).flat_map(widths).collect();
    code.list = (starts_list && Convention::of(graph) != Convention::Unknown).then(|| slots.fresh());
    if let (Detail::Function { signature, .. }, false) = (graph.detail(function), is_variadic) {
        code.fixed_signature = Some(signature);
    }
    (code, slots)
}

/// The error says why something cannot be run.
type Decoded = Result<(), String>;

/// For each edge from one block to another, the phis that it sets and their values.
type PhiMoves = IndexMap<(NodeId, NodeId), Vec<(NodeId, Value)>, FxBuildHasher>;

fn phi_moves(graph: &Graph, function: NodeId) -> PhiMoves {
    let mut edges = PhiMoves::default();
    for block in graph.blocks(function) {
        for phi in graph.phis(block) {
            for (value, from) in graph.incoming(phi) {
                let moves = edges.entry((from, block)).or_default();
                // Several cases of a switch may share a target, and then the phi repeats itself.
                if moves.last() != Some(&(phi, value)) {
                    moves.push((phi, value));
                }
            }
        }
    }
    edges
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Label {
    Block(NodeId),
    /// The moves on the edge from one block to another.
    Edge(NodeId, NodeId),
    /// Just past an instruction that has a condition.
    After(NodeId),
}

struct Decoder<'a> {
    image: &'a Image<'a>,
    graph: &'a Graph,
    code: Code,
    slots: Slots<'a>,
    /// Until `finish`, a `Target` is a label's number, which indexes `positions`.
    labels: Map<Label, Target>,
    positions: Vec<Target>,
    /// The edges whose moves are yet to be emitted.
    edges: PhiMoves,
}

impl Decoder<'_> {
    fn emit(&mut self, origin: NodeId, step: Step) {
        self.code.steps.push(step);
        self.code.origins.push(origin);
    }

    /// What cannot run stops the program only if it is reached.
    fn refuse(&mut self, origin: NodeId, message: String) {
        let step = self.stop(Stop::Unsupported(message));
        self.emit(origin, step);
    }

    fn stop(&mut self, stop: Stop) -> Step {
        self.code.stops.push(stop);
        Step::Stop(self.code.stops.len() as u32 - 1)
    }

    fn label(&mut self, label: Label) -> Target {
        *self.labels.entry(label).or_insert_with(|| {
            self.positions.push(0);
            self.positions.len() as Target - 1
        })
    }

    fn place(&mut self, label: Label) {
        let number = self.label(label);
        self.positions[number as usize] = self.code.steps.len() as Target;
    }

    fn block(&mut self, block: NodeId) {
        let graph = self.graph;
        self.place(Label::Block(block));
        for node in graph.instructions(block).filter(|&node| graph.op(node) != Op::Phi) {
            let decoded = match graph.opaque_line(node) {
                Some(line) => Err(line.why.message.clone()),
                None if graph.op(node).is_terminator() => self.terminator(node).map(|step| self.emit(node, step)),
                None => self.instruction(node),
            };
            if let Err(message) = decoded {
                return self.refuse(node, message);
            }
        }
    }

    fn instruction(&mut self, node: NodeId) -> Decoded {
        let graph = self.graph;
        let inputs = graph.inputs(node).map(|value| self.slots.read(value));
        let inputs = inputs.collect::<Result<SmallVec<[Places; 4]>, _>>()?;
        let results = self.slots.written_by(node)?;
        match (graph.op(node), graph.detail(node), inputs.as_slice()) {
            (Op::Alloca, Detail::Type(element), count) => {
                self.allocate(node, element, graph.traits(node).align(), count.first().map(|it| it[0]), results[0]);
            }
            (Op::Load, _, [address]) => self.load(node, address[0], &results)?,
            (Op::Store, _, [value, address]) => self.store(node, address[0], value)?,
            (Op::GetElementPtr, Detail::Type(over), [base, ..]) => self.address(node, over, base[0], results[0])?,
            (Op::Call, ..) => self.call(node, &inputs, &results)?,
            (Op::Bitcast, _, [source]) if source.len() != results.len() => self.recut(node, source, &results),
            (Op::ExtractValue | Op::InsertValue | Op::ExtractElement | Op::InsertElement | Op::ShuffleVector, ..) => {
                self.rearrange(node, &inputs, &results)?;
            }
            _ => self.lanewise(node, &inputs, &results)?,
        }
        Ok(())
    }

    /// The bits in a value of a scalar type. Once lowered, even another machine's pointers are words.
    fn width(&self, ty: Type) -> u32 {
        if ty == Type::PTR && self.code.is_lowered() { 32 } else { self.image.width(ty) }
    }

    fn cannot_run(&self, node: NodeId) -> String {
        format!("`{}` cannot be run", print::node(self.graph, node))
    }

    fn terminator(&mut self, node: NodeId) -> Result<Step, String> {
        let graph = self.graph;
        let block = graph.block_of(node);
        let successors: SmallVec<[NodeId; 2]> = graph.successors(block).collect();
        if let (Op::Br, &[successor]) = (graph.op(node), successors.as_slice()) {
            let moves = self.edges.swap_remove(&(block, successor)).unwrap_or_default();
            return Ok(self.cross_edge(&moves, successor));
        }
        let first = self.slots.read(graph.inputs(node).next().unwrap_or(Value::i32(0)))?;
        let targets: SmallVec<[Target; 2]> = successors.iter().map(|&to| self.edge(block, to)).collect();
        match (graph.op(node), targets.as_slice()) {
            (Op::Br, &[if_true, if_false]) => Ok(Step::Branch { condition: first[0], if_true, if_false }),
            (Op::Switch, &[default, ref targets @ ..]) => {
                let values = graph.cases(node).filter_map(|(value, _)| value.unsigned());
                let mut cases: Vec<(u64, Target)> = values.zip(targets.iter().copied()).collect();
                cases.sort_unstable();
                self.code.switches.push(Switch { value: first[0], cases, default });
                Ok(Step::Switch(self.code.switches.len() as u32 - 1))
            }
            (Op::Ret, []) if graph.inputs(node).all(|it| graph.value_type(it).is_scalar()) => {
                Ok(Step::Return(first[0]))
            }
            (Op::Ret, []) => {
                self.code.returned_parts.push(first);
                Ok(Step::ReturnParts(self.code.returned_parts.len() as u32 - 1))
            }
            (Op::Unreachable, []) => Ok(self.stop(Stop::fault("`unreachable` was reached"))),
            _ => Err(self.cannot_run(node)),
        }
    }

    fn edge(&mut self, from: NodeId, to: NodeId) -> Target {
        self.label(if self.edges.contains_key(&(from, to)) { Label::Edge(from, to) } else { Label::Block(to) })
    }

    /// Emits the moves of an edge, and returns the jump that ends it.
    fn cross_edge(&mut self, moves: &[(NodeId, Value)], target: NodeId) -> Step {
        let mut scalars = Vec::new();
        for &(phi, value) in moves {
            match self.slots.read(value).and_then(|from| Ok((self.slots.written_by(phi)?, from))) {
                Ok((to, from)) => scalars.extend(to.into_iter().zip(from).map(|(to, from)| (phi, to, from))),
                Err(message) => self.refuse(phi, message),
            }
        }
        self.move_at_once(scalars);
        Step::Jump(self.label(Label::Block(target)))
    }

    /// All of `moves` read before any writes, so a source that an earlier one overwrites is saved first.
    fn move_at_once(&mut self, moves: impl IntoIterator<Item = (NodeId, Slot, Slot)>) {
        let (mut overwritten, mut ready, mut saved) = (Set::default(), Vec::new(), 0);
        for (origin, to, mut from) in moves {
            if overwritten.contains(&from) {
                let copy = self.slots.scratch(saved);
                self.emit(origin, Step::Move { to: copy, from });
                (from, saved) = (copy, saved + 1);
            }
            ready.push((origin, Step::Move { to, from }));
            overwritten.insert(to);
        }
        ready.into_iter().for_each(|(origin, step)| self.emit(origin, step));
    }

    /// The moves after a conditional branch or a switch stand apart, after the last block.
    fn finish_edges(&mut self) {
        for ((from, to), moves) in std::mem::take(&mut self.edges) {
            self.place(Label::Edge(from, to));
            let jump = self.cross_edge(&moves, to);
            self.emit(self.graph.terminator(from).unwrap_or(from), jump);
        }
    }

    fn finish(self) -> Code {
        let Decoder { mut code, slots, positions, .. } = self;
        let resolve = |target: &mut Target| *target = positions[*target as usize];
        for step in &mut code.steps {
            match step {
                Step::Jump(target) => resolve(target),
                Step::Branch { if_true, if_false, .. } => [if_true, if_false].into_iter().for_each(resolve),
                _ => {}
            }
        }
        for Switch { cases, default, .. } in &mut code.switches {
            cases.iter_mut().map(|(_, target)| target).chain([default]).for_each(resolve);
        }
        if code.is_lowered() {
            code.arm.instructions.resize(code.steps.len(), Instruction::NONE);
            let branches = code.arm.instructions.iter_mut().filter(|it| matches!(it.op, Op::Br | Op::ArmB));
            branches.map(|it| &mut it.immediate).chain(code.arm.tables.iter_mut().flatten()).for_each(resolve);
        }
        Code {
            first_constant: slots.first_constant as usize,
            constants: slots.constants,
            homes: slots.of_nodes,
            undefined: slots.undefined,
            addresses: slots.addresses,
            ..code
        }
    }
}
