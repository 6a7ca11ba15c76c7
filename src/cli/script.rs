//! `--script`: what a script's `open` adds to the command line, and what it may not.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Args, Parser};

use super::program::Program;
use crate::debugger::script::{Script, ScriptLine};
use crate::source::process::quoted;
use crate::source::{Diagnostic, bitcode};

#[derive(Args)]
pub struct ScriptFlag {
    /// First run the commands in this file, such as one that `save` wrote; it may name the program
    #[arg(long, value_name = "SCRIPT")]
    script: Option<PathBuf>,
}

#[derive(Parser)]
#[command(name = "open", no_binary_name = true, disable_help_flag = true, args_override_self = true)]
struct Opening {
    #[command(flatten)]
    program: Program,
}

impl ScriptFlag {
    /// Completes `program` from the script, and returns the script's commands.
    pub fn open(&self, program: &mut Program) -> Result<Vec<ScriptLine>, Diagnostic> {
        let Some(path) = &self.script else { return Ok(Vec::new()) };
        let script = Script::read(path)?;
        if let Some(line) = &script.opening {
            let wrong = |message: &str| Diagnostic::new(line.complaint(message));
            let words = shlex::split(&line.text).ok_or_else(|| wrong("a quotation is not closed"))?;
            let Opening { program: saved } = Opening::try_parse_from(words).map_err(|error| {
                wrong(error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "))
            })?;
            if let Some(word) = saved.word_unfit_for_script() {
                return Err(wrong(&format!("`open` cannot take `{word}`")));
            }
            let needed: Vec<String> = program.lacks_for(&saved, &script).iter().map(|word| quoted(word)).collect();
            if !needed.is_empty() {
                let error = wrong("this needs another program or a library, which only the command line may ask for");
                return Err(error.help(format!("if you trust it, add: {}", needed.join(" "))));
            }
            program.complete_from(saved, &script);
        }
        Ok(script.commands)
    }
}

/// Whether `path` is bitcode, or a folder with some in it. Reading that starts `llvm-dis`.
pub fn holds_bitcode(path: &Path) -> bool {
    let is_bitcode = |path: &Path| {
        let mut start = [0; 4];
        let is_read = path.is_file() && File::open(path).and_then(|mut it| it.read_exact(&mut start)).is_ok();
        bitcode::has_extension(path) || (is_read && bitcode::has_magic(&start))
    };
    is_bitcode(path) || path.read_dir().into_iter().flatten().flatten().any(|entry| is_bitcode(&entry.path()))
}
