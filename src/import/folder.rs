//! Files that each hold the whole module after one pass, and are named after it.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use super::dump::{Dump, Extent, Shown, Unit};
use super::history::History;
use super::log::{self, Log};
use super::verbatim::{self, ItemKind};
use crate::ir::Set;
use crate::ir::read::lexer;
use crate::source::{self, Diagnostic, Language, Source, Span, bitcode, read_regular_file};

/// How much of a file is looked at to tell what it is.
const GLANCE_BYTES: u64 = 1 << 18;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Module,
    /// It has banners, as the files of LLVM's `-ir-dump-directory` do.
    Log,
    /// It has nothing but comments, if that.
    Blank,
    Other,
}

/// `paths` is one folder, or files in their order.
pub fn read(paths: &[PathBuf], source: &Source, history: &mut History) -> Result<(), Diagnostic> {
    let files = match paths {
        [folder] if folder.is_dir() => list(folder, source)?,
        files => files.iter().map(|path| Ok((path.clone(), kind_of(path, source)?))).collect::<Result<_, _>>()?,
    };
    let count = |kind: Kind| files.iter().filter(|file| file.1 == kind).count();
    let wanted = if count(Kind::Log) > 0 && count(Kind::Module) <= 1 { Kind::Log } else { Kind::Module };
    let families: Set<_> = files.iter().filter(|file| file.1 == wanted).map(|file| family(&file.0)).collect();
    let is_dump = |(path, kind): &&(PathBuf, Kind)| {
        *kind == wanted || (*kind == Kind::Blank && wanted == Kind::Module && families.contains(&family(path)))
    };
    let (dumps, skipped): (Vec<_>, Vec<_>) = files.iter().partition(is_dump);
    let [dumps, skipped] = [dumps, skipped].map(|files| files.into_iter().map(|it| it.0.as_path()).collect::<Vec<_>>());
    if dumps.is_empty() {
        let found = if skipped.is_empty() { String::new() } else { format!(", only {}", some_names(&skipped)) };
        let place = if let [only] = paths { format!("in {}", only.display()) } else { "among these files".to_owned() };
        let error = Diagnostic::new(format!("there is no LLVM IR {place}{found}"));
        return Err(
            error.help("have your compiler write the whole module after each pass, as 1-parse.ll, 2-mem2reg.ll, ...")
        );
    }
    if !skipped.is_empty() {
        history
            .editor()
            .notice(Diagnostic::notice(Span::NONE, format!("skipped, as no dumps: {}", some_names(&skipped))));
    }
    history.expect_bytes(dumps.iter().filter_map(|path| path.metadata().ok()).map(|it| it.len()).sum());
    if wanted == Kind::Log { read_logs(&dumps, source, history) } else { read_modules(&dumps, source, history) }
}

fn read_modules(paths: &[&Path], source: &Source, history: &mut History) -> Result<(), Diagnostic> {
    for (path, pass) in paths.iter().zip(pass_names(paths)) {
        match read_module(path, &pass, source, history) {
            Err(error) if history.is_empty() => return Err(error),
            Err(error) => history.stop(error),
            Ok(()) => history.end_file(path.metadata().map_or(0, |it| it.len())),
        }
        if history.has_stopped() {
            break;
        }
    }
    Ok(())
}

fn read_module(path: &Path, pass: &str, source: &Source, history: &mut History) -> Result<(), Diagnostic> {
    let mut bytes = read_regular_file(path).map_err(|error| unreadable(path, &error))?;
    if bitcode::has_magic(&bytes) {
        bytes = bitcode::disassemble(&bytes, path)?;
    }
    let Source { text, .. } = Source::decode(path, Language::Llvm, &bytes, source.default_encoding);
    let file = &path.display().to_string();
    if let Some(fault) = shortfall(&text) {
        let help = "the compiler crashed while it was writing this dump, or is still writing it";
        return Err(Diagnostic::new(format!("{file} {fault}")).help(help));
    }
    let (shown, bytes) = (Shown::Module(&text), Extent::WHOLE);
    let dump = Dump { pass, unit: Unit::Module, function: None, shown, file, line: 1, bytes };
    if history.is_empty() {
        history.start(dump)
    } else {
        history.add(dump)
    }
    Ok(())
}

fn read_logs(paths: &[&Path], source: &Source, history: &mut History) -> Result<(), Diagnostic> {
    let mut log = Log::default();
    for path in paths {
        let file = File::open(path).map_err(|error| unreadable(path, &error))?;
        log.feed(BufReader::new(file), &path.display().to_string(), source.default_encoding, history)?;
        history.end_file(path.metadata().map_or(0, |it| it.len()));
    }
    log.finish(&paths[paths.len() - 1].display().to_string(), history)
}

/// What shows that `text` is only the start of a module.
fn shortfall(text: &str) -> Option<String> {
    let items = verbatim::items(text);
    let Some(function) = items.iter().rfind(|item| item.kind == ItemKind::Definition) else {
        return Some(if text.trim().is_empty() { "is empty" } else { "ends before any function" }.to_owned());
    };
    let count = |text: &str, brackets: &[&str]| {
        lexer::scan(text).filter(|it| brackets.contains(&&text[it.span.range()])).count()
    };
    let is_open = |text: &str| count(text, &["(", "[", "{"]) > count(text, &[")", "]", "}"]);
    let last_line = text.rsplit('\n').next().unwrap_or_default();
    let is_cut = count(function.text, &["{"]).max(1) > count(function.text, &["}"])
        || is_open(last_line)
        || (!last_line.is_empty() && "define ".starts_with(last_line));
    is_cut.then(|| format!("breaks off at line {}", text.lines().count()))
}

/// In natural order, so that `2` comes before `10`.
fn list(folder: &Path, source: &Source) -> Result<Vec<(PathBuf, Kind)>, Diagnostic> {
    let entries = folder.read_dir().map_err(|error| unreadable(folder, &error))?;
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    // `a.ll` comes before `a-1.ll`, and under `-ir-dump-directory` a pass's `before` comes before its `after`.
    let key = |path: &Path| file_name(path).replace("-before.ll", ".ll").replace('.', "\0");
    paths.sort_by(|one, other| alphanumeric_sort::compare_str(key(one), key(other)).then_with(|| one.cmp(other)));
    let judged = |path: PathBuf| {
        let kind = if is_litter(&file_name(&path)) { None } else { kind_of(&path, source).ok() };
        (path, kind.unwrap_or(Kind::Other))
    };
    Ok(paths.into_iter().map(judged).collect())
}

/// Hidden files, and what editors leave behind.
fn is_litter(name: &str) -> bool {
    name.starts_with(['.', '#']) || ["~", ".bak", ".orig", ".swp", ".tmp"].iter().any(|end| name.ends_with(end))
}

fn kind_of(path: &Path, source: &Source) -> Result<Kind, Diagnostic> {
    if !path.metadata().map_err(|error| unreadable(path, &error))?.is_file() {
        return Ok(Kind::Other);
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(GLANCE_BYTES).read_to_end(&mut bytes));
    read.map_err(|error| unreadable(path, &error))?;
    let text = source.default_encoding.decode(&bytes).0.replace('\r', "\n");
    let is_program = matches!(Language::from_extension(path), Some(Language::C | Language::SysY));
    Ok(match () {
        _ if bitcode::has_magic(&bytes) => Kind::Module,
        _ if text.contains('\0') => Kind::Other,
        _ if !is_program && text.lines().any(log::has_banner) => Kind::Log,
        _ if source::is_ir(&text, is_program) => Kind::Module,
        _ if text.lines().all(|line| line.trim().is_empty() || line.starts_with(';')) => Kind::Blank,
        _ if !text.trim().contains('\n') && text.starts_with(['@', '%', 'd', 's', 't']) && !text.ends_with('\n') => {
            Kind::Blank
        }
        _ => Kind::Other,
    })
}

/// The extension that dumps have in common, if it is not their number.
fn family(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().replace(|it: char| it.is_ascii_digit(), "")
}

/// The shortest of stems, names and paths that tells the files apart.
fn pass_names(paths: &[&Path]) -> Vec<String> {
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let ways: [&dyn Fn(&Path) -> String; 2] = [&stem, &file_name];
    let different = paths.iter().collect::<Set<_>>().len();
    let mut choices = ways.into_iter().map(|way| paths.iter().map(|path| way(path)).collect::<Vec<_>>());
    let found = choices.find(|names| names.iter().collect::<Set<_>>().len() == different);
    found.unwrap_or_else(|| paths.iter().map(|path| path.display().to_string()).collect())
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

fn some_names(paths: &[&Path]) -> String {
    const MOST_NAMED: usize = 8;
    let named: Vec<String> = paths.iter().take(MOST_NAMED).map(|path| file_name(path)).collect();
    let more = if paths.len() > MOST_NAMED { format!(" and {} more", paths.len() - MOST_NAMED) } else { String::new() };
    named.join(", ") + &more
}

fn unreadable(path: &Path, error: &std::io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot read {}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use crate::fuzzing::record_dumps;

    const MODULE: &str = "define i32 @main() {\n  ret i32 0\n}\n";

    /// `expected` is the runs' names, and then each message, with no folder.
    #[track_caller]
    fn check(files: &[(&str, &str)], expected: &str) {
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let words: Vec<String> = match record_dumps(&[folder.path()]) {
            Ok((graph, record)) => {
                let messages = [record.notices(&graph), record.errors()].concat().into_iter().map(|it| it.message);
                record.journal.runs().iter().map(|run| run.name.to_string()).chain(messages).collect()
            }
            Err(error) => vec![error.message],
        };
        let place = folder.path().display().to_string();
        assert_eq!(
            words.join(" | ").replace(&format!("{place}{}", std::path::MAIN_SEPARATOR), "").replace(&place, "."),
            expected
        );
    }

    #[test]
    fn files_are_passes_in_natural_order() {
        check(&[("10-dce.ll", MODULE), ("2-gvn.txt", MODULE), ("1", MODULE)], "1 | 2-gvn | 10-dce");
        check(&[("a.ll.10", MODULE), ("a.ll.9", MODULE), ("a.ll", MODULE)], "a.ll | a.ll.9 | a.ll.10");
        check(&[("a-1.ir", MODULE), ("a.ir", MODULE), ("a_2.ir", MODULE)], "a | a-1 | a_2");
    }

    #[test]
    fn what_is_no_dump_is_skipped() {
        let others = [(".0.ll", MODULE), ("1.ll~", MODULE), ("a.c", "int main() {}\n"), ("a.in", ""), ("a.o", "\0")];
        check(&[&others[..], &[("1.ll", MODULE)]].concat(), "1 | skipped, as no dumps: .0.ll, 1.ll~, a.c, a.in, a.o");
        check(&others[2..], "there is no LLVM IR in ., only a.c, a.in, a.o");
    }

    #[test]
    fn a_file_that_is_half_written_ends_the_record() {
        let cuts = [
            ("", "is empty"),
            ("@g = global i32 0\n", "ends before any function"),
            ("define i32 @main() {\n  ret i3", "breaks off at line 2"),
            ("define void @f() {\n  ret void\n}\ndefi", "breaks off at line 4"),
        ];
        for (text, fault) in cuts {
            check(&[("1.ll", MODULE), ("2.ll", text), ("3.ll", MODULE)], &format!("1 | 2.ll {fault}"));
        }
    }
}
