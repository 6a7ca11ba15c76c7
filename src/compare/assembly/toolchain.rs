//! The installed tools that assemble, link and run ARM code.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::source::Diagnostic;
use crate::source::process::{self, Finished, Limits};

const IS_ARM_HOST: bool = cfg!(all(target_os = "linux", target_arch = "arm"));
const COMPILERS: &[&str] = match IS_ARM_HOST {
    true => &["gcc", "cc"],
    false => &[
        "arm-linux-gnueabihf-gcc",
        "arm-none-linux-gnueabihf-gcc",
        "arm-unknown-linux-gnueabihf-gcc",
        "armv7l-linux-gnueabihf-gcc",
    ],
};
const EMULATORS: &[&str] = &["qemu-arm", "qemu-arm-static"];
const BUILD_LIMITS: Limits = Limits { time: Duration::from_secs(600), output_bytes: 16 << 20 };

pub struct Toolchain {
    pub compiler: Tool,
    /// `None` where ARM code runs natively.
    pub emulator: Option<Tool>,
}

pub struct Tool {
    /// As the user would type it.
    pub line: String,
    path: PathBuf,
    arguments: Vec<String>,
}

impl Toolchain {
    /// Takes what `--cc` and `--emulator` say.
    pub fn find(compiler: Option<&str>, emulator: Option<&str>) -> Result<Toolchain, Diagnostic> {
        let find = |flag: &str, named: Option<&str>, usual: &[&str]| match named {
            None => Ok(usual.iter().find_map(|name| Tool::find(name))),
            Some(line) => (Tool::find(line).map(Some))
                .ok_or_else(|| Diagnostic::new(format!("in {flag}: there is no program `{line}`"))),
        };
        let is_native = emulator.map_or(IS_ARM_HOST, str::is_empty);
        let compiler = find("--cc", compiler, COMPILERS)?;
        let emulator = if is_native { None } else { find("--emulator", emulator, EMULATORS)? };
        let mut missing = Vec::new();
        missing.extend(compiler.is_none().then_some([COMPILERS[0], "gcc-arm-linux-gnueabihf", "--cc"]));
        missing.extend((emulator.is_none() && !is_native).then_some([EMULATORS[0], "qemu-user", "--emulator"]));
        if let Some(compiler) = compiler.filter(|_| missing.is_empty()) {
            return Ok(Toolchain { compiler, emulator });
        }
        let column = |index: usize, glue: &str| missing.iter().map(|row| row[index]).collect::<Vec<_>>().join(glue);
        let (tools, packages, flags) = (column(0, "` and `"), column(1, " "), column(2, " and "));
        Err(Diagnostic::new(format!("checking assembly needs `{tools}`, not found on the PATH"))
            .help(format!("on Debian or Ubuntu, `sudo apt install {packages}`; to name other tools, use {flags}")))
    }

    pub fn compile(&self, folder: &Path, arguments: &[&str]) -> Result<Finished, Diagnostic> {
        self.compiler.run(folder, arguments)
    }

    /// The `addr2line` that is installed with the compiler.
    pub fn line_finder(&self) -> Option<Tool> {
        let prefix = self.compiler.line.rsplit_once("gcc").map_or("", |(prefix, _)| prefix);
        Tool::find(&format!("{prefix}addr2line"))
    }
}

impl Tool {
    /// `line` is a program and its first arguments. The path is made absolute, since tools run in another folder.
    fn find(line: &str) -> Option<Tool> {
        let mut words = if Path::new(line).is_file() { vec![line.to_owned()] } else { shlex::split(line)? };
        let path = process::find_program(words.first()?)?;
        Some(Tool { line: line.to_owned(), path: std::path::absolute(path).ok()?, arguments: words.split_off(1) })
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.arguments);
        command
    }

    /// Its messages are in English, since they are parsed.
    pub fn run(&self, folder: &Path, arguments: &[&str]) -> Result<Finished, Diagnostic> {
        let mut command = self.command();
        command.args(arguments).current_dir(folder).env("LC_ALL", "C");
        process::run(command, b"", BUILD_LIMITS, &|| false)
            .map_err(|error| Diagnostic::new(format!("`{}` cannot be run: {error}", self.line)))
    }
}
