use super::{output, program};

#[track_caller]
fn check(names: &[&str], cases: &[(&str, &str)]) {
    for name in names {
        for (body, expected) in cases {
            assert_eq!(output(name, &program(body)), *expected, "{name}: {body}");
        }
    }
}

const SYSY: &[&str] = &["a.sy"];
const C: &[&str] = &["a.c"];
const BOTH: &[&str] = &["a.sy", "a.c"];

#[test]
fn tree_sitter_is_left_nothing_to_misread() {
    check(
        BOTH,
        &[
            ("int a = 20, b = 3, c = 4; a * b; putint((a) - b * c);", "8"),
            ("int a[1] = {20}, b = 3; a[0] * b; putint((a[0]) - b * 2); putint((b) & 1);", "141"),
            (
                "int f(int x) { putint(x); return x; } int main() { int b = 2; f(b) * b; putint((f(b)) - b * 3); }",
                "22-4",
            ),
            ("int a = 20; putint(a -5 * 3); putint(- - -a);", "5-20"),
            ("int i = 1; putint(-i++); putint(!i--); putint(i+++1); if (i) ++i; putint(i);", "-1023"),
            ("int (a) = 1; (a) = 2; (a)++; putint(a);", "3"),
            ("int true = 1, NULL = 2, size_t = 3, asm = 4, bool = 5; putint(true + NULL + size_t + asm + bool);", "15"),
            ("if (0) if (1) putint(1); else putint(2); putint(3);", "3"),
        ],
    );
}

#[test]
fn statements_of_one_shape_keep_their_own_meanings() {
    check(
        C,
        &[
            ("int a = 1; int b = 2; a = a + 3; b = a + b; { a = b + 1; b = b + b; } putint(a); putint(b);", "712"),
            ("int i = 0; struct { int x; } s = {5}; i++; s.x; i--; i++; putint(i); putint(s.x);", "15"),
            (
                "int i = 2; { while (i) break; switch (i) break; switch (i) case 2: i = 3; while (i) while (i) i = 0; } putint(i);",
                "0",
            ),
            ("struct a { int x; } p = {1}; struct b { char y; } q = {2}; putint(sizeof p); putint(sizeof q);", "41"),
            ("int a = ({ putint(1); 2; }); int b = ({ putint(3); 4; }); putint(a); putint(b);", "1324"),
        ],
    );
}

#[test]
fn text() {
    check(
        BOTH,
        &[
            ("int a\\\nb = 1\\\n2; // 注释 \\\n ab = 0;\n /* // */ putint(ab);", "12"),
            ("#include \"sylib.h\" // run time\n  # include <lib/sysy.h>\nint main() {\tputint(1); }", "1"),
            (r#"putstr("a\tb\x41\101\"" "/*é*/\n"); putch('\''); putint('\377');"#, "a\tbAA\"/*é*/\n'255"),
            (r#"float x = 1.5; putf("%d %.2f %s", 1 < 2, x, "s");"#, "1 1.50 s"),
        ],
    );
}

#[test]
fn literals() {
    check(
        BOTH,
        &[
            ("putint(010 + 0x1F + 0XE + 0b11); putint(-2147483648);", "56-2147483648"),
            (r#"putf("%g %g %g %g %g", 0x.AP-3, 1.e1, .5, 09.5, 0x1.8p1f);"#, "0.078125 10 0.5 9.5 3"),
            // Ties go to even, and any later digit breaks a tie.
            ("putint(0x1.000001p0f == 1); putint(0x1.000003p0f == 0x1.000004p0f);", "11"),
            ("putint(0x1.000001000000000000000001p0f == 0x1.000002p0f);", "1"),
            ("putint(0x1p-150f == 0); putint(0x1.1p-150f == 0x1p-149f); putint(0x1p-9999f == 0);", "111"),
        ],
    );
    check(SYSY, &[("putint(0.1 == 0.1f); putint(0x80000000 < 0); putint(0xffffffff / 2);", "110")]);
    check(
        C,
        &[
            ("putint(0.1 == 0.1f); putint(0x80000000 < 0); putint(0xffffffff / 2);", "002147483647"),
            ("putint(0x1p-1074 > 0); putint(0x1.fffffffffffff8p1023 > 0x1.fffffffffffffp1023);", "11"),
            ("int x = -2147483648; putint(x == -2147483648); putint((1LL << 40) >> 38); putint(-1 < 1u);", "140"),
        ],
    );
}

#[test]
fn arithmetic() {
    check(
        BOTH,
        &[
            ("int a = -7; putint(a / 2); putint(a % 2); putint(-7 / 2); putint(-7 % 2);", "-3-1-3-1"),
            (
                "float x = 7 / 2; int n = x * 1.5; putint(n); putint(!x); putint(3 > 2 > 1); putint((x < 4) + 1);",
                "4002",
            ),
            (
                "float zero = 0, nan = zero / zero; putint(nan != nan); putint(nan >= 0); if (nan) putint(!-zero);",
                "101",
            ),
            ("int a = 6; a += 1.9; a <<= 2; a %= 9; a ^= ~0; putint(a); putint((a = 3, a | 4));", "-27"),
            ("int a[3] = {}, i = 0; a[i++] += 5; putint(a[0] + i);", "6"),
            ("char c = 255; signed char s = c; short h = 70000; c++; putint(c); putint(s); putint(h);", "0-14464"),
            ("unsigned u = -2; double d = u; putint(u >> 31); putint(d > 0); putint((int) u / 2);", "11-1"),
            ("int a = 1; putint((a ? 1 : 2.5) / 2 * 4); a ? putint(5) : putint(6);", "25"),
        ],
    );
    check(SYSY, &[("int a = 2147483647; putint(a + 1); putint(2147483647 * 2);", "-2147483648-2")]);
}

#[test]
fn logic_stops_early() {
    let cases = [
        ("if (t(0) && t(1) || !(t(2) && t(0))) putint(9);", "0209"),
        ("putint(t(0) || t(3) || t(4));", "031"),
        ("putint(t(1) && (t(0) || t(0)) && t(5));", "1000"),
        ("putint(0 && t(1)); putint(1 && t(2)); putint(t(3) || 1);", "02131"),
    ];
    for (body, expected) in cases {
        check(BOTH, &[(&format!("int t(int x) {{ putint(x); return x; }} int main() {{ {body} }}"), expected)]);
    }
}

#[test]
fn control_flow() {
    check(
        BOTH,
        &[
            (
                "int i = 0; for (;;) break; while (1) { i = i + 1; if (i == 2) continue; if (i > 3) break; putint(i); }",
                "13",
            ),
            ("for (int i = 0; i < 4; i++) { if (i == 1) continue; putint(i); } int i = 7; putint(i);", "0237"),
            (
                "int i = 0; do { putint(i); continue; } while (++i < 2); do break; while (1); for (;; i++) return 0;",
                "01",
            ),
            ("int a = 2; if (a == 1) putint(1); else if (a == 2) putint(2); else putint(3);", "2"),
            ("putint(1); return 0; int dead[2] = {1}; while (dead[0]) putint(2);", "1"),
            ("int f(int x) { if (x) return 5; } int main() { putint(f(1)); putint(f(0)); }", "50"),
        ],
    );
}

#[test]
fn arrays_and_their_initialisers() {
    let cases = [
        ("[3][2] = {1, 2, 3}", "6: 1 2 3 0 0 0\n"),
        ("[3][2] = {{1}, 3, 4, {5,}}", "6: 1 0 3 4 5 0\n"),
        ("[3][2] = {{}, {}, {0, {6}}}", "6: 0 0 0 0 0 6\n"),
        ("[1][3][2] = {1, 2, {3}, 5.5}", "6: 1 2 3 0 5 0\n"),
        ("[][2] = {1, 2, 3, 4, 5}", "6: 1 2 3 4 5 0\n"),
    ];
    for (array, expected) in cases {
        check(
            BOTH,
            &[
                (&format!("int a{array}; putarray(6, a);"), expected),
                (&format!("int a{array}; int main() {{ putarray(6, a); }}"), expected),
            ],
        );
    }
    check(
        BOTH,
        &[
            ("int i = 0; while (i < 2) { int a[2] = {i}; putint(a[1]); a[1] = 9; i = i + 1; }", "00"),
            (
                "int g(int r[]) { return r[1]; } int f(int m[][2]) { return g(m[1]) + m[0][0]; }
          int main() { int m[2][2] = {1, 2, 3, 4}; putint(f(m)); }",
                "5",
            ),
            ("int a[3]; putint(getarray(a)); putint(a[2]);", "330"),
            (r#"char s[] = "hi", t[2][3] = {"ab", {"c"}}; s[0]++; putstr(s); putstr(t[1]);"#, "iic"),
        ],
    );
}

#[test]
fn constants_fold() {
    check(
        BOTH,
        &[
            (
                "const int k[2][2] = {1, 2, 3}, n = k[1][0] + k[1][1]; int a[n] = {n, k[0][1] || 1 / 0};
          int main() { int i = 1; putarray(n, a); putint(k[i][0]); }",
                "3: 3 1 0\n3",
            ),
            ("const float x = 5 / 2; const int n = x * 1.75; int a[n + 1] = {0, 0, 0, n}; putint(a[n]);", "3"),
        ],
    );
    check(C, &[("const int n = getint(); putint(n);", "3")]);
}

#[test]
fn names() {
    check(
        BOTH,
        &[
            ("int a = 1; int main() { putint(a); int a = 2; { int a = 3; putint(a); } putint(a); }", "132"),
            (
                "int odd(int); int even(int n) { return !n || odd(n - 1); } int odd(int n) { return n && even(n - 1); }
          int main(void) { putint(even(5)); }",
                "0",
            ),
            ("int next() { static int n = 4; return n++; } int main() { next(); putint(next()); }", "5"),
            (
                "float getint(int x) { return x + 0.5; } void starttime() { putch(33); }
          int main() { putint(getint(1) * 2); starttime(); }",
                "3!",
            ),
        ],
    );
    check(
        SYSY,
        &[
            (
                "int long = 1, for = 2, do[1] = {3}; int sizeof(int struct) { return struct; }
          int main() { long * for; putint(sizeof(long + for + do[0])); }",
                "6",
            ),
            ("int f() { return 4; } int main() { int f = f(); putint(f); }", "4"),
        ],
    );
    check(C, &[("extern int a; int f(); int a; int main() { putint(a); } int a = 2; int f(int x) { return x; }", "2")]);
}

#[test]
fn what_gcc_lets_pass_in_c() {
    check(
        C,
        &[
            ("void f(int n) { if (n) return n++, putint(n), 0; putint(7); } int main() { f(1); f(0); }", "27"),
            (r#"srand(time(0)); printf("%g %ld", atof("1.5"), strtol("ff", 0, 16));"#, "1.5 255"),
            (
                "int less(int *a, int *b) { return *a - *b; }
                 int main() { int a[] = {2, 1}; qsort(a, 2, 4, less); putint(*a); }",
                "1",
            ),
            (r#"char b[9] = ""; read(0, b, 2); write(1, b, 2); puts(gets(b));"#, "3 10 20 30\n"),
            (
                "int main() { putint(read() + random(2)); } int read() { return 1; } int random(int n) { return n; }",
                "3",
            ),
            ("#include <stdio.h>\nint getline(int n) { return n; } int main() { putint(getline(4)); }", "4"),
        ],
    );
}

#[test]
fn headers_written_for_other_compilers() {
    check(
        C,
        &[
            (
                "#ifndef __GNUC__\n#define __attribute__(x)\n#endif
                 struct __attribute__((packed)) s { char c; int i; }; int main() { putint(sizeof(struct s)); }",
                "5",
            ),
            (
                "#define __need_size_t\n#include <stddef.h>\n#define __need___va_list\n#include <stdarg.h>
                 __gnuc_va_list list; char ptrdiff_t, va_list; int main() { putint(sizeof(size_t)); }",
                "4",
            ),
        ],
    );
}
