//! How the IR's types map to the runs of words, floats and doubles that the AAPCS places.
//!
//! The front end has done half the work. A C struct reaches the IR as an array of integers, as `byval`, or, if it is
//! *homogeneous* (one to four floats, doubles or vectors, all alike), as itself. Any other struct or array is passed
//! as LLVM passes it: each member as an argument of its own.

use std::ops::Range;

use super::aggregates::layout;
use crate::arm::abi::{self, Arguments, Location, Run};
use crate::arm::refusal;
use crate::ir::{Graph, NodeId, Param, Passing, Register, Type, TypeKind, Types, print};
use crate::source::Diagnostic;

const MOST_HOMOGENEOUS_MEMBERS: usize = 4;

/// All arguments of a call together, so that no offset overflows.
const MOST_STACK_BYTES: u64 = 1 << 30;

/// Where everything goes in one call. Caller and callee work it out alike.
pub struct Plan {
    pub arguments: Vec<Placed>,
    pub result: Returned,
    /// What is left after the last argument.
    pub rest: Arguments,
}

pub enum Placed {
    /// The parts of each member of a value.
    Parts(Vec<Member>),
    /// A `byval` copy of `size` bytes, whose first words may be in registers.
    Copy { size: u32, registers: Vec<Register>, stack: Range<u32> },
}

pub enum Returned {
    Parts(Vec<Member>),
    /// Too much for the registers: the caller passes an address for it in r0, before all arguments.
    InMemory,
}

/// A scalar or vector, which travels as a `unit` in each of `locations`.
pub struct Member {
    pub ty: Type,
    pub unit: Type,
    pub locations: Vec<Location>,
}

/// A variadic function follows the base standard, which knows no VFP: even its named floats go in core registers.
pub fn plan(
    graph: &Graph,
    node: NodeId,
    params: &[Param],
    result: Type,
    is_variadic: bool,
) -> Result<Plan, Diagnostic> {
    let planner = Planner { graph, node, is_variadic };
    let (result, mut rest) = (planner.result(result)?, Arguments::default());
    if let Returned::InMemory = result {
        rest.place(Type::PTR);
    }
    let arguments = params.iter().map(|&param| planner.argument(param, &mut rest)).collect::<Result<_, _>>()?;
    Ok(Plan { arguments, result, rest })
}

struct Planner<'g> {
    graph: &'g Graph,
    node: NodeId,
    is_variadic: bool,
}

impl Planner<'_> {
    fn argument(&self, param: Param, convention: &mut Arguments) -> Result<Placed, Diagnostic> {
        let types = self.graph.types();
        if let Passing::ByVal { ty, align } = param.passing {
            if types.size(ty).saturating_add(convention.stack_bytes.into()) > MOST_STACK_BYTES {
                return Err(refusal(self.graph, self.node, "passing over 1 GiB by value"));
            }
            if align > abi::STACK_ALIGNMENT.into() {
                return Err(refusal(self.graph, self.node, "a `byval` argument that is aligned to over 8 bytes"));
            }
            let size = types.size(ty) as u32;
            let run = Run { unit: Type::I32, count: size.div_ceil(4).max(1), align: align.max(4) as u32 };
            let (registers, stack) = convention.deal(run);
            return Ok(Placed::Copy { size, registers, stack });
        }

        let members = self.runs(param.ty)?;
        let is_homogeneous = members.len() <= MOST_HOMOGENEOUS_MEMBERS
            && members.iter().all(|&(ty, run)| {
                let (first_type, first_run) = members[0];
                run.unit.is_float() && run == first_run && ty.is_float() == first_type.is_float()
            });
        let locations = match members.first() {
            Some(&(_, first)) if is_homogeneous || is_integer_array(types, param.ty) => {
                convention.place_run(Run { count: first.count * members.len() as u32, ..first })
            }
            _ => members.iter().flat_map(|&(_, run)| convention.place_run(run)).collect(),
        };
        Ok(Placed::Parts(share_out(&members, locations)))
    }

    fn result(&self, ty: Type) -> Result<Returned, Diagnostic> {
        let members = self.runs(ty)?;
        let mut convention = Arguments::default();
        // Among results, LLVM does not move an i64 up to an even register.
        let place =
            |&(ty, run): &(Type, Run)| convention.place_run(if ty.is_int() { Run { align: 4, ..run } } else { run });
        let locations: Vec<Location> = members.iter().flat_map(place).collect();
        let Some(registers) = locations.iter().map(|it| it.register()).collect::<Option<Vec<_>>>() else {
            return Ok(Returned::InMemory);
        };
        // A call node names no registers for its results, so they must be those that their types imply.
        let units = members.iter().flat_map(|(_, run)| std::iter::repeat_n(run.unit, run.count as usize));
        if abi::result_registers(units) != Some(registers) {
            let what = format!("returning {}, whose members would skip a register", print::ty(self.graph, ty));
            return Err(refusal(self.graph, self.node, what));
        }
        Ok(Returned::Parts(share_out(&members, locations)))
    }

    /// Each member of `ty`, with the run that it would be as an argument of its own.
    fn runs(&self, ty: Type) -> Result<Vec<(Type, Run)>, Diagnostic> {
        let types = self.graph.types();
        let run = |(ty, _): (Type, u64)| {
            let bytes = match ty.int_bits() {
                Some(bits) => 4 * bits.div_ceil(32),
                None if ty == Type::PTR => 4,
                None if ty.is_float() || is_containerised(types, ty) => types.bits(ty) as u32 / 8,
                None => {
                    let what = format!("passing or returning {}", print::ty(self.graph, ty));
                    return Err(refusal(self.graph, self.node, what).help("the AAPCS has vectors of 64 and 128 bits"));
                }
            };
            let (unit, unit_bytes) = match ty {
                Type::PTR => (Type::PTR, 4),
                _ if ty.is_int() || self.is_variadic => (Type::I32, 4),
                Type::FLOAT => (Type::FLOAT, 4),
                _ => (Type::DOUBLE, 8),
            };
            Ok((ty, Run { unit, count: bytes / unit_bytes, align: bytes }))
        };
        layout(self.graph, self.node, ty)?.into_iter().map(run).collect()
    }
}

fn is_integer_array(types: &Types, ty: Type) -> bool {
    matches!(types.kind(ty), TypeKind::Array { element, .. } if element.is_int())
}

/// Whether `ty` is a vector that exactly fills one d register or two.
fn is_containerised(types: &Types, ty: Type) -> bool {
    let lane = types.lane(ty);
    matches!(types.bits(ty), 64 | 128) && lane != Type::PTR && types.bits(lane) >= 8
}

fn share_out(members: &[(Type, Run)], locations: Vec<Location>) -> Vec<Member> {
    let mut locations = locations.into_iter();
    let member = |&(ty, Run { unit, count, .. }): &(Type, Run)| Member {
        ty,
        unit,
        locations: locations.by_ref().take(count as usize).collect(),
    };
    members.iter().map(member).collect()
}

/// Which rule of the standard put an argument where it is, in words that follow its name.
pub fn rule(placed: &Placed) -> &'static str {
    let Placed::Parts(members) = placed else { return "is a copy, made of words" };
    match members[..] {
        [] => "is empty, and takes no room",
        [Member { ty, unit: Type::I32, .. }] if !ty.is_int() => "travels as words, since the function is variadic",
        [Member { ty, .. }] if ty.is_int() => "is two words, which start at an even register or offset",
        [_] => "travels as the doubles that have its bits",
        _ if members.iter().all(|member| member.unit == members[0].unit && member.unit.is_float()) => {
            "has only floating-point members, which travel in VFP registers while there is room"
        }
        _ => "travels member by member",
    }
}
