//! Types, interned so that comparing two is comparing two numbers, and their layout in memory.

use super::{Interner, Map};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(u32);

/// Scalar types have fixed numbers, an integer's being its width, so they need no table.
impl Type {
    pub const VOID: Type = Type(0);
    pub const I1: Type = Type(1);
    pub const I8: Type = Type(8);
    pub const I16: Type = Type(16);
    pub const I32: Type = Type(32);
    pub const I64: Type = Type(64);
    pub const FLOAT: Type = Type(65);
    pub const DOUBLE: Type = Type(66);
    pub const PTR: Type = Type(67);
    pub const LABEL: Type = Type(68);
    /// The order between two effects in the selection DAG.
    pub const CHAIN: Type = Type(69);
    /// ARM's condition flags.
    pub const FLAGS: Type = Type(70);

    pub fn int(bits: u32) -> Type {
        assert!((1..=64).contains(&bits), "integers are 1 to 64 bits wide");
        Type(bits)
    }

    pub fn int_bits(self) -> Option<u32> {
        self.is_int().then_some(self.0)
    }

    pub fn is_int(self) -> bool {
        (1..=64).contains(&self.0)
    }

    pub fn is_float(self) -> bool {
        self == Type::FLOAT || self == Type::DOUBLE
    }

    /// An integer, a floating-point number or a pointer.
    pub fn is_scalar(self) -> bool {
        self.is_int() || self.is_float() || self == Type::PTR
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    Int(u32),
    Float,
    Double,
    Ptr,
    Label,
    Chain,
    Flags,
    Array {
        element: Type,
        length: u64,
    },
    /// `length` scalars, on each of which an operation works alike.
    Vector {
        element: Type,
        length: u64,
    },
    /// A name, such as `struct.point`, stands for one list of fields throughout a module.
    Struct {
        fields: Vec<Type>,
        packed: bool,
        name: Option<Box<str>>,
    },
    Function(Signature),
    /// A type such as `i128` or `x86_fp80`. It takes up room in memory, but only opaque lines have values of it.
    Unsupported {
        name: Box<str>,
        size: u64,
        align: u64,
    },
    /// The type of a node with several results.
    Results(Vec<Type>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub result: Param,
    pub params: Vec<Param>,
    pub variadic: bool,
    /// At a variadic call, how each argument after `params` is passed. Empty if all are plain values.
    pub extras: Vec<Param>,
}

impl Signature {
    pub fn new(result: Param, params: Vec<Param>, variadic: bool) -> Signature {
        Signature { result, params, variadic, extras: Vec::new() }
    }

    /// How a call passes its argument number `index`, which is of type `ty`.
    pub fn param(&self, index: usize, ty: Type) -> Param {
        let stated = self.params.get(index).or_else(|| self.extras.get(index - self.params.len()));
        stated.copied().filter(|param| param.ty == ty).unwrap_or(ty.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    pub ty: Type,
    pub extension: Extension,
    pub passing: Passing,
}

/// What a pointer parameter stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Passing {
    Value,
    /// LLVM's `byval`: the callee gets the address of a copy of the `ty` that the argument points at.
    ByVal {
        ty: Type,
        align: u64,
    },
    /// LLVM's `sret`: where the callee leaves its result.
    StructReturn(Type),
}

impl From<Type> for Param {
    fn from(ty: Type) -> Param {
        Param { ty, extension: Extension::None, passing: Passing::Value }
    }
}

/// How a narrow integer fills its register at a call: LLVM's `signext` and `zeroext`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    None,
    Sign,
    Zero,
}

#[derive(Clone, Copy, Debug)]
struct Layout {
    size: u64,
    align: u64,
}

/// Where targets differ. On all of them an integer or a float is aligned to its size.
#[derive(Clone, Debug)]
pub struct DataLayout {
    pub pointer_bytes: u64,
    /// The bits and the alignment of each vector that is not aligned to its size.
    pub vector_aligns: Vec<(u64, u64)>,
}

/// That of 32-bit ARM.
impl Default for DataLayout {
    fn default() -> DataLayout {
        DataLayout { pointer_bytes: 4, vector_aligns: vec![(128, 8)] }
    }
}

#[derive(Clone, Debug)]
pub struct Types {
    kinds: Interner<TypeKind>,
    layouts: Vec<Layout>,
    /// Where the fields of each struct start.
    offsets: Map<Type, Vec<u64>>,
    target: DataLayout,
}

impl Default for Types {
    fn default() -> Types {
        Types::new(DataLayout::default())
    }
}

impl Types {
    pub fn new(target: DataLayout) -> Types {
        use TypeKind::*;
        let mut types = Types { kinds: Interner::default(), layouts: Vec::new(), offsets: Map::default(), target };
        for kind in [Void].into_iter().chain((1..=64).map(Int)).chain([Float, Double, Ptr, Label, Chain, Flags]) {
            types.intern(kind);
        }
        types
    }

    pub fn intern(&mut self, kind: TypeKind) -> Type {
        let (index, is_new) = self.kinds.insert_full(kind);
        let ty = Type(index as u32);
        if is_new {
            self.layouts.push(self.lay_out(self.kind(ty)));
            if let TypeKind::Struct { ref fields, packed, .. } = *self.kind(ty) {
                self.offsets.insert(ty, self.place_fields(fields, packed).map(|(_, offset)| offset).collect());
            }
        }
        ty
    }

    pub fn kind(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty.0 as usize]
    }

    pub fn signature(&self, ty: Type) -> Option<&Signature> {
        match self.kind(ty) {
            TypeKind::Function(signature) => Some(signature),
            _ => None,
        }
    }

    pub fn pointer_bytes(&self) -> u64 {
        self.target.pointer_bytes
    }

    /// Bytes from one array element of this type to the next. It saturates, so a size check cannot be wrapped past.
    pub fn size(&self, ty: Type) -> u64 {
        self.layouts[ty.0 as usize].size
    }

    pub fn align(&self, ty: Type) -> u64 {
        self.layouts[ty.0 as usize].align
    }

    /// The type and byte offset of each element of an array or vector, or each field of a struct.
    pub fn members(&self, ty: Type) -> Box<dyn Iterator<Item = (Type, u64)> + '_> {
        match *self.kind(ty) {
            TypeKind::Array { element, length } | TypeKind::Vector { element, length } => {
                Box::new((0..length).map(move |index| (element, index.saturating_mul(self.size(element)))))
            }
            TypeKind::Struct { ref fields, packed, .. } => Box::new(self.place_fields(fields, packed)),
            _ => Box::new(std::iter::empty()),
        }
    }

    /// The type and byte offset of one member, if `ty` is an array, vector or struct that has it.
    pub fn member(&self, ty: Type, index: u64) -> Option<(Type, u64)> {
        match *self.kind(ty) {
            TypeKind::Array { element, length } | TypeKind::Vector { element, length } => {
                (index < length).then(|| (element, index.saturating_mul(self.size(element))))
            }
            _ => self.field(ty, usize::try_from(index).ok()?),
        }
    }

    /// An array or a struct.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Array { .. } | TypeKind::Struct { .. })
    }

    /// Whether an instruction can give or take a value of this type.
    pub fn is_value(&self, ty: Type) -> bool {
        ty.is_scalar() || self.is_aggregate(ty) || self.lanes(ty).is_some()
    }

    /// The length of a vector.
    pub fn lanes(&self, ty: Type) -> Option<u64> {
        match *self.kind(ty) {
            TypeKind::Vector { length, .. } => Some(length),
            _ => None,
        }
    }

    /// The element type of a vector; any other type is its own.
    pub fn lane(&self, ty: Type) -> Type {
        match *self.kind(ty) {
            TypeKind::Vector { element, .. } => element,
            _ => ty,
        }
    }

    /// The bits that a scalar or a vector holds, without padding.
    pub fn bits(&self, ty: Type) -> u64 {
        match *self.kind(ty) {
            TypeKind::Int(bits) => bits.into(),
            TypeKind::Vector { element, length } => self.bits(element).saturating_mul(length),
            _ => self.size(ty).saturating_mul(8),
        }
    }

    /// The structs that have names, each after those that it holds.
    pub fn named_structs(&self) -> impl Iterator<Item = Type> + '_ {
        let all = (0..self.kinds.len() as u32).map(Type);
        all.filter(|&ty| matches!(self.kind(ty), TypeKind::Struct { name: Some(_), .. }))
    }

    /// The type and byte offset of one field, if `ty` is a struct that has it.
    pub fn field(&self, ty: Type, index: usize) -> Option<(Type, u64)> {
        let TypeKind::Struct { fields, .. } = self.kind(ty) else { return None };
        Some((*fields.get(index)?, self.offsets[&ty][index]))
    }

    fn place_fields<'a>(&'a self, fields: &'a [Type], packed: bool) -> impl Iterator<Item = (Type, u64)> + 'a {
        fields.iter().scan(0, move |end: &mut u64, &field| {
            let offset = if packed { *end } else { round_up(*end, self.align(field)) };
            *end = offset.saturating_add(self.size(field));
            Some((field, offset))
        })
    }

    fn lay_out(&self, kind: &TypeKind) -> Layout {
        let natural = |size: u64| Layout { size, align: size };
        match *kind {
            TypeKind::Int(bits) => natural(u64::from(bits.div_ceil(8).next_power_of_two())),
            TypeKind::Float => natural(4),
            TypeKind::Double => natural(8),
            TypeKind::Ptr => natural(self.target.pointer_bytes),
            TypeKind::Array { element, length } => {
                Layout { size: self.size(element).saturating_mul(length), align: self.align(element) }
            }
            TypeKind::Vector { element, length } => {
                let bits = self.bits(element).saturating_mul(length);
                let size = bits.div_ceil(8).next_power_of_two();
                let stated = self.target.vector_aligns.iter().find(|rule| rule.0 == bits);
                Layout { size, align: stated.map_or(size, |rule| rule.1) }
            }
            TypeKind::Unsupported { size, align, .. } => Layout { size, align },
            TypeKind::Struct { ref fields, packed, .. } => {
                let align = fields.iter().filter(|_| !packed).map(|&field| self.align(field)).max().unwrap_or(1);
                let last = self.place_fields(fields, packed).last();
                let end = last.map_or(0, |(field, offset)| offset.saturating_add(self.size(field)));
                Layout { size: round_up(end, align), align }
            }
            _ => Layout { size: 0, align: 1 },
        }
    }
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}
