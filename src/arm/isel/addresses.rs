//! Patterns for loads and stores, one for each addressing mode.

use super::matcher::{Matcher, word};
use crate::arm::encoding;
use crate::arm::instr::{Input, Instr, memory_ops};
use crate::ir::Op::*;
use crate::ir::{Const, Type, Value};

pub fn with_offset(m: &mut Matcher) -> Option<Instr> {
    let (instr, address) = addressless(m);
    offset_mode(m, instr, address)
}

pub fn with_index(m: &mut Matcher) -> Option<Instr> {
    let (instr, address) = addressless(m);
    index_mode(m, instr, address)
}

pub fn plain(m: &mut Matcher) -> Option<Instr> {
    let (instr, address) = addressless(m);
    Some(instr.with(base(m, address)).with(Value::i32(0)))
}

pub fn signed_load(m: &mut Matcher) -> Option<Instr> {
    let (loaded, amount) = m.swallow(m.input(0), Shl).filter(|&(_, amount)| amount == m.input(1))?;
    let load = m.swallow_load(loaded)?;
    let instr = m.instr(match (m.graph.detail_type(load)?, word(amount)?) {
        (Type::I8, 24) => ArmLdrsb,
        (Type::I16, 16) => ArmLdrsh,
        _ => return None,
    });
    let address = m.graph.input(load, 0);
    let folded = offset_mode(m, instr.clone(), address).or_else(|| index_mode(m, instr.clone(), address));
    Some(folded.unwrap_or_else(|| instr.with(base(m, address)).with(Value::i32(0))))
}

/// The root load or store without its address, and that address.
fn addressless(m: &Matcher) -> (Instr, Value) {
    let in_memory = |value: Value| m.graph.detail_type(m.root).unwrap_or(m.graph.value_type(value));
    match m.op() {
        Load => (m.instr(memory_ops(in_memory(m.root.into())).0), m.input(0)),
        _ => (m.instr(memory_ops(in_memory(m.input(0))).1).with(m.register_input(0)), m.input(1)),
    }
}

/// A register, or a frame slot, which will become an offset from `sp`.
fn base(m: &Matcher, value: Value) -> Input {
    m.graph.made_by(value, Slot).map_or_else(|| m.register(value), Input::from)
}

fn offset_mode(m: &mut Matcher, instr: Instr, address: Value) -> Option<Instr> {
    let graph = m.graph;
    if let Value::Const(Const::Address { symbol, offset }) = address {
        let fits = encoding::is_offset(instr.op, offset as i32);
        return fits.then(|| instr.with(m.register(symbol.into())).with(Value::i32(offset as i32)));
    }
    let sum = graph.made_by(address, Add)?;
    let (start, offset) = (graph.input(sum, 0), word(graph.input(sum, 1))?);
    // Once a loop's pointer has stepped on, keeping the old one as well would cost a copy.
    let has_stepped = graph.parent(sum) != graph.parent(m.root) && m.users(sum).any(|user| graph.op(user) == Phi);
    // Frame lowering deals with a slot's offset, however large.
    (encoding::is_offset(instr.op, offset) && !has_stepped || graph.made_by(start, Slot).is_some()).then(|| {
        m.covered.push(sum);
        instr.with(base(m, start)).with(Value::i32(offset))
    })
}

/// Only words and unsigned bytes can have their index shifted, and the VFP takes no index at all.
fn index_mode(m: &mut Matcher, instr: Instr, address: Value) -> Option<Instr> {
    let graph = m.graph;
    let (sum, x, y) = m.nearby(address, Add).filter(|_| !matches!(instr.op, ArmVldr | ArmVstr))?;
    let is_needed_anyway = m.users(sum).any(|user| !matches!(graph.op(user), Load | Store));
    if is_needed_anyway && graph.parent(sum) != graph.parent(m.root) {
        return None;
    }
    let may_shift = matches!(instr.op, ArmLdr | ArmStr | ArmLdrb | ArmStrb);
    m.covered.push(sum);
    let scaled = [(x, y), (y, x)].into_iter().filter(|_| may_shift).find_map(|(x, y)| Some((x, m.shifted(y)?)));
    match scaled {
        Some((start, (index, shift))) => Some(instr.with(m.register(start)).with(index).shifted(Some(shift))),
        None => Some(instr.with(m.register(x)).with(m.register(y))),
    }
}
