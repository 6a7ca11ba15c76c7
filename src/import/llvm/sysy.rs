//! SysY, as C for clang. C keeps the names of functions as they are, and clang folds `const` array bounds in it.

use crate::ir::Set;

/// Arithmetic wraps, literals are single precision, and a function may have the name of one in C's library.
const FLAGS: &str =
    "-x c -w -fwrapv -ffp-contract=off -fno-builtin -fbracket-depth=20000 -Xclang -cl-single-precision-constant";

/// Arrays of any rank are passed to these, so their parameters have no type.
const RUN_TIME: [(&str, &str, &str); 14] = [
    ("int", "getint", "void"),
    ("int", "getch", "void"),
    ("float", "getfloat", "void"),
    ("int", "getarray", "void*"),
    ("int", "getfarray", "void*"),
    ("void", "putint", "int"),
    ("void", "putch", "int"),
    ("void", "putfloat", "float"),
    ("void", "putarray", "int,const void*"),
    ("void", "putfarray", "int,const void*"),
    ("void", "putstr", "const char*"),
    ("void", "putf", "const char*,..."),
    ("void", "_sysy_starttime", "int"),
    ("void", "_sysy_stoptime", "int"),
];

const TIMERS: [&str; 2] = ["starttime", "stoptime"];

pub fn flags(text: &str) -> impl Iterator<Item = String> {
    let timers = TIMERS.into_iter().filter(|timer| text.contains(timer));
    FLAGS.split(' ').map(String::from).chain(timers.map(|timer| format!("-D{timer}()=_sysy_{timer}(__LINE__)")))
}

/// Declares, in one line, those functions of the run time that `text` names and does not declare itself.
pub fn prelude(text: &str) -> String {
    let named: Set<&str> = text.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
    let is_declared = |name: &str| {
        let mut starts = text.lines().filter_map(|line| Some(line.split_once('(')?.0.split_whitespace()));
        starts.any(|mut words| matches!(words.next(), Some("int" | "float" | "void")) && words.eq([name]))
    };
    let is_needed =
        |name: &str| (named.contains(name) || named.contains(name.trim_start_matches("_sysy_"))) && !is_declared(name);
    let needed = RUN_TIME.iter().filter(|row| is_needed(row.1));
    needed.map(|(result, name, parameters)| format!("{result} {name}({parameters});")).collect()
}

/// For a C file that leans on the run time without declaring it, as phiscope's own front end allows.
pub fn advice(errors: &str) -> Option<String> {
    let mut names = RUN_TIME.iter().map(|row| row.1).chain(TIMERS);
    let name = names.find(|name| errors.contains(&format!("undeclared function '{name}'")))?;
    Some(format!("`{name}` is of SysY's run time: declare it, or add `--lang sysy`"))
}
