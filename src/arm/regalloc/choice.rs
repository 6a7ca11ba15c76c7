//! Which register a candidate should have: the one that saves most copies, else the first that is free, else the one
//! whose holders weigh least.

use smallvec::SmallVec;

use super::registers::Occupant;
use super::weight::{Weight, traffic};
use super::{Allocator, Candidate};
use crate::arm::abi;
use crate::arm::coalesce::sides;
use crate::ir::{Graph, NodeId, Op, Register};

/// A register is not worth taking from more variables than this.
const MOST_VICTIMS: usize = 10;
/// What has been evicted this often evicts no others, so that chains of evictions stay short.
const MOST_EVICTIONS: u32 = 4;
/// A push, a pop and the first computation cost as much as computing a constant this many times.
const COST_OF_SAVING: f32 = 3.0;

type Victims = SmallVec<[usize; 2]>;
type Eviction = (Register, Victims);
type Obstacle = (Register, usize);

impl Allocator {
    fn may_hold(&self, candidate: &Candidate, register: Register) -> bool {
        !(candidate.crosses_call && abi::is_caller_saved(register)
            || register == abi::SCRATCH && self.frame_room < 0
            || register == abi::FRAME_POINTER && self.has_frame_pointer)
    }

    fn choices(&self, graph: &Graph, candidate: &Candidate) -> impl Iterator<Item = Register> {
        abi::allocatable(graph.ty(candidate.variable)).filter(move |&register| self.may_hold(candidate, register))
    }

    /// A free register that holds a variable which `candidate` is copied to or from, with that variable.
    pub(super) fn best_hint(&self, graph: &Graph, candidate: &Candidate) -> Option<(Register, NodeId)> {
        let mut hints: SmallVec<[(Register, NodeId, f32); 4]> = SmallVec::new();
        for mention in &candidate.mentions {
            let copy = self.line.node(mention.point);
            let partner = (graph.op(copy) == Op::Copy).then(|| sides(graph, copy)[usize::from(mention.reads)]);
            let Some((partner, register)) = partner.and_then(|it| Some((it, graph.register(it)?))) else { continue };
            let frequency = self.line.frequencies[mention.block()];
            match hints.iter_mut().find(|hint| hint.0 == register) {
                Some(hint) => hint.2 += frequency,
                None => hints.push((register, partner, frequency)),
            }
        }
        hints.sort_by(|one, other| other.2.total_cmp(&one.2));
        let is_usable = |register: Register| {
            self.choices(graph, candidate).any(|it| it == register)
                && self.registers.is_free(register, &candidate.ranges)
        };
        hints.into_iter().map(|(register, partner, _)| (register, partner)).find(|hint| is_usable(hint.0))
    }

    pub(super) fn first_free(&self, graph: &Graph, candidate: &Candidate) -> Option<Register> {
        self.choices(graph, candidate).find(|&register| self.registers.is_free(register, &candidate.ranges))
    }

    /// The first use of a callee-saved register costs a push and a pop, which a constant with few uses does not repay.
    pub(super) fn is_not_worth_saving(&self, candidate: &Candidate, register: Register) -> bool {
        let first_computation = if candidate.home.is_some() { 1.0 } else { 0.0 };
        candidate.is_invariant
            && candidate.weight < Weight::Short
            && !abi::is_caller_saved(register)
            && self.registers.is_unused(register)
            && traffic(&self.line, &candidate.mentions) + first_computation <= COST_OF_SAVING
    }

    /// The register whose holders weigh least, with those. If there is none, the lightest holder that stands in the way.
    pub(super) fn cheapest_eviction(&self, graph: &Graph, candidate: &Candidate) -> Result<Eviction, Option<Obstacle>> {
        if candidate.times_evicted >= MOST_EVICTIONS && candidate.weight < Weight::Short {
            return Err(None);
        }
        let weight = |&holder: &usize| self.candidates[holder].weight.number().unwrap_or(u64::MAX);
        let cost = |victims: &Victims| victims.iter().map(weight).fold(0, u64::saturating_add);
        let (mut best, mut obstacle): (Option<Eviction>, Option<Obstacle>) = (None, None);
        for register in self.choices(graph, candidate) {
            match self.victims(candidate, register) {
                Ok(victims) if best.as_ref().is_none_or(|best| cost(&victims) < cost(&best.1)) => {
                    best = Some((register, victims))
                }
                Err(Some(holder)) if obstacle.is_none_or(|other| weight(&holder) < weight(&other.1)) => {
                    obstacle = Some((register, holder))
                }
                _ => {}
            }
        }
        best.ok_or(obstacle)
    }

    /// Those that hold `register`, if they are few and each is lighter than `candidate`; or else any that is not.
    fn victims(&self, candidate: &Candidate, register: Register) -> Result<Victims, Option<usize>> {
        let mut victims = Victims::new();
        for occupant in self.registers.occupants(register, &candidate.ranges) {
            let Occupant::Candidate(other) = occupant else { return Err(None) };
            if victims.contains(&other) {
                continue;
            }
            let holder = &self.candidates[other];
            if holder.weight >= candidate.weight || self.is_as_busy(holder, candidate) {
                return Err(Some(other));
            }
            victims.push(other);
            if victims.len() > MOST_VICTIMS {
                return Err(None);
            }
        }
        Ok(victims)
    }

    /// A long interval may be light and yet be used as often as a piece, within that piece. Evicting it would only
    /// split it too.
    fn is_as_busy(&self, holder: &Candidate, piece: &Candidate) -> bool {
        if piece.home.is_none() || piece.weight >= Weight::Short || holder.is_invariant && !piece.is_invariant {
            return false;
        }
        let (start, end) = (piece.ranges[0].start, piece.ranges[piece.ranges.len() - 1].end);
        let [first, last] = [start, end].map(|point| holder.mentions.partition_point(|it| it.point < point));
        let within = &holder.mentions[first..last.min(first + 2 * piece.mentions.len())];
        traffic(&self.line, within) >= traffic(&self.line, &piece.mentions)
    }
}
