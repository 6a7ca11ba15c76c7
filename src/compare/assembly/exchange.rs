//! What is said to `driver.c`, and what it answers: a call by the AAPCS, and the registers and memory after it.

use std::ops::Range;

use crate::arm::abi::{self, Location, Run};
use crate::interp::sandbox::{Argument, BUFFER_LENGTH};
use crate::ir::{Extension, Graph, Map, NodeId, Op, Register, Type, sign_extend, truncate};

pub const STARTED: u32 = 1;
const STOPPED: u32 = 2;
const RETURNED: u32 = 3;

/// A call's slots are r0 to r11, s0 to s31, and the words from `sp` up.
const CORE_SLOTS: usize = 12;
const REGISTER_SLOTS: usize = CORE_SLOTS + 32;
const STACK_SLOTS: usize = 256;
/// Each takes at most two words.
pub const MOST_PARAMETERS: usize = STACK_SLOTS / 2;

/// Bytes of a global, or of the buffer that a parameter was given.
pub type Stretch = (NodeId, Range<u64>);

pub enum Reply {
    /// The program ended by itself, or was killed from outside.
    None,
    /// By a signal, or without one, by the time limit.
    Stopped {
        signal: Option<i32>,
        pc: u32,
        lr: u32,
    },
    Returned(Returned),
}

pub struct Returned {
    /// How far `sp` is from where it was.
    sp_shift: i32,
    registers: Vec<u32>,
    /// The stretches that were asked for, one after another, up to one that could not be read.
    pub memory: Vec<u8>,
}

/// The request to call `function`, and then to send back `stretches`.
pub fn call(
    graph: &Graph,
    symbols: &Map<NodeId, u32>,
    function: NodeId,
    arguments: &[Argument],
    stretches: &[Stretch],
) -> Vec<u32> {
    let mut slots: Vec<u32> = (0..REGISTER_SLOTS + STACK_SLOTS).map(junk).collect();
    let (mut convention, mut buffers, mut slot_of) = (abi::Arguments::default(), Vec::new(), Map::default());
    for ((parameter, param), argument) in
        graph.arguments(function).zip(&graph.signature(function).params).zip(arguments)
    {
        let places = place(&mut convention, param.ty);
        match *argument {
            Argument::Number(bits) => {
                let width = param.ty.int_bits().filter(|_| param.extension == Extension::Sign);
                let bits = width.map_or(bits, |width| sign_extend(bits, width) as u64);
                places.iter().zip([bits as u32, (bits >> 32) as u32]).for_each(|(&slot, word)| slots[slot] = word);
            }
            Argument::Buffer { element, ref values } => {
                let size = graph.types().size(element) as usize;
                let mut bytes: Vec<u8> = values.iter().flat_map(|it| it.to_le_bytes().into_iter().take(size)).collect();
                bytes.resize(BUFFER_LENGTH as usize * size, 0);
                buffers.extend([places[0] as u32, bytes.len() as u32 / 4].into_iter().chain(words(&bytes)));
                slot_of.insert(parameter, places[0] as u32);
            }
        }
    }
    let mut request = [&[symbols[&function]], &slots[..], &[slot_of.len() as u32], &buffers[..]].concat();
    request.push(stretches.len() as u32);
    for (owner, bytes) in stretches {
        let owner = if graph.op(*owner) == Op::Global { [0, symbols[owner]] } else { [1, slot_of[owner]] };
        request.extend(owner.into_iter().chain([bytes.start as u32, (bytes.end - bytes.start) as u32]));
    }
    request
}

/// What a slot holds unless it has an argument: no small number, and no address.
fn junk(slot: usize) -> u32 {
    0xdead_0000 + 4 * slot as u32
}

/// The slots for the words of a value of type `ty`, the low one first.
fn place(convention: &mut abi::Arguments, ty: Type) -> Vec<usize> {
    let locations = match ty.int_bits() {
        Some(33..) => convention.place_run(Run { unit: Type::I32, count: 2, align: 8 }),
        _ => vec![convention.place(if ty.is_float() { ty } else { Type::I32 })],
    };
    let first = match locations[0] {
        Location::Register(register) => slot(register),
        Location::Stack(offset) => REGISTER_SLOTS + offset as usize / 4,
    };
    (first..first + if ty == Type::DOUBLE { 2 } else { locations.len() }).collect()
}

fn slot(register: Register) -> usize {
    match register {
        Register::Core(number) => number.into(),
        Register::Single(number) => CORE_SLOTS + usize::from(number),
        Register::Double(number) => CORE_SLOTS + 2 * usize::from(number),
        Register::Flags => unreachable!("no value is passed in the flags"),
    }
}

pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

impl Reply {
    pub fn read(bytes: &[u8]) -> Reply {
        let (head, memory) = bytes.split_at(bytes.len().min(4 * (2 + REGISTER_SLOTS)));
        match words(head)[..] {
            [STOPPED, signal, pc, lr, ..] => Reply::Stopped { signal: (signal != 0).then_some(signal as i32), pc, lr },
            [RETURNED, shift, ref registers @ ..] if registers.len() == REGISTER_SLOTS => Reply::Returned(Returned {
                sp_shift: shift as i32,
                registers: registers.to_vec(),
                memory: memory.to_vec(),
            }),
            _ => Reply::None,
        }
    }
}

impl Returned {
    pub fn result(&self, ty: Type) -> u64 {
        let places = place(&mut abi::Arguments::default(), ty);
        let bits = places.iter().rev().fold(0, |bits, &slot| bits << 32 | u64::from(self.registers[slot]));
        ty.int_bits().map_or(bits, |width| truncate(bits, width))
    }

    /// What the function should have restored and has not, in words that follow its name.
    pub fn breach(&self) -> Option<String> {
        let saved = (4..12).map(Register::Core).chain((16..32).map(Register::Single));
        let changed = saved.filter(|&register| self.registers[slot(register)] != junk(slot(register)));
        let mut names: Vec<String> = changed.map(|register| register.to_string()).collect();
        names.extend((self.sp_shift != 0).then(|| format!("sp (off by {:+} bytes)", self.sp_shift)));
        (!names.is_empty()).then(|| format!("does not restore {}", names.join(", ")))
    }
}
