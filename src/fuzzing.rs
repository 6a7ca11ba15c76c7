//! What the fuzzers in `fuzz` run. Each takes any bytes, and panics only where phiscope is at fault.

use std::path::Path;
use std::sync::Arc;

use crate::debugger::{Debugger, Position, Timeline};
use crate::ir::{Graph, print};
use crate::pipeline::{self, Options, Pipeline, Record};
use crate::samples::SAMPLES;
use crate::source::{Diagnostic, Foreign, Language, Source};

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

/// A log of another compiler's dumps. Whatever it shows can be printed at each run.
pub fn dumps(bytes: &[u8]) {
    let log = tempfile::NamedTempFile::new().expect("there is room for a file");
    std::fs::write(log.path(), bytes).expect("there is room for a file");
    match record_dumps(&[log.path()]) {
        Ok((mut graph, record)) => {
            Diagnostic::render_all(&[record.errors(), record.notices(&graph)].concat(), Some(&record.source));
            for run in record.journal.runs().iter().rev() {
                graph.defined_functions().for_each(|function| _ = print::function(&graph, function));
                record.journal.seek(&mut graph, run.end, run.begin);
            }
        }
        Err(error) => assert!(!error.render(None).starts_with("error: `import` crashed"), "{}", error.message),
    }
}

pub(crate) fn record_dumps(paths: &[&Path]) -> Result<(Graph, Record), Diagnostic> {
    let mut source = decode(Language::Llvm, b"");
    source.foreign = Some(Foreign::Dumps(paths.iter().map(|&path| path.to_owned()).collect()));
    let options =
        Options { pipeline: Pipeline::default(), cpu: Default::default(), verify_each: false, bisect_limit: None };
    pipeline::record(Arc::new(source), options, Default::default()).map_err(|mut errors| errors.remove(0))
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

    #[test]
    fn no_cut_or_garbled_log_is_a_crash() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/logs");
        let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "log"));
        paths.sort();
        let logs: Vec<String> = paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect();
        let cases = std::env::var("PHISCOPE_CASES").map_or(200, |cases| cases.parse().unwrap());
        for seed in 0..cases {
            let mut random = fastrand::Rng::with_seed(seed);
            let lines_of = |log: usize| logs[log].split_inclusive('\n').map(Vec::from).collect::<Vec<_>>();
            let [mut lines, others] = [(); 2].map(|()| lines_of(random.usize(..logs.len())));
            for _ in 0..random.usize(1..30) {
                let (at, other) = (random.usize(..lines.len()), random.choice(&others).unwrap());
                let column = random.usize(..=lines[at].len());
                match random.u8(..6) {
                    0 => lines[at].clear(),
                    1 => lines[at].truncate(column),
                    2 => lines[at].insert(column, random.choice(*b"\"%@{}[](),=:;*# \n\0\x1b\xe4").unwrap()),
                    3 => lines[at] = other.clone(),
                    4 => _ = lines[at].drain(column / 2..column),
                    _ => lines.insert(at, other.clone()),
                }
            }
            let log = lines.concat();
            println!("seed {seed}");
            dumps(&log[..if random.bool() { log.len() } else { random.usize(..log.len()) }]);
        }
    }
}
