//! With designators, an initialiser may give its values in any order, and a later one overrides an earlier. This
//! turns the record of what was written into the elements that are left.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::frontend::program::{Element, Expr, Initialiser};
use crate::ir::Map;

#[derive(Clone)]
pub enum Write {
    Value(Element<Rc<Expr>>),
    /// Braces or a string start a part afresh.
    Clear {
        offset: u64,
        bytes: u64,
    },
    /// A union forgets its contents when another of its members is chosen.
    Choose {
        offset: u64,
        bytes: u64,
        union: usize,
        member: usize,
    },
}

impl Write {
    pub fn moved(mut self, distance: u64) -> Write {
        let (Write::Value(Element { offset, .. }) | Write::Clear { offset, .. } | Write::Choose { offset, .. }) =
            &mut self;
        *offset += distance;
        self
    }
}

/// For writes that no designator has put out of order.
pub fn in_order(writes: Vec<Write>) -> Initialiser {
    writes
        .into_iter()
        .filter_map(|write| if let Write::Value(element) = write { Some(element) } else { None })
        .collect()
}

/// As in gcc, a struct that was given as one value is dropped whole when a part of it is overridden.
pub fn resolve(writes: Vec<Write>) -> Initialiser {
    let (mut elements, mut chosen) = (Elements::new(), Map::default());
    for write in writes {
        match write {
            Write::Value(element) => {
                clear(&mut elements, element.first_bit(), bit_count(&element));
                elements.insert((element.first_bit(), bit_count(&element) > 0), element);
            }
            Write::Choose { offset, union, member, .. } if chosen.insert((offset, union), member) == Some(member) => {}
            Write::Clear { offset, bytes } | Write::Choose { offset, bytes, .. } => {
                clear(&mut elements, 8 * offset, 8 * bytes)
            }
        }
    }
    elements.into_values().collect()
}

/// By their first bit. An empty struct comes before the element that shares its place.
type Elements = BTreeMap<(u64, bool), Element<Rc<Expr>>>;

fn clear(elements: &mut Elements, start: u64, count: u64) {
    while let Some((&key, element)) = elements.range(..(start + count, false)).next_back()
        && count > 0
        && key.0 + bit_count(element).max(1) > start
    {
        elements.remove(&key);
    }
}

fn bit_count(element: &Element<Rc<Expr>>) -> u64 {
    element.bits.map_or(8 * element.value.ty.bytes(), |bits| bits.width.into())
}
