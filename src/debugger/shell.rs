//! The words of a command line that opens a program again.

use std::path::Path;

use clap::ValueEnum;

use crate::samples::SAMPLES;
use crate::source::process::quoted;
use crate::source::{Foreign, Language, MacroFlag, Source, read_regular_file};

/// `phiscope` with these words, to be pasted into a shell.
pub fn command(words: impl IntoIterator<Item = String>) -> String {
    words.into_iter().fold("phiscope".to_owned(), |line, word| line + " " + &quoted(&word))
}

/// `path` as a word that is taken for neither a flag nor a subcommand.
pub fn path_word(path: &Path) -> String {
    let text = path.display().to_string();
    if text.starts_with('-') || !text.contains(['.', '/', '\\']) { format!("./{text}") } else { text }
}

pub fn input_words(name: Option<&str>) -> Vec<String> {
    name.map_or(Vec::new(), |name| vec!["--input".to_owned(), path_word(Path::new(name))])
}

/// `None` for a sample, or for what came through a pipe.
pub fn program_words(source: &Source, spell: impl Fn(&Path) -> String) -> Option<Vec<String>> {
    if let Some(Foreign::Dumps(paths)) = &source.foreign {
        let words = ["--dumps".to_owned()].into_iter().chain(paths.iter().map(|path| spell(path)));
        return paths.iter().all(|path| path.is_file() || path.is_dir()).then(|| words.collect());
    }
    let is_sample = SAMPLES.iter().any(|it| Path::new(it.name) == source.path && it.source().text == source.text);
    let decoded = |bytes: &[u8]| Source::decode(&source.path, Language::C, bytes, encoding_rs::UTF_8);
    let is_on_disk = || read_regular_file(&source.path).is_ok_and(|it| decoded(&it).text == source.text);
    if !source.path.is_file() || (is_sample && !is_on_disk()) {
        return None;
    }
    let is_told = Language::from_extension(&source.path) == Some(source.language)
        || source.is_recognised_by_text
        || source.foreign.is_some();
    let language = (!is_told).then(|| format!("--lang={}", word_for(source.language)));
    Some([spell(&source.path)].into_iter().chain(language).collect())
}

/// The flags that say how the program is read. They come last, since those for clang end the command line.
pub fn reading_words(source: &Source, spell: impl Fn(&Path) -> String) -> Vec<String> {
    let mut words = Vec::new();
    if source.default_encoding != encoding_rs::UTF_8 {
        words.push(format!("--encoding={}", source.default_encoding.name()));
    }
    words.extend(source.preprocessing.include_folders.iter().map(|it| format!("-I{}", spell(it))));
    words.extend(source.preprocessing.macros.iter().map(|flag| match flag {
        MacroFlag::Define(text) => format!("-D{text}"),
        MacroFlag::Undefine(name) => format!("-U{name}"),
    }));
    if let Some(Foreign::Llvm { level, passes, .. }) = &source.foreign {
        words.extend(level.map(|level| format!("-O{level}")));
        words.extend(passes.iter().map(|list| format!("--passes={list}")));
    }
    words.extend(llvm_words(source));
    words
}

pub fn llvm_words(source: &Source) -> Vec<String> {
    let Some(Foreign::Llvm { program, flags, .. }) = &source.foreign else { return Vec::new() };
    let first = program.as_ref().map_or("--llvm".to_owned(), |program| format!("--llvm={program}"));
    [first].into_iter().chain(flags.first().map(|_| "--".to_owned())).chain(flags.iter().cloned()).collect()
}

pub fn word_for(value: impl ValueEnum) -> String {
    value.to_possible_value().map_or(String::new(), |it| it.get_name().to_owned())
}
