//! A function's text, or a loop's, as a draft.

use std::ops::Range;

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::header::Header;
use super::statement::Tokens;
use crate::import::infer::{Draft, Line, Target, Wording, is_number};
use crate::ir::print::{READ_HOLE, WRITE_HOLE};
use crate::ir::read::lexer::Kind;
use crate::ir::{Const, Map, NodeId, Op, Role, Set, Type, Value};

/// A function as one dump has it.
pub struct Shown {
    /// With a hole for each argument.
    pub header: String,
    pub draft: Draft,
    /// False if the text breaks off.
    pub is_closed: bool,
}

pub struct Reader<'a> {
    /// The structs, by their names, which are spelled as those of values are.
    pub types: &'a IndexMap<String, String>,
    /// The node of a global or function, given its name and whether it is called.
    pub symbol: &'a mut dyn FnMut(&str, bool) -> NodeId,
    /// The number in its file of the text's first line.
    pub first_line: u32,
}

/// The lines that define each name.
#[derive(Default)]
struct Names {
    values: Map<String, usize>,
    blocks: Map<String, usize>,
    is_whole: bool,
}

const OTHER_TERMINATORS: [&str; 7] =
    ["invoke", "resume", "callbr", "indirectbr", "catchswitch", "catchret", "cleanupret"];

impl Reader<'_> {
    pub fn function(&mut self, text: &str) -> Shown {
        let tokens = Tokens::new(text);
        let Header { wording, arguments, end } = Header::of(&tokens);
        let (statements, is_closed) = tokens.statements(end);
        Shown { header: wording, draft: self.draft(&tokens, Some(arguments), statements), is_closed }
    }

    /// Some blocks of a function. Any name that they do not define is taken to be outside them.
    pub fn blocks(&mut self, text: &str) -> Draft {
        let tokens = Tokens::new(text);
        self.draft(&tokens, None, tokens.statements(0).0)
    }

    /// A global or a declaration, with the symbols that it names after its own.
    pub fn symbol_line(&mut self, text: &str) -> (String, Vec<NodeId>) {
        let (tokens, mut symbols) = (Tokens::new(text), Vec::new());
        let own = (0..tokens.len()).find(|&at| tokens.kind(at) == Kind::Global);
        let wording = tokens.wording(0..tokens.len(), |at| {
            (tokens.kind(at) == Kind::Global && Some(at) != own).then(|| {
                symbols.push((self.symbol)(&tokens.name(at), false));
                READ_HOLE
            })
        });
        (wording, symbols)
    }

    fn draft(&mut self, tokens: &Tokens, arguments: Option<Vec<String>>, statements: Vec<Range<usize>>) -> Draft {
        let mut names = Names { is_whole: arguments.is_some(), ..Names::default() };
        let mut lines: Vec<Line> = Vec::new();
        for name in arguments.into_iter().flatten() {
            names.values.insert(name.clone(), lines.len());
            lines.push(Line { number: self.first_line, ..Line::new(Op::Argument, Type::PTR, name) });
        }
        let mut last_number = lines.iter().rev().find_map(|line| line.name.parse::<u32>().ok());
        let mut variables = Set::default();
        for (name, at) in variables_of(tokens, &statements, &names) {
            variables.insert(name.clone());
            // An argument that is assigned stands for the variable too.
            names.values.entry(name.clone()).or_insert_with(|| {
                lines.push(Line {
                    number: self.first_line + tokens.lines[at],
                    ..Line::new(Op::Variable, Type::PTR, name)
                });
                lines.len() - 1
            });
        }
        let written = statements
            .iter()
            .flat_map(|it| defined_at(tokens, it).or((tokens.kind(it.start) == Kind::Label).then_some(it.start)));
        let written: Set<String> = written.map(|at| tokens.name(at)).collect();
        let targets: Set<String> =
            (0..tokens.len()).filter(|&at| tokens.before(at) == "label").map(|at| tokens.name(at)).collect();

        let mut instructions = Vec::new();
        for statement in statements {
            let number = self.first_line + tokens.lines[statement.start];
            let is_label = tokens.kind(statement.start) == Kind::Label;
            let is_in_block = lines.last().is_some_and(|last| {
                last.is_block() || (last.traits.op.is_instruction() && !last.traits.op.is_terminator())
            });
            if is_label || !is_in_block {
                let implied = last_number.map_or(0, |last| last.saturating_add(1)).to_string();
                let is_entry = !lines.last().is_some_and(|last| last.traits.op.is_terminator());
                let name = match is_label {
                    true => tokens.name(statement.start),
                    false if is_entry && !names.is_whole => unlabelled_preheader(tokens, &written),
                    false if !written.contains(&implied) && (is_entry || targets.contains(&implied)) => implied,
                    false => String::new(),
                };
                last_number = name.parse().ok().or(last_number);
                names.blocks.insert(name.clone(), lines.len());
                lines.push(Line { number, ..Line::new(Op::Block, Type::LABEL, name) });
            }
            if is_label {
                continue;
            }
            let defined = defined_at(tokens, &statement).map(|at| tokens.name(at));
            last_number = defined.as_ref().and_then(|name| name.parse().ok()).or(last_number);
            let name = defined.filter(|name| !variables.contains(name)).unwrap_or_default();
            let ty = if name.is_empty() { Type::VOID } else { Type::PTR };
            if !name.is_empty() {
                names.values.insert(name.clone(), lines.len());
            }
            let op = op_of(tokens.word(mnemonic_at(tokens, &statement)));
            instructions.push((lines.len(), statement));
            lines.push(Line { number, ..Line::new(op, ty, name) });
        }
        for (index, statement) in instructions {
            self.instruction(tokens, statement, &names, &mut lines[index]);
        }
        Draft { lines }
    }

    /// A phi, a `br` and a `switch` have their operands where the opcode table says, so that analyses can read them. A
    /// constant among those has no hole, since it is still in the wording.
    fn instruction(&mut self, tokens: &Tokens, statement: Range<usize>, names: &Names, line: &mut Line) {
        let (op, mnemonic) = (line.traits.op, mnemonic_at(tokens, &statement));
        let assigned = defined_at(tokens, &statement);
        let start = if assigned == Some(statement.start) { statement.start + 2 } else { statement.start };
        let labels = statement.clone().filter(|&at| tokens.word(at) == "label").count();
        let has_pairs = matches!(op, Op::Phi | Op::Switch);
        let (mut operands, mut blocks) = (SmallVec::<[(Role, Target); 3]>::new(), Vec::new());
        let text = tokens.wording(start..statement.end, |at| {
            if Some(at) == assigned {
                return Some(WRITE_HOLE);
            }
            let is_block = tokens.before(at) == "label"
                || (op == Op::Phi && tokens.before(at) == "," && tokens.word(at + 1) == "]");
            let lacks_value =
                if has_pairs { operands.len() % 2 == 0 } else { op == Op::Br && labels == 2 && operands.is_empty() };
            let target = match tokens.kind(at) {
                _ if !is_block && !lacks_value && (has_pairs || op == Op::Br) => return None,
                Kind::Local => self.local(tokens, at, is_block, names)?,
                Kind::Global => Target::Value((self.symbol)(&tokens.name(at), tokens.word(at + 1) == "(").into()),
                _ => return None,
            };
            if is_block && lacks_value {
                let written = tokens.word(at.saturating_sub(if op == Op::Phi { 2 } else { 3 }));
                operands.push((Role::Read, Target::Value(constant(written))));
            }
            blocks.extend(is_block.then_some(operands.len()));
            operands.push((Role::Read, target));
            Some(READ_HOLE)
        });
        let is_well_formed = match op {
            Op::Phi | Op::Switch => operands.len() == 2 * blocks.len() && !blocks.is_empty(),
            Op::Br => matches!((operands.len(), &blocks[..]), (1, [0]) | (3, [1, 2])),
            _ => true,
        };
        if !is_well_formed {
            line.traits.op = if op == Op::Phi { Op::Opaque } else { Op::OpaqueExit };
        }
        if let Some(variable) = assigned.filter(|_| line.name.is_empty()) {
            operands.push((Role::Write, Target::Line(names.values[&tokens.name(variable)])));
        }
        line.operands = operands;
        line.wording = Some(Wording { text, mnemonic: crate::source::printable(tokens.word(mnemonic)).into() });
    }

    /// `None` for a type, and for a name that is not defined, which the verifier will have its say about.
    fn local(&self, tokens: &Tokens, at: usize, is_block: bool, names: &Names) -> Option<Target> {
        let name = tokens.name(at);
        let stands_as_type = matches!(tokens.before(at), "alloca" | "load" | "getelementptr" | "inbounds" | "x" | "to")
            || (tokens.before(at) == "(" && tokens.word(at + 1) == ")")
            || (matches!(tokens.kind(at + 1), Kind::Local | Kind::Global) && tokens.lines[at + 1] == tokens.lines[at])
            || matches!(tokens.word(at + 1), "*" | "zeroinitializer" | "undef" | "poison");
        let (first, second) = if is_block { (&names.blocks, &names.values) } else { (&names.values, &names.blocks) };
        match first.get(&name).or(second.get(&name)) {
            _ if stands_as_type && (self.types.contains_key(&name) || !names.is_whole) => None,
            Some(&line) => Some(Target::Line(line)),
            None if names.is_whole || (self.types.contains_key(&name) && !is_number(&name)) => None,
            None => Some(Target::Outside { name, is_block }),
        }
    }
}

/// The entry block has no label, and its number follows those of the arguments, which a loop's dump leaves out. The
/// header's first phi has it.
fn unlabelled_preheader(tokens: &Tokens, written: &Set<String>) -> String {
    let phi = (0..tokens.len()).skip_while(|&at| tokens.word(at) != "phi");
    let blocks =
        phi.filter(|&at| tokens.kind(at) == Kind::Local && tokens.before(at) == "," && tokens.word(at + 1) == "]");
    blocks.map(|at| tokens.name(at)).find(|name| is_number(name) && !written.contains(name)).unwrap_or_default()
}

fn op_of(mnemonic: &str) -> Op {
    match mnemonic {
        "phi" => Op::Phi,
        "br" => Op::Br,
        "switch" => Op::Switch,
        "ret" => Op::Ret,
        "unreachable" => Op::Unreachable,
        _ if OTHER_TERMINATORS.contains(&mnemonic) => Op::OpaqueExit,
        _ => Op::Opaque,
    }
}

fn constant(written: &str) -> Value {
    match (written, written.parse()) {
        ("true" | "false", _) => Const::bool(written == "true").into(),
        (_, Ok(number)) => Value::int(Type::I64, number),
        _ => Const::Undef(Type::PTR).into(),
    }
}

/// The token of the name that `statement` gives a value: the one before `=`, or the first of a student's `move`.
fn defined_at(tokens: &Tokens, statement: &Range<usize>) -> Option<usize> {
    match tokens.word(statement.start) {
        "move" => statement.clone().find(|&at| tokens.kind(at) == Kind::Local && tokens.word(at + 1) == ","),
        _ => Some(statement.start)
            .filter(|&at| tokens.kind(at) == Kind::Local && statement.len() > 1 && tokens.word(at + 1) == "="),
    }
}

fn mnemonic_at(tokens: &Tokens, statement: &Range<usize>) -> usize {
    let first = statement.start + if defined_at(tokens, statement) == Some(statement.start) { 2 } else { 0 };
    first + usize::from(matches!(tokens.word(first), "tail" | "musttail" | "notail"))
}

/// The names that are assigned more than once, or by `move`, each with the token that shows it.
fn variables_of(tokens: &Tokens, statements: &[Range<usize>], arguments: &Names) -> Vec<(String, usize)> {
    let mut counts = Map::<String, usize>::default();
    let variable = |statement: &Range<usize>| {
        let at = defined_at(tokens, statement)?;
        let name = tokens.name(at);
        let count = counts.entry(name.clone()).or_insert(usize::from(arguments.values.contains_key(&name)));
        let before = std::mem::replace(count, *count + if at == statement.start { 1 } else { 2 });
        (before < 2 && *count >= 2).then_some((name, at))
    };
    statements.iter().filter_map(variable).collect()
}
