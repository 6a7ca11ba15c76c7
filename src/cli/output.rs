//! Writing results without leaving half of one behind.

use std::fs;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use crate::source::{Diagnostic, replace_file};

/// Lets `write` print. A reader that has gone away, as `head` does, is no error.
pub fn to_standard_output(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Diagnostic> {
    let mut output = BufWriter::new(io::stdout().lock());
    match write(&mut output).and_then(|()| output.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Diagnostic::new(format!("cannot write to standard output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Binary output would garble a terminal.
pub fn refuse_terminal(path: Option<&Path>) -> Result<(), Diagnostic> {
    let is_standard = path.is_none_or(|path| path == Path::new("-") || path == Path::new("/dev/stdout"));
    if is_standard && io::stdout().is_terminal() {
        return Err(
            Diagnostic::new("bitcode is binary, and is not written to a terminal").help("name a file with `-o`")
        );
    }
    Ok(())
}

pub fn refuse_overwriting(output: &Path, input: &Path) -> Result<(), Diagnostic> {
    if fs::canonicalize(input).is_ok_and(|input| fs::canonicalize(output).is_ok_and(|output| output == input)) {
        return Err(Diagnostic::new(format!("the output would overwrite the input, {}", output.display())));
    }
    Ok(())
}

/// Writes `bytes` to `path`, or to standard output if there is none or it is `-`. It never overwrites `input`.
pub fn write(path: Option<&Path>, input: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let Some(path) = path.filter(|&path| path != Path::new("-")) else {
        return to_standard_output(|output| output.write_all(bytes));
    };
    let target = fs::canonicalize(path).unwrap_or(path.to_owned());
    refuse_overwriting(path, input)?;
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir());
    if let Some(folder) = folder {
        return Err(Diagnostic::new(format!(
            "cannot write {}: there is no folder {}",
            path.display(),
            folder.display()
        )));
    }
    replace_file(&target, bytes)
        .map_err(|error| Diagnostic::new(format!("cannot write {}: {}", path.display(), error.kind())))
}
