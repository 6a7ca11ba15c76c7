//! Extension points, the options of passes, and `--trap-at`.

use super::{GCD, phiscope};

const PRIMES: &str = "samples/primes.sy";

fn debug(flags: &[&str], command: &str) -> String {
    phiscope(&[&["debug", GCD, "--batch", "-x", command], flags].concat()).succeeds()
}

/// The tree of `info passes`, with a dot for each level and without the figures.
fn tree(flags: &[&str]) -> String {
    let name = |line: &str| {
        let depth = (line.len() - line.trim_start().len()) / 2;
        format!("{}{}", ".".repeat(depth), line.split_whitespace().next().unwrap())
    };
    let text = debug(flags, "info passes");
    text.lines().filter(|line| !line.contains("(unasked)")).map(name).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_pass_goes_where_its_point_is() {
    let cases = [
        ("-O2", "early-as-possible=dce", "lower function .[early-as-possible] ..dce .mem2reg"),
        ("-O2", "module-optimizer-early=dce", "inferattrs function .[module-optimizer-early] ..dce globalopt"),
        ("-O2", "cgscc-optimizer-late=inline", ".inline .[cgscc-optimizer-late] ..inline:2 .function"),
        ("-O2", "peephole=sccp,adce", ".instcombine:5 .[peephole] ..sccp:6 ..adce:6 .simplifycfg:4"),
        ("-O2", "late-loop-optimizations=licm", "...indvars ...[late-loop-optimizations] ....licm:2 ...loop-deletion"),
        ("-O2", "late-loop-optimizations=dce", "...indvars ..[late-loop-optimizations] ...dce ..loop ...loop-deletion"),
        ("-O2", "loop-optimizer-end=licm", "...loop-unroll-full ...[loop-optimizer-end] ....licm:2 ..sroa:3"),
        ("-O2", "scalar-optimizer-late=globaldce", "..adce [scalar-optimizer-late] .globaldce cgscc .function ..inst"),
        ("-O2", "vectorizer-start=dce", ".mem2reg:2 .[vectorizer-start] ..dce .loop"),
        ("-O2", "optimizer-last=globaldce", ".dce [optimizer-last] .globaldce:2 back"),
        ("-O1", "peephole=gvn<no-loads>", ".instcombine .[peephole] ..gvn<no-loads> .[late-loop-optimizations]"),
        ("-O0", "enabled-on-O0=mem2reg", "lower [early-as-possible] function .[enabled-on-O0] ..mem2reg back"),
        ("--passes=sroa,default<O1>", "peephole=gvn", ".instcombine .[peephole] ..gvn"),
        ("--passes=", "pre-legalize=dag-combine", ".dag-combine .[pre-legalize] ..dag-combine:2 .legalize-types"),
        ("-O0", "pre-regalloc=machine-cse", ".machine-cse .[pre-regalloc] ..machine-cse:2 .out-of-ssa"),
        ("-O0", "post-regalloc=late-cleanup", ".regalloc .[post-regalloc] ..late-cleanup .frame"),
        ("-O2", "pre-emit=branch-folding", ".tail-duplication .[pre-emit] ..branch-folding:2"),
    ];
    let run = |flags: &[&str]| {
        let outcome = super::phiscope_given(&[&["run", PRIMES, "--after=end", "--verify-each"], flags].concat(), b"50");
        (outcome.status, outcome.output)
    };
    let expected_outcome = run(&[]);
    for (level, insertion, expected) in cases {
        let flags = [level, "--insert", insertion];
        assert!(tree(&flags).contains(expected), "{insertion}: {}", tree(&flags));
        assert_eq!(run(&flags), expected_outcome, "{insertion}");
    }
}

#[test]
fn an_empty_point_changes_nothing() {
    let listing = phiscope(&["passes"]).succeeds();
    let list = listing.lines().find_map(|line| line.strip_prefix("-O2 is --passes ")).unwrap().trim_matches('\'');
    assert_eq!(phiscope(&["trace", GCD]).succeeds(), phiscope(&["trace", GCD, "--passes", list]).succeeds());
    assert!(!debug(&["--json"], "info times").contains("peephole]"));
}

#[test]
fn a_wrong_insertion_or_option_is_an_error() {
    let cases = [
        ("--insert=peephole", "is not POINT=PASS"),
        ("--insert=peephole=", "names no pass"),
        ("--insert=early=dce", "there is no extension point `early`; the points are early-as-possible,"),
        ("--insert=enabled-on-O0=nope", "there is no pass `nope`"),
        ("--insert=peephole=@peephole", "there is no pass `@peephole`"),
        ("--insert=pre-regalloc=gvn", "`gvn` works on IR, but at `pre-regalloc` there is machine code"),
        ("--insert=peephole=dag-combine", "try pre-legalize"),
        ("--insert=pre-emit=machine-cse", "it can at pre-regalloc"),
        ("--insert=pre-emit=regalloc", "cannot run again"),
        ("--passes=machine-cse", "try --insert pre-regalloc=machine-cse"),
        ("--passes=dce,inline<threshold=-1>", "column 5: for `inline`, `threshold` is a whole number from 0 to"),
        ("--passes=inline<threshold>", "needs a value"),
        ("--passes=inline<size=1>", "there is no option `size=1`; it takes threshold=N,"),
        ("--passes=inline<growth=1;growth=2>", "`growth` is given twice"),
        ("--passes=inline<growth=1,dce", "lacks a `>`"),
        ("--passes=licm<promote=2>", "write `promote` or `no-promote`"),
        ("--trap-at=x", "a number from 1"),
    ];
    for (flag, message) in cases {
        phiscope(&["compile", GCD, flag]).fails(2, &[message]);
    }
}

#[test]
fn what_does_not_run_gets_a_notice() {
    let cases: [(&[&str], &str); 3] = [
        (&["--insert=enabled-on-O0=dce"], "-O2 has no extension point `enabled-on-O0`"),
        (&["--insert=peephole=dce", "--passes=gvn"], "put `default<O2>` there"),
        (&["--insert=pre-emit=branch-folding", "--emit=llvm"], "which this command does not run"),
    ];
    for (flags, message) in cases {
        phiscope(&[&["compile", GCD], flags].concat()).fails(0, &[message]);
    }
}

#[test]
fn a_pass_with_options_is_found_with_or_without_them() {
    let flags = ["--passes", "inline<growth=9, threshold=0>,inline"];
    for command in ["goto inline", "goto inline:1", "goto inline<growth=9;threshold=0>"] {
        assert!(debug(&flags, command).contains("the end of inline<threshold=0;growth=9> on"), "{command}");
    }
    assert!(debug(&flags, "goto inline:2").contains("the end of inline:2 on"));
    assert!(!tree(&[flags[0], flags[1], "--disable-pass=inline<threshold=0,growth=9>,dce"]).contains("inline<"));
}

#[cfg(unix)]
#[test]
fn the_trap_springs_once_its_node_is_created() {
    use std::os::unix::process::ExitStatusExt;
    let (folder, file) = (tempfile::tempdir().unwrap(), std::fs::canonicalize(GCD).unwrap());
    for command in ["compile", "run", "trace", "bisect", "reduce"] {
        // A core file, if the system writes one, goes with the folder.
        let mut child = std::process::Command::new(super::PHISCOPE);
        let done = child.args([command, "--trap-at", "#37"]).arg(&file).current_dir(&folder).output().unwrap();
        let errors = String::from_utf8_lossy(&done.stderr);
        assert_eq!((done.status.signal(), errors.lines().count()), (Some(5), 1), "{command}: {errors}");
        assert!(errors.contains("`mem2reg` has just created #37 (phi) in @gcd") && errors.contains("gdb -ex run"));
    }
    phiscope(&["compile", GCD, "--trap-at=9999"]).fails(0, &["#9999 is never created"]);
    phiscope(&[GCD, "--trap-at=37"]).fails(2, &["gdb -ex run --args phiscope compile --trap-at 37"]);
}

#[cfg(unix)]
#[test]
#[ignore = "needs gdb"]
fn gdb_shows_the_stack_of_the_pass_and_carries_on() {
    // The second is made by the front end, on a stack of its own. The ARM pane's compilation must not trap again.
    for (node, frame) in [("37", "mem2reg"), ("5", "frontend"), ("100", "pipeline::driver")] {
        let mut gdb = std::process::Command::new("gdb");
        gdb.args(["-nx", "-batch", "-ex", "run", "-ex", "bt", "-ex", "continue", "--args", super::PHISCOPE]);
        gdb.args(["debug", GCD, "--trap-at", node, "--batch", "-x", "goto lower", "-x", "print asm"]);
        let text = String::from_utf8(gdb.output().unwrap().stdout).unwrap();
        let frames: String = text.lines().filter(|line| line.starts_with('#')).collect();
        assert!(["Rewrite::create", frame, "phiscope::main"].iter().all(|it| frames.contains(it)), "{text}");
        assert!(text.contains("exited normally"), "{text}");
    }
}
