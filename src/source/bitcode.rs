//! LLVM's bitcode. Its format changes from one release to the next, so LLVM's own tools turn it to text and back.

use std::io::{self, Seek, Write};
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::{Command, Output};

use super::Diagnostic;

/// The releases whose tools are looked for under names such as `llvm-dis-19`.
const RELEASES: RangeInclusive<u32> = 14..=25;

/// Whether `bytes` start as bitcode does, bare or in the wrapper that Apple's targets use.
pub fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(b"BC\xc0\xde") || bytes.starts_with(b"\xde\xc0\x17\x0b")
}

pub fn has_extension(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bc"))
}

pub fn disassemble(bitcode: &[u8], path: &Path) -> Result<Vec<u8>, Diagnostic> {
    convert("llvm-dis", bitcode, &format!("cannot read the bitcode in {}", path.display()))
        .map_err(|error| error.help("phiscope reads text by itself, which clang prints with `-S -emit-llvm`"))
}

pub fn assemble(text: &str) -> Result<Vec<u8>, Diagnostic> {
    convert("llvm-as", text.as_bytes(), "cannot write bitcode")
        .map_err(|error| error.help("that needs LLVM 15 or later, and IR in SSA form; `--emit llvm` needs neither"))
}

/// The plain name may be that of an older release, so a failure moves on to the next. The first is the one reported.
fn convert(tool: &str, input: &[u8], lead: &str) -> Result<Vec<u8>, Diagnostic> {
    let mut failure = None;
    for name in std::iter::once(tool.to_owned()).chain(RELEASES.rev().map(|release| format!("{tool}-{release}"))) {
        let why = match run(&name, input) {
            Ok(done) if done.status.success() && !done.stdout.is_empty() => return Ok(done.stdout),
            Ok(done) => match String::from_utf8_lossy(&done.stderr).lines().next() {
                Some(line) => format!("`{name}` says: {line}"),
                None => format!("`{name}` gave nothing, and ended with {}", done.status),
            },
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            Err(error) => format!("`{name}` does not run: {error}"),
        };
        failure.get_or_insert(why);
    }
    let missing = || format!("LLVM's `{tool}` is not on the PATH, under that name or one such as `{tool}-19`");
    Err(Diagnostic::new(format!("{lead}: {}", failure.unwrap_or_else(missing))))
}

/// The input goes through a file, since two pipes could each wait for the other.
fn run(program: &str, input: &[u8]) -> io::Result<Output> {
    let mut file = tempfile::tempfile().map_err(io::Error::other)?;
    file.write_all(input)?;
    file.rewind()?;
    Command::new(program).args(["-o", "-"]).stdin(file).output()
}
