//! Prints a state as IR, one node to a line.

use indexmap::IndexSet;

use super::{Missing, Moment, Portion};
use crate::import::history::NOT_SHOWN;
use crate::import::verbatim::wording;
use crate::import::{Coverage, Gap};
use crate::ir::print::{self, Line, Tag};
use crate::ir::read::lexer::{self, Kind};
use crate::ir::{Graph, NodeId, Op, Set, Snapshot};

/// No access that ARM makes needs more.
const AMPLE_ALIGNMENT: u64 = 16;

/// Gives the text, and the node of each of its lines but the last few, which belong to none.
pub fn print(moment: Moment, portion: Portion) -> Result<(String, Vec<NodeId>), Missing> {
    let (text, lines, called) = Default::default();
    let mut writer = Writer { moment, portion, text, lines, symbols: roots(moment, portion)?, called };
    let mut next = 0;
    while let Some(&symbol) = writer.symbols.get_index(next) {
        writer.symbol(symbol)?;
        next += 1;
    }
    if writer.lines.is_empty() {
        return Err(Missing::Module);
    }
    writer.preamble();
    Ok((writer.text, writer.lines))
}

fn roots(Moment { graph, journal, imported, run }: Moment, portion: Portion) -> Result<IndexSet<NodeId>, Missing> {
    let all = || graph.globals().chain(graph.functions());
    match portion {
        Portion::Function(function) => Ok(IndexSet::from([function])),
        Portion::Program
            if imported.has_lone_function()
                && let Some(main) = graph.function_named("main").filter(|&main| stands_alone(graph, main)) =>
        {
            Ok(IndexSet::from([main]))
        }
        _ if !imported.runs[..=run].iter().any(|it| it.coverage == Coverage::Module) => Err(Missing::Module),
        Portion::Program
            if imported.runs[run].coverage != Coverage::Module && graph.function_named("main").is_some() =>
        {
            let own = journal.runs()[run].function;
            let starts = ["main", "llvm.global_ctors", "llvm.global_dtors"];
            Ok(all().filter(|&it| Some(it) == own || starts.contains(&&*graph.name(it))).collect())
        }
        // A mere name that nothing uses any more is no loss.
        Portion::Program | Portion::Module => {
            Ok(all().filter(|&it| is_shown(wording(graph, graph.detail(it)))).collect())
        }
    }
}

/// Whether `function` means the same in any module: it names no global, and leaves nothing to the target's layout.
fn stands_alone(graph: &Graph, function: NodeId) -> bool {
    let mut instructions = graph.blocks(function).flat_map(|block| graph.instructions(block));
    instructions.all(|node| {
        let mut named = graph.operands(node).filter_map(|it| it.value.node());
        !["getelementptr", "ptrtoint", "inttoptr"].contains(&graph.mnemonic(node))
            && named.all(|it| graph.op(it) != Op::Global && !is_sized_call(graph, it))
    }) && graph.entry(function).is_some()
}

fn is_sized_call(graph: &Graph, callee: NodeId) -> bool {
    graph.op(callee) == Op::Function && ["mem", "alloc"].iter().any(|part| graph.name(callee).contains(part))
}

struct Writer<'a> {
    moment: Moment<'a>,
    portion: Portion,
    text: String,
    lines: Vec<NodeId>,
    /// Those that have been written, and then those that have only been named.
    symbols: IndexSet<NodeId>,
    called: Set<NodeId>,
}

impl Writer<'_> {
    fn symbol(&mut self, symbol: NodeId) -> Result<(), Missing> {
        let Moment { graph, imported, run, .. } = self.moment;
        let (words, gap) = (wording(graph, graph.detail(symbol)), imported.gap(symbol, run));
        let is_outline = matches!(self.portion, Portion::Function(function) if function != symbol);
        let is_defined = graph.is_live(symbol) && (words.starts_with("define") || gap == Some(Gap::MachineCode));
        match gap {
            Some(gap) if is_defined && !is_outline => return Err(Missing::Function(symbol, gap)),
            Some(Gap::MachineCode) => self.unknown(symbol)?,
            _ if !graph.is_live(symbol) || !is_shown(words) => self.unshown(symbol)?,
            _ if is_defined => self.function(symbol, is_outline),
            _ if is_outline && let Some(outline) = without_contents(words) => self.put(symbol, &outline),
            _ => self.declaration(&Snapshot::of(graph, symbol)),
        }
        Ok(())
    }

    fn function(&mut self, function: NodeId, is_outline: bool) {
        let graph = self.moment.graph;
        for node in print::rows(graph, function).take(if is_outline { 1 } else { usize::MAX }) {
            let line = print::node_in_full(graph, node);
            self.note_symbols(&line);
            // The reader would give the result the next number, which in the record may be another node's.
            if drops_result(graph, node, line.text()) {
                self.put(node, &format!("%unused.{} = {}", node.number(), line.text()));
            } else {
                self.put(node, line.text());
            }
        }
        self.put(function, if is_outline { "unreachable }" } else { "}" });
    }

    fn declaration(&mut self, snapshot: &Snapshot) {
        let Moment { graph, imported, run, .. } = self.moment;
        let line = print::snapshot_in_full(graph, snapshot);
        self.note_symbols(&line);
        // A pass on a function may raise a global's alignment, and rely on that before any dump has shown it.
        let may_be_stale = self.portion == Portion::Module && imported.runs[run].coverage != Coverage::Module;
        let stated = line.text().rsplit_once(", align ").filter(|(_, rest)| may_be_stale && !rest.contains('"'));
        match stated.and_then(|(start, rest)| Some((start, rest.split(',').next()?.parse::<u64>().ok()?))) {
            Some((start, align)) => self.put(snapshot.node, &format!("{start}, align {}", align.max(AMPLE_ALIGNMENT))),
            None => self.put(snapshot.node, line.text()),
        }
    }

    /// A pass on a function may add a declaration or a constant, which only a later dump of the module shows.
    fn unshown(&mut self, symbol: NodeId) -> Result<(), Missing> {
        let Moment { graph, imported, .. } = self.moment;
        let is_timeless = |line: &&Snapshot| {
            let mut words = wording(graph, line.traits.detail).split(' ');
            words
                .find(|word| ["declare", "constant", "global", "alias"].contains(word))
                .is_some_and(|it| it == "declare" || it == "constant")
        };
        match imported.first_line(symbol).filter(is_timeless) {
            // A file is whole, so the reader will say what it lacks.
            _ if self.moment.is_file() => {}
            Some(line) => self.declaration(line),
            None => self.unknown(symbol)?,
        }
        Ok(())
    }

    /// The reader declares a function from its calls.
    fn unknown(&mut self, symbol: NodeId) -> Result<(), Missing> {
        match self.portion {
            _ if self.called.contains(&symbol) => {}
            Portion::Function(_) => {
                self.put(symbol, &format!("{} = external global i8", print::value(self.moment.graph, symbol)))
            }
            Portion::Program | Portion::Module => return Err(Missing::Symbol(symbol)),
        }
        Ok(())
    }

    fn note_symbols(&mut self, line: &Line) {
        let mut pieces = line.pieces().peekable();
        while let Some(piece) = pieces.next() {
            if let Some(symbol) = piece.node.filter(|_| piece.tag == Tag::Global) {
                self.symbols.insert(symbol);
                self.called.extend(pieces.peek().filter(|next| next.text.starts_with('(')).map(|_| symbol));
            }
        }
    }

    fn put(&mut self, node: NodeId, line: &str) {
        self.text.extend([line, "\n"]);
        self.lines.push(node);
    }

    /// The target, and the types that the text names. The reader finds them wherever they stand.
    fn preamble(&mut self) {
        let Moment { imported, run, .. } = self.moment;
        let (mut scanned, mut named) = (0, Set::default());
        while scanned < self.text.len() && !imported.types.is_empty() {
            let rest = &self.text[scanned..];
            let locals = lexer::scan(rest).filter(|token| token.kind == Kind::Local);
            let names = locals.map(|token| lexer::name(&rest[token.span.range()]));
            let new = names.filter(|name| imported.types.contains_key(name) && named.insert(name.clone()));
            let definitions: String = new.flat_map(|name| [imported.line_at(true, &name, run), "\n"]).collect();
            scanned = self.text.len();
            self.text += &definitions;
        }
        self.text.extend(imported.targets.keys().flat_map(|name| [imported.line_at(false, name, run), "\n"]));
        // This tells the reader that a call may disagree with its callee, as C allows.
        if !self.moment.is_file() || imported.targets.contains_key("datalayout") {
            self.text += "!llvm.ident = !{}\n";
        }
    }
}

fn is_shown(wording: &str) -> bool {
    !wording.is_empty() && !wording.ends_with(NOT_SHOWN)
}

fn drops_result(graph: &Graph, node: NodeId, line: &str) -> bool {
    let before_callee = || line.split(['@', '(']).next().unwrap_or_default().split(' ');
    graph.op(node) == Op::Opaque
        && !line.starts_with('%')
        && graph.mnemonic(node) == "call"
        && !before_callee().any(|word| word == "void")
}

/// The line of a global with zeros for its contents, which may be long and name many others. Only the type is scanned.
fn without_contents(line: &str) -> Option<String> {
    let mut words = lexer::scan(line).map(|token| (&line[token.span.range()], token.span.start as usize));
    words
        .find(|(word, _)| ["global", "constant", "external", "extern_weak", "declare", "alias"].contains(word))
        .filter(|(word, _)| ["global", "constant"].contains(word))?;
    let (mut depth, mut is_first) = (0usize, true);
    let (_, contents) = words.find(|&(word, _)| {
        let is_past = depth == 0 && !std::mem::take(&mut is_first) && !["*", "(", "addrspace"].contains(&word);
        match word {
            "(" | "[" | "{" | "<" => depth += 1,
            ")" | "]" | "}" | ">" => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_past
    })?;
    Some(format!("{}zeroinitializer", &line[..contents]))
}

#[cfg(test)]
mod tests {
    use super::without_contents;

    #[test]
    fn an_outline_keeps_the_linkage_and_the_type() {
        for (line, expected) in [
            ("@a = internal global [2 x i32] [i32 1, i32 2], align 4", Some("@a = internal global [2 x i32] ")),
            ("@b = constant <{ i8, %s }> <{ i8 1, %s undef }>", Some("@b = constant <{ i8, %s }> ")),
            ("@c = global i32 (i32)* \0", Some("@c = global i32 (i32)* ")),
            ("@d = external global i32, align 4", None),
            ("declare i32 @global(i32)", None),
        ] {
            assert_eq!(without_contents(line), expected.map(|start| format!("{start}zeroinitializer")), "{line}");
        }
    }
}
