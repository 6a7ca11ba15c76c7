//! Single calls, which need no C compiler.

use std::fmt::Write;

use regex::Regex;

use crate::testing::load;

/// Each case is some calls and the start of their outcome. A call is written as in IR, without `call`, and with
/// strings in place. `%N` is the result of the Nth call, and `@b` is a buffer.
fn check(layout: &str, cases: &[(&str, &str)]) {
    let (string, name) = (Regex::new(r#""([^"]*)""#).unwrap(), Regex::new(r"(\w+) (@\w+)\(").unwrap());
    let numbered = Regex::new(r"%(\d)").unwrap();
    for (calls, expected) in cases {
        let (mut top, mut body) = (format!("{layout} @b = global [64 x i8] zeroinitializer\n"), String::new());
        let calls = string.replace_all(calls, |found: &regex::Captures| {
            let name = format!("@s{}", top.len());
            writeln!(top, "{name} = constant [{} x i8] c\"{}\\00\"", found[1].len() + 1, &found[1]).unwrap();
            format!("ptr {name}")
        });
        for (index, call) in calls.split("; ").enumerate() {
            let found = name.captures(call).unwrap();
            let declaration = format!("declare {} {}(...)\n", &found[1], &found[2]);
            top += if top.contains(&declaration) { "" } else { &declaration };
            let result = if &found[1] == "void" { String::new() } else { format!("%{} = ", index + 1) };
            writeln!(body, "{result}call {}", call.replacen(' ', " (...) ", 1)).unwrap();
        }
        let body = numbered.replace_all(&body, "%r$1");
        let graph = load("test.ll", &format!("{top}define i32 @main() {{\n{body}ret i32 0 }}")).unwrap();
        let mut output = Vec::new();
        let ending = crate::interp::run(&graph, &mut &b"12 ab"[..], &mut output, None).err();
        let found = format!("{}|{}", String::from_utf8_lossy(&output), ending.map_or(String::new(), |it| it.message));
        let (printed, fault) = expected.rsplit_once('|').unwrap_or((expected, ""));
        let is_as_expected = found.starts_with(&format!("{printed}|")) && found.contains(fault);
        assert!(is_as_expected && found.ends_with('|') == fault.is_empty(), "{calls}\ngave {found}");
    }
}

#[test]
fn results_are_those_of_glibc() {
    check(
        "",
        &[
            (
                r#"i32 @rand(); void @srand(i32 42); i32 @rand(); i32 @printf("%d %d", i32 %1, i32 %3)"#,
                "1804289383 71876166",
            ),
            (r#"i32 @snprintf(ptr @b, i32 4, "%05d", i32 42); i32 @printf("%d %s", i32 %1, ptr @b)"#, "5 000"),
            (r#"i32 @__isoc99_scanf("%*d %[a-z]", ptr @b); i32 @printf("%d %s", i32 %1, ptr @b)"#, "1 ab"),
            (r#"i32 @sscanf(" ", "%d", ptr @b); void @putint(i32 %1)"#, "-1"),
            (r#"ptr @strstr("aabaaabc", "aabc"); i32 @printf("%s", ptr %1)"#, "aabc"),
            (r#"i32 @strtol("-99999999999", ptr null, i32 0); void @putint(i32 %1)"#, "-2147483648"),
            (r#"i32 @__isoc23_strtol("0b11", ptr null, i32 0); void @putint(i32 %1)"#, "3"),
            (r#"double @strtod("0x1.8p-1074", ptr null); i32 @printf("%a", double %1)"#, "0x0.0000000000002p-1022"),
            (r#"double @sqrt(double -1.0); i32 @printf("%f", double %1)"#, "nan"),
            (r#"float @powf(float 2.0, float 0.5); void @putfloat(float %1)"#, "0x1.6a09e6p+0"),
            (
                r#"ptr @strdup("ab"); ptr @realloc(ptr %1, i32 999); ptr @strcat(ptr %2, "c"); void @putstr(ptr %3)"#,
                "abc",
            ),
            (
                r#"ptr @malloc(i32 -1); ptr @calloc(i32 65536, i32 65536); i32 @printf("%p%p", ptr %1, ptr %2)"#,
                "(nil)(nil)",
            ),
            (
                r#"ptr @tmpfile(); i32 @fputs("ab", ptr %1); void @rewind(ptr %1); i32 @getc(ptr %1); void @putch(i32 %4)"#,
                "a",
            ),
            (
                r#"ptr @tmpfile(); i32 @fseek(ptr %1, i32 2000000000, i32 0); i32 @putc(i32 1, ptr %1); i32 @fclose(ptr %1); void @putint(i32 %4)"#,
                "-1",
            ),
            (r#"ptr @fopen("Cargo.toml", "r"); i32 @getc(ptr %1); void @putch(i32 %2)"#, "["),
        ],
    );
}

#[test]
fn long_is_as_wide_as_a_pointer() {
    check(
        "target datalayout = \"e-i64:64\"",
        &[
            (r#"i64 @atol("-99999999999"); i32 @printf("%ld %d", i64 %1, i64 5)"#, "-99999999999 5"),
            (r#"i32 @sscanf("1", "%Lf", ptr @b)"#, "|`%Lf` is not supported for a 64-bit target"),
        ],
    );
}

#[test]
fn misuse_is_a_fault_by_name() {
    check(
        "",
        &[
            (r#"ptr @strdup("a"); void @free(ptr %1); ptr @malloc(i32 2); i32 @puts(ptr %1)"#, "|a use after free"),
            (r#"ptr @malloc(i32 0); void @free(ptr %1); void @free(ptr %1)"#, "|double free"),
            (r#"i32 @system("pause")"#, "|`system` is not supported"),
            (r#"void @free(ptr @b)"#, "|wild free"),
            (r#"ptr @malloc(i32 3); ptr @strcpy(ptr %1, "abc")"#, "|outside its block on the heap"),
            (r#"i32 @strlen(ptr null)"#, "|the null pointer"),
            (r#"i32 @fgetc(ptr null)"#, "|`fgetc` was given the null pointer for a stream"),
            (r#"ptr @tmpfile(); i32 @fclose(ptr %1); i32 @fclose(ptr %1)"#, "|a stream that has been closed"),
            (r#"void @__assert_fail("x > 0", "a.c", i32 1, "f")"#, "|the assertion `x > 0` failed"),
            (r#"i32 @sscanf("a", "%[a", ptr @b)"#, "|has no closing `]`"),
            (r#"double @sin(float 1.0)"#, "|does not match the library's `double sin(double)`"),
        ],
    );
}
