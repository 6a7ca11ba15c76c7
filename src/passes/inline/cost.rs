//! Which calls to inline. A call is worth it if its callee is no larger than what the call is allowed: a base, and a
//! bonus for each sign that inlining will pay. All sizes are roughly in instructions.

use super::Site;
use super::callee::{Callee, size_of};
use crate::ir::{Const, Flags, Graph, Map, NodeId, Op, Passing, Reason, Value, because};
use crate::passes::options::{PassOption, Settings};

pub const THRESHOLD: PassOption =
    PassOption::count("threshold", BASE, 1_000_000, "The size that any callee may have; the bonuses scale with it");
pub const GROWTH: PassOption =
    PassOption::count("growth", 1200, 5000, "How much a caller may grow by, beyond its own size");

/// The default threshold, which the bonuses are given for.
const BASE: usize = 30;
/// A constant lets some of the copy fold.
const CONSTANT_BONUS: usize = 20;
/// The address of a known object tells alias analysis what the copy touches, and may free an `alloca`.
const ADDRESS_BONUS: usize = 40;
const MOST_ARGUMENT_BONUS: usize = 160;
/// For a call that runs often: in a loop, or in a recursive function.
const LOOP_BONUS: usize = 250;
const RECURSION_BONUS: usize = 50;
/// For the last call of a function that `globaldce` can then erase.
const LAST_CALL_BONUS: usize = 300;
/// That bonus is at most this many times the caller's size. Else each of a chain of small callers would copy all below it.
const LAST_CALL_FACTOR: usize = 10;
const MOST_ALLOWED: usize = BASE + MOST_ARGUMENT_BONUS + LOOP_BONUS + LAST_CALL_BONUS;
/// A recursive callee leaves a call behind, so only a small one is worth copying.
const MOST_RECURSIVE_SIZE: usize = 60;

/// The further growth that `alwaysinline` can force.
const FORCED_GROWTH: usize = 20_000;
/// The bytes that a caller's frame may grow by; fewer if the stack can hold many of its frames.
const FRAME_GROWTH: u64 = 2048;
const RECURSIVE_FRAME_GROWTH: u64 = 64;

/// The function that calls are inlined into, and what is left of its budgets.
pub struct Caller {
    function: NodeId,
    size: usize,
    threshold: usize,
    /// No larger callee is inlined, unless it must be.
    most_allowed: usize,
    is_recursive: bool,
    setjmp: Option<NodeId>,
    room: usize,
    forced_room: usize,
    frame_room: u64,
    callees: Map<NodeId, Result<Callee, Reason>>,
}

impl Caller {
    pub fn new(graph: &Graph, function: NodeId, is_in_cycle: bool, settings: Settings) -> Caller {
        let calls = || graph.body(function).filter(|&node| graph.op(node) == Op::Call);
        let is_recursive = is_in_cycle || calls().any(|call| graph.callee(call) == Some(function));
        let may_recurse = is_recursive || calls().any(|call| graph.callee(call).is_none());
        let size = graph.body(function).count();
        let (threshold, growth) = (settings.count(&THRESHOLD), settings.count(&GROWTH));
        Caller {
            function,
            size,
            threshold,
            // The last call of a function costs no growth, so a high threshold needs this other bound.
            most_allowed: (MOST_ALLOWED * threshold / BASE).min(MOST_ALLOWED.max(growth)),
            is_recursive,
            setjmp: calls().find(|&call| graph.returns_twice(call)),
            room: growth + size,
            forced_room: FORCED_GROWTH,
            frame_room: if may_recurse { RECURSIVE_FRAME_GROWTH } else { FRAME_GROWTH },
            callees: Map::default(),
        }
    }

    /// Forgets the caller's own size, for when it is its own callee.
    pub fn has_grown(&mut self) {
        self.callees.remove(&self.function);
    }

    /// Why `site` is to be inlined, or why not. If it is, it has been paid for.
    pub fn weigh(&mut self, graph: &Graph, site: Site) -> Result<Reason, Reason> {
        let Site { call, callee, .. } = site;
        if let Some(setjmp) = self.setjmp {
            return Err(because!("{} is not inlined: {} can return twice, as `setjmp` does", call, setjmp));
        }
        let is_forced = graph.flags(callee).contains(Flags::ALWAYS_INLINE);
        let limit = if is_forced { FORCED_GROWTH } else { self.most_allowed };
        let surveyed = self.callees.entry(callee).or_insert_with(|| Callee::survey(graph, callee, limit));
        let &Callee { size, frame_bytes, calls_itself } = surveyed.as_ref().map_err(Reason::clone)?;
        let passes_copy = graph.signature(call).params.iter().any(|it| matches!(it.passing, Passing::ByVal { .. }));
        if !graph.call_agrees(call, callee) || passes_copy {
            return Err(because!("{} is not inlined: it does not pass what {} takes", call, callee));
        }
        if callee == self.function && frame_bytes > 0 {
            return Err(because!("{} is not inlined into itself: it has locals in memory", callee));
        } else if calls_itself {
            self.check_recursion(site, size)?;
        } else if is_forced && size <= self.forced_room {
            self.forced_room -= size;
            return Ok(because!("{} is inlined, since it is marked `alwaysinline`", callee));
        }
        if size > limit {
            return Err(because!("{} is not inlined: its size is over {}, which no call is allowed", callee, limit));
        }
        if frame_bytes > self.frame_room {
            return Err(because!(
                "{} is not inlined: its locals take {} bytes, and the frame of {} may grow by only {}",
                callee,
                frame_bytes,
                self.function,
                self.frame_room
            ));
        }
        let is_last = graph.flags(callee) & (Flags::INTERNAL | Flags::KEPT) == Flags::INTERNAL
            && graph.has_one_use(callee)
            && !calls_itself;
        let reason = self.compare_with_allowance(graph, site, size, is_last)?;
        // The copy takes the place of the call and the return; or of the whole callee.
        let growth = if is_last { 0 } else { size.saturating_sub(size_of(graph, call) + 1) };
        if growth > self.room {
            return Err(because!(
                "{} is not inlined: it would add {} to the size of {}, whose budget for growth has {} left",
                callee,
                growth,
                self.function,
                self.room
            ));
        }
        self.room -= growth;
        self.frame_room -= frame_bytes;
        Ok(reason)
    }

    fn check_recursion(&self, Site { callee, loop_depth, copied_from, .. }: Site, size: usize) -> Result<(), Reason> {
        if callee != self.function && (loop_depth == 0 || copied_from == Some(callee)) {
            return Err(because!("{} is not inlined: it calls itself, so a call would remain", callee));
        }
        if size > MOST_RECURSIVE_SIZE {
            let limit = MOST_RECURSIVE_SIZE;
            return Err(because!("{} is not inlined: it calls itself, and its size is over {}", callee, limit));
        }
        Ok(())
    }

    fn compare_with_allowance(&self, graph: &Graph, site: Site, size: usize, is_last: bool) -> Result<Reason, Reason> {
        let for_arguments = argument_bonus(graph, site);
        let (for_place, place) = match (site.loop_depth, self.is_recursive) {
            (1.., _) => (LOOP_BONUS, "a call in a loop"),
            (0, true) => (RECURSION_BONUS, "a recursive caller"),
            (0, false) => (0, "a call in no loop"),
        };
        let for_last = if is_last { LAST_CALL_BONUS.min(LAST_CALL_FACTOR * self.size) } else { 0 };
        let [for_arguments, for_place, for_last] =
            [for_arguments, for_place, for_last].map(|bonus| bonus * self.threshold / BASE);
        let allowed = self.threshold + for_arguments + for_place + for_last;
        let (verdict, relation) = if size <= allowed { ("inlined", "within") } else { ("not inlined", "over") };
        let mut reason = because!(
            "{} is {}: its size, {}, is {} the {} allowed ({}, +{} for constant arguments, +{} for {})",
            site.callee,
            verdict,
            size,
            relation,
            allowed,
            self.threshold,
            for_arguments,
            for_place,
            place
        );
        if is_last {
            reason.template = "{} is {}: its size, {}, is {} the {} allowed ({}, +{} for constant arguments, +{} for \
                {}, +{} for the last call of an internal function)";
            reason.mentions.push(for_last.into());
        }
        if size <= allowed { Ok(reason) } else { Err(reason) }
    }
}

fn argument_bonus(graph: &Graph, Site { call, callee, .. }: Site) -> usize {
    let bonus = |value: Value| match value {
        Value::Const(Const::Address { .. }) => ADDRESS_BONUS,
        Value::Const(_) => CONSTANT_BONUS,
        Value::Node(node) => {
            let base = if graph.op(node) == Op::GetElementPtr { graph.input(node, 0) } else { value };
            let is_object = |it: NodeId| matches!(graph.op(it), Op::Global | Op::Function | Op::Alloca);
            if base.node().is_none_or(is_object) { ADDRESS_BONUS } else { 0 }
        }
        _ => 0,
    };
    let used = graph.inputs(call).skip(1).zip(graph.arguments(callee)).filter(|&(_, it)| graph.is_used(it));
    used.map(|(value, _)| bonus(value)).sum::<usize>().min(MOST_ARGUMENT_BONUS)
}
