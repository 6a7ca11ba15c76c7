//! Reads a call as the user types it, such as `gcd(12, 18)` or `sum([1, 2, 3], 3)`, by the function's own types.

use crate::debugger::Debugger;
use crate::interp::stepper::{Argument, Invocation};
use crate::ir::{Graph, Level, NodeId, Param, Passing, Type, TypeKind, eval, print, truncate};

/// How deep an argument's brackets may nest.
const MOST_NESTING: usize = 32;

/// The call as it is shown from then on, and what it means.
pub fn parse(debugger: &Debugger, text: &str) -> Result<(String, Invocation), String> {
    let (name, rest) = text.split_at(text.find(|it: char| it == '(' || it.is_whitespace()).unwrap_or(text.len()));
    let (name, rest) = (name.strip_prefix('@').unwrap_or(name), rest.trim());
    let (graph, function) = (debugger.graph(), debugger.function_named(name)?);
    debugger.erasure(function).map_or(Ok(()), Err)?;
    let list = match rest {
        "" => "",
        // The screen's prompt supplies the opening parenthesis, so the closing one may be left out.
        _ => inside(rest, "()")
            .or(rest.strip_prefix('('))
            .ok_or_else(|| format!("arguments go in parentheses, as in `{name}(1, 2)`"))?,
    };
    let texts = split(list)?;
    if name == "main" && texts.is_empty() {
        return Ok((name.to_owned(), Invocation { function, arguments: None }));
    }
    let params: Vec<Type> = graph.signature(function).params.iter().filter_map(typed_as).collect();
    if texts.len() != params.len() {
        let (wanted, given) = (params.len(), texts.len());
        let plural = if wanted == 1 { "" } else { "s" };
        return Err(format!("{} takes {wanted} argument{plural}, not {given}", prototype(graph, function)));
    }
    let mut arguments = Vec::new();
    for (number, (text, ty)) in (1..).zip(texts.iter().zip(params)) {
        read(graph, ty, text, 0, &mut arguments)
            .map_err(|why| format!("in argument {number} of {}: {why}", prototype(graph, function)))?;
    }
    Ok((format!("{name}({})", texts.join(", ")), Invocation { function, arguments: Some(arguments) }))
}

/// As in `gcd(i32 %m, i32 %n)`. The back end cuts arguments up, so there it has only the types.
pub fn prototype(graph: &Graph, function: NodeId) -> String {
    let mut names = graph.arguments(function).filter(|_| graph.level(function) == Level::Ir);
    let params = graph.signature(function).params.iter().filter_map(|param| {
        let name = names.next().map_or(String::new(), |name| format!(" {}", print::value(graph, name)));
        Some(print::ty(graph, typed_as(param)?) + &name)
    });
    format!("{}({})", graph.name(function), params.collect::<Vec<_>>().join(", "))
}

/// The type of what the user gives for `param`. As in C, a struct is passed and returned without a word of pointers.
fn typed_as(param: &Param) -> Option<Type> {
    match param.passing {
        Passing::Value => Some(param.ty),
        Passing::ByVal { ty, .. } => Some(ty),
        Passing::StructReturn(_) => None,
    }
}

fn inside<'t>(text: &'t str, brackets: &str) -> Option<&'t str> {
    text.strip_prefix(&brackets[..1])?.strip_suffix(&brackets[1..])
}

/// At the commas that are in no brackets or quotes.
fn split(list: &str) -> Result<Vec<&str>, String> {
    let (mut items, mut start, mut depth, mut quote) = (Vec::new(), 0, 0, None);
    let mut characters = list.char_indices();
    while let Some((at, character)) = characters.next() {
        match (character, quote) {
            ('\\', Some(_)) => _ = characters.next(),
            (_, Some(open)) => quote = (character != open).then_some(open),
            ('"' | '\'', None) => quote = Some(character),
            ('[' | '{' | '<', None) => depth += 1,
            (']' | '}' | '>', None) => depth -= 1,
            (',', None) if depth == 0 => items.push(list[std::mem::replace(&mut start, at + 1)..at].trim()),
            _ => {}
        }
    }
    if depth != 0 || quote.is_some() {
        return Err(format!("the brackets or quotes in `{list}` do not match"));
    }
    items.extend(Some(list[start..].trim()).filter(|last| start > 0 || !last.is_empty()));
    Ok(items)
}

/// Adds the scalars of one value to `scalars`.
fn read(graph: &Graph, ty: Type, text: &str, depth: usize, scalars: &mut Vec<Argument>) -> Result<(), String> {
    let (types, name) = (graph.types(), print::ty(graph, ty));
    let (brackets, count) = match *types.kind(ty) {
        TypeKind::Ptr => return pointer(graph, text).map(|it| scalars.push(it)),
        _ if ty.is_scalar() => return number(ty, text).map(|it| scalars.push(Argument::Bits(it))),
        _ if depth == MOST_NESTING => return Err(format!("it nests more than {MOST_NESTING} deep")),
        TypeKind::Vector { length, .. } => ("<>", length),
        TypeKind::Array { length, .. } => ("[]", length),
        TypeKind::Struct { ref fields, .. } => ("{}", fields.len() as u64),
        _ => return Err(format!("a value of type {name} cannot be typed in")),
    };
    let items = inside(text, brackets).map(split).transpose()?.filter(|items| items.len() as u64 == count);
    let items = items.ok_or_else(|| format!("{name} is written as {count} values in {brackets}, not `{text}`"))?;
    (0..).zip(items).try_for_each(|(index, item)| {
        let member = types.member(ty, index).map_or(types.lane(ty), |(member, _)| member);
        read(graph, member, item, depth + 1, scalars)
    })
}

fn number(ty: Type, text: &str) -> Result<u64, String> {
    let Some(width) = ty.int_bits() else {
        let value = if ty == Type::FLOAT { text.parse::<f32>().map(f64::from) } else { text.parse() };
        return Ok(eval::float_bits(ty, value.map_err(|_| format!("`{text}` is not a floating-point number"))?));
    };
    let value = integer(text).ok_or_else(|| format!("`{text}` is not an integer"))?;
    // The IR does not say whether it is signed.
    match (-(1 << (width - 1))..1 << width).contains(&value) {
        true => Ok(truncate(value as u64, width)),
        false => Err(format!("{text} does not fit in i{width}")),
    }
}

fn integer(text: &str) -> Option<i128> {
    if let Some(&[byte]) = inside(text, "''").and_then(|it| unescape(it).ok()).as_deref() {
        return Some(byte.into());
    }
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (radix, digits) = digits.strip_prefix("0x").map_or((10, digits), |digits| (16, digits));
    match text {
        "true" => Some(1),
        "false" => Some(0),
        _ => i128::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with(['-', '+'])).map(|it| sign * it),
    }
}

fn pointer(graph: &Graph, text: &str) -> Result<Argument, String> {
    if let Some(name) = text.strip_prefix('@') {
        let symbol = graph.globals().chain(graph.functions()).find(|&symbol| graph.name(symbol) == name);
        return symbol.map(Argument::Symbol).ok_or_else(|| format!("there is no global or function {text}"));
    }
    if let Some(string) = inside(text, "\"\"") {
        let values = unescape(string)?.into_iter().chain([0]).map(u64::from).collect();
        return Ok(Argument::Array { element: Type::I8, values });
    }
    let (word, list) = text.split_at(text.find('[').unwrap_or(0));
    let Some(items) = inside(list, "[]").map(split).transpose()? else {
        let forms = "null, @global, \"text\", [1, 2, 3] or double[1, 2]";
        return if text == "null" { Ok(Argument::Bits(0)) } else { Err(format!("a pointer is {forms}, not `{text}`")) };
    };
    let element = match word.trim() {
        "" if items.iter().any(|item| item.contains('.') && integer(item).is_none()) => Type::FLOAT,
        "" | "i32" => Type::I32,
        "i8" => Type::I8,
        "i16" => Type::I16,
        "i64" => Type::I64,
        "float" => Type::FLOAT,
        "double" => Type::DOUBLE,
        other => return Err(format!("an array is of i8, i16, i32, i64, float or double, not `{other}`")),
    };
    let values = items.into_iter().map(|item| number(element, item)).collect::<Result<_, _>>()?;
    Ok(Argument::Array { element, values })
}

fn unescape(text: &str) -> Result<Vec<u8>, String> {
    let (mut bytes, mut result) = (text.bytes(), Vec::new());
    while let Some(byte) = bytes.next() {
        result.push(match (byte == b'\\').then(|| bytes.next()) {
            None => byte,
            Some(Some(b'n')) => b'\n',
            Some(Some(b't')) => b'\t',
            Some(Some(b'0')) => 0,
            Some(Some(itself @ (b'\\' | b'"' | b'\''))) => itself,
            Some(_) => return Err(r#"the escapes are \n, \t, \0, \\, \" and \'"#.to_owned()),
        });
    }
    Ok(result)
}
