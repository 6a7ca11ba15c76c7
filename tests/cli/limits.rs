//! Input just past each limit that the manual states is refused, with the manual's number.
//!
//! The page's limits are in `export`, and those that need millions of tokens are with the preprocessor's tests.

use std::fs::{self, File};

use crate::{GCD, phiscope, saved};

const COMPILE: &[&str] = &["compile", "-O0"];
const SETTINGS: &[&str] = &["debug", GCD, "--batch", "--settings"];
const SCRIPT: &[&str] = &["debug", GCD, "--batch", "--script"];
const LESSON: &[&str] = &["learn", "--worksheet"];

#[track_caller]
fn check_manual(page: &str, words: &str) {
    assert!(fs::read_to_string(format!("docs/{page}.md")).unwrap().contains(words), "{page}.md lacks `{words}`");
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

#[test]
fn a_file_of_one_byte_too_many_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    // What follows `start` is a hole, which takes no room on the disk.
    let sized = |name: &str, start: &str, most: u64| {
        let path = saved(&folder, name, start);
        File::options().write(true).open(&path).unwrap().set_len(most + 1).unwrap();
        path
    };
    let (huge, small) = (&sized("huge.c", "", 256 << 20), &sized("small", "", 1 << 20));
    let includer = &saved(&folder, "a.c", "#include \"huge.c\"");
    let module = &sized("huge.ll", &"define void @f() {\n  ret void\n}\n".repeat(10_000), 256 << 20);
    let banner = "; *** IR Dump After A on f ***\n";
    let (log, lesson) = (&sized("a.log", banner, (64 << 20) + banner.len() as u64), &sized("a.md", "", 256 << 10));
    let cases: [(&str, &str, &[&str], &str, &str); 10] = [
        ("command-line", "A file may have 256 MiB", COMPILE, huge, "256 MiB"),
        ("command-line", "`--input` may have 256 MiB", &["bisect", GCD, "--input"], huge, "256 MiB"),
        ("command-line", "`--input` may have 256 MiB", &["compare", GCD, GCD, "--input"], huge, "256 MiB"),
        ("preprocessor", "together have 256 MiB", COMPILE, includer, "256 MiB"),
        ("dumps", "a file in a folder | 256 MiB", &["trace", "--dumps", module], module, "256 MiB"),
        ("dumps", "A line | 64 MiB", &["trace", "--dumps"], log, "64 MiB"),
        ("lessons", "and 256 KiB", LESSON, lesson, "256 KiB"),
        ("settings", "may have 1 MiB", SETTINGS, small, "1 MiB"),
        ("settings", "a theme may have 1 MiB", &["debug", GCD, "--batch", "--theme"], small, "1 MiB"),
        ("command-line", "A file may have 256 MiB", SCRIPT, huge, "256 MiB"),
    ];
    for (page, words, command, file, limit) in cases {
        check_manual(page, words);
        phiscope(&[command, &[file]].concat()).fails(2, &[&format!("over the limit of {limit}")]);
    }

    check_manual("llvm-input", "debug locations name | 64 MiB");
    sized("large.c", "", 64 << 20);
    let ir = "define void @f() !dbg !1 {\n  ret void, !dbg !2\n}\n!0 = !DIFile(filename: \"large.c\", directory: \".\")\n\
              !1 = distinct !DISubprogram(name: \"f\", file: !0, line: 1)\n!2 = !DILocation(line: 1, scope: !1)";
    phiscope(&["compile", &saved(&folder, "a.ll", ir)]).fails(0, &["large.c, which is over the limit of 64 MiB"]);
}

/// The manual's page and words, the command, the file's name, the limit, and a file that has so many.
type Count = (&'static str, &'static str, &'static [&'static str], &'static str, usize, fn(usize) -> String);

#[test]
fn a_count_may_reach_its_limit_but_not_pass_it() {
    fn keys(count: usize) -> String {
        ('一'..).take(count).fold("[keys]\n".to_owned(), |text, key| text + &format!("'{key}' = 'up'\n"))
    }
    fn structs(count: usize) -> String {
        let outer = |text: String, depth: usize| text + &format!("struct s{} {{ struct s{depth} a; }};", depth + 1);
        (1..count).fold("struct s1 { int a; };".to_owned(), outer)
    }
    fn includes(depth: usize) -> String {
        format!("#if __COUNTER__ < {depth}\n#include __FILE__\n#endif\nint a;")
    }
    fn loads(bytes: usize) -> String {
        let body = format!("%v = load [{bytes} x i8], ptr @g\n store [{bytes} x i8] %v, ptr @g\n ret i32 0");
        format!("@g = global [{bytes} x i8] zeroinitializer\ndefine i32 @main() {{\n{body}\n}}")
    }
    let cases: [Count; 12] = [
        ("command-line", "up to 100,000", SCRIPT, "a.phi", 100_000, |count| "#\n".repeat(count)),
        ("settings", "a table 500 keys", SETTINGS, "a.toml", 500, keys),
        ("lessons", "200 pages", LESSON, "a.md", 200, |count| {
            format!("# T\n{}", "## P\n```phiscope\nsample gcd.c\npasses dce\n```\n".repeat(count))
        }),
        ("preprocessor", "`#include` | 200 deep", COMPILE, "a.c", 200, includes),
        ("preprocessor", "within arguments; parentheses in `#if` | 1,000", COMPILE, "a.c", 1000, |depth| {
            format!("#define F(a) a\nint a = {};", nested("F(", "1", ")", depth))
        }),
        ("preprocessor", "parentheses in `#if` | 1,000", COMPILE, "a.c", 1000, |depth| {
            format!("#if {}\nint a;\n#endif", nested("(", "1", ")", depth))
        }),
        ("source-input", "One object | 2 GiB − 1", COMPILE, "a.c", (1 << 31) - 1, |size| format!("char a[{size}];")),
        ("source-input", "within structs | 256", COMPILE, "a.c", 256, |count| format!("int {}a;", "*".repeat(count))),
        ("source-input", "within structs | 256", COMPILE, "a.c", 256, structs),
        ("llvm-input", "types and constants | 128", COMPILE, "a.ll", 128, |depth| {
            format!("@a = external global {}", nested("[1 x ", "i8", "]", depth - 1))
        }),
        ("llvm-input", "Elements of a vector | 1,024", COMPILE, "a.ll", 1024, |count| {
            format!("define void @f() {{\n  %a = alloca <{count} x i8>\n  ret void\n}}")
        }),
        ("running", "1,024 scalars", &["run", "-O0"], "a.ll", 1024, loads),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (page, words, command, name, limit, text) in cases {
        check_manual(page, words);
        let outcome = |count| phiscope(&[command, &[&saved(&folder, name, text(count))]].concat());
        let (within, past) = (outcome(limit), outcome(limit + 1));
        assert_eq!((within.status, &*within.errors), (0, ""), "{words}");
        let message = past.errors.lines().next().unwrap_or_default();
        assert!(past.status != 0 && message.contains(&format!(" {limit} ")), "{words}: {}", past.errors);
    }
}

/// Input that only reaches these takes long to compile.
#[test]
fn what_is_past_a_larger_limit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    saved(&folder, "empty.h", "\n");
    let function = |body: &str| format!("declare void @g(ptr)\ndefine void @f(ptr %p) {{\n{body}\nret void\n}}");
    let (deep, many) = (nested("{", "", "}", 10_001), "#include \"empty.h\"\n".repeat(100_001));
    let aggregate = function("%v = load [4097 x i8], ptr %p\nstore [4097 x i8] %v, ptr %p");
    let cases = [
        ("source-input", "10,000 levels", "a.c", format!("void f() {deep}"), "10000 levels"),
        ("source-input", "4,194,304", "a.c", "char a[] = {[0 ... 4194304] = 1};".to_owned(), "4194304 values"),
        ("preprocessor", "Inclusions | 100,000", "a.c", many, "100000 times"),
        ("llvm-input", "Under 2 GiB", "a.ll", "@a = external global [2147483648 x i8]".to_owned(), "2 GiB"),
        ("abi", "4,096 fields", "a.ll", aggregate, "4096 members"),
        ("abi", "1 GiB in one call", "a.ll", function("call void @g(ptr byval([1073741825 x i8]) %p)"), "1 GiB"),
        ("abi", "frame | Under 2 GiB", "a.c", "void f() { int a[1 << 28], b[1 << 28]; *a = *b; }".to_owned(), "2 GiB"),
    ];
    for (page, words, name, text, limit) in cases {
        check_manual(page, words);
        phiscope(&["compile", "-O0", &saved(&folder, name, text)]).fails(2, &[limit]);
    }
}
