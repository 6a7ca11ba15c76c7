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
fn invalid_c() {
    check(
        "a.c",
        &[
            ("«size_t» n;", "not a type"),
            ("struct s { «word» w; };", "not a type"),
            ("int f(«word» w); int main() {}", "not a type"),
            ("struct s { int «a» int b; };", "expected `;`"),
            ("typedef int T; typedef long «T»;", "already declared"),
            ("struct s «a»;", "not defined yet"),
            ("struct s { struct s «in»; };", "has no size"),
            ("struct s { int a; }; «struct s» { int a; };", "already defined"),
            ("struct s; union «s» *p;", "kind of type"),
            ("struct { int a; «union { int a; };» } b;", "already a member named `a`"),
            ("struct { int «a[]», b; } c;", "last member"),
            ("struct { int a «: 33»; } b;", "from 1 to 32"),
            ("struct { int a : 3; } b; «&b.a»;", "no address"),
            ("struct s { int a; } b; b.«c» = 1;", "`struct s` has no member `c`"),
            ("struct s { int a; } *p; «p».a = 1;", "take `->`"),
            ("struct s { int a; } b; if («b») ;", "this is `struct s`"),
            ("struct s { const int a; } b; «b» = b;", "`const` member"),
            ("struct s { int a; } f(); «f().a» = 1;", "can be assigned"),
            ("const char *p; «*p» = 1;", "`const`"),
            ("int a; *«a»;", "expected a pointer"),
            ("int (*f)(char *, ...); double d = «f»;", "`int (*)(char *, ...)`"),
            ("int *p; «p + p»;", "does not work on `int *` and `int *`"),
            ("int *p = «(int *) 1.5»;", "cannot be cast"),
            ("int a; static int *p = «&a»;", "must be a constant"),
            ("int a[2] = {«[2]» = 1};", "outside the bounds"),
            ("struct { int a; } b = {.a«.c» = 1};", "names no part"),
            ("int n = 1; int «a[n]» = {1};", "variable-length"),
            ("int n = 1; goto «in»; int a[n]; in: ;", "cannot enter"),
            ("goto «end»;", "no label `end`"),
            ("a: «a»: ;", "already has a label"),
            ("switch (1) { case 1 ... 3: «case 2:» ; }", "already has a `case` for 2"),
            ("«default»: ;", "inside a `switch`"),
            ("switch (1) { «continue;» }", "inside a loop"),
            ("_Static_assert(«sizeof(long) == 8», \"LP64\");", "\"LP64\""),
            ("_Generic(«1.0», int: 1);", "no choice for `double`"),
            ("return «mystery»(1);", "not declared"),
            ("int main() { f(); } «double f()» {}", "called before"),
            ("__builtin_va_list list; «__builtin_va_start(list, 0)»;", "end in `...`"),
        ],
    );
}

#[test]
fn the_rest_of_c_is_refused_by_name() {
    check(
        "a.c",
        &[
            ("double «_Complex» z;", "`_Complex`"),
            ("«_Atomic» int a;", "`_Atomic`"),
            ("«__int128» a;", "`__int128`"),
            ("«asm» volatile (\"nop\");", "inline `asm`"),
            ("void *p; «goto» *p;", "computed `goto`"),
            ("a: return «&&»a != 0;", "addresses of labels"),
            ("int f() «{» return 1; }", "nested functions"),
            ("int a __attribute__((unused, «cleanup»(f)));", "`cleanup`"),
            ("typedef int v __attribute__((«__vector_size__»(16)));", "`vector_size`"),
            ("extern _Thread_local int «a»; return a;", "`_Thread_local`"),
            ("int n = 1; struct { int «a[n]»; } b;", "variable-length arrays in structs"),
            ("«__builtin_return_address»(0);", "`__builtin_return_address`"),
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
#[track_caller]
fn check_slips(text: &str, slips: &[&str]) {
    let words: Vec<&str> = text.split(' ').collect();
    assert_eq!(lower(&Source::from_text("a.c", text)).err().map(|errors| errors[0].message.clone()), None);
    for index in 0..words.len() {
        for slip in slips {
            let text = [&words[..index], &[slip], &words[index + 1..]].concat().join(" ");
            let errors = std::panic::catch_unwind(|| lower(&Source::from_text("a.c", &text)).err()).expect(&text);
            assert!(errors.iter().flatten().all(|error| !error.span.is_none()), "{text}");
        }
    }
}

#[test]
fn no_slip_of_the_pen_panics_or_gives_invalid_ir() {
    check_slips(
        "const int n [ 1 ] = { 2 } ; void g ( int , char [ ] ) ; float f ( int a [ ] [ 2 ] ) { \
        for ( int i = 0 ; i < n [ 0 ] && ! i ; i ++ ) if ( i ) break ; else g ( i ? 1 : 2 , \"s\" ) ; \
        do a [ 0 ] [ 1 ] += - 1 ; while ( 0 ) ; return ( int ) 1.5 ; }",
        &["", "a", "f", "1LL", "void", "else", ";", ",", "=", "*", "++", "( )", "[ ]", "{ }", "\"s\"", "..."],
    );
}

#[test]
fn nor_does_one_among_structs_pointers_and_jumps() {
    check_slips(
        "typedef struct s { int b : 3 ; union { char * p ; } ; } T ; enum { E = 1 } ; T g = { . p = \"s\" } ; \
        T f ( a , v ) T * v ; { int w [ a ] ; switch ( a ) case E : goto l ; \
        l : * v = ( T ) { sizeof ( w ) } ; return v -> b ? f ( 1 , & g ) : ( { g ; } ) ; }",
        &["", "T", "g", "f", "v", "void", "struct", "static", ";", ":", "*", "( )", "[ ]", "{ }"],
    );
}
