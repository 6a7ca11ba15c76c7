//! Compares a program, A, with ARM assembly that another compiler made of it, B. A runs in the interpreter, and B is
//! assembled, linked and run by the installed tools.

mod binary;
mod complaints;
mod exchange;
mod judge;
mod toolchain;

use std::path::Path;
use std::time::{Duration, Instant};

use encoding_rs::Encoding;
pub use toolchain::Toolchain;

use super::cases::{Case, Generator, Stream};
use super::trial::{Mismatch, Verdict};
use super::{Difference, Report, Settings, pairing, shrink, wording};
use crate::ir::{Graph, NodeId, Passing, Set, Type};
use crate::source::{Diagnostic, Language, Source, Span, read_regular_file};
use binary::Binary;
use judge::{Judge, Task};

/// Each run starts a process, so shrinking stops after this many, or after this long.
const MOST_SHRINKING_RUNS: usize = 200;
const LONGEST_SHRINKING: Duration = Duration::from_secs(10);
/// While an input is shrunk, B is taken to hang after this. The result is checked with full patience.
const SHORT_PATIENCE: Duration = Duration::from_millis(100);

/// A program that reads nothing within its fuel gets this many times as much, on this many inputs.
const MORE_FUEL: u64 = 1000;
const MOST_LONG_RUNS: usize = 4;

/// The user's file.
pub struct Assembly {
    pub source: Source,
    /// What is assembled: the same lines in their own encoding, without a byte order mark, CRs, or a final `.end`.
    bytes: Vec<u8>,
}

pub struct Checker<'a> {
    judge: Judge<'a>,
    /// The processor time after which B hangs, beyond what A's running time explains.
    patience: Duration,
    /// The standard input of the last difference, as a redirection or a pipe, with `{}` for the command.
    feeding: String,
}

impl<'a> Checker<'a> {
    pub fn new(
        graph: &'a Graph,
        assembly: &'a Assembly,
        tools: &'a Toolchain,
        patience: Duration,
    ) -> Result<Checker<'a>, Vec<Diagnostic>> {
        let judge = Judge::new(graph, Binary::build(graph, assembly, tools)?);
        Ok(Checker { judge, patience, feeding: String::new() })
    }

    /// The functions that A defines, callees first.
    pub fn functions(&self) -> Vec<NodeId> {
        pairing::callees_first(self.judge.graph)
    }

    /// Why `function` cannot be called alone, if it cannot.
    pub fn obstacle(&self, function: NodeId) -> Option<&'static str> {
        let (graph, signature) = (self.judge.graph, self.judge.graph.signature(function));
        let is_plain = signature.params.iter().all(|param| param.ty.is_scalar() && param.passing == Passing::Value)
            && (signature.result.ty.is_scalar() || signature.result.ty == Type::VOID);
        match () {
            _ if !self.judge.binary.symbols.contains_key(&function) => Some("B has no label of that name"),
            _ if graph.types().pointer_bytes() != 4 => Some("A is laid out for a 64-bit machine"),
            _ if !is_plain || signature.variadic => Some("only numbers and arrays can be passed"),
            _ if signature.params.len() > exchange::MOST_PARAMETERS => Some("there are too many parameters"),
            _ if graph.name(function) == "main" && !signature.params.is_empty() => Some("it takes a command line"),
            _ => None,
        }
    }

    /// Runs the whole program on generated standard input.
    pub fn program(&mut self, main: NodeId, settings: &Settings) -> Result<Report, Diagnostic> {
        let cases = Generator::new(self.judge.graph, main, settings.seed).take(settings.tries);
        let cases = cases.map(|case| Case { arguments: Vec::new(), ..case });
        self.search_generated(self.task(main, false, settings.fuel), cases.collect())
    }

    /// Runs the whole program on each of `inputs`, a name and its bytes.
    pub fn program_on(&mut self, main: NodeId, inputs: &[(String, Vec<u8>)], fuel: u64) -> Result<Report, Diagnostic> {
        self.search(self.task(main, false, fuel), &Case::for_files(inputs))
    }

    /// Calls a function that has no `obstacle`, by the AAPCS, on at most `most` of the generated inputs.
    pub fn function(&mut self, function: NodeId, settings: &Settings, most: usize) -> Result<Report, Diagnostic> {
        let cases = Generator::new(self.judge.graph, function, settings.seed).take(settings.tries);
        let cases = cases.step_by(settings.tries.div_ceil(most));
        self.search_generated(self.task(function, true, settings.fuel), cases.collect())
    }

    /// The commands that show the last difference of the whole program.
    pub fn commands(&self) -> [String; 3] {
        let [runtime, build, run] = self.judge.binary.commands();
        [runtime, build, self.feeding.replacen("{}", &run, 1) + "; echo $?"]
    }

    fn task(&self, function: NodeId, is_called_alone: bool, fuel: u64) -> Task {
        Task { function, is_called_alone, fuel, patience: self.patience }
    }

    fn search_generated(&mut self, mut task: Task, mut cases: Vec<Case>) -> Result<Report, Diagnostic> {
        // Until it reads, a function with no parameters does the same on every input. So a few have the fuel of many.
        if cases[0].arguments.is_empty() && !self.judge.interpret(task, &cases[0]).has_read_input {
            task.fuel = task.fuel.saturating_mul(if task.is_called_alone { cases.len() as u64 } else { MORE_FUEL });
            cases.truncate(MOST_LONG_RUNS);
        }
        self.search(task, &cases)
    }

    fn search(&mut self, task: Task, cases: &[Case]) -> Result<Report, Diagnostic> {
        let (mut report, mut settled) = (Report::default(), Set::default());
        for case in cases {
            if settled.contains(&case.arguments) {
                continue;
            }
            let verdict = self.judge.judge(task, case)?;
            if !self.judge.has_read_input && matches!(case.stream, Stream::Numbers(_)) {
                settled.insert(case.arguments.clone());
            }
            if let Some(mismatch) = report.count(verdict) {
                report.difference = Some(self.describe(task, case, mismatch)?);
                break;
            }
        }
        Ok(report)
    }

    fn describe(&mut self, task: Task, case: &Case, mut mismatch: Mismatch) -> Result<Difference, Diagnostic> {
        let (mut has_read_input, mut stopped_at) = (self.judge.has_read_input, self.judge.stopped_at);
        let (mut case, smaller) = (case, self.shrink(task, case.clone(), mismatch.is_unfinished));
        if smaller != *case
            && let Verdict::Differ(simpler) = self.judge.judge(task, &smaller)?
        {
            (case, mismatch) = (&smaller, simpler);
            (has_read_input, stopped_at) = (self.judge.has_read_input, self.judge.stopped_at);
        }
        self.feeding = match &case.stream {
            Stream::File { name, .. } => format!("{{}} < {}", shlex::try_quote(name).unwrap_or_default()),
            stream if has_read_input => format!("echo '{}' | {{}}", String::from_utf8_lossy(&stream.bytes()).trim()),
            _ => "{} < /dev/null".to_owned(),
        };
        let input = wording::case(self.judge.graph, task.function, case, has_read_input);
        let fault = stopped_at.map(|(pc, lr)| self.locate(pc, lr));
        Ok(Difference { input, a: mismatch.a, b: mismatch.b, fault, culprit: None, replay: None })
    }

    fn shrink(&mut self, task: Task, case: Case, may_be_unfinished: bool) -> Case {
        if case.arguments.is_empty() && !self.judge.has_read_input {
            return case;
        }
        let (graph, task) = (self.judge.graph, Task { patience: SHORT_PATIENCE, ..task });
        let (began, mut runs) = (Instant::now(), 0);
        shrink::while_it_differs(graph, task.function, case, |case| {
            runs += 1;
            (runs <= MOST_SHRINKING_RUNS && began.elapsed() < LONGEST_SHRINKING)
                && matches!(self.judge.judge(task, case), Ok(Verdict::Differ(it)) if may_be_unfinished || !it.is_unfinished)
        })
    }

    fn locate(&self, pc: u32, lr: u32) -> Diagnostic {
        let binary = &self.judge.binary;
        // `lr` is just after the call, and odd in Thumb code.
        let after_call = || {
            let message = format!("B is stopped outside its own code, at {pc:#x}; `lr` was last set by this call");
            Some(Diagnostic::notice(binary.line_at((lr & !1).wrapping_sub(2))?, message))
        };
        let here = binary.line_at(pc).map(|line| Diagnostic::notice(line, "B is stopped here"));
        here.or_else(after_call).unwrap_or_else(|| {
            let message = format!("B is stopped with pc = {pc:#x} and lr = {lr:#x}, which lead to no line of it");
            Diagnostic::notice(Span::NONE, message)
                .help("one cause is a return after a `pop` that does not match its `push`")
        })
    }
}

impl Assembly {
    pub fn is_named(path: &Path) -> bool {
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case("s") || it.eq_ignore_ascii_case("asm"))
    }

    pub fn read(path: &Path, encoding: &'static Encoding) -> Result<Assembly, Diagnostic> {
        let bytes = read_regular_file(path);
        let bytes = bytes.map_err(|error| Diagnostic::new(format!("cannot read {}: {error}", path.display())))?;
        let source = Source::decode(path, Language::C, &bytes, encoding);
        source.check_is_text()?;
        let is_bytewise = Encoding::for_bom(&bytes).is_none() && encoding.is_ascii_compatible();
        let text = if is_bytewise { &bytes[..] } else { source.text.as_bytes() };
        let lines = text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
        let lines = lines.flat_map(|line| line.split(|&byte| byte == b'\r'));
        let is_end = |line: &[u8]| line.trim_ascii().split(u8::is_ascii_whitespace).next() == Some(b".end");
        let bytes = lines.take_while(|line| !is_end(line)).collect::<Vec<_>>().join(&b'\n');
        Ok(Assembly { source, bytes })
    }

    /// As for gcc, a capital S asks for the C preprocessor.
    fn copy_name(&self) -> &'static str {
        if self.source.path.extension().is_some_and(|it| it == "S") { "checked.S" } else { "checked.s" }
    }

    /// Line `number` without its indentation, if there is one.
    fn line(&self, number: usize) -> Option<Span> {
        let line = (1..=self.source.line_count()).contains(&number).then(|| self.source.line_span(number))?;
        Some(Span { start: line.end - self.source.slice(line).trim_start().len() as u32, ..line })
    }

    /// The line that a tool's message starts by naming, as in `checked.s:12`, and the rest of the message.
    fn place_in<'m>(&self, message: &'m str) -> Option<(Span, &'m str)> {
        let rest = message.strip_prefix(self.copy_name())?.strip_prefix(':')?;
        let (digits, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        Some((self.line(digits.parse().ok()?)?, rest))
    }
}
