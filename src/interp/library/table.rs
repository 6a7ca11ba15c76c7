//! Every function of the library, by each name that a call may give it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::prototype::Prototype;
use super::{
    Call, calendar, ctype, errno, exit, malloc, math, printf, scanf, sort, stdio, stdlib, string, sysy, time, unistd,
    wchar,
};
use crate::interp::Stop;
use crate::ir::Intrinsic;

/// Returns the encoding of the result, in which any bits above those of its type are to be ignored.
type Body = fn(&mut Call) -> Result<u64, Stop>;

pub(super) struct Row {
    prototype: &'static str,
    body: Body,
}

pub(super) const fn row(prototype: &'static str, body: Body) -> Row {
    Row { prototype, body }
}

const HEADERS: &[&[Row]] = &[
    calendar::ROWS,
    ctype::ROWS,
    errno::ROWS,
    exit::ROWS,
    malloc::ROWS,
    math::ROWS,
    printf::ROWS,
    scanf::ROWS,
    sort::ROWS,
    stdio::ROWS,
    stdlib::ROWS,
    string::ROWS,
    sysy::ROWS,
    time::ROWS,
    unistd::ROWS,
    wchar::ROWS,
];

/// What a system's own headers turn calls into, beside the names that `LibraryFunction::named` takes apart.
const ALIASES: &[(&str, &str)] = &[
    ("__error", "__errno_location"),
    ("__exp10", "exp10"),
    ("__exp10f", "exp10f"),
    ("_exit", "_Exit"),
    ("fgetpos64", "fgetpos"),
    ("fopen64", "fopen"),
    ("freopen64", "freopen"),
    ("fseeko", "fseek"),
    ("fsetpos64", "fsetpos"),
    ("ftello", "ftell"),
    ("getdelim", "__getdelim"),
    ("tmpfile64", "tmpfile"),
];

/// The forms of `_FORTIFY_SOURCE` that only add the size of the destination at the end.
#[rustfmt::skip]
const FORTIFIED: &[&str] = &[
    "mbstowcs", "memcpy", "memmove", "mempcpy", "memset", "stpcpy", "stpncpy", "strcat", "strcpy", "strncat", "strncpy",
    "wcscat", "wcscpy", "wcsncat", "wcsncpy", "wcstombs", "wmemcpy", "wmemmove", "wmemset",
];

pub struct LibraryFunction {
    pub prototype: Prototype,
    pub(super) body: Body,
}

pub static FUNCTIONS: LazyLock<BTreeMap<String, LibraryFunction>> = LazyLock::new(|| {
    let mut functions = BTreeMap::new();
    for &Row { prototype, body } in HEADERS.iter().copied().flatten() {
        let mut add = |text: String| {
            let prototype = Prototype::parse(text);
            functions.insert(prototype.name.clone(), LibraryFunction { prototype, body });
        };
        if prototype.starts_with("T ") || prototype.contains("(T") {
            for (ty, suffix) in [("double", "("), ("float", "f("), ("long double", "l(")] {
                add(prototype.replace('T', ty).replace('(', suffix));
            }
            continue;
        }
        add(prototype.to_owned());
        if prototype.contains("scanf(") || prototype.contains("long strto") {
            let name = Prototype::parse(prototype.to_owned()).name;
            add(prototype.replace(&name, &format!("__isoc23_{name}")));
        }
    }
    functions
});

impl LibraryFunction {
    pub fn named(name: &str) -> Option<&'static LibraryFunction> {
        let name = match Intrinsic::from_name(name) {
            Some(Intrinsic::Memset) => "memset",
            Some(Intrinsic::Memcpy | Intrinsic::Memmove) => "memmove",
            // Apple's headers name a symbol outright, as in `"\01_fopen$DARWIN_EXTSN"`.
            _ => name.strip_prefix("\u{1}_").and_then(|symbol| symbol.split('$').next()).unwrap_or(name),
        };
        let fortified = name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk"));
        let plain = (ALIASES.iter().find(|&&(alias, _)| alias == name).map(|&(_, plain)| plain))
            .or(fortified.filter(|plain| FORTIFIED.contains(plain)))
            .or(name.strip_prefix("__isoc99_"))
            .or(name.strip_prefix("_IO_"))
            .or(name.strip_suffix("_unlocked"));
        FUNCTIONS.get(plain.unwrap_or(name))
    }
}
