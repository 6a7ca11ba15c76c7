//! Another compiler's dumps are only words, so a state must be opened by itself to be stepped through.

use crate::debugger::shell::{command, input_words, path_word, program_words, reading_words};
use crate::debugger::{Debugger, states};
use crate::import::Portion;

/// Where the state of a log is to be written.
const STATE_FILE: &str = "phiscope-state.ll";

impl Debugger {
    /// The end of a sentence: the command that opens the state at the cursor, or why there is none.
    pub(super) fn way_to_step_through_state(&self) -> String {
        let run = states::last_ended(self.journal(), self.position).unwrap_or(0);
        match self.command_for_state(run) {
            Ok(command) => format!("; try: {command}"),
            Err(why_not) => format!(", and this state cannot be opened by itself: {why_not}"),
        }
    }

    fn command_for_state(&self, run: usize) -> Result<String, String> {
        let (record, input) = (self.record(), input_words(self.input.name.as_deref()));
        let reading = reading_words(&record.source, path_word);
        if let Some(file) = self.file_of_state(run) {
            return Ok(command([vec![path_word(file)], input, reading].concat()));
        }
        let program = program_words(&record.source, path_word).ok_or("the dumps are in no file")?;
        let ended = self.journal().runs().get(run).ok_or("there is no dump")?;
        let (pass, lineup) = (record.name_of(ended), record.lineup().expect("the passes are another compiler's"));
        // The run that has just ended need not be on the current function.
        let mut functions = ended.function.into_iter().chain(self.function).chain(self.functions.iter().copied());
        let function = functions.find(|&function| lineup.find(&pass, Some(function)) == Ok(run));
        let function = function.ok_or("--after has no name for it; `next` leads to one that has")?;
        let mut timeline = self.timeline.clone();
        let moment = timeline.moment(run);
        moment.read(Portion::Module).map_err(|obstacle| obstacle.diagnostic(moment).message)?;
        let name = self.graph().name(function);
        let options =
            ["--after", &pass, "--function", &name, "--emit", "llvm", "-o", STATE_FILE].map(String::from).to_vec();
        let write = command([vec!["compile".to_owned()], program, options, reading].concat());
        Ok(format!("{write} && {}", command([vec![STATE_FILE.to_owned()], input].concat())))
    }
}
