//! Cuts a function into blocks, and gives each unnamed argument, block and result the next number, as LLVM does.
//! Finds the names that are variables.

use super::debug::MetadataId;
use super::syntax::{Line, Name, Operand, Statement};
use crate::ir::{Map, Set, Type};
use crate::source::{Diagnostic, Span};

pub struct Body<'s> {
    pub arguments: Vec<Name<'s>>,
    pub blocks: Vec<Block<'s>>,
    /// The names that are assigned again or by `move`, each at the first place that shows it.
    pub variables: Vec<Name<'s>>,
    /// The type of each name, once `settle::body` has found it.
    pub types: Map<String, Type>,
    /// The variable of the source that lives at each address, where debug records say.
    pub declared: Map<String, MetadataId>,
    pub numbering: Numbering,
}

pub struct Block<'s> {
    pub name: Name<'s>,
    /// Each that has a result has a name.
    pub statements: Vec<Statement<'s>>,
    /// It is code after a terminator, and nothing names it.
    pub is_stray: bool,
}

/// The names of one function.
#[derive(Default)]
pub struct Numbering {
    next: u64,
    kinds: Map<String, NameKind>,
    /// Every label and result that the input names, whether or not it has been reached yet.
    written: Set<String>,
    pub errors: Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NameKind {
    /// The input did not write it out.
    Implied,
    Label,
    Value,
    Variable,
}

impl<'s> Body<'s> {
    pub fn new(header: Span, arguments: Vec<Option<Name<'s>>>, lines: Vec<Line<'s>>) -> Body<'s> {
        let names = lines.iter().filter_map(|line| match line {
            Line::Label(name) => Some(name),
            Line::Statement(statement) => statement.name.as_ref(),
        });
        let mut numbering = Numbering { written: names.map(|it| it.text.to_string()).collect(), ..Default::default() };
        let arguments = arguments.into_iter().map(|name| numbering.define(name, NameKind::Value, header)).collect();
        let mut body = Body {
            arguments,
            blocks: Vec::new(),
            variables: Vec::new(),
            types: Map::default(),
            declared: Map::default(),
            numbering,
        };
        let targets = targets(&lines);
        if !matches!(lines.first(), Some(Line::Label(_))) {
            body.open_block(None, header);
        }
        for line in lines {
            match line {
                Line::Label(name) => body.open_block(Some(name), header),
                Line::Statement(statement) => body.add(statement, &targets),
            }
        }
        body
    }

    pub fn statements(&self) -> impl Iterator<Item = &Statement<'s>> {
        self.blocks.iter().flat_map(|block| &block.statements)
    }

    pub fn used_names(&self) -> Set<&str> {
        let operands = self.statements().flat_map(|statement| &statement.steps).flat_map(|step| &step.operands);
        operands.filter_map(Operand::local).collect()
    }

    fn open_block(&mut self, label: Option<Name<'s>>, place: Span) {
        let name = self.numbering.define(label, NameKind::Label, place);
        self.blocks.push(Block { name, statements: Vec::new(), is_stray: false });
    }

    fn add(&mut self, mut statement: Statement<'s>, targets: &Set<String>) {
        let numbering = &mut self.numbering;
        // As in LLVM, code after a terminator opens a block. That takes the next number, if the input leaves it free.
        if self.blocks.last().is_some_and(Block::is_terminated) {
            let name = if numbering.written.contains(&numbering.next.to_string()) {
                Name { text: numbering.fresh("dead".to_owned()).into(), span: statement.span }
            } else {
                numbering.define(None, NameKind::Label, statement.span)
            };
            self.blocks.push(Block { is_stray: !targets.contains(&*name.text), name, statements: Vec::new() });
        }
        if statement.last_step().ty != Type::VOID {
            let earlier = statement.name.as_ref().and_then(|name| numbering.kinds.get(&*name.text).copied());
            if !matches!(earlier, Some(NameKind::Value | NameKind::Variable)) {
                statement.name = Some(numbering.define(statement.name.take(), NameKind::Value, statement.span));
            }
            if let Some(name) = &statement.name
                && (earlier == Some(NameKind::Value) || (earlier.is_none() && statement.is_move))
            {
                numbering.kinds.insert(name.text.to_string(), NameKind::Variable);
                self.variables.push(name.clone());
            }
        }
        self.blocks.last_mut().expect("the entry block").statements.push(statement);
    }
}

impl Block<'_> {
    pub fn is_terminated(&self) -> bool {
        self.statements.last().is_some_and(|last| last.last_step().op.is_terminator())
    }
}

impl Numbering {
    /// `wish`, lengthened until it is none of the input's names.
    pub fn fresh(&mut self, mut wish: String) -> String {
        if self.kinds.contains_key(&wish) {
            wish = format!("{wish}.{}", self.kinds.len());
        }
        while self.kinds.contains_key(&wish) || self.written.contains(&wish) {
            wish.push('_');
        }
        self.kinds.insert(wish.clone(), NameKind::Implied);
        wish
    }

    fn define<'s>(&mut self, written: Option<Name<'s>>, kind: NameKind, place: Span) -> Name<'s> {
        let kind = if written.is_some() { kind } else { NameKind::Implied };
        let name = written.unwrap_or_else(|| Name { text: self.next.to_string().into(), span: place });
        if let Ok(number) = name.text.parse::<u32>() {
            self.next = self.next.max(u64::from(number) + 1);
        }
        if let Some(first) = self.kinds.insert(name.text.to_string(), kind) {
            self.errors.push(Diagnostic::at(name.span, format!("%{} is defined twice", name.text)).help(
                if first == NameKind::Implied {
                    "an unnamed argument, entry block or result of a call takes the next number, and one took this"
                } else {
                    "each argument and each block needs a name of its own"
                },
            ));
        }
        name
    }
}

/// The names that are used as blocks.
fn targets(lines: &[Line]) -> Set<String> {
    let operands = lines.iter().flat_map(|line| match line {
        Line::Label(_) => &[][..],
        Line::Statement(statement) => &statement.last_step().operands,
    });
    operands.filter(|operand| operand.ty == Type::LABEL).filter_map(Operand::local).map(str::to_owned).collect()
}
