//! `phiscope run`: interpret the program as it is after some pass.

use std::cell::Cell;
use std::io::{self, BufReader, Write};
use std::path::PathBuf;

use clap::Args;

use super::program::Program;
use super::program_input::{self, StandardInput};
use super::recording::{check, check_the_rest, record, rows_through};
use super::{Failure, states};
use crate::interp;
use crate::ir::Graph;
use crate::source::Diagnostic;

/// Runs a module, and gives its exit status.
pub type Execute<'a> = &'a dyn Fn(&Graph) -> Result<u8, Diagnostic>;

#[derive(Args)]
pub struct Running {
    #[command(flatten)]
    program: Program,
    /// Run the state after this pass, such as gvn, instcombine:2 or isel; `end` is the final machine code
    #[arg(long, value_name = "PASS")]
    after: Option<String>,
    /// Give the program this file, in place of standard input
    #[arg(long, value_name = "F")]
    input: Option<PathBuf>,
    /// Report how many instructions were executed, on standard error
    #[arg(long)]
    count: bool,
}

pub fn run(Running { program, after, input, count }: &Running) -> Result<u8, Failure> {
    let (given, count) = (input.as_deref().map(program_input::bytes).transpose()?, count.then(Cell::default));
    let execute = |graph: &Graph| match &given {
        Some(given) => interp::run_on_host(graph, &mut &given[..], count.as_ref()),
        None => interp::run_on_host(graph, &mut BufReader::new(StandardInput::default()), count.as_ref()),
    };
    let run = if program.input()?.foreign.is_some() { states::run } else { run_own };
    let status = run(program, after.as_deref(), &execute);
    // A program that fails has run too.
    if let Some(count) = count.filter(|count| status.is_ok() || count.get() > 0) {
        _ = writeln!(io::stderr(), "{} instructions executed", count.get());
    }
    status
}

fn run_own(program: &Program, after: Option<&str>, execute: Execute) -> Result<u8, Failure> {
    let mut options = program.options()?;
    let length = rows_through(&options, after)?;
    options.pipeline.rows.truncate(length);
    let (graph, record) = record(program, options)?;
    if graph.function_named("main").is_some_and(|main| record.why_set_aside(main).is_some()) {
        check(&record)?;
    }
    check_the_rest(&graph, &record)?;
    execute(&graph).map_err(|error| Failure::located(&[error], &record.source))
}
