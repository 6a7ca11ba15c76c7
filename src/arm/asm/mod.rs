//! Finished machine code as text for the GNU assembler. It is position-independent, and links as PIE or static.

mod data;
mod instruction;
mod pages;
mod symbol;

use std::fmt::Write;

use super::Cpu;
use crate::ir::print::{Line, Tag};
use crate::ir::{Flags, Graph, Level, NodeId};

/// A line of assembly, and the block or instruction that it is for. A pseudo-instruction has several.
#[derive(Clone, Debug)]
pub struct AsmLine {
    pub node: NodeId,
    pub line: Line,
    pub is_instruction: bool,
}

/// A function that was set aside is not machine code, and is left out.
pub fn module(graph: &Graph, cpu: Cpu) -> String {
    let (arch, fpu) = if cpu.divides() { ("armv7ve", "vfpv4") } else { ("armv7-a", "vfpv3-d16") };
    let mut text = format!("  .syntax unified\n  .arch {arch}\n  .fpu {fpu}\n");
    text += "  .eabi_attribute Tag_ABI_VFP_args, 1\n  .arm\n  .text\n";
    writeln!(text, "  .p2align {}, 0", pages::PAGE_LOG2).expect("writing to a string");
    let mut pages = pages::Text::default();
    for defined in graph.defined_functions().filter(|&function| is_finished(graph, function)) {
        let lines: Vec<AsmLine> = function(graph, defined).collect();
        if let bytes @ 1.. = pages.place(graph, &lines) {
            writeln!(text, "  .space {bytes}").expect("writing to a string");
        }
        let name = declare(graph, defined, "function", 2, &mut text);
        lines.iter().for_each(|it| writeln!(text, "{}", it.line).expect("writing to a string"));
        writeln!(text, "  .size {name}, .-{name}").expect("writing to a string");
    }
    graph.globals().for_each(|global| data::global(graph, global, &mut text));
    text + "\n  .section .note.GNU-stack, \"\", %progbits\n"
}

fn is_finished(graph: &Graph, function: NodeId) -> bool {
    graph.level(function) == Level::Machine && !graph.flags(function).contains(Flags::REFUSED)
}

/// The function's label, its blocks' labels and its instructions.
pub fn function(graph: &Graph, function: NodeId) -> impl Iterator<Item = AsmLine> + '_ {
    graph.blocks(function).flat_map(move |block| {
        let is_entry = graph.previous(block).is_none();
        let mut line = Line::default();
        match is_entry {
            true => line.link(Tag::Global, function, symbol::global(graph, function)),
            false => line.link(Tag::Label, block, symbol::label(graph, block)),
        };
        line.plain(":");
        let instructions = graph.instructions(block).flat_map(|node| instruction::lines(graph, node));
        std::iter::once(AsmLine { node: block, line, is_instruction: false }).chain(instructions)
    })
}

/// Writes the directives that come before a symbol's label, and returns its name.
fn declare(graph: &Graph, node: NodeId, kind: &str, align_log2: u32, text: &mut String) -> String {
    let name = symbol::global(graph, node);
    text.push('\n');
    if !graph.flags(node).contains(Flags::INTERNAL) {
        let binding = if graph.flags(node).contains(Flags::WEAK) { "weak" } else { "global" };
        writeln!(text, "  .{binding} {name}").expect("writing to a string");
    }
    writeln!(text, "  .type {name}, %{kind}\n  .p2align {align_log2}").expect("writing to a string");
    name
}
