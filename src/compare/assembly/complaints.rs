//! What the assembler and the linker say, with its place in the user's file.

use super::Assembly;
use super::toolchain::Tool;
use crate::ir::Set;
use crate::source::process::Finished;
use crate::source::{Diagnostic, Span};

/// Words that give away assembly for another machine.
const FOREIGN_WORDS: [(&str, &[&str]); 3] =
    [("RISC-V", &["addi", "addiw", "sw", "lw"]), ("AArch64", &["x29", "x30", "w0"]), ("x86", &["rsp", "eax", "esp"])];

pub fn of_assembler(assembly: &Assembly, compiler: &Tool, done: &Finished) -> Vec<Diagnostic> {
    let error = |line: &str| {
        let (span, rest) = assembly.place_in(line)?;
        let (_, message) = rest.split_once("Error: ").or(rest.split_once("error: "))?;
        Some(Diagnostic::at(span, format!("the assembler says: {message}")))
    };
    let mut errors: Vec<Diagnostic> = String::from_utf8_lossy(&done.errors).lines().filter_map(error).collect();
    let Some(first) = errors.first() else { return vec![in_full(assembly, compiler, done, "assemble")] };
    let refused: Set<&str> = errors.iter().flat_map(|error| words(assembly.source.slice(error.span))).collect();
    if let Some((machine, _)) = FOREIGN_WORDS.iter().find(|row| row.1.iter().any(|word| refused.contains(word))) {
        errors = vec![first.clone().help(format!("this looks like {machine} assembly; phiscope checks 32-bit ARM"))];
    }
    errors
}

pub fn of_linker(assembly: &Assembly, compiler: &Tool, done: &Finished) -> Vec<Diagnostic> {
    const MOST_PLACED: usize = 20;
    let (text, mut seen) = (String::from_utf8_lossy(&done.errors), Set::default());
    let complaints = text.lines().filter_map(|line| {
        let start = ["undefined reference to `", "multiple definition of `"].iter().find_map(|it| line.find(it))?;
        let (what, rest) = line[start..].split_once('`')?;
        Some((what, rest.split_once('\'')?.0))
    });
    let error = |(what, name): (&str, &str)| {
        let error = Diagnostic::at(first_mention(assembly, name), format!("the linker says: {what}`{name}`"));
        match name {
            _ if what.starts_with("multiple") => error.help("the C library has that name too; leave out its `.global`"),
            "main" => error.help("the file needs a label `main:`, and `.global main`"),
            _ => error.help("it is not a label of this file, nor in the SysY run time or the C library"),
        }
    };
    let errors: Vec<Diagnostic> = complaints.filter(|it| seen.insert(it.1)).take(MOST_PLACED).map(error).collect();
    if errors.is_empty() { vec![in_full(assembly, compiler, done, "link")] } else { errors }
}

fn in_full(assembly: &Assembly, compiler: &Tool, done: &Finished, verb: &str) -> Diagnostic {
    let name = assembly.source.name();
    let said = String::from_utf8_lossy(&done.errors).replace(assembly.copy_name(), &name).replace("checked.o", &name);
    Diagnostic::new(format!("cannot {verb} {name}: `{}` {}", compiler.line, done.status))
        .quoting("it says", said.as_bytes())
}

fn first_mention(assembly: &Assembly, name: &str) -> Span {
    let mentions = |span: &Span| {
        let line = assembly.source.slice(*span);
        let code = ["@", "//"].iter().fold(line, |code, comment| code.split(comment).next().unwrap_or_default());
        words(code).any(|word| word == name)
    };
    (1..=assembly.source.line_count()).filter_map(|number| assembly.line(number)).find(mentions).unwrap_or(Span::NONE)
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|character| !is_in_label(character))
}

pub fn is_in_label(character: char) -> bool {
    character.is_alphanumeric() || "_.$".contains(character)
}
