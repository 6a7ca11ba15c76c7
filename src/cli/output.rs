//! Writing results, so that none is left half written and none acts on a terminal.

use std::fs;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use crate::source::{Diagnostic, Source, is_printable, printable, replace_file};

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

pub fn json_line(output: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *output, PrintableJson))?;
    writeln!(output)
}

/// JSON itself has only the first 32 control characters escaped.
struct PrintableJson;

impl Formatter for PrintableJson {
    fn write_string_fragment<W: Write + ?Sized>(&mut self, output: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((at, control)) = text.char_indices().find(|it| !is_printable(it.1)) {
            write!(output, "{}\\u{:04x}", &text[..at], u32::from(control))?;
            text = &text[at + control.len_utf8()..];
        }
        output.write_all(text.as_bytes())
    }
}

/// clap quotes arguments as they are, and its own colours cannot be told from escapes in those.
pub fn print_usage(usage: &clap::Error) -> io::Result<()> {
    if !usage.use_stderr() || std::env::args_os().all(|word| word.to_string_lossy().chars().all(is_printable)) {
        return usage.print();
    }
    usage.to_string().lines().try_for_each(|line| writeln!(io::stderr(), "{}", printable(line)))
}

fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// Binary output would garble a terminal.
pub fn refuse_terminal(path: Option<&Path>) -> Result<(), Diagnostic> {
    if path.is_none_or(is_standard_output) && io::stdout().is_terminal() {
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

/// Headers are known only once the program has been recorded.
pub fn refuse_overwriting_part_of(output: Option<&Path>, source: &Source) -> Result<(), Diagnostic> {
    let Some(output) = output else { return Ok(()) };
    source.dependencies().iter().chain(source.dump_paths()).try_for_each(|part| refuse_overwriting(output, part))
}

/// Writes `bytes` to `path`, or to standard output if there is none or it is `-`. It never overwrites `input`.
pub fn write(path: Option<&Path>, input: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let Some(path) = path.filter(|path| !is_standard_output(path)) else {
        return to_standard_output(|output| output.write_all(bytes));
    };
    refuse_overwriting(path, input)?;
    let cannot = |why: String| Diagnostic::new(format!("cannot write {}: {why}", path.display()));
    if let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        return Err(cannot(format!("there is no folder {}", folder.display())));
    }
    match replace_file(&fs::canonicalize(path).unwrap_or(path.to_owned()), bytes) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(cannot(error.kind().to_string())),
        _ => Ok(()),
    }
}
