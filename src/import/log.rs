//! Cuts what LLVM prints under `-print-after-all` into dumps.

use std::path::Path;

use super::dump::{Dump, Shown, Unit};
use super::history::History;
use crate::source::Diagnostic;

pub fn read(path: &Path, history: &mut History) -> Result<(), Diagnostic> {
    let file = &path.display().to_string();
    let log = std::fs::read_to_string(path).map_err(|error| Diagnostic::new(format!("cannot read {file}: {error}")))?;
    let mut line = 1;
    for piece in log.split("*** IR Dump After ") {
        let (banner, text) = piece.split_once('\n').unwrap_or_default();
        if let Some((banner, _)) = banner.rsplit_once(" ***") {
            let (pass, subject) = banner.split_once(" on ").unwrap_or((banner, ""));
            let (unit, shown) = match text.trim_start() {
                _ if subject == "[module]" || text.starts_with("; ModuleID") => (Unit::Module, Shown::Module(text)),
                start if start.starts_with("; Preheader:") => (Unit::Loop, Shown::Loop(text)),
                start if start.starts_with("# Machine code") => (Unit::MachineFunction, Shown::Machine(text)),
                _ => (Unit::Function, Shown::Functions(text)),
            };
            history.add(Dump { pass, unit, function: None, shown, file, line: line + 1 });
        }
        line += piece.lines().count().saturating_sub(1) as u32;
    }
    Ok(())
}
