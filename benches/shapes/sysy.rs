//! Shapes in SysY. Values come from input, so that no pass can fold the program away.

use super::{each, list};

fn main_with(body: String) -> String {
    format!("int main() {{\nint x = getint(), y = getint();\n{body}\nreturn x + y;\n}}\n")
}

pub fn straight_line(n: usize) -> String {
    main_with(each(n, |i| format!("int v{i} = x * y + {i}; x = y - v{i}; y = v{i} / 3;\n")))
}

pub fn long_sum(n: usize) -> String {
    main_with(format!("x = x{};", each(n, |i| format!(" + y * {i}"))))
}

pub fn functions_and_globals(n: usize) -> String {
    each(n, |i| format!("int g{i} = {i};\nint f{i}(int a) {{ if (a > g{i}) g{i} = a; return a + getint(); }}\n"))
        + &main_with(each(n, |i| format!("x = f{i}(x);\n")))
}

pub fn ifs_in_sequence(n: usize) -> String {
    main_with(each(n, |i| format!("if (x > {i}) y = y + x; else x = x + getint();\n")))
}

pub fn loops_in_sequence(n: usize) -> String {
    main_with(each(n, |i| format!("int i{i} = 0; while (i{i} < x) {{ y = y + i{i}; i{i} = i{i} + 1; }}\n")))
}

pub fn nested_ifs(n: usize) -> String {
    main_with(each(n, |i| format!("if (x > {i}) {{ y = y * x;\n")) + &"x = x + y; }\n".repeat(n))
}

pub fn nested_loops(n: usize) -> String {
    main_with(each(n, |i| format!("while (x > {i}) {{ y = y * x;\n")) + &"x = x - 1; }\n".repeat(n))
}

/// Each loop has a counter of its own, and a variable that no one store sets.
pub fn nested_scopes(n: usize) -> String {
    let level = "int i = 0; while (i < x) { int t; if (y) t = getint(); else t = i; i = i + t;\n";
    main_with(level.repeat(n) + &"}\n".repeat(n))
}

pub fn and_or_chain(n: usize) -> String {
    let test = |i: usize| format!(" {} getint() != {i}", if i < n / 2 || i.is_multiple_of(3) { "&&" } else { "||" });
    main_with(format!("if (x{}) y = 1;", each(n, test)))
}

/// Once the assignments are phis, the block that held them is empty, and has many predecessors.
pub fn many_edges_many_phis(n: usize) -> String {
    let (tests, assignments) = (each(n, |i| format!(" || getint() == {i}")), each(n, |i| format!("v{i} = {i};\n")));
    main_with(
        each(n, |i| format!("int v{i} = x;\n"))
            + &format!("if (y{tests}) {{\n{assignments}}}\n")
            + &each(n, |i| format!("putint(v{i});\n")),
    )
}

pub fn else_if_chain(n: usize) -> String {
    main_with(each(n, |i| format!("if (x == {i}) y = y * {i}; else\n")) + "y = 0;")
}

pub fn loop_exits(n: usize) -> String {
    let exit = |i: usize| format!("y = y + x; if (y == {i}) {};\n", ["break", "continue", "return y"][i % 3]);
    main_with(format!("while (getint()) {{\n{}}}", each(n, exit)))
}

pub fn live_across_blocks(n: usize) -> String {
    main_with(
        each(n, |i| format!("int v{i} = x + {i};\n"))
            + &each(n, |i| format!("if (y > {i}) v{i} = getint();\n"))
            + &each(n, |i| format!("x = x * v{i};\n")),
    )
}

pub fn live_across_calls(n: usize) -> String {
    main_with(each(n, |i| format!("int v{i} = getint();\n")) + &each(n, |i| format!("putint(v{i});\n")))
}

/// Each variable is set and read in one arm of a long else-if chain, as in an interpreter's main loop.
pub fn temporaries_in_a_loop(n: usize) -> String {
    let arm = |i: usize| format!("if (x == {i}) {{ int t = getint(); if (t < 0) t = y; putint(t); }} else\n");
    main_with(format!("while (x) {{\n{} y = 0;\nx = getint();\n}}", each(n, arm)))
}

pub fn one_busy_variable(n: usize) -> String {
    main_with(each(n, |i| format!("if (y > {i}) x = x + y; putint(x); x = x * y;\n")))
}

pub fn parameters(n: usize) -> String {
    let parameters = list(n, |i| format!("{} p{i}", ["int", "float"][i % 2]));
    format!("int f({parameters}) {{\nint sum = 0;\n{}return sum;\n}}\n", each(n, |i| format!("sum = sum + p{i};\n")))
        + &main_with(format!("x = f({});", list(n, |i| format!("y + {i}"))))
}

pub fn local_initialiser(n: usize) -> String {
    main_with(format!("int a[{}][2] = {{{}}};\nx = a[x][y];", 2 * n, list(n, |i| format!("{{{i}, x + {i}}}"))))
}

pub fn global_initialiser(n: usize) -> String {
    format!("const int a[{n}] = {{{}}};\n", list(n, |i| i.to_string()))
        + &main_with(each(n / 20, |i| format!("x = (a[x] + a[{i}]) % {n};\n")))
}

/// Each function calls the one before, so the inliner could copy them all into each.
pub fn call_chain(n: usize) -> String {
    let link = |i: usize| format!("int f{}(int a) {{ if (a > {i}) putint(a); return f{i}(a * 3) + 1; }}\n", i + 1);
    format!("int f0(int a) {{ return a; }}\n{}", each(n, link)) + &main_with(format!("x = f{n}(x);"))
}

pub fn array_loops(n: usize) -> String {
    let walk = |i: usize| format!("i = 0; while (i < x) {{ a[i] = a[i] + b[y][i] * {i}; i = i + 1; }}\n");
    "int a[100], b[100][100];\n".to_owned() + &main_with(format!("int i;\n{}", each(n, walk)))
}

pub fn loads_and_stores(n: usize) -> String {
    let step = |i: usize| format!("a[{i}] = a[x] + x; if (y > {i}) x = a[{}];\n", i / 2);
    format!("int a[{n}];\n") + &main_with(format!("while (getint()) {{\n{}}}", each(n, step)))
}
