//! Arrays that are mostly zeros. LLVM wants every element of an array written out, so such an array is printed as a
//! struct of shorter arrays, which lies in memory just the same.

use std::fmt;

use super::Printer;
use crate::ir::{Const, Type, TypeKind};

/// A shorter run of zeros is written out.
const LONG_RUN: u64 = 256;

/// A constant and its type, as text.
pub struct Spelled {
    ty: String,
    value: String,
}

impl fmt::Display for Spelled {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} {}", self.ty, self.value)
    }
}

impl Printer<'_> {
    /// `None` if `constant` has no long run of zeros to leave out.
    pub(super) fn sparse(&mut self, constant: Const) -> Option<Spelled> {
        let Const::Aggregate { ty, .. } = constant else { return None };
        let (graph, elements) = (self.graph, self.graph.elements(constant));
        let mut inner: Vec<Option<Spelled>> = elements.iter().map(|&element| self.sparse(element)).collect();
        let has_sparse_member = inner.iter().any(Option::is_some);
        match *graph.types().kind(ty) {
            TypeKind::Array { element, length } => {
                let runs = || elements.chunk_by(|left, right| left.is_zero() == right.is_zero());
                let is_gap = |run: &[Const]| run[0].is_zero() && run.len() as u64 >= LONG_RUN;
                let tail = length - elements.len() as u64;
                if !has_sparse_member && tail < LONG_RUN && !runs().any(is_gap) {
                    return None;
                }
                let (mut parts, mut inner) = (Vec::new(), inner.into_iter());
                for run in runs() {
                    if run[0].is_zero() {
                        inner.nth(run.len() - 1);
                        parts.push(self.zeros(element, run.len() as u64));
                    } else {
                        parts.extend(run.iter().map(|&it| inner.next().flatten().unwrap_or_else(|| self.spell(it))));
                    }
                }
                parts.extend((tail > 0).then(|| self.zeros(element, tail)));
                Some(structure(&parts, false))
            }
            TypeKind::Struct { ref fields, packed, .. } if has_sparse_member => {
                let field = |(index, &ty): (usize, &Type)| {
                    let sparse = inner.get_mut(index).and_then(Option::take);
                    sparse.unwrap_or_else(|| self.spell(elements.get(index).copied().unwrap_or(Const::zero(ty))))
                };
                Some(structure(&fields.iter().enumerate().map(field).collect::<Vec<_>>(), packed))
            }
            _ => None,
        }
    }

    fn spell(&mut self, constant: Const) -> Spelled {
        let ty = self.line(|printer| printer.ty(constant.ty())).to_string();
        Spelled { ty, value: self.line(|printer| printer.value(constant.into())).to_string() }
    }

    fn zeros(&mut self, element: Type, count: u64) -> Spelled {
        let element = self.line(|printer| printer.ty(element));
        Spelled { ty: format!("[{count} x {element}]"), value: "zeroinitializer".to_owned() }
    }
}

fn structure(fields: &[Spelled], packed: bool) -> Spelled {
    let (open, close) = if packed { ("<{", "}>") } else { ("{", "}") };
    let list = |each: fn(&Spelled) -> String| {
        format!("{open} {} {close}", fields.iter().map(each).collect::<Vec<_>>().join(", "))
    };
    Spelled { ty: list(|field| field.ty.clone()), value: list(Spelled::to_string) }
}
