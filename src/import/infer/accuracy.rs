//! How often inferred identity is right, where the answer is known: in our own pipeline, whose ids are true, and in
//! LLVM's, with a plugin that tells which object each line is. `--nocapture` prints the figures of `docs/figures.md`.

use std::path::{Path, PathBuf};
use std::process::Command;

use regex::{Captures, Regex};

use super::{Memory, Witness, WitnessKind, update};
use crate::import::verbatim::{Reader, fingerprint, wording};
use crate::ir::{Editor, Graph, Map, NewNode, NodeId, Op, PassRun, Place, Stage, Step, Type, because, print};
use crate::pipeline::Pipeline;
use crate::source::Span;
use crate::testing;

/// A function after a pass, with who each argument, block and instruction truly is.
struct State {
    function: String,
    text: String,
    ids: Vec<u64>,
}

/// For instructions that a pass left alone, edited and made: how many were taken for what they are, out of how many.
#[derive(Debug, Default)]
struct Score([[usize; 2]; 3]);

const LEFT_ALONE: usize = 0;
const EDITED: usize = 1;
const MADE: usize = 2;
const LEAST_PERCENT: [f64; 3] = [98.0, 90.0, 80.0];

impl Score {
    fn percent(&self, fate: usize) -> f64 {
        100.0 * self.0[fate][0] as f64 / self.0[fate][1] as f64
    }

    fn check(&self, title: &str) {
        let figures =
            [LEFT_ALONE, EDITED, MADE].map(|fate| format!("{:.2}% of {}", self.percent(fate), self.0[fate][1]));
        println!("{title}: left alone {}, edited {}, made {}", figures[0], figures[1], figures[2]);
        assert!((0..3).all(|fate| self.percent(fate) > LEAST_PERCENT[fate]), "{title}: {figures:?}");
    }

    fn add(&mut self, states: &[State]) {
        let mut graph = Graph::default();
        let mut editor = Editor::new(&mut graph, Default::default());
        editor.begin_pass(PassRun::new("all", Stage::MiddleEnd), Step::MAX);
        let witness = Witness { file: editor.intern_text(""), line: 1, kind: WitnessKind::Dump, subject: None };
        let (mut symbols, mut known) = (Map::<String, NodeId>::default(), Map::<&str, (Memory, Seen)>::default());
        for State { function, text, ids } in states {
            let symbol = &mut |name: &str, _| {
                *symbols.entry(name.to_owned()).or_insert_with(|| {
                    let new = NewNode::new(Op::Function, Type::PTR).named_exactly(name);
                    editor.rewrite_at(Span::NONE, because!("it is named")).create(Place::Module, new)
                })
            };
            let node = symbol(function, true);
            let draft = Reader { types: &Default::default(), symbol, first_line: 1 }.function(text).draft;
            let ((memory, before), first_new) = (known.entry(function).or_default(), editor.node_count());
            let nodes = update(&mut editor, node, &draft, None, memory, witness);
            assert_eq!(nodes.len(), ids.len(), "{text}");
            let now = see(&editor, &nodes, ids);
            let instructions = ids.iter().zip(&nodes).filter(|(_, node)| editor.op(**node).is_instruction());
            for (id, &node) in instructions.filter(|_| !before.is_empty()) {
                let (fate, is_right) = match before.get(id) {
                    Some((was, content)) => (if *content == now[id].1 { LEFT_ALONE } else { EDITED }, *was == node),
                    None => (MADE, node.index() >= first_new),
                };
                self.0[fate] = [self.0[fate][0] + usize::from(is_right), self.0[fate][1] + 1];
            }
            *before = now;
        }
    }
}

/// For each true id, the node that it was taken for, and its wording with the true ids of its operands.
type Seen = Map<u64, (NodeId, Vec<u64>)>;

fn see(graph: &Graph, nodes: &[NodeId], ids: &[u64]) -> Seen {
    let truth: Map<NodeId, u64> = nodes.iter().copied().zip(ids.iter().copied()).collect();
    let content = |node: NodeId| {
        let operands = graph.inputs(node).filter_map(|value| value.node());
        let operands = operands.map(|it| truth.get(&it).copied().unwrap_or(u64::MAX - u64::from(it.number())));
        operands.chain([fingerprint(wording(graph, graph.detail(node)))]).collect()
    };
    nodes.iter().map(|&node| (truth[&node], (node, content(node)))).collect()
}

/// The programs in the folders of `PHISCOPE_PROGRAMS`, or else every `stride`th of the project's own.
fn programs(stride: usize) -> Vec<PathBuf> {
    let named = std::env::var_os("PHISCOPE_PROGRAMS");
    let own = vec!["samples".into(), "benches/programs".into()];
    let folders: Vec<PathBuf> = named.as_ref().map_or(own, |it| std::env::split_paths(it).collect());
    let files = folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path());
    let mut files: Vec<PathBuf> = files.filter(|it| it.extension().is_some_and(|it| it == "c" || it == "sy")).collect();
    files.sort();
    files.into_iter().step_by(if named.is_some() { 1 } else { stride }).collect()
}

fn own_states(path: &Path) -> Vec<State> {
    let mut pipeline = Pipeline::level(2);
    pipeline.rows.truncate(pipeline.middle_end_length());
    let text = std::fs::read_to_string(path).unwrap();
    let (mut graph, record) = testing::record(path.to_str().unwrap(), &text, pipeline).unwrap();
    let (journal, mut states) = (&record.journal, Vec::new());
    journal.seek(&mut graph, journal.last_step(), 0);
    for run in journal.runs().iter().filter(|run| run.end > run.begin) {
        journal.seek(&mut graph, run.begin, run.end);
        for function in graph.defined_functions().filter(|&it| run.function.is_none_or(|only| only == it)) {
            let nodes = graph.arguments(function).chain(print::rows(&graph, function).skip(1));
            let (text, ids) = (print::function(&graph, function), nodes.map(|it| it.number().into()).collect());
            states.push(State { function: graph.name(function), text, ids });
        }
    }
    states
}

/// As a compiler would print it that counts its names off after `prefix`.
fn counted_off(state: &State, prefix: &str) -> State {
    static DEFINITION: std::sync::LazyLock<Regex> =
        std::sync::LazyLock::new(|| Regex::new(r"(?m)^  %([\w.]+) =|^([\w.]+):|%([\w.]+)").unwrap());
    let (mut numbers, header) = (Map::default(), state.text.find('\n').unwrap());
    for found in DEFINITION.captures_iter(&state.text) {
        let argument = found.get(3).filter(|it| it.start() < header && !it.as_str().starts_with("struct."));
        let count = numbers.len();
        numbers.extend(found.get(1).or(found.get(2)).or(argument).map(|name| (name.as_str(), count)));
    }
    let text = DEFINITION.replace_all(&state.text, |found: &Captures| {
        let name = found.iter().skip(1).flatten().next().unwrap().as_str();
        numbers.get(name).map_or(found[0].to_owned(), |number| found[0].replacen(name, &format!("{prefix}{number}"), 1))
    });
    State { function: state.function.clone(), text: text.into(), ids: state.ids.clone() }
}

#[test]
fn identity_is_inferred_rightly_in_our_own_pipeline() {
    let [mut named, mut numbered, mut counted]: [Score; 3] = Default::default();
    for states in programs(1).iter().map(|path| own_states(path)) {
        named.add(&states);
        numbered.add(&states.iter().map(|state| counted_off(state, "")).collect::<Vec<_>>());
        counted.add(&states.iter().map(|state| counted_off(state, "t")).collect::<Vec<_>>());
    }
    named.check("own passes, names");
    numbered.check("own passes, %1");
    counted.check("own passes, %t1");
}

fn build_oracle(folder: &Path) -> PathBuf {
    let flags = Command::new("llvm-config-19").arg("--cxxflags").output().expect("llvm-19-dev is installed").stdout;
    let (oracle, flags) = (folder.join("oracle.so"), String::from_utf8(flags).unwrap());
    let mut compiler = Command::new("clang++-19");
    compiler.args(flags.split_whitespace()).args(["-shared", "-fPIC", "src/import/infer/oracle.cpp", "-o"]);
    assert!(compiler.arg(&oracle).status().unwrap().success());
    oracle
}

fn llvm_states(path: &Path, oracle: &Path, names: &str) -> Vec<State> {
    let mut clang = Command::new("clang-19");
    clang.args(["--target=armv7a-linux-gnueabihf", "-O2", "-S", "-emit-llvm", "-o", "-", "-w", "-fwrapv", names]);
    // As in C++, a constant of SysY's can be an array's bound.
    let is_sysy = path.extension().is_some_and(|it| it == "sy");
    clang.args(if is_sysy {
        &["-x", "c++", "-include", "runtime/sysy.h"][..]
    } else {
        &["-std=gnu11", "-Wno-implicit"]
    });
    let output = clang.arg(format!("-fpass-plugin={}", oracle.display())).arg(path).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{log}");
    let state = |dump: &str| {
        let ((banner, _), (text, ids)) = (dump.split_once('\n').unwrap(), dump.rsplit_once("; ids").unwrap());
        let (_, function) = banner.rsplit_once(" on ").unwrap();
        let (text, ids) = (text[text.find("define ").unwrap()..].into(), ids.split_whitespace().flat_map(str::parse));
        State { function: function.into(), text, ids: ids.collect() }
    };
    log.split("; after ").skip(1).map(state).collect()
}

#[test]
#[ignore = "needs clang-19 and llvm-19-dev"]
fn identity_is_inferred_rightly_in_llvms_pipeline() {
    let folder = tempfile::tempdir().unwrap();
    let oracle = build_oracle(folder.path());
    for (title, names) in [("LLVM 19, names", "-fno-discard-value-names"), ("LLVM 19, %1", "-fdiscard-value-names")] {
        let mut score = Score::default();
        programs(4).iter().for_each(|path| score.add(&llvm_states(path, &oracle, names)));
        score.check(title);
    }
}
