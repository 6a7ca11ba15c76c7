//! Operands and constants.

use super::expression::starts_expression;
use super::{Parsed, Parser};
use crate::ir::read::dialect::Liberty;
use crate::ir::read::lexer::Kind;
use crate::ir::read::syntax::{Operand, Term};
use crate::ir::{Const, Op, Type, TypeKind, print};
use crate::source::{Diagnostic, Span};

impl<'s> Parser<'s, '_, '_> {
    /// A type and a value, as in `i32 %x`.
    pub(super) fn typed_operand(&mut self) -> Parsed<Operand<'s>> {
        let ty = self.value_type()?;
        self.operand(ty)
    }

    pub(super) fn operand(&mut self, ty: Type) -> Parsed<Operand<'s>> {
        if self.kind() == Kind::Local { self.local(ty) } else { self.constant(ty) }
    }

    pub(super) fn local(&mut self, ty: Type) -> Parsed<Operand<'s>> {
        let name = self.name(Kind::Local)?;
        Ok(Operand { ty, span: name.span, term: Term::Local(name.text) })
    }

    pub(super) fn typed_constant(&mut self) -> Parsed<Operand<'s>> {
        let ty = self.sized_type()?;
        self.constant(ty)
    }

    pub(super) fn constant(&mut self, ty: Type) -> Parsed<Operand<'s>> {
        let (start, types) = (self.span(), self.editor.types());
        let term = match self.text() {
            "[" | "{" | "<" | "c" if types.is_value(ty) && !ty.is_scalar() => {
                self.nested(|parser| parser.aggregate(ty))?
            }
            "splat" if types.lanes(ty).is_some() => self.nested(|parser| parser.splat(ty))?,
            word if word.starts_with(char::is_alphabetic)
                && let Some(op) = Op::from_name(word).filter(|&op| starts_expression(op)) =>
            {
                self.nested(|parser| parser.expression(op, ty))?
            }
            _ if ty == Type::PTR && self.kind() == Kind::Global => {
                let symbol = self.used_symbol()?.text;
                if symbol.starts_with("llvm.") {
                    return Err(Diagnostic::at(start, format!("@{symbol} has no address: it can only be called")));
                }
                Term::Address { symbol, offset: 0 }
            }
            "asm" => return Err(self.unsupported("inline assembly")),
            word @ ("addrspacecast"
            | "blockaddress"
            | "dso_local_equivalent"
            | "no_cfi"
            | "ptrauth"
            | "fneg"
            | "extractelement"
            | "insertelement"
            | "shufflevector"
            | "extractvalue"
            | "insertvalue") => {
                return Err(self.unsupported(format_args!("the constant expression `{word}`")));
            }
            _ => Term::Const(self.literal(ty)?),
        };
        Ok(Operand { ty, span: self.span_from(start), term })
    }

    fn literal(&mut self, ty: Type) -> Parsed<Const> {
        let constant = match (self.text(), ty) {
            ("zeroinitializer", _) | ("null", Type::PTR) | ("false", Type::I1) => Some(Const::zero(ty)),
            ("true", Type::I1) => Some(Const::bool(true)),
            ("undef", _) => Some(Const::Undef(ty)),
            ("poison", _) => Some(Const::Poison(ty)),
            // Like LLVM, keep the low bits of a number that does not fit.
            (word, _) if ty.is_int() => word.parse::<i128>().ok().map(|value| Const::int(ty, value as i64)),
            (word, Type::DOUBLE) => double(word).map(Const::f64),
            (word, Type::FLOAT) => double(word).map(|value| self.narrow(value)).transpose()?,
            _ => None,
        };
        if constant.is_none() {
            self.refuse_unsupported(ty, self.span())?;
        }
        let constant = constant.ok_or_else(|| {
            let error = self.expected(format_args!("a value of type {}", print::ty(self.editor, ty)));
            if ty.is_float() { error.help("a floating-point number has a point, as in `1.0`") } else { error }
        })?;
        self.advance();
        Ok(constant)
    }

    /// LLVM writes a `float` as the `double` of the same value.
    fn narrow(&mut self, value: f64) -> Parsed<Const> {
        const DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;
        let (bits, nearest) = (value.to_bits(), f64::from(value as f32));
        if value.is_nan() && bits.trailing_zeros() >= DROPPED_BITS {
            // Converting a NaN may alter it, so move its sign and payload by hand.
            let bits = (bits >> 63) << 31 | (bits >> DROPPED_BITS) & 0x7fff_ffff;
            return Ok(Const::Float { ty: Type::FLOAT, bits });
        }
        if nearest == value {
            return Ok(Const::f32(value as f32));
        }
        // Rounding the decimal itself avoids rounding twice. Hex digits are left alone: they may be a float's own bits.
        if let Some(rounded) = self.text().parse::<f32>().ok().filter(|rounded| rounded.is_finite()) {
            self.liberties.push((Liberty::InexactFloat, self.span()));
            return Ok(Const::f32(rounded));
        }
        Err(Diagnostic::at(self.span(), "this number is not exactly a float")
            .help(format!("LLVM does not round it; the nearest float is written 0x{:016X}", nearest.to_bits())))
    }

    fn aggregate(&mut self, ty: Type) -> Parsed<Term<'s>> {
        let start = self.span();
        let (elements, length) = match *self.editor.types().kind(ty) {
            TypeKind::Array { element: Type::I8, length } if self.text() == "c" => return self.byte_string(ty, length),
            TypeKind::Array { length, .. } => {
                self.expect("[")?;
                let elements = self.list("]", Self::typed_constant)?;
                (self.nest_if_flat(ty, elements, start), length)
            }
            TypeKind::Vector { length, .. } => {
                self.expect("<")?;
                (self.list(">", Self::typed_constant)?, length)
            }
            TypeKind::Struct { ref fields, packed, .. } => {
                let length = fields.len() as u64;
                if packed != (self.text() == "<") {
                    return Err(self.expected(if packed { "`<{`" } else { "`{`" }));
                }
                (self.braces(Self::typed_constant)?.0, length)
            }
            _ => unreachable!("an array, vector or struct"),
        };
        let mut members = elements.iter().zip(self.editor.types().members(ty));
        if let Some((element, (wanted, _))) = members.find(|(element, (wanted, _))| element.ty != *wanted) {
            let [found, whole, wanted] = [element.ty, ty, wanted].map(|ty| print::ty(self.editor, ty));
            return Err(Diagnostic::at(element.span, format!("this is {found}, but {whole} has {wanted} here")));
        }
        drop(members);
        self.check_length(ty, length, elements.len(), start)?;
        Ok(self.gather(ty, elements))
    }

    /// `splat (i32 1)`: a vector whose elements are all the same.
    fn splat(&mut self, ty: Type) -> Parsed<Term<'s>> {
        self.advance();
        self.expect("(")?;
        let (element, types) = (self.typed_constant()?, self.editor.types());
        if element.ty != types.lane(ty) {
            let [found, whole] = [element.ty, ty].map(|ty| print::ty(self.editor, ty));
            return Err(Diagnostic::at(element.span, format!("{whole} holds no {found}")));
        }
        let elements = vec![element; types.lanes(ty).unwrap_or(0) as usize];
        self.expect(")")?;
        Ok(self.gather(ty, elements))
    }

    pub(super) fn gather(&mut self, ty: Type, elements: Vec<Operand<'s>>) -> Term<'s> {
        match elements.iter().map(Operand::constant).collect() {
            Some(constants) => Term::Const(self.editor.aggregate(ty, constants)),
            None => Term::Aggregate(elements),
        }
    }

    /// Groups `elements` into rows if they are all the innermost elements of the nested array `ty`, and no fewer.
    fn nest_if_flat(&mut self, ty: Type, mut elements: Vec<Operand<'s>>, start: Span) -> Vec<Operand<'s>> {
        let (mut levels, mut innermost, mut count) = (Vec::new(), ty, 1u64);
        while let TypeKind::Array { element, length } = *self.editor.types().kind(innermost) {
            levels.push((innermost, length as usize));
            (innermost, count) = (element, count.saturating_mul(length));
        }
        let is_flat = levels.len() > 1 && count > 0 && elements.len() as u64 == count;
        if !is_flat || elements.iter().any(|element| element.ty != innermost) {
            return elements;
        }
        self.liberties.push((Liberty::FlatInitialiser, self.span_from(start)));
        for &(ty, length) in levels[1..].iter().rev() {
            let row = |row: &[Operand<'s>]| Operand { ty, span: row[0].span, term: self.gather(ty, row.to_vec()) };
            elements = elements.chunks(length).map(row).collect();
        }
        elements
    }

    fn byte_string(&mut self, ty: Type, length: u64) -> Parsed<Term<'s>> {
        let start = self.span();
        self.expect("c")?;
        let bytes = self.string()?;
        self.check_length(ty, length, bytes.len(), start)?;
        let bytes = bytes.into_iter().map(|byte| Const::int(Type::I8, byte.into()));
        Ok(Term::Const(self.editor.aggregate(ty, bytes.collect())))
    }

    fn check_length(&self, ty: Type, wanted: u64, found: usize, start: Span) -> Parsed<()> {
        if found as u64 == wanted {
            return Ok(());
        }
        let message = format!("{} has {wanted} elements, but this has {found}", print::ty(self.editor, ty));
        Err(Diagnostic::at(self.span_from(start), message))
    }
}

/// A decimal with a point, or `0x` and the bits of a double.
fn double(word: &str) -> Option<f64> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok().map(f64::from_bits),
        None => word.parse().ok().filter(|_| word.contains('.')),
    }
}
