//! The built-in headers agree with the library, and with the real headers for ARM.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use regex::Regex;

use crate::interp::library::LibraryFunction;
use crate::interp::library::table::FUNCTIONS;

const INCLUDE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/include");

/// The name and text of each.
fn headers() -> Vec<(String, String)> {
    let entries = ["", "sys"].into_iter().flat_map(|folder| fs::read_dir(Path::new(INCLUDE).join(folder)).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    paths
        .map(|path| (path.strip_prefix(INCLUDE).unwrap().display().to_string(), fs::read_to_string(&path).unwrap()))
        .collect()
}

fn captures(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn declarations(text: &str) -> Vec<String> {
    captures(r"(?m)^([a-zA-Z_].*\(.*\);)$", text)
}

#[test]
fn every_declared_function_is_in_the_library() {
    let declarations: Vec<String> = headers().iter().flat_map(|(_, text)| declarations(text)).collect();
    let names = captures(r"(\w+)\(", &declarations.join("\n"));
    // The engine itself does `setjmp` and `longjmp`, since they change its frames.
    let missing: Vec<_> =
        names.iter().filter(|it| !it.ends_with("jmp") && LibraryFunction::named(it).is_none()).collect();
    assert!(names.len() > 300 && missing.is_empty(), "{missing:?}");
}

#[test]
#[ignore = "needs qemu and an ARM C compiler"]
fn types_constants_and_prototypes_are_those_of_glibc() {
    const KIND: &str = "#define KIND(x) _Generic(x, int: 1, unsigned: 2, long: 3, unsigned long: 4, long long: 5, \
        unsigned long long: 6, float: 7, double: 8, long double: 9, signed char: 10, unsigned char: 11, short: 12, \
        unsigned short: 13, default: 0)\n";
    let (mut top, mut body) = (String::new(), String::new());
    let function_name = Regex::new(r"(\w+)\(").unwrap();
    for (name, text) in headers().into_iter().filter(|(name, _)| name != "iso646.h" && name != "stdnoreturn.h") {
        top.insert_str(0, &format!("#include <{name}>\n"));
        // A second declaration is an error if its type differs. The parentheses keep macros out of it.
        let declarations = declarations(&text).join("\n").replace("_Noreturn", "");
        writeln!(top, "{}", function_name.replace_all(&declarations, "($1)(")).unwrap();
        for name in captures(r"(?m)^#define ([A-Z]\w+|_IO\w+) [^\n]", &text).into_iter().filter(|name| name != "NULL") {
            let show = match name.starts_with("PRI") || name.starts_with("SCN") {
                true => format!("printf(\"{name} %s\\n\", {name});"),
                false => format!("printf(\"{name} %d %a\\n\", KIND({name}), (double){name});"),
            };
            writeln!(body, "{show}").unwrap();
        }
        for ty in captures(r"(\w+_t|jmp_buf)(\[1\])?;", &text) {
            let facts = format!("KIND(({ty}){{0}}), sizeof({ty}), _Alignof({ty})");
            writeln!(body, "printf(\"{ty} %d %d %d\\n\", {facts});").unwrap();
        }
    }
    // So are the library's own rows, for the functions that the headers declare.
    let rows = FUNCTIONS.values().map(|function| &function.prototype);
    let rows: Vec<_> = rows.filter(|prototype| top.contains(&format!("({})(", prototype.name))).collect();
    top += "typedef int byte, (*comparison_t)(const void *, const void *); typedef void (*handler_t)(void);\n";
    for row in rows {
        writeln!(top, "{};", row.text.replace(&format!("{}(", row.name), &format!("({})(", row.name))).unwrap();
    }

    let folder = tempfile::tempdir().unwrap();
    let [source, binary] = ["test.c", "test"].map(|name| folder.path().join(name));
    fs::write(&source, format!("{top}{KIND}int main(void) {{\n{body}}}")).unwrap();
    let [ours, real] = [&["-nostdinc", "-I", INCLUDE][..], &["-U_TIME_BITS", "-U_FILE_OFFSET_BITS"]].map(|flags| {
        let mut compile = Command::new("arm-linux-gnueabihf-gcc");
        assert!(compile.args(flags).args(["-static", "-w", "-o"]).args([&binary, &source]).status().unwrap().success());
        String::from_utf8(Command::new("qemu-arm").arg(&binary).output().unwrap().stdout).unwrap()
    });
    let unlike: Vec<_> = ours.lines().zip(real.lines()).filter(|(ours, real)| ours != real).collect();
    assert!(unlike.is_empty() && ours.len() == real.len() && !ours.is_empty(), "{unlike:?}");
}
