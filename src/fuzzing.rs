//! What the fuzzers in `fuzz` run. Each takes any bytes, and panics only where phiscope is at fault.

use std::path::Path;
use std::sync::Arc;

use crate::debugger::{Debugger, Position, Timeline};
use crate::ir::{Graph, print};
use crate::pipeline::{self, Options, Pipeline, Record};
use crate::samples::SAMPLES;
use crate::source::{Diagnostic, Language, Source};

/// The reader, and then all passes on whatever it takes. What is printed must read back.
pub fn ir(bytes: &[u8]) {
    let Some(text) = compile(Language::Llvm, bytes).filter(|text| !text.is_empty()) else { return };
    let again = record(decode(Language::Llvm, text.as_bytes()), Pipeline::default());
    assert!(again.is_some_and(|(_, record)| record.errors().is_empty()), "this does not read back:\n{text}");
}

/// The preprocessor and the front end, and then all passes. Text of odd length is taken for SysY.
pub fn source(bytes: &[u8]) {
    compile(if bytes.len().is_multiple_of(2) { Language::C } else { Language::SysY }, bytes);
}

/// A list of passes on the first line, and names of passes to switch off on the others.
pub fn pipeline(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let mut lines = text.lines();
    let Ok(mut pipeline) = Pipeline::parse(lines.next().unwrap_or_default()) else { return };
    lines.for_each(|line| _ = pipeline.disable(line).or_else(|_| pipeline.leave_ssa_by(line)));
    let (_, record) = record(SAMPLES[0].source(), pipeline).expect("a sample compiles");
    assert_eq!(record.errors(), []);
}

/// Commands of the debugger, one to a line, on a sample.
pub fn commands(bytes: &[u8]) {
    let (graph, record) = record(SAMPLES[0].source(), Pipeline::level(2)).expect("a sample compiles");
    let mut debugger = Debugger::new(Timeline::new(graph, record));
    debugger.move_to(Position::START);
    for command in String::from_utf8_lossy(bytes).lines() {
        _ = debugger.execute(command).map(|reply| reply.text(debugger.graph()));
    }
}

fn decode(language: Language, bytes: &[u8]) -> Source {
    Source::decode(Path::new("fuzzed"), language, bytes, encoding_rs::UTF_8)
}

/// Every message is rendered, since its span may be wrong.
fn record(source: Source, pipeline: Pipeline) -> Option<(Graph, Record)> {
    let (source, options) =
        (Arc::new(source), Options { pipeline, cpu: Default::default(), verify_each: true, bisect_limit: None });
    let recorded = pipeline::record(source.clone(), options, Default::default());
    let messages = recorded.as_ref().map_or_else(Vec::clone, |(graph, it)| [it.errors(), it.notices(graph)].concat());
    let rendered = Diagnostic::render_all(&messages, Some(&source));
    if let Ok((_, Record { stop: Some(_), journal, .. })) = &recorded {
        assert!(source.language == Language::Llvm && journal.runs().len() == 1, "a pass failed:\n{rendered}");
    }
    recorded.ok()
}

/// Gives the IR at the end of the middle end, if every function gets through the back end.
fn compile(language: Language, bytes: &[u8]) -> Option<String> {
    let (mut graph, record) = record(decode(language, bytes), Pipeline::level(2))?;
    record.errors().is_empty().then(|| {
        crate::arm::asm::module(&graph, record.options.cpu);
        record.journal.seek(&mut graph, record.journal.last_step(), record.end_of_middle_end());
        print::module(&graph)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_the_fuzzers_once_found_stays_fixed() {
        let targets = [("ir", ir as fn(&[u8])), ("source", source), ("pipeline", pipeline), ("commands", commands)];
        for (name, target) in targets {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(name);
            let files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
            assert!(!files.is_empty(), "{name} has no seed");
            for file in files {
                println!("{}", file.display());
                target(&std::fs::read(file).unwrap());
            }
        }
    }
}
