//! Another compiler's states: `bisect`, `run`, `compile`, the ARM listing and the verifier's marks.

use std::process::Command;

use serde_json::Value as Json;
use tempfile::TempDir;

use super::{GCD, Outcome, PHISCOPE, opened_by, phiscope, phiscope_given, saved, words_of};

const BELOW: &str = "define i32 @below(i32 %n) {
entry:
  br label %loop
loop:
  %a = phi i32 [ 1, %entry ], [ %b, %loop ]
  %b = phi i32 [ 1, %entry ], [ %sum, %loop ]
  %sum = add i32 %a, %b
  %more = icmp ult i32 %sum, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %b
}
";
/// The copy into `%b` happens on the way out too.
const NAIVE: &str = "define i32 @below(i32 %n) {
entry:
  move i32 %a, 1
  move i32 %b, 1
  br label %loop
loop:
  %sum = add i32 %a, %b
  %more = icmp ult i32 %sum, %n
  move i32 %a, %b
  move i32 %b, %sum
  br i1 %more, label %loop, label %done
done:
  ret i32 %b
}
";
const MAIN: &str = "define i32 @main() {
  %1 = call i32 @getint()
  %2 = call i32 @below(i32 %1)
  call void @putint(i32 %2)
  ret i32 0
}
";

const COUNT: &str = "define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 7
  br i1 %more, label %loop, label %done
done:
  ret i32 %next
}
";

struct Dumps(TempDir, String);

fn folder(files: &[(&str, &str)]) -> Dumps {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let path = folder.path().to_str().unwrap().to_owned();
    Dumps(folder, path)
}

/// Each dump is given with the end of its banner.
fn log(dumps: &[(&str, &str)]) -> Dumps {
    let dump = |&(banner, text): &(&str, &str)| {
        let head = if banner.ends_with("[module]") { "; ModuleID = 'a.c'\n" } else { "" };
        format!("; *** IR Dump After {banner} ***\n{head}{text}")
    };
    let Dumps(folder, path) = folder(&[("a.log", &dumps.iter().map(dump).collect::<String>())]);
    Dumps(folder, path + "/a.log")
}

/// The loop of `COUNT` or a variant of it, as LLVM dumps one.
fn loop_of(function: &str) -> String {
    let body = function.split_once("{\n").unwrap().1.trim_end_matches("}\n");
    format!(
        "\n; Preheader:\n{}",
        body.replace("loop:\n", "\n; Loop:\nloop:      ; preds = %loop, %entry\n")
            .replace("done:\n", "\n; Exit blocks\ndone:      ; preds = %loop\n")
    )
}

impl Dumps {
    fn ask(&self, command: &str, options: &[&str]) -> Outcome {
        phiscope_given(&[&[command, "--dumps", &self.1], options].concat(), b"100")
    }

    fn debug(&self, commands: &[&str]) -> Outcome {
        let commands = commands.iter().flat_map(|&command| ["-x", command]);
        self.ask("debug", &commands.chain(["--batch"]).collect::<Vec<_>>())
    }

    #[track_caller]
    fn bisect(&self, status: i32, words: &[&str]) {
        let outcome = self.ask("bisect", &[]);
        let text = format!("{}{}", outcome.output, outcome.errors);
        assert!(outcome.status == status && words.iter().all(|it| text.contains(it)), "{}: {text}", outcome.status);
    }
}

#[test]
fn a_students_wrong_phi_elimination_is_named() {
    let (before, after) = (format!("{BELOW}{MAIN}"), format!("{NAIVE}{MAIN}"));
    let dumps = folder(&[("1_ssa.ll", &before), ("2_dce.ll", &before), ("3_phis.ll", &after), ("4_same.ll", &after)]);
    let inputs = folder(&[("in", "100")]);
    let input = format!("{}/in", inputs.1);
    let outcome = dumps.ask("bisect", &["--input", &input, "--json"]);
    let verdict: Json = serde_json::from_str(&outcome.output).unwrap();
    assert_eq!((outcome.status, &verdict["pass"]), (1, &"3_phis".into()), "{outcome:?}");
    assert_eq!(verdict["dump"], dumps.0.path().join("3_phis.ll").to_str().unwrap());
    assert_eq!((&verdict["difference"]["expected"], &verdict["difference"]["actual"]), (&"89".into(), &"144".into()));
    let goto = format!("goto {}", verdict["step"]);
    assert_eq!(
        words_of(verdict["open"].as_str().unwrap()),
        ["debug", "--dumps", &dumps.1, "--input", &input, "-x", &goto]
    );
    assert!(verdict["text"].as_str().unwrap().contains("move i32 %b, %sum  (new)"), "{verdict}");

    assert_eq!(dumps.ask("run", &[]), Outcome { status: 0, output: "144".into(), errors: String::new() });
    assert_eq!(dumps.ask("run", &["--after", verdict["suspects"][0].as_str().unwrap()]).succeeds(), "144");
    assert_eq!(dumps.ask("run", &["--after", "2_dce"]).succeeds(), "89");
    dumps.ask("run", &["--after", "gvn"]).fails(125, &["in --after", "gvn"]);

    let ir = dumps.ask("compile", &["--emit", "llvm", "--after", "2_dce"]).succeeds();
    assert!(ir.contains("%b = phi i32 [ 1, %entry ], [ %sum, %loop ]"), "{ir}");
    let own = phiscope_given(&["compile", "-", "--lang", "llvm", "--passes", ""], after.as_bytes()).succeeds();
    assert_eq!(dumps.ask("compile", &[]).succeeds(), own);
    phiscope(&["compile", GCD, "--after", "gvn"]).fails(2, &["only with --dumps or --llvm"]);
}

#[test]
fn the_commands_that_lead_on_from_dumps_work_as_printed() {
    let (before, after) = (format!("{BELOW}{MAIN}"), format!("{NAIVE}{MAIN}"));
    let (dumps, inputs) = (folder(&[("1 ssa.ll", &before), ("2 phis.ll", &after)]), folder(&[]));
    let input = saved(&inputs.0, "in", "100");
    let verdict: Json = serde_json::from_str(&dumps.ask("bisect", &["--input", &input, "--json"]).output).unwrap();
    let compared = Command::new(PHISCOPE).args(words_of(verdict["compare"].as_str().unwrap())).output().unwrap();
    assert!(String::from_utf8_lossy(&compared.stdout).contains("a lost copy: this copy in %loop overwrites %b"));

    let advice = |dumps: &Dumps, pass: &str| {
        let errors =
            dumps.ask("debug", &["--batch", "--input", &input, "-x", &format!("goto {pass}"), "-x", "run"]).errors;
        errors.split_once("try: ").expect(&errors).1.to_owned()
    };
    for (pass, output) in [("ssa", "\n89\n"), ("phis", "\n144\n")] {
        assert!(opened_by(&advice(&dumps, pass), &["-x", "run"]).succeeds().ends_with(output));
    }
    let logged = log(&[("A on [module]", &before), ("B on [module]", &after)]);
    let both = advice(&logged, "A").replace("phiscope-state.ll", &format!("'{}/state.ll'", inputs.1));
    let (write, open) = both.split_once(" && ").unwrap();
    assert!(Command::new(PHISCOPE).args(words_of(write)).status().unwrap().success());
    assert!(opened_by(open, &["-x", "run"]).succeeds().ends_with("\n89\n"));
    let in_turn =
        log(&[("A on [module]", &before), ("B on main", &before), ("C on below", &after), ("B on below", &after)]);
    assert!(advice(&in_turn, "begin C").contains("--after B --function main"));
}

#[test]
fn dumps_that_agree_for_lack_of_input_are_not_plainly_cleared() {
    let main = MAIN.replace("i32 %1)", "i32 %n)").replace("  %2", "  %n = mul i32 %1, 2\n  %2");
    let (before, after) = (format!("{BELOW}{main}"), format!("{BELOW}{}", main.replace("%1, 2", "%1, 3")));
    folder(&[("1.ll", &before), ("2.ll", &after)]).bisect(0, &["behaves the same", "none was given", "--input FILE"]);
}

#[test]
fn a_dump_that_cannot_be_read_neither_convicts_nor_clears() {
    let (right, wrong) = (COUNT.replace("slt", "ne"), COUNT.replace(", 7", ", 8"));
    let unknown = COUNT.replace("  ret", "  %same = clone i32 %next\n  ret");
    let undefined = COUNT.replace("  ret i32 %next", "  mov %same, %next\n  ret i32 %same");
    for unread in [&unknown, &undefined, &format!("{COUNT}@g = global i32 seven\n")] {
        let ends = |last: &str| folder(&[("a.ll", COUNT), ("b.ll", unread), ("c.ll", last)]);
        ends(unread).bisect(2, &["no verdict on b, since phiscope cannot read its dump", "b.ll:"]);
        ends(&right).bisect(2, &["no verdict on b"]);
        ends(&wrong).bisect(1, &["One of the 2 passes from b to c"]);
    }
    for word in ["move", "mov", "assign", ""] {
        let copied =
            COUNT.replace("  ret i32 %next", &format!("  %r = {word} i32 0\n  %r = {word} i32 %next\n  ret i32 %r"));
        folder(&[("a.ll", COUNT), ("b.ll", &copied)]).bisect(0, &["as far as b"]);
    }
}

#[test]
fn a_folder_is_judged_file_by_file() {
    let not_dominated = COUNT.replace("  br label %loop\n", "  br i1 true, label %loop, label %done\n");
    let atomic = COUNT.replace("  ret", "  fence seq_cst\n  ret");
    let wrong = COUNT.replace(", 7", ", 8");
    let overflows = COUNT.replace("  ret", "  %big = add nsw i32 %next, 2147483647\n  ret");
    let size = |fields: &str| {
        let body = "%1 = getelementptr %s, ptr @a, i32 1\n%2 = load i32, ptr %1\nret i32 %2";
        format!(
            "%s = type {{ {fields} }}\n@a = global [3 x i32] [i32 0, i32 4, i32 8]\ndefine i32 @main() {{\n{body}\n}}\n"
        )
    };
    let float =
        |line: &str| format!("define i32 @main() {{\n%x = {line}\n%n = fptosi float %x to i32\nret i32 %n\n}}\n");
    let compares = |line: &str| {
        let symbols =
            "@a = constant [2 x i8] c\"a\\00\"\n@c = constant [2 x i8] c\"c\\00\"\ndeclare i32 @strcmp(ptr, ptr)";
        format!(
            "{symbols}\ndefine i32 @f(i32 %x) {{\nret i32 0\n}}\ndefine i32 @main() {{\n%n = {line}\nret i32 %n\n}}\n"
        )
    };
    let cases: [(&[&str], i32, &[&str]); 15] = [
        (
            &[&compares("call i32 @strcmp(ptr @c, ptr @a)"), &compares("add i32 0, 77")],
            3,
            &["exact result of this call"],
        ),
        (&[&compares("call i32 @f(i32 noundef undef)"), &compares("add i32 0, 77")], 3, &["more than one result"]),
        (&[COUNT, &COUNT.replace("slt", "ne")], 0, &["behaves the same from p0 as far as p1"]),
        (&[COUNT, &wrong, COUNT], 1, &["p1 changes what", "the exit status was 7, and is now 8"]),
        (&[COUNT, &not_dominated, COUNT], 1, &["p1 breaks", "%next does not dominate", "p1.ll"]),
        (&[COUNT, &COUNT.replace("ret i32 %next", "ret i32 %gone")], 1, &["p1 breaks", "%gone is not", "p1.ll:10"]),
        (&[&format!("{BELOW}{MAIN}"), MAIN], 1, &["p1 breaks", "@below is not defined"]),
        (&[&not_dominated, COUNT], 2, &["the first complete state cannot be run", "does not dominate"]),
        (&[COUNT, &atomic, &COUNT.replace("slt", "ne")], 0, &["skipped   after p1", "fence"]),
        (&[COUNT, &atomic, &wrong], 1, &["One of the 2 passes from p1 to p2", "fence"]),
        (&[&overflows, &overflows.replace(", 7", ", 8")], 3, &["may have relied", "shown by  p1"]),
        (&[&size("i32"), &size("i32, i32")], 1, &["was 4, and is now 8"]),
        (&[&float("fadd fast float 1.0, 2.0"), &float("fadd float 2.0, 2.0")], 3, &["allows several results"]),
        (&[BELOW, NAIVE], 1, &["p1 changes what", "@below(0) returns 1 at first, but now returns 2"]),
        (&[BELOW, &BELOW.replace("%a, %b", "%b, %a")], 0, &["Each function behaves the same", "no `main`"]),
    ];
    for (texts, status, words) in cases {
        let names: Vec<String> = (0..texts.len()).map(|number| format!("p{number}.ll")).collect();
        folder(&names.iter().map(String::as_str).zip(texts.iter().copied()).collect::<Vec<_>>()).bisect(status, words);
    }
}

#[test]
fn only_complete_states_of_a_log_are_run() {
    let (start, wrong) = (("Start on [module]", COUNT), COUNT.replace(", 7", ", 8"));
    let (right_loop, wrong_loop) = (loop_of(COUNT), loop_of(&wrong));
    log(&[
        start,
        ("A on loop %loop in function main", &right_loop),
        ("B on loop %loop in function main", &wrong_loop),
        ("C on main", &wrong),
    ])
    .bisect(1, &["One of the 3 passes from A on @main to C on @main", "only one loop", "-print-module-scope"]);
    log(&[start, ("A on loop %loop in function main", &right_loop), ("B on main", COUNT), ("C on main", &wrong)])
        .bisect(1, &["C on @main changes what"]);
    let unfinished =
        log(&[start, ("A on main", &COUNT.replace("slt", "ne")), ("B on loop %loop in function main", &wrong_loop)]);
    unfinished.bisect(0, &["as far as A on @main", "stops     after B on @main"]);
    unfinished.ask("run", &[]).fails(7, &["this is the state after A", "only one loop"]);
    unfinished.ask("run", &["--after", "B"]).fails(125, &["only one loop", "-print-module-scope"]);
    log(&[("A on below", BELOW), ("B on main", &wrong)]).bisect(2, &["no state is complete", "-print-module-scope"]);
    log(&[start, ("A on main", &COUNT.replace("%next, 7", "<badref>, 7"))]).bisect(1, &["A on @main breaks"]);
    log(&[start, ("A on main", &COUNT.replace("add i32", "add newflag i32")), ("B on main", COUNT)])
        .bisect(0, &["skipped   after A on @main"]);
}

#[test]
fn what_a_dump_of_one_function_leaves_out_convicts_nobody() {
    let main = |lines: &str| format!("define i32 @main() {{\n{lines}\n}}\n");
    let (putchar, puts) =
        (main("%1 = call i32 @putchar(i32 10)\nret i32 0"), main("%1 = call i32 @puts(ptr @str)\nret i32 0"));
    let (before, after) = (
        format!("{putchar}declare i32 @putchar(i32)\n"),
        format!("@str = private constant [1 x i8] zeroinitializer\n{puts}declare i32 @puts(ptr)\n"),
    );
    let (start, change) = (("Start on [module]", &*before), ("A on main", &*puts));
    let shown_later = log(&[start, change, ("B on [module]", &after)]);
    assert_eq!(shown_later.ask("run", &["--after", "A"]).succeeds(), "\n");
    log(&[start, change]).bisect(2, &["@str is used, but no dump so far defines it"]);

    let callee = |body: &str| format!("define internal i32 @f(ptr %0) {{\n{body}\n}}\n");
    let old = callee("%2 = load ptr, ptr %0\n%3 = load i32, ptr %2\nret i32 %3");
    let new = callee("%2 = load i32, ptr %0\nret i32 %2");
    let caller = |argument: &str| main(&format!("%1 = call i32 @f(ptr {argument})\nret i32 %1"));
    let module = format!("@n = global i32 5\n@p = global ptr @n\n{old}{}", caller("@p"));
    let start = ("Start on [module]", &*module);
    log(&[start, ("ArgumentPromotionPass on (f)", &new), ("B on main", &caller("@n"))]).bisect(0, &["as far as B"]);
    let whole = format!("@n = global i32 5\n{new}{}", caller("@n"));
    log(&[start, ("A on f", &new), ("B on [module]", &whole)]).bisect(0, &["skipped   after A on @f"]);
}

#[test]
fn the_listing_is_of_the_last_complete_state() {
    let changed = COUNT.replace(", 7", ", 9");
    let dumps =
        log(&[("A on main", COUNT), ("B on loop %loop in function main", &loop_of(&changed)), ("C on main", &changed)]);
    let at = |pass: &str| dumps.debug(&[&format!("goto {pass}"), "print asm"]).succeeds();
    for (pass, words) in [
        ("A", ["#7", "name no target"]),
        ("B", ["#7", "for the IR after A. The latest dump of @main shows only one loop"]),
        ("C", ["#9", "main:"]),
    ] {
        let listing = at(pass);
        assert!(words.iter().all(|it| listing.contains(it)), "{listing}");
    }
    let unknown = "define i32 @f() {\n%1 = load i32, ptr @g\n%2 = call i32 @h(i32 %1, ptr @k)\nret i32 %2\n}\n";
    let listing = log(&[("A on f", unknown)]).debug(&["goto end", "print asm"]).succeeds();
    assert!(listing.lines().any(|line| line.trim_start().starts_with('b') && line.ends_with(" h")), "{listing}");
    let refused = folder(&[("a.ll", &COUNT.replace("  ret", "  fence seq_cst\n  ret"))]);
    refused.debug(&["goto end", "print asm"]).fails(2, &["cannot compile this state", "a.ll:10", "fence seq_cst"]);
}

#[test]
fn faults_are_marked_and_later_dumps_stay_open() {
    let broken = COUNT.replace("[ 0, %entry ], ", "");
    let in_folder = folder(&[("A.ll", COUNT), ("B.ll", &broken), ("C.ll", COUNT)]);
    for dumps in [in_folder, log(&[("A on main", COUNT), ("B on main", &broken), ("C on main", COUNT)])] {
        for (pass, is_marked) in [("A", false), ("B", true), ("C", false)] {
            let text = dumps.debug(&[&format!("goto {pass}"), "print ir"]).succeeds();
            assert_eq!(
                text.contains("[ %next, %loop ]\n✗ phi %i has no value for an edge from %entry"),
                is_marked,
                "{text}"
            );
        }
        assert!(dumps.debug(&["why 4"]).succeeds().contains("How it ends"));
        dumps.debug(&["goto end", "start"]).fails(2, &["cannot be stepped through"]);
        dumps.debug(&["goto end", "print methods"]).fails(2, &["--emit llvm"]);
    }
}

/// It has a switch that becomes a table, a `printf` that becomes `puts`, and at -O3 a promoted argument.
const C_PROGRAM: &str = r#"
int printf(const char *, ...);
int squares[50];
static int name(int n) { switch (n) { case 0: return 7; case 1: return 3; case 2: return 9; case 3: return 4; } return 1; }
__attribute__((noinline)) static int deep(int **p) { return **p + 1; }
int main(void) {
    int sum = 0;
    for (int i = 0; i < 50; i++) {
        int *p = &squares[i];
        *p = i * i + name(i % 5);
        for (int j = 0; j < i; j++) sum += squares[j] ^ deep(&p);
    }
    printf("sum\n");
    printf("%d\n", sum);
}
"#;

#[test]
#[ignore = "needs clang-14 and clang-19"]
fn a_correct_llvm_is_not_convicted() {
    let expected = phiscope_given(&["run", "-", "--lang", "c", "-O0"], C_PROGRAM.as_bytes()).succeeds();
    for (clang, flags) in [
        ("clang-14", "--target=armv7a-linux-gnueabihf -O3 -mllvm -print-after-all"),
        ("clang-14", "-O2 -mllvm -print-changed"),
        ("clang-19", "--target=armv7a-linux-gnueabihf -O2 -g -mllvm -print-changed -mllvm -print-module-scope"),
        ("clang-19", "-O3 -mllvm -print-before-all"),
    ] {
        let Dumps(folder, path) = folder(&[("a.c", C_PROGRAM)]);
        let made = Command::new(clang).args(flags.split(' ')).args(["-S", "a.c"]).current_dir(&path).output().unwrap();
        std::fs::write(folder.path().join("a.log"), made.stderr).unwrap();
        let dumps = Dumps(folder, path + "/a.log");
        dumps.bisect(0, &["behaves the same"]);
        assert_eq!(dumps.ask("run", &[]).succeeds(), expected, "{clang} {flags}");
    }
}

#[test]
fn a_name_that_is_defined_twice_convicts_its_pass() {
    let variants = [
        (COUNT.replace("done:\n", "done:\n  br label %done\ndone:\n"), "%done is defined twice"),
        (COUNT.replace("%more", "%loop"), "%loop"),
        (format!("{COUNT}{COUNT}"), "@main is defined twice"),
        (format!("{COUNT}@main = global i32 0\n"), "@main is defined twice"),
    ];
    for (broken, fault) in variants {
        let dumps = folder(&[("1_ssa.ll", COUNT), ("2_inline.ll", &broken), ("3_mend.ll", COUNT)]);
        dumps.bisect(1, &["2_inline", fault]);
        assert_eq!(dumps.ask("run", &[]).status, 7);
    }
}

#[test]
fn a_declaration_beside_its_definition_changes_nothing() {
    let (above, below) = (format!("declare i32 @main()\n{COUNT}"), format!("{COUNT}declare i32 @main()\n"));
    let dumps = folder(&[("1.ll", COUNT), ("2.ll", &above), ("3.ll", &below)]);
    let trace = dumps.ask("trace", &[]).succeeds();
    assert!(trace.lines().all(|edit| edit.contains(r#""pass":"1""#)), "{trace}");
}

#[test]
fn a_log_that_was_written_by_hand_is_run() {
    let wrong = COUNT.replace(", 7", ", 8");
    log(&[("A on main", COUNT), ("B on main", COUNT), ("C on main", &wrong)]).bisect(1, &["C on @main changes"]);
    let by_layout = COUNT.replace("entry:\n", "entry:\n  %p = getelementptr i8, ptr null, i32 8\n");
    log(&[("A on main", &by_layout), ("B on main", &by_layout)]).bisect(2, &["whole module"]);

    let blocks = wrong.split_once("{\n").unwrap().1.trim_end_matches("}\n").replace("loop:", "; Loop:\nloop:");
    let text = format!(
        "*** IR Dump After A on [module] ***\n{BELOW}{COUNT}*** IR Dump After B on [module] ***\n{COUNT}\
         *** IR Dump After C on loop %loop in function main ***\n; Preheader:\n{}",
        blocks.replace("done:", "; Exit blocks\ndone:")
    );
    let Dumps(files, path) = folder(&[("a.log", &text)]);
    let dumps = Dumps(files, path + "/a.log");
    assert_eq!(dumps.ask("run", &["--after", "B"]).status, 7);
    let shown = dumps.debug(&["function main", "goto end", "print ir", "why 1"]).succeeds();
    assert!(shown.contains("icmp slt i32 %next, 8") && shown.contains("B erases #1 @below"), "{shown}");
}

#[test]
fn a_global_has_its_name_before_it_has_its_line() {
    let why = folder(&[("1.ll", &format!("@g = global i32 0\n{COUNT}"))]).debug(&["goto start", "why 1"]).succeeds();
    assert!(why.contains("@g  (not created yet)"), "{why}");
}

#[test]
fn a_pass_that_deletes_main_is_convicted() {
    folder(&[("1_ssa.ll", &format!("{BELOW}{COUNT}")), ("2_dce.ll", BELOW)])
        .bisect(1, &["2_dce breaks", "`main` is gone"]);
}

#[test]
fn a_remark_of_several_lines_is_no_notice() {
    let remarks = "remark: <unknown>:0:0: isolate the offending operations into a separate loop\nUnsafe dependence.\n\
                   remark: missed:   switch i32 %6, label %9 [\n    i32 1, label %7\n  ] [-Rpass-missed=isel]\n";
    let outcome =
        log(&[("A on main", &format!("{COUNT}{remarks}")), ("B on main", COUNT)]).debug(&["goto B", "info remarks"]);
    assert_eq!(outcome.errors, "");
    assert!(
        outcome.output.contains("loop; Unsafe dependence.") && outcome.output.contains("label %7; ]"),
        "{outcome:?}"
    );
}

/// The rows that `pass` adds, removes or moves, without their ids.
fn changes(dumps: &Dumps, pass: &str) -> Vec<String> {
    let diff = dumps.debug(&[&format!("goto {pass}"), "print diff"]).succeeds();
    let rows = diff.lines().filter(|row| row.starts_with(['+', '-', '>']));
    rows.map(|row| row.split_whitespace().filter(|word| !word.starts_with('#')).collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_line_of_another_type_is_a_new_node_made_from_the_old() {
    for name in ["%x", "%2"] {
        let copy = |ty: &str| {
            format!("define void @f(ptr %0) {{\n{name} = load {ty}, ptr %0\nstore {ty} {name}, ptr %0\nret void\n}}\n")
        };
        let dumps = log(&[("A on f", &copy("i8")), ("B on f", &copy("<2 x i8>"))]);
        let trace = dumps.ask("trace", &[]).succeeds();
        let edits: Vec<Json> = trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        for op in ["load", "store"] {
            let made: Vec<&Json> = edits.iter().filter(|it| it["op"] == op && it["edit"] == "create").collect();
            assert_eq!(made.iter().map(|it| &it["pass"]).collect::<Vec<_>>(), ["A", "B"], "{trace}");
            assert_eq!(made[1]["from"][0], made[0]["node"], "{trace}");
        }
    }
}

#[test]
fn a_loops_dump_finds_the_arguments_and_what_comes_before_its_preheader() {
    let function = "define i32 @f(i32 %0, i32 %1) {\n  %3 = mul i32 %1, %1\n  br label %4\n4:\n  br label %5\n\
                    5:\n  %6 = phi i32 [ 0, %4 ], [ %7, %5 ]\n  %7 = add i32 %6, %1\n  %8 = icmp slt i32 %7, %3\n  \
                    br i1 %8, label %5, label %9\n9:\n  %10 = phi i32 [ %7, %5 ]\n  br label %11\n11:\n  ret i32 %10\n}\n";
    let dump = "\n; Preheader:\n4:  ; preds = %2\n  %5 = sub i32 %3, %0\n  br label %6\n\n; Loop:\n6:  ; preds = %4, %6\n  \
                %7 = phi i32 [ 0, %4 ], [ %8, %6 ]\n  %8 = add i32 %7, %0\n  %9 = icmp slt i32 %8, %3\n  \
                br i1 %9, label %6, label %10\n\n; Exit blocks\n10:  ; preds = %6\n  br label %11\n";
    let dumps = log(&[("A on f", function), ("B on loop %<unnamed loop> in function f", dump), ("C on f", function)]);
    let wanted =
        ["+ %12 = sub i32 %3, %0", "- %7 = add i32 %6, %1", "+ %7 = add i32 %6, %0", "- %10 = phi i32 [ %7, %5 ]"];
    assert_eq!(changes(&dumps, "B"), wanted);
}

#[test]
fn a_branch_up_the_page_does_not_make_like_lines_swap() {
    let function = |early: &str, late: &str| {
        format!(
            "define void @f(i32 %0) {{\nbr label %10\n{early}10:\n%11 = phi i32 [ 0, %1 ], [ %12, %10 ]\n\
             %12 = add i32 %11, 1\n%13 = icmp eq i32 %12, %0\nbr i1 %13, label %14, label %10\n\
             14:\n%15 = icmp eq i32 %0, %12\nbr i1 %15, label %16, label %{late}\n16:\nret void\n17:\nunreachable\n}}\n"
        )
    };
    let dumps = log(&[("A on f", &function("", "17")), ("B on f", &function("2:\nbr label %17\n", "2"))]);
    let changes = changes(&dumps, "B");
    assert!(changes.len() == 4 && changes.iter().all(|row| !row.contains("icmp")), "{changes:?}");
}

#[test]
fn a_removed_line_has_the_names_that_it_had() {
    let function = |name: &str, align: u8| {
        format!(
            "define void @f(ptr %p) {{\nentry:\n{name} = load i8, ptr %p\nstore i8 {name}, ptr %p, align {align}\nret void\n}}\n"
        )
    };
    let changes = changes(&log(&[("A on f", &function("%x", 1)), ("B on f", &function("%x.not", 2))]), "B");
    assert_eq!(changes[2..], ["- store i8 %x, ptr %p, align 1", "+ store i8 %x.not, ptr %p, align 2"]);
}

#[test]
fn an_edit_of_another_function_than_the_runs_says_whose_it_is() {
    let module = |callee: &str, result: u8| {
        format!("; ModuleID = 'a.c'\ndefine i32 @g() {{\n{callee}\n}}\ndefine i32 @f() {{\nret i32 {result}\n}}\n")
    };
    let states = [module("ret i32 1", 1), module("ret i32 2", 2), module("unreachable", 2)];
    let dumps = log(&[("A on f", &states[0]), ("B on (f)", &states[1]), ("C on (f)", &states[2])]);
    let trace = dumps.ask("trace", &[]).succeeds();
    let edits = trace.lines().map(|line| serde_json::from_str::<Json>(line).unwrap()).filter(|it| it["pass"] != "A");
    let place = |edit: Json| edit["reason"].as_str().unwrap().split_once("; ").map_or("", |it| it.1).to_owned();
    let mut places: Vec<String> = edits.map(place).collect();
    places.dedup();
    assert_eq!(places, ["this is in @g", "", "this is in @g, whose body is dropped"]);
}

#[test]
fn compile_says_when_functions_are_past_the_pass_and_takes_the_run_on_one() {
    let gives = |name: &str, result: u8| format!("define i32 @{name}() {{\nret i32 {result}\n}}\n");
    let dumps = log(&[
        ("Start on [module]", &(gives("f", 0) + &gives("g", 0))),
        ("A on f", &gives("f", 1)),
        ("B on f", &gives("f", 2)),
        ("A on g", &gives("g", 3)),
        ("B on g", &gives("g", 4)),
    ]);
    let compile = |options: &str| dumps.ask("compile", &options.split(' ').collect::<Vec<_>>());
    for (options, results, notice) in [
        ("--after A", "23", "after A on @g, and by then later passes have changed @f\n"),
        ("--after A --function f", "10", ""),
        ("--after B", "24", ""),
    ] {
        let Outcome { output, errors, .. } = compile(&format!("--emit llvm {options}"));
        assert_eq!(output.lines().filter_map(|line| line.strip_prefix("  ret i32 ")).collect::<String>(), results);
        assert!(errors.contains(notice) && errors.is_empty() == notice.is_empty(), "{errors}");
    }
    compile("--function f").fails(2, &["--function needs"]);
    compile("--after A --function h").fails(2, &["the functions are @f, @g"]);
    compile("--after A:2 --function f").fails(2, &["only one run"]);
}

#[cfg(unix)]
#[test]
fn ir_that_lacks_hints_comes_with_the_way_to_the_original() {
    let function = "define i8 @f(ptr noalias %p) {\n  %1 = load i8, ptr %p, !tbaa !0\n  ret i8 %1\n}\n";
    let module = format!("{function}!0 = !{{}}\n");
    let notice = |dumps: &Dumps, pass: &str| dumps.ask("compile", &["--emit", "llvm", "--after", pass]).errors;
    let changed = function.replace("load", "load volatile");
    let dumps = log(&[("A on [module]", &module), ("B on f", function), ("C on f", &changed)]);
    let said = notice(&dumps, "B");
    assert!(said.contains("leaves out noalias, !tbaa\n"), "{said}");
    let printed = Command::new("sh").args(["-c", said.split_once("prints the original: ").unwrap().1]).output();
    assert_eq!(String::from_utf8(printed.unwrap().stdout).unwrap(), format!("; ModuleID = 'a.c'\n{module}"));
    assert!(notice(&dumps, "C").contains("-print-module-scope"));
    assert!(notice(&folder(&[("A.ll", &module)]), "A").ends_with("A.ll\n"));
}
