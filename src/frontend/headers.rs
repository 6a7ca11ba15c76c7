//! The built-in headers, and what they say of a function that a program calls without including them.

use std::sync::LazyLock;

use include_dir::{Dir, include_dir};

use super::types::{Arithmetic, CType, FunctionType};
use crate::ir::Map;

pub static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/include");

/// The name and text of each, in order.
pub fn all() -> Vec<(&'static str, &'static str)> {
    let files = BUILT_IN.files().chain(BUILT_IN.dirs().flat_map(Dir::files));
    let mut headers: Vec<_> = files.filter_map(|file| file.path().to_str().zip(file.contents_utf8())).collect();
    headers.sort_unstable();
    headers
}

pub fn declaring(function: &str) -> Option<&'static str> {
    DECLARATIONS.get(function).map(|declaration| declaration.header)
}

/// With `void *` for each pointer to what only the header defines. `None` if a struct is passed or returned.
pub fn function_type(name: &str) -> Option<FunctionType> {
    let Declaration { ty, parameters, .. } = DECLARATIONS.get(name)?;
    let list = (*parameters)?;
    // A pointer to a function is always the last parameter.
    let list = list.find("(*)").map_or(list, |at| &list[..at + 2]);
    let parameters =
        list.split(", ").filter(|&it| it != "void" && it != "...").map(type_named).collect::<Option<_>>()?;
    Some(FunctionType { result: type_named(ty)?, parameters, variadic: list.ends_with("..."), has_prototype: true })
}

/// A function or a `typedef`. The headers write each in one line, and do not name parameters.
struct Declaration {
    header: &'static str,
    ty: &'static str,
    parameters: Option<&'static str>,
}

static DECLARATIONS: LazyLock<Map<&str, Declaration>> = LazyLock::new(|| {
    let mut declarations = Map::default();
    for (header, text) in all() {
        let lines = text.lines().filter(|line| line.ends_with(';') && !line.starts_with([' ', '#', '}']));
        for item in lines.filter(|line| !line.contains('{')).flat_map(|line| line.split_terminator(';')) {
            let function = item.strip_suffix(')').and_then(|item| item.split_once('('));
            let (head, parameters) = function.map_or((item, None), |(head, list)| (head, Some(list)));
            let (ty, name) = head.split_at(head.rfind([' ', '*']).map_or(0, |last| last + 1));
            declarations.entry(name).or_insert(Declaration { header, ty, parameters });
        }
    }
    declarations
});

fn type_named(text: &str) -> Option<CType> {
    let text =
        ["_Noreturn ", "typedef ", "const "].iter().fold(text.trim(), |text, word| text.trim_start_matches(word));
    if let Some(pointee) = text.strip_suffix('*') {
        return Some(type_named(pointee).unwrap_or(CType::VOID).pointer());
    }
    let arithmetic = match text {
        "void" => return Some(CType::VOID),
        "char" => Arithmetic::Char,
        "int" => Arithmetic::Int,
        "unsigned int" => Arithmetic::Unsigned,
        "long" => Arithmetic::Long,
        "unsigned long" => Arithmetic::UnsignedLong,
        "long long" => Arithmetic::LongLong,
        "unsigned long long" => Arithmetic::UnsignedLongLong,
        "float" => Arithmetic::Float,
        "double" => Arithmetic::Double,
        "long double" => Arithmetic::LongDouble,
        name => return type_named(DECLARATIONS.get(name)?.ty),
    };
    Some(arithmetic.into())
}
