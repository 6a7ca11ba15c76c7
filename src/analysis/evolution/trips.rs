//! How often a loop turns, and what that says of the values in it.
//!
//! `i != n` is an equation in modular arithmetic. `i < n` has a count only if `i` cannot step over the end of its type
//! and start again, and `never_wraps` has the ways to know that.

use super::{Bounds, Evolution, Polynomial, Recurrence, Relation};
use crate::ir::{Detail, Flags, Graph, IntPredicate, NodeId, Op, Reason, Type, Value, because, truncate};

/// How many exits of a loop are tried.
const MOST_EXITS: usize = 8;

/// An exit whose test runs in every turn, and passes a number of times that is known before the loop.
pub struct Trip {
    pub exiting: NodeId,
    /// Where `exiting` goes while the test passes, and where it goes then.
    pub stay: NodeId,
    pub exit: NodeId,
    pub compare: NodeId,
    /// The side of `compare` that changes, by `step` in each turn.
    pub tested: Value,
    pub step: i64,
    /// How often the test passes, if nothing else ends the loop first. That is one less than the turns.
    pub count: Count,
    /// The count is no more than this.
    pub most: u64,
    lagging: Option<Lagging>,
}

/// `distance / stride`, unsigned; or 0, unless `only_if` holds.
pub struct Count {
    pub distance: Polynomial,
    pub stride: u64,
    pub only_if: Option<Relation>,
}

/// The value a step behind the tested one, which passed the test in the turn before: the `i` of `i + 1 < n`.
struct Lagging {
    start: Polynomial,
    bounds: Bounds,
    /// The test, on `start`, if the guard has shown that it holds in the first turn too.
    passes: Option<Relation>,
}

impl Count {
    pub fn as_constant(&self) -> Option<u64> {
        let distance = self.distance.as_constant().filter(|_| self.only_if.is_none())?;
        Some(truncate(distance as u64, self.distance.width()) / self.stride)
    }

    pub fn as_polynomial(&self) -> Option<Polynomial> {
        let constant = self.as_constant().map(|count| Polynomial::constant(self.distance.ty, count as i64));
        constant.or_else(|| (self.stride == 1 && self.only_if.is_none()).then(|| self.distance.clone()))
    }
}

impl Evolution<'_> {
    /// The first exit that has a count, or why the first has none.
    pub fn trip(&mut self, graph: &Graph) -> Result<Trip, Reason> {
        let (it, mut first_failure) = (self.it, None);
        for (exiting, exit) in it.exits().filter(|&(from, _)| it.always_passes(from)).take(MOST_EXITS) {
            match self.trip_at(graph, exiting, exit) {
                Ok(trip) => return Ok(trip),
                Err(why) => _ = first_failure.get_or_insert(why),
            }
        }
        Err(first_failure.unwrap_or(because!("its turns cannot be counted: no exit is tested in every one")))
    }

    fn trip_at(&mut self, graph: &Graph, exiting: NodeId, exit: NodeId) -> Result<Trip, Reason> {
        let branch = graph.terminator(exiting).expect("it has an edge");
        let compare = graph.condition(branch).filter(|_| graph.op(branch) == Op::Br).and_then(Value::node);
        let Some((compare, Detail::IntCompare(predicate))) = compare.map(|it| (it, graph.detail(it))) else {
            return Err(because!("its turns cannot be counted: {} does not branch on comparing integers", branch));
        };
        let stay = graph.successors(exiting).find(|&to| to != exit).expect("a block of a loop leads on in it");
        let predicate = if graph.input(branch, 1) == stay.into() { predicate } else { predicate.negated() };
        let mut side = |index: usize| {
            let value = graph.input(compare, index);
            let unknown = || because!("its turns cannot be counted: {} does not change by equal steps", value);
            self.of(graph, value).map(|recurrence| (value, recurrence)).ok_or_else(unknown)
        };
        let (predicate, (tested, moving), (_, bound)) = match (side(0)?, side(1)?) {
            (left, right) if left.1.is_invariant() => (predicate.swapped(), right, left),
            (left, right) => (predicate, left, right),
        };
        let Some(step) = moving.step.as_constant().filter(|&step| step != 0 && bound.is_invariant()) else {
            return Err(because!("its turns cannot be counted: {} needs a constant step and a fixed bound", compare));
        };

        let test = Relation { predicate, left: moving.start, right: bound.start };
        let fixed = |count| Count { distance: Polynomial::constant(test.left.ty, count), stride: 1, only_if: None };
        let (count, lagging) = match predicate {
            _ if self.proves(graph, &Relation { predicate: predicate.negated(), ..test.clone() }) => (fixed(0), None),
            IntPredicate::Eq => (Count { only_if: self.unless_proved(graph, &test), ..fixed(1) }, None),
            IntPredicate::Ne => {
                let misses = || because!("it may be endless: steps of {} may miss the bound of {}", step, compare);
                (self.count_until_equal(graph, &test, step).ok_or_else(misses)?, None)
            }
            _ if !self.never_wraps(graph, &test, tested, step) => {
                return Err(because!("it may be endless: {} may wrap round before {} fails", tested, compare));
            }
            _ => self.count_while_ordered(graph, &test, step),
        };
        if count.distance.symbols().any(|symbol| graph.ty(symbol) == Type::PTR) {
            return Err(because!("its turns cannot be counted: {} compares pointers of different origins", compare));
        }
        let farthest = self.bounds(graph, &count.distance, false).high;
        let farthest = lagging.as_ref().map_or(farthest, |it| farthest.min(it.bounds.high - it.bounds.low));
        let most = farthest as u64 / count.stride;
        Ok(Trip { exiting, stay, exit, compare, tested, step, count, most, lagging })
    }

    /// The induction variable that `trip` tests, before its step or after. A phi that only takes the tested value over,
    /// as `last = i` makes, is none: it starts somewhere else.
    pub fn counter(&mut self, graph: &Graph, trip: &Trip) -> Option<NodeId> {
        let it = self.it;
        let is_tested = |&phi: &NodeId| [phi.into(), it.next(graph, phi)].contains(&trip.tested);
        graph.phis(it.header).filter(is_tested).find(|&phi| self.of(graph, phi.into()).is_some())
    }

    fn unless_proved(&mut self, graph: &Graph, relation: &Relation) -> Option<Relation> {
        (!self.proves(graph, relation)).then(|| relation.clone())
    }

    /// Solves `start + k * step = bound`. The odd part of the step has an inverse; the rest must divide the distance.
    fn count_until_equal(&mut self, graph: &Graph, test: &Relation, step: i64) -> Option<Count> {
        let (distance, twos) = (test.right.minus(&test.left), step.trailing_zeros());
        let mut numbers = distance.terms.iter().map(|term| term.coefficient).chain([distance.constant]);
        if !numbers.all(|number| number.trailing_zeros() >= twos) && !self.must_end(graph) {
            return None;
        }
        // Newton's iteration starts with 3 right bits, and doubles them each time.
        let odd = step >> twos;
        let inverse = (0..5).fold(odd, |guess, _| guess.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(guess))));
        Some(Count { distance: distance.scaled(inverse), stride: 1 << twos, only_if: None })
    }

    fn count_while_ordered(&mut self, graph: &Graph, test: &Relation, step: i64) -> (Count, Option<Lagging>) {
        let start = test.left.offset(step.wrapping_neg());
        let earlier_test = Relation::new(test.predicate, &start, &test.right);
        let is_guarded = self.proves(graph, &earlier_test);
        let is_strict = !test.predicate.holds(1, 0, 0);
        let distance = test.right.minus(&start).scaled(step.signum()).offset(-i64::from(is_strict));
        let only_if = if is_guarded { None } else { self.unless_proved(graph, test) };

        let (first, last) = (self.bounds(graph, &start, test.predicate.is_signed()), self.last_to_pass(graph, test));
        let (full, stepped) = (Bounds::full(start.width(), test.predicate.is_signed()), first.shifted(step));
        let bounds = match step > 0 {
            true => Bounds { high: last.max(if is_guarded { first.low } else { first.high }), ..first },
            false => Bounds { low: last.min(if is_guarded { first.high } else { first.low }), ..first },
        };
        let is_bounded = is_guarded || (full.contains(stepped.low) && full.contains(stepped.high));
        let lagging = is_bounded.then(|| Lagging { start, bounds, passes: is_guarded.then_some(earlier_test) });
        (Count { distance, stride: step.unsigned_abs(), only_if }, lagging)
    }

    /// The furthest value that could pass an ordered test.
    fn last_to_pass(&mut self, graph: &Graph, test: &Relation) -> i128 {
        let bound = self.bounds(graph, &test.right, test.predicate.is_signed());
        let strictness = i128::from(!test.predicate.holds(1, 0, 0));
        if is_upper_bound(test.predicate) { bound.high - strictness } else { bound.low + strictness }
    }

    fn never_wraps(&mut self, graph: &Graph, test: &Relation, tested: Value, step: i64) -> bool {
        let is_signed = test.predicate.is_signed();
        let full = Bounds::full(test.left.width(), is_signed);
        if is_upper_bound(test.predicate) != (step > 0) {
            return false;
        }
        // There is room for a step beyond whatever passes. So it is with `i < n` and a step of 1.
        if full.contains(self.last_to_pass(graph, test) + i128::from(step)) {
            return true;
        }
        // The program promises it.
        let promise = if is_signed { Flags::NSW } else { Flags::NUW };
        if let Some(add) = graph.made_by(tested, Op::Add).filter(|&add| graph.flags(add).contains(promise))
            && graph.input(add, 0).node().is_some_and(|phi| self.it.carries(graph, phi))
            && graph.input(add, 1).signed() == Some(step)
            && (is_signed || step > 0)
        {
            return true;
        }
        // The loop would run off the end of an array first.
        let Some(turns) = self.most_turns_in_memory(graph) else { return false };
        let reach = self.bounds(graph, &test.left.offset(step.wrapping_neg()), is_signed).stretched(step, turns + 2);
        // A power of two that wraps comes back to the same values, so the loop would never end.
        (full.contains(reach.low) && full.contains(reach.high))
            || (step.unsigned_abs().is_power_of_two() && self.must_end(graph))
    }

    /// Whether the loop's one exit is sure to be taken.
    fn must_end(&mut self, graph: &Graph) -> bool {
        self.has_one_way_out(graph) && self.most_turns_in_memory(graph).is_some()
    }

    /// Whether each turn ends at the back edge or at the only exit.
    pub fn has_one_way_out(&self, graph: &Graph) -> bool {
        let may_stop = |node: NodeId| graph.may_not_return(node) || graph.op(node).is_opaque();
        self.it.exits().count() == 1 && self.it.is_flat() && !self.it.instructions(graph).any(may_stop)
    }

    /// An access that moves on in every turn must stay within its object, which fills at most half of memory.
    fn most_turns_in_memory(&mut self, graph: &Graph) -> Option<u64> {
        let it = self.it;
        let mut certain = it.blocks().filter(|&block| it.always_passes(block)).flat_map(|at| graph.instructions(at));
        certain.find_map(|node| {
            let step = self.of(graph, graph.input(node, graph.plain_address_operand(node)?))?.step;
            (1u64 << (step.width() - 1)).checked_div(step.as_constant()?.unsigned_abs())
        })
    }

    /// Bounds on a value in any turn.
    pub fn range(&mut self, graph: &Graph, trip: &Trip, of: &Recurrence, is_signed: bool) -> Bounds {
        let full = Bounds::full(of.start.width(), is_signed);
        let Some(step) = of.step.as_constant() else { return full };
        let counted = self.bounds(graph, &of.start, is_signed).stretched(step, trip.most).fit(full);
        let lagging = trip.lagging.as_ref().filter(|_| step == trip.step);
        let alongside = lagging.and_then(|it| Some(it.bounds.shifted(of.start.above(&it.start)?).fit(full)));
        counted.meet(alongside.unwrap_or(full))
    }

    /// Whether `left` stands in `predicate` to `right` in every turn.
    pub fn always(&mut self, graph: &Graph, trip: &Trip, predicate: IntPredicate, sides: [&Recurrence; 2]) -> bool {
        let [left, right] = sides;
        let passes = trip.lagging.as_ref().and_then(|lagging| lagging.passes.as_ref());
        let repeats_test = |predicate, moving: &Recurrence, fixed: &Recurrence| {
            moving.step.as_constant() == Some(trip.step)
                && fixed.is_invariant()
                && passes.is_some_and(|test| test.implies(&Relation::new(predicate, &moving.start, &fixed.start)))
        };
        let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
        let [lefts, rights] = sides.map(|side| self.range(graph, trip, side, predicate.is_signed() || is_equality));
        lefts.always(predicate, rights)
            || repeats_test(predicate, left, right)
            || repeats_test(predicate.swapped(), right, left)
    }
}

fn is_upper_bound(predicate: IntPredicate) -> bool {
    matches!(predicate, IntPredicate::Slt | IntPredicate::Sle | IntPredicate::Ult | IntPredicate::Ule)
}
