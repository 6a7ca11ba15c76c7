//! `phiscope reduce`.

use super::phiscope;

const LARGE: &str = "src/reduce/tests/large.c";
const NAIVE: &str = "mem2reg,out-of-ssa<naive>";

#[test]
fn prints_a_command_that_fails_on_its_output() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("small one.ll");
    let outcome = phiscope(&["reduce", LARGE, "--passes", NAIVE, "-o", path.to_str().unwrap()]);
    let (_, command) = outcome.errors.split_once("to reproduce: phiscope ").expect(&outcome.errors);
    let words = shlex::split(command).unwrap();
    let again = phiscope(&words.iter().map(String::as_str).collect::<Vec<_>>());
    assert!(again.status == 1 && again.output.contains("out-of-ssa<naive>"), "{again:?}");
    outcome.fails(0, &["fails: `out-of-ssa<naive>` changes the result", "--passes 'out-of-ssa<naive>'"]);
}

#[test]
fn does_not_overwrite_the_programs_input() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    phiscope(&["reduce", LARGE, "--passes", NAIVE, "--input", path, "-o", path]).fails(2, &["would overwrite"]);
}

#[test]
fn says_that_there_is_no_failure() {
    phiscope(&["reduce", LARGE, "-O0"]).fails(1, &["there is no failure to reduce: no pass crashes"]);
    let reads = crate::phiscope_given(&["reduce", "-", "--lang", "sysy"], b"int main() { return getint(); }");
    reads.fails(1, &["no pass crashes", "add `--input FILE`"]);
}

#[cfg(unix)]
#[test]
fn keeps_what_a_command_wants() {
    let text = phiscope(&["reduce", crate::GCD, "--test", "grep -q '= srem'"]).succeeds();
    assert!(text.contains("srem") && text.lines().count() <= 5, "{text}");
    for (test, message) in [
        ("false", "the test exits with status 1"),
        ("tail -f", "does not end within 1s"),
        ("./no-such-test", "`./no-such-test` cannot be run"),
    ] {
        phiscope(&["reduce", crate::GCD, "--test", test, "--timeout", "1"]).fails(1, &[message]);
    }
    phiscope(&["reduce", crate::GCD, "--test", "'"]).fails(2, &["a quotation is not closed"]);
}

/// The test interrupts its parent, which is `reduce`, at the first candidate that has lost `main`'s call.
#[cfg(unix)]
#[test]
fn an_interruption_leaves_a_whole_module() {
    let test = r#"sh -c 'grep -q "call.*@gcd" "$0" || kill -INT $PPID'"#;
    let outcome = phiscope(&["reduce", crate::GCD, "--test", test]);
    super::phiscope_given(&["compile", "-", "--lang", "llvm"], outcome.output.as_bytes()).succeeds();
    outcome.fails(130, &["interrupted"]);
}

#[test]
#[ignore = "needs llvm-19"]
fn llvm_reads_the_output() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("small.ll");
    phiscope(&["reduce", LARGE, "--passes", NAIVE, "-o", path.to_str().unwrap()]).succeeds();
    let mut opt = std::process::Command::new("opt-19");
    assert!(opt.args(["-passes=verify", "-disable-output"]).arg(path).status().unwrap().success());
}
