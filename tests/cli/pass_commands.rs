//! `--pass-cmd`.

use serde_json::Value;

use super::{GCD, Outcome, phiscope};

const PROGRAM: &str = "int big[1000] = {1, 2}, count;
int abs(int x) { return x + 100; }
void bump(int a[]) { a[0] = a[0] + 1; }
int twice(int x) { return x * 3 - x; }
int main() { int a[1] = {4}; bump(a); twice(1); big[9] = abs(-1); putint(big[9] + big[1] + a[0] + count); return twice(2); }
";

/// Runs `subcommand` on `PROGRAM`, with `command` as the pass `mine`.
fn with(subcommand: &str, command: &str, options: &[&str]) -> Outcome {
    let file = tempfile::Builder::new().suffix(".sy").tempfile().unwrap();
    std::fs::write(&file, PROGRAM).unwrap();
    phiscope(
        &[&[subcommand, file.path().to_str().unwrap(), "--pass-cmd", &format!("mine={command}")], options].concat(),
    )
}

fn edits_of_mine(trace: Outcome) -> Vec<Value> {
    let lines = trace.output.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines.filter(|line| line["pass"] == "mine").collect()
}

fn summary(edits: &[Value]) -> Vec<String> {
    edits.iter().map(|it| format!("{} {}", it["edit"].as_str().unwrap(), it["op"].as_str().unwrap())).collect()
}

#[track_caller]
fn check_run(command: &str, options: &[&str], output: &str, status: i32) {
    for end in [&[][..], &["--after", "end"]] {
        let outcome = with("run", command, &[&["--verify-each"], options, end].concat());
        assert_eq!((&*outcome.output, outcome.status), (output, status), "{command}: {outcome:?}");
    }
}

#[test]
fn what_changes_nothing_makes_no_edit() {
    // The second is read back; the third renames each function's entry block, so that each body is matched.
    for command in ["cat", "cat; echo '; the end'", "sed 's/entry/first/g'"] {
        for file in [GCD, "samples/primes.sy", "tests/cli/compare/after_move.ll"] {
            for level in ["-O0", "-O2"] {
                let trace = phiscope(&["trace", file, level, "--pass-cmd", &format!("mine={command}")]);
                assert_eq!(trace.status, 0, "{trace:?}");
                assert_eq!(summary(&edits_of_mine(trace)), [""; 0], "{command} on {file} at {level}");
            }
        }
    }
}

#[test]
fn a_small_change_is_a_few_edits() {
    for (command, expected) in [
        ("sed 's/, 100$/, 200/'", &["set-operand add"][..]),
        ("sed 's/= mul /= mul nsw /'", &["change mul"]),
        ("sed 's/= mul /= shl /'", &["create shl", "set-operand sub", "erase mul"]),
        ("sed '/^@count/s/i32 0/i32 7/'", &["set-operand global"]),
        ("sed '/^define.*@twice/s/internal //'", &["change function"]),
        ("cat; echo 'declare void @other()'", &["create function"]),
    ] {
        let edits =
            edits_of_mine(with("trace", command, &["--passes", "mem2reg,inferattrs,function-attrs,globals-aa"]));
        assert_eq!(summary(&edits), expected, "{command}");
        assert!(edits.iter().all(|edit| edit["reason"].as_str().unwrap().starts_with("inferred")), "{edits:?}");
        assert!(edits.iter().all(|edit| edit["inferred"] == true), "{edits:?}");
    }
}

#[test]
fn breaks_on_a_node_that_it_creates() {
    let (command, passes) = ("sed 's/= mul /= shl /'", ["--passes", "mem2reg,mine"]);
    let created = edits_of_mine(with("trace", command, &passes)).remove(0);
    assert_eq!(created["line"], 4);
    let stop = format!("break {}", created["node"]);
    let answers =
        with("debug", command, &[&passes[..], &["--json", "-x", &stop, "-x", "continue"]].concat()).succeeds();
    let answer: Value = serde_json::from_str(answers.lines().last().unwrap()).unwrap();
    assert_eq!([&answer["pass"], &answer["op"], &answer["step"]], [&created["pass"], &"shl".into(), &created["step"]]);
}

#[test]
fn bisect_convicts_it() {
    let outcome = with("bisect", "sed 's/= mul /= shl /'", &["--insert", "early-as-possible=mine"]);
    assert!(outcome.status == 1 && outcome.output.contains("mine"), "{outcome:?}");
    assert_eq!(with("bisect", "cat", &["--insert", "peephole=mine"]).status, 0);
}

#[test]
fn the_rest_of_the_pipeline_goes_on_from_its_output() {
    let first = ["--passes", "mine,default<O2>"];
    check_run("cat", &[], "106", 4);
    check_run("sed '/^@big/s/i32 2/i32 3/'", &first, "107", 4);
    let new_function = "sed 's/call i32 @abs/call i32 @seven/; /^define.*@abs/,/^}/d'
        echo '@n = global { i8, ptr } { i8 7, ptr @seven }
        define i32 @seven(i32 %0) { %2 = load i8, ptr @n  %3 = zext i8 %2 to i32  ret i32 %3 }'";
    check_run(new_function, &first, "14", 4);
    check_run("sed '/^define.*@abs/,/^}/d'; echo 'declare i32 @abs(i32)'", &first, "8", 4);
    check_run("sed 's/@twice(/@twice(i64 5, /; /^define/s/i64 5/i64 %unused/'", &first, "106", 4);
    let variable = "sed '/^define.*@abs/,/^}/d'
        printf 'define i32 @abs(i32 %%x) {\\n%%v = add i32 %%x, 3\\n%%v = add i32 %%v, %%v\\nret i32 %%v\\n}'";
    check_run(variable, &first, "11", 4);
}

/// `twice` was proved to have no effect, so its first call could be erased.
#[test]
fn a_promise_that_it_breaks_is_taken_back() {
    let passes = ["--passes", "mem2reg,inferattrs,function-attrs,globals-aa,mine,dce,gvn"];
    check_run("sed '/= mul /s/^/  store i32 1000, ptr @count\\n/'", &passes, "1106", 4);
    let edits = edits_of_mine(with("trace", "sed 's/call void @bump(.*/call void @bump(ptr @count)/'", &passes));
    assert!(edits.iter().any(|it| it["reason"].as_str().unwrap().contains("may point into @count")), "{edits:?}");
}

#[test]
fn each_failure_is_told() {
    for (command, messages) in [
        ("printf 'no\\033[2J\\nway' >&2; exit 3", &["`mine` failed", "exits with status 3", "no␛[2J\n", "way"][..]),
        ("kill -s SEGV $$", &["SIGSEGV"]),
        ("echo busy >&2; sleep 600", &["does not end within 2s", "busy", "--pass-cmd-timeout"]),
        ("no-such-command", &["status 127", "no-such-command"]),
        ("true", &["writes nothing"]),
        ("echo '; only this'", &["no function and no global"]),
        ("echo hello; cat", &["cannot be read", "line 1 of the output", "hello"]),
        ("sed '/= mul /d'", &["is not defined", "= sub i32"]),
        ("sed 's/= mul /= mull /'", &["left invalid IR", "of the output", "= mull i32", ".sy:4:"]),
        ("sed '/= mul /s/^/  fence seq_cst\\n/'", &["does not support", "fence seq_cst"]),
        ("sed 's/e-m:e-p:32:32/e-m:e-p:64:64/'", &["the size of pointers"]),
        ("printf 'BC\\300\\336 nonsense'", &["-S"]),
    ] {
        with("compile", command, &["-O0", "--pass-cmd-timeout", "2"]).fails(2, messages);
    }
    phiscope(&["compile", GCD, "--pass-cmd", "opt -passes=gvn"]).fails(2, &["is not a name, `=` and a command"]);
    phiscope(&["compile", GCD, "--pass-cmd", "isel=cat"]).fails(2, &["name of a built-in pass"]);
    with("compile", "echo 3 loops seen >&2; cat", &[]).fails(0, &["notice", "3 loops seen"]);
}

#[test]
fn invalid_output_can_be_browsed() {
    let commands = ["-O0", "--batch", "-x", "function twice", "-x", "goto end", "-x", "print ir"];
    let outcome = with("debug", "sed '/= mul /{h;d;}; /= sub /G'", &commands);
    assert!(outcome.output.find("= sub").unwrap() < outcome.output.find("= mul").unwrap(), "{outcome:?}");
    assert!(outcome.output.contains("before"), "{outcome:?}");
    outcome.fails(2, &["`mine` left invalid IR", "of the output"]);
}

#[test]
#[ignore = "needs opt-14 and opt-19"]
fn llvm_is_a_pass() {
    for opt in ["opt-19", "opt-14 -opaque-pointers"] {
        for level in ["-O0", "-O2"] {
            assert_eq!(
                summary(&edits_of_mine(with("trace", &format!("{opt} -S"), &[level]))),
                [""; 0],
                "{opt} {level}"
            );
            // The program's `abs` is not the library's.
            for arguments in ["-S -O2", "-S -passes=instcombine,gvn", "-passes=mem2reg"] {
                check_run(&format!("{opt} {arguments}"), &[level], "106", 4);
            }
        }
    }
    with("compile", "opt-14 -S", &["-O0"]).fails(2, &["LLVM 14 needs -opaque-pointers"]);
    with("compile", "opt-19 -S -passes=nonsense", &[]).fails(2, &["unknown pass name"]);
}

#[test]
fn a_command_with_a_built_in_passs_name_takes_its_place() {
    let replaced = |options: &[&str]| {
        let command = ["--pass-cmd", "gvn=sed 's/1071/1078/'"];
        let trace = phiscope(&[&["trace", GCD], &command[..], options].concat()).succeeds();
        assert!(trace.lines().filter(|line| line.contains(r#""pass":"gvn""#)).all(|line| line.contains("inferred")));
        phiscope(&[&["run", GCD, "--verify-each"], &command[..], options].concat()).succeeds()
    };
    assert_eq!(replaced(&["--passes", "function(mem2reg,gvn,dce)"]), "154\n");
    assert_eq!(replaced(&["--disable-pass", "inline"]), "154\n");
    assert_eq!(replaced(&["--disable-pass", "gvn"]), "21\n");
}
