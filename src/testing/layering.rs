//! Holds the code to the table of folders in `docs/architecture.md`.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

#[test]
fn each_folder_imports_only_those_above_it() {
    let (src, layers) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), layers());
    let mut folders = submodules(&src.join("lib.rs"), &without_tests(include_str!("../lib.rs")));
    folders.retain(|file| file.ends_with("mod.rs"));
    let mut listed: Vec<PathBuf> = layers.iter().map(|layer| src.join(layer).join("mod.rs")).collect();
    folders.sort();
    listed.sort();
    assert_eq!(folders, listed, "the table lists every folder");

    // `crate::ir`, or either name of `crate::{arm, interp}`.
    let import = Regex::new(r"crate::(\w+|\{[^;]*\})").unwrap();
    let mut faults = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        let mut pending = vec![src.join(layer).join("mod.rs")];
        while let Some(file) = pending.pop() {
            let text = without_tests(&fs::read_to_string(&file).unwrap());
            let paths = import.captures_iter(&text).flat_map(|it| it.get(1).unwrap().as_str().split(['{', ',', '}']));
            let imported = paths.filter_map(|path| path.trim().split("::").next());
            let below = imported.filter(|name| layers[index + 1..].contains(name));
            faults.extend(below.map(|name| format!("{} imports {name}", file.display())));
            pending.extend(submodules(&file, &text));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The top folders, in the table's order.
fn layers() -> Vec<&'static str> {
    let lines = include_str!("../../docs/architecture.md").lines();
    let rows = lines.skip_while(|line| !line.starts_with("| Folder |")).take_while(|line| line.starts_with('|'));
    let names = rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2));
    names.filter(|name| !name.contains('/')).collect()
}

/// Drops each module that is built only for tests, whether it is declared or written out.
fn without_tests(text: &str) -> String {
    static TESTS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?ms)^#\[cfg\([^\n]*\btest\b[^\n]*\n(pub\S* )?mod \w+(;| \{.*?^\})").unwrap());
    TESTS.replace_all(text, "").into_owned()
}

/// The files of the modules that `file`, which holds `text`, declares.
fn submodules(file: &Path, text: &str) -> Vec<PathBuf> {
    let is_root = file.ends_with("mod.rs") || file.ends_with("lib.rs");
    let folder = if is_root { file.parent().unwrap().to_owned() } else { file.with_extension("") };
    let declared = text.lines().filter(|line| line.starts_with("mod ") || line.starts_with("pub"));
    let names = declared.filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
    let file_of = |name| Some(folder.join(format!("{name}.rs"))).filter(|it| it.exists());
    names.map(|name| file_of(name).unwrap_or(folder.join(name).join("mod.rs"))).collect()
}
