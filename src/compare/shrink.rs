//! Moves a differing input towards zero, for as long as it still differs.

use super::cases::{Case, Stream, from_integer};
use super::trial::{Patience, Trial, Verdict};
use crate::interp::sandbox::Argument;
use crate::ir::{Graph, NodeId, Type, eval, sign_extend};

const MOST_RUNS: usize = 2000;
const MOST_STEPS: u64 = 10_000_000;
/// Fewer numbers than this are tried one by one.
const SHORTEST_STRETCH: usize = 8;

/// `may_be_unfinished` lets it count as a difference that B runs out of fuel, which is weaker evidence than any other.
pub fn shrink(trial: &mut Trial, case: Case, may_be_unfinished: bool) -> Case {
    let (last_step, mut runs) = (trial.steps + MOST_STEPS, 0);
    while_it_differs(trial.a.graph, trial.a.function, case, |case| {
        runs += 1;
        (runs <= MOST_RUNS && trial.steps <= last_step)
            && matches!(trial.judge(case, Patience::Short, None), Verdict::Differ(it) if may_be_unfinished || !it.is_unfinished)
    })
}

/// `differs` limits the work, by saying no from some point on.
pub fn while_it_differs(graph: &Graph, function: NodeId, case: Case, differs: impl FnMut(&Case) -> bool) -> Case {
    let types: Vec<Type> = graph.arguments(function).map(|parameter| graph.ty(parameter)).collect();
    let mut shrinker = Shrinker { case, differs };
    // A count or an index that is small lets most of an array go at once.
    for index in (0..shrinker.case.arguments.len()).filter(|&index| types[index] != Type::PTR) {
        shrinker.number(Part::Argument(index), 0, types[index]);
    }
    loop {
        let before = shrinker.case.clone();
        for (index, argument) in before.arguments.iter().enumerate() {
            match *argument {
                Argument::Number(_) => shrinker.number(Part::Argument(index), 0, types[index]),
                Argument::Buffer { element, .. } => shrinker.list(Part::Argument(index), element),
            }
        }
        if matches!(before.stream, Stream::Numbers(_)) {
            shrinker.list(Part::Stream, Type::I32);
        }
        if shrinker.case == before {
            return before;
        }
    }
}

#[derive(Clone, Copy)]
enum Part {
    Argument(usize),
    Stream,
}

impl Part {
    fn get(self, case: &Case) -> Vec<u64> {
        match (self, &case.stream) {
            (Part::Argument(index), _) => match &case.arguments[index] {
                Argument::Number(bits) => vec![*bits],
                Argument::Buffer { values, .. } => values.clone(),
            },
            (Part::Stream, Stream::Numbers(numbers)) => numbers.clone(),
            (Part::Stream, Stream::File { .. }) => Vec::new(),
        }
    }

    fn set(self, case: &mut Case, numbers: Vec<u64>) {
        match self {
            Part::Argument(index) => match &mut case.arguments[index] {
                Argument::Number(bits) => *bits = numbers[0],
                Argument::Buffer { values, .. } => *values = numbers,
            },
            Part::Stream => case.stream = Stream::Numbers(numbers),
        }
    }
}

struct Shrinker<F> {
    case: Case,
    differs: F,
}

impl<F: FnMut(&Case) -> bool> Shrinker<F> {
    /// Cuts the end off, then clears ever shorter stretches, and last takes each number that is left.
    fn list(&mut self, part: Part, ty: Type) {
        let mut cut = part.get(&self.case).len();
        while cut > 0 {
            let length = part.get(&self.case).len();
            if cut > length || !self.attempt(part, |numbers| numbers.truncate(length - cut)) {
                cut /= 2;
            }
        }
        let length = part.get(&self.case).len();
        let sizes = std::iter::successors(Some(length / 2), |size| Some(size / 2));
        for size in sizes.take_while(|&size| size >= SHORTEST_STRETCH) {
            for stretch in (0..length).step_by(size).map(|start| start..length.min(start + size)) {
                if part.get(&self.case)[stretch.clone()].iter().any(|&bits| bits != 0) {
                    self.attempt(part, |numbers| numbers[stretch].fill(0));
                }
            }
        }
        (0..length).for_each(|index| self.number(part, index, ty));
    }

    fn number(&mut self, part: Part, index: usize, ty: Type) {
        let current = |shrinker: &Self| part.get(&shrinker.case)[index];
        while smaller(ty, current(self)).into_iter().any(|bits| self.attempt(part, |numbers| numbers[index] = bits)) {}
    }

    /// Keeps the change if the two still differ.
    fn attempt(&mut self, part: Part, change: impl FnOnce(&mut Vec<u64>)) -> bool {
        let (mut case, mut numbers) = (self.case.clone(), part.get(&self.case));
        change(&mut numbers);
        part.set(&mut case, numbers);
        let differs = (self.differs)(&case);
        if differs {
            self.case = case;
        }
        differs
    }
}

/// Simpler numbers than `bits`, the simplest first: all the very small ones, then ever shorter steps towards zero.
fn smaller(ty: Type, bits: u64) -> Vec<u64> {
    let whole = ty.int_bits().map_or_else(|| eval::float_value(ty, bits) as i32 as i64, |it| sign_extend(bits, it));
    let size = |number: i64| (number.unsigned_abs(), number < 0);
    let tiny = (0..=8).flat_map(|number| [number, -number]).skip(1);
    let steps = std::iter::successors(Some(whole / 2), |step| Some(step / 2)).take_while(|&step| step != 0);
    let nearer = steps.map(|step| whole - step).filter(|number| number.unsigned_abs() > 8);
    let rounded = (from_integer(ty, whole) != bits).then_some(whole);
    let numbers = tiny.chain(nearer).filter(|&number| size(number) < size(whole)).chain(rounded);
    numbers.map(|number| from_integer(ty, number)).filter(|&candidate| candidate != bits).collect()
}
