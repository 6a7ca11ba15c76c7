//! Each target's `va_list`, byte for byte. Clang expands `va_arg` in line, so the program itself takes the list apart.
//!
//! The layouts are those of the AAPCS, the AAPCS64 and the System V ABI for x86-64. The last two pass the first
//! arguments in registers, which a variadic function saves in an area that its list points to.

use std::ops::Range;

use super::Stop;
use super::memory::Memory;
use crate::ir::{Architecture, Graph, Param, Passing, Type, TypeKind, Types, print, truncate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// A pointer to 4-byte words.
    Arm,
    /// A pointer to 8-byte words.
    AppleArm64,
    /// `{ i32 gp_offset, i32 fp_offset, ptr overflow_arg_area, ptr reg_save_area }`
    X86_64,
    /// `{ ptr stack, ptr gr_top, ptr vr_top, i32 gr_offs, i32 vr_offs }`
    AArch64,
    Unknown,
}

/// The two kinds of register, which index the pairs below.
const GENERAL: usize = 0;
const VECTOR: usize = 1;
const REGISTER_BYTES: [u64; 2] = [8, 16];

impl Convention {
    pub fn of(graph: &Graph) -> Convention {
        let names = |word: &str| graph.triple().is_some_and(|triple| triple.contains(word));
        match (graph.architecture(), graph.types().pointer_bytes()) {
            _ if ["windows", "win32", "mingw", "cygwin", "uefi"].into_iter().any(names) => Convention::Unknown,
            (Architecture::Arm, 4) if graph.triple().is_none() || names("eabi") => Convention::Arm,
            (Architecture::X86_64, 8) => Convention::X86_64,
            (Architecture::AArch64, 8) if graph.is_for_apple() => Convention::AppleArm64,
            (Architecture::AArch64, 8) => Convention::AArch64,
            _ => Convention::Unknown,
        }
    }

    /// The size of a `va_list`.
    pub fn list_bytes(self) -> Result<u64, &'static str> {
        match self {
            Convention::Arm => Ok(4),
            Convention::AppleArm64 => Ok(8),
            Convention::X86_64 => Ok(24),
            Convention::AArch64 => Ok(32),
            Convention::Unknown => {
                Err("the `va_list` of this target is not supported, only those of ARM, x86-64 System V and AArch64")
            }
        }
    }

    /// The size of the save area for each kind of register.
    fn saved_bytes(self) -> [u64; 2] {
        match self {
            Convention::X86_64 => [48, 128],
            Convention::AArch64 => [64, 128],
            _ => [0, 0],
        }
    }

    fn word(self) -> u64 {
        if self == Convention::Arm { 4 } else { 8 }
    }
}

/// Where the next argument is.
#[derive(Clone, Copy)]
pub struct VaList {
    convention: Convention,
    stack: u64,
    /// For each kind of register, the address of the next one that was saved, and the end of their area.
    next: [u64; 2],
    ends: [u64; 2],
}

impl VaList {
    /// The list that a function such as `vprintf` got as `argument`. ARM passes it as an `i32`, the others as a `ptr`.
    pub fn from_argument(convention: Convention, memory: &Memory, argument: u64) -> Result<VaList, Stop> {
        convention.list_bytes().map_err(Stop::unsupported)?;
        let field = |offset: u64, size| memory.load(argument.wrapping_add(offset), size);
        let (stack, next, ends) = match convention {
            Convention::X86_64 => {
                let (area, [general, vector]) = (field(16, 8)?, convention.saved_bytes());
                let in_area = |offsets: [u64; 2]| offsets.map(|offset| area.wrapping_add(offset));
                (field(8, 8)?, in_area([field(0, 4)?, field(4, 4)?]), in_area([general, general + vector]))
            }
            Convention::AArch64 => {
                let (ends, offsets) = ([field(8, 8)?, field(16, 8)?], [field(24, 4)?, field(28, 4)?]);
                let next = [GENERAL, VECTOR].map(|kind| ends[kind].wrapping_add(offsets[kind] as i32 as u64));
                (field(0, 8)?, next, ends)
            }
            _ => (argument, [0; 2], [0; 2]),
        };
        Ok(VaList { convention, stack, next, ends })
    }

    /// `va_arg`, for an `i32`, `i64`, `double` or `ptr`.
    pub fn next(&mut self, memory: &Memory, ty: Type) -> Result<u64, Stop> {
        let size = match ty {
            Type::PTR => self.convention.word(),
            _ => ty.int_bits().map_or(8, |bits| bits.div_ceil(8).into()),
        };
        let kind = if ty.is_float() { VECTOR } else { GENERAL };
        let address = self.take_registers(kind, 1).unwrap_or_else(|| self.take_stack(size, size));
        memory.load(address, size as usize)
    }

    /// An argument that does not fit in the registers that are left uses them up.
    fn take_registers(&mut self, kind: usize, count: u64) -> Option<u64> {
        let first = self.next[kind];
        let after = first.saturating_add(count.saturating_mul(REGISTER_BYTES[kind]));
        self.next[kind] = after.min(self.ends[kind]);
        (after <= self.ends[kind]).then_some(first)
    }

    fn take_stack(&mut self, size: u64, align: u64) -> u64 {
        let word = self.convention.word();
        let most = if self.convention == Convention::X86_64 { u64::MAX } else { 2 * word };
        let address = self.stack.checked_next_multiple_of(align.clamp(word, most)).unwrap_or(0);
        self.stack = address.wrapping_add(size.next_multiple_of(word));
        address
    }

    /// Finds room for an argument, and returns the address of each of the equal pieces that it is cut into.
    fn take(&mut self, graph: &Graph, param: Param) -> Result<Vec<u64>, Stop> {
        let types = graph.types();
        match (param.passing, self.convention) {
            (Passing::ByVal { ty, align }, _) => return Ok(vec![self.take_stack(types.size(ty), align)]),
            // It has a register of its own, x8.
            (Passing::StructReturn(_), Convention::AArch64) => return Ok(Vec::new()),
            (_, Convention::X86_64 | Convention::AArch64) => {
                let refusal = || format!("passing {} to a variadic function", print::ty(graph, param.ty));
                let (kind, count) = (self.classify(types, param.ty))
                    .ok_or_else(|| Stop::unsupported(format_args!("{} is not supported on this target", refusal())))?;
                if let Some(first) = self.take_registers(kind, count) {
                    return Ok((0..count).map(|index| first + index * REGISTER_BYTES[kind]).collect());
                }
            }
            _ => {}
        }
        Ok(vec![self.take_stack(types.size(param.ty), types.align(param.ty))])
    }

    /// The kind and number of the registers that hold a `ty`. Clang turns every C type into one of these.
    fn classify(&self, types: &Types, ty: Type) -> Option<(usize, u64)> {
        let (piece, count) = match *types.kind(ty) {
            TypeKind::Array { element, length } if self.convention == Convention::AArch64 => (element, length),
            _ => (ty, 1),
        };
        let is_vector = types.lanes(piece).is_some() && matches!(types.size(piece), 8 | 16);
        if piece.is_float() || is_vector {
            Some((VECTOR, count))
        } else {
            piece.is_scalar().then_some((GENERAL, count))
        }
    }

    fn store(&self, memory: &mut Memory, address: u64) -> Result<(), Stop> {
        let area = self.ends[GENERAL] - self.convention.saved_bytes()[GENERAL];
        let below_end = |kind: usize| truncate(self.next[kind].wrapping_sub(self.ends[kind]), 32);
        let fields: &[(u64, usize, u64)] = match self.convention {
            Convention::X86_64 => &[
                (0, 4, self.next[GENERAL] - area),
                (4, 4, self.next[VECTOR] - area),
                (8, 8, self.stack),
                (16, 8, area),
            ],
            Convention::AArch64 => &[
                (0, 8, self.stack),
                (8, 8, self.ends[GENERAL]),
                (16, 8, self.ends[VECTOR]),
                (24, 4, below_end(GENERAL)),
                (28, 4, below_end(VECTOR)),
            ],
            _ => &[(0, self.convention.word() as usize, self.stack)],
        };
        fields.iter().try_for_each(|&(offset, size, value)| memory.store(address + offset, size, value))
    }
}

/// An argument as it would lie in memory. For a `byval` pointer, that is what it points at.
pub struct Passed {
    pub param: Param,
    pub bytes: Vec<u8>,
}

/// Puts `extras` on the stack, and returns the address of the list that `va_start` is to give, and the unused bytes
/// after the last of them.
pub fn push(
    graph: &Graph,
    convention: Convention,
    memory: &mut Memory,
    named: &[Param],
    extras: &[Passed],
) -> Result<(u64, Range<u64>), Stop> {
    let [general, vector] = convention.saved_bytes();
    let most_align = |passed: &Passed| match passed.param.passing {
        Passing::ByVal { align, .. } => align.max(16),
        _ => 16,
    };
    let room = extras.iter().map(|passed| passed.bytes.len() as u64 + 2 * most_align(passed)).sum::<u64>() + 16;
    let stack = memory.push(room, 16)?;
    let area = memory.push(general + vector, 16)?;
    let mut list = VaList { convention, stack, next: [area, area + general], ends: [area + general, stack] };
    // Of the named arguments, only the registers that they use up matter.
    named.iter().try_for_each(|&param| list.take(graph, param).map(drop))?;
    list.stack = stack;
    let address = memory.push(convention.list_bytes().map_err(Stop::unsupported)?, 8)?;
    list.store(memory, address)?;
    for Passed { param, bytes } in extras.iter().filter(|passed| !passed.bytes.is_empty()) {
        let places = list.take(graph, *param)?;
        for (&place, piece) in places.iter().zip(bytes.chunks(bytes.len() / places.len().max(1))) {
            memory.write(place, piece.len() as u64)?.copy_from_slice(piece);
        }
    }
    Ok((address, list.stack..stack + room))
}
