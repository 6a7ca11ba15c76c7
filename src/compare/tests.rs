use super::{Report, Settings, function};
use crate::ir::print;
use crate::testing::load;

const SETTINGS: Settings = Settings { seed: 0, tries: 60, fuel: 5000 };

/// Compares the two `f`s, and gives the text of the copy that is blamed.
fn compare(file: &str, a: &str, b: &str) -> (Report, Option<String>) {
    let (a, b) = (load(file, a).unwrap(), load(file, b).unwrap());
    let report = function(&a, &b, "f", &SETTINGS).unwrap();
    let culprit = report.difference.as_ref().and_then(|difference| difference.culprit.as_ref());
    let text = |node| print::node(&b, node).text().trim().to_owned();
    let blame = culprit.map(|it| {
        let remedy = it.remedy.as_deref().unwrap_or("no remedy");
        format!("{} | {} | {} | {remedy}", text(it.copy), text(it.reader), it.notice.message)
    });
    (report, blame)
}

/// `expected` is the start of the difference, or empty if there is none.
#[track_caller]
fn check(file: &str, a: &str, b: &str, expected: &str) {
    let (report, _) = compare(file, a, b);
    assert!(report.inconclusive < report.tried, "{report:?}");
    let found = report.difference.map_or(String::new(), |difference| difference.to_string());
    assert!(found.starts_with(expected) && found.is_empty() == expected.is_empty(), "{a}\n{found}");
}

#[test]
fn finds_the_smallest_difference() {
    for (a, b, expected) in [
        ("int f(int x) { return x > 700; }", "int f(int x) { return 0; }", "@f(701): A returns 1, but B returns 0"),
        ("int f(int x) { return x == 12345; }", "int f(int x) { return 0; }", "@f(12345)"),
        (
            "void f(int x) { putint(x); }",
            "void f(int x) { putint(-x); }",
            "@f(1): A prints \"1\" on line 1, but B prints \"-1\"",
        ),
        ("int f() { getint(); return 1; }", "int f() { return 0; }", "@f() with an empty line as input: A returns 1"),
        ("int f(int a[]) { return a[900] > 0; }", "int f(int a[]) { return 0; }", "@f([0 (900 times), 1, 0, ...]): A"),
        (
            "int f(int a[]) { int i = 0; while (i < 18 && a[i] != a[i + 1]) i = i + 1; return i == 18; }",
            "int f(int a[]) { return 0; }",
            "@f([0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, (2 more), 0, ...]): A",
        ),
        ("int f() { return getint() > 3; }", "int f() { return 0; }", "@f() with the input \"4\\n\""),
        ("int g[9][9]; void f() {}", "int g[9][9]; void f() { g[8][2] = 1; }", "@f(): A leaves 0 in @g[8][2], but B"),
        ("void f(int a[]) { a[0] = a[1]; }", "void f(int a[]) {}", "@f([1, 0, ...]): A leaves 0 in %a[0], but B"),
        ("float f(float a[]) { return a[0]; }", "float f(float a[]) { return 0; }", "@f([1.0, 0, ...])"),
        ("int f(int x) { return 1; }", "int f(int x) { return x / x; }", "@f(0): A returns 1, but B faults"),
        ("int f(int x) { return 0; }", "int f(int x) { int y; if (x) y = 0; return y; }", "@f(0)"),
        ("void f(int x) {}", "void f(int x) { while (x == 3) {} }", "@f(3): A returns after"),
    ] {
        check("f.sy", a, b, expected);
    }
}

#[test]
fn blames_b_for_nothing_that_is_open() {
    for (a, b) in [
        ("int f(int x) { int y; if (x) y = 1; return y; }", "int f(int x) { return 1; }"),
        ("int g; void f(int x) { int y[2]; g = y[1]; }", "int g; void f(int x) { g = 7; }"),
        ("int f(int x) { return x / x; }", "int f(int x) { return 1; }"),
        ("int f(int x) { return x + 1 > x; }", "int f(int x) { return 1; }"),
        ("int g[2], h[99] = {5}; int f(int i) { return g[i]; }", "int g[2]; int f(int i) { return 0; }"),
        ("int g; int f(int x) { g = g + 1; return g; }", "int f(int x) { return 1; }"),
        ("float f(float x) { return -(x - x) * 0 + 1; }", "float f(float x) { return (x - x) * 0 + 1; }"),
        ("int f(int n) { return n > 0 ? n : 0; }", "int f(int n) { int i = 0; while (i < n) i = i + 1; return i; }"),
        ("int f(int a[]) { return getarray(a); }", "int pad; int f(int b[]) { return getarray(b); }"),
    ] {
        check("f.c", a, b, "");
    }
}

#[test]
fn pointers_are_compared_by_what_they_point_to() {
    let module = |first: &str, index: u32| {
        format!(
            "{first}\n@g = global [4 x i32] zeroinitializer\n@p = global ptr null
            define ptr @f(ptr %out) {{
              %q = getelementptr i32, ptr @g, i32 {index}
              store ptr %q, ptr @p
              store ptr @g, ptr %out
              ret ptr %out
            }}"
        )
    };
    check("f.ll", &module("", 1), &module("@pad = global i64 0", 1), "");
    check("f.ll", &module("", 1), &module("", 2), "@f([0, ...]): A leaves a pointer to byte 4 of @g in @p");
}

/// Rotates three values `n` times, and then shows them all.
const ROTATION: &str = "define i32 @f(i32 %n, i32 %x) {
    entry:
      br label %loop
    loop:
      %a = phi i32 [ 1, %entry ], [ %b, %loop ]
      %b = phi i32 [ %x, %entry ], [ %c, %loop ]
      %c = phi i32 [ 3, %entry ], [ %a, %loop ]
      %i = phi i32 [ 0, %entry ], [ %next, %loop ]
      %go = phi i1 [ true, %entry ], [ %more, %loop ]
      %next = add i32 %i, 1
      %more = icmp slt i32 %next, %n
      br i1 %go, label %loop, label %exit
    exit:
      %high = mul i32 %a, 10
      %sum = add i32 %high, %b
      ret i32 %sum
    }";

/// `ROTATION` under other names, with copies such as `p=q` before the branch and on the back edge.
fn eliminated(before_branch: &str, on_edge: &str) -> String {
    let copies = |list: &str| -> String {
        let copy = |(to, from)| format!("move {} %{to}, %{from}\n", if to == "on" { "i1" } else { "i32" });
        list.split_whitespace().map(|pair| copy(pair.split_once('=').unwrap())).collect()
    };
    format!(
        "define i32 @f(i32 %0, i32 %1) {{
        B0:
          move i32 %p, 1\n move i32 %q, %1\n move i32 %r, 3\n move i32 %k, 0\n move i1 %on, true
          br label %B1
        B1:
          %k1 = add i32 %k, 1
          %less = icmp slt i32 %k1, %0
          {}br i1 %on, label %B2, label %B3
        B2:
          {}br label %B1
        B3:
          %u = mul i32 %p, 10
          %v = add i32 %u, %q
          ret i32 %v
        }}",
        copies(before_branch),
        copies(on_edge)
    )
}

#[test]
fn names_the_copy_that_destroys_a_live_value() {
    for (before_branch, on_edge, expected) in [
        ("k=k1", "t=p p=q q=r r=t on=less", &[][..]),
        ("t=p k=k1 u1=r r=t", "p=q q=u1 on=less", &[]),
        ("k=k1", "p=q q=r r=p on=less", &["overwrites %p", "| %r = ", "the swap problem", "a cycle", "save %p"]),
        ("k=k1", "p=q t=p q=r r=t on=less", &["the swap problem", "no cycle", "copy to %t before %p"]),
        ("k=k1", "t=p q=r p=q r=t on=less", &["the swap problem", "no cycle", "copy to %p before %q"]),
        ("k=k1 on=less", "t=p p=q q=r r=t", &["overwrites %on", "| br i1 %on"]),
        ("k=k1 t=p p=q", "q=r r=t on=less", &["overwrites %p", "| %u = mul", "a lost copy", "no remedy"]),
        ("k=k1 p=q q=r r=p on=less", "", &["overwrites %"]),
    ] {
        let (report, blame) = compare("f.ll", ROTATION, &eliminated(before_branch, on_edge));
        assert_eq!(report.difference.is_some(), !expected.is_empty(), "{before_branch}: {report:?}");
        let blame = blame.unwrap_or_default();
        assert!(expected.iter().all(|text| blame.contains(text)), "{before_branch}; {on_edge}: {blame}");
    }
}

#[test]
fn names_no_copy_for_other_mistakes() {
    let right = eliminated("k=k1", "t=p p=q q=r r=t on=less");
    for wrong in [right.replace("slt", "sle"), right.replace("%p, 10", "%p, 11"), eliminated("k=k1", "p=q q=r on=less")]
    {
        let (report, blame) = compare("f.ll", ROTATION, &wrong);
        assert!(report.difference.is_some() && blame.is_none(), "{wrong}\n{blame:?}");
    }
}

/// `text`, from `eliminated`, with each variable in an `alloca` that is loaded just before each use.
fn in_memory(text: &str) -> String {
    let ty = |name: &str| if name == "on" { "i1" } else { "i32" };
    let variable = regex::Regex::new(r"%(p|q|r|t|k|on)\b").unwrap();
    let mut lines = Vec::new();
    for (number, line) in text.lines().map(str::trim).enumerate() {
        let line = match line.strip_prefix("move ").and_then(|rest| rest.split_once(" %")) {
            Some((ty, rest)) => {
                rest.split_once(", ").map(|(to, from)| format!("store {ty} {from}, ptr %at.{to}")).unwrap()
            }
            None => line.to_owned(),
        };
        for (_, [name]) in variable.captures_iter(&line).map(|it| it.extract()) {
            lines.push(format!("%{name}.{number} = load {}, ptr %at.{name}", ty(name)));
        }
        lines.push(variable.replace_all(&line, format!("%${{1}}.{number}")).into_owned());
        if line == "B0:" {
            lines.extend(["p", "q", "r", "t", "k", "on"].map(|name| format!("%at.{name} = alloca {}", ty(name))));
        }
    }
    lines.join("\n")
}

#[test]
fn a_store_to_a_local_is_a_copy_too() {
    for (before_branch, on_edge, expected) in [
        ("k=k1", "t=p p=q q=r r=t on=less", &[][..]),
        ("k=k1", "p=q q=r r=p on=less", &["the swap problem: this store in %B2 overwrites %at.p", "load the sources"]),
        ("k=k1 on=less", "t=p p=q q=r r=t", &["a lost copy: this store in %B1 overwrites %at.on", "= load i1"]),
        ("k=k1 t=p p=q", "q=r r=t on=less", &["a lost copy: this store in %B1 overwrites %at.p", "in %B3"]),
    ] {
        let (report, blame) = compare("f.ll", ROTATION, &in_memory(&eliminated(before_branch, on_edge)));
        assert_eq!(report.difference.is_some(), !expected.is_empty(), "{before_branch}: {report:?}");
        let blame = blame.unwrap_or_default();
        assert!(expected.iter().all(|text| blame.contains(text)), "{before_branch}; {on_edge}: {blame}");
    }
}

#[test]
fn no_store_is_blamed_unless_it_stands_for_a_phi_and_is_the_cause() {
    let [right, swapped] =
        ["t=p p=q q=r r=t on=less", "p=q q=r r=p on=less"].map(|it| in_memory(&eliminated("k=k1", it)));
    let escaped =
        swapped.replace("br label %B1\nB1:", "%alias = getelementptr i8, ptr %at.p, i32 0\nbr label %B1\nB1:");
    for (a, b) in [(ROTATION, &right.replace("slt", "sle")), (ROTATION, &escaped), (&right, &swapped)] {
        let (report, blame) = compare("f.ll", a, b);
        assert!(report.difference.is_some() && blame.is_none(), "{b}\n{blame:?}");
    }
}

/// Fibonacci with naive copies, in which `%b` is both lost and read too late. `copy` spells one.
fn naive_fibonacci(ty: &str, copy: impl Fn(&str) -> String) -> Option<String> {
    let (add, zero, one) = if ty == "float" { ("fadd", "0.0", "1.0") } else { ("add", "0", "1") };
    let function = |before: &str, phis: &str, copies: &str| {
        format!(
            "define {ty} @f(i32 %n) {{\nentry:\n{before}\nbr label %loop\nloop:\n%i = phi i32 [ 0, %entry ], [ %j, %loop ]\n\
             {phis}\n%s = {add} {ty} %a, %b\n%j = add i32 %i, 1\n%c = icmp slt i32 %j, %n\n{copies}\n\
             br i1 %c, label %loop, label %exit\nexit:\nret {ty} %b\n}}"
        )
    };
    let phis =
        format!("%b = phi {ty} [ {one}, %entry ], [ %s, %loop ]\n%a = phi {ty} [ {zero}, %entry ], [ %b, %loop ]");
    let assign = |b: &str, a: &str| format!("%b = {}\n%a = {}", copy(b), copy(a));
    compare("f.ll", &function("", &phis, ""), &function(&assign(one, zero), "", &assign("%s", "%b"))).1
}

#[test]
fn names_the_fault_that_the_input_shown_needs_however_copies_are_spelled() {
    for (ty, before, after) in
        [("i32", "copy", ""), ("i32", "or", ", 0"), ("float", "fadd", ", 0.0"), ("float", "bitcast", " to float")]
    {
        let blame = naive_fibonacci(ty, |source| format!("{before} {ty} {source}{after}")).unwrap();
        assert!(blame.starts_with("%b = ") && blame.contains(&format!("| ret {ty} %b | a lost copy")), "{blame}");
    }
}

#[test]
fn sees_into_vectors_aggregates_and_lists() {
    let f = |before: &str, body: &str| format!("{before} define i32 @f(i32 %x) {{ {body} }}");
    let same = f("@g = global <2 x i32> zeroinitializer", "ret i32 %x");
    let pair =
        "define { i32, i32 } @pair(i32 %x) { %p = insertvalue { i32, i32 } undef, i32 %x, 1 ret { i32, i32 } %p }";
    let first = "define i32 @first(...) { %l = alloca ptr call void @llvm.va_start(ptr %l) %p = load ptr, ptr %l \
        %r = load i32, ptr %p ret i32 %r }";
    let stores = "%v = insertelement <2 x i32> poison, i32 %x, i32 1 store <2 x i32> %v, ptr @g ret i32 %x";
    for (a, b, expected) in [
        (f(pair, "%p = call { i32, i32 } @pair(i32 %x) %r = extractvalue { i32, i32 } %p, 1 ret i32 %r"), &same, ""),
        (f(first, "%r = call i32 (...) @first(i32 %x) ret i32 %r"), &same, ""),
        (f("@g = global <2 x i32> zeroinitializer", stores), &same, "@f(1): A leaves 1 in @g[1], but B leaves 0"),
        (f("", "%r = call i32 @llvm.abs.i32(i32 %x, i1 true) ret i32 %r"), &same, "@f(-1): A returns 1"),
        (
            f("", "%n = call i32 @llvm.cttz.i32(i32 %x, i1 true) %r = lshr i32 %n, 5 ret i32 %r"),
            &f("", "ret i32 0"),
            "",
        ),
    ] {
        check("f.ll", &a, b, expected);
    }
}

#[test]
fn declines_what_it_cannot_run() {
    let plain = "define void @f(i32 %x) { ret void }";
    let wide = "define void @f(<2 x i32> %x) { ret void }";
    let calling =
        |name: &str| format!("declare ptr @{name}(i32) define void @f(i32 %x) {{ call ptr @{name}(i32 %x) ret void }}");
    for (a, b, expected) in [
        (plain, &*calling("missing"), "B, in @f: the function @missing is not defined"),
        (&*calling("missing"), plain, "A, in @f: the function @missing is not defined"),
        (wide, wide, "A, in @f: a function that takes or returns a vector"),
    ] {
        let (report, _) = compare("f.ll", a, b);
        assert!(report.difference.is_none() && report.declined == report.tried, "{report:?}");
        assert!(report.first_declined.as_ref().is_some_and(|why| why.starts_with(expected)), "{report:?}");
    }
}
