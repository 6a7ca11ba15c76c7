//! Inputs and results, in words.

use super::Replay;
use super::cases::{Case, Stream};
use crate::interp::sandbox::{Argument, Datum, Ending, Outcome};
use crate::ir::{Graph, NodeId, Type, eval, print, sign_extend};

/// How much output is shown on each side of the first byte that differs.
const CONTEXT_BYTES: usize = 30;
/// In an array, a number that comes more times in a row than this is written once, with its count.
const MOST_REPEATS: usize = 4;
const MOST_ITEMS: usize = 16;

pub fn case(graph: &Graph, function: NodeId, case: &Case, has_read_input: bool) -> String {
    let argument = |(parameter, argument): (NodeId, &Argument)| match argument {
        Argument::Number(bits) => number(graph.ty(parameter), *bits),
        Argument::Buffer { element, values } => array(*element, values),
    };
    let arguments: Vec<String> = graph.arguments(function).zip(&case.arguments).map(argument).collect();
    let input = match &case.stream {
        Stream::File { name, .. } => format!(" with the input {name}"),
        Stream::Numbers(numbers) if has_read_input && numbers.is_empty() => " with an empty line as input".to_owned(),
        Stream::Numbers(_) if has_read_input => format!(" with the input \"{}\"", case.stream.bytes().escape_ascii()),
        Stream::Numbers(_) => String::new(),
    };
    format!("{}({}){input}", print::value(graph, function), arguments.join(", "))
}

/// An array has too many numbers to type, and generated standard input is in no file.
pub fn replay(graph: &Graph, function: NodeId, case: &Case, has_read_input: bool) -> Option<Replay> {
    let argument = |(parameter, argument): (NodeId, &Argument)| match argument {
        Argument::Number(bits) => Some(number(graph.ty(parameter), *bits)),
        Argument::Buffer { .. } => None,
    };
    let arguments: Vec<String> = graph.arguments(function).zip(&case.arguments).map(argument).collect::<Option<_>>()?;
    let input = match &case.stream {
        Stream::File { name, .. } => Some(name.clone()),
        Stream::Numbers(_) if has_read_input => return None,
        Stream::Numbers(_) => None,
    };
    let name = print::value(graph, function);
    let name = name.text().strip_prefix('@').filter(|name| !name.starts_with('"'))?;
    Some(Replay { call: format!("{name}({})", arguments.join(", ")), input })
}

/// Zeros follow `values`.
fn array(element: Type, values: &[u64]) -> String {
    let runs = values.chunk_by(|one, next| one == next);
    let mut items = runs.flat_map(|run| run.chunks(if run.len() > MOST_REPEATS { run.len() } else { 1 }));
    let item = |run: &[u64]| match run.len() {
        1 => format!("{}, ", number(element, run[0])),
        count => format!("{} ({count} times), ", number(element, run[0])),
    };
    let shown: String = items.by_ref().take(MOST_ITEMS).map(item).collect();
    match items.map(<[u64]>::len).sum::<usize>() {
        0 => format!("[{shown}0, ...]"),
        hidden => format!("[{shown}({hidden} more), 0, ...]"),
    }
}

pub fn ending(graph: &Graph, outcome: &Outcome) -> String {
    match &outcome.ending {
        Ending::Returned(None) => "returns".to_owned(),
        Ending::Returned(Some(result)) => format!("returns {}", datum(graph, result)),
        Ending::Exited(status) => format!("exits with status {status}"),
        Ending::Fault(fault) => format!("faults {}", fault.message),
        Ending::Unsupported(why) => format!("cannot be run {}", why.message),
        Ending::OutOfFuel => format!("has not ended after {} steps", outcome.steps),
    }
}

/// What each of two outputs has on the first line where they differ.
pub fn first_differing_line(a: &[u8], b: &[u8]) -> (String, String) {
    let alike = a.iter().zip(b).take_while(|(one, other)| one == other).count();
    let line_start = a[..alike].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
    let line = 1 + a[..alike].iter().filter(|&&byte| byte == b'\n').count();
    let start = line_start.max(alike.saturating_sub(CONTEXT_BYTES));
    let prints = |output: &[u8]| {
        let rest = output[alike..].split_inclusive(|&byte| byte == b'\n').next().map_or(0, <[u8]>::len);
        let (before, after) =
            (if start > line_start { "..." } else { "" }, if rest > CONTEXT_BYTES { "..." } else { "" });
        match &output[start..alike + rest.min(CONTEXT_BYTES)] {
            [] => format!("prints nothing on line {line}"),
            shown => format!("prints {before}\"{}\"{after} on line {line}", shown.escape_ascii()),
        }
    };
    (prints(a), prints(b))
}

pub fn datum(graph: &Graph, datum: &Datum) -> String {
    match *datum {
        Datum::Undefined => "an undefined value".to_owned(),
        Datum::Number(ty, bits) => number(ty, bits),
        Datum::Pointer { target, offset: 0 } => format!("a pointer to {}", print::value(graph, target)),
        Datum::Pointer { target, offset } => format!("a pointer to byte {offset} of {}", print::value(graph, target)),
    }
}

pub fn number(ty: Type, bits: u64) -> String {
    match (ty, ty.int_bits()) {
        (Type::I1, _) => (bits != 0).to_string(),
        (_, Some(width)) => sign_extend(bits, width).to_string(),
        (Type::FLOAT, _) => format!("{:?}", f32::from_bits(bits as u32)),
        (Type::DOUBLE, _) => format!("{:?}", eval::float_value(ty, bits)),
        _ if bits == 0 => "null".to_owned(),
        _ => format!("{bits:#x}"),
    }
}
