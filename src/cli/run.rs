//! `phiscope run`: interpret the program as it is after some pass.

use std::cell::Cell;
use std::io::{self, Write};

use super::program::Program;
use super::recording::{check, check_the_rest, record, rows_through};
use super::{Failure, states};
use crate::interp;

pub fn run(program: &Program, after: Option<&str>, counts: bool) -> Result<u8, Failure> {
    let count = counts.then(Cell::default);
    let run = if program.input()?.foreign.is_some() { states::run } else { run_own };
    let status = run(program, after, count.as_ref());
    // A program that fails has run too.
    if let Some(count) = count.filter(|count| status.is_ok() || count.get() > 0) {
        _ = writeln!(io::stderr(), "{} instructions executed", count.get());
    }
    status
}

fn run_own(program: &Program, after: Option<&str>, count: Option<&Cell<u64>>) -> Result<u8, Failure> {
    let mut options = program.options()?;
    let length = rows_through(&options, after)?;
    options.pipeline.rows.truncate(length);
    let (graph, record) = record(program, options)?;
    if graph.function_named("main").is_some_and(|main| record.why_set_aside(main).is_some()) {
        check(&record)?;
    }
    check_the_rest(&graph, &record)?;
    interp::run_on_host(&graph, count).map_err(|error| Failure::located(&[error], &record.source))
}
