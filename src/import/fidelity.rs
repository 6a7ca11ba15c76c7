//! Holds a record to its log: no pass is lost, and each whole function prints as LLVM printed it, up to names. The
//! log is cut up and read here in a way of its own, which shares nothing with the reader.
//!
//! `PHISCOPE_PROGRAMS=FOLDER cargo test --release --lib fidelity::clang -- --ignored --nocapture` tries the C and SysY
//! programs of any folder.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::Gap;
use crate::fuzzing::record_dumps;
use crate::ir::{Graph, Map, NodeId, Set, Value, print};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn the_logs_of_each_release_are_kept_whole() {
    for name in (14..=19).map(|release| format!("after-{release}")).chain(["legacy-14".to_owned()]) {
        assert!(check(&Path::new(ROOT).join(format!("tests/logs/{name}.log")), &name) >= 8);
    }
}

#[test]
#[ignore = "needs clang-14 and clang-19"]
fn clang_s_logs_are_kept_whole() {
    let folder = std::env::var_os("PHISCOPE_PROGRAMS").map_or(Path::new(ROOT).join("samples"), PathBuf::from);
    let mut programs: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    programs.retain(|path| path.extension().is_some_and(|extension| extension == "c" || extension == "sy"));
    programs.sort();
    // clang takes seconds to write each log.
    programs.truncate(if std::env::var_os("PHISCOPE_PROGRAMS").is_some() { usize::MAX } else { 4 });
    let (mut logs, mut states) = (0, 0);
    let mut failures = 0;
    for program in &programs {
        // SysY is taken for C++, in which a `const` may bound an array.
        let is_sysy = program.extension().is_some_and(|extension| extension == "sy");
        let language: &[&str] = if is_sysy { &["-xc++", "-Wno-c++11-narrowing"] } else { &["-std=gnu99"] };
        let header = format!("-include{ROOT}/runtime/sysy.h");
        for (clang, target) in [("clang-14", "x86_64-linux-gnu"), ("clang-19", "armv7a-linux-gnueabihf")] {
            for flags in [&[][..], &["-g"], &["-fno-discard-value-names"], &["-g", "-fno-discard-value-names"]] {
                let mut command = Command::new(clang);
                command.args(language).args(flags).args((is_sysy || program.starts_with(ROOT)).then_some(&header));
                command.args([
                    "-w",
                    "-Wno-int-conversion",
                    "-Wno-incompatible-function-pointer-types",
                    "-Wno-implicit",
                ]);
                command.args(["-target", target]).arg(program);
                let checked = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| check_clang(&mut command)));
                (states, failures) =
                    (states + checked.as_ref().unwrap_or(&0), failures + usize::from(checked.is_err()));
                logs += 1;
            }
        }
    }
    println!("{} programs, {logs} logs, {states} states of functions, {failures} failures", programs.len());
    assert!(states > 0 && failures == 0);
}

#[test]
#[ignore = "needs clang-14 and clang-19"]
fn every_target_and_language_is_kept_whole() {
    let rows = [
        ("clang-14", "vector.cpp", ""),
        ("clang-19", "vector.cpp", "-g"),
        ("clang-14", "vector.cpp", "-flegacy-pass-manager"),
        ("clang-19", "sum.c", "-target aarch64 -fglobal-isel -Wno-global-isel"),
        ("clang-19", "sum.c", "-target riscv64 -mllvm -print-module-scope"),
    ];
    for (clang, file, flags) in rows {
        let program = format!("{ROOT}/tests/logs/{file}");
        assert!(check_clang(Command::new(clang).arg(program).args(flags.split_whitespace())) > 0);
    }
    let folder = tempfile::tempdir().unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args(["-O", "--crate-type=lib", "--emit=obj", "-Ccodegen-units=1", "-Cllvm-args=-print-after-all"]);
    assert!(check_command(rustc.arg(format!("{ROOT}/tests/logs/vector.rs")).arg("--out-dir").arg(folder.path())) > 0);
}

fn check_clang(command: &mut Command) -> usize {
    check_command(command.args(["-O2", "-S", "-o", "-", "-mllvm", "-print-after-all"]))
}

fn check_command(command: &mut Command) -> usize {
    let log = tempfile::NamedTempFile::new().unwrap();
    let done = command.stderr(log.reopen().unwrap()).output().unwrap();
    assert!(done.status.success(), "{command:?} failed");
    check(log.path(), &format!("{command:?}"))
}

/// Gives the number of states that it has compared.
fn check(path: &Path, name: &str) -> usize {
    let log = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    let (mut graph, record) = record_dumps(&[path]).unwrap_or_else(|error| panic!("{name}: {}", error.message));
    // The reader's own notices give a line of the log, which it has taken for no part of a dump.
    let mut notices = record.notices(&graph);
    notices.retain(|notice| notice.message.starts_with(&*path.to_string_lossy()));
    assert_eq!([record.errors(), notices].concat(), [], "{name}");
    let (journal, imported) = (&record.journal, record.imported.as_ref().unwrap());
    let dumps: Vec<&str> = log.split("*** IR Dump After ").skip(1).collect();
    assert_eq!(journal.runs().len(), 1 + dumps.len(), "{name}");

    journal.seek(&mut graph, journal.last_step(), journal.runs()[0].end);
    let (mut compared, mut count) = (Map::<NodeId, (&str, u32)>::default(), 0);
    for ((index, run), dump) in journal.runs().iter().enumerate().skip(1).zip(dumps) {
        assert!(dump.starts_with(&*run.name), "{name}: run {index} is `{}`", run.name);
        journal.seek(&mut graph, run.begin, run.end);
        for (start, _) in dump.match_indices("define ").filter(|it| dump[..it.0].ends_with(['\n', '*'])) {
            let text = &dump[start..start + dump[start..].find("\n}\n").unwrap() + 2];
            let symbol = words(text.lines().next().unwrap()).into_iter().find(|it| it.starts_with('@')).unwrap();
            let function = graph.defined_functions().find(|&it| graph.name(it) == symbol[1..].trim_matches('"'));
            let place = || format!("{name}: {symbol} after run {index}, `{}`", run.name);
            let function = function.unwrap_or_else(|| panic!("{} is missing", place()));
            match imported.gap(function, index) {
                Some(Gap::MachineCode) => continue,
                gap => assert_eq!(gap, None, "{}", place()),
            }
            count += 1;
            if compared.insert(function, (text, run.end)) != Some((text, run.end)) {
                compare(&graph, function, text, &place);
            }
        }
    }
    count
}

fn compare(graph: &Graph, function: NodeId, text: &str, place: &dyn Fn() -> String) {
    let ours = print::function(graph, function);
    let ((expected, uses), (found, _)) = (canonical(text), canonical(&ours));
    if let Some(at) = (0..expected.len().max(found.len())).find(|&at| expected.get(at) != found.get(at)) {
        let around = |words: &[String]| words[at.saturating_sub(12)..(at + 8).min(words.len())].join(" ");
        panic!("{}:\nLLVM has {}\nwe have  {}", place(), around(&expected), around(&found));
    }

    let instructions = graph.blocks(function).flat_map(|block| graph.instructions(block));
    let is_local = |value: Value| matches!(value, Value::Node(node) if graph.parent(node).is_some());
    let operands = instructions.flat_map(|node| graph.operands(node)).filter(|it| is_local(it.value));
    assert_eq!(operands.count(), uses, "{}: not every use is an operand", place());

    let listed = text.lines().filter_map(|line| line.split_once("; preds = ")).map(|it| it.1.split(", %").count());
    let entered = graph.blocks(function).map(|block| graph.incoming_edges(block).count()).filter(|&edges| edges > 0);
    assert_eq!(entered.collect::<Vec<_>>(), listed.collect::<Vec<_>>(), "{}: the CFG is not LLVM's", place());
}

/// The function's words, with its values and blocks numbered in order and no numbers on metadata or attribute groups;
/// and how many of them are uses of those values and blocks.
fn canonical(text: &str) -> (Vec<String>, usize) {
    let (header, body) = text[text.find("define ").unwrap()..].split_once('\n').unwrap();
    let (header, mut body) = (words(header), words(body));
    let is_argument =
        |it: &&[&str]| it[0] != "(" && it[0] != "," && it[1].starts_with('%') && matches!(it[2], "," | ")");
    let mut defined: Vec<&str> = header.windows(3).filter(is_argument).map(|it| &it[1][1..]).collect();
    let entry = defined.iter().filter(|name| name.parse::<u32>().is_ok()).count().to_string();
    if body[1] != ":" {
        body.splice(..0, [&*entry, ":"]);
    }
    let mut brackets = 0;
    for pair in body.windows(2) {
        brackets += i32::from(pair[0] == "(") - i32::from(pair[0] == ")");
        match pair[1] {
            ":" if brackets == 0 => defined.push(pair[0]),
            "=" => defined.extend(pair[0].strip_prefix('%')),
            _ => {}
        }
    }
    assert_eq!(defined.iter().collect::<Set<_>>().len(), defined.len(), "a name is defined twice in\n{text}");

    let (numbers, all): (Map<&str, usize>, _) = (defined.iter().copied().zip(0..).collect(), [header, body].concat());
    let mut mentions = 0;
    let mut rename = |at: usize| {
        let word: &str = all[at];
        let name = if all.get(at + 1) == Some(&":") { Some(word) } else { word.strip_prefix('%') };
        match name.and_then(|name| numbers.get(name)) {
            Some(number) => {
                mentions += 1;
                format!("%{number}")
            }
            None if word.starts_with(['!', '#']) && word[1..].parse::<u32>().is_ok() => word[..1].to_owned(),
            // LLVM puts a name with `$` in quotes, which its grammar does not need.
            None if word.starts_with('@') => word.replace('"', ""),
            None => word.to_owned(),
        }
    };
    let renamed = (0..all.len()).map(&mut rename).collect();
    (renamed, mentions - defined.len())
}

fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(&first) = text.as_bytes().first() {
        let sigil = usize::from(b"%@!#".contains(&first));
        let length = match first {
            b';' => text.find('\n'),
            _ if text[sigil..].starts_with('"') => text[sigil + 1..].find('"').map(|end| sigil + end + 2),
            _ => text[sigil..]
                .find(|it: char| !it.is_ascii_alphanumeric() && !"-$._".contains(it))
                .map(|end| sigil + end),
        };
        let (word, rest) = text.split_at(text.ceil_char_boundary(length.unwrap_or(text.len()).max(1)));
        words.extend((first != b';' && !first.is_ascii_whitespace()).then_some(word));
        text = rest;
    }
    words
}
