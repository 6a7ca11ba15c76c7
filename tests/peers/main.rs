//! The assembly in the company of gcc's code: it links with it, static and as PIE, and runs under qemu.

mod signatures;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;

const PHISCOPE: &str = env!("CARGO_BIN_EXE_phiscope");

/// The output of a program that must succeed without a word of complaint.
fn run(folder: &Path, program: &str, arguments: &str) -> String {
    let output = Command::new(program).args(arguments.split_whitespace()).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let complaint = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && complaint.is_empty(), "{program} {arguments}: {}\n{complaint}", output.status);
    String::from_utf8(output.stdout).unwrap()
}

/// phiscope compiles `ir`, and gcc compiles `c` and the run time. Together they must print `expected`.
fn check(ir: &str, c: &str, expected: &str) {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    for (name, text) in [("ours.ll", ir), ("theirs.c", c), ("sysy.c", &run(folder, PHISCOPE, "runtime"))] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    run(folder, "arm-linux-gnueabihf-gcc", "-O2 -Wall -Wextra -fPIE -c theirs.c sysy.c");
    let with_calls = ("-O2 --disable-pass inline", "-static");
    for (options, linking) in [("-O0", "-static"), ("-O2", "-pie"), with_calls, ("-O0 --cpu cortex-a9", "-pie")] {
        run(folder, PHISCOPE, &format!("compile ours.ll --verify-each {options} -o ours.s"));
        run(folder, "arm-linux-gnueabihf-gcc", &format!("{linking} ours.s theirs.o sysy.o -lm -o program"));
        let output = run(folder, "timeout", "60 qemu-arm -L /usr/arm-linux-gnueabihf program");
        assert_eq!(output, expected, "{options} {linking}");
    }
}

/// A type in C, in IR as a parameter, and a value of it.
fn argument(rng: &mut Rng, choices: &[usize]) -> (&'static str, &'static str, String) {
    let fraction = format!("{}.25", rng.i16(..));
    match choices[rng.usize(..choices.len())] {
        0 => ("int", "i32", rng.i32(..).to_string()),
        1 => ("double", "double", fraction),
        2 => ("float", "float", fraction),
        3 => ("signed char", "i8 signext", rng.i8(..).to_string()),
        4 => ("unsigned char", "i8 zeroext", rng.u8(..).to_string()),
        5 => ("short", "i16 signext", rng.i16(..).to_string()),
        6 => ("unsigned short", "i16 zeroext", rng.u16(..).to_string()),
        _ => ("_Bool", "i1 zeroext", rng.u8(..2).to_string()),
    }
}

fn list<T>(items: impl IntoIterator<Item = T>, show: impl Fn(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(", ")
}

/// gcc calls our function, which passes the arguments on to gcc's in another order, and returns what that returns.
#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc and qemu-arm"]
fn arguments_and_results_cross_in_both_directions() -> std::fmt::Result {
    let mut rng = Rng::with_seed(1);
    let [mut ir, mut c, mut main, mut expected]: [String; 4] = Default::default();
    for case in 0..60 {
        let choices = [&[0, 1, 2, 3, 4, 5, 6, 7][..], &[1, 2], &[0, 1, 2], &[2]][case % 4];
        let count = if case == 0 { 300 } else { 1 + case / 2 };
        let received: Vec<_> = (0..count).map(|_| argument(&mut rng, choices)).enumerate().collect();
        let mut passed = received.clone();
        rng.shuffle(&mut passed);
        let (returned, (c_result, ir_result, result)) = &passed[0];
        let (bare, extension) = ir_result.split_once(' ').unwrap_or((ir_result, ""));

        let [takes, gives] = [&received, &passed].map(|all| list(all, |(index, it)| format!("{} %a{index}", it.1)));
        writeln!(ir, "declare {extension} {bare} @theirs{case}({gives})")?;
        writeln!(ir, "define {extension} {bare} @ours{case}({takes}) {{")?;
        writeln!(ir, "  %r = call {extension} {bare} @theirs{case}({gives})\n  ret {bare} %r\n}}")?;

        let [takes, gives] = [&received, &passed].map(|all| list(all, |(index, it)| format!("{} a{index}", it.0)));
        let prints = list(&passed, |(index, _)| format!("show(a{index})"));
        writeln!(c, "{c_result} ours{case}({takes});")?;
        writeln!(c, "{c_result} theirs{case}({gives}) {{ {prints}; return a{returned}; }}")?;
        writeln!(main, "show(ours{case}({}));", list(&received, |(_, it)| it.2.clone()))?;
        for value in passed.iter().map(|(_, it)| &it.2).chain([result]) {
            writeln!(expected, "{:.2}", value.parse::<f64>().unwrap())?;
        }
    }
    let show = "#include <stdio.h>\nstatic void show(double x) { printf(\"%.2f\\n\", x); }";
    check(&ir, &format!("{show}\n{c}int main(void) {{\n{main}}}\n"), &expected);
    Ok(())
}

#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc and qemu-arm"]
fn variadic_calls_reach_printf() -> std::fmt::Result {
    let mut rng = Rng::with_seed(2);
    let [mut globals, mut main, mut expected]: [String; 3] = Default::default();
    for case in 0..40 {
        let arguments: Vec<_> = (0..1 + case / 3).map(|_| argument(&mut rng, &[0, 1])).collect();
        let format = list(&arguments, |it| if it.0 == "int" { "%d" } else { "%.2f" }.to_owned());
        writeln!(globals, "@f{case} = constant [{} x i8] c\"{format}\\0A\\00\"", format.len() + 2)?;
        // Students' compilers often leave out the callee's type.
        let ty = if case % 2 == 0 { "i32 (ptr, ...)" } else { "i32" };
        writeln!(main, "call {ty} @printf(ptr @f{case}, {})", list(&arguments, |it| format!("{} {}", it.1, it.2)))?;
        writeln!(expected, "{}", list(&arguments, |it| it.2.clone()))?;
    }
    check(
        &format!("{globals}declare i32 @printf(ptr, ...)\ndefine i32 @main() {{\n{main}ret i32 0\n}}"),
        "",
        &expected,
    );
    Ok(())
}

#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc and qemu-arm"]
fn callee_saved_registers_are_kept_on_both_sides() -> std::fmt::Result {
    let mut ir = "declare void @clobber()\n".to_owned();
    for (ty, step) in [("i32", 4), ("float", 4), ("double", 8)] {
        // The loads are all live across the call, and more than there are registers.
        writeln!(ir, "define void @reverse_{ty}(ptr %p) {{")?;
        for index in 0..40 {
            writeln!(ir, "%p{index} = getelementptr i8, ptr %p, i32 {}", index * step)?;
            writeln!(ir, "%v{index} = load {ty}, ptr %p{index}")?;
        }
        writeln!(ir, "call void @clobber()")?;
        (0..40).try_for_each(|index| writeln!(ir, "store {ty} %v{index}, ptr %p{}", 39 - index))?;
        writeln!(ir, "ret void\n}}")?;
    }
    check(&ir, include_str!("saved.c"), "kept kept kept reversed\n");
    Ok(())
}

#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc and qemu-arm"]
fn globals_and_function_pointers_are_shared() {
    check(include_str!("shared.ll"), include_str!("shared.c"), "from libc\n1 2 3\n30 42 7 1 1\n");
}

#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc and qemu-arm"]
fn awkward_names_assemble() -> std::fmt::Result {
    let names = r"r0|pc|sp|lr|s0|d0|a1|lsl|APSR_nzcv|.text|.|.L.0|.Lmain.0|$a|$d|_$$24a|0|1f|a b|a\22b|a\5Cb|a\0Ab|a;b|a-b|a@plt|变量|_GLOBAL_OFFSET_TABLE_";
    for is_function in [true, false] {
        let [mut ir, mut main, mut expected]: [String; 3] = Default::default();
        for (index, name) in names.split('|').enumerate() {
            let symbol = format!("@\"{name}\"");
            let read =
                |from: &str| if is_function { format!("call i32 {from}()") } else { format!("load i32, ptr {from}") };
            match is_function {
                true => {
                    writeln!(ir, "define i32 {symbol}() {{\ngo: br label %\"{name}\"\n\"{name}\": ret i32 {index}\n}}")?
                }
                false => writeln!(ir, "{symbol} = global i32 {index}")?,
            }
            writeln!(ir, "@to{index} = global ptr {symbol}")?;
            writeln!(main, "%p{index} = load ptr, ptr @to{index}")?;
            writeln!(main, "%a{index} = {}\n%b{index} = {}", read(&symbol), read(&format!("%p{index}")))?;
            writeln!(main, "call void @putint(i32 %a{index})\ncall void @putint(i32 %b{index})")?;
            write!(expected, "{index}{index}")?;
        }
        check(&format!("{ir}declare void @putint(i32)\ndefine i32 @main() {{\n{main}ret i32 0\n}}"), "", &expected);
    }
    Ok(())
}

#[test]
#[ignore = "needs clang-19, arm-linux-gnueabihf-gcc and qemu-arm"]
fn frames_and_switches_behave_as_gccs_do() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    std::fs::write(folder.join("frames.c"), include_str!("frames.c")).unwrap();
    run(folder, "arm-linux-gnueabihf-gcc", "-w -static frames.c -o program");
    let expected = run(folder, "qemu-arm", "program");
    for level in ["-O0", "-O2"] {
        let ir =
            run(folder, "clang-19", &format!("--target=armv7a-linux-gnueabihf {level} -S -emit-llvm frames.c -o -"));
        check(&ir, "", &expected);
    }
}

#[test]
#[ignore = "needs llc-19, arm-linux-gnueabihf-gcc and qemu-arm"]
fn struct_values_cross_as_llvm_passes_them() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    let near = include_str!("values.ll");
    let far = near.replace("@near.", "@was_near.").replace("@far.", "@near.").replace("@was_near.", "@far.");
    std::fs::write(folder.join("far.ll"), far).unwrap();
    let assembly = run(folder, "llc-19", "-mattr=+neon -relocation-model=pic far.ll -o -");
    // The assembly rides in the C file, which goes on in ARM code after it.
    let c = format!(
        "__asm__({assembly:?} \".text\");\nvoid near(void) __asm__(\"near.run\"), far(void) __asm__(\"far.run\");\n\
         int main(void) {{ near(); far(); }}"
    );
    let half = "-7 1.5 8589934512 3 6 -3 44\n5 3 -4294967298 3.5 4.5 -94975 -1133\n";
    check(near, &c, &half.repeat(2));
}
