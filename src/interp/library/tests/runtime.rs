//! Each case is a list of calls, which is run both as IR here and as C with `runtime/sysy.c`.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use crate::testing::load;

#[derive(Clone, Copy)]
enum Given<'a> {
    Int(i32),
    Long(i64),
    Double(f64),
    Text(&'a str),
}
use Given::*;

/// The same `main` in two languages.
#[derive(Default)]
struct Program {
    globals: String,
    ir: String,
    c: String,
    count: usize,
}

impl Program {
    fn putf(&mut self, format: &str, arguments: &[Given]) {
        let (ir, c): (Vec<String>, Vec<String>) =
            [Text(&format!("{format}\n"))].iter().chain(arguments).map(|&given| self.spell(given)).unzip();
        self.add(&format!("call void (ptr, ...) @putf({})", ir.join(", ")), &format!("putf({});", c.join(", ")));
    }

    fn spell(&mut self, given: Given) -> (String, String) {
        self.count += 1;
        match given {
            Int(value) => (format!("i32 {value}"), format!("(int){value}")),
            Long(value) => (format!("i64 {value}"), format!("(long long){}ULL", value as u64)),
            Double(value) => (format!("double 0x{:X}", value.to_bits()), format!("D({}ULL)", value.to_bits())),
            Text(text) => {
                writeln!(self.globals, "@s{} = constant [{} x i8] c\"{text}\\00\"", self.count, text.len() + 1)
                    .unwrap();
                (format!("ptr @s{}", self.count), format!("{text:?}"))
            }
        }
    }

    /// `%r` in `ir` stands for a fresh name.
    fn add(&mut self, ir: &str, c: &str) {
        self.count += 1;
        writeln!(self.ir, "{}", ir.replace("%r", &format!("%r{}", self.count))).unwrap();
        writeln!(self.c, "{c}").unwrap();
    }

    /// Reads a number and prints it, then the rest of its line.
    fn echo(&mut self, ty: &str, name: &str) {
        let ir = format!("%r = call {ty} @get{name}() call void @put{name}({ty} %r) call void @rest()");
        self.add(&ir, &format!("put{name}(get{name}()); rest();"));
    }

    fn interpret(&self, input: &str) -> Result<String, String> {
        let text = format!("{IR_PRELUDE}{}define i32 @main() {{\n{}ret i32 0 }}", self.globals, self.ir);
        let (graph, mut output) = (load("test.ll", &text).unwrap(), Vec::new());
        crate::interp::run(&graph, &mut input.as_bytes(), &mut output, None).map_err(|error| error.message)?;
        Ok(String::from_utf8(output).unwrap())
    }

    /// Returns standard output and standard error.
    fn run_natively(&self, input: &str, compiler: &[&str], emulator: Option<&str>) -> [String; 2] {
        let (folder, runtime) = (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("runtime"));
        let [source, binary, given] = ["test.c", "test", "input"].map(|name| folder.path().join(name));
        fs::write(&source, format!("{C_PRELUDE}int main(void) {{\n{}}}", self.c)).unwrap();
        fs::write(&given, input).unwrap();
        let mut compile = Command::new(compiler[0]);
        compile
            .args(&compiler[1..])
            .arg("-I")
            .args([&runtime, &source, &runtime.join("sysy.c")])
            .arg("-o")
            .arg(&binary);
        assert!(compile.status().unwrap().success());
        let mut run = Command::new(emulator.map_or(binary.as_path(), Path::new));
        let done = run.args(emulator.map(|_| &binary)).stdin(File::open(given).unwrap()).output().unwrap();
        [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    }
}

const IR_PRELUDE: &str = "declare i32 @getint() declare i32 @getch() declare float @getfloat()
    declare i32 @getarray(ptr) declare i32 @getfarray(ptr) declare void @putint(i32) declare void @putch(i32)
    declare void @putfloat(float) declare void @putarray(i32, ptr) declare void @putfarray(i32, ptr)
    declare void @putstr(ptr) declare void @putf(ptr, ...) declare void @_sysy_starttime(i32)
    declare void @_sysy_stoptime(i32) declare i32 @printf(ptr, ...) declare i32 @puts(ptr) declare i32 @putchar(i32)
    @array = global [8 x i32] zeroinitializer
    define void @rest() { call void @putch(i32 124) br label %next
      next: %c = call i32 @getch() call void @putch(i32 %c) %more = icmp sgt i32 %c, 10
        br i1 %more, label %next, label %done
      done: ret void }";

const C_PRELUDE: &str = "#include <stdio.h>\n#include \"sysy.h\"
    #define D(bits) ((union { unsigned long long from; double to; }){ bits }).to
    int array[8];
    void rest(void) { int c; putch('|'); do putch(c = getch()); while (c > 10); }\n";

const INTS: [(&str, &str); 8] = [
    ("  \t\x0b\n+007x", "7|x"),
    ("-2147483648", "-2147483648|"),
    ("2147483648", "2147483647|"),
    ("-99999999999999999999999", "-2147483648|"),
    ("0x10", "0|x10"),
    ("1.5", "1|.5"),
    ("- 1", "0| 1"),
    ("x", "0|x"),
];

const FLOATS: [(&str, &str); 19] = [
    ("0.1 ", "0x1.99999ap-4| "),
    ("-0", "-0x0p+0|"),
    ("+.5E1f", "0x1.4p+2|f"),
    ("1.e-45", "0x1p-149|"),
    ("1e99999999999999999999", "inf|"),
    ("16777217.000000000000000001", "0x1.000002p+24|"),
    ("1.2.3", "0x1.333334p+0|.3"),
    ("0X.Ap-3", "0x1.4p-4|"),
    ("0x1e", "0x1.ep+4|"),
    ("0x1.000001p0", "0x1p+0|"),
    ("0x1.000003p0", "0x1.000004p+0|"),
    ("0x1.00000100000000000000001", "0x1.000002p+0|"),
    ("0x1.8p-150", "0x1p-149|"),
    ("0x1p-99999999999999999999", "0x0p+0|"),
    ("0x1.ffffffp127", "inf|"),
    ("-Infinity!", "-inf|!"),
    ("NaN ", "nan| "),
    ("-x", "0x0p+0|x"),
    ("e5", "0x0p+0|e5"),
];

#[rustfmt::skip]
const FORMATS: [(&str, &[Given], &str); 12] = [
    ("%d|%5d|%-5d|%05d|%+d|% d", &[Int(i32::MIN), Int(42), Int(42), Int(-42), Int(0), Int(1)], "-2147483648|   42|42   |-0042|+0| 1"),
    ("%.3d|%.0d|%08.3i", &[Int(-7), Int(0), Int(5)], "-007||     005"),
    ("%u|%#x|%#X|%#o|%#x", &[Int(-1), Int(255), Int(255), Int(8), Int(0)], "4294967295|0xff|0XFF|010|0"),
    ("%hhd|%hu|%lld", &[Int(255), Int(-1), Long(i64::MIN)], "-1|65535|-9223372036854775808"),
    ("%*d|%.*d", &[Int(-3), Int(1), Int(-1), Int(0)], "1  |0"),
    ("%c|%3c|%s|%-4.2s|100%%", &[Int(321), Int(66), Text("最大"), Text("abc")], "A|  B|最大|ab  |100%"),
    ("%f|%.0f|%.0f|%#.0lf", &[Double(-0.0), Double(0.5), Double(1.5), Double(3.0)], "-0.000000|0|2|3."),
    ("%e|%.1E", &[Double(12345.678), Double(1e-100)], "1.234568e+04|1.0E-100"),
    ("%g|%g|%g|%g|%#g", &[Double(1e5), Double(1e6), Double(1e-4), Double(1.5e-5), Double(1.0)], "100000|1e+06|0.0001|1.5e-05|1.00000"),
    ("%a|%.0a|%010.1A", &[Double(1.0), Double(1.5), Double(-0.1)], "0x1p+0|0x2p+0|-0X01.AP-4"),
    ("%a", &[Double(5e-324)], "0x0.0000000000001p-1022"),
    ("%05f|%+F", &[Double(f64::NEG_INFINITY), Double(f64::INFINITY)], " -inf|+INF"),
];

/// A program of all the cases above and more, its input, and its output.
fn edge_cases() -> (Program, String, String) {
    let (mut program, mut input, mut output) = (Program::default(), String::new(), String::new());
    for (ty, name, cases) in [("i32", "int", &INTS[..]), ("float", "float", &FLOATS[..])] {
        for (given, expected) in cases {
            program.echo(ty, name);
            writeln!(input, "{given}").and(writeln!(output, "{expected}")).unwrap();
        }
    }
    for (format, arguments, expected) in FORMATS {
        program.putf(format, arguments);
        writeln!(output, "{expected}").unwrap();
    }
    for name in ["array", "array", "farray"] {
        let ir = format!("%r = call i32 @get{name}(ptr @array) call void @put{name}(i32 %r, ptr @array)");
        program.add(&ir, &format!("put{name}(get{name}(array), array);"));
    }
    let (ir, c) = program.spell(Text("ab"));
    program.add(&format!("call void @putstr({ir})"), &format!("putstr({c});"));
    program.add(&format!("call i32 @puts({ir})"), &format!("puts({c});"));
    let count = format!("%r = call i32 (ptr, ...) @printf({ir}) call void @putint(i32 %r)");
    program.add(&count, &format!("putint(printf({c}));"));
    program.add("%r = call i32 @putchar(i32 321) call void @putint(i32 %r)", "putint(putchar(321));");
    program.add("call void @_sysy_starttime(i32 1) call void @_sysy_stoptime(i32 2)", "starttime(); stoptime();");
    program.add("%r = call i32 @getch() call void @putint(i32 %r)", "putint(getch());");
    (program, input + "3 1 -2 3 -1 2 0.5 0x3", output + "3: 1 -2 3\n-1:\n2: 0x1p-1 0x1.8p+1\nabab\nab2A65-1")
}

#[test]
fn edge_values_are_read_and_written_as_by_glibc() {
    let (program, input, output) = edge_cases();
    assert_eq!(program.interpret(&input), Ok(output));
}

#[test]
fn undefined_conversions_are_refused_by_name() {
    for (format, arguments, message) in [
        ("%1$d", &[Int(1)][..], "`%1$d` is not supported"),
        ("%-3y", &[Int(1)], "`%-3y` is not supported"),
        ("%d %d", &[Int(1)], "`%d` has no argument"),
        ("%d", &[Double(1.0)], "`%d` needs a 32-bit integer"),
        ("%lld", &[Int(1)], "`%lld` needs a 64-bit integer"),
        ("%f", &[Int(1)], "`%f` needs a double"),
        ("%99999999999d", &[Int(1)], "has a width or precision above"),
    ] {
        let mut program = Program::default();
        program.putf(format, arguments);
        let error = program.interpret("").unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}

/// The edge cases, and then each mix of flags, width and precision, give the same with the real thing.
fn check_against_runtime(compiler: &[&str], emulator: Option<&str>) {
    let (mut program, input, _) = edge_cases();
    let ints = [0, 1, -1, 4096, i32::MIN].map(Int);
    let doubles = [0.0, -2.5, 0.1, 99.95, 1.03125, 9.9999e-5, 123456789.0, 1e300, 1e-310, f64::NAN].map(Double);
    for flags in ["", "-", "+0", " #", "#0"] {
        for size in ["", "12", ".0", "12.1", ".20", ".1100"] {
            for (letters, values) in [("duoX", &ints[..]), ("fEga", &doubles[..])] {
                for letter in letters.chars() {
                    program.putf(&format!("%{flags}{size}{letter}|").repeat(values.len()), values);
                }
            }
        }
    }
    let ([expected, report], found) = (program.run_natively(&input, compiler, emulator), program.interpret(&input));
    let found = found.unwrap();
    found.lines().zip(expected.lines()).for_each(|(found, expected)| assert_eq!(found, expected));
    assert_eq!(found.len(), expected.len());
    assert!(report.starts_with("TOTAL: 0H-") && report.ends_with("us\n"), "{report}");
}

#[test]
#[cfg_attr(not(all(target_os = "linux", target_env = "gnu")), ignore = "needs glibc")]
fn the_runtime_agrees_on_the_host() {
    check_against_runtime(&["cc"], None);
}

#[test]
#[ignore = "needs qemu and an ARM C compiler"]
fn the_runtime_agrees_on_arm() {
    check_against_runtime(&["arm-linux-gnueabihf-gcc", "-static"], Some("qemu-arm"));
}
