use std::io::Write;
use std::process::Command;

use crate::ir::print;
use crate::source::{Language, Source};
use crate::testing::load;

/// Most of what is read, in the spellings of several compilers.
const TOUR: &str = include_str!("tour.ll");

fn printed(text: &str) -> String {
    print::module(&load("test.ll", text).unwrap_or_else(|errors| panic!("{errors}")))
}

fn in_function(body: &str) -> String {
    format!("@g = global i32 0\ndefine void @f(i32 %a, i32 %b, float %x, ptr %p) {{\nentry:\n{body}\nret void\n}}")
}

/// Each text fails with its message, at the last place where its marker occurs.
fn check_errors(wrap: fn(&str) -> String, cases: &[(&str, &str, &str)]) {
    for (text, marker, message) in cases {
        let text = wrap(text);
        let errors = load("test.ll", &text).err().unwrap_or_else(|| panic!("accepted: {text}"));
        let before = &text[..text.rfind(marker).expect("the marker is in the text")];
        let (line, column) = (before.split('\n').count(), before.len() - before.rfind('\n').map_or(0, |it| it + 1) + 1);
        assert!(errors.contains(message) && errors.contains(&format!("test.ll:{line}:{column}\n")), "{errors}");
    }
}

#[test]
fn the_tour_prints_as_expected_and_reads_back() {
    let once = printed(TOUR);
    assert_eq!(once, include_str!("tour.printed.ll"));
    assert_eq!(printed(&once), once);
}

#[test]
#[ignore = "needs LLVM 19"]
fn llvm_accepts_what_is_printed() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(printed(TOUR).as_bytes()).unwrap();
    let done = Command::new("opt-19").args(["-passes=verify", "-disable-output"]).arg(file.path()).output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
}

#[test]
fn names_are_the_inputs_own() {
    let graph = load("test.ll", "define i32 @f(i32, i32 %n.07) {\n %9 = add i32 %0, 1\n mul i32 %9, 2\n ret i32 %10 }");
    let graph = graph.unwrap();
    assert_eq!(
        print::function(&graph, graph.function_named("f").unwrap()),
        "define i32 @f(i32 %0, i32 %n.07) {\n1:\n  %9 = add i32 %0, 1\n  %10 = mul i32 %9, 2\n  ret i32 %10\n}\n"
    );
}

#[test]
fn the_data_layout_gives_the_size_of_a_pointer() {
    for (layout, bytes) in [("", 4), ("e-m:e-p:32:32-Fi8-i64:64-a:0:32", 4), ("e-p270:32:32-i64:64-i128:128", 8)] {
        let graph = load("test.ll", &format!("@p = global [2 x ptr] undef\ntarget datalayout = \"{layout}\"")).unwrap();
        assert_eq!(graph.types().size(graph.detail_type(graph.globals().next().unwrap()).unwrap()), 2 * bytes);
    }
}

#[test]
fn what_would_change_meaning_is_refused_by_name() {
    check_errors(
        str::to_owned,
        &[
            ("@v = global ptr null, section \".init_array\"", "\".init", "`section` is not"),
            ("target datalayout = \"E-p:32:32\"", "\"E", "a big-endian data layout is not"),
            ("target datalayout = \"e-p:16:8\"", "\"e", "a data layout with `p:16:8` is not"),
        ],
    );
    check_errors(
        in_function,
        &[
            ("%v = load atomic i32, ptr %p unordered", "atomic", "`atomic` is not"),
            ("%v = alloca i32, addrspace(5)", "addrspace", "`addrspace` is not"),
            ("invoke void @f() to label %a unwind label %b", "invoke", "the instruction `invoke` is not"),
            ("musttail call void @f()", "must", "`musttail` is not"),
            ("call void asm \"nop\", \"\"()", "asm", "inline assembly is not"),
            ("call void %p() [ \"deopt\"() ]", "[", "an operand bundle is not"),
        ],
    );
}

#[test]
fn bad_syntax_and_names_are_located() {
    check_errors(
        str::to_owned,
        &[
            ("int main() {}", "int", "expected `define`, `declare` or a global, found `int`"),
            ("@s = constant [2 x i8] c\"a", "\"", "a `\"` that is never closed"),
            ("@s = constant [2 x i8] c\"abc\"", "c\"a", "[2 x i8] has 2 elements, but this has 3"),
            ("@a = global [2 x i32] [i32 1]", "[", "[2 x i32] has 2 elements, but this has 1"),
            ("@a = global [1 x i32] [i8 1]", "1", "this is i8, but [1 x i32] has i32 here"),
            ("@a = global [1 x void] undef", "void", "there are no values of type void"),
            ("@p = global ptr @q", "@q", "@q is not defined or declared"),
            ("declare void @f()\ndeclare void @f()", "@f", "@f is defined or declared twice"),
            ("%t = type { i32, %t }", "%t", "the type %t contains itself"),
            ("@v = global %t undef", "%t", "no type is named %t"),
            ("define void @f() {\n%0 = add i32 1, 2\nret void }", "%0", "takes the next number"),
            ("define void @llvm.memset.p0.i32() { ret void }", "@", "cannot be defined"),
            ("declare i32 @llvm.memset.p0.i32(ptr, i8, i32, i1)", "@", "and returns void"),
            ("@p = global ptr @llvm.memset.p0.i32", "@", "it can only be called"),
            ("declare void @f(float signext)", "float", "only an integer can be"),
            ("@a = global i32 x\n@b = global i32 y", "y", "found `y`"),
        ],
    );
    check_errors(
        in_function,
        &[
            ("%v = add i32 %a, %nowhere", "%nowhere", "%nowhere is not defined in @f"),
            ("br label %nowhere\nnext:", "%nowhere", "%nowhere is not defined in @f"),
            ("%entry = add i32 1, 2", "%entry", "%entry is defined twice"),
            ("%v = add i8 1, 2\nmove i32 %v, 1", "%v,", "%v is given i32 here, but i8 elsewhere"),
            ("move i32 %v, i8 1", "1", "a `move` cannot turn i8 into i32"),
            ("%v = store i32 1, ptr %p", "%v", "this `store` has no result to name"),
            ("%v = clone i32 %a", "clone", "expected an instruction, found `clone`"),
            ("%v = add exact i32 %a, 1", "exact", "expected a type, found `exact`"),
            ("%v = add i32 %a, @g", "@g", "expected a value of type i32, found `@g`"),
            ("%v = fadd float %x, 1", "1", "expected a value of type float"),
            ("%v = fadd float %x, 0x3FB999999999999A", "0x", "the nearest float is written 0x3FB99999A0000000"),
            ("%v = load i32, ptr %p, align 3", "3", "expected a power of two"),
            ("%v = call i32 @llvm.smax.i32(i32 %a)", "@llvm", "takes 2 of the integers"),
            ("call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 4, i1 undef)", "undef", "must be `true` or `false`"),
            // Wrong types that the graph has no place for.
            ("store i64 %a, ptr %p", "%a", "%a is i32, but is used here as i64"),
            ("%v = icmp eq i8 %a, %b", "%a", "%a is i32, but is used here as i8"),
            ("%v = zext i1 %a to i64", "%a", "%a is i32, but is used here as i1"),
            ("%v = getelementptr i8, ptr %p, i64 %later\n%later = add i8 1, 2", "%later\n", "%later is i8, but"),
            ("%v = load i32, i32 %p", "%p", "%p is ptr, but is used here as i32"),
        ],
    );
}

/// These messages are the verifier's, so the reader has built the graph.
#[test]
fn wrong_ir_is_left_to_the_verifier() {
    check_errors(
        in_function,
        &[
            ("%v = add i32 %w, 1\n%w = add i32 1, 1", "%v", "%w is used before it is defined"),
            ("%v = add i32 %v, 1", "%v =", "%v is used before it is defined"),
            ("br label %next\nnext:\n%v = phi i32 [ 1, %next ]", "%v", "which does not branch to %next"),
            ("br label %next\nnext:\n%v = phi i32 [ 1, %a ]", "%v", "`phi` needs label here"),
            ("%v = add i32 1, 1\nnext:", "entry", "does not end in a terminator"),
            ("%v = add i64 %a, 1", "%v", "`add` needs i64 here, but %a is i32"),
            ("%v = icmp eq i8 %a, 1", "%v", "`icmp` needs i8 here, but %a is i32"),
            ("br i1 %x, label %next, label %next\nnext:", "br", "`br` needs i1 here"),
            ("br label %a\nnext:", "br", "`br` needs label here"),
            ("store i32 1, ptr %a", "store", "`store` needs ptr here"),
            ("call void @f(i32 %x, i32 1, float %x, ptr %p)", "call", "`call` needs i32 here"),
        ],
    );
    check_errors(str::to_owned, &[("define void @f() {}", "define", "does not end in a terminator")]);
}

#[test]
fn the_dialect_is_never_guessed_at() {
    check_errors(
        in_function,
        &[
            ("call void @putint(float %x)", "call", "does not match `declare void @putint(i32)`"),
            ("%v = call float @getint()\nstore float %v, ptr %p", "%v =", "does not match `declare i32 @getint()`"),
            ("call void @print(i32 1)", "@print", "@print is not defined or declared"),
            ("%v = fadd float %x, 0x41280000", "0x", "not exactly a float"),
            ("%v = fadd float %x, 1.0e39", "1.0e", "not exactly a float"),
            ("%a = add i8 1, 2", "%a", "%a is given i8 here, but i32 elsewhere"),
            // The line that would have defined %v is reported along with the use.
            ("mov %v, 1\nstore i32 %v, ptr %p", "mov", "found `mov`"),
            // Either operand could be the target, or the type is unknown.
            ("mov i32 %a, %b", "mov", "a copy is written as in `%x = copy i32 %y`"),
            ("copy i32 %a, %b", "copy", "a copy is written as in"),
            ("%v = move i32 %a, %b", "%b", "a copy is written as in"),
            ("%v = 1", "1", "a copy is written as in"),
            ("%v = %a", "%a", "a copy is written as in"),
            ("move i32 %v, %never", "%never", "nothing assigns %never: are its copies missing?"),
        ],
    );
    check_errors(str::to_owned, &[("@a = global [1 x [2 x i8]] [i8 1]", "1", "this is i8, but")]);
}

#[test]
fn a_copy_that_names_its_result_may_have_any_name() {
    let spelled = |word: &str| {
        printed(&in_function(&format!(
            "%v = {word} i32 %a\n%v = {word} i32 1\n%q = {word} i32* %p\nstore i32 %v, ptr %q"
        )))
    };
    assert!(spelled("copy").contains("%v = copy i32 1"));
    for word in ["move", "mov", "assign", ""] {
        assert_eq!(spelled(word), spelled("copy"));
    }
}

#[test]
fn variables_and_the_dialect_read_back() {
    let once_assigned =
        "define i32 @f(i32) {\nbr label %3\n2:\nmove i32 %7, %0\nbr label %3\n3:\nmove i32 %5, %7\nret i32 %5 }";
    let variables = include_str!("../../../tests/files/dialect/variables.ll");
    for text in [once_assigned, variables, include_str!("../../../tests/files/dialect/loose.ll")] {
        let once = printed(text);
        assert_eq!(printed(&once), once);
    }
}

#[test]
fn limits_are_refused_quickly() {
    let chain = |field: &str, count: usize| {
        let link =
            |number: usize| format!("%t{number} = type {{ {} }}\n", field.replace('N', &(number - 1).to_string()));
        format!("%t0 = type {{}}\n{}", (1..count).map(link).collect::<String>())
    };
    for (text, message) in [
        (format!("@a = global {}", "[1 x ".repeat(10_000)), "nesting more than 128 deep"),
        (format!("@a = global {}", "void (".repeat(10_000)), "nesting more than 128 deep"),
        (format!("@a = global {}", "ptr bitcast (".repeat(10_000)), "nesting more than 128 deep"),
        (chain("%tN", 200), "nesting more than 128 deep"),
        (chain("%tN, %tN", 64), "nested fields is over the limit"),
        ("@a = global [65536 x [65536 x i8]] undef".to_owned(), "a type of 2 GiB or more"),
    ] {
        let errors = load("test.ll", &text).expect_err(message);
        assert!(errors.contains(message), "{errors}");
    }
}

#[test]
fn undecodable_bytes_matter_only_outside_comments() {
    for (bytes, is_harmless) in
        [(&b"; \xd7\xee\n@a = global i8 0"[..], true), (b"@a = global [3 x i8] c\"\xd7\"", false), (b"@\xd7 =", false)]
    {
        let source = Source::decode("test.ll".as_ref(), Language::Llvm, bytes, encoding_rs::UTF_8);
        let mut graph = crate::ir::Graph::default();
        let errors = super::read(&source, &mut crate::ir::Editor::new(&mut graph, Default::default())).err();
        let help = errors.map(|errors| errors[0].render(Some(&source)).contains("--encoding"));
        assert_eq!(help, (!is_harmless).then_some(true));
    }
}

/// Whatever a slip makes of the tour, it is refused with a place, or else prints as IR that reads back the same.
#[test]
fn no_slip_panics() {
    let words: Vec<&str> = TOUR.split_inclusive([' ', '\n']).collect();
    for index in (0..words.len()).step_by(3) {
        let (before, after) = (words[..index].concat(), words[index + 1..].concat());
        let stranger = words[index * 7 % words.len()];
        for text in [format!("{before};"), format!("{before}{after}"), format!("{before}{stranger}{after}")] {
            match load("test.ll", &text).map(|graph| print::module(&graph)) {
                Ok(once) => assert!(once.is_empty() || printed(&once) == once, "{text}"),
                Err(errors) => assert!(errors.contains("--> test.ll:"), "{errors}"),
            }
        }
    }
}
