//! `--trap-at`: stops in a native debugger, inside the pass that creates a node.

use std::io::{self, Write};

use crate::ir::{Editor, NodeId, Trap, print};
use crate::pipeline::Record;
use crate::source::process::quoted;
use crate::source::{Diagnostic, Span, printable};

/// Reads `112` or `#112`.
pub fn parse(text: &str) -> Result<Trap, &'static str> {
    let number = text.strip_prefix('#').unwrap_or(text).parse().ok().filter(|&number| number > 0);
    let number = number.ok_or("a node's id is a number from 1, such as 112")?;
    if cfg!(unix) { Ok(Trap { number, spring }) } else { Err("only Unix has SIGTRAP") }
}

/// With no debugger attached the signal ends the process, so the advice comes first.
#[cold]
fn spring(editor: &Editor, node: NodeId) {
    let pass = editor.journal().runs().last().map_or("the front end", |run| &run.name);
    let owner = editor.function_of(node).filter(|&function| function != node);
    let place = owner.map_or(String::new(), |function| format!(" in {}", print::value(editor, function)));
    let words: Vec<String> = std::env::args_os().map(|word| quoted(&word.to_string_lossy())).collect();
    let line = format!(
        "SIGTRAP: `{pass}` has just created {node} ({}){place}; `bt` shows its stack under: gdb -ex run --args {}",
        editor.op(node).name(),
        words.join(" ")
    );
    _ = writeln!(io::stderr(), "{}", printable(&line));
    #[cfg(unix)]
    signal_hook::low_level::raise(signal_hook::consts::SIGTRAP).expect("it is a signal");
}

/// Says so if the recording ended before the node of `trap`.
pub fn notice(trap: Trap, created: usize, record: &Record) -> Option<Diagnostic> {
    if trap.number as usize <= created {
        return None;
    }
    let message = format!("--trap-at: #{} is never created; the last node is #{created}", trap.number);
    let help = match record.options.pipeline.has_back_end() {
        true => "ids depend on the file and on the options that choose passes",
        false => "this command stops before the back end; `phiscope compile` for assembly does not",
    };
    Some(Diagnostic::notice(Span::NONE, message).help(help))
}

/// A signal would leave the terminal raw, and gdb needs that terminal too.
pub fn refusal_on_screen(trap: Trap) -> Diagnostic {
    let command = format!("gdb -ex run --args phiscope compile --trap-at {} FILE", trap.number);
    Diagnostic::new("--trap-at is for a native debugger, which cannot share the terminal with the screen")
        .help(format!("use `{command}`, with the same options; on screen, `break {}` stops there", trap.number))
}
