//! `phiscope completions` and `phiscope man`, both made from the grammar of the command line.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::arguments::Arguments;
use super::output;
use crate::source::Diagnostic;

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
        grammar.get_subcommands().try_for_each(|command| subcommand(command, output))?;
        page.render_extra_section(output)
    })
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
