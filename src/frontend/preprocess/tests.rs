use std::fs;
use std::path::Path;
use std::process::Command;

use super::preprocess;
use crate::frontend::lexer::{self, Texts, Token};
use crate::source::{Diagnostic, Input, MacroFlag, Preprocessing, Source};

/// Each input, and the tokens that it must give. The first five are the examples of C11 6.10.3.
const EXPANSIONS: &[(&str, &str)] = &[
    (
        r#"#define x 3
        #define f(a) f(x * (a))
        #undef x
        #define x 2
        #define g f
        #define z z[0]
        #define h g(~
        #define m(a) a(w)
        #define w 0,1
        #define t(a) a
        #define p() int
        #define q(x) x
        #define r(x,y) x ## y
        #define str(x) # x
        f(y+1) + f(f(z)) % t(t(g)(0) + t)(1);
        g(x+(3,4)-w) | h 5) & m
        (f)^m(m);
        p() i[q()] = { q(1), r(2,3), r(4,), r(,5), r(,) };
        char c[2][6] = { str(hello), str() };"#,
        r#"f(2 * (y+1)) + f(2 * (f(2 * (z[0])))) % f(2 * (0)) + t(1);
        f(2 * (2+(3,4)-0,1)) | f(2 * (~ 5)) & f(2 * (0,1))^m(0,1);
        int i[] = { 1, 23, 4, 5, }; char c[2][6] = { "hello", "" };"#,
    ),
    (
        r#"#define str(s) # s
        #define xstr(s) str(s)
        #define debug(s, t) printf("x" # s "= %d, x" # t "= %s", \
            x ## s, x ## t)
        #define INCFILE(n) vers ## n
        #define glue(a, b) a ## b
        #define xglue(a, b) glue(a, b)
        #define HIGHLOW "hello"
        #define LOW LOW ", world"
        debug(1, 2);
        fputs(str(strncmp("abc\0d", "abc", '\4') // this goes away
            == 0) str(: @\n), s);
        xstr(INCFILE(2).h) glue(HIGH, LOW); xglue(HIGH, LOW)"#,
        r#"printf("x" "1" "= %d, x" "2" "= %s", x1, x2);
        fputs("strncmp(\"abc\\0d\", \"abc\", '\\4') == 0" ": @\n", s); "vers2.h" "hello"; "hello" ", world""#,
    ),
    (
        "#define t(x,y,z) x ## y ## z\nt(1,2,3), t(,4,5), t(6,,7), t(8,9,), t(10,,), t(,11,), t(,,12), t(,,)",
        "123, 45, 67, 89, 10, 11, 12,",
    ),
    (
        r#"#define debug(...) fprintf(stderr, __VA_ARGS__)
        #define showlist(...) puts(#__VA_ARGS__)
        #define report(test, ...) ((test)?puts(#test): printf(__VA_ARGS__))
        debug("X = %d\n", x); showlist(The first, second, and third items.); report(x>y, "x is %d", x);"#,
        r#"fprintf(stderr, "X = %d\n", x); puts("The first, second, and third items.");
        ((x>y)?puts("x>y"): printf("x is %d", x));"#,
    ),
    (
        "#define hash_hash # ## #\n#define mkstr(a) # a\n#define in_between(a) mkstr(a)
        #define join(c, d) in_between(c hash_hash d)\njoin(x, y)",
        r#""x ## y""#,
    ),
    ("#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2*9*g"),
    ("#define a b\n#define b a\n#define id(x) x\na b id(id(a)) id(id)(1) id", "a b a id(1) id"),
    ("#define E\n#define D(f) f E\n#define A() 1\n#define X(x) x\nD(A)() X(D(A)())", "A() 1"),
    (
        "#define E\n#define S(x) #x\n#define X(x) S(x)\n#define P(a) [ a]\nX(a E+b E) X(P()) X(-P(1))",
        r#""a +b" "[ ]" "-[ 1]""#,
    ),
    ("#define F(a, ...) f(a __VA_OPT__(,) __VA_ARGS__)\n#define E\nF(1) F(1, 2, 3) F(1, E)", "f(1) f(1, 2, 3) f(1)"),
    (
        "#define H(X, ...) __VA_OPT__(a X ## X) ## b #__VA_OPT__(X##X X##X)\nH(, 1) H(c, 1) H(c)",
        r#"a b "" a ccb "cc cc" b """#,
    ),
    ("#define P(f, ...) p(f, ## __VA_ARGS__)\n#define N 7\nP(1) P(1,) P(1, N, 3)", "p(1) p(1,) p(1, 7, 3)"),
    ("#define P(f, rest...) p(f, ##rest)\n#define Q(...) q(0, ##__VA_ARGS__)\nP(1) P(1, 2) Q()", "p(1) p(1, 2) q(0)"),
    ("#define C(a, b) a ## b\nC(L, \"w\") C(1e, +) C(<, <=) C(., 5) C(u8, \"x\")", "L\"w\" 1e+ <<= .5 u8\"x\""),
    ("%:define C(a, b) a %:%: b %:a\nC(x, y) <: :> <% %>", "xy \"x\" [ ] { }"),
    ("#define f(x) [x]\nf(\n#ifdef f\n1\n#else\n2\n#endif\n)", "[1]"),
    ("#define E\n#\n/* a\n */ # define /* b\n */ N 1\nN", "1"),
    ("#if 0\ndon't @ \"\n#if (\n#bad\n#else\n#endif\n#elif 1\na\n#elif 1/0\nb\n#else\nc\n#endif", "a"),
    ("#define L __LINE__\n__LINE__ L\n#line 70 \"b.c\"\n\nL __FILE__ __COUNTER__ __COUNTER__", "2 2 71 \"b.c\" 0 1"),
    ("#define T(x) x x\nT(__COUNTER__) __STDC__ __SIZEOF_POINTER__ linux", "0 0 1 4 linux"),
    (
        "#define A 1\n#pragma push_macro(\"A\")\n#undef A\nA\n#define A 2\nA\n#pragma pop_macro(\"A\")\nA
        #pragma pop_macro(\"A\")\n#pragma unknown\nA",
        "A 2 1 1",
    ),
];

const TRUE_CONDITIONS: &[&str] = &[
    "1 + 2 * 3 == 7 && 7 / -2 == -3 && 7 % -2 == 1 && 8 - 2 - 1 == 5 && (1 | 2 ^ 3 & 4) == 3",
    "-1 < 0 && -1 > 0u && 0xffffffff > 0 && 0xffffffffffffffff == -1 && 18446744073709551615u / 2 > 0",
    "1 << 40 == 1099511627776 && -8 >> 1 == -4 && -8 >> 1u < 0 && ~0u >> 63 == 1 && !(0u) - 2 < 0",
    "(1 ? -1 : 0u) > 0 && (0 ? 1 / 0 : 1 ? 2 : 3) == 2 && (1 || 1 / 0) && !(0 && 1 % 0)",
    r"'a' == 97 && '\n' == 10 && '\377' == 255 && '\x41' == 'A' && L'\0' - 1 > 0 && '\'' == 39",
    "'ab' == 0x6162 && __has_builtin(__builtin_clz) && __has_attribute(pure) && !__has_attribute(nonsense)",
    "unknown == 0 && defined __arm__ && !defined(unknown) && defined __has_include && 010 == 8 && 0b11L == 3",
    "__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ && __INT_MAX__ == 2147483647 && __CHAR_UNSIGNED__",
    "__has_include(<stdio.h>) && !__has_include(\"no//such.h\") && __has_attribute(__packed__) && !__has_builtin(x)",
];

fn with_tokens<T>(source: &Source, look: impl Fn(&Token) -> T) -> Result<Vec<T>, Diagnostic> {
    Ok(preprocess(source, &Texts::new())?.0.iter().map(look).collect())
}

#[track_caller]
fn check(source: &Source, expected: &str) {
    let found = with_tokens(source, |token| token.text.to_owned());
    let found = found.unwrap_or_else(|error| panic!("{}", error.render(Some(source))));
    let (expected, texts) = (Source::from_text("expected.c", expected), Texts::new());
    let expected = lexer::lexemes(&expected, &texts).unwrap();
    let expected: Vec<&str> = expected.iter().map(|it| it.token(source, None).unwrap().text).collect();
    assert_eq!(found, expected, "{}", source.text);
}

fn cases() -> impl Iterator<Item = (String, &'static str)> {
    let conditions = TRUE_CONDITIONS.iter().map(|condition| (format!("#if {condition}\nyes\n#endif"), "yes"));
    EXPANSIONS.iter().map(|&(text, expected)| (text.to_owned(), expected)).chain(conditions)
}

#[test]
fn expands() {
    cases().for_each(|(text, expected)| check(&Source::from_text("a.c", &text), expected));
}

#[test]
#[ignore = "needs arm-linux-gnueabihf-gcc"]
fn agrees_with_gcc() {
    let folder = tempfile::tempdir().unwrap();
    let flags = ["-E", "-P", "-std=gnu11", "-Ulinux", "a.c"];
    for (text, _) in cases() {
        fs::write(folder.path().join("a.c"), &text).unwrap();
        let output = Command::new("arm-linux-gnueabihf-gcc").args(flags).current_dir(&folder).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        check(&Source::from_text("a.c", &text), &String::from_utf8(output.stdout).unwrap().replace("#pragma", "//"));
    }
}

#[test]
fn spans_lead_to_what_the_user_wrote() {
    let source = Source::from_text("a.c", "#define N 9\n#define ADD(a) a + N\n#define F(a) ADD(a)\nF(x N) y");
    let places = with_tokens(&source, |token| format!("{} at {}", token.text, source.slice(token.span))).unwrap();
    assert_eq!(places, ["x at x", "9 at N", "+ at F(x N)", "9 at F(x N)", "y at y"]);

    let header = source.attach_built_in("<a.h>", b"int a;").unwrap().span();
    let other = source.attach_built_in("<b.h>", b"int b;").unwrap().span();
    let (first, last) = (source.line_span(1), source.line_span(4));
    assert_eq!([first.to(header), header.to(last), header.to(other)], [first, last, header]);
    assert_eq!([last.to(first), source.span().to(first)], [source.span(); 2]);
}

#[test]
fn tokens_carry_the_packing() {
    let text = "a\n#pragma pack(2)\nb\n#pragma pack(push, outer, 1)\nc _Pragma(\"pack(push, 4)\") d
                #pragma pack(pop, outer)\ne\n#define P(x) _Pragma(#x)\nP(pack()) f";
    let packs = with_tokens(&Source::from_text("a.c", text), |token| token.pack.unwrap_or(0));
    assert_eq!(packs.unwrap(), [0, 2, 1, 4, 2, 0]);
}

#[test]
fn notices() {
    let source = Source::from_text("a.c", "#define A(x) x\n#define A(x)  x\n#define A 2\n#warning it's  late");
    let messages: Vec<String> =
        preprocess(&source, &Texts::new()).unwrap().1.into_iter().map(|it| it.message).collect();
    assert_eq!(messages, ["`A` is redefined with another meaning", "#warning it's  late"]);
    for text in ["#define __attribute__(x)", "#ifdef __GNUC__\n#define P __attribute__((packed))\n#endif"] {
        let source = Source::from_text("a.c", text);
        assert!(preprocess(&source, &Texts::new()).unwrap().1[0].message.contains("`packed`"));
    }
}

#[test]
fn errors_have_their_places() {
    for (marked, message) in [
        ("«#error no  way»", "#error no way"),
        ("«#defien» A", "no directive `#defien`"),
        ("«#if» 1\n#if 0\n#endif", "never closed"),
        ("#if 1\n#else\n«#elif» 1\n#endif", "follows `#else`"),
        ("«#endif»", "has no `#if`"),
        ("«#if»\n#endif", "expected a value"),
        ("#if 1 «/» 0\n#endif", "divides by zero"),
        ("#if «1.5»\n#endif", "not an integer"),
        ("#if 1 «2»\n#endif", "expected an operator"),
        ("#if «sizeof»(int)\n#endif", "not a macro"),
        ("#if defined(«A»\n#endif", "expected `)`"),
        ("#define «1» 2", "a macro's name"),
        ("#define F(a, «a»)", "two parameters"),
        ("#define F(«a»", "expected `,` or `)`"),
        ("#define F(a) «#»b", "parameters"),
        ("#define F(a) a «##»", "each side"),
        ("#define F(...) «__VA_OPT__»(a", "parentheses"),
        ("#define F(a) a\n«F(1, 2)»", "takes 1 argument, not 2"),
        ("#define F(a) a\n«F»(1", "never closed"),
        ("#define F(a) a ## +\n«F(x)»", "does not give one token"),
        ("#define F(a) #a\n«F(\\)»", "not a valid string"),
        ("#define A «@»\nA", "stray `@`"),
        ("a «#» b", "stray `#`"),
        ("#include «<no/such.h>»", "cannot find"),
        ("#include «stdio».h", "expected"),
        ("#pragma «pack»(3)", "not understood"),
        ("#line «x»", "a line number"),
    ] {
        let source = Source::from_text("a.c", &marked.replace(['«', '»'], ""));
        let error = with_tokens(&source, |_| ()).expect_err(marked);
        let mut found = source.text.clone();
        found.insert(error.span.end as usize, '»');
        found.insert(error.span.start as usize, '«');
        assert!(found == marked && error.message.contains(message), "{found}: {}", error.message);
    }
}

#[test]
fn refuses_what_would_never_end() {
    let doubling: String = (0..60).map(|level| format!("#define A{level} A{0} A{0}\n", level + 1)).collect();
    let nested = |open: &str, depth| format!("{}x{}", open.repeat(depth), ")".repeat(depth));
    let chain: String = (0..2000).map(|level| format!("#define A{level} F(A{})\n", level + 1)).collect();
    for (text, message) in [
        (format!("{doubling}#define A60\nA0"), "expand to more than"),
        (format!("#define C(a) a ## a\n#define F(a) C(a)\n{}", nested("F(", 60)), "expand to more than"),
        (format!("#define F(a) a\n{chain}A0"), "nested more than"),
        (format!("#if {}\n#endif", nested("(", 2000)), "nested more than"),
        (format!("#if {}\n#endif", nested("__has_include(", 1100)), "more than"),
        ("#include __FILE__".to_owned(), "nested more than"),
    ] {
        let error = crate::testing::load("a.c", &text).err().unwrap();
        assert!(error.contains(message), "{error}");
    }
}

/// Writes `files` into `folder`, and reads the first with `-I one -I two -D N=5 -D M -U M`.
fn project(folder: &Path, files: &[(&str, &str)]) -> Source {
    for (name, text) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
    let macros = vec![MacroFlag::Define("N=5".into()), MacroFlag::Define("M".into()), MacroFlag::Undefine("M".into())];
    let preprocessing = Preprocessing { include_folders: vec![folder.join("one"), folder.join("two")], macros };
    Input { path: folder.join(files[0].0), language: None, encoding: encoding_rs::UTF_8, preprocessing, foreign: None }
        .read()
        .unwrap()
}

#[test]
fn finds_headers() {
    let main = "#include \"a.h\"\n#include <a.h>\n#define H <sub/b.h>\n#include H\n#include \"two/sub/../sub/b.h\"
                #include <iso646.h>\n#include \"sylib.h\"\n#include \"sysy.h\"\n#include \"lib/sysy.h\"\nN M and";
    let files = [
        ("main.c", main),
        ("a.h", "\u{feff}beside\r\n__LINE__"),
        ("one/a.h", "first\n#include_next <a.h>"),
        ("two/a.h", "second"),
        ("two/sub/b.h", "#pragma once\n#include \"c.h\""),
        ("two/sub/c.h", "inner"),
        ("sylib.h", "#include <sys/time.h>\nvoid _sysy_starttime(int);"),
        ("sysy.h", "mine"),
    ];
    let folder = tempfile::tempdir().unwrap();
    check(&project(folder.path(), &files), "beside 2 first second inner mine 5 M &&");
}

#[test]
fn refuses_bad_headers() {
    let folder = tempfile::tempdir().unwrap();
    fs::File::create(folder.path().join("huge.h")).unwrap().set_len(1 << 30).unwrap();
    for (header, message) in [
        ("#include \"one\"", "it is a folder"),
        ("#include \"huge.h\"", "over the limit"),
        ("\0", "binary file"),
        ("#include <none.h>", "stdio.h"),
        ("\n#if 1", "a.h:2:1"),
        ("#error", "main.c:1"),
    ] {
        let source =
            project(folder.path(), &[("main.c", "#include \"a.h\"\n#endif"), ("a.h", header), ("one/b.h", "")]);
        let error = with_tokens(&source, |_| ()).unwrap_err().render(Some(&source));
        assert!(error.contains(message), "{error}");
    }
}
