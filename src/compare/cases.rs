//! The inputs that a function is tried on: boundary values first, then seeded ones, most of them small.

use std::borrow::Cow;
use std::rc::Rc;

use fastrand::Rng;

use crate::interp::sandbox::{Argument, BUFFER_LENGTH};
use crate::ir::{Graph, NodeId, Op, Set, Type, eval, truncate};

const STREAM_LENGTH: usize = 100;
const SMALL_INPUT: i64 = 12;
/// How many constants of the function's own are taken as boundaries.
const MOST_CONSTANTS: usize = 16;

#[derive(Clone, PartialEq)]
pub struct Case {
    pub arguments: Vec<Argument>,
    pub stream: Stream,
}

/// Standard input.
#[derive(Clone, PartialEq)]
pub enum Stream {
    /// Encodings of `i32`s.
    Numbers(Vec<u64>),
    File {
        name: String,
        bytes: Rc<[u8]>,
    },
}

impl Case {
    /// For `main`, from the names and bytes of files. The smallest comes first.
    pub fn for_files(inputs: &[(String, Vec<u8>)]) -> Vec<Case> {
        let stream = |(name, bytes): &(String, Vec<u8>)| Stream::File { name: name.clone(), bytes: bytes[..].into() };
        let mut cases: Vec<Case> = inputs.iter().map(|it| Case { arguments: Vec::new(), stream: stream(it) }).collect();
        cases.sort_by_key(|case| case.stream.bytes().len());
        cases
    }
}

impl Stream {
    pub fn bytes(&self) -> Cow<'_, [u8]> {
        match self {
            Stream::Numbers(numbers) => {
                let words: Vec<String> = numbers.iter().map(|&bits| (bits as i32).to_string()).collect();
                (words.join(" ") + "\n").into_bytes().into()
            }
            Stream::File { bytes, .. } => Cow::Borrowed(bytes),
        }
    }
}

#[derive(Clone)]
pub struct Generator {
    parameters: Vec<Parameter>,
    /// The constants that the program compares with, and that small inputs do not get past.
    far: Vec<i64>,
    random: Rng,
    count: usize,
}

#[derive(Clone)]
enum Parameter {
    Number { ty: Type, boundaries: Vec<u64> },
    Buffer(Type),
}

impl Generator {
    pub fn new(graph: &Graph, function: NodeId, seed: u64) -> Generator {
        let constants: Vec<i64> = compared_with(graph, graph.body(function)).take(MOST_CONSTANTS).collect();
        let everywhere = compared_with(graph, graph.functions().flat_map(|function| graph.body(function)));
        let far = everywhere.filter(|it| !(-SMALL_INPUT / 4..SMALL_INPUT).contains(it)).take(MOST_CONSTANTS).collect();
        let parameter = |node| match graph.ty(node) {
            Type::PTR => Parameter::Buffer(element_type(graph, node)),
            // The sandbox declines a vector or an aggregate, whatever it is given.
            ty if !ty.is_scalar() => Parameter::Number { ty: Type::I1, boundaries: vec![0] },
            ty => Parameter::Number { ty, boundaries: boundaries(ty, &constants) },
        };
        let parameters = graph.arguments(function).map(parameter).collect();
        Generator { parameters, far, random: Rng::with_seed(seed), count: 0 }
    }
}

impl Iterator for Generator {
    type Item = Case;

    fn next(&mut self) -> Option<Case> {
        let (random, count) = (&mut self.random, self.count);
        self.count += 1;
        let argument = |parameter: &Parameter| match *parameter {
            Parameter::Buffer(element) => {
                Argument::Buffer { element, values: (0..BUFFER_LENGTH).map(|_| small(random, element, 20)).collect() }
            }
            Parameter::Number { ty, ref boundaries } => Argument::Number(match random.u8(..10) {
                _ if count < boundaries.len() => boundaries[count],
                0 | 1 => boundaries[random.usize(..boundaries.len())],
                2 if ty.is_int() => from_integer(ty, random.i64(..) >> random.u32(..64)),
                2..=4 => small(random, ty, 1000),
                _ => small(random, ty, 20),
            }),
        };
        let arguments = self.parameters.iter().map(argument).collect();
        let mut numbers: Vec<u64> = (0..STREAM_LENGTH).map(|_| small(random, Type::I32, SMALL_INPUT)).collect();
        // A large number is often a count that makes for a long run, so only some inputs get one, near their start.
        if count % 3 == 2 && !self.far.is_empty() {
            let (turn, sides) = (count / 3, [1, 0, -1]);
            let (constant, round) =
                (self.far[turn / sides.len() % self.far.len()], turn / sides.len() / self.far.len());
            numbers[round % 4] = from_integer(Type::I32, constant.wrapping_add(sides[turn % sides.len()]));
        }
        Some(Case { arguments, stream: Stream::Numbers(numbers) })
    }
}

/// The constants that `nodes` compare with, each once.
fn compared_with(graph: &Graph, nodes: impl Iterator<Item = NodeId>) -> impl Iterator<Item = i64> {
    let comparisons = nodes.filter(|&node| matches!(graph.op(node), Op::ICmp | Op::Switch));
    let mut seen = Set::default();
    comparisons
        .flat_map(|node| graph.inputs(node))
        .filter_map(|value| value.signed())
        .filter(move |&it| seen.insert(it))
}

/// Mostly positive, since so many numbers are counts and indices.
fn small(random: &mut Rng, ty: Type, limit: i64) -> u64 {
    let number = random.i64(-limit / 4..=limit);
    match ty.is_float() {
        true => eval::float_bits(ty, number as f64 + f64::from(random.u8(..10)) / 10.0),
        false => from_integer(ty, number),
    }
}

pub fn from_integer(ty: Type, number: i64) -> u64 {
    match ty.int_bits() {
        Some(width) => truncate(number as u64, width),
        None => eval::float_bits(ty, number as f64),
    }
}

fn boundaries(ty: Type, constants: &[i64]) -> Vec<u64> {
    let mut values = [0, 1, -1, 2, 3, -2].map(|number| from_integer(ty, number)).to_vec();
    if let Some(width) = ty.int_bits() {
        let least = i64::MIN >> (64 - width);
        let near = constants.iter().flat_map(|&it| [it, it.wrapping_sub(1), it.wrapping_add(1)]);
        values.extend([!least, least, !least - 1, least + 1].into_iter().chain(near).map(|it| from_integer(ty, it)));
    } else {
        let extremes = [-0.0, 0.5, f32::MIN_POSITIVE, f32::MAX, f32::MIN, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
        values.extend(extremes.map(|number| eval::float_bits(ty, number.into())));
    }
    let mut seen = Set::default();
    values.retain(|&bits| seen.insert(bits));
    values
}

/// Pointers have no element type, so this follows one to the first number that is loaded or stored through it.
fn element_type(graph: &Graph, parameter: NodeId) -> Type {
    let (mut pointers, mut seen) = (vec![parameter], Set::from_iter([parameter]));
    while let Some(pointer) = pointers.pop() {
        for usage in graph.uses(pointer) {
            let user = usage.user;
            let (ty, next) = match (graph.op(user), usage.index) {
                (Op::Store, 0) => (Type::PTR, graph.input(user, 1).node()),
                (Op::Store, _) => (graph.value_type(graph.input(user, 0)), None),
                (Op::Call, index @ 1..) => {
                    (Type::PTR, graph.callee(user).and_then(|it| graph.arguments(it).nth(index - 1)))
                }
                (Op::ICmp | Op::PtrToInt | Op::Call | Op::Ret, _) => continue,
                _ => (graph.ty(user), graph.assigned_variable(user).or(Some(user))),
            };
            let ty = graph.types().lane(ty);
            if ty.is_int() || ty.is_float() {
                return ty;
            }
            pointers.extend(next.filter(|&next| seen.insert(next)));
        }
    }
    Type::I32
}
