//! The command lines. Our flags come first, so that the user's win, but for those that say where the output goes.

use std::fmt;
use std::path::Path;
use std::process::Command;

use super::{Request, sysy};
use crate::ir::Map;
use crate::source::process::quoted;
use crate::source::{Diagnostic, Language, MacroFlag};

const ARM_TRIPLE: &str = "armv7a-linux-gnueabihf";
/// What clang compiles, by its extension. It would hand most other files to the linker.
const CLANG_EXTENSIONS: [&str; 16] =
    ["c", "i", "C", "cc", "CC", "cp", "cpp", "CPP", "cxx", "CXX", "c++", "ii", "m", "mm", "cl", "cu"];
const REMARKS: [&str; 3] = ["=.*", "-missed=.*", "-analysis=.*"];
/// Sends the flag after it to `llc`, as `-Xlinker` does for the linker.
const FOR_LLC: &str = "-Xllc";

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    /// The one that phiscope's own back end has.
    Arm,
    /// Whatever the flags or the IR say, or else the tool's own.
    AsGiven,
}

/// How much each dump of the optimiser shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Module,
    Function,
}

/// `input | optimiser | generator`
pub struct Plan {
    pub input: Vec<u8>,
    /// Whether `input` is ours alone, and so can be shown.
    shows_input: bool,
    pub optimiser: Invocation,
    pub generator: Option<Invocation>,
}

pub struct Invocation {
    pub program: String,
    arguments: Vec<String>,
    job: &'static str,
}

pub fn front_end(request: &Request, clang: &str, target: Target, rules: &Path) -> Invocation {
    let mut invocation = Invocation::clang(request, clang, target, "front end");
    invocation.add_source(request);
    invocation.add(["-w", "-Xclang", "-disable-llvm-passes", "-MMD", "-MF", &rules.to_string_lossy()]);
    invocation.add(["-S", "-emit-llvm", "-o", "-"]);
    invocation
}

pub fn for_clang(request: &Request, clang: &str, target: Target, scope: Scope) -> Plan {
    let start = |job: &'static str, printing: &[&str]| {
        let mut invocation = Invocation::clang(request, clang, target, job);
        invocation.add(REMARKS.map(|kind| format!("-Rpass{kind}")));
        invocation.add(["-fno-caret-diagnostics"]);
        printing
            .iter()
            .filter(|it| !request.has_option(it))
            .for_each(|it| invocation.add(["-mllvm", &format!("-{it}")]));
        invocation
    };
    let mut optimiser = start("optimiser", &request.printing(scope));
    // Only this names the pass that is running, if one hangs or brings LLVM 14 down.
    optimiser.add(["-Xclang", "-fdebug-pass-manager"]);
    optimiser.add_source(request);
    // The order of a value's uses can sway code generation.
    optimiser.add(["-Xclang", "-emit-llvm-uselists", "-c", "-emit-llvm", "-o", "-"]);

    let mut generator = start("code generator", &["print-after-all"]);
    generator.add(request.flags);
    generator.add(["-Qunused-arguments", "-Xclang", "-disable-llvm-passes", "-x", "ir", "-", "-S", "-o", "-"]);
    Plan::new(request, optimiser, Some(generator))
}

pub fn for_opt(
    request: &Request,
    opt: &str,
    llc: Option<&str>,
    target: Target,
    scope: Scope,
) -> Result<Plan, Diagnostic> {
    let (mut for_opt, mut for_llc, mut flags) = (Vec::new(), Vec::new(), request.flags.iter().cloned());
    while let Some(flag) = flags.next() {
        match &*flag {
            FOR_LLC => for_llc.push(flags.next().ok_or(Diagnostic::new("-Xllc needs a flag for llc after it"))?),
            "-mllvm" => {}
            _ => for_opt.push(flag),
        }
    }
    let (for_opt, for_llc) = (Request { flags: &for_opt, ..*request }, Request { flags: &for_llc, ..*request });
    let remarks = REMARKS.map(|kind| format!("pass-remarks{kind}"));
    let own_level = "0123sz".chars().find(|level| for_opt.has_option(&format!("O{level}")));

    let mut optimiser = Invocation::new(opt, "optimiser");
    if own_level.is_none() && !for_opt.has_option("p") {
        // LLVM shows the IR at the start only once some pass is about to run.
        let passes = request.passes.map(|list| if list.trim().is_empty() { "verify" } else { list });
        let passes = passes.map_or(format!("default<O{}>", request.level), String::from);
        optimiser.add_unless_given(&for_opt, [format!("passes={passes}")]);
    }
    if target == Target::Arm {
        optimiser.add_unless_given(&for_opt, [&format!("mtriple={ARM_TRIPLE}"), "mattr=+hwdiv-arm,+vfp4"]);
    }
    optimiser.add_unless_given(&for_opt, &remarks);
    optimiser.add_unless_given(&for_opt, for_opt.printing(scope).into_iter().chain(["debug-pass-manager"]));
    optimiser.add(for_opt.flags);
    optimiser.add([&request.file(), "-o", "-"]);

    let generator = llc.map(|llc| {
        let mut generator = Invocation::new(llc, "code generator");
        let level = Some(own_level.unwrap_or(request.level)).filter(char::is_ascii_digit).unwrap_or('2');
        if !for_llc.flags.iter().any(|flag| flag.starts_with("-O")) {
            generator.add([format!("-O{level}")]);
        }
        generator.add_unless_given(&for_llc, remarks.iter().map(String::as_str).chain(["print-after-all"]));
        generator.add(for_llc.flags);
        generator.add(["-o", "-"]);
        generator
    });
    Ok(Plan::new(request, optimiser, generator))
}

impl Request<'_> {
    /// Whether the user's flags have `-name`, with one dash or two, and with or without a value.
    pub(super) fn has_option(&self, name: &str) -> bool {
        let mut options = self.flags.iter().map(|flag| flag.strip_prefix("-mllvm=").unwrap_or(flag));
        options.any(|flag| flag.starts_with('-') && flag.trim_start_matches('-').split('=').next() == Some(name))
    }

    pub(super) fn chooses_target(&self) -> bool {
        ["target", "mtriple", "arch", "m32", "m64"].iter().any(|name| self.has_option(name))
    }

    pub(super) fn standard_input(&self) -> Vec<u8> {
        let prelude =
            if self.source.language == Language::SysY { sysy::prelude(&self.source.text) } else { String::new() };
        match self.is_standard_input() {
            true if prelude.is_empty() => self.source.text.clone(),
            true => format!("{prelude}\n#line 1\n{}", self.source.text),
            false => prelude,
        }
        .into_bytes()
    }

    /// `opt` knows no byte order mark, so it is given the decoded text of a file that has one.
    fn is_standard_input(&self) -> bool {
        let source = self.source;
        source.path == Path::new("<stdin>") || (source.language == Language::Llvm && source.had_byte_order_mark)
    }

    fn file(&self) -> String {
        match self.source.path.to_string_lossy() {
            _ if self.is_standard_input() => "-".to_owned(),
            name if name.starts_with(['-', '@']) => format!("./{name}"),
            name => name.into_owned(),
        }
    }

    /// A pass that deletes its loop prints no dump, so its work shows only in the dump before the next change.
    fn printing(&self, scope: Scope) -> Vec<&'static str> {
        let changes =
            ["print-changed", "print-before-changed"].into_iter().filter(|_| !self.has_option("print-after-all"));
        changes.chain((scope == Scope::Module).then_some("print-module-scope")).collect()
    }
}

impl Plan {
    fn new(request: &Request, optimiser: Invocation, generator: Option<Invocation>) -> Plan {
        Plan { input: request.standard_input(), shows_input: !request.is_standard_input(), optimiser, generator }
    }

    /// For the name of each log, a line for a shell that prints that alone.
    pub fn log_commands(&self) -> Map<String, String> {
        let start = self.up_to_bitcode();
        let second = self.generator.iter().map(|generator| (generator, format!("{start} 2> /dev/null | {generator}")));
        let lines = second.chain([(&self.optimiser, start.clone())]);
        lines.map(|(last, line)| (last.name_of_log(), format!("({line} > /dev/null) 2>&1"))).collect()
    }

    /// The line for a shell, less the generator.
    fn up_to_bitcode(&self) -> String {
        match self.shows_input && !self.input.is_empty() {
            true => format!("echo {} | {}", quoted(&String::from_utf8_lossy(&self.input)), self.optimiser),
            false => self.optimiser.to_string(),
        }
    }
}

impl Invocation {
    fn new(program: &str, job: &'static str) -> Invocation {
        Invocation { program: program.to_owned(), arguments: Vec::new(), job }
    }

    fn clang(request: &Request, clang: &str, target: Target, job: &'static str) -> Invocation {
        let mut invocation = Invocation::new(clang, job);
        if target == Target::Arm {
            invocation.add([format!("--target={ARM_TRIPLE}")]);
        }
        if target == Target::Arm && !["march", "mcpu"].iter().any(|name| request.has_option(name)) {
            invocation.add(["-march=armv7ve", "-mfpu=vfpv4"]);
        }
        invocation.add([&format!("-O{}", request.level), "-gline-tables-only", "-fno-discard-value-names"]);
        invocation.add(["-fno-crash-diagnostics"]);
        invocation
    }

    /// Adds the file, with all that is said of how to read it, and the user's flags.
    fn add_source(&mut self, request: &Request) {
        let source = request.source;
        let is_known = source.path.extension().is_some_and(|it| CLANG_EXTENSIONS.iter().any(|known| it == *known));
        if source.language == Language::SysY {
            self.add(sysy::flags(&source.text));
            if !request.is_standard_input() && !request.standard_input().is_empty() {
                self.add(["-include", "/dev/stdin"]);
            }
        } else if !is_known && !self.program.contains("++") {
            self.add(["-x", "c"]);
        } else if !is_known {
            self.add(["-x", "c++"]);
        }
        self.add(source.preprocessing.include_folders.iter().map(|folder| format!("-I{}", folder.display())));
        self.add(source.preprocessing.macros.iter().map(|flag| match flag {
            MacroFlag::Define(text) => format!("-D{text}"),
            MacroFlag::Undefine(name) => format!("-U{name}"),
        }));
        self.add(request.flags);
        self.add([request.file()]);
    }

    fn add(&mut self, arguments: impl IntoIterator<Item = impl AsRef<str>>) {
        self.arguments.extend(arguments.into_iter().map(|it| it.as_ref().to_owned()));
    }

    /// LLVM 14 refuses an option that is given twice.
    fn add_unless_given(&mut self, request: &Request, options: impl IntoIterator<Item = impl AsRef<str>>) {
        for option in options {
            if !request.has_option(option.as_ref().split('=').next().unwrap_or_default()) {
                self.arguments.push(format!("-{}", option.as_ref()));
            }
        }
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command
    }

    /// What reasons call its standard error, whose lines they cite.
    pub fn name_of_log(&self) -> String {
        format!("<{}>", self.job)
    }
}

/// As a line for a shell.
impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.up_to_bitcode())?;
        self.generator.iter().try_for_each(|generator| write!(f, " | {generator}"))
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&quoted(&self.program))?;
        self.arguments.iter().try_for_each(|argument| write!(f, " {}", quoted(argument)))
    }
}
