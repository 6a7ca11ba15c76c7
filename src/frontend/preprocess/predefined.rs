//! The macros that exist before the first line: the target's, those of `-D`, and those whose value is computed.

use std::rc::Rc;

use super::definition::Macro;
use super::include::Found;
use super::{Fallible, Preprocessor, escape, spell};
use crate::frontend::attributes;
use crate::frontend::lexer::{Class, Lexeme};
use crate::ir::Map;
use crate::source::{Diagnostic, MacroFlag};

#[derive(Clone, Copy)]
pub enum Computed {
    File,
    Line,
    Counter,
    HasInclude {
        is_next: bool,
    },
    /// Whether the argument passes this test.
    Has(fn(&str) -> bool),
}

/// Not every builtin that is supported, since a program that asks can do without.
const BUILTINS: &str = "alloca bswap16 bswap32 bswap64 choose_expr clz clzl clzll constant_p ctz ctzl ctzll expect \
    offsetof popcount popcountl popcountll prefetch trap types_compatible_p unreachable va_arg va_copy va_end va_start";
const FEATURES: [&str; 4] = ["c_alignas", "c_alignof", "c_generic_selections", "c_static_assert"];

fn is_builtin(name: &str) -> bool {
    BUILTINS.split(' ').any(|builtin| name.strip_prefix("__builtin_") == Some(builtin))
}

pub fn computed_macros<'s>() -> Map<&'s str, Rc<Macro<'s>>> {
    let table = [
        ("__FILE__", Computed::File),
        ("__LINE__", Computed::Line),
        ("__COUNTER__", Computed::Counter),
        ("__has_include", Computed::HasInclude { is_next: false }),
        ("__has_include_next", Computed::HasInclude { is_next: true }),
        ("__has_attribute", Computed::Has(attributes::is_supported)),
        ("__has_builtin", Computed::Has(is_builtin)),
        ("__has_feature", Computed::Has(|name| FEATURES.contains(&name))),
        ("__has_extension", Computed::Has(|name| FEATURES.contains(&name))),
    ];
    let row = |(name, computed)| (name, Rc::new(Macro { computed: Some(computed), ..Macro::default() }));
    table.into_iter().map(row).collect()
}

impl<'s> Preprocessor<'s> {
    /// Puts two files of directives in front of the main one.
    pub(super) fn open_predefined(&mut self) -> Fallible {
        let flags: String = self.source.preprocessing.macros.iter().map(directive_of).collect();
        for (name, text) in [("<command line>", flags.as_str()), ("<predefined>", include_str!("predefined.h"))] {
            let file = self.source.attach_built_in(name, text.as_bytes());
            self.open(file.map_err(|error| Diagnostic::new(error.to_string()))?, None)?;
        }
        Ok(())
    }

    pub(super) fn compute(&mut self, computed: Computed, name: Lexeme<'s>) -> Fallible<Lexeme<'s>> {
        let number = match computed {
            Computed::File => {
                let file = self.file();
                let real_name = || format!("\"{}\"", escape(&file.source.name()));
                let text = file.presumed_name.map_or_else(real_name, String::from);
                return self.make(Class::String, text, name);
            }
            Computed::Line => self.source.line_at(name.span.start) as i64 + self.file().line_shift,
            Computed::Counter => {
                self.counter += 1;
                self.counter as i64 - 1
            }
            Computed::HasInclude { is_next } => {
                let (arguments, _) = self.read_arguments(name, 1)?;
                let header = self.header(&arguments[0], &name)?;
                (!matches!(self.find(&header, is_next)?, Found::Nothing)).into()
            }
            Computed::Has(test) => test(&spell(&self.read_arguments(name, 1)?.0[0])).into(),
        };
        self.make(Class::Number, number.to_string(), name)
    }
}

/// An empty line follows each, so that a final backslash joins nothing to it.
fn directive_of(flag: &MacroFlag) -> String {
    let line = match flag {
        MacroFlag::Define(text) => {
            let (name, value) = text.split_once('=').unwrap_or((text, "1"));
            format!("#define {name} {value}")
        }
        MacroFlag::Undefine(name) => format!("#undef {name}"),
    };
    line.replace(['\n', '\r'], " ") + "\n\n"
}
