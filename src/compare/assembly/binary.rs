//! Assembles the user's file, links it with the run time and `driver.c`, and runs the result.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::exchange::{self, Reply};
use super::toolchain::Toolchain;
use super::{Assembly, complaints};
use crate::ir::{Graph, Map, NodeId};
use crate::source::process::{self, Finished, Limits};
use crate::source::{Diagnostic, Span};

/// Tried in turn, for a file that does not say what it needs: a Cortex-A7, a Raspberry Pi 4, and an old assembler that
/// cannot add line numbers to a file that has its own.
const ASSEMBLER_FLAGS: [&str; 3] = [
    "-march=armv7ve -mfpu=neon-vfpv4 -g",
    "-march=armv8-a+crc -mfpu=neon-fp-armv8 -g",
    "-march=armv7ve -mfpu=neon-vfpv4",
];
/// Room for as deep a recursion as the interpreter allows, with larger frames.
const STACK_SIZE: &str = "512M";
/// `driver.c` limits processor time. A program that only waits is stopped after this many times as long.
const WAITING_FACTOR: u32 = 20;

pub struct Binary<'a> {
    assembly: &'a Assembly,
    tools: &'a Toolchain,
    folder: tempfile::TempDir,
    flags: &'static str,
    /// The functions and globals of the source that the assembly has a label for, with their rows in the driver's table.
    pub symbols: Map<NodeId, u32>,
}

impl<'a> Binary<'a> {
    pub fn build(graph: &Graph, assembly: &'a Assembly, tools: &'a Toolchain) -> Result<Binary<'a>, Vec<Diagnostic>> {
        let folder = tempfile::tempdir().map_err(|error| vec![scratch_error(error)])?;
        let mut binary = Binary { assembly, tools, folder, flags: ASSEMBLER_FLAGS[0], symbols: Map::default() };
        let globals = graph.globals().filter(|&global| graph.initialiser(global).is_some());
        let defined = graph.defined_functions().chain(globals);
        let symbols: Vec<NodeId> = defined.filter(|&symbol| is_label(&graph.name(symbol))).collect();
        let names: Vec<String> = symbols.iter().map(|&symbol| graph.name(symbol)).collect();
        binary.assemble(&names)?;
        binary.link(names.iter().any(|name| name == "main"))?;
        let addresses = binary.addresses(symbols.len()).map_err(|error| vec![error])?;
        binary.symbols = symbols.into_iter().zip(0..).zip(addresses).filter(|it| it.1 != 0).map(|it| it.0).collect();
        Ok(binary)
    }

    fn assemble(&mut self, names: &[String]) -> Result<(), Vec<Diagnostic>> {
        let (copy, text) = (self.assembly.copy_name(), [&self.assembly.bytes, symbol_table(names).as_bytes()].concat());
        self.write(copy, &text).map_err(|error| vec![error])?;
        let home = std::path::absolute(&self.assembly.source.path).unwrap_or_default();
        let folders = [home.parent().map(Path::to_owned), std::env::current_dir().ok()];
        let includes: Vec<String> = folders.iter().flatten().map(|it| format!("-I{}", it.display())).collect();
        let mut first_failure = None;
        for flags in ASSEMBLER_FLAGS {
            let words = flags.split(' ').chain(includes.iter().map(String::as_str));
            let arguments: Vec<&str> = words.chain(["-c", copy, "-o", "checked.o"]).collect();
            let done = self.tools.compile(self.folder.path(), &arguments).map_err(|error| vec![error])?;
            if done.status.is_success() {
                self.flags = flags;
                return Ok(());
            }
            first_failure.get_or_insert(done);
        }
        Err(complaints::of_assembler(self.assembly, &self.tools.compiler, &first_failure.expect("it has been tried")))
    }

    fn link(&self, has_main: bool) -> Result<(), Vec<Diagnostic>> {
        self.write("sysy.c", crate::compare::runtime().as_bytes()).map_err(|error| vec![error])?;
        self.write("driver.c", include_bytes!("driver.c")).map_err(|error| vec![error])?;
        let main = if has_main { "-DHAS_MAIN" } else { "-DLACKS_MAIN" };
        let arguments = ["-static", "-marm", main, "checked.o", "sysy.c", "driver.c", "-lm", "-o", "checked"];
        let done = self.tools.compile(self.folder.path(), &arguments).map_err(|error| vec![error])?;
        if done.status.is_success() {
            return Ok(());
        }
        Err(complaints::of_linker(self.assembly, &self.tools.compiler, &done))
    }

    fn addresses(&self, count: usize) -> Result<Vec<u32>, Diagnostic> {
        let limits = Limits { time: Duration::from_secs(10), output_bytes: 1 << 20 };
        Ok(exchange::words(&self.exchange(&[count as u32], b"", limits)?.1))
    }

    /// Runs `main`, or with a `call` from `exchange`, one function. The time is the processor's.
    pub fn run(&self, call: &[u32], input: &[u8], limits: Limits) -> Result<(Finished, Reply), Diagnostic> {
        let (done, reply) = self.exchange(&[&[0], call].concat(), input, limits)?;
        Ok((done, Reply::read(&reply)))
    }

    /// Fails unless the driver has started, so that a broken emulator is never taken for a wrong program.
    fn exchange(&self, request: &[u32], input: &[u8], limits: Limits) -> Result<(Finished, Vec<u8>), Diagnostic> {
        let milliseconds = u32::try_from(limits.time.as_millis()).unwrap_or(u32::MAX);
        let request: Vec<u8> = [milliseconds].iter().chain(request).flat_map(|word| word.to_le_bytes()).collect();
        self.write("request", &request)?;
        self.write("reply", b"")?;
        let (program, emulator) = (self.folder.path().join("checked"), self.tools.emulator.as_ref());
        let mut command = emulator.map_or_else(|| Command::new(&program), |it| it.command());
        command.args(emulator.map(|_| &program)).current_dir(self.folder.path()).env("QEMU_STACK_SIZE", STACK_SIZE);
        let how = emulator.map_or("on this machine".to_owned(), |it| format!("under `{}`", it.line));
        let failure = |why: String| Diagnostic::new(format!("the linked program does not start {how}: {why}"));
        let time = limits.time.max(Duration::from_secs(1)).saturating_mul(WAITING_FACTOR);
        let done = process::run(command, input, Limits { time, ..limits }, &|| false);
        let done = done.map_err(|error| failure(error.to_string()))?;
        let reply = std::fs::read(self.folder.path().join("reply")).map_err(scratch_error)?;
        match reply.strip_prefix(&exchange::STARTED.to_le_bytes()) {
            Some(rest) => Ok((done, rest.to_vec())),
            None => Err(failure(format!("it {}", done.status)).quoting("it says", &done.errors)),
        }
    }

    /// The line of the user's file that holds the instruction at `address`.
    pub fn line_at(&self, address: u32) -> Option<Span> {
        let arguments = ["-s", "-e", "checked", &format!("{address:#x}")];
        let done = self.tools.line_finder()?.run(self.folder.path(), &arguments).ok()?;
        self.assembly.place_in(String::from_utf8_lossy(&done.output).trim()).map(|(span, _)| span)
    }

    /// The commands that build the program by hand, and the one that runs it.
    pub fn commands(&self) -> [String; 3] {
        let (file, compiler) = (self.assembly.source.path.to_string_lossy(), &self.tools.compiler.line);
        let (file, flags) = (shlex::try_quote(&file).unwrap_or_default(), self.flags.trim_end_matches(" -g"));
        let emulator = self.tools.emulator.as_ref().map(|it| format!("QEMU_STACK_SIZE={STACK_SIZE} {} ", it.line));
        [
            "phiscope runtime > sysy.c".to_owned(),
            format!("{compiler} {flags} -g -static -marm {file} sysy.c -lm -o a.out"),
            format!("{}./a.out", emulator.unwrap_or_default()),
        ]
    }

    fn write(&self, name: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        std::fs::write(self.folder.path().join(name), bytes).map_err(scratch_error)
    }
}

/// Being in the same file, the table reaches labels that are not `.global`. All but `main` are made local, so that a
/// function called `read` or `free` does not take the place of the C library's.
fn symbol_table(names: &[String]) -> String {
    let row = |name: &String| {
        let hide = if name == "main" { String::new() } else { format!(".local {name}\n") };
        format!(".ifdef {name}\n{hide}.word {name}\n.else\n.word 0\n.endif\n")
    };
    let rows: String = names.iter().map(row).collect();
    format!("\n.section .data.phiscope, \"aw\"\n.balign 4\n.global __phiscope_symbols\n__phiscope_symbols:\n{rows}")
}

fn is_label(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_') && name.chars().all(complaints::is_in_label)
}

fn scratch_error(error: std::io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot use a temporary folder: {error}"))
}
