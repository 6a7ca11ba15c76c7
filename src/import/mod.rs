//! Another compiler's pipeline, as a record of ours.
//!
//! `log`, `folder` and `llvm` each give a series of `Dump`s. `history` makes a run of each: `verbatim` reads its text,
//! and `infer` works out the edits. `docs/dumps.md` says what is read, and how far the result can be trusted.

mod dump;
mod excerpt;
#[cfg(test)]
mod fidelity;
mod folder;
mod history;
pub mod infer;
mod lineup;
mod llvm;
mod locations;
mod log;
pub mod names;
mod remarks;
mod state;
mod verbatim;

pub use dump::{Extent, Unit};
pub use excerpt::Excerpt;
pub use history::{Coverage, Gap, Imported};
pub use lineup::{Lineup, numbered, split_occurrence};
pub use state::{Missing, Moment, Obstacle, Portion, State};

use crate::ir::Editor;
use crate::source::{Diagnostic, Foreign, Source, bitcode};
use history::History;

pub fn read(foreign: &Foreign, source: &Source, editor: &mut Editor) -> Result<Imported, Diagnostic> {
    let mut history = History::new(editor, source);
    match foreign {
        Foreign::Dumps(paths) => match &paths[..] {
            [log] if !log.is_dir() && !bitcode::has_extension(log) => {
                log::read_file(log, source.default_encoding, &mut history)?
            }
            paths => folder::read(paths, source, &mut history)?,
        },
        Foreign::Llvm { program, flags, level, passes } => {
            let (program, level, passes) = (program.as_deref(), level.unwrap_or('2'), passes.as_deref());
            llvm::read(&llvm::Request { source, program, flags, level, passes }, &mut history)?
        }
    }
    history.finish()
}
