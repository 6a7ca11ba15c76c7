//! What the program finds on its standard input whenever the debugger runs it.

use std::path::Path;
use std::sync::Arc;

use super::{Debugger, Reply};
use crate::source::{byte_order_mark_in, read_regular_file};

/// It is read once, so that every run gets the same bytes. By default there are none.
#[derive(Clone, Default)]
pub struct ProgramInput {
    pub name: Option<String>,
    pub bytes: Arc<[u8]>,
}

impl ProgramInput {
    pub fn read(path: &Path) -> Result<ProgramInput, String> {
        let bytes = read_regular_file(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        Ok(ProgramInput { name: Some(path.display().to_string()), bytes: bytes.into() })
    }
}

impl Debugger {
    pub fn input(&self) -> &ProgramInput {
        &self.input
    }

    pub fn set_input(&mut self, input: ProgramInput) {
        self.input = input;
        self.restart_program(true);
    }

    /// The command `input`.
    pub fn choose_input(&mut self, argument: &str) -> Result<Reply, String> {
        match argument {
            "" => {}
            "none" => self.set_input(ProgramInput::default()),
            path => self.set_input(ProgramInput::read(Path::new(path))?),
        }
        let ProgramInput { name, bytes } = self.input();
        let status = match name {
            Some(name) => {
                let mark = byte_order_mark_in("it", bytes).map_or(String::new(), |it| format!("; {it}"));
                format!("the program's input is {name}, {} bytes{mark}", bytes.len())
            }
            None => "the program's input is empty".to_owned(),
        };
        Ok(Reply::status(status).with("input", name).with("bytes", bytes.len()))
    }
}
