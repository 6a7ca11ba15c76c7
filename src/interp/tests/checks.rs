//! The checks for undefined behaviour: what they find, and what they must let pass.

use crate::interp::{DoubtKind, Ending, Trial};
use crate::ir::Control;
use crate::source::Source;
use crate::testing::load;

const PRELUDE: &str =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <stdarg.h>\n#include <setjmp.h>\n";

/// Each case is a C program, and how its outcome starts. Lines are counted from the program's first.
fn check(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (program, expected) in cases {
        let text = format!("{PRELUDE}{program}");
        let graph = load("test.c", &text).unwrap_or_else(|errors| panic!("{errors}"));
        let behaviour = Trial::new(b"", 1_000_000, &Control::default()).checked().run(&graph);
        let line = |span| Source::from_text("test.c", &text).line_of(span).unwrap() - PRELUDE.lines().count();
        let found = match (&behaviour.ending, behaviour.doubts.first().map(|doubt| doubt.kind)) {
            (Ending::Undefined(flaw), _) => format!("{}: {}", line(flaw.what.span), flaw.what.message),
            (Ending::Exited(status), None) => format!("exit {status}"),
            (Ending::Exited(_), Some(DoubtKind::Overflow)) => "overflow".to_owned(),
            (Ending::Exited(_), Some(DoubtKind::Open)) => "open".to_owned(),
            (Ending::Exited(_), Some(DoubtKind::Layout)) => "layout".to_owned(),
            (other, _) => format!("{other:?}"),
        };
        wrong.extend((!found.starts_with(expected)).then(|| format!("{program}\ngave {found}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_read_of_what_was_never_written_is_found_once_it_decides_something() {
    check(&[
        ("int main() { int x;\n if (x) return 1; }", "2: in @main: %x is read where it has not been given a value"),
        ("int main() { int s, t;\n s += 2;\n t = s;\n putint(t); }", "2: in @main: %s is read"),
        ("int a[4]; int main() { int i;\n return a[i & 3]; }", "2: in @main: %i is read"),
        ("int f(int n) { return n; } int main() { int a[2]; a[0] = 1;\n return f(a[1]); }", "2: in @main: %a is read"),
        ("int main() { int *p = malloc(8); p[0] = 1;\n return p[1]; }", "2: in @main: the block that #"),
        ("int main() { char s[4]; s[0] = 'a'; s[3] = 0;\n puts(s); }", "2: in @main: %s is read"),
        ("int main() { float f;\n putfloat(f * 2); }", "2: in @main: %f is read"),
        ("int main() { struct { int a : 3, b : 3; } s; s.a = 1;\n return s.b; }", "2: in @main: %s is read"),
        ("int main() { union { char c; int i; } u; u.c = 1;\n return u.i > 5; }", "2: in @main: %u is read"),
        (
            "struct S { int a, b; }; int main() { struct S s, t; s.a = 1; t = s;\n return t.b; }",
            "2: in @main: %t is read",
        ),
        ("int main() { int x;\n int big = x > 5;\n if (big) return 1; }", "2: in @main: %x is read"),
        (
            "int main() { for (int i = 0; i < 2; i++) { int s; if (!i) s = 0;\n putint(s); } }",
            "2: in @main: %s is read",
        ),
        (
            "int main() { for (int i = 0; i < 2; i++) switch (i) { default:; int a[2]; a[i] = 1;\n putint(a[0]); } }",
            "2: in @main: %a is read",
        ),
        (
            "int f(int n, ...) { va_list l; va_start(l, n); va_arg(l, int);\n return va_arg(l, int); }
             int main() { return f(2, 1); }",
            "2: in @f: `va_arg` reads past the last argument",
        ),
        ("int f(int x) { if (x) return 1;\n} int main() { return f(0); }", "2: in @f: the function ends without"),
    ]);
}

#[test]
fn copying_what_was_never_written_is_harmless() {
    check(&[
        (
            "int main() { int n = 0; while (n < 3) { int s; s = n; static int t; t += s; n = t + 1; } return n; }",
            "exit 4",
        ),
        ("int main() { int x, y = x + 1; y = 2; return y; }", "exit 2"),
        (
            "int main() { struct { int a : 3, b : 9; unsigned c : 1; } s; s.b = -5; s.c = 1; s.b++; return s.b < 0 && s.c; }",
            "exit 1",
        ),
        (
            "struct S { char c; int i; }; struct S f(struct S s) { return s; } int main() { struct S s; s.c = 3; return f(s).c; }",
            "exit 3",
        ),
        (
            "struct S { char c; short h; }; struct S f(struct S s) { return s; } int main() { struct S s; s.h = 3; return f(s).h; }",
            "exit 3",
        ),
        (
            "struct S { char c[3]; }; struct S f(struct S s) { return s; } int main() { struct S s; s.c[2] = 3; return f(s).c[2]; }",
            "exit 3",
        ),
        (
            "struct S { int a[40]; }; int f(struct S s) { return s.a[9]; } int main() { struct S s; s.a[9] = 4; return f(s); }",
            "exit 4",
        ),
        ("int main() { union { char c; int i; } u, v; u.c = 7; v = u; return v.i & 255; }", "exit 7"),
        (
            "int main() { int *p = malloc(4); *p = 5; p = realloc(p, 4000); int *q = calloc(1, 4); return *p + *q; }",
            "exit 5",
        ),
        ("int f(int x) { if (x) return 1; } int main() { f(0); }", "exit 0"),
    ]);
}

#[test]
fn an_access_must_stay_in_the_live_object_that_its_pointer_came_from() {
    check(&[
        (
            "int main() { int a[4] = {0}, i = 4;\n return a[i]; }",
            "2: in @main: a 4-byte read at offset 16 is out of bounds of %a",
        ),
        (
            "int a[4], b[40]; int main() {\n a[10] = 1; }",
            "2: in @main: a 4-byte write at offset 40 is out of bounds of @a",
        ),
        (
            "int b[40], a[4]; int f(int *p) {\n return *p; } int main() { return f(a - 10); }",
            "2: in @f: a 4-byte read at offset -40",
        ),
        (
            "int main() { char *p = malloc(16), *q = malloc(16);\n p[32] = 1; }",
            "2: in @main: a 1-byte write at offset 32",
        ),
        ("int main() { char s[4];\n strcpy(s, \"four\"); }", "2: in @main: a 1-byte write at offset 4"),
        ("int main() { int *p = calloc(1, 4); free(p);\n return *p; }", "2: in @main: a 4-byte read uses the block"),
        (
            "int *f(int *p) { int x = 1;\n if (p) x = *p; return &x; } int main() { f(f(0)); }",
            "2: in @f: a 4-byte read uses %x after its",
        ),
        ("int main() { int *p = 0;\n return *p; }", "2: in @main: a 4-byte read goes through a null pointer"),
        ("int main() { int z = 0;\n return 1 % z; }", "2: in @main: division by zero"),
        ("int main() { int a[2] = {3, 4}, *p = a - 9; return p[10]; }", "exit 4"),
    ]);
}

#[test]
fn the_library_may_call_back_and_jump() {
    check(&[
        (
            "int by(const void *a, const void *b) { return **(int **)a - **(int **)b; }
             int main() { int x = 2, y = 1, *all[] = {&x, &y}; qsort(all, 2, sizeof *all, by); return *all[0]; }",
            "exit 1",
        ),
        ("void end(void) { int x;\n putint(x); } int main() { atexit(end); }", "2: in @end: %x is read"),
        (
            "jmp_buf b; void f(void) { int x; longjmp(b, 6); } int main() { int r = setjmp(b); if (!r) f(); return r; }",
            "open",
        ),
        (
            "int f(int n, ...) { va_list l; va_start(l, n); n += va_arg(l, double); return n + *va_arg(l, int *); }
             int main() { int x = 4; return f(1, 2.0, &x); }",
            "exit 7",
        ),
    ]);
}

#[test]
fn what_a_compiler_may_change_is_only_noted() {
    check(&[
        ("int main() { int x = 2147483647; return x + 1; }", "overflow"),
        ("int main() { int n = 32; return 1 << n; }", "open"),
        ("int main() { float f = 1e20; return f; }", "open"),
        ("int main() { int a[2] = {0}; return *(int *)((char *)a + 1); }", "open"),
        ("struct __attribute__((packed)) { char c; int i; } s = {1, 2}; int main() { return s.i; }", "exit 2"),
        ("int main() { int a, b; return &a < &b; }", "layout"),
        ("int main() { int a; printf(\"%p\", &a); }", "layout"),
        ("int main() { int a[4], b; printf(\"%s\", \"\"); return (&a[3] - a) + (a < a + 1) + (a == &b); }", "exit 4"),
    ]);
}
