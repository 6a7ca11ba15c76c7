//! `phiscope completions` and `phiscope man`, made from the tables of options, keys and commands.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::arguments::Arguments;
use super::output;
use crate::debugger::command;
use crate::source::Diagnostic;
use crate::tui::keymap;

/// With the options of every subcommand, which are otherwise put off until one is used.
fn grammar() -> clap::Command {
    let mut command = Arguments::command().disable_help_subcommand(true);
    command.build();
    command
}

pub fn completions(shell: Shell) -> Result<(), Diagnostic> {
    // The generator panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut grammar(), "phiscope", &mut script);
    output::to_standard_output(|output| output.write_all(&script))
}

/// One page, with a section for each subcommand.
pub fn man() -> Result<(), Diagnostic> {
    let grammar = grammar();
    output::to_standard_output(|output| {
        let page = Man::new(grammar.clone());
        page.render_title(output)?;
        page.render_name_section(output)?;
        page.render_synopsis_section(output)?;
        page.render_description_section(output)?;
        page.render_options_section(output)?;
        list("EXAMPLES", EXAMPLES, output)?;
        for (group, rows) in keymap::reference() {
            list(&format!("KEYS: {}", group.to_uppercase()), rows, output)?;
        }
        list("COMMANDS, AFTER : OR -x", command::usage(), output)?;
        grammar.get_subcommands().try_for_each(|command| subcommand(command, output))?;
        list("ENVIRONMENT", ENVIRONMENT, output)?;
        list("FILES", FILES, output)?;
        list("EXIT STATUS", STATUSES, output)
    })
}

const EXAMPLES: [(&str, &str); 5] = [
    ("phiscope prog.c", "Step through its compilation; ? lists the keys"),
    ("phiscope learn mem2reg", "Take a lesson"),
    (
        "phiscope --llvm prog.c -x 'break create if text ~ memset' -x continue",
        "Find the pass of LLVM's that makes a call",
    ),
    ("phiscope compare before.ll after.ll", "Check a pass of your own, such as phi elimination"),
    ("phiscope bisect --dumps out/ --input prog.in", "Find the first of your compiler's dumps that behaves wrongly"),
];
const ENVIRONMENT: [(&str, &str); 4] = [
    ("PHISCOPE_SETTINGS", "Another settings file; if it is empty, none"),
    ("NO_COLOR, COLORTERM, TERM", "How many colours to use, unless --colors or the settings say"),
    ("VISUAL, EDITOR", "The editor that the key e opens"),
    ("LC_ALL, LC_MESSAGES, LANG", "The language of lessons"),
];
const FILES: [(&str, &str); 1] =
    [("~/.config/phiscope/settings.toml", "Theme, layout and keys; `phiscope settings` prints the defaults")];
const STATUSES: [(&str, &str); 4] = [
    ("1", "`compare` or `bisect` has found a difference"),
    ("2", "An error"),
    ("3", "`bisect` has no verdict"),
    ("125", "An error in `run`, where lower values are the program's"),
];

fn list<'a>(
    heading: &str,
    rows: impl IntoIterator<Item = (impl Into<String>, &'a str)>,
    output: &mut dyn Write,
) -> io::Result<()> {
    let mut section = Roff::new();
    section.control("SH", [heading]);
    for (term, meaning) in rows {
        section.control("TP", []).text([bold(term)]).text([roman(meaning)]);
    }
    section.to_writer(output)
}

fn subcommand(command: &clap::Command, output: &mut dyn Write) -> io::Result<()> {
    let (page, mut text) = (Man::new(command.clone()), Vec::new());
    page.render_description_section(&mut text)?;
    page.render_synopsis_section(&mut text)?;
    page.render_options_section(&mut text)?;
    let heading = format!(".SH \"PHISCOPE {}\"", command.get_name().to_uppercase());
    let text = String::from_utf8_lossy(&text).replace(".SH ", ".SS ").replacen(".SS DESCRIPTION", &heading, 1);
    output.write_all(text.as_bytes())
}
