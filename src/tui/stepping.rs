//! Stepping the program on screen: starting and leaving it, and keeping the panes with it.

use super::app::{App, Tone};
use super::keys::Action;
use super::panes::Target;
use crate::debugger::Debugger;
use crate::source::FileLine;

impl App {
    fn debugger(&self) -> Option<&Debugger> {
        self.session.as_ref().map(|session| &session.debugger)
    }

    /// Whether keys move through the program, and not through the record.
    pub(super) fn is_stepping(&self) -> bool {
        self.debugger().is_some_and(|debugger| debugger.execution().is_some())
    }

    pub(super) fn is_program_busy(&self) -> bool {
        self.debugger().is_some_and(Debugger::is_program_busy)
    }

    pub(super) fn interrupt_program(&self) {
        self.debugger().into_iter().for_each(Debugger::interrupt);
    }

    /// Starts `main`, or asks for a call if there is none.
    pub(super) fn start_program(&mut self) {
        let has_main = |it: &Debugger| it.functions().iter().any(|&function| it.graph().name(function) == "main");
        if self.debugger().is_some_and(has_main) { self.run("start main") } else { self.act(Action::AskForCall) }
    }

    pub(super) fn ask_for_call(&mut self) {
        let Some(debugger) = self.debugger() else { return };
        // With nothing to call, the command says why.
        let Some((function, prototype)) = debugger.function().zip(debugger.prototype()) else {
            return self.run("start");
        };
        let (graph, hint) = (debugger.graph(), format!("type the arguments of {prototype}"));
        let takes_arguments = graph.arguments(function).next().is_some();
        let text = format!("start {}({}", graph.name(function), if takes_arguments { "" } else { ")" });
        self.open_prompt(text, false);
        if takes_arguments {
            self.say(Tone::Plain, hint);
        }
    }

    pub(super) fn run_to_cursor(&mut self) {
        let line = self.target().zip(self.debugger()).and_then(|(target, debugger)| match target {
            Target::Line(offset, _) => Some(FileLine::at(&debugger.record().source, offset)),
            _ => None,
        });
        match (line, self.subject()) {
            (Some(line), _) => self.run(&format!("exec to line {line}")),
            (_, Some(node)) => self.run(&format!("exec to {node}")),
            _ => self.say(Tone::Plain, "select an instruction or a line first"),
        }
    }

    /// Takes the worker's news. The selection goes with the program, and so the source and the ARM code do.
    pub(super) fn follow_program(&mut self) {
        let Some(session) = &mut self.session else { return };
        let function = session.debugger.function();
        session.debugger.collect();
        if function != session.debugger.function() {
            session.follow_cursor();
            self.panes.cursor_moved();
        }
        let debugger = &session.debugger;
        let call = debugger.execution().and_then(|execution| execution.state.stack.first());
        if let Some(call) = call.filter(|call| Some(call.function) == debugger.function()) {
            session.choose(call.instruction);
            self.panes.selection_changed(None);
        }
        self.panes.run_changed();
    }
}
