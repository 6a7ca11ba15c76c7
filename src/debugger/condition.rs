//! The `if` of a breakpoint: tests joined by `&&`, in alternatives joined by `||`.

use std::cmp::Ordering;

use crate::ir::{Graph, NodeId, Op, print};
use crate::pipeline::Record;
use crate::pipeline::table;
use crate::source::FileLine;

#[derive(Clone, Debug)]
pub struct Condition {
    alternatives: Vec<Vec<Test>>,
    pub text: String,
}

#[derive(Clone, Debug)]
struct Test {
    field: Field,
    /// The outcomes of comparing the field with the value that pass the test.
    accepted: &'static [Ordering],
}

#[derive(Clone, Debug)]
enum Field {
    Id(u32),
    Line(FileLine),
    Op(Op),
    Type(String),
    Pass(String),
    Function(String),
}

/// What a condition is tested on.
pub struct Subject<'a> {
    pub pass: &'a str,
    pub function: Option<NodeId>,
    pub node: Option<NodeId>,
}

/// Each operator comes before those that it starts with.
const OPERATORS: [(&str, &[Ordering]); 6] = {
    use Ordering::*;
    [
        ("==", &[Equal]),
        ("!=", &[Less, Greater]),
        ("<=", &[Less, Equal]),
        (">=", &[Greater, Equal]),
        ("<", &[Less]),
        (">", &[Greater]),
    ]
};

impl Condition {
    pub fn parse(text: &str) -> Result<Condition, String> {
        let alternatives = text.split("||").map(|alternative| alternative.split("&&").map(Test::parse).collect());
        Ok(Condition { alternatives: alternatives.collect::<Result<_, _>>()?, text: text.trim().to_owned() })
    }

    /// The functions that it names, for the debugger to check.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        self.alternatives.iter().flatten().filter_map(|test| match &test.field {
            Field::Function(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// Likewise the passes.
    pub fn passes(&self) -> impl Iterator<Item = &str> {
        self.alternatives.iter().flatten().filter_map(|test| match &test.field {
            Field::Pass(name) => Some(name.as_str()),
            _ => None,
        })
    }

    /// Likewise the lines.
    pub fn lines(&self) -> impl Iterator<Item = &FileLine> {
        self.alternatives.iter().flatten().filter_map(|test| match &test.field {
            Field::Line(line) => Some(line),
            _ => None,
        })
    }

    pub fn holds(&self, record: &Record, graph: &Graph, subject: &Subject) -> bool {
        self.alternatives.iter().any(|tests| tests.iter().all(|test| test.holds(record, graph, subject)))
    }
}

impl Test {
    fn parse(text: &str) -> Result<Test, String> {
        let text = text.trim();
        let (name, rest) = text.split_at(text.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(text.len()));
        let operator = OPERATORS
            .iter()
            .find_map(|&(symbol, accepted)| Some((symbol, accepted, rest.trim().strip_prefix(symbol)?)));
        let (symbol, accepted, value) =
            operator.ok_or_else(|| format!("`{text}` is not a test such as `op == phi` or `line >= 7`"))?;
        let value = value.trim().trim_matches(['"', '\'']);
        let no_number = || format!("`{name}` is a number, and `{value}` is not");
        let field = match name {
            "id" => Field::Id(value.trim_start_matches('#').parse().map_err(|_| no_number())?),
            "line" => Field::Line(FileLine::parse(value).ok_or_else(no_number)?),
            "op" => Field::Op(
                Op::from_name(value).ok_or_else(|| format!("there is no opcode `{value}`; ARM's are in capitals"))?,
            ),
            "type" => Field::Type(type_name(value)?),
            "pass" => Field::Pass(value.to_owned()),
            "function" => Field::Function(value.trim_start_matches('@').to_owned()),
            _ => return Err(format!("a condition can test id, op, type, pass, function and line, but not `{name}`")),
        };
        if !matches!(field, Field::Id(_) | Field::Line(_)) && !["==", "!="].contains(&symbol) {
            return Err(format!("`{name}` can be tested with == and != only"));
        }
        Ok(Test { field, accepted })
    }

    /// What is not there, such as the node of a mark, equals nothing and is neither less nor greater.
    fn holds(&self, record: &Record, graph: &Graph, &Subject { pass, function, node }: &Subject) -> bool {
        let outcome = match &self.field {
            Field::Id(id) => node.map(|node| node.number().cmp(id)),
            Field::Line(line) => node.and_then(|node| line.compare(&record.source, graph.span(node))),
            Field::Op(op) => node.map(|node| graph.mnemonic(node).cmp(op.name())),
            Field::Type(name) => node.map(|node| print::ty(graph, graph.ty(node)).cmp(name)),
            Field::Pass(name) => Some(if table::is_called(pass, name) { Ordering::Equal } else { Ordering::Less }),
            Field::Function(name) => function.map(|function| graph.name(function).cmp(name)),
        };
        outcome.map_or(self.accepted == [Ordering::Less, Ordering::Greater], |outcome| self.accepted.contains(&outcome))
    }
}

fn type_name(name: &str) -> Result<String, String> {
    let is_integer = name.strip_prefix('i').is_some_and(|bits| bits.parse::<u8>().is_ok());
    match is_integer || ["void", "float", "double", "ptr", "label", "flags"].contains(&name) {
        true => Ok(name.to_owned()),
        false => Err(format!("no node has the type `{name}`; try i1, i32, float, ptr or void")),
    }
}
