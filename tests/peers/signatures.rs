//! Generated C signatures. phiscope compiles the callers and gcc the callees, then the other way round. Each side
//! compares every scalar that it receives with the one that was sent.

use std::fmt::Write;
use std::path::Path;

use fastrand::Rng;

use super::{PHISCOPE, list, run};

const SEEDS: u64 = 4;
const SIGNATURES_PER_FILE: usize = 60;

const FLOATS: [&str; 3] = ["float", "double", "long double"];
/// The types that stay as they are when passed to `...` come first.
const INTEGERS: [&str; 10] = [
    "int",
    "unsigned",
    "long long",
    "unsigned long long",
    "char *",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "_Bool",
];
const UNPROMOTED: usize = 5;
const VECTORS: &str = "typedef float v2f __attribute__((vector_size(8)));
typedef short v4s __attribute__((vector_size(8)));
typedef int v4i __attribute__((vector_size(16)));
typedef float v4f __attribute__((vector_size(16)));\n";

#[test]
#[ignore = "needs clang-14, clang-19, arm-linux-gnueabihf-gcc and qemu-arm"]
fn generated_signatures_agree_with_gcc_through_clangs_ir() {
    for (seed, clang) in (0..SEEDS).zip(["clang-19 -O0", "clang-19 -O2", "clang-14 -O1", "clang-14 -O0"].iter().cycle())
    {
        let (clang, level) = clang.split_once(' ').unwrap();
        check(Program::generate(seed, true), |folder, name| {
            run(folder, clang, &format!("--target=armv7a-linux-gnueabihf {level} -w -S -emit-llvm {name}.c"));
            format!("{name}.ll")
        });
    }
}

#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc and qemu-arm"]
fn generated_signatures_agree_with_gcc_through_our_front_end() {
    (SEEDS..SEEDS + 2).for_each(|seed| check(Program::generate(seed, false), |_, name| format!("{name}.c")));
}

/// `input_for` names the file that phiscope gets in place of a C file.
fn check(program: Program, input_for: impl Fn(&Path, &str) -> String) {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    for (name, text) in [("callers", &program.callers), ("callees", &program.callees)] {
        std::fs::write(folder.join(format!("{name}.c")), format!("{}{text}", program.header)).unwrap();
        run(folder, "arm-linux-gnueabihf-gcc", &format!("-O1 -w -Wno-psabi -fPIE -c {name}.c"));
    }
    for (ours, theirs) in [("callers", "callees"), ("callees", "callers")] {
        let input = input_for(folder, ours);
        for (level, linking) in [("-O0", "-static"), ("-O2", "-pie")] {
            run(folder, PHISCOPE, &format!("compile {input} --verify-each {level} -o ours.s"));
            run(folder, "arm-linux-gnueabihf-gcc", &format!("{linking} ours.s {theirs}.o -o program"));
            let output = run(folder, "timeout", "60 qemu-arm -L /usr/arm-linux-gnueabihf program");
            let context = format!("seed {}, our {ours} at {level}, with\n{}", program.seed, program.header);
            assert_eq!(output, format!("{} agree\n", program.comparisons), "{context}");
        }
    }
}

/// A C type, and the way to each scalar in it.
#[derive(Clone)]
struct Shape {
    name: String,
    scalars: Vec<(String, &'static str)>,
}

impl Shape {
    fn scalar(name: &'static str) -> Shape {
        Shape { name: name.to_owned(), scalars: vec![(String::new(), name)] }
    }
}

struct Program {
    seed: u64,
    rng: Rng,
    has_vectors: bool,
    types: usize,
    comparisons: usize,
    header: String,
    callers: String,
    callees: String,
}

impl Program {
    fn generate(seed: u64, has_vectors: bool) -> Program {
        let header = "#include <stdarg.h>\nint printf(const char *, ...);\nextern int agreed;\nextern char bytes[256];\n\
            #define SAME(x, y) ((x) == (y) ? agreed++ : printf(\"%s: %s differs\\n\", __func__, #x))\n";
        let mut program = Program {
            seed,
            rng: Rng::with_seed(seed),
            has_vectors,
            types: 0,
            comparisons: 0,
            header: header.to_owned() + if has_vectors { VECTORS } else { "" },
            callers: "int agreed;\nchar bytes[256];\n".to_owned(),
            callees: String::new(),
        };
        (0..SIGNATURES_PER_FILE).for_each(|number| program.signature(number).unwrap());
        let calls = list(0..SIGNATURES_PER_FILE, |number| format!("call{number}()"));
        writeln!(program.callers, "int main(void) {{ {calls}; printf(\"%d agree\\n\", agreed); }}").unwrap();
        program
    }

    fn signature(&mut self, number: usize) -> std::fmt::Result {
        // Some signatures lean to floats, to use up the VFP while core registers are still free.
        let floatiness = [10, 50, 90][number % 3];
        let count = if self.rng.u8(..8) == 0 { self.rng.usize(12..30) } else { self.rng.usize(1..9) };
        let named = if number % 4 == 3 { self.rng.usize(1..=count.min(4)) } else { count + 1 };
        let shapes: Vec<Shape> = (0..count).map(|index| self.shape(floatiness, index + 1 >= named)).collect();
        let result = (self.rng.u8(..10) > 0).then(|| self.shape(floatiness, false));
        let result_type = result.as_ref().map_or("void", |it| &it.name).to_owned();

        let params = list(shapes.iter().enumerate().take(named), |(index, it)| format!("{} a{index}", it.name));
        let prototype = format!("{result_type} f{number}({params}{})", if named <= count { ", ..." } else { "" });
        writeln!(self.header, "{prototype};")?;
        let (mut caller, mut callee) = (format!("void call{number}(void) {{\n"), format!("{prototype} {{\n"));
        if named <= count {
            writeln!(callee, "va_list first, rest; va_start(first, a{}); va_copy(rest, first);", named - 1)?;
        }
        for (index, shape) in shapes.iter().enumerate() {
            if index >= named {
                writeln!(callee, "{0} a{index} = va_arg(rest, {0});", shape.name)?;
            }
            self.send(shape, &format!("a{index}"), &mut caller, &mut callee)?;
        }
        if named <= count {
            writeln!(callee, "va_end(rest); va_end(first);")?;
        }
        let target = if self.rng.u8(..4) == 0 { "pointer".to_owned() } else { format!("f{number}") };
        writeln!(caller, "{} = f{number};", prototype.replace(&format!(" f{number}("), " (*volatile pointer)("))?;
        let call = format!("{target}({})", list(0..count, |index| format!("a{index}")));
        match result {
            Some(result) => {
                writeln!(caller, "{result_type} r = {call};")?;
                self.send(&result, "r", &mut callee, &mut caller)?;
                writeln!(callee, "return r;")?;
            }
            None => writeln!(caller, "{call};")?,
        }
        writeln!(self.callers, "{caller}}}")?;
        writeln!(self.callees, "{callee}}}")
    }

    /// `sender` declares and fills `variable`, and `receiver` checks it.
    fn send(&mut self, shape: &Shape, variable: &str, sender: &mut String, receiver: &mut String) -> std::fmt::Result {
        writeln!(sender, "{} {variable};", shape.name)?;
        for (path, ty) in &shape.scalars {
            let value = match *ty {
                "_Bool" => self.rng.u8(..2).to_string(),
                "char *" => format!("(bytes + {})", self.rng.u8(..)),
                _ if FLOATS.contains(ty) => format!("{:?}", self.rng.f64() * 2e3 - 1e3),
                _ => format!("{}ull", self.rng.u64(..)),
            };
            writeln!(sender, "{variable}{path} = ({ty}){value};")?;
            writeln!(receiver, "SAME({variable}{path}, ({ty}){value});")?;
            self.comparisons += 1;
        }
        Ok(())
    }

    fn shape(&mut self, floatiness: u8, is_promoted: bool) -> Shape {
        let is_float = self.rng.u8(..100) < floatiness;
        match (self.rng.u8(..10), is_float) {
            (0..5, true) => Shape::scalar(FLOATS[self.rng.usize(usize::from(is_promoted)..FLOATS.len())]),
            (0..5, false) => {
                Shape::scalar(INTEGERS[self.rng.usize(..if is_promoted { UNPROMOTED } else { INTEGERS.len() })])
            }
            (5, true) if self.has_vectors => self.vector(),
            (_, true) => self.homogeneous(),
            (_, false) => self.mixed(2),
        }
    }

    fn vector(&mut self) -> Shape {
        let (name, lanes, lane) =
            [("v2f", 2, "float"), ("v4s", 4, "short"), ("v4i", 4, "int"), ("v4f", 4, "float")][self.rng.usize(..4)];
        Shape { name: name.to_owned(), scalars: (0..lanes).map(|index| (format!("[{index}]"), lane)).collect() }
    }

    /// With five members or more it is an ordinary struct after all.
    fn homogeneous(&mut self) -> Shape {
        let is_vector = self.has_vectors && self.rng.u8(..4) == 0;
        let base = if is_vector { self.vector() } else { Shape::scalar(FLOATS[self.rng.usize(..2)]) };
        let fields = (0..self.rng.usize(1..4)).map(|_| (base.clone(), self.rng.usize(..3))).collect();
        let kind = if self.rng.u8(..6) == 0 { "union" } else { "struct" };
        self.compound(kind, fields)
    }

    fn mixed(&mut self, depth: usize) -> Shape {
        let field = |program: &mut Program| match program.rng.u8(..12) {
            0 if depth > 0 => (program.mixed(depth - 1), 0),
            1 => (program.homogeneous(), 0),
            2 => (Shape::scalar(FLOATS[program.rng.usize(..2)]), 0),
            3 => (Shape::scalar(["char", "int", "long long"][program.rng.usize(..3)]), program.rng.usize(9..24)),
            4 if depth == 2 => (Shape::scalar("char"), program.rng.usize(60..75)),
            _ => (Shape::scalar(INTEGERS[program.rng.usize(..INTEGERS.len())]), program.rng.usize(..4) / 2 * 3),
        };
        let fields = (0..self.rng.usize(1..4)).map(|_| field(self)).collect();
        let kind = ["union", "struct __attribute__((packed))", "struct"][self.rng.usize(..8).min(2)];
        self.compound(kind, fields)
    }

    /// Each field has a shape and, unless that is 0, an array length. Only one field of a union gets a value.
    fn compound(&mut self, kind: &str, fields: Vec<(Shape, usize)>) -> Shape {
        self.types += 1;
        let (name, chosen) = (format!("T{}", self.types), self.rng.usize(..fields.len()));
        let (mut body, mut scalars) = (String::new(), Vec::new());
        for (index, (shape, length)) in fields.into_iter().enumerate() {
            let subscript = |at: usize| if length == 0 { String::new() } else { format!("[{at}]") };
            body += &format!(" {} m{index}{};", shape.name, subscript(length));
            // The ends of a long array are enough to show where it lies.
            let elements = (0..length.max(1)).filter(|&at| at < 5 || at + 3 > length);
            for at in elements.filter(|_| kind != "union" || index == chosen) {
                scalars
                    .extend(shape.scalars.iter().map(|(path, ty)| (format!(".m{index}{}{path}", subscript(at)), *ty)));
            }
        }
        writeln!(self.header, "typedef {kind} {{{body} }} {name};").unwrap();
        Shape { name, scalars }
    }
}
