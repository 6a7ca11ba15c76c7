//! Names of nodes. A name is given once and never handed out again, so `%sum.2` means one thing in every pass.

use super::{Interner, Map, NodeId};

/// A stem and perhaps a number: `%sum`, `%sum.2`, or `%7`, whose stem is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Name {
    stem: u32,
    /// One more than the number; 0 for none.
    ordinal: u32,
}

impl Name {
    pub const NONE: Name = Name { stem: 0, ordinal: 0 };

    /// Whether the name is a bare number, which LLVM regards as no name at all.
    pub fn is_number(self) -> bool {
        self.stem == 0 && self.ordinal > 0
    }
}

/// Words from outside phiscope that the graph keeps, for `Graph::text` to give back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Text(pub(super) u32);

#[derive(Clone, Debug)]
pub struct Stems(Interner<Box<str>>);

impl Default for Stems {
    fn default() -> Stems {
        Stems(Interner::from_iter(["".into()]))
    }
}

impl Stems {
    /// Digits in quotes are a name like any other, as in LLVM, and not a number.
    pub fn parse(&mut self, text: &str) -> Name {
        let quoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        if let Some(digits) = quoted.filter(|digits| digits.parse::<u32>().is_ok()) {
            return Name { stem: self.0.insert_full(digits.into()).0 as u32, ordinal: 0 };
        }
        let ordinal = |digits: &str| {
            let plain = digits.bytes().all(|byte| byte.is_ascii_digit()) && (digits == "0" || !digits.starts_with('0'));
            digits.parse::<u32>().ok().filter(|&number| plain && number < 1 << 30).map(|number| number + 1)
        };
        let (stem, ordinal) = match text.rsplit_once('.') {
            Some((stem, digits)) if !stem.is_empty() => ordinal(digits).map(|ordinal| (stem, ordinal)),
            _ => ordinal(text).map(|ordinal| ("", ordinal)),
        }
        .unwrap_or((text, 0));
        let index = self.0.get_index_of(stem).unwrap_or_else(|| self.0.insert_full(stem.into()).0);
        Name { stem: index as u32, ordinal }
    }

    pub fn text(&self, name: Name) -> String {
        match (&*self.0[name.stem as usize], name.ordinal) {
            (stem, 0) => stem.to_owned(),
            ("", ordinal) => (ordinal - 1).to_string(),
            (stem, ordinal) => format!("{stem}.{}", ordinal - 1),
        }
    }
}

/// The first free ordinal of each stem, in each function and (under `None`) in the module.
#[derive(Debug, Default)]
pub struct TakenNames(Map<(Option<NodeId>, u32), u32>);

impl TakenNames {
    pub fn take(&mut self, scope: Option<NodeId>, name: Name) -> Name {
        let free = self.0.entry((scope, name.stem)).or_default();
        *free = (*free).max(name.ordinal + 1);
        name
    }

    pub fn is_surely_free(&self, scope: Option<NodeId>, name: Name) -> bool {
        self.0.get(&(scope, name.stem)).is_none_or(|&free| free <= name.ordinal)
    }

    /// `wish` if it is surely free, or else its stem with the next number.
    pub fn take_like(&mut self, scope: Option<NodeId>, wish: Name) -> Name {
        let free = self.0.entry((scope, wish.stem)).or_default();
        let ordinal = match wish.ordinal.max(*free) {
            0 if wish.stem == 0 => 1,
            // After `%sum` comes `%sum.1`, not `%sum.0`.
            1 if wish.stem != 0 && wish.ordinal == 0 => 2,
            ordinal => ordinal,
        };
        *free = ordinal + 1;
        Name { stem: wish.stem, ordinal }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_unchanged() {
        let mut stems = Stems::default();
        for text in ["a", "a.0", "a.1.2", "a.01", "0", "12", "007", ".5", "a.", "a.+1", "99999999999", "x.4294967295"] {
            let name = stems.parse(text);
            assert_eq!(stems.text(name), text);
        }
    }

    #[test]
    fn fresh_names_avoid_those_of_the_input() {
        let (mut stems, mut taken) = (Stems::default(), TakenNames::default());
        taken.take(None, stems.parse("n.4"));
        taken.take(None, stems.parse("7"));
        let fresh = ["n", "m", "m", ""].map(|wish| {
            let name = taken.take_like(None, stems.parse(wish));
            stems.text(name)
        });
        assert_eq!(fresh, ["n.5", "m", "m.1", "8"]);
    }
}
