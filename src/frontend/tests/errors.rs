use std::path::Path;

use super::{lower, program};
use crate::source::{Language, Source};

/// Each case is a program with `«»` around the place of its one error, and words from the message.
#[track_caller]
fn check(name: &str, cases: &[(&str, &str)]) {
    for (marked, words) in cases {
        let marked = program(marked);
        let source = Source::from_text(name, &marked.replace(['«', '»'], ""));
        let errors = lower(&source).err().unwrap_or_default();
        let [error] = &errors[..] else { panic!("{marked}: {errors:?}") };
        let mut found = source.text.clone();
        found.insert(error.span.end as usize, '»');
        found.insert(error.span.start as usize, '«');
        assert_eq!(found, marked, "{}", error.message);
        assert!(error.message.contains(words), "{marked}: {}", error.message);
    }
}

#[test]
fn tokens() {
    check(
        "a.sy",
        &[
            ("«/*» open", "never closed"),
            ("putstr(«\"»open);\n", "not closed"),
            ("return 0«；»", "U+FF1B"),
            ("return «09»;", "octal"),
            ("return «12ab»;", "not a valid number"),
            ("return «0x1.8»;", "not a valid number"),
            ("return «4294967296»;", "32 bits"),
            ("return «''»;", "empty"),
            (r#"putstr(«"\x100"»);"#, "not a byte"),
            (r#"putstr(«"\q"»);"#, "`\\q`"),
        ],
    );
}

#[test]
fn syntax() {
    check(
        "a.sy",
        &[
            ("int a = «1»\n a = 2;", "expected `;` after `1`"),
            ("putint(1«)»\n putint(2);", "expected `;`"),
            ("int a[1] = {1«}»\n return 0;", "expected `;`"),
            ("int f(«)»\nint main() {}", "expected `;`"),
            ("int main() {} int «a»", "the file ends"),
            ("int main() {\n  if (1) «{»\n    return 1;\n  return 0;\n}\nint f() {}", "never closed"),
            ("int main() «{»\n  if (1) {\n  }", "never closed"),
            ("int main() {} «}»", "closes nothing"),
            ("putint«(»1;", "never closed"),
            ("putint(1 «2»);", "expected `,` or `)`"),
            ("int a = 1 + «;»", "expected an expression"),
            ("if «1» {}", "expected `(`"),
            ("if (1) «int» a;", "expected a statement"),
            ("int a; «else» a = 1;", "follows no `if`"),
            ("«else» { return 1; }", "follows no `if`"),
            ("int «while»;", "expected a name"),
            ("unsigned int a, «int» b;", "unexpected `int`"),
            ("«bool» a;", "not a type"),
            ("int a; -a «=» 1;", "can be assigned"),
            ("int a; a + 1 «=» 1;", "can be assigned"),
            ("int a; «a = 1;» int main() {}", "inside a function"),
        ],
    );
}

#[test]
fn declarations() {
    check(
        "a.sy",
        &[
            ("return «a» + a;", "not declared"),
            ("{ int a; } «a» = 1; a = 2;", "not declared"),
            ("int a; float «a»;", "already declared"),
            ("int f(int a) { int «a»; } int main() {}", "already declared"),
            ("int a; int «a»; int main() {}", "already defined"),
            ("int main() {} «int main()» {}", "already defined"),
            ("int f; «int f()» {} int main() {}", "already a variable"),
            ("int f(int); «int f(float x)» {} int main() {}", "another type"),
            ("static int «f()»; int main() { f(); }", "never defined"),
            ("«void main()» {}", "`int main()`"),
            ("void «a»; a = 1;", "cannot be `void`"),
            ("«float int» a;", "do not make a type"),
            ("const int «a»;", "needs an initialiser"),
            ("int a = 1; const int b = «a»;", "must be a constant"),
            ("int a = «1 / 0»; int main() {}", "must be a constant"),
            ("const int k[1] = {1}; int a[«k[1]»];", "must be a constant"),
            ("int a[«1 - 1»];", "positive"),
            ("int a[«1.5»];", "must be an integer"),
            ("int «a[2][]» = {1};", "first dimension"),
            ("int «a[32768][16384]»;", "too large"),
            ("int a[2] = «1»;", "needs braces"),
            ("int a[2][2] = {{1, 2, «3»}};", "too many values for `int[2]`"),
            ("char s[1] = «\"ab\"»;", "too long"),
        ],
    );
}

#[test]
fn types() {
    check(
        "a.sy",
        &[
            ("const int a[1] = {1}; «a[0]» = 2;", "`const`"),
            ("int a[2], b[2]; «a» = b;", "as a whole"),
            ("int a[2]; return «a» + 1;", "is an array"),
            ("int a[2]; if («a») {}", "is an array"),
            ("int a[2]; «a[0]»[0] = 1;", "not an array"),
            ("int a[2]; a[«0.5»] = 1;", "must be an integer"),
            ("return «1.5 % 2»;", "on integers"),
            ("return «putint(1)»;", "has no value"),
            ("«putint(1, 2)»;", "takes 1 argument, but is given 2"),
            ("«putf()»;", "at least 1"),
            ("starttime«(1)»;", "no arguments"),
            ("float a[2]; getarray(«a»);", "expected `int[]`, but this is `float[]`"),
            ("void f(int a[][3]) {} int main() { int a[3][2]; f(«a»); }", "expected `int[][3]`"),
            ("int a; «a»();", "not a function"),
            ("return «getint»;", "only be called"),
            ("«printf»(\"\");", "not declared"),
            ("«return;»", "must return a value"),
            ("void f() { return «1»; } int main() {}", "cannot return a value"),
            ("«break;»", "inside a loop"),
            ("return 0; «a» = 1;", "not declared"),
        ],
    );
}

#[test]
fn the_rest_of_c_is_refused_by_name() {
    check(
        "a.c",
        &[
            ("int «*p»;", "pointers"),
            ("int a; return «&a» != 0;", "pointers"),
            ("return (int «*») 0;", "pointers"),
            ("«struct» s { int a; } b; b.a = 1;", "structs"),
            ("«switch» (1) { case 1: ; }", "`switch`"),
            ("«goto» end; end: ;", "`goto`"),
            ("return «sizeof»(int);", "`sizeof`"),
            ("int a[2] = {«[1] = 2»};", "designated"),
            ("return «(int){1}»;", "compound literals"),
            ("return («{ 1; }»);", "statement expressions"),
            ("«L'a'»;", "wide"),
            ("long long «a»;", "64-bit"),
            ("int a = 1; return «a + 2147483648»;", "64-bit"),
            ("int a = 1; return «a < 2147483648»;", "64-bit"),
            ("int a = 1; return «(long long) a» * a;", "64-bit"),
            ("putf(\"%lld\", «1LL»);", "64-bit"),
        ],
    );
}

#[test]
fn several_errors_come_in_source_order() {
    let source =
        Source::from_text("a.sy", "int main() {\n do a = 1;\n while (b);\n int c[0];\n c[0] = 1;\n return;\n}");
    let lines: Vec<_> = lower(&source).err().unwrap().iter().map(|error| source.line_at(error.span.start)).collect();
    assert_eq!(lines, [2, 3, 4, 6]);
}

#[test]
fn undecodable_bytes_matter_only_where_they_could_change_the_program() {
    let cases: [(&[u8], bool); 5] = [
        (b"// \xd6\xd0\nint main() { /* \xce\xc4\\\n */ }", true),
        (b"// \xd5\\\nint a;\nint main() {}", false),
        (b"int main() { putstr(\"\xd6\xd0\"); }", false),
        (b"int main() { putstr(\"\xd5\\\"); }", false),
        (b"int \xd6\xd0; int main() {}", false),
    ];
    for (bytes, is_accepted) in cases {
        let source = Source::decode(Path::new("a.sy"), Language::SysY, bytes, encoding_rs::UTF_8);
        match lower(&source) {
            Ok(_) => assert!(is_accepted, "{}", source.text),
            Err(errors) => assert!(!is_accepted && errors[0].render(Some(&source)).contains("--encoding")),
        }
    }
}

/// Drops each token of a program in turn, or puts others in its place. `lower` verifies whatever is accepted.
#[test]
fn no_slip_of_the_pen_panics_or_gives_invalid_ir() {
    let text = "const int n [ 1 ] = { 2 } ; void g ( int , char [ ] ) ; float f ( int a [ ] [ 2 ] ) { \
        for ( int i = 0 ; i < n [ 0 ] && ! i ; i ++ ) if ( i ) break ; else g ( i ? 1 : 2 , \"s\" ) ; \
        do a [ 0 ] [ 1 ] += - 1 ; while ( 0 ) ; return ( int ) 1.5 ; }";
    let words: Vec<&str> = text.split(' ').collect();
    assert!(lower(&Source::from_text("a.c", text)).is_ok());
    for index in 0..words.len() {
        for slip in ["", "a", "f", "1LL", "void", "else", ";", ",", "=", "*", "++", "( )", "[ ]", "{ }", "\"s\"", "..."]
        {
            let text = [&words[..index], &[slip], &words[index + 1..]].concat().join(" ");
            let errors = lower(&Source::from_text("a.c", &text)).err();
            assert!(errors.iter().flatten().all(|error| !error.span.is_none()), "{text}");
        }
    }
}
