//! What a command works on: FILE under our pipeline, FILE under LLVM's, or another compiler's dumps.

use std::path::{Path, PathBuf};

use clap::Args;

use super::build::Build;
use super::script::holds_bitcode;
use crate::debugger::script::Script;
use crate::pipeline::Options;
use crate::source::{Diagnostic, Foreign, Input};

#[derive(Args)]
pub struct Program {
    /// A .c or .sy file, LLVM IR by any name, or - with --lang
    file: Option<PathBuf>,
    /// Words after FILE. They are always a mistake, and are taken so as to say which.
    #[arg(hide = true)]
    surplus: Vec<PathBuf>,
    /// With --llvm: more flags for clang, or for opt if FILE is IR
    #[arg(last = true, value_name = "CLANG_FLAGS")]
    flags: Vec<String>,
    /// In FILE's place: a log of LLVM's -print-after-all, a folder of IR files, or such files in their order
    #[arg(long, value_name = "LOG_OR_FOLDER", num_args = 1..)]
    dumps: Vec<PathBuf>,
    /// Take FILE through the installed LLVM's pipeline, not through phiscope's
    #[arg(long, value_name = "CLANG", require_equals = true)]
    llvm: Option<Option<String>>,
    #[command(flatten)]
    pub build: Build,
}

impl Program {
    pub fn input(&self) -> Result<Input, Diagnostic> {
        let missing = || Diagnostic::new("FILE is missing").help("name a program, or give `--dumps LOG_OR_FOLDER`");
        self.input_if_any()?.ok_or_else(missing)
    }

    pub fn input_if_any(&self) -> Result<Option<Input>, Diagnostic> {
        // Without --llvm, `--` only ends the options, as it does everywhere.
        let late_files = self.flags.iter().filter(|_| self.llvm.is_none()).map(Path::new);
        let files: Vec<&Path> = self.file.iter().chain(&self.surplus).map(PathBuf::as_path).chain(late_files).collect();
        let (path, foreign) = match (&files[..], &self.dumps[..], &self.llvm) {
            (_, [_, ..], Some(_)) => {
                let error = Diagnostic::new("--dumps and --llvm cannot be used together");
                return Err(error.help("--dumps opens what a compiler has printed, and --llvm runs one on FILE"));
            }
            ([], [], None) => return Ok(None),
            ([], [], Some(program)) => return Err(no_file_for_llvm(program.as_deref())),
            ([], [first, ..], None) => (first.as_path(), Some(Foreign::Dumps(self.dumps.clone()))),
            ([file], [], None) => (*file, None),
            ([file], [], Some(program)) => (*file, Some(self.llvm(program.as_deref())?)),
            ([.., last], ..) => return Err(self.too_many(files[0], last)),
        };
        Ok(Some(Input { foreign, ..self.build.input(path.to_owned()) }))
    }

    /// Under another compiler's pipeline, these choose only our own back end.
    pub fn options(&self) -> Result<Options, Diagnostic> {
        match self.input_if_any()?.and_then(|input| input.foreign) {
            Some(foreign) => self.build.options_beside(&foreign),
            None => self.build.options(),
        }
    }

    /// Words after FILE, with no --llvm or --dumps to explain them.
    pub fn stray_first_word(&self) -> Option<&Path> {
        self.file.as_deref().filter(|_| !self.surplus.is_empty() && self.llvm.is_none() && self.dumps.is_empty())
    }

    /// The first word that a script's `open` may not have.
    pub fn word_unfit_for_script(&self) -> Option<String> {
        let second_file = self.surplus.first().or(self.file.as_ref().filter(|_| !self.dumps.is_empty()));
        let stray_flag = self.flags.first().filter(|_| self.llvm.is_none()).cloned();
        let words = second_file.map(|path| path.display().to_string()).or(stray_flag);
        words.or(self.build.flag_unfit_for_script().map(String::from))
    }

    /// The words that this command line lacks for all that `saved` would run or load.
    pub fn lacks_for(&self, saved: &Program, script: &Script) -> Vec<String> {
        let mut words = Vec::new();
        let paths: Vec<PathBuf> = saved.file.iter().chain(&saved.dumps).map(|path| script.resolve(path)).collect();
        if !self.names_program() && paths.iter().any(|path| holds_bitcode(path)) {
            words.extend(saved.dumps.first().map(|_| "--dumps".to_owned()));
            words.extend(paths.iter().map(|path| path.display().to_string()));
        }
        words.extend(self.build.lacks_for(&saved.build, script));
        if let (Some(program), None) = (&saved.llvm, &self.llvm) {
            words.push(program.as_ref().map_or("--llvm".to_owned(), |program| format!("--llvm={program}")));
        }
        if !saved.flags.iter().all(|flag| self.flags.contains(flag)) {
            words.extend(["--".to_owned()].into_iter().chain(saved.flags.iter().cloned()));
        }
        words
    }

    /// Takes from a script what the command line leaves open, but never --llvm or its flags.
    pub fn complete_from(&mut self, saved: Program, script: &Script) {
        if !self.names_program() {
            self.file = saved.file.map(|path| script.resolve(&path));
            self.dumps = saved.dumps.iter().map(|path| script.resolve(path)).collect();
        }
        self.build.complete_from(saved.build, script);
    }

    fn names_program(&self) -> bool {
        self.file.is_some() || !self.dumps.is_empty() || (self.llvm.is_none() && !self.flags.is_empty())
    }

    fn llvm(&self, program: Option<&str>) -> Result<Foreign, Diagnostic> {
        if program == Some("") {
            return Err(Diagnostic::new("--llvm= names no program").help("write `--llvm` or `--llvm=clang-19`"));
        }
        let (program, flags) = (program.map(String::from), self.flags.clone());
        Ok(Foreign::Llvm { program, flags, level: self.build.level, passes: self.build.passes.clone() })
    }

    fn too_many(&self, first: &Path, last: &Path) -> Diagnostic {
        let (first_name, last_name) = (first.display(), last.display());
        let error = Diagnostic::new(format!("unexpected argument `{last_name}`: there is only one FILE"));
        let is_tool = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let stem = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '-');
            ["clang", "clang++", "opt", "llc"].contains(&stem)
        };
        match (&self.llvm, [first, last].into_iter().find(|path| is_tool(path))) {
            _ if !self.dumps.is_empty() => {
                let error =
                    Diagnostic::new(format!("--dumps takes FILE's place, so `{first_name}` cannot be given too"));
                error.help("a command comes first, and files of dumps all come straight after --dumps")
            }
            (Some(None), Some(tool)) => {
                error.help(format!("to choose the compiler, write `--llvm={}`", tool.display()))
            }
            (Some(_), _) => error.help("a command comes first, and flags for clang come last, after `--`"),
            (None, _) if !self.flags.is_empty() => error.help("flags after `--` are for clang, and need --llvm"),
            (None, _) => error.help("to open files as the stages of one pipeline, put --dumps before them"),
        }
    }
}

fn no_file_for_llvm(program: Option<&str>) -> Diagnostic {
    let flag = program.map_or("--llvm".to_owned(), |program| format!("--llvm={program}"));
    Diagnostic::new(format!("{flag} needs a FILE")).help("it comes before any `--`: `--llvm=clang-19 prog.c -- -O3`")
}
