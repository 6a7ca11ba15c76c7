//! `--load-pass-plugin`, with plugins that are built here as a user would build them.

mod mistakes;
mod screen;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::{Outcome, PHISCOPE, phiscope, phiscope_given};

const PROGRAM: &str = "tests/cli/plugins/program.c";
const INPUT: &[u8] = b"5";
const OUTPUT: &str = "125 156 -10000000000 0.10000000000000001\n";
const LOAD: &str = "--load-pass-plugin";

struct Library {
    folder: TempDir,
    path: String,
}

impl Library {
    fn unbuilt() -> Library {
        let folder = tempfile::tempdir().unwrap();
        Library { path: folder.path().join("mine.so").display().to_string(), folder }
    }

    /// From a file, by a compiler and its flags.
    fn built(compiler: &str, source: &str) -> Library {
        let library = Library::unbuilt();
        library.build(compiler, Path::new(source));
        library
    }

    /// From the text of `mine.c`, whose first line includes the headers.
    fn of(text: &str) -> Library {
        let library = Library::unbuilt();
        library.rebuild(text);
        library
    }

    fn rebuild(&self, text: &str) {
        let source = self.file("mine.c", text);
        self.build(&format!("{CC} -w -I examples/plugins {HEADERS}"), &source);
    }

    fn file(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path
    }

    fn build(&self, compiler: &str, source: &Path) {
        let mut words = compiler.split_whitespace();
        let done =
            Command::new(words.next().unwrap()).args(words).arg(source).args(["-o", &self.path]).output().unwrap();
        assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    }

    /// A command on the usual program, with this library loaded.
    fn given_to(&self, command: &str, flags: &[&str]) -> Outcome {
        phiscope_given(&[&[command, PROGRAM, LOAD, &self.path], flags].concat(), INPUT)
    }

    /// Stops where `pass` creates its first `op`, and checks what is said of that.
    #[track_caller]
    fn creates(&self, pass: &str, op: &str, reason: &str, source: &str, line_text: &str) {
        let trace = self.given_to("trace", &[]).succeeds();
        let mut edits = trace.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let edit = edits.find(|edit| edit["pass"] == pass && edit["edit"] == "create" && edit["op"] == op).unwrap();
        let node = &edit["node"];
        let commands = ["--batch", "-x", &format!("break {node}"), "-x", "continue", "-x", &format!("why {node}")];
        let said = self.given_to("debug", &commands).succeeds();
        let line = 1 + std::fs::read_to_string(source).unwrap().lines().position(|it| it.contains(line_text)).unwrap();
        for wanted in
            [&format!("#{node} is created"), &format!("{pass} creates #{node}"), reason, &format!("{source}:{line})")]
        {
            assert!(said.contains(wanted), "no `{wanted}` in {said}");
        }
    }
}

const CC: &str = "cc -g -shared -fPIC";
const STRICT_CC: &str = "cc -g -shared -fPIC -std=c99 -pedantic -Wall -Wextra -Werror";
const HEADERS: &str = "-include phiscope.h -include assert.h -include stdio.h -include stdlib.h -include signal.h";
const RUSTC: &str = "rustc -g --edition 2024 --crate-type cdylib";

#[test]
fn the_c_example_creates_a_node_that_has_its_reason_and_line() {
    let (source, reason) = ("examples/plugins/shift.c", "to multiply by 8 is to shift left by 3");
    let library = Library::built(STRICT_CC, source);
    library.creates("mul-to-shift", "shl", reason, source, "phi_rewrite");
    assert_eq!(library.given_to("run", &["--after", "end", "--verify-each"]).succeeds(), OUTPUT);
    assert!(phiscope(&["passes", LOAD, &library.path]).succeeds().contains("Turn a product with a power of two"));

    let trace = library.given_to("trace", &[]).succeeds();
    let product = trace.lines().rfind(|line| line.contains(r#""pass":"lower""#) && line.contains(r#""op":"mul""#));
    let product: Value = serde_json::from_str(product.unwrap()).unwrap();
    let said = library.given_to("debug", &["--batch", "-x", &format!("why {}", product["node"])]).succeeds();
    assert!(said.contains("mul-to-shift leaves") && said.contains("3 is no power of two"), "{said}");
}

#[test]
fn the_rust_example_works_on_the_dag_and_on_machine_code() {
    let source = "examples/plugins/lower.rs";
    let library = Library::built(RUSTC, source);
    library.creates("wide-multiply", "dag.smul", "%a and %b are words", source, "{} and {} are words");
    library.creates("store-words", "store", "is the words -1717986918 and 1069128089", source, "is the words");
    library.creates("double-by-add", "ADD", "is in r0, and twice that", source, "phi.rewrite(shift");
    assert_eq!(library.given_to("run", &["--after", "end", "--verify-each"]).succeeds(), OUTPUT);
    assert!(library.given_to("compile", &[]).succeeds().contains("add   r0, r0, r0"));
}

#[test]
fn a_rust_plugins_panic_has_its_message_and_line() {
    let library = Library::unbuilt();
    library.file("phiscope.rs", &phiscope(&["plugin-header", "--rust"]).succeeds());
    let source = r#"mod phiscope; use phiscope::*; struct Bad;
        impl Pass for Bad { fn run(_: &Phi, _: Value) { panic!("planted") } }
        plugin!(|phi| phi.add_pass::<Bad>("bad", "ir", ""));"#;
    library.build(RUSTC, &library.file("bad.rs", source));
    library.given_to("compile", &["--passes", "bad"]).fails(2, &["`bad` of", "bad.rs:2: it panicked: planted"]);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn a_plugin_in_cpp_works_and_its_exception_is_a_crash() {
    const CXX: &str = "clang++-19 -x c++ -std=c++11 -pedantic -Wall -Wextra -Werror -shared -fPIC -I examples/plugins";
    let library = Library::built(CXX, "examples/plugins/tour.c");
    assert_eq!(library.given_to("run", &["--passes", "mem2reg,my-cse,split-edges,my-dce"]).succeeds(), OUTPUT);
    let source = r#"#include <vector>
        #include "phiscope.h"
        PHI_PLUGIN(phi) {
            phi_add_pass(phi, "throws", "ir", "", [](const Phi *, PhiValue) { (void)std::vector<int>().at(1); });
        }"#;
    library.build(CXX, &library.file("throws.cpp", source));
    library.given_to("compile", &["--passes", "throws"]).fails(2, &["out_of_range", "`throws` of", "SIGABRT"]);
}

#[test]
fn the_tours_passes_do_what_they_say() {
    let library = Library::built(STRICT_CC, "examples/plugins/tour.c");
    let count = |passes, word| {
        library.given_to("compile", &["--emit", "llvm", "--passes", passes]).succeeds().matches(word).count()
    };
    assert_eq!([count("mem2reg", "sdiv"), count("mem2reg,my-dce", "sdiv")], [1, 0]);
    assert_eq!(count("mem2reg,my-cse", " add "), count("mem2reg", " add ") - 2);
    assert_eq!(count("mem2reg,split-edges", "\nedge"), 4);
    let run = |passes| library.given_to("run", &["--after", "end", "--verify-each", "--passes", passes]).succeeds();
    assert_eq!(run("mem2reg,simplifycfg,my-cse,split-edges,my-dce"), OUTPUT);
    assert_eq!(run("trace-calls"), format!("twice\ntwice\ntwice\nreset\nwide\n{OUTPUT}"));
    assert!(run("trace-calls<depth>").starts_with("twice in 1 loops\n"));
}

#[test]
fn a_function_that_is_given_an_effect_loses_its_promises_and_so_do_its_callers() {
    let library = Library::of(
        r#"static void run(const Phi *phi, PhiValue function) {
            if (function != phi_symbol(phi, "leaf")) return;
            phi_rewrite(phi, function, "it tells of each call", PHI_EMPTY);
            phi_create(phi, PHI_BEFORE(phi_last(phi, phi_last(phi, function))), "call", NULL,
                       PHI_LIST(phi_declare(phi, "putch", "void (i32)"), phi_integer(phi, "i32", '!')));
        }
        PHI_PLUGIN(phi) { phi_add_pass(phi, "tell", "ir local", "", run); }"#,
    );
    let text = "int leaf(int x) { return x; } int mid(int x) { return leaf(x); }
        int main() { leaf(1); mid(1); putint(mid(2) + mid(2)); return 0; }";
    let (program, passes) = (library.file("a.sy", text), "mem2reg,function-attrs,tell,gvn,dce");
    assert_eq!(
        phiscope(&["run", program.to_str().unwrap(), LOAD, &library.path, "--passes", passes]).succeeds(),
        "!!!!4"
    );
}

/// Everything that phiscope's own passes make can be read, is accepted as valid, and can be made.
#[test]
fn every_instruction_can_be_made_again_at_every_level() {
    let library = Library::built(&format!("{STRICT_CC} -I examples/plugins"), "tests/cli/plugins/rebuild.c");
    assert_eq!(library.given_to("run", &["--after", "end"]).succeeds(), OUTPUT);
    for program in
        ["samples/matrix.sy", "samples/swap.ll", "benches/programs/stencil.sy", "benches/programs/numbers.sy"]
    {
        assert!(phiscope(&["compile", program, LOAD, &library.path]).succeeds().contains("main:"));
    }
}

#[test]
fn a_pass_can_erase_a_function_add_a_call_to_the_dag_and_predicate_an_instruction() {
    let library = Library::built(&format!("{CC} -I examples/plugins"), "tests/cli/plugins/rest.c");
    let run = |insertion| library.given_to("run", &["--after", "end", "--insert", insertion]).succeeds();
    assert_eq!(run("early-as-possible=on-module"), "125 156 -10000000000 0\n");
    assert_eq!(run("pre-legalize=on-dag"), format!("!!!{OUTPUT}"));
    assert_eq!(run("pre-emit=on-machine-code"), OUTPUT.replace("156", "313"));
    let assembly = library.given_to("compile", &["--insert", "pre-emit=on-machine-code"]).succeeds();
    assert!(assembly.contains("addeq r0, ip, r0, lsl #2"), "{assembly}");
}

#[test]
fn a_plugin_that_was_built_with_version_1_of_the_header_still_works() {
    let library = Library::unbuilt();
    let source = library.file("old.c", &std::fs::read_to_string("tests/cli/plugins/rebuild.c").unwrap());
    library.build(&format!("{CC} -I tests/cli/plugins/v1"), &source);
    assert_eq!(library.given_to("run", &["--after", "end"]).succeeds(), OUTPUT);

    // No member has moved or changed, even of those that this plugin does not call.
    let members = |path| {
        let text = std::fs::read_to_string(path).unwrap();
        let pattern = regex::Regex::new(r"(?m)^    (\w[\w *]*\(\*\w+\)\(PHI_AT[^;]*);").unwrap();
        pattern.captures_iter(&text).map(|found| found[1].to_owned()).collect::<Vec<_>>()
    };
    let first = members("tests/cli/plugins/v1/phiscope.h");
    assert!(first.len() > 50 && members("examples/plugins/phiscope.h").starts_with(&first));
}

#[test]
fn bisect_convicts_a_wrong_plugin_and_its_rewrite() {
    let source =
        std::fs::read_to_string("examples/plugins/shift.c").unwrap().replace("ctzll(value)", "ctzll(value) + 1");
    let library = Library::of(&source);
    let input = library.file("input", "5");
    let verdict = library.given_to("bisect", &["--input", input.to_str().unwrap()]);
    assert_eq!(verdict.status, 1, "{verdict:?}");
    for wanted in ["mul-to-shift", "to multiply by 8 is to shift left by 4", "mine.c:18"] {
        assert!(verdict.output.contains(wanted), "no `{wanted}` in {verdict:?}");
    }
}

#[test]
fn what_a_plugin_prints_goes_to_standard_error() {
    let library = Library::of(
        r#"__attribute__((constructor)) static void hello(void) { printf("hello\n"); }
        __attribute__((destructor)) static void goodbye(void) { printf("goodbye\n"); }
        static void run(const Phi *phi, PhiValue function) {
            printf("%s %s %s|", phi_name(phi, function), phi_option(phi, "most"), phi_option(phi, "word"));
        }
        PHI_PLUGIN(phi) {
            phi_add_pass(phi, "talk", "ir", "", run);
            phi_add_option(phi, "talk", "most", "3", "");
            phi_add_option(phi, "talk", "word", "plain", "");
        }"#,
    );
    let outcome = library.given_to("compile", &["--passes", "talk<most=-7>"]);
    assert_eq!(outcome.errors, "hello\nwide -7 plain|twice -7 plain|reset -7 plain|main -7 plain|goodbye\n");
    assert_eq!(outcome.succeeds(), phiscope(&["compile", PROGRAM, "--passes", ""]).succeeds());
    library.given_to("compile", &["--passes", "talk<most=many>"]).fails(2, &["`most` is a whole number"]);
}

/// Runs each block of the guide that is marked `sh`, but for the lines that open the screen.
#[test]
fn the_guide_works_as_written() {
    let (guide, folder) = (std::fs::read_to_string("docs/plugins.md").unwrap(), tempfile::tempdir().unwrap());
    let blocks = guide.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let script: String =
        blocks.flat_map(|block| block.split_inclusive('\n')).filter(|it| !it.contains("# the screen")).collect();
    let path = format!("{}:{}", Path::new(PHISCOPE).parent().unwrap().display(), std::env::var("PATH").unwrap());
    let done = Command::new("sh").args(["-c", &script]).env("PATH", path).current_dir(&folder).output().unwrap();
    let said = String::from_utf8_lossy(&[done.stdout, done.stderr].concat()).into_owned();
    let shown = guide.split("```text\n").skip(1).flat_map(|rest| rest.split_once("```").unwrap().0.lines());
    let missing: Vec<&str> = shown.clone().filter(|line| !said.contains(line.trim_end_matches('…'))).collect();
    assert!(shown.count() > 5 && missing.is_empty(), "no {missing:#?} in {said}");
}

#[test]
fn a_global_that_is_handed_to_a_function_may_be_what_its_argument_points_to() {
    let library = Library::of(
        r#"static void run(const Phi *phi, PhiValue function) {
            if (function != phi_symbol(phi, "main")) return;
            PhiValue call = phi_operand(phi, phi_last(phi, phi_last(phi, function)), 0);
            phi_rewrite(phi, call, "it passes the other array", PHI_EMPTY);
            phi_set_operand(phi, call, 1, phi_symbol(phi, "g"));
        }
        PHI_PLUGIN(phi) { phi_add_pass(phi, "swap", "ir", "", run); }"#,
    );
    let text = "static int g[2], h[2]; int f(int *a) { g[0] = 1; a[0] = 2; return g[0]; } int main() { return f(h); }";
    let (program, passes) = (library.file("a.c", text), "mem2reg,globals-aa,function(swap),function(gvn)");
    assert_eq!(phiscope(&["run", program.to_str().unwrap(), LOAD, &library.path, "--passes", passes]).status, 2);
}
