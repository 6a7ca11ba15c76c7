//! Global variables as data directives.

use std::fmt::Write;

use super::{declare, symbol};
use crate::ir::{Const, Flags, Graph, NodeId, Type, TypeKind};

pub fn global(graph: &Graph, global: NodeId, text: &mut String) {
    let Some(initialiser) = graph.initialiser(global) else { return };
    let mut data = Data { graph, text: String::new(), written: 0, has_addresses: false };
    let size = graph.types().size(initialiser.ty());
    data.constant(initialiser, 0);
    let section = match graph.flags(global).contains(Flags::CONSTANT) {
        _ if data.written == 0 => ".bss",
        // The loader fills in addresses, so they cannot be read-only.
        true if !data.has_addresses => ".section .rodata",
        _ => ".data",
    };
    data.pad_to(size);

    let align = graph.types().align(initialiser.ty()).max(graph.traits(global).align().unwrap_or(1));
    write!(text, "\n  {section}").expect("writing to a string");
    let name = declare(graph, global, "object", align.ilog2(), text);
    writeln!(text, "{name}:\n{}  .size {name}, {size}", data.text).expect("writing to a string");
}

struct Data<'g> {
    graph: &'g Graph,
    text: String,
    written: u64,
    has_addresses: bool,
}

impl Data<'_> {
    fn directive(&mut self, offset: u64, size: u64, directive: impl std::fmt::Display) {
        self.pad_to(offset);
        writeln!(self.text, "  {directive}").expect("writing to a string");
        self.written += size;
    }

    fn pad_to(&mut self, offset: u64) {
        if offset > self.written {
            writeln!(self.text, "  .zero {}", offset - self.written).expect("writing to a string");
            self.written = offset;
        }
    }

    /// Zeros and undefined values are left for the padding.
    fn constant(&mut self, constant: Const, offset: u64) {
        let (graph, ty) = (self.graph, constant.ty());
        let (size, elements) = (graph.types().size(ty), graph.elements(constant));
        let is_bytes = matches!(graph.types().kind(ty), TypeKind::Array { element: Type::I8, .. });
        let (types, lane_bits) = (graph.types(), graph.types().bits(graph.types().lane(ty)));
        match constant {
            Const::Int { bits, .. } | Const::Float { bits, .. } if bits != 0 => {
                let word = [".byte", ".short", ".word", ".quad"][size.ilog2() as usize];
                self.directive(offset, size, format_args!("{word} {bits}"));
            }
            Const::Address { symbol, offset: into } => {
                self.has_addresses = true;
                self.directive(offset, 4, format_args!(".word {}{:+}", symbol::global(graph, symbol), into as i32));
            }
            Const::Aggregate { .. } if is_bytes => {
                let escape = |byte: &Const| match byte.bits().unwrap_or(0) as u8 {
                    byte @ b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
                    byte => format!("\\{byte:03o}"),
                };
                let bytes: String = elements.iter().map(escape).collect();
                self.directive(offset, elements.len() as u64, format_args!(".ascii \"{bytes}\""));
            }
            Const::Aggregate { .. } if types.lanes(ty).is_some() && lane_bits != 8 * types.size(types.lane(ty)) => {
                for (byte, at) in pack(elements, lane_bits as usize).into_iter().zip(offset..) {
                    self.constant(Const::int(Type::I8, byte.into()), at);
                }
            }
            _ => {
                for (&element, (_, at)) in elements.iter().zip(graph.types().members(ty)) {
                    self.constant(element, offset + at);
                }
            }
        }
    }
}

/// The lanes of a vector lie bit against bit, however odd their width.
fn pack(lanes: &[Const], width: usize) -> Vec<u8> {
    let mut bytes = vec![0; (lanes.len() * width).div_ceil(8)];
    for bit in 0..lanes.len() * width {
        let lane = lanes[bit / width].bits().unwrap_or(0);
        bytes[bit / 8] |= ((lane >> (bit % width)) as u8 & 1) << (bit % 8);
    }
    bytes
}
