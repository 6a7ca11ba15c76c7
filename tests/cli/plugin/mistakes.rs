//! Plugins that are wrong, each in one way.

use std::process::Command;

use super::{CC, LOAD, Library, PROGRAM};
use crate::{PHISCOPE, phiscope};

/// In the body of each case, `f` is `@main`, and `add`, `first` and `last` are instructions of it.
const PRELUDE: &str = r#"
    #define CASE(name) static void name(const Phi *phi, PhiValue f) { \
        if (__builtin_strcmp(phi_name(phi, f), "main")) return; \
        PhiValue add = 0, entry = phi_first(phi, f), first = phi_first(phi, entry), last = phi_last(phi, entry); \
        PhiValue one = phi_integer(phi, "i32", 1), other = phi_first(phi, phi_first(phi, phi_symbol(phi, "twice"))); \
        PHI_EACH(phi, it, f, "instructions") if (!add && (phi_is(phi, it, "add") || phi_is(phi, it, "ADD"))) add = it;
    #define WHY phi_rewrite(phi, add, "why not", PHI_EMPTY);
    #define NEW(op, type, ...) phi_create(phi, PHI_BEFORE(add), op, type, PHI_LIST(__VA_ARGS__))
    static int deep(int n) { volatile char room[99]; return deep(n + 1) + room[0]; }
    static int deep_with_calls(const Phi *phi) { return phi_count(phi, PHI_MODULE, "globals") + deep_with_calls(phi); }
"#;

/// Builds one library with a pass for each case, and runs each at `point`. `LINE` stands for the case's own line.
fn check(kind: &str, point: &str, cases: &[(&str, &str)]) {
    let passes = cases.iter().enumerate().map(|(index, case)| format!("CASE(case{index}) {} }}\n", case.0));
    let adds = (0..cases.len()).map(|index| format!(r#"phi_add_pass(phi, "case{index}", "{kind}", "", case{index});"#));
    let library = Library::of(&format!(
        "{PRELUDE}{}PHI_PLUGIN(phi) {{ {} }}",
        String::from_iter(passes),
        String::from_iter(adds)
    ));
    let mut faults = String::new();
    for (index, (body, message)) in cases.iter().enumerate() {
        let message = message.replace("LINE", &format!("mine.c:{}", PRELUDE.lines().count() + 1 + index));
        let outcome = library.given_to("compile", &["-O1", "--insert", &format!("{point}=case{index}")]);
        let error = outcome.errors.split_once("error: ").unwrap_or_default().1;
        if outcome.status != 2 || !error.contains(&format!("`case{index}`")) || !error.contains(&message) {
            faults += &format!("{body}\nshould give `{message}`, but: {} {error}\n", outcome.status);
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
#[rustfmt::skip]
fn a_wrong_call_is_named_with_its_line() {
    check("ir", "optimizer-last", &[
        ("phi_op(phi, 99999);", "mine.so on @main made a wrong call of phi_op at "),
        ("phi_op(phi, 99999);", "LINE: there is no node #99999"),
        ("phi_op(phi, 0);", "LINE: it was given 0"),
        ("phi_op(phi, 0x123456789);", "0x123456789 is no value that phiscope gave out"),
        ("phi_op(phi, one + (1ull << 32));", "from an earlier run"),
        ("phi_op(phi, PHI_MODULE);", "PHI_MODULE is no node"),
        ("phi_take(phi, add);", "no walk"),
        ("WHY phi_erase(phi, add); phi_next(phi, add);", "has been erased"),
        ("phi_first(phi, add);", "is not a block or a function"),
        ("phi_walk(phi, add, \"blocks\");", "has no list `blocks`, only operands and users"),
        ("phi_operand(phi, add, 2);", "has no operand 2: it has 2"),
        ("phi_operand(phi, add, -1);", "has no operand -1"),
        ("phi_result(phi, add, 1);", "has no result 1"),
        ("phi_int_value(phi, add);", "is no integer constant"),
        ("phi_is(phi, add, \"Mul\");", "did you mean `mul`?"),
        ("phi_is(phi, add, NULL);", "the word is NULL"),
        ("phi_symbol(phi, \"\\xff\");", "the name is not UTF-8"),
        ("phi_integer(phi, \"int\", 1);", "`int` is no type"),
        ("phi_integer(phi, \"float\", 1);", "`float` is no integer type"),
        ("phi_option(phi, \"most\");", "no option `most`"),
        ("phi_chain(phi, add);", "only the DAG has chains"),
        ("phi_dominates(phi, add, other);", "are in different functions"),
        ("phi_run_at(phi, \"case0\", \"peephole\");", "this is for PHI_PLUGIN"),
        ("phi_rewrite(phi, add, \"{} and {}\", PHI_LIST(add));", "the reason has 2 {}, but the list has 1"),
        ("phi_rewrite(phi, add, \"{}\", NULL, 1);", "no list of 1 values"),
        ("phi_erase(phi, add);", "LINE: no rewrite has begun"),
        ("WHY NEW(\"plus\", NULL, one, one);", "there is no opcode `plus`"),
        ("WHY NEW(\"ADD\", NULL, one, one);", "there is no instruction `ADD` in IR"),
        ("WHY NEW(\"block\", NULL, one);", "there is no instruction `block` in IR"),
        ("WHY NEW(\"add\", NULL, one);", "`add` takes 2 operands, not 1"),
        ("WHY NEW(\"add\", NULL, one, phi_integer(phi, \"i8\", 1));", "LINE: `add` needs i32 here"),
        ("WHY NEW(\"add exact\", NULL, one, one);", "`exact` cannot be set on `add`"),
        ("WHY NEW(\"icmp\", NULL, one, one);", "`icmp` needs a predicate"),
        ("WHY NEW(\"icmp eq\", \"i32\", one, one);", "this `icmp` gives i1, not i32"),
        ("WHY NEW(\"zext\", NULL, one);", "`zext` needs a type"),
        ("WHY NEW(\"add\", NULL, one, other);", "is in another function, @twice"),
        ("WHY NEW(\"add\", NULL, one, last);", "has no result to use"),
        ("WHY NEW(\"call\", NULL, phi_symbol(phi, \"twice\"));", "has 1 parameters, but it passes 0"),
        ("WHY phi_create(phi, PHI_END_OF(add), \"ret\", NULL, PHI_EMPTY);", "is not a block"),
        ("WHY phi_create(phi, 7, add, \"ret\", NULL, PHI_EMPTY);", "7 is no place"),
        ("WHY phi_erase(phi, other);", "is not in @main"),
        ("WHY phi_erase(phi, f);", "stays: a pass may erase"),
        ("WHY phi_move(phi, PHI_BEFORE(add), entry);", "is not a block"),
        ("WHY phi_replace(phi, add, phi_real(phi, \"float\", 1));", "is i32, but the constant 1.000000e+00 is float"),
        ("WHY phi_replace(phi, add, NEW(\"add\", NULL, add, one));", "phi_replace_uses keeps it"),
        ("WHY phi_add_incoming(phi, add, one, entry);", "is not a phi"),
        ("WHY phi_declare(phi, \"twice\", \"void ()\");", "the module already has `define i32 @twice("),
        ("WHY phi_declare(phi, \"thrice\", \"i32\");", "`i32` is no signature"),
        ("WHY phi_physical(phi, \"r0\");", "only after regalloc"),
        ("phi_fail(phi, \"too hard\");", "LINE: too hard"),
    ]);
}

#[test]
#[rustfmt::skip]
fn what_a_pass_leaves_is_checked() {
    check("ir", "optimizer-last", &[
        ("WHY phi_erase(phi, add);", "which is erased"),
        ("WHY phi_erase(phi, last);", "does not end in a terminator"),
        ("WHY phi_remove_operand(phi, add, 0);", "LINE, but `add` takes 2 operands, not 1"),
        ("WHY phi_move(phi, PHI_START_OF(entry), add);", "does not dominate"),
    ]);
    check("ir local", "optimizer-last", &[
        ("WHY phi_erase(phi, last); WHY", "LINE left invalid IR"),
    ]);
    check("dag", "pre-legalize", &[
        ("WHY phi_set_operand(phi, add, 0, NEW(\"add\", NULL, add, one));", "left a cycle in the DAG"),
        ("WHY NEW(\"call\", NULL, f);", "there is no instruction `call` in the DAG"),
        ("WHY NEW(\"dag.split\", NULL, one);", "`dag.split` takes i64 or double"),
        ("WHY NEW(\"dag.call\", \"void\", f, one);", "a role for each argument"),
        ("WHY phi_add_operand(phi, add, phi_chain(phi, first));", "from another block"),
        ("WHY phi_replace(phi, add, NEW(\"dag.intrinsic smax\", \"i32\", one));", "changed this code earlier"),
    ]);
    check("machine", "pre-regalloc", &[
        ("WHY NEW(\"add\", NULL, add, one);", "there is no instruction `add` in machine code"),
        ("WHY NEW(\"ADD\", NULL, add, phi_integer(phi, \"i32\", 257));", "an immediate of 8 bits"),
        ("WHY NEW(\"MUL lsl #2\", NULL, add, add);", "no last register that can be shifted"),
        ("WHY NEW(\"MOVIF gt\", \"i32\", add, one);", "must read the flags"),
    ]);
    check("machine", "pre-emit", &[
        ("WHY NEW(\"MVN\", NULL, one);", "`MVN` writes a core register"),
        ("WHY NEW(\"CMP\", NULL, phi_physical(phi, \"r0\"), one);", "cpsr as an implicit-write"),
        ("WHY phi_set_operand(phi, add, 0, phi_physical(phi, \"s0\"));", "`ADD` writes a core register"),
        ("WHY phi_set(phi, add, \"condition\", \"gt\");", "must read the flags"),
        ("WHY phi_physical(phi, \"r16\");", "`r16` is no register"),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_crash_is_blamed_on_the_plugin() {
    check("ir", "optimizer-last", &[
        ("phi_op(phi, add); *(volatile int *)8 = 1;", "mine.so on @main crashed with SIGSEGV"),
        ("phi_op(phi, add); *(volatile int *)8 = 1;", "its last call was phi_op at"),
        ("raise(SIGBUS);", "SIGBUS"),
        ("raise(SIGFPE);", "SIGFPE"),
        ("raise(SIGILL);", "SIGILL"),
        ("assert(add == 0);", "SIGABRT"),
        ("deep(0);", "a stack overflow"),
        ("deep_with_calls(phi);", "its stack overflowed"),
        ("exit(0);", "called exit()"),
        ("printf(\"%s.\", (char *)8);", "SIGSEGV"),
        ("phi_symbol(phi, (char *)8);", "its last call was phi_symbol"),
    ]);
}

#[test]
fn the_record_up_to_a_crash_can_be_browsed() {
    let source = std::fs::read_to_string("examples/plugins/shift.c").unwrap();
    let library = Library::of(&source.replace("PHI_LIST(x, count)));", "PHI_LIST(x, count))); abort();"));
    let outcome = library.given_to("debug", &["--batch", "-x", "goto end", "-x", "print ir", "-x", "back"]);
    assert!(outcome.output.contains(" = shl i32 ") && outcome.errors.contains("SIGABRT"), "{outcome:?}");
}

#[test]
fn a_loop_is_stopped() {
    for body in ["for (;;);", "for (;;) phi_name(phi, f);"] {
        let start = r#"PHI_PLUGIN(phi) { phi_add_pass(phi, "spin", "ir", "", run); }"#;
        let library = Library::of(&format!("static void run(const Phi *phi, PhiValue f) {{ {body} }} {start}"));
        let arguments = ["compile", PROGRAM, LOAD, &library.path, "--passes", "spin"];
        let done = Command::new(PHISCOPE).args(arguments).env("PHISCOPE_PLUGIN_SECONDS", "3").output().unwrap();
        let errors = String::from_utf8_lossy(&done.stderr);
        assert!(done.status.code() == Some(2) && errors.contains("on @wide was stopped after 3 s"), "{errors}");
    }
}

#[test]
#[rustfmt::skip]
fn a_library_that_cannot_start_says_why() {
    const GOOD: &str = r#"static void run(const Phi *phi, PhiValue f) {} PHI_PLUGIN(phi) { phi_add_pass(phi, "fine", "ir", "", run);"#;
    let cases = [
        ("int nothing;".to_owned(), "does not export `phiscope_plugin`"),
        ("void llvmGetPassPluginInfo(void) {}".to_owned(), "phiscope --llvm FILE -- -fpass-plugin="),
        ("const PhiPlugin phiscope_plugin = {2};".to_owned(), "is for ABI version 2, but this phiscope has 1"),
        ("const PhiPlugin phiscope_plugin = {1, sizeof(Phi) + 8};".to_owned(), "for a newer phiscope"),
        ("PHI_PLUGIN(phi) {}".to_owned(), "has no pass"),
        (format!("void phi_typo(void); {GOOD} phi_typo(); }}"), "phi_typo"),
        (format!("{GOOD} abort(); }}"), "in PHI_PLUGIN, crashed with SIGABRT"),
        (format!("{GOOD} exit(0); }}"), "in PHI_PLUGIN, called exit()"),
        (format!("{GOOD} }} __attribute__((constructor)) void early(void) {{ assert(1 == 2); }}"), "1 == 2"),
        (format!("{GOOD} }} __attribute__((constructor)) void early(void) {{ exit(0); }}"), "called exit(), while it was being loaded"),
        (format!("{GOOD} phi_op(phi, 1); }}"), "mine.c:1: no pass is running yet"),
        (format!(r#"{GOOD} phi_run_at(phi, "fine", "soon"); }}"#), "there is no extension point `soon`"),
        (format!(r#"{GOOD} phi_run_at(phi, "fine", "pre-emit"); }}"#), "`fine` works on IR, but at `pre-emit`"),
        (format!(r#"{GOOD} phi_run_at(phi, "find", "peephole"); }}"#), "has no pass `find`"),
        (format!(r#"{GOOD} phi_add_pass(phi, "lcssa", "ir", "", run); }}"#), "the name of a built-in pass"),
        (format!(r#"{GOOD} phi_add_pass(phi, "odd", "loop", "", run); }}"#), "`loop` in the kind"),
        (format!(r#"{GOOD} phi_add_pass(phi, "odd", "ir", "", NULL); }}"#), "the function to run is NULL"),
    ];
    for (source, message) in cases {
        Library::of(&source).given_to("compile", &[]).fails(2, &["mine.so", message]);
    }
}

#[test]
fn a_file_that_is_no_library_says_what_it_is() {
    let library = Library::built(CC, "examples/plugins/shift.c");
    let whole = std::fs::read(&library.path).unwrap();
    let mut cases = vec![(Vec::new(), "is empty"), (b"int main() {}".to_vec(), "is not a shared library")];
    if cfg!(target_os = "linux") {
        let with = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
        cases.extend([(with(16, 1), "is an object file"), (with(18, 40), "is built for arm")]);
        cases.push((whole[..3000].to_vec(), "is cut short"));
    }
    for (bytes, message) in cases {
        std::fs::write(&library.path, bytes).unwrap();
        library.given_to("compile", &[]).fails(2, &["mine.so", message]);
    }
    phiscope(&["compile", PROGRAM, LOAD, "absent.so"]).fails(2, &["cannot read the plugin absent.so"]);
}
