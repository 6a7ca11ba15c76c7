//! The `if` of a breakpoint: tests joined by `&&`, in alternatives joined by `||`.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use crate::import::names::nearest;
use crate::ir::{Graph, NodeId, Op, print};
use crate::pipeline::Record;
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
    Op(String),
    Type(String),
    Pass(String),
    Function(String),
    /// Some of the node's line. It counts as equal to a line that holds it.
    Text(String),
}

/// What a condition is tested on.
pub struct Subject<'a> {
    /// Whether the pass goes by this name.
    pub is_pass: &'a dyn Fn(&str) -> bool,
    pub function: Option<NodeId>,
    pub node: Option<NodeId>,
}

/// Each operator comes before those that it starts with.
const OPERATORS: [(&str, &[Ordering]); 8] = {
    use Ordering::*;
    [
        ("==", &[Equal]),
        ("!=", &[Less, Greater]),
        ("~", &[Equal]),
        ("!~", &[Less, Greater]),
        ("<=", &[Less, Equal]),
        (">=", &[Greater, Equal]),
        ("<", &[Less]),
        (">", &[Greater]),
    ]
};

/// LLVM's, which only dumps can have.
const OTHER_OPCODES: [&str; 8] =
    ["invoke", "resume", "landingpad", "callbr", "indirectbr", "atomicrmw", "cmpxchg", "fence"];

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

    /// Puts the symbol of each function in the place of what was typed for it.
    pub fn resolve_functions(&mut self, symbol: impl Fn(&str) -> Result<String, String>) -> Result<(), String> {
        self.alternatives.iter_mut().flatten().try_for_each(|test| match &mut test.field {
            Field::Function(name) => symbol(name).map(|symbol| *name = symbol),
            _ => Ok(()),
        })
    }

    /// Refuses a test of an opcode or a type that could never be told in `record`.
    pub fn check_nodes(&self, record: &Record, graph: &Graph) -> Result<(), String> {
        let opcodes = || (1..).map_while(|number| graph.node_numbered(number)).map(|node| graph.mnemonic(node));
        self.alternatives.iter().flatten().try_for_each(|test| match (&test.field, record.imported.is_some()) {
            (Field::Op(name), _) if Op::from_name(name).is_some() => Ok(()),
            (Field::Op(name), false) => Err(format!("there is no opcode `{name}`; ARM's are in capitals")),
            (Field::Op(name), true) if !OTHER_OPCODES.contains(&&**name) && !opcodes().any(|it| it == name) => {
                let guess = nearest(name, opcodes().collect::<BTreeSet<_>>().into_iter().map(String::from));
                let guess = guess.map_or(format!("; try `text ~ {name}`"), |it| format!("; did you mean `{it}`?"));
                Err(format!("no line of the dumps has the opcode `{name}`{guess}"))
            }
            (Field::Type(name), true) => {
                Err(format!("`type` cannot be tested in dumps, whose lines are kept as text; try `text ~ {name}`"))
            }
            _ => Ok(()),
        })
    }

    /// The passes that it names.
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
            "op" => Field::Op(value.to_owned()),
            "type" => Field::Type(type_name(value)?),
            "pass" => Field::Pass(value.to_owned()),
            "function" => Field::Function(value.trim_start_matches('@').to_owned()),
            "text" if value.is_empty() => return Err("`text` needs some to look for".to_owned()),
            "text" => Field::Text(value.to_owned()),
            _ => {
                return Err(format!(
                    "a condition can test id, op, type, pass, function, line and text, but not `{name}`"
                ));
            }
        };
        match (&field, symbol) {
            (Field::Text(_), "~" | "!~") => {}
            (Field::Text(_), _) => return Err("`text` can be tested with ~ and !~ only".to_owned()),
            (_, "~" | "!~") => return Err("only `text` can be tested with ~ and !~".to_owned()),
            (Field::Id(_) | Field::Line(_), _) | (_, "==" | "!=") => {}
            _ => return Err(format!("`{name}` can be tested with == and != only")),
        }
        Ok(Test { field, accepted })
    }

    /// What is not there, such as the node of a mark, equals nothing and is neither less nor greater.
    fn holds(&self, record: &Record, graph: &Graph, &Subject { is_pass, function, node }: &Subject) -> bool {
        let equal_if = |is_so: bool| if is_so { Ordering::Equal } else { Ordering::Less };
        let outcome = match &self.field {
            Field::Id(id) => node.map(|node| node.number().cmp(id)),
            Field::Line(line) => node.and_then(|node| line.compare(&record.source, graph.span(node))),
            Field::Op(op) => node.map(|node| graph.mnemonic(node).cmp(op)),
            Field::Type(name) => node.map(|node| print::ty(graph, graph.ty(node)).cmp(name)),
            Field::Pass(name) => Some(equal_if(is_pass(name))),
            Field::Text(text) => node.map(|node| equal_if(print::node(graph, node).text().contains(text))),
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
