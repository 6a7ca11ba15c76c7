//! Finds clang, `opt` and `llc` of one release, from the name of any of them.

use std::path::{Path, PathBuf};

use crate::source::Diagnostic;
use crate::source::process::{find_program, path_folders};

const OLDEST_RELEASE: u32 = 14;
/// Debian names its packages by release, and this is the newest that is tested.
const SUGGESTED_RELEASE: &str = "19";
/// Longer names come first, since they start with the shorter.
const TOOLS: [&str; 4] = ["clang++", "clang", "opt", "llc"];

/// `given` is what follows `--llvm=`: a program, or the number of a release.
pub fn clang(given: Option<&str>) -> Result<String, Diagnostic> {
    match given {
        Some(name) if tool_of(name) == Some("clang++") => installed(name.to_owned(), "clang"),
        Some(name) => installed(counterpart(name, "clang"), "clang"),
        None => installed(any_release("clang").unwrap_or("clang".to_owned()), "clang"),
    }
}

pub fn opt(given: Option<&str>) -> Result<String, Diagnostic> {
    let of_clang = || Some(counterpart(&any_release("clang")?, "opt")).filter(|opt| find_program(opt).is_some());
    let name = given.map(|name| counterpart(name, "opt")).or_else(of_clang).or_else(|| any_release("opt"));
    installed(name.unwrap_or("opt".to_owned()), "llvm")
}

/// A program that stands in for `opt`, such as a script, goes with the usual `llc`.
pub fn llc_beside(opt: &str) -> Result<String, Diagnostic> {
    let usual = if tool_of(opt).is_some() { opt.to_owned() } else { self::opt(None).unwrap_or("opt".to_owned()) };
    installed(counterpart(&usual, "llc"), "llvm")
}

/// Which of LLVM's programs `name` is, if it is named as they are.
fn tool_of(name: &str) -> Option<&'static str> {
    let file = Path::new(name).file_name()?.to_str()?;
    let is_suffix = |rest: &str| rest == ".exe" || rest.chars().all(|it| it.is_ascii_digit() || "-.".contains(it));
    TOOLS.into_iter().find(|tool| file.strip_prefix(tool).is_some_and(is_suffix))
}

/// `tool` of the same release and folder as `name`. A name that is none of LLVM's is taken to do that job itself.
fn counterpart(name: &str, tool: &str) -> String {
    if name.parse::<u32>().is_ok() {
        return format!("{tool}-{name}");
    }
    let Some((folder, suffix)) = tool_of(name).and_then(|own| name.rsplit_once(own)) else { return name.to_owned() };
    let renamed = format!("{folder}{tool}{suffix}");
    // A plain name is often a link into the folder of its release.
    let beside =
        find_program(name).and_then(|path| find_program(path.canonicalize().ok()?.with_file_name(tool).to_str()?));
    let real = |path: &PathBuf| path.canonicalize().ok();
    match beside {
        Some(path) if tool_of(name) != Some(tool) && find_program(&renamed).as_ref().and_then(real) != real(&path) => {
            path.to_string_lossy().into_owned()
        }
        _ => renamed,
    }
}

/// The plain name, or else that of the newest release.
fn any_release(tool: &str) -> Option<String> {
    if find_program(tool).is_some() {
        return Some(tool.to_owned());
    }
    let entries = path_folders().into_iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let release = |name: &str| name.strip_prefix(tool)?.strip_prefix('-')?.parse::<u32>().ok();
    let newest = entries.filter_map(|entry| release(entry.file_name().to_str()?)).max()?;
    (newest >= OLDEST_RELEASE).then(|| format!("{tool}-{newest}"))
}

fn installed(name: String, package: &str) -> Result<String, Diagnostic> {
    if find_program(&name).is_some() {
        return Ok(name);
    }
    if name.contains(std::path::is_separator) {
        return Err(Diagnostic::new(format!("there is no program {name}")));
    }
    let release = name.rsplit_once('-').map(|it| it.1).filter(|it| it.parse::<u32>().is_ok());
    let package = format!("{package}-{}", release.unwrap_or(SUGGESTED_RELEASE));
    let help =
        format!("install it, on Debian or Ubuntu with `apt install {package}`, or name another with --llvm=PROGRAM");
    Err(Diagnostic::new(format!("`{name}` is not on the PATH")).help(help))
}
