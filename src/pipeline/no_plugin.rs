//! Stands in for `plugin` where there is no `dlopen`.

use std::path::PathBuf;

use super::{Catalogue, Provider};
use crate::source::Diagnostic;

#[derive(Debug)]
pub struct Plugin(PathBuf);

impl Plugin {
    pub fn new(path: PathBuf) -> Plugin {
        Plugin(path)
    }
}

impl Provider for Plugin {
    fn provide(&self, _: &mut Catalogue) -> Result<(), Diagnostic> {
        Err(Diagnostic::new(format!("cannot load {}: plugins need a Unix system, such as WSL", self.0.display())))
    }

    fn flags(&self) -> Vec<String> {
        Vec::new()
    }
}

pub fn exit_if_tainted(_: u8) {}
