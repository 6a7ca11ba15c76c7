//! Bits as the values that they stand for: signed numbers, floats, pointers into objects, vectors and aggregates.

use crate::interp::image::Image;
use crate::interp::ir::parts;
use crate::interp::memory::Memory;
use crate::ir::print::{self, Line, Tag};
use crate::ir::{NodeId, Register, Type, TypeKind, sign_extend, truncate};

/// How many members of one value are shown, at all depths together.
const MOST_MEMBERS: usize = 24;

/// A stretch of memory that has a name.
pub struct Object {
    pub name: Name,
    pub start: u64,
    pub size: u64,
}

#[derive(Clone, Copy)]
pub enum Name {
    /// A global, or a local of the innermost call.
    Near(NodeId),
    /// A local of another call.
    Callers(NodeId),
    /// One of those made for the arguments, counted from 1.
    Array(usize),
}

pub struct Wording<'a> {
    image: &'a Image<'a>,
    memory: &'a Memory,
    /// In order of address.
    objects: Vec<Object>,
}

/// Gives the scalar of a type at an offset in bits, if it can be read.
type Scalars<'a> = &'a dyn Fn(Type, u64) -> Option<u64>;

impl<'a> Wording<'a> {
    pub fn new(image: &'a Image<'a>, memory: &'a Memory, mut objects: Vec<Object>) -> Wording<'a> {
        objects.sort_by_key(|object| (object.start, object.size));
        Wording { image, memory, objects }
    }

    /// `bits` starts with its scalars.
    pub fn value(&self, ty: Type, bits: &[u64]) -> Line {
        if ty == Type::FLAGS {
            return Line::default().push(Tag::Constant, flags(bits[0])).clone();
        }
        let (parts, mut line) = (parts::of(self.image.graph, ty).unwrap_or_default(), Line::default());
        let scalars = |_, offset| bits.get(parts.partition_point(|part| part.offset < offset)).copied();
        self.write(&mut line, ty, 0, &scalars, &mut { MOST_MEMBERS });
        line
    }

    /// What lies at `address`, unless that is no longer the program's.
    pub fn contents(&self, address: u64, ty: Type) -> Option<Line> {
        self.memory.read(address, 1).ok()?;
        let mut line = Line::default();
        self.write(&mut line, ty, 0, &|ty, offset| self.load(address, ty, offset), &mut { MOST_MEMBERS });
        Some(line)
    }

    pub fn array(&self, address: u64, element: Type, length: u64) -> Line {
        let (stride, mut line) = (8 * self.image.graph.types().size(element), Line::default());
        let members = (0..length).map(|index| (element, index * stride));
        self.write_members(&mut line, "[]", members, &|ty, offset| self.load(address, ty, offset), &mut {
            MOST_MEMBERS
        });
        line
    }

    fn load(&self, address: u64, ty: Type, offset: u64) -> Option<u64> {
        let (width, shift) = (self.image.width(ty), offset % 8);
        let size = Some((shift + u64::from(width)).div_ceil(8)).filter(|&size| size <= 8)?;
        Some(truncate(self.memory.load(address + offset / 8, size as usize).ok()? >> shift, width))
    }

    fn write(&self, line: &mut Line, ty: Type, offset: u64, scalars: Scalars, room: &mut usize) {
        let types = self.image.graph.types();
        let members = || types.members(ty).map(|(ty, at)| (ty, offset.saturating_add(at.saturating_mul(8))));
        match *types.kind(ty) {
            TypeKind::Array { .. } => self.write_members(line, "[]", members(), scalars, room),
            TypeKind::Struct { .. } => self.write_members(line, "{}", members(), scalars, room),
            TypeKind::Vector { element, length } => {
                let lanes = (0..length).map(|index| (element, offset + index * types.bits(element)));
                self.write_members(line, "<>", lanes, scalars, room);
            }
            _ => match ty.is_scalar().then(|| scalars(ty, offset)).flatten() {
                Some(bits) => self.write_scalar(line, ty, bits),
                None => _ = line.plain("?"),
            },
        }
    }

    fn write_members(
        &self,
        line: &mut Line,
        brackets: &str,
        members: impl Iterator<Item = (Type, u64)>,
        scalars: Scalars,
        room: &mut usize,
    ) {
        line.plain(&brackets[..1]);
        for (index, (ty, offset)) in members.enumerate() {
            line.plain(if index == 0 { "" } else { ", " });
            if *room == 0 {
                line.plain("…");
                break;
            }
            *room -= 1;
            self.write(line, ty, offset, scalars, room);
        }
        line.plain(&brackets[1..]);
    }

    fn write_scalar(&self, line: &mut Line, ty: Type, bits: u64) {
        let bits = truncate(bits, self.image.width(ty));
        match (ty, ty.int_bits()) {
            (Type::I1, _) => line.push(Tag::Constant, bits != 0),
            (_, Some(width)) => line.push(Tag::Constant, sign_extend(bits, width)),
            (Type::FLOAT, _) => line.push(Tag::Constant, format_args!("{:?}", f32::from_bits(bits as u32))),
            (Type::DOUBLE, _) => line.push(Tag::Constant, format_args!("{:?}", f64::from_bits(bits))),
            _ => line.append(&self.pointer(bits)),
        };
    }

    /// As in `@table+8`: the object, and the offset in bytes. The address just past its end still belongs to it.
    fn pointer(&self, address: u64) -> Line {
        let (graph, mut line) = (self.image.graph, Line::default());
        if let Some(index) = self.image.function_at(address) {
            return print::value(graph, self.image.functions[index]);
        }
        let below = self.objects[..self.objects.partition_point(|object| object.start <= address)].last();
        match below.filter(|object| address - object.start <= object.size) {
            Some(&Object { name, start, .. }) => {
                match name {
                    Name::Near(node) | Name::Callers(node) => line.append(&print::value(graph, node)),
                    Name::Array(number) => line.push(Tag::Global, format_args!("array{number}")),
                };
                if address > start {
                    line.push(Tag::Constant, format_args!("+{}", address - start));
                }
                if let Name::Callers(node) = name
                    && let Some(function) = graph.function_of(node)
                {
                    line.push(Tag::Comment, " of ").append(&print::value(graph, function));
                }
            }
            None if address == 0 => _ = line.push(Tag::Constant, "null"),
            None => {
                let area = if self.memory.heap.check(address, 1).is_some() { "heap " } else { "" };
                line.push(Tag::Comment, area).push(Tag::Constant, format_args!("{address:#x}"));
            }
        }
        line
    }
}

/// N, Z, C and V, each a capital if it is set.
pub fn flags(bits: u64) -> String {
    let letter = |(index, flag): (usize, char)| if bits & 8 >> index != 0 { flag.to_ascii_uppercase() } else { flag };
    "nzcv".chars().enumerate().map(letter).collect()
}

/// What a register holds. A word that is far from zero is most likely an address or a mask, and so is in hexadecimal.
pub fn register(register: Register, bits: u64) -> String {
    match register {
        Register::Core(_) if (bits as i32).unsigned_abs() < 10_000_000 => (bits as i32).to_string(),
        Register::Core(_) => format!("{bits:#x}"),
        Register::Single(_) => format!("{:?}", f32::from_bits(bits as u32)),
        Register::Double(_) => format!("{:?}", f64::from_bits(bits)),
        Register::Flags => flags(bits),
    }
}
