//! The inner loop for ARM instructions, each with the meaning that the ARM Architecture Reference Manual gives it.

use std::cmp::Ordering;

use super::instruction::Instruction;
use super::registers::{Cell, FIRST_DOUBLE, RegisterSet, SP, bits};
use crate::interp::Stop;
use crate::interp::ir::Machine;
use crate::interp::memory::Memory;
use crate::ir::{Intrinsic, Op, Routine, Type, eval};

/// Why the loop has ended.
pub enum Leap {
    /// The next step is not for this loop.
    None,
    Call(u32),
    TailCall(u32),
    Routine(Routine),
    Return {
        address: u32,
        results: RegisterSet,
    },
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn execute<const ONE_STEP: bool>(&mut self) -> Result<Leap, Stop> {
        let (code, memory) = (&self.frame.code.arm, &mut self.memory);
        let (instructions, slots) = (code.instructions.as_slice(), &mut self.slots[self.frame.base as usize..]);
        // Copies that can stay in the host's registers. They are put back however the loop ends.
        let (mut next, mut fuel, mut executed) = (self.frame.next, self.fuel, self.executed);

        let leap = loop {
            if fuel == 0 {
                break Ok(Leap::None);
            }
            let it = &instructions[next as usize];
            (next, fuel, executed) = (next + 1, fuel - 1, executed + u64::from(it.cost));

            macro_rules! word {
                ($operand:ident) => {
                    slots[it.$operand.slot()] as u32
                };
            }
            macro_rules! second {
                () => {
                    (word!(right) << it.shift).wrapping_add(it.immediate)
                };
            }
            macro_rules! address {
                () => {
                    u64::from(word!(left).wrapping_add(second!()))
                };
            }
            macro_rules! passes {
                () => {
                    it.passes >> (word!(third) & 0b1111) & 1 != 0
                };
            }
            macro_rules! set {
                ($word:expr) => {{
                    let word: u32 = $word;
                    slots[it.to.slot()] = word.into()
                }};
            }
            macro_rules! attempt {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(stop) => break Err(stop),
                    }
                };
            }

            match it.op {
                Op::Copy => set!(second!()),
                Op::ArmMvn => set!(!second!()),
                Op::ArmMovIf => set!(if passes!() { second!() } else { word!(left) }),
                Op::ArmAdd => set!(word!(left).wrapping_add(second!())),
                Op::ArmSub => set!(word!(left).wrapping_sub(second!())),
                Op::ArmRsb => set!(second!().wrapping_sub(word!(left))),
                Op::ArmAdc => set!(add_with_carry(word!(left), second!(), word!(third) & CARRY != 0).0),
                Op::ArmSbc => set!(add_with_carry(word!(left), !second!(), word!(third) & CARRY != 0).0),
                Op::ArmCmp => set!(add_with_carry(word!(left), !second!(), true).1),
                Op::ArmCmn => set!(add_with_carry(word!(left), second!(), false).1),
                Op::ArmSbcs => set!(add_with_carry(word!(left), !second!(), word!(third) & CARRY != 0).1),
                // These two give only the flags here. C and V, which nothing reads after them, come out clear.
                Op::ArmTst => set!(add_with_carry(word!(left) & second!(), 0, false).1),
                Op::ArmOrrs => set!(add_with_carry(word!(left) | second!(), 0, false).1),
                Op::ArmAnd => set!(word!(left) & second!()),
                Op::ArmBic => set!(word!(left) & !second!()),
                Op::ArmOrr => set!(word!(left) | second!()),
                Op::ArmEor => set!(word!(left) ^ second!()),
                Op::ArmLsl => set!(word!(left).unbounded_shl(second!() & 0xff)),
                Op::ArmLsr => set!(word!(left).unbounded_shr(second!() & 0xff)),
                Op::ArmAsr => set!((word!(left) as i32).unbounded_shr(second!() & 0xff) as u32),
                Op::ArmRor => set!(word!(left).rotate_right(second!())),
                Op::ArmClz => set!(word!(left).leading_zeros()),
                Op::ArmRbit => set!(word!(left).reverse_bits()),
                Op::ArmRev => set!(word!(left).swap_bytes()),
                Op::ArmSxtb => set!(word!(left) as i8 as u32),
                Op::ArmSxth => set!(word!(left) as i16 as u32),
                Op::ArmUxth => set!(word!(left) & 0xffff),
                // The field starts at bit `shift`, and is `immediate` bits wide.
                Op::ArmUbfx => set!(word!(left) >> it.shift << (32 - it.immediate) >> (32 - it.immediate)),
                Op::ArmSbfx => {
                    set!(((word!(left) >> it.shift << (32 - it.immediate)) as i32 >> (32 - it.immediate)) as u32)
                }
                Op::ArmMul => set!(word!(left).wrapping_mul(word!(right))),
                Op::ArmMla => set!(word!(third).wrapping_add(word!(left).wrapping_mul(word!(right)))),
                Op::ArmMls => set!(word!(third).wrapping_sub(word!(left).wrapping_mul(word!(right)))),
                Op::ArmUmull => split(slots, it, u64::from(word!(left)) * u64::from(word!(right))),
                Op::ArmSmull => split(slots, it, signed_product(word!(left), word!(right))),
                Op::ArmUmlal => accumulate(slots, it, u64::from(word!(left)) * u64::from(word!(right))),
                Op::ArmSmlal => accumulate(slots, it, signed_product(word!(left), word!(right))),
                Op::ArmSmmul | Op::ArmSmmla => {
                    set!(word!(third).wrapping_add((signed_product(word!(left), word!(right)) >> 32) as u32))
                }
                // Dividing by zero gives zero, and does not trap.
                Op::ArmSdiv if word!(right) == 0 => set!(0),
                Op::ArmSdiv => set!((word!(left) as i32).wrapping_div(word!(right) as i32) as u32),
                Op::ArmUdiv => set!(word!(left).checked_div(word!(right)).unwrap_or(0)),

                Op::ArmLdr => set!(attempt!(memory.load(address!(), 4)) as u32),
                Op::ArmLdrh => set!(attempt!(memory.load(address!(), 2)) as u32),
                Op::ArmLdrb => set!(attempt!(memory.load(address!(), 1)) as u32),
                Op::ArmLdrsh => set!(attempt!(memory.load(address!(), 2)) as i16 as u32),
                Op::ArmLdrsb => set!(attempt!(memory.load(address!(), 1)) as i8 as u32),
                Op::ArmStr => attempt!(memory.store(address!(), 4, word!(to).into())),
                Op::ArmStrh => attempt!(memory.store(address!(), 2, word!(to).into())),
                Op::ArmStrb => attempt!(memory.store(address!(), 1, word!(to).into())),
                Op::ArmVldr | Op::ArmVstr => attempt!(transfer_float(memory, address!(), slots, it)),
                Op::ArmPush | Op::ArmVpush => attempt!(push(memory, slots, it.immediate)),
                Op::ArmPop | Op::ArmVpop => attempt!(pop(memory, slots, it.immediate)),
                // It follows whatever has written `sp`.
                Op::ArmWriteSp => attempt!(memory.move_stack_pointer(slots[SP.slot()])),

                Op::ArmVmov => {
                    let bits = float(slots, if passes!() { it.right } else { it.left }, it.is_double);
                    set_float(slots, it.to, it.is_double, bits);
                }
                Op::Bitcast => set!(it.right.half(slots)),
                Op::DagPair => slots[it.to.slot()] = u64::from(word!(right)) << 32 | u64::from(word!(left)),
                Op::DagSplit => split(slots, it, slots[it.left.slot()]),
                Op::ArmVadd => arithmetic(slots, it, Op::FAdd),
                Op::ArmVsub => arithmetic(slots, it, Op::FSub),
                Op::ArmVmul => arithmetic(slots, it, Op::FMul),
                Op::ArmVdiv => arithmetic(slots, it, Op::FDiv),

                Op::Br => next = it.immediate,
                Op::ArmB if passes!() => next = it.immediate,
                Op::ArmB => {}
                Op::ArmTable => {
                    let entry = if passes!() { word!(left) as usize + 1 } else { 0 };
                    let target = code.tables[it.immediate as usize].get(entry);
                    next = *attempt!(target.ok_or_else(|| Stop::fault("a jump goes past the end of its table")));
                }
                Op::ArmCall => break Ok(Leap::Call(second!())),
                Op::ArmTailCall => break Ok(Leap::TailCall(second!())),
                Op::DagCall => break Ok(Leap::Routine(code.routines[it.immediate as usize])),
                Op::ArmRet => break Ok(Leap::Return { address: word!(left), results: RegisterSet(it.immediate) }),
                Op::Opaque => {
                    (next, fuel) = (next - 1, fuel + 1);
                    break Ok(Leap::None);
                }
                _ => other_float(slots, it),
            }
            if ONE_STEP {
                break Ok(Leap::None);
            }
        };
        (self.frame.next, self.fuel, self.executed) = (next, fuel, executed);
        leap
    }
}

const CARRY: u32 = 0b0010;

/// The manual's `AddWithCarry`: the sum, and the flags that it would set.
#[inline(always)]
fn add_with_carry(x: u32, y: u32, carry: bool) -> (u32, u32) {
    let unsigned = u64::from(x) + u64::from(y) + u64::from(carry);
    let sum = unsigned as u32;
    let (n, z, c, v) = (sum >> 31, u32::from(sum == 0), (unsigned >> 32) as u32, ((x ^ sum) & (y ^ sum)) >> 31);
    (sum, n << 3 | z << 2 | c << 1 | v)
}

#[inline(always)]
fn split(slots: &mut [u64], it: &Instruction, bits: u64) {
    (slots[it.to.slot()], slots[it.third.slot()]) = (bits & 0xffff_ffff, bits >> 32);
}

#[inline(always)]
fn signed_product(x: u32, y: u32) -> u64 {
    (i64::from(x as i32) * i64::from(y as i32)) as u64
}

#[inline(always)]
fn accumulate(slots: &mut [u64], it: &Instruction, product: u64) {
    split(slots, it, (slots[it.third.slot()] << 32 | slots[it.to.slot()] & 0xffff_ffff).wrapping_add(product));
}

#[inline(always)]
fn float(slots: &[u64], cell: Cell, is_double: bool) -> u64 {
    if is_double { slots[cell.slot()] } else { cell.half(slots).into() }
}

#[inline(always)]
fn set_float(slots: &mut [u64], cell: Cell, is_double: bool, bits: u64) {
    if is_double { slots[cell.slot()] = bits } else { cell.set_half(slots, bits as u32) }
}

fn precision(is_double: bool) -> Type {
    if is_double { Type::DOUBLE } else { Type::FLOAT }
}

#[inline(always)]
fn arithmetic(slots: &mut [u64], it: &Instruction, op: Op) {
    let [left, right] = [it.left, it.right].map(|cell| float(slots, cell, it.is_double));
    set_float(slots, it.to, it.is_double, eval::float_binary(op, precision(it.is_double), left, right));
}

/// A conversion's precision is that of its operand, unless that is an integer. One to an integer rounds towards zero,
/// saturates, and takes NaN to 0, just as Rust's `as` does.
#[inline(never)]
fn other_float(slots: &mut [u64], it: &Instruction) {
    let (is_double, ty) = (it.is_double, precision(it.is_double));
    let [left, right, third] = [it.left, it.right, it.third].map(|cell| float(slots, cell, is_double));
    let (number, integer) = (eval::float_value(ty, left), it.left.half(slots));
    let (is_double, bits) = match it.op {
        Op::ArmVneg => (is_double, eval::float_negate(ty, left)),
        Op::ArmVabs => (is_double, eval::intrinsic(Intrinsic::FAbs, ty, &[left])),
        Op::ArmVsqrt => (is_double, eval::intrinsic(Intrinsic::Sqrt, ty, &[left])),
        Op::ArmVfma => (is_double, eval::intrinsic(Intrinsic::Fma, ty, &[left, right, third])),
        Op::ArmVmla => {
            (is_double, eval::float_binary(Op::FAdd, ty, third, eval::float_binary(Op::FMul, ty, left, right)))
        }
        Op::ArmVcvt => (!is_double, eval::float_bits(precision(!is_double), number)),
        Op::ArmVcvtToSigned => (false, number as i32 as u64),
        Op::ArmVcvtToUnsigned => (false, (number as u32).into()),
        Op::ArmVcvtFromSigned => (is_double, eval::float_bits(ty, (integer as i32).into())),
        Op::ArmVcvtFromUnsigned => (is_double, eval::float_bits(ty, integer.into())),
        Op::ArmVcmp => match number.partial_cmp(&eval::float_value(ty, right)) {
            Some(Ordering::Less) => (true, 0b1000),
            Some(Ordering::Equal) => (true, 0b0110),
            Some(Ordering::Greater) => (true, 0b0010),
            None => (true, 0b0011),
        },
        op => unreachable!("`{}` is never decoded", op.name()),
    };
    set_float(slots, it.to, is_double, bits);
}

#[inline(always)]
fn transfer_float(memory: &mut Memory, address: u64, slots: &mut [u64], it: &Instruction) -> Result<(), Stop> {
    if !address.is_multiple_of(4) {
        return Err(Stop::fault(format_args!("the VFP needs an address that is aligned to 4 bytes, not {address:#x}")));
    }
    match (it.op, it.is_double) {
        (Op::ArmVldr, true) => slots[it.to.slot()] = memory.load(address, 8)?,
        (Op::ArmVldr, false) => it.to.set_half(slots, memory.load(address, 4)? as u32),
        (_, true) => memory.store(address, 8, slots[it.to.slot()])?,
        (_, false) => memory.store(address, 4, it.to.half(slots).into())?,
    }
    Ok(())
}

/// `list` has a bit for each slot, and is all of core or all of double registers. Gives the size of each, and of all.
#[inline(always)]
fn list_bytes(list: u32) -> (usize, u64) {
    let each = if list >> FIRST_DOUBLE == 0 { 4 } else { 8 };
    (each, each as u64 * u64::from(list.count_ones()))
}

/// The lowest register goes to the lowest address.
#[inline(never)]
fn push(memory: &mut Memory, slots: &mut [u64], list: u32) -> Result<(), Stop> {
    let (each, all) = list_bytes(list);
    let sp = memory.push(all, 1)?;
    for (slot, place) in bits(list).zip(memory.write(sp, all)?.chunks_exact_mut(each)) {
        match place.first_chunk_mut() {
            Some(double) => *double = slots[slot].to_le_bytes(),
            None => place.copy_from_slice(&(slots[slot] as u32).to_le_bytes()),
        }
    }
    slots[SP.slot()] = sp;
    Ok(())
}

#[inline(never)]
fn pop(memory: &mut Memory, slots: &mut [u64], list: u32) -> Result<(), Stop> {
    let ((each, all), sp) = (list_bytes(list), memory.stack_pointer);
    for (slot, place) in bits(list).zip(memory.read(sp, all)?.chunks_exact(each)) {
        slots[slot] = match place.first_chunk() {
            Some(&double) => u64::from_le_bytes(double),
            None => u32::from_le_bytes([place[0], place[1], place[2], place[3]]).into(),
        };
    }
    (slots[SP.slot()], memory.stack_pointer) = (sp + all, sp + all);
    Ok(())
}
