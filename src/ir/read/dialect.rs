//! What is not read just as it is written, and so gives a notice. Most is what students' compilers print that is not
//! by LLVM's book, but is plain in meaning.

use crate::source::{Diagnostic, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Liberty {
    Move,
    Copy,
    RenamedCopy,
    Undeclared,
    LooseType,
    InexactFloat,
    StrayCode,
    WideCondition,
    FlatInitialiser,
    SlashComment,
    UndefinedAttributes,
    LooseCall,
    ThreadLocal,
    Section,
    Alias,
    Constructor,
}

impl Liberty {
    /// What LLVM has against it, and how it is read.
    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Liberty::Move => ("LLVM has no `move`", "it is read as a copy into its first operand"),
            Liberty::Copy => ("LLVM has no `copy`", "its result is its operand"),
            Liberty::RenamedCopy => ("LLVM has no instruction that copies a value", "its result is its operand"),
            Liberty::Undeclared => {
                ("LLVM refuses a call of a function that is not declared", "this one is taken from SysY's run time")
            }
            Liberty::LooseType => (
                "this is not the type of the run time's function, and to LLVM a call with the wrong type is undefined",
                "the function and its calls are given the true type",
            ),
            Liberty::InexactFloat => (
                "LLVM refuses a decimal that is not exactly a float",
                "it is rounded to the nearest; LLVM wants that float written as the hex bits of a double",
            ),
            Liberty::StrayCode => {
                ("code after a terminator is never run", "it is read as a block that nothing reaches")
            }
            Liberty::WideCondition => {
                ("LLVM branches only on an i1, written as i1", "any value but zero is read as true")
            }
            Liberty::FlatInitialiser => (
                "LLVM refuses a flat initialiser for a nested array",
                "its elements fill the array in the order of memory",
            ),
            Liberty::SlashComment => ("LLVM's comments start with `;`, not `//`", "the rest of the line is skipped"),
            Liberty::LooseCall => (
                "this call does not match its callee, as C allows where there is no prototype",
                "it is made as it is written; to LLVM its result is undefined",
            ),
            Liberty::ThreadLocal => {
                ("`thread_local` is not kept", "it is read as an ordinary global, which is right for one thread")
            }
            Liberty::Section => ("`section` is not kept", "the symbol goes in the usual section"),
            Liberty::Alias => ("an `alias` is not kept", "its uses name its target, and other modules cannot use it"),
            Liberty::Constructor => (
                "the lists of constructors and destructors are not kept",
                "`main` starts by calling the constructors, and by handing the destructors to `atexit`",
            ),
            Liberty::UndefinedAttributes => {
                ("this attribute group is not defined", "it is skipped, as LLVM 19 skips it")
            }
        }
    }
}

/// The places at which a file takes a liberty.
pub type Liberties = Vec<(Liberty, Span)>;

/// One notice for each kind, at its first place.
pub fn notices(mut liberties: Liberties) -> Vec<Diagnostic> {
    liberties.sort_by_key(|&(liberty, span)| (liberty, span.start));
    liberties.dedup();
    let notice = |places: &[(Liberty, Span)]| {
        let (objection, reading) = places[0].0.wording();
        let message = match places.len() - 1 {
            0 => objection.to_owned(),
            1 => format!("{objection} (here and in 1 other place)"),
            others => format!("{objection} (here and in {others} other places)"),
        };
        Diagnostic::notice(places[0].1, message).help(reading)
    };
    liberties.chunk_by(|left, right| left.0 == right.0).map(notice).collect()
}
