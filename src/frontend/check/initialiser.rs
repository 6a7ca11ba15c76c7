//! Finds which part of an object each value of an initialiser goes to (C11 6.7.9). Inner braces may be left out: a
//! part without its own takes as many values as it has room for. A designator moves to the part that it names.

use std::ops::RangeInclusive;
use std::rc::Rc;

use super::declarator::check_size;
use super::overriding::{self, Write};
use super::place::string_units;
use super::{Checked, Checker, fail, fold};
use crate::frontend::literal;
use crate::frontend::program::{Element, Expr, Initialiser, VariableId};
use crate::frontend::syntax::{Kind, Node};
use crate::frontend::types::{BitField, CType, Length};

/// How many values the ranges of one initialiser, `[0 ... 9] = 1`, may come to.
const MAX_REPEATED: u64 = 1 << 22;

/// A part of the object, or all of it.
struct Part<'t> {
    ty: &'t CType,
    offset: u64,
    bits: Option<BitField>,
}

/// The items of one pair of braces that have not been placed yet.
struct Items<'s> {
    /// In reverse. An item whose designators are being followed has been replaced by its value.
    nodes: Vec<Node<'s>>,
    /// The next item, if it had to be checked to tell whether it is a whole struct.
    checked: Option<Expr>,
}

#[derive(Default)]
struct Writes {
    all: Vec<Write>,
    has_designators: bool,
}

impl<'s> Checker<'s> {
    pub(super) fn initialiser(&mut self, variable: VariableId, node: Node<'s>) -> Checked<Initialiser> {
        let (ty, mut writes) = (self.program.variables[variable].ty.clone(), Writes::default());
        let whole = Part { ty: &ty, offset: 0, bits: None };
        let rows = match node.kind() {
            Kind::InitialiserList => self.braced(&whole, node, &mut writes)?,
            _ if is_string_for(&ty, node) => self.characters(&whole, node, &mut writes)?,
            _ if ty.is_array() => return fail(node.span(), "an array's initialiser needs braces"),
            _ => {
                let value = self.value(node)?;
                return Ok(vec![Element { offset: 0, bits: None, value: Rc::new(self.assignable(value, &ty)?) }]);
            }
        };
        let elements =
            if writes.has_designators { overriding::resolve(writes.all) } else { overriding::in_order(writes.all) };
        if let (Some(element), Some(Length::Unknown)) = (ty.element(), ty.length()) {
            if rows == 0 && self.is_sysy() {
                return fail(node.span(), "an array's length must be positive");
            }
            let ty = element.clone().array(Length::Fixed(rows));
            check_size(&ty, node.span())?;
            self.program.variables[variable].ty = ty;
        } else if let Some(last) =
            elements.last().filter(|last| last.first_bit() >= 8 * ty.bytes() && last.value.ty.bytes() > 0)
            && self.program.variables[variable].is_on_stack()
        {
            return fail(last.value.span, "only a static struct can have values for its flexible array member");
        }
        Ok(elements)
    }

    /// Fills `part` from all of `list`, and counts its rows.
    fn braced(&mut self, part: &Part, list: Node<'s>, out: &mut Writes) -> Checked<u32> {
        let mut items = Items { nodes: list.children().collect(), checked: None };
        items.nodes.reverse();
        if part.bits.is_none() {
            out.all.push(Write::Clear { offset: part.offset, bytes: part.ty.bytes() });
        }
        let rows = match items.nodes.pop_if(|first| is_string_for(part.ty, *first)) {
            Some(string) => self.characters(part, string, out)?,
            None if items.nodes.is_empty() => 0,
            None if part.ty.is_scalar() => {
                self.nested(list, |checker| checker.place_next(part, &mut items, &[], out)).map(|()| 1)?
            }
            None => self.nested(list, |checker| checker.fill(part, &mut items, &[], true, out))?,
        };
        match items.nodes.last() {
            Some(excess) => fail(excess.span(), format!("too many values for {}", self.show(&part.ty.unqualified()))),
            None => Ok(rows),
        }
    }

    /// Gives items to the parts of an array, struct or union in turn, until it is full or they run out. Only the
    /// object that the braces belong to takes up a new designator; `path` is what is left of one that leads here.
    fn fill(
        &mut self,
        whole: &Part,
        items: &mut Items<'s>,
        path: &[Node<'s>],
        owns_braces: bool,
        out: &mut Writes,
    ) -> Checked<u32> {
        let (layout, union) = (whole.ty.layout(), whole.ty.record().filter(|record| record.is_union));
        let count = match (&layout, whole.ty.length()) {
            (Some(layout), _) => layout.fields.len() as u32,
            (_, Some(Length::Fixed(length))) => length,
            _ => u32::MAX,
        };
        let (mut path, mut next, mut rows) = (path.to_vec(), 0, 0);
        while let Some(&item) = items.nodes.last() {
            if item.kind() == Kind::Designated && owns_braces {
                path = item.children().collect();
                *items.nodes.last_mut().expect("there is an item") =
                    path.pop().expect("a value follows the designators");
                out.has_designators = true;
            } else if item.kind() == Kind::Designated || (path.is_empty() && next >= count) {
                break;
            }
            let (indices, rest) =
                if path.is_empty() { (next..=next, &[][..]) } else { self.designated(whole.ty, count, &path)? };
            let (index, stride) = (*indices.start(), whole.ty.element().map_or(0, CType::bytes));
            let part = match (&layout, whole.ty.element()) {
                (Some(layout), _) => {
                    let field = &layout.fields[index as usize];
                    Part { ty: &field.ty, offset: whole.offset + field.offset, bits: field.bits }
                }
                (_, element) => Part {
                    ty: element.expect("this is an array"),
                    offset: whole.offset + u64::from(index) * stride,
                    bits: None,
                },
            };
            if whole.offset + u64::from(*indices.end()) * stride > i32::MAX as u64 {
                return fail(item.span(), "this makes the array too large");
            }
            if let Some(union) = union {
                let (offset, bytes) = (whole.offset, whole.ty.bytes());
                out.all.push(Write::Choose { offset, bytes, union: union.number, member: index as usize });
            }
            let first_write = out.all.len();
            self.nested(item, |checker| checker.place_next(&part, items, rest, out))?;
            repeat(out, first_write, u64::from(indices.end() - index), stride, item)?;
            rows = rows.max(indices.end() + 1);
            next = if union.is_some() { count } else { indices.end() + 1 };
            path.clear();
        }
        Ok(rows)
    }

    /// The parts of `ty` that `path` starts by naming, and the rest of the path.
    fn designated<'p>(
        &mut self,
        ty: &CType,
        count: u32,
        path: &'p [Node<'s>],
    ) -> Checked<(RangeInclusive<u32>, &'p [Node<'s>])> {
        let (designator, name) = (path[0], path[0].last_token());
        match (designator.kind(), ty.layout()) {
            (Kind::MemberDesignator, Some(layout)) => match layout.names.get(name.text) {
                // An anonymous member is on the way to the one that is named.
                Some(&index) => {
                    Ok((index as u32..=index as u32, &path[usize::from(layout.fields[index].name.is_some())..]))
                }
                None => fail(name.span, format!("{} has no member `{}`", self.show(ty), name.text)),
            },
            (Kind::IndexDesignator, None) => {
                let ends = designator
                    .children()
                    .map(|end| self.integer_constant(end, "an index"))
                    .collect::<Checked<Vec<_>>>()?;
                let (low, high) = (ends[0], ends[ends.len() - 1]);
                if low < 0 || low > high || high >= count.into() {
                    return fail(designator.span(), format!("this is outside the bounds of {}", self.show(ty)));
                }
                Ok((low as u32..=high as u32, &path[1..]))
            }
            _ => fail(designator.span(), format!("this names no part of {}", self.show(ty))),
        }
    }

    /// Gives the next item to `part`, and as many more as it takes if it has no braces.
    fn place_next(&mut self, part: &Part, items: &mut Items<'s>, path: &[Node<'s>], out: &mut Writes) -> Checked<()> {
        let item = *items.nodes.last().expect("there is an item");
        if part.ty.is_scalar() && (!path.is_empty() || item.kind() == Kind::Designated) {
            return fail(path.first().unwrap_or(&item).span(), format!("this names no part of {}", self.show(part.ty)));
        } else if !path.is_empty() {
            return self.fill(part, items, path, false, out).map(drop);
        } else if item.kind() == Kind::InitialiserList {
            items.nodes.pop();
            return self.braced(part, item, out).map(drop);
        } else if is_string_for(part.ty, item) {
            items.nodes.pop();
            return self.characters(part, item, out).map(drop);
        }
        if part.ty.is_scalar() || (part.ty.record().is_some() && bare(item).kind() != Kind::String) {
            let value = items.checked.take().map_or_else(|| self.value(item), Ok)?;
            if part.ty.is_scalar() || value.ty.is_compatible_unqualified(part.ty) {
                items.nodes.pop();
                let value = Rc::new(self.assignable(value, part.ty)?);
                out.all.push(Write::Value(Element { offset: part.offset, bits: part.bits, value }));
                return Ok(());
            }
            items.checked = Some(value);
        }
        if self.fill(part, items, &[], false, out)? == 0 {
            // As in gcc, something with no parts uses up a value.
            (_, items.checked) = (items.nodes.pop(), None);
        }
        Ok(())
    }

    /// Fills an array of characters from a string, and gives the length that the string needs.
    fn characters(&mut self, part: &Part, string: Node<'s>, out: &mut Writes) -> Checked<u32> {
        let (mut units, span) = (string_units(bare(string))?, string.span());
        let needed = units.len() as u32 + 1;
        match part.ty.length() {
            // The final zero is dropped if there is no room for it.
            Some(Length::Fixed(length)) if needed - 1 > length => {
                return fail(span, format!("this string is too long for {}", self.show(&part.ty.unqualified())));
            }
            // A flexible array member is as long as its values reach.
            Some(Length::Unknown) if part.offset > 0 => units.push(0),
            _ => {}
        }
        let unit = part.ty.element().and_then(CType::arithmetic).expect("this is an array of characters");
        out.all.push(Write::Clear { offset: part.offset, bytes: part.ty.bytes() });
        out.all.extend((part.offset..).step_by(unit.bits() as usize / 8).zip(units).map(|(offset, value)| {
            Write::Value(Element { offset, bits: None, value: Rc::new(fold::integer(value.into(), unit, span)) })
        }));
        Ok(needed)
    }
}

/// Copies the writes from `first` on to each of the `more` elements that follow.
fn repeat(out: &mut Writes, first: usize, more: u64, stride: u64, item: Node) -> Checked<()> {
    let end = out.all.len();
    // The very first write only clears the object.
    if more > 0 && end.saturating_sub(1) as u64 + more * (end - first).max(1) as u64 > MAX_REPEATED {
        return fail(item.span(), format!("the ranges of an initialiser may give at most {MAX_REPEATED} values"));
    }
    for (step, index) in (1..=more).flat_map(|step| (first..end).map(move |index| (step, index))) {
        out.all.push(out.all[index].clone().moved(step * stride));
    }
    Ok(())
}

fn bare(mut node: Node) -> Node {
    while node.kind() == Kind::Parenthesised {
        [node] = node.parts();
    }
    node
}

fn is_string_for(ty: &CType, node: Node) -> bool {
    ty.element().is_some_and(|element| {
        let string = bare(node);
        string.kind() == Kind::String
            && element.is_integer()
            && 8 * element.bytes() == u64::from(literal::element_type(string.tokens()).bits())
    })
}
