//! Opening the debugger's screen, on a program or on a lesson.

use std::path::PathBuf;

use clap::Args;

use super::program::Program;
use super::settings::LookFlags;
use super::{Failure, program_input, trap};
use crate::debugger::ProgramInput;
use crate::debugger::script::ScriptLine;
use crate::learn::Lesson;
use crate::source::{Diagnostic, Input};
use crate::tui;

#[derive(Args)]
pub struct Screen {
    #[command(flatten)]
    pub looks: LookFlags,
    /// The program's standard input, whenever the debugger runs it
    #[arg(long, value_name = "F")]
    input: Option<PathBuf>,
}

impl Screen {
    pub fn program_input(&self) -> Result<ProgramInput, Diagnostic> {
        program_input::for_debugger(self.input.as_deref())
    }
}

pub fn open_screen(
    input: Option<Input>,
    program: &Program,
    screen: &Screen,
    script: Vec<ScriptLine>,
    commands: Vec<String>,
) -> Result<(), Failure> {
    let (build, options) = (&program.build, program.options()?);
    if build.print_after_all || build.print_changed || build.time_passes {
        let error = Diagnostic::new("the screen shows every pass itself, and has nowhere to print them");
        return Err(error.help("to print them, use `phiscope compile`").into());
    }
    if let Some(trap) = build.trap_at {
        return Err(trap::refusal_on_screen(trap).into());
    }
    let (looks, program_input) = (screen.looks.for_screen()?, screen.program_input()?);
    tui::run(tui::Launch { input, options, looks, script, commands, program_input, lesson: None }).map_err(Failure)
}

pub fn open_lesson(lesson: Lesson, screen: &Screen) -> Result<(), Failure> {
    let (options, lesson) = (lesson.pages[0].opening.scene.timeline.record.options.clone(), Some(lesson));
    let (looks, program_input) = (screen.looks.for_screen()?, screen.program_input()?);
    tui::run(tui::Launch {
        input: None,
        options,
        looks,
        script: Vec::new(),
        commands: Vec::new(),
        program_input,
        lesson,
    })
    .map_err(Failure)
}
