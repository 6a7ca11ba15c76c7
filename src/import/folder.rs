//! Files that each hold the whole module after one pass.

use std::path::PathBuf;

use super::dump::{Dump, Shown, Unit};
use super::history::History;
use crate::source::{Diagnostic, Language, Source, read_regular_file};

pub fn read(paths: &[PathBuf], source: &Source, history: &mut History) -> Result<(), Diagnostic> {
    let unreadable = |error: std::io::Error| Diagnostic::new(format!("cannot read {}: {error}", source.name()));
    let mut files = paths.to_vec();
    if let [folder] = paths {
        files = folder.read_dir().map_err(unreadable)?.flatten().map(|entry| entry.path()).collect();
        files.sort();
    }
    for (index, path) in files.iter().enumerate() {
        let bytes = read_regular_file(path).map_err(unreadable)?;
        let file = Source::decode(path, Language::Llvm, &bytes, source.default_encoding);
        let pass = &path.file_stem().unwrap_or_default().to_string_lossy();
        let shown = Shown::Module(&file.text);
        let dump = Dump { pass, unit: Unit::Module, function: None, shown, file: &file.name(), line: 1 };
        if index == 0 { history.start(dump) } else { history.add(dump) }
    }
    Ok(())
}
