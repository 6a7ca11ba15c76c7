//! Explanations, the prompt, the palette, the editor, copying, completions and the manual page.

use std::process::{Command, Stdio};

use crate::{GCD, PHISCOPE, phiscope, phiscope_given};

#[test]
fn an_instruction_is_explained_with_its_operands() {
    let cases = [
        ("%x = srem i32 %m, %n", "%x is the remainder of %m divided by %n, as signed 32-bit integers"),
        ("%x = add nsw i32 %m, 1", "%m plus 1, as 32-bit integers. With `nsw`, it is poison"),
        ("%x = lshr exact i32 %m, 2", "poison if a 1 is shifted out"),
        ("%x = shl i32 %m, %n", "It is poison unless the amount is less than the number of bits."),
        ("%x = shl nuw i32 %m, 31", "with zeros coming in. With `nuw`"),
        ("%x = sdiv i32 %m, -1", "the most negative number by -1, is undefined behaviour."),
        ("%x = getelementptr [2 x [3 x i8]], ptr %p, i32 0, i32 %m, i32 %n", "within that, index %m, then %n;"),
        ("%x = icmp ule i32 %m, %n", "true just when %m is at most %n, as unsigned 32-bit integers"),
        ("%x = fcmp ult float %f, %f", "or either is a NaN"),
        ("%x = fcmp one float %f, %f", "and neither is a NaN"),
        ("%x = sext i32 %m to i64", "%m widened from i32 to i64 with copies of its sign bit"),
        ("%x = getelementptr i16, ptr %p, i32 %n", "the address %p plus %n times the size of i16"),
        ("%x = load i8, ptr %p", "%x is the i8 in memory at address %p."),
        ("store volatile i32 %m, ptr %p", "Writes %m to memory at address %p. It is `volatile`"),
    ];
    for (line, expected) in cases {
        let text = format!("define void @f(i32 %m, i32 %n, float %f, ptr %p) {{\n  {line}\n  ret void\n}}\n");
        let arguments = ["debug", "-", "--lang", "llvm", "--batch", "-x", "next", "-x", "explain 7"];
        let output = phiscope_given(&arguments, text.as_bytes()).succeeds();
        assert!(output.contains(expected), "{output}");
    }
}

#[test]
fn every_node_of_a_compilation_has_a_whole_sentence() {
    for program in [&[GCD][..], &["samples/matrix.sy"], &["--dumps", "tests/imported/stages"]] {
        let count = phiscope(&[&["trace"], program].concat()).succeeds().matches(r#""edit":"create""#).count();
        let commands: Vec<String> = (1..=count).map(|node| format!("-xexplain {node}")).collect();
        let commands: Vec<&str> = commands.iter().map(String::as_str).collect();
        for place in ["goto start", "goto end"] {
            let output = phiscope(&[&["debug", "--json", "-x", place], &commands[..], program].concat()).succeeds();
            assert_eq!(output.matches(r#""sentence":"#).count(), count);
            assert_eq!(output.lines().find(|line| line.contains("(missing)")), None);
        }
    }
}

#[test]
fn completions_and_the_manual_know_the_options_of_subcommands() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(phiscope(&["completions", shell]).succeeds().contains("emit"), "{shell}");
    }
    let page = phiscope(&["man"]).succeeds();
    assert!(page.contains(".SH \"PHISCOPE COMPILE\"") && page.contains(r"\-\-emit"));
    assert!(page.contains("Set or clear a breakpoint") && page.contains("settings.toml"));
}

#[test]
fn a_closed_pipe_is_quiet() {
    let commands: &[&[&str]] = &[
        &["--help"],
        &["compile", GCD],
        &["run", "samples/primes.sy"],
        &["trace", GCD],
        &["debug", GCD, "--batch", "-x", "help"],
        &["compare", GCD, GCD],
        &["bisect", GCD],
        &["passes"],
        &["runtime"],
        &["plugin-header"],
        &["completions", "bash"],
        &["completions", "fish"],
        &["man"],
        &["settings"],
        &["learn"],
        &["learn", "1", "--worksheet"],
        &["learn", "1", "--batch"],
        &["debug", GCD, "--json", "-x", "help"],
        &["bisect", GCD, "--json"],
        &["compile", GCD, "--emit", "llvm"],
        &["compile", GCD, "--emit", "dot", "--function", "gcd"],
        &["compile", GCD, "--emit", "svg", "--function", "gcd"],
        &["compile", GCD, "--emit", "html"],
        &["compile", GCD, "-o", "/dev/stdout"],
    ];
    for arguments in commands {
        let (_, closed) = std::io::pipe().unwrap();
        let done = Command::new(PHISCOPE).args(*arguments).stdin(Stdio::null()).stdout(closed).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&done.stderr), "", "{arguments:?}");
    }
}

#[cfg(unix)]
mod on_screen {
    use std::fs;

    use base64::prelude::{BASE64_STANDARD, Engine};

    use crate::terminal::Terminal;

    fn gcd() -> String {
        std::path::absolute(crate::GCD).unwrap().display().to_string()
    }

    #[test]
    fn k_explains_ir_and_arm_and_y_copies() {
        let mut terminal = Terminal::start(&["debug", &gcd(), "-x", "goto mem2reg"]);
        terminal.sees("mls   r2, r2, r1, r0").types("3/srem\rK").sees("is the remainder of %m.1 divided by %n.1");
        terminal.types("7/mls\rK").sees("r2 becomes r0 minus the product of r2 and r1.");
        terminal.types("7y").sees("sent 1 line to the terminal's clipboard");
        terminal.receives(&format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode("  mls   r2, r2, r1, r0")));
        terminal.types("3/srem\ry").receives(&format!(";{}\x07", BASE64_STANDARD.encode("%rem = srem i32 %m.1, %n.1")));
        terminal.types("2Y").receives(&BASE64_STANDARD.encode(fs::read(gcd()).unwrap()));
        assert!(terminal.types("q").ends_restored().success());
    }

    #[test]
    fn the_prompt_completes_and_recalls_and_the_palette_finds() {
        let mut terminal = Terminal::start(&[&gcd()]);
        terminal.sees("the end of lower").types(":got\tmem2\t\r").sees("the end of mem2reg");
        terminal.types(":print d\t").sees("dag  diff  dom").types("\x03:fun\tma\t\r").sees("function is @main");
        terminal.types(":go\x1b[A\x1b[A").sees(":goto mem2reg").types("\x1b[B").sees(":function main");
        terminal.types("\x03\x10list breakpoints info\r").sees("There are no breakpoints");
        terminal.types("\x10Choose a function").sees("keys and commands").types("\r").sees(" functions ");
        assert!(terminal.types("\x03").ends_restored().success());
    }

    #[test]
    fn the_editor_gets_the_line_and_all_the_keys() {
        let folder = tempfile::tempdir().unwrap();
        let (program, editor) = (folder.path().join("my gcd.c"), folder.path().join("editor"));
        fs::copy(gcd(), &program).unwrap();
        let script = "trap '' INT; echo \"editing at $1\"; read -r to; text=$(sed \"s/n > 0/n > $to/\" \"$2\")\n\
                      printf '%s\\n' \"$text\" > \"$2\"";
        fs::write(&editor, script).unwrap();
        let visual = format!("sh '{}'", editor.display());
        let mut terminal = Terminal::start_with(&[program.to_str().unwrap()], &[("VISUAL", &visual)]);
        terminal.sees("the end of lower").types("2gjje").sees("editing at +3");
        terminal.types("\x03").types("41\r").sees("n > 41").sees("#41");
        assert!(terminal.types("q").ends_restored().success());
    }

    #[test]
    fn the_editor_opens_a_dump_at_the_selected_line() {
        let dumps = std::path::absolute("tests/imported/stages").unwrap();
        let visual = [("VISUAL", r#"sh -c 'echo "at $0 of ${1##*/}"; read -r _'"#)];
        let mut terminal = Terminal::start_with(&["--dumps", dumps.to_str().unwrap(), "-x", "next"], &visual);
        terminal.sees("the end of 2_mem2reg").types("/mul\re").sees("at +6 of 2_mem2reg.ll");
    }

    #[test]
    fn a_script_brings_back_the_screen() {
        let folder = tempfile::tempdir().unwrap();
        let script = folder.path().join("place.phi").display().to_string();
        let mut terminal = Terminal::start(&["debug", &gcd(), "-O1", "-x", "goto instcombine"]);
        terminal.sees("the end of instcombine").types("x").sees("the end of mem2reg");
        terminal.types(&format!(":save {script}\r")).sees("saved;");
        let text = fs::read_to_string(&script).unwrap();
        assert!(text.contains(" -O1 --disable-pass=instcombine:1 "), "{text}");
        fs::write(&script, text + "goto instcombine\n").unwrap();
        let mut terminal = Terminal::start(&["--script", &script]);
        terminal.sees("place.phi:5: `instcombine` does not run").sees("the end of mem2reg");
    }
}
