//! `compile`, `run` and `passes`, and what each makes of bad or untidy input.

use std::fs;

use crate::{GCD, Outcome, phiscope, phiscope_given};

fn on_file(name: &str, bytes: &[u8], arguments: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    phiscope(&[arguments, &[path.to_str().unwrap()]].concat())
}

#[test]
fn each_sample_shows_what_its_first_line_says() {
    for (name, pass, words) in [
        ("point.c", "sroa", "each part"),
        ("inline.c", "globaldce", "@clamp"),
        ("factorial.sy", "tailcallelim", r#""op":"phi""#),
        ("hoist.sy", "licm", "%mul is the same throughout the loop"),
        ("divide.c", "legalize-ops", "a product with the reciprocal"),
        ("divide.c", "legalize-types", "__aeabi_ldivmod"),
        ("spill.sy", "regalloc", r#""op":"STR""#),
    ] {
        let (trace, pass) =
            (phiscope(&["trace", &format!("samples/{name}")]).succeeds(), format!(r#""pass":"{pass}""#));
        assert!(trace.lines().any(|line| line.contains(&pass) && line.contains(words)), "{name}: {words}");
    }
    phiscope(&["bisect", "samples/lost-copy.ll", "--passes", "out-of-ssa<naive>"]).fails(1, &["lost copy"]);
}

#[test]
fn every_sample_runs_at_every_level_and_compiles() {
    let samples = [
        ("gcd.c", "21\n"),
        ("primes.sy", "25\n"),
        ("constants.sy", "10\n"),
        ("matrix.sy", "2.5 10\n"),
        ("swap.ll", "121212"),
        ("lost-copy.ll", "64"),
        ("point.c", "7\n"),
        ("inline.c", "4960\n"),
        ("factorial.sy", "3628800\n"),
        ("hoist.sy", "3: 42 43 44\n"),
        ("divide.c", "127\n"),
        ("spill.sy", "10: 1 2 3 4 5 6 7 8 9 3\n-491\n"),
    ];
    assert_eq!(fs::read_dir("samples").unwrap().count(), samples.len());
    for (name, expected) in samples {
        let path = format!("samples/{name}");
        for level in ["-O0", "-O1", "-O2"] {
            assert_eq!(phiscope(&["run", &path, level]).succeeds(), expected);
            assert!(phiscope(&["compile", &path, level, "--verify-each"]).succeeds().contains("\nmain:\n"));
        }
    }
}

#[test]
fn run_passes_on_input_output_and_status() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("echo.sy");
    fs::write(&path, "int main() { putint(getint() * 2); return 259; }").unwrap();
    let outcome = phiscope_given(&["run", path.to_str().unwrap()], b"21");
    assert_eq!(outcome, Outcome { status: 3, output: "42".into(), errors: String::new() });
}

#[test]
fn the_choice_of_passes_shows_in_the_ir() {
    let ir = |flags: &[&str]| phiscope(&[&["compile", GCD, "--emit", "llvm"], flags].concat()).succeeds();
    assert!(ir(&[]).contains("phi") && !ir(&[]).contains("alloca"));
    assert_eq!(ir(&["--passes", "function(mem2reg)"]), ir(&["-O1"]));
    assert_eq!(ir(&["--passes", "default<O2>"]), ir(&[]));
    assert_eq!(ir(&["-O1", "--disable-pass", "mem2reg,instcombine,simplifycfg"]), ir(&["-O0"]));
    assert_eq!(ir(&["-O2", "-O0"]), ir(&["--passes", ""]));
    assert!(ir(&["-O0"]).contains("alloca"));
}

#[test]
fn an_output_named_as_ir_gets_a_notice() {
    let folder = tempfile::tempdir().unwrap();
    let errors = |name: &str, flags: &[&str]| {
        phiscope(&[&["compile", GCD, "-o", folder.path().join(name).to_str().unwrap()], flags].concat()).errors
    };
    assert!(errors("a.ll", &[]).contains("--emit llvm") && errors("a.bc", &[]).contains("--emit bitcode"));
    assert_eq!(errors("a.s", &[]) + &errors("a.ll", &["--emit=asm"]), "");
}

#[test]
fn after_stops_the_pipeline_there() {
    // Only dce removes the unused division.
    let program = b"int main() { int zero = 0; int unused = 1 / zero; return 7; }";
    let run = |after: &str| on_file("a.sy", program, &["run", "--passes", "mem2reg,dce", "--after", after]);
    run("lower").fails(125, &["division by zero", "a.sy:1:"]);
    run("mem2reg").fails(125, &["division by zero"]);
    assert_eq!(run("dce").status, 7);
    run("dce:2").fails(125, &["there is no `dce:2`"]);
    assert_eq!([run("isel").status, run("end").status], [7, 7]);
}

#[test]
fn machine_code_runs_for_the_chosen_cpu_and_is_counted() {
    let program = b"int main() { return 7 / getint(); }";
    let run = |cpu: &str| on_file("a.sy", program, &["run", "--after", "end", "--count", "--cpu", cpu]);
    run("cortex-a7").fails(0, &["5 instructions executed"]);
    run("cortex-a9").fails(125, &["division by zero", "a.sy:1:", "instructions executed"]);
}

#[test]
fn dumps_go_to_standard_error() {
    let banners = |flag: &str| {
        let outcome = phiscope(&["compile", GCD, "--emit=llvm", "--passes=mem2reg,dce", flag]);
        assert!(!outcome.output.contains("IR Dump"));
        outcome
            .errors
            .lines()
            .filter_map(|line| line.strip_prefix("; *** IR Dump After "))
            .collect::<Vec<_>>()
            .join("|")
    };
    assert_eq!(banners("--print-changed"), "lower on [module] ***|mem2reg on gcd ***");
    let all = "lower on [module] ***|mem2reg on gcd ***|dce on gcd ***|mem2reg on main ***|dce on main ***";
    assert_eq!(banners("--print-after-all"), all);
}

#[test]
fn untidy_files_give_the_clean_result() {
    let clean = fs::read_to_string(GCD).unwrap().replace('\r', "");
    let expected = phiscope(&["compile", GCD]).succeeds();
    let gbk = [b"// \xd7\xee\xb4\xf3\xb9\xab\xd4\xbc\xca\xfd\n", clean.as_bytes()].concat();
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts =
        [clean.replace('\n', "\r\n"), format!("\u{feff}{clean}"), clean.replace("  ", "\t").trim_end().to_owned()];
    for bytes in texts.map(String::into_bytes).into_iter().chain([gbk, utf16]) {
        assert_eq!(on_file("my gcd.C", &bytes, &["compile"]).succeeds(), expected);
    }
    assert_eq!(phiscope_given(&["compile", "-", "--lang", "c"], clean.as_bytes()).succeeds(), expected);
}

#[test]
fn undecodable_bytes_in_a_string_need_the_encoding() {
    let program = b"int main() { putf(\"\xd7\xee\"); return 0; }";
    on_file("a.sy", program, &["run"]).fails(125, &["a.sy:1:20", "--encoding"]);
    assert_eq!(on_file("a.sy", program, &["run", "--encoding", "gbk"]).succeeds(), "最");
}

#[test]
fn bad_input_is_located_and_has_the_documented_status() {
    let cases: [(&str, &[u8], &[&str]); 7] = [
        ("a.sy", b"int main() {\n  return 1\n}", &["a.sy:2:", "return 1"]),
        ("a.sy", b"int main() {\n  int a[2];\n  return a; }", &["a.sy:3:"]),
        (
            "a.ll",
            b"define i32 @main() {\n  %a = add i32 %b, 1\n  %b = add i32 1, 1\n  ret i32 %a\n}",
            &["a.ll:2:3", "#3", "before"],
        ),
        ("a.c", b" \n", &["a.c is empty"]),
        ("a.ll", b"\x7fELF\0\0\x01", &["binary file"]),
        ("a.bc", b"BC\xc0\xde", &["llvm-dis"]),
        ("a.txt", b"int main() {}", &["--lang"]),
    ];
    for (name, bytes, messages) in cases {
        for (command, status) in [(&["compile"][..], 2), (&["trace"], 2), (&["debug", "--batch"], 2), (&["run"], 125)] {
            on_file(name, bytes, command).fails(status, messages);
        }
    }
    phiscope(&["no such.c"]).fails(2, &["cannot read no such.c"]);
    phiscope(&["compil", GCD]).fails(2, &["`compil` stands where a command"]);
    phiscope(&["-O1", "compile", GCD]).fails(2, &["a command comes first"]);
    phiscope(&["compile", "samples"]).fails(2, &["is a folder"]);
    phiscope(&["compile", GCD, "--passes", "mem2reg,gvm"]).fails(2, &["column 9", "no pass `gvm`", "gvn"]);
    phiscope(&["compile", GCD, "--disable-pass", "isel"]).fails(2, &["cannot be switched off"]);
    phiscope(&["run", GCD, "--nonsense"]).fails(125, &["--nonsense"]);
}

#[test]
fn errors_quote_escapes_as_text() {
    let outcome = on_file(if cfg!(unix) { "\x1b[1m.sy" } else { "a.sy" }, b"int main() { \x1b[2J }", &["compile"]);
    assert!(outcome.status == 2 && outcome.errors.contains("␛[2J") && !outcome.errors.contains('\x1b'), "{outcome:?}");
}

#[test]
fn a_failure_leaves_the_output_file_and_the_input_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let [source, output] = ["a.sy", "a.s"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    fs::write(&source, "int main() { return x; }").unwrap();
    fs::write(&output, "old").unwrap();
    phiscope(&["compile", &source, "-o", &output]).fails(2, &["`x`"]);
    assert_eq!(fs::read_to_string(&output).unwrap(), "old");

    fs::write(&source, "int main() { return 0; }").unwrap();
    phiscope(&["compile", &source, "-o", &source]).fails(2, &["overwrite the input"]);
    phiscope(&["compile", &source, "-o", &format!("{output}/x")]).fails(2, &["cannot write"]);
    phiscope(&["compile", &source, "-o", &output]).succeeds();
    assert_eq!(fs::read_to_string(&output).unwrap(), phiscope(&["compile", &source]).succeeds());
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn with_no_terminal_the_message_points_to_batch() {
    for arguments in [&[GCD][..], &["debug", GCD], &[]] {
        phiscope(arguments).fails(2, &["needs a terminal", "--batch"]);
    }
}

#[test]
fn the_manual_has_the_pass_table_as_the_program_prints_it() {
    let table = phiscope(&["passes"]).succeeds();
    assert!(
        table.contains("mem2reg") && fs::read_to_string("docs/passes.md").unwrap().replace('\r', "").contains(&table)
    );
}

#[test]
fn the_output_overwrites_neither_a_header_nor_a_dump() {
    let folder = tempfile::tempdir().unwrap();
    let [program, header, first, second] =
        ["a.c", "a.h", "1.ll", "2.ll"].map(|name| folder.path().join(name).display().to_string());
    let module = "define i32 @main() {\n  ret i32 0\n}\n";
    for (path, text) in [
        (&program, "#include \"a.h\"\nint main() { return N; }"),
        (&header, "#define N 0"),
        (&first, module),
        (&second, module),
    ] {
        fs::write(path, text).unwrap();
    }
    for emit in ["asm", "svg"] {
        phiscope(&["compile", &program, "--emit", emit, "-o", &header]).fails(2, &["would overwrite"]);
        phiscope(&["compile", "--dumps", &first, &second, "--emit", emit, "-o", &second])
            .fails(2, &["would overwrite"]);
    }
    assert_eq!([&header, &second].map(|path| fs::read_to_string(path).unwrap()), ["#define N 0", module]);
}
