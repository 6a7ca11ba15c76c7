//! `--pass-cmd`: a pass that is another program, which reads IR on standard input and writes IR on standard output.
//!
//! `text` prints the module and reads what comes back into a graph of its own. `adopt` then edits the real graph to
//! match, with `carry` to translate between the two.

mod adopt;
mod carry;
mod text;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::promises::{self, has_opaque_line};
use super::table::Scope;
use super::{Catalogue, Level, OutsidePass, Provider};
use crate::analysis::{Analyses, verify_module};
use crate::ir::{Editor, Graph, Map, NodeId, Set, print};
use crate::passes::options::Settings;
use crate::source::process::{self, Finished, Limits, Status};
use crate::source::{Diagnostic, Span, bitcode, printable};
use text::Module;

const MOST_OUTPUT_BYTES: usize = 256 << 20;
const SCRIPT_EXTENSIONS: [&str; 11] = ["py", "sh", "bash", "sed", "awk", "pl", "rb", "js", "lua", "jar", "so"];

#[derive(Clone, Debug)]
pub struct PassCommand {
    name: String,
    line: String,
    summary: String,
    seconds: u64,
}

impl PassCommand {
    pub const DEFAULT_SECONDS: u64 = 30;

    /// Reads `NAME=COMMAND`.
    pub fn parse(flag: &str, seconds: u64) -> Result<PassCommand, Diagnostic> {
        let parts = flag.split_once('=').map(|(name, line)| (name.trim(), line.trim()));
        let Some((name, line)) = parts.filter(|(name, line)| !name.contains(' ') && !line.is_empty()) else {
            return Err(Diagnostic::new(format!("in --pass-cmd: `{flag}` is not a name, `=` and a command"))
                .help("as in --pass-cmd 'llvm-gvn=opt-19 -S -passes=gvn'"));
        };
        let summary = format!("Runs `{}`", printable(line));
        Ok(PassCommand { name: name.to_owned(), line: line.to_owned(), summary, seconds })
    }

    fn apply(&self, editor: &mut Editor, input: &str, output: &[u8]) -> Result<(), Diagnostic> {
        if output == input.as_bytes() {
            return Ok(());
        }
        let after = Module::read(output).map_err(|error| self.blame(error))?;
        if after.graph.types().pointer_bytes() != editor.types().pointer_bytes() {
            return Err(Diagnostic::new(format!("`{}` has changed the size of pointers", self.name))
                .help("its output must keep the `target datalayout` of its input"));
        }
        let before = Module::read(input.as_bytes()).map_err(|error| Diagnostic {
            message: format!("`{}` was given IR that does not read back: {}", self.name, error.message),
            ..error
        })?;
        for notice in after.notices_beyond(&before) {
            editor.notice(Diagnostic {
                message: format!("in the output of `{}`: {}", self.name, notice.message),
                ..notice
            });
        }
        let set_aside: Set<NodeId> = editor.defined_functions().filter(|&it| has_opaque_line(editor, it)).collect();
        let adoption = adopt::adopt(editor, &before, &after, &self.name);
        let is_excused = |function| set_aside.contains(&function) && !adoption.edited.contains(&function);
        self.verify(editor, &after, &adoption.places, is_excused)?;
        promises::recheck_symbols(editor, &adoption.edited);
        Ok(())
    }

    /// The driver would verify too, but cannot show the line of the output.
    fn verify(
        &self,
        graph: &Graph,
        output: &Module,
        places: &Map<NodeId, Span>,
        is_excused: impl Fn(NodeId) -> bool,
    ) -> Result<(), Diagnostic> {
        let mut faults = verify_module(graph);
        faults.retain(|fault| !graph.function_of(fault.node).is_some_and(&is_excused));
        let Some(first) = faults.iter().find(|it| graph.opaque_line(it.node).is_some()).or(faults.first()) else {
            return Ok(());
        };
        let (node, why) = (first.node, graph.opaque_line(first.node).map(|line| &line.why));
        let what =
            if why.is_some_and(|why| why.is_unsupported) { "IR that phiscope does not support" } else { "invalid IR" };
        let within = graph.function_of(node).map_or(String::new(), |it| format!(" in {}", print::value(graph, it)));
        let others = if faults.len() > 1 { format!(" (and {} more)", faults.len() - 1) } else { String::new() };
        let message = format!("`{}` left {what} at {node}{within}: {}{others}", self.name, first.message);
        let error =
            Diagnostic { help: why.and_then(|why| why.help.clone()), ..Diagnostic::at(graph.span(node), message) };
        Err(text::with_line(error, &output.source, places.get(&node).copied().unwrap_or_default()))
    }

    fn blame(&self, error: Diagnostic) -> Diagnostic {
        Diagnostic { message: format!("the output of `{}` cannot be read: {}", self.name, error.message), ..error }
    }

    fn execute(&self, editor: &Editor, input: &str) -> Result<Finished, Diagnostic> {
        let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("/bin/sh", "-c") };
        let mut command = Command::new(shell);
        command.args([flag, &self.line]);
        let limits = Limits { time: Duration::from_secs(self.seconds), output_bytes: MOST_OUTPUT_BYTES };
        process::run(command, input.as_bytes(), limits, &|| editor.is_cancelled())
            .map_err(|error| Diagnostic::new(format!("`{}` cannot be run: {error}", self.name)))
    }

    /// The IR, if the command has ended well.
    fn output_of(&self, done: Finished) -> Result<Vec<u8>, Diagnostic> {
        let Finished { status, output, errors } = done;
        let error = |what: &str| Diagnostic::new(format!("`{}` failed: `{}` {what}", self.name, self.line));
        let says = |words: &str| String::from_utf8_lossy(&errors).contains(words);
        match status {
            Status::Exit(0) if output.trim_ascii().is_empty() => Err(error("writes nothing to standard output")
                .help("a pass must print the whole module, even if it changes nothing")),
            Status::Exit(0) if bitcode::has_magic(&output) => bitcode::disassemble(&output, Path::new("its output"))
                .map_err(|why| self.blame(why).help("for text, add -S to `opt`")),
            Status::Exit(0) => Ok(output),
            Status::TimedOut(_) => Err(error(&status.to_string()).help("--pass-cmd-timeout raises the limit")),
            // This is how a shell tells of its child's signal.
            Status::Exit(code @ 129..160) => {
                Err(error(&format!("{status}, as for {}", process::signal_name(code - 128))))
            }
            Status::Exit(126 | 127) if self.words().first().is_some_and(|word| Path::new(word).is_file()) => {
                Err(error(&status.to_string())
                    .help("name a script's interpreter, or make it executable and start with `./`"))
            }
            _ if says("-opaque-pointers") => Err(error(&status.to_string()).help("LLVM 14 needs -opaque-pointers")),
            _ => Err(error(&status.to_string())),
        }
    }

    fn words(&self) -> Vec<String> {
        shlex::split(&self.line).unwrap_or_default()
    }
}

impl OutsidePass for PassCommand {
    fn name(&self) -> &str {
        &self.name
    }

    fn summary(&self) -> &str {
        &self.summary
    }

    fn scope(&self) -> Scope {
        Scope::Module
    }

    fn level(&self) -> Level {
        Level::Ir
    }

    fn run(&self, editor: &mut Editor, _: Option<&mut Analyses>, _: Settings) -> Result<(), Diagnostic> {
        editor.report_inferred();
        let input = text::print(editor);
        let done = self.execute(editor, &input)?;
        let errors = done.errors.clone();
        let outcome = self.output_of(done).and_then(|output| self.apply(editor, &input, &output));
        outcome.map_err(|error| error.quoting("its standard error", &errors))?;
        if !errors.trim_ascii().is_empty() {
            editor.notice(
                Diagnostic::notice(Span::NONE, format!("`{}` has written to standard error", self.name))
                    .quoting("it says", &errors),
            );
        }
        Ok(())
    }
}

impl Provider for PassCommand {
    fn provide(&self, catalogue: &mut Catalogue) -> Result<(), Diagnostic> {
        let pass = catalogue.add(self.clone()).map_err(|why| Diagnostic::new(format!("in --pass-cmd: {why}")))?;
        catalogue.last_unless_named.push(pass);
        Ok(())
    }

    fn flags(&self) -> Vec<String> {
        let mut words = vec!["--pass-cmd".to_owned(), format!("{}={}", self.name, self.line)];
        if self.seconds != PassCommand::DEFAULT_SECONDS {
            words.extend(["--pass-cmd-timeout".to_owned(), self.seconds.to_string()]);
        }
        words
    }

    /// The program and its scripts. Any other file may be one that it writes, and to watch that would never end.
    fn files(&self) -> Vec<PathBuf> {
        let is_script = |path: &Path| SCRIPT_EXTENSIONS.iter().any(|&it| path.extension() == Some(it.as_ref()));
        let words = self.words();
        let paths = words.iter().map(|word| Path::new(word.rsplit('=').next().unwrap_or(word))).enumerate();
        paths.filter(|&(at, path)| (at == 0 || is_script(path)) && path.is_file()).map(|it| it.1.to_owned()).collect()
    }
}
