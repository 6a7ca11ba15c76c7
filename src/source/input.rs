//! Where a source comes from, kept so that it can be read again when it changes.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use super::{Diagnostic, Language, MOST_BYTES, Source, bitcode};

#[derive(Clone, Debug)]
pub struct Input {
    /// `-` for standard input.
    pub path: PathBuf,
    /// Overrides the extension.
    pub language: Option<Language>,
    pub encoding: &'static Encoding,
    pub preprocessing: Preprocessing,
    pub foreign: Option<Foreign>,
}

/// A pipeline that another compiler runs.
#[derive(Clone, Debug)]
pub enum Foreign {
    /// A log, a folder, or files in their order.
    Dumps(Vec<PathBuf>),
    /// The installed LLVM's, on the input's file. Each option is there only if it was given.
    Llvm {
        program: Option<String>,
        /// What follows `--`.
        flags: Vec<String>,
        /// What follows `-O`.
        level: Option<char>,
        passes: Option<String>,
    },
}

/// What `-I`, `-D` and `-U` say, in the order given.
#[derive(Clone, Debug, Default)]
pub struct Preprocessing {
    pub include_folders: Vec<PathBuf>,
    pub macros: Vec<MacroFlag>,
}

#[derive(Clone, Debug)]
pub enum MacroFlag {
    /// `NAME`, `NAME=VALUE` or `NAME(PARAMETERS)=VALUE`.
    Define(String),
    Undefine(String),
}

impl Input {
    pub fn is_standard_input(&self) -> bool {
        self.path == Path::new("-")
    }

    pub fn read(&self) -> Result<Source, Diagnostic> {
        if let Some(Foreign::Dumps(_)) = self.foreign {
            // Dumps may be far too large to hold, so they are read as they are recorded.
            let source = Source::decode(&self.path, Language::Llvm, b"", self.encoding);
            return Ok(Source { foreign: self.foreign.clone(), ..source });
        }
        let path = if self.is_standard_input() { Path::new("<stdin>") } else { &self.path };
        let name = path.display();
        if path.is_dir() {
            return Err(Diagnostic::new(format!("{name} is a folder, not a program")).help(use_dumps(path)));
        }
        let unreadable = |error: io::Error| Diagnostic::new(format!("cannot read {name}: {error}"));
        let reader: Box<dyn Read> = if self.is_standard_input() {
            Box::new(io::stdin())
        } else {
            Box::new(File::open(path).map_err(unreadable)?)
        };

        let mut bytes = Vec::new();
        reader.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        let is_bitcode = bitcode::has_magic(&bytes) || (self.language.is_none() && bitcode::has_extension(path));
        if is_bitcode && bytes.len() as u64 <= MOST_BYTES {
            bytes = bitcode::disassemble(&bytes, path)?;
        }
        if matches!(Language::from_extension(path), None | Some(Language::Llvm)) && is_log(&bytes) {
            return Err(Diagnostic::new(format!("{name} is a log of dumps, not a program")).help(use_dumps(path)));
        }
        if bytes.len() as u64 > MOST_BYTES {
            return Err(Diagnostic::new(format!("{name} is over the limit of {} MiB", MOST_BYTES >> 20)));
        }
        let named = is_bitcode.then_some(Language::Llvm).or(self.language).or(Language::from_extension(path));
        let mut source = Source::decode(path, named.unwrap_or(Language::Llvm), &bytes, self.encoding);
        source.preprocessing = self.preprocessing.clone();
        source.foreign = self.foreign.clone();
        // clang knows languages that we do not. They are like C, and may quote IR as C may.
        let is_for_clang = self.foreign.is_some() && named.is_none();
        let is_named = named.is_some() || (is_for_clang && source.text.contains("#include"));
        if self.language.is_none() && named != Some(Language::Llvm) && is_ir(&source.text, is_named) {
            (source.language, source.is_recognised_by_text) = (Language::Llvm, true);
        } else if is_for_clang {
            source.language = Language::C;
        } else if named.is_none() {
            return Err(unknown_language(path));
        }
        Ok(source)
    }
}

/// A file that is named as C or SysY may quote IR in a comment, so in that only the first line of code counts.
pub fn is_ir(text: &str, is_named_otherwise: bool) -> bool {
    let is_code = |line: &&str| !(line.is_empty() || line.starts_with(';') || line.starts_with("//"));
    let code = text.lines().map(str::trim).filter(is_code);
    code.take(if is_named_otherwise { 1 } else { usize::MAX }).any(|line| {
        let has_word = |wanted: &[&str]| line.split_whitespace().any(|word| wanted.contains(&word));
        match line.split([' ', '\t', '=']).next().unwrap_or_default() {
            "define" | "declare" => line.contains('@') && line.contains('('),
            "target" => has_word(&["datalayout", "triple"]) && line.contains('"'),
            "source_filename" => line.ends_with('"'),
            word if word.starts_with('@') => line.contains('=') && has_word(&["global", "constant"]),
            word => word.starts_with('%') && line.contains('=') && has_word(&["type"]),
        }
    })
}

/// One dump, or one of each function, with its banner as a comment, is IR like any other.
fn is_log(bytes: &[u8]) -> bool {
    const BANNER: &str = "*** IR Dump ";
    let text = String::from_utf8_lossy(bytes);
    let mut defined = std::collections::HashSet::new();
    let is_beyond_ir = |line| match str::strip_prefix(line, "define ") {
        Some(header) => !defined.insert(header.split_once('@').and_then(|it| it.1.split('(').next())),
        None => line.trim_start_matches("# ").starts_with(BANNER),
    };
    text.contains(BANNER) && text.lines().any(is_beyond_ir)
}

fn use_dumps(path: &Path) -> String {
    format!("to open it as another compiler's pipeline, write `--dumps {}`", path.display())
}

fn unknown_language(path: &Path) -> Diagnostic {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("s")) {
        return Diagnostic::new(format!("{} is assembly, which phiscope does not open", path.display()))
            .help(format!("to check it against its source, write `phiscope compare SOURCE {}`", path.display()));
    }
    Diagnostic::new(format!("cannot tell the language of {}", path.display()))
        .help("name it .c, .sy or .ll, or pass `--lang c`, `--lang sysy` or `--lang llvm`")
}
