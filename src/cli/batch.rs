//! `debug --batch` and `trace`: the debugger's answers as text or JSON.

use std::io::{self, Write};

use serde_json::{Map, Value as Json};

use super::{FAILURE, Failure, check_the_rest, output};
use crate::debugger::command::{Command, View};
use crate::debugger::event::Event;
use crate::debugger::script::ScriptLine;
use crate::debugger::{Debugger, Position, ProgramInput, Timeline};
use crate::draw::ascii;
use crate::ir::Graph;
use crate::pipeline::Record;
use crate::source::{Diagnostic, printable};

/// Runs every command, even after one fails, so that each gets its line. Any failure shows in the exit status.
pub fn debug(
    (graph, record): (Graph, Record),
    input: ProgramInput,
    script: &[ScriptLine],
    commands: &[String],
    as_json: bool,
    is_ascii: bool,
) -> Result<u8, Failure> {
    let mut debugger = Debugger::new(Timeline::new(graph, record));
    debugger.move_to(Position::START);
    debugger.set_input(input);
    let mut status = 0;
    let scripted = script.iter().map(|line| (line.place.clone(), &line.text));
    let given = (1..).zip(commands).map(|(number, command)| (format!("command {number}"), command));
    output::to_standard_output(|output| {
        for (place, command) in scripted.chain(given) {
            let mut fields = Map::from_iter([("command".to_owned(), Json::from(command.as_str()))]);
            // What the program has printed is no drawing of ours.
            let is_redrawn = is_ascii && !matches!(Command::parse(command), Ok(Command::Print(View::Output)));
            let drawn = |text: &str| if is_redrawn { ascii::text(text) } else { text.to_owned() };
            match debugger.execute(command) {
                Ok(reply) if !as_json => reply
                    .text(debugger.graph())
                    .lines()
                    .try_for_each(|line| writeln!(output, "{}", drawn(&printable(line))))?,
                Ok(reply) => {
                    let text = drawn(&reply.text(debugger.graph()));
                    fields.extend(reply.fields);
                    fields.insert("text".to_owned(), text.into());
                }
                Err(message) => {
                    status = FAILURE;
                    output.flush()?;
                    let error = Diagnostic::new(format!("in {place}, `{command}`: {message}"));
                    writeln!(io::stderr(), "{}", error.render(None))?;
                    fields.insert("error".to_owned(), message.into());
                }
            }
            if as_json {
                output::json_line(output, &fields)?;
            }
        }
        Ok(())
    })?;
    let outcome = check_the_rest(debugger.graph(), debugger.record()).map(|()| status);
    // The process is about to end, which frees the record faster.
    std::mem::forget(debugger);
    outcome
}

pub fn trace((graph, record): (Graph, Record)) -> Result<(), Failure> {
    output::to_standard_output(|output| {
        (1..=record.journal.last_step()).try_for_each(|step| {
            output::json_line(output, &Event::at(&record, &graph, Position::after_edit(&record.journal, step)))
        })
    })?;
    check_the_rest(&graph, &record)
}
