//! `phiscope compile`: assembly or IR, or else an export.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use super::arguments::Emit;
use super::program::Program;
use super::recording::{check, check_the_rest, record, rows_through};
use super::{Failure, export, output, states};
use crate::arm;
use crate::ir::print;
use crate::source::{Diagnostic, Source, Span};

#[derive(Args)]
pub struct Compilation {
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
    subject: export::Subject,
}

pub fn run(Compilation { program, output, emit, after, subject }: &Compilation) -> Result<(), Failure> {
    let (output, after) = (output.as_deref(), after.as_deref());
    let emit = emit.unwrap_or_else(|| default_emit(output));
    subject.check_fits(emit, after.is_some_and(|pass| pass != "end") && program.input()?.foreign.is_some())?;
    match emit {
        Emit::Dot | Emit::Svg | Emit::Html => return export::run(program, subject, after, emit, output),
        Emit::Bitcode => output::refuse_terminal(output)?,
        Emit::Asm | Emit::Llvm => {}
    }
    let (bytes, source) = compile(program, after, subject.function.as_deref(), emit)?;
    output::refuse_overwriting_part_of(output, &source)?;
    Ok(output::write(output, &program.input()?.path, &bytes)?)
}

/// Assembly, with a notice if the name of the output promises something else.
fn default_emit(output: Option<&Path>) -> Emit {
    let extension = output.and_then(|path| path.extension()?.to_str());
    let kinds = [
        ("ll", "IR", "llvm"),
        ("bc", "IR", "bitcode"),
        ("dot", "a graph", "dot"),
        ("gv", "a graph", "dot"),
        ("svg", "a picture", "svg"),
        ("html", "a page", "html"),
    ];
    if let Some((_, what, kind)) = kinds.into_iter().find(|row| Some(row.0) == extension) {
        let notice = Diagnostic::notice(Span::NONE, "the output is ARM assembly, whatever its name");
        _ = writeln!(io::stderr(), "{}", notice.help(format!("for {what}, add `--emit {kind}`")).render(None));
    }
    Emit::Asm
}

/// The output, and what it was made from.
fn compile(
    program: &Program,
    after: Option<&str>,
    function: Option<&str>,
    emit: Emit,
) -> Result<(Vec<u8>, Arc<Source>), Failure> {
    if program.input()?.foreign.is_some() {
        return states::compile(program, after, function, emit);
    }
    if after.is_some() && emit == Emit::Asm {
        let error = Diagnostic::new("for assembly, `compile` takes --after only with --dumps or --llvm");
        return Err(error.help("add `--emit llvm` for the IR there, or choose passes with --passes").into());
    }
    let mut options = program.options()?;
    if emit != Emit::Asm {
        let length = rows_through(&options, after)?;
        if length > options.pipeline.middle_end_length() {
            let error = Diagnostic::new("in --after: the back end's code is not LLVM IR");
            return Err(error.help("`--emit svg` and `--emit html` show it").into());
        }
        options.pipeline.rows.truncate(length);
    }
    let (graph, record) = record(program, options)?;
    // IR can carry a line that is not supported just as it was written.
    if emit == Emit::Asm && !record.is_program_without_set_aside(&graph) {
        check(&record)?
    } else {
        check_the_rest(&graph, &record)?
    }
    let bytes = match emit {
        Emit::Asm => arm::asm::module(&graph, record.options.cpu).into_bytes(),
        Emit::Llvm => print::module(&graph).into_bytes(),
        Emit::Bitcode => crate::source::bitcode::assemble(&print::module(&graph))?,
        Emit::Dot | Emit::Svg | Emit::Html => unreachable!("these are exports"),
    };
    Ok((bytes, record.source))
}
