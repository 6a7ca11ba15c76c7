//! The grammar of the command line.

use clap::{Parser, Subcommand, ValueEnum};

use super::program::Program;
use super::screen::Screen;
use super::script::ScriptFlag;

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
    /// A command to run once the screen is open, such as 'goto begin mem2reg'
    #[arg(short = 'x', long = "execute", value_name = "COMMAND")]
    pub commands: Vec<String>,
    #[command(flatten)]
    pub screen: Screen,
}

const AFTER_HELP: &str = "Without FILE, choose a built-in sample. On an error the exit status is 2, or 125 from `run`.";

// Building the options of every command would take longer than the back end does on a small program.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Compile to ARMv7 assembly or LLVM IR, or export a graph or a web page
    Compile(super::compile::Compilation),
    /// Interpret the IR; input, output and exit status are the program's
    Run(super::run::Running),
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
    ///
    /// In ~/.bashrc or ~/.zshrc: source <(phiscope completions bash), or zsh. For fish: phiscope completions fish | source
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
