//! Why a pass did something: a template and what it mentions, worded only when someone asks.

use std::panic::Location;

use smallvec::SmallVec;

use super::{Const, NodeId, Op, Register, Text, Type, Value};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct Reason {
    /// A sentence in which each `{}` stands for the next mention.
    pub template: &'static str,
    pub mentions: SmallVec<[Mention; 4]>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mention {
    Value(Value),
    Type(Type),
    Number(i64),
    Words(&'static str),
    Register(Register),
    /// Quotes the source.
    Source(Span),
    /// Words that come from outside phiscope.
    Text(Text),
    /// As the first mention, takes the place of the template.
    Template(Text),
}

/// The line that made a decision.
#[derive(Clone, Copy, Debug)]
pub enum Site {
    Own(&'static Location<'static>),
    /// In a plugin's source, or in another compiler's dump. Line 0 stands for the file as a whole.
    Outside {
        file: Text,
        line: u32,
    },
}

impl From<&'static Location<'static>> for Site {
    fn from(location: &'static Location<'static>) -> Site {
        Site::Own(location)
    }
}

/// A `Reason`, as in `because!("{} needs a phi in {}", slot, block)`.
macro_rules! because {
    ($template:literal $(, $mention:expr)* $(,)?) => {{
        const { assert!($crate::ir::Reason::holes($template) == <[&str]>::len(&[$(stringify!($mention)),*])) };
        $crate::ir::Reason { template: $template, mentions: smallvec::smallvec![$($crate::ir::Mention::from($mention)),*] }
    }};
}
pub(crate) use because;

impl Reason {
    /// A reason whose template comes from outside phiscope. A `{}` with no mention left for it shows as nothing.
    pub fn from_outside(template: Text, mentions: impl IntoIterator<Item = Mention>) -> Reason {
        Reason { template: "", mentions: std::iter::once(Mention::Template(template)).chain(mentions).collect() }
    }

    /// How many `{}` a template has, so that `because!` can check its mentions at compile time.
    pub const fn holes(template: &str) -> usize {
        let (mut rest, mut count) = (template.as_bytes(), 0);
        while let [first, tail @ ..] = rest {
            if *first == b'{' && matches!(tail, [b'}', ..]) {
                count += 1;
            }
            rest = tail;
        }
        count
    }
}

macro_rules! mentions {
    ($($from:ty => $convert:expr;)*) => {$(
        impl From<$from> for Mention {
            fn from(it: $from) -> Mention {
                $convert(it)
            }
        }
    )*};
}

mentions! {
    Value => Mention::Value;
    NodeId => |node| Mention::Value(Value::Node(node));
    Const => |constant| Mention::Value(Value::Const(constant));
    Type => Mention::Type;
    i64 => Mention::Number;
    u32 => |number| Mention::Number(i64::from(number));
    u64 => |number| Mention::Number(number as i64);
    usize => |number| Mention::Number(number as i64);
    &'static str => Mention::Words;
    Op => |op: Op| Mention::Words(op.name());
    Register => Mention::Register;
    Span => Mention::Source;
    Text => Mention::Text;
}
