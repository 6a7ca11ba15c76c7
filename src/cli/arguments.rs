//! The grammar of the command line.

use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, Parser, Subcommand, ValueEnum};
use encoding_rs::Encoding;

use super::program::Program;
use super::script::ScriptFlag;
use super::settings::LookFlags;
use crate::arm::Cpu;
use crate::debugger::ProgramInput;
use crate::debugger::script::Script;
use crate::ir::Trap;
use crate::pipeline::plugin::Plugin;
use crate::pipeline::{Options, PassCommand, Provider, Recipe};
use crate::source::{Diagnostic, Foreign, Input, Language, Preprocessing};

/// A time-travel debugger for a compiler: step SSA passes forwards and backwards, with ARMv7 output live.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, args_override_self = true, after_help = AFTER_HELP)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub program: Program,
    #[command(flatten)]
    pub script: ScriptFlag,
    #[command(flatten)]
    pub screen: Screen,
}

const AFTER_HELP: &str = "Without FILE, choose a built-in sample. On an error the exit status is 2, or 125 from `run`.";

// Building the options of every command would take longer than the back end does on a small program.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Compile to ARMv7 assembly or LLVM IR, or export a graph or a web page
    Compile {
        #[command(flatten)]
        program: Program,
        /// Write here, not to standard output
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
        /// What to write; `asm` unless this is given, whatever OUT is called
        #[arg(long, value_enum)]
        emit: Option<Emit>,
        /// Take the state after this pass, such as gvn or instcombine:2; a page opens there
        #[arg(long, value_name = "PASS")]
        after: Option<String>,
        #[command(flatten)]
        subject: super::export::Subject,
    },
    /// Interpret the IR; input, output and exit status are the program's
    Run {
        #[command(flatten)]
        program: Program,
        /// Run the state after this pass, such as gvn, instcombine:2 or isel; `end` is the final machine code
        #[arg(long, value_name = "PASS")]
        after: Option<String>,
        /// Report how many instructions were executed, on standard error
        #[arg(long)]
        count: bool,
    },
    /// Print the journal, one JSON object for each edit
    Trace {
        #[command(flatten)]
        program: Program,
    },
    /// Open the debugger and run commands, on screen or in a batch
    Debug {
        #[command(flatten)]
        program: Program,
        #[command(flatten)]
        script: ScriptFlag,
        /// A command to run, such as 'break 112'; 'help' lists them
        #[arg(short = 'x', long = "execute", value_name = "COMMAND")]
        commands: Vec<String>,
        /// Print the answers and exit, with no screen
        #[arg(long)]
        batch: bool,
        /// Answer each command with one line of JSON; implies --batch
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        screen: Screen,
    },
    /// Run two programs, or a program and its ARM assembly, on the same inputs, and look for a difference
    Compare(super::compare::Comparison),
    /// Find the first pass, and rewrite, that changes what the program does
    Bisect(super::bisect::Bisection),
    /// Shrink a program that fails to a small .ll that fails in the same way
    Reduce(super::reduce::Reduction),
    /// Take a guided lesson in the debugger, or print it as a worksheet
    Learn(super::learn::Learning),
    /// List the passes, their options and the extension points
    Passes(super::passes::Listing),
    /// Print a script that teaches a shell to complete phiscope's commands and options
    Completions {
        #[arg(value_enum)]
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
    /// Print a settings file with the defaults for theme, layout and keys, and where it goes
    Settings,
    /// Print the C source of the SysY run time, which the assembly links with
    Runtime,
    /// Print phiscope.h, which a plugin includes
    PluginHeader {
        /// Print phiscope.rs, the same for a plugin in Rust
        #[arg(long)]
        rust: bool,
    },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Emit {
    /// ARMv7-A for the GNU assembler
    Asm,
    /// LLVM's text IR, as the middle end leaves it
    Llvm,
    /// The same as LLVM's bitcode, made by `llvm-as`
    Bitcode,
    /// A graph of one function, for Graphviz
    Dot,
    /// The same graph, drawn
    Svg,
    /// One offline page with every pass, its diff and its reasons
    Html,
}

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
        super::program_input::for_debugger(self.input.as_deref())
    }
}

#[derive(Args)]
pub struct Build {
    /// The optimisation level; with --llvm, also 3, s or z [default: 2]
    #[arg(short = 'O', value_name = "0|1|2", value_parser = level)]
    pub level: Option<char>,
    /// The middle end in opt's syntax, such as mem2reg,gvn; replaces -O
    #[arg(long, value_name = "LIST")]
    pub passes: Option<String>,
    /// Run a pass, or a list, at an extension point, such as peephole=dce; `phiscope passes` lists the points
    #[arg(long, value_name = "POINT=PASS")]
    insert: Vec<String>,
    #[command(flatten)]
    own_passes: OwnPasses,
    /// Skip every run of a pass, or one, such as instcombine:2
    #[arg(long, value_name = "PASS")]
    disable_pass: Vec<String>,
    /// Number the runs of passes that are not required, and skip all after the Nth; -1 skips none
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(i64).range(-1..))]
    opt_bisect_limit: Option<i64>,
    /// How the back end leaves SSA: split, temps, sreedhar, sreedhar1, boissinot, or naive, which is wrong
    #[arg(long, value_name = "METHOD")]
    pub out_of_ssa: Option<String>,
    /// Run the verifier after every pass
    #[arg(long)]
    verify_each: bool,
    /// Print each function after each pass, on standard error
    #[arg(long)]
    pub print_after_all: bool,
    /// Likewise, but only where the pass changed it
    #[arg(long)]
    pub print_changed: bool,
    /// Print the time and the changes of each pass and manager, on standard error
    #[arg(long)]
    pub time_passes: bool,
    /// Raise SIGTRAP inside the pass that creates this node, for gdb
    #[arg(long, value_name = "ID", value_parser = super::trap::parse)]
    pub trap_at: Option<Trap>,
    /// The processor to compile for [default: cortex-a7]
    #[arg(long, value_enum)]
    cpu: Option<Cpu>,
    /// The file's language, whatever its extension
    #[arg(long, value_enum, ignore_case = true)]
    lang: Option<Language>,
    /// The file's encoding, such as gbk [default: utf-8]
    #[arg(long, value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    #[command(flatten)]
    preprocessing: Preprocessing,
}

// The flags that bring passes of the user's own. Every command that names passes takes them.
#[derive(Args)]
pub struct OwnPasses {
    /// Load passes from a shared library that is built against `phiscope plugin-header`
    #[arg(long, value_name = "LIB")]
    load_pass_plugin: Vec<PathBuf>,
    /// Make a pass of a shell command that reads and writes IR; it runs last, unless --passes or --insert names it
    #[arg(long, value_name = "NAME=COMMAND")]
    pass_cmd: Vec<String>,
    /// How long such a command may run
    #[arg(long, value_name = "SECONDS", default_value_t = PassCommand::DEFAULT_SECONDS,
          value_parser = clap::value_parser!(u64).range(1..))]
    pass_cmd_timeout: u64,
}

impl OwnPasses {
    fn first_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--load-pass-plugin", !self.load_pass_plugin.is_empty()),
            ("--pass-cmd", !self.pass_cmd.is_empty()),
            ("--pass-cmd-timeout", self.pass_cmd_timeout != PassCommand::DEFAULT_SECONDS),
        ];
        flags.into_iter().find(|it| it.1).map(|it| it.0)
    }

    /// One for each such flag.
    pub fn providers(&self) -> Result<Vec<Arc<dyn Provider>>, Diagnostic> {
        let mut providers: Vec<Arc<dyn Provider>> = Vec::new();
        providers.extend(self.load_pass_plugin.iter().map(|path| Arc::new(Plugin::new(path.clone())) as _));
        for flag in &self.pass_cmd {
            providers.push(Arc::new(PassCommand::parse(flag, self.pass_cmd_timeout)?));
        }
        Ok(providers)
    }
}

fn level(text: &str) -> Result<char, &'static str> {
    text.parse().ok().filter(|&level| "0123sz".contains(level)).ok_or("the levels are 0, 1 and 2")
}

pub fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes()).ok_or("try utf-8, gbk, gb18030, big5, shift_jis or latin1")
}

impl Build {
    pub fn input(&self, path: PathBuf) -> Input {
        Input {
            path,
            language: self.lang,
            encoding: self.encoding.unwrap_or(encoding_rs::UTF_8),
            preprocessing: self.preprocessing.clone(),
            foreign: None,
        }
    }

    /// The first flag that prints or traps, which is no part of a debugger's state.
    pub fn flag_unfit_for_script(&self) -> Option<&'static str> {
        let flags = [
            ("--print-after-all", self.print_after_all),
            ("--print-changed", self.print_changed),
            ("--time-passes", self.time_passes),
            ("--trap-at", self.trap_at.is_some()),
        ];
        flags.into_iter().find(|it| it.1).map(|it| it.0)
    }

    /// The flags for those of a script's own passes that these lack. A plugin goes by its file's name.
    pub fn lacks_for(&self, saved: &Build, script: &Script) -> Vec<String> {
        let (ours, theirs, mut words) = (&self.own_passes, &saved.own_passes, Vec::new());
        for plugin in &theirs.load_pass_plugin {
            if !ours.load_pass_plugin.iter().any(|it| it.file_name() == plugin.file_name()) {
                words.extend(["--load-pass-plugin".to_owned(), script.resolve(plugin).display().to_string()]);
            }
        }
        for flag in &theirs.pass_cmd {
            if !ours.pass_cmd.iter().any(|it| it.split('=').next() == flag.split('=').next()) {
                words.extend(["--pass-cmd".to_owned(), flag.clone()]);
            }
        }
        words
    }

    /// Takes from a script what the command line leaves open, but never passes of the user's own.
    pub fn complete_from(&mut self, mut saved: Build, script: &Script) {
        if self.level.is_none() && self.passes.is_none() {
            (self.level, self.passes) = (saved.level, saved.passes);
            self.disable_pass.extend(saved.disable_pass);
        }
        saved.insert.retain(|it| !self.insert.contains(it));
        self.insert.splice(..0, saved.insert);
        if self.own_passes.pass_cmd_timeout == PassCommand::DEFAULT_SECONDS {
            self.own_passes.pass_cmd_timeout = saved.own_passes.pass_cmd_timeout;
        }
        self.opt_bisect_limit = self.opt_bisect_limit.or(saved.opt_bisect_limit);
        self.out_of_ssa = self.out_of_ssa.take().or(saved.out_of_ssa);
        self.verify_each |= saved.verify_each;
        self.cpu = self.cpu.or(saved.cpu);
        self.lang = self.lang.or(saved.lang);
        self.encoding = self.encoding.or(saved.encoding);
        let Preprocessing { include_folders, macros } = saved.preprocessing;
        self.preprocessing.include_folders.extend(include_folders.iter().map(|folder| script.resolve(folder)));
        self.preprocessing.macros.splice(..0, macros);
    }

    /// Refuses what has no meaning for a pipeline that is not ours. What is left chooses our back end.
    pub fn options_beside(&self, foreign: &Foreign) -> Result<Options, Diagnostic> {
        let is_saved = matches!(foreign, Foreign::Dumps(_));
        let Preprocessing { include_folders, macros } = &self.preprocessing;
        let (choose, look) = ("choose passes with -O, or with flags after `--`", "the debugger shows every pass");
        let flags = [
            ("-O", is_saved && self.level.is_some(), ""),
            ("--passes", is_saved && self.passes.is_some(), ""),
            ("--lang", is_saved && self.lang.is_some_and(|it| it != Language::Llvm), ""),
            ("-I", is_saved && !include_folders.is_empty(), ""),
            ("-D or -U", is_saved && !macros.is_empty(), ""),
            ("--insert", !self.insert.is_empty(), choose),
            ("--disable-pass", !self.disable_pass.is_empty(), choose),
            ("--opt-bisect-limit", self.opt_bisect_limit.is_some(), "LLVM's own is `-- -mllvm -opt-bisect-limit=N`"),
            ("--print-after-all", self.print_after_all, look),
            ("--print-changed", self.print_changed, look),
            ("--trap-at", self.trap_at.is_some(), "LLVM's passes run in a process of their own"),
            ("--time-passes", self.time_passes, "LLVM's own is `-- -ftime-report`"),
        ];
        let own =
            self.own_passes.first_flag().map(|flag| (flag, true, "LLVM loads its own with `-- -fpass-plugin=LIB`"));
        if let Some((flag, _, instead)) = flags.into_iter().chain(own).find(|it| it.1) {
            let (mode, help) = match is_saved {
                true => ("--dumps", "the dumps are of a compilation that is over"),
                false => ("--llvm", instead),
            };
            return Err(Diagnostic::new(format!("{flag} cannot be used with {mode}")).help(help));
        }
        self.options_with(2, None)
    }

    pub fn options(&self) -> Result<Options, Diagnostic> {
        let level = self.level.unwrap_or('2');
        let error = || Diagnostic::new(format!("-O{level} is only for --llvm")).help("the levels are 0, 1 and 2");
        self.options_with("012".find(level).ok_or_else(error)?, self.passes.clone())
    }

    fn options_with(&self, level: usize, passes: Option<String>) -> Result<Options, Diagnostic> {
        let recipe = Recipe {
            providers: self.own_passes.providers()?,
            level,
            passes,
            inserts: self.insert.clone(),
            out_of_ssa: self.out_of_ssa.clone(),
            disabled: self.disable_pass.clone(),
        };
        let pipeline = recipe.build()?;
        let bisect_limit = self.opt_bisect_limit.map(|limit| u32::try_from(limit).unwrap_or(u32::MAX));
        Ok(Options { pipeline, cpu: self.cpu.unwrap_or_default(), verify_each: self.verify_each, bisect_limit })
    }
}
