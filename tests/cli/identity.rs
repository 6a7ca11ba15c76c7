//! What the diff between two dumps shows: the change, and no renumbering.

use std::fmt::Write;

use super::phiscope;

/// The rows that the last pass changes, without their ids, and the function after it.
fn last_change(dumps: &std::path::Path) -> (Vec<String>, String) {
    let run = |view: &str| {
        let arguments = ["debug", "--dumps", dumps.to_str().unwrap(), "--batch", "-x", "goto end", "-x", view];
        phiscope(&arguments).succeeds()
    };
    let row = |line: &str| {
        let mut words = line.split_whitespace();
        let sign = words.next().filter(|sign| ["+", "-", ">"].contains(sign))?;
        Some(std::iter::once(sign).chain(words.skip(1)).collect::<Vec<_>>().join(" "))
    };
    (run("print diff").lines().filter_map(row).collect(), run("print ir"))
}

fn diff(before: &str, after: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("1.ll"), before).unwrap();
    std::fs::write(folder.path().join("2.ll"), after).unwrap();
    last_change(folder.path()).0
}

/// A hundred statements that look alike, with names counted off after `prefix`, and perhaps a dead one in their midst.
fn look_alikes(prefix: &str, has_dead: bool) -> String {
    let (mut text, mut last) = (format!("define i32 @f(i32 %{prefix}0) {{\n{prefix}1:\n"), 0);
    let mut numbers = 2..;
    for statement in 0..100 {
        if has_dead && statement == 3 {
            writeln!(text, "  %{prefix}{} = add i32 %{prefix}{last}, 1", numbers.next().unwrap()).unwrap();
        }
        let number = numbers.next().unwrap();
        writeln!(text, "  %{prefix}{number} = add i32 %{prefix}{last}, 1, !dbg !{}", 7 * number).unwrap();
        last = number;
    }
    text + &format!("  ret i32 %{prefix}{last}\n}}\n")
}

#[test]
fn one_deletion_that_renumbers_a_hundred_is_one_line() {
    for prefix in ["", "t", "op"] {
        let changes = diff(&look_alikes(prefix, true), &look_alikes(prefix, false));
        assert_eq!(changes, [format!("- %{prefix}5 = add i32 %{prefix}4, 1")]);
    }
}

#[test]
fn so_is_one_insertion_and_its_name_is_its_own() {
    assert_eq!(diff(&look_alikes("", false), &look_alikes("", true)), ["+ %102 = add i32 %4, 1"]);
    assert_eq!(diff(&look_alikes("t", false), &look_alikes("t", true)), ["+ %t5.1 = add i32 %t4, 1"]);
}

#[test]
fn a_replacement_leaves_its_users_alone() {
    let function =
        |line: &str| format!("define i32 @f(i32 %0) {{\n  %2 = {line}\n  %3 = xor i32 %2, 5\n  ret i32 %3\n}}");
    let changes = diff(&function("mul i32 %0, 8"), &function("shl i32 %0, 3"));
    assert_eq!(changes, ["- %2 = mul i32 %0, 8", "+ %2 = shl i32 %0, 3"]);
}

#[test]
fn a_hoisted_instruction_has_moved() {
    let function = |outside: &str, inside: &str, [header, value, exit]: [u32; 3]| {
        format!(
            "define void @f(i32 %0, ptr %1) {{\n{outside}\n  br label %{header}\n{header}:\n{inside}
               store volatile i32 %{value}, ptr %1\n  br i1 undef, label %{header}, label %{exit}\n{exit}:\n  ret void\n}}"
        )
    };
    let (before, after) =
        (function("", "%4 = mul i32 %0, %0", [3, 4, 5]), function("%3 = mul i32 %0, %0", "", [4, 3, 5]));
    assert_eq!(diff(&before, &after), ["> %4 = mul i32 %0, %0"]);
}

#[test]
fn the_dump_of_a_loop_changes_that_loop_and_not_its_twin() {
    let twin = |[before, header, counter, next, test, exit]: [u32; 6], flag: &str| {
        format!(
            "{header}: ; preds = %{before}, %{header}\n  %{counter} = phi i32 [ 0, %{before} ], [ %{next}, %{header} ]\n  %{next} = add {flag}i32 %{counter}, 1
               %{test} = icmp slt i32 %{next}, %0\n  br i1 %{test}, label %{header}, label %{exit}\n"
        )
    };
    let (first, second) = ([1, 2, 3, 4, 5, 6], [6, 7, 8, 9, 10, 11]);
    let log = format!(
        "*** IR Dump After LCSSAPass on f ***\ndefine void @f(i32 %0) {{\n  br label %2\n{}6:\n  br label %7\n{}11:\n  ret void\n}}
*** IR Dump After IndVarSimplifyPass on loop %7 in function f ***\n\n; Preheader:\n6: ; preds = %2\n  br label %7\n\n; Loop:\n{}
; Exit blocks\n11: ; preds = %7\n  ret void\n",
        twin(first, ""),
        twin(second, ""),
        twin(second, "nuw "),
    );
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log).unwrap();
    let (changes, function) = last_change(file.path());
    assert_eq!(changes, ["- %9 = add i32 %8, 1", "+ %9 = add nuw i32 %8, 1"]);
    assert!(function.contains("partial") && function.contains("%4 = add i32 %3, 1"), "{function}");
}

#[test]
fn a_block_that_a_loops_dump_leaves_out_keeps_its_name_to_itself() {
    let log = "*** IR Dump After LCSSAPass on f ***
define void @f(ptr %0) {\n  store i32 0, ptr %0\n  br label %2
2:\n  %3 = phi i32 [ 0, %1 ], [ %4, %2 ]\n  %4 = add i32 %3, 1\n  br i1 undef, label %2, label %5\n5:\n  ret void\n}
*** IR Dump After LoopRotatePass on loop %3 in function f ***\n\n; Preheader:\n2: ; preds = %1\n  br label %3\n\n; Loop:
3: ; preds = %2, %3\n  %4 = phi i32 [ 0, %2 ], [ %5, %3 ]\n  %5 = add i32 %4, 1\n  br i1 undef, label %3, label %6\n\n; Exit blocks\n6: ; preds = %3\n  ret void\n";
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, log).unwrap();
    let function = last_change(file.path()).1;
    let labels: Vec<&str> =
        function.lines().filter(|line| line.ends_with(':')).flat_map(|it| it.split(' ').next_back()).collect();
    assert_eq!(labels, ["1:", "6:", "2:", "5:"], "{function}");
    assert!(function.contains("store i32 0, ptr %0"), "{function}");
}

/// A function of these lines, which a `|` parts.
fn function(body: &str) -> String {
    format!("define i32 @f(i32 %a) {{\n{}\n}}\n", body.replace('|', "\n"))
}

#[test]
fn a_counter_that_names_each_node_for_good_is_trusted() {
    let rest = "%v6 = mul i32 %a, %v3|%v5 = xor i32 %v6, %v7|ret i32 %v5";
    let before = function(&format!("%v3 = mul i32 %a, 2|%v7 = sub i32 %a, 1|{rest}"));
    let after = function(&format!("%v12 = sub i32 %a, 1|%v3 = mul i32 %a, 2|{}", rest.replace("%v7", "%a")));
    let changes = diff(&before, &after);
    assert!(changes.contains(&"+ %v12 = sub i32 %a, 1".to_owned()), "{changes:?}");
}

#[test]
fn a_new_node_never_shares_its_name_with_the_heir_of_another() {
    let rest = |first: usize| -> String {
        let line = |at: usize| format!("%t{} = xor i32 %t{at}, {}|", at + 1, at - first);
        (first..first + 6).map(line).collect::<String>() + &format!("ret i32 %t{}", first + 6)
    };
    let before = function(&format!("%t1 = mul i32 %a, 2|{}", rest(1)));
    let after = function(&format!("%t1 = and i32 %a, 5|%t2 = shl i32 %a, 1|{}", rest(2)));
    let changes = diff(&before, &after);
    let new_names: Vec<&str> = changes.iter().filter_map(|it| it.strip_prefix("+ ")?.split(' ').next()).collect();
    assert_eq!(new_names.iter().filter(|&&name| name == "%t1").count(), 1, "{changes:?}");
}

#[test]
fn a_long_stretch_of_like_lines_keeps_its_nodes() {
    let stores = |ends: &str| {
        let body: String = (0..17_000).map(|index| format!("store i32 {}, ptr null|", index % 2)).collect();
        function(&format!("store i8 {ends}, ptr null|{body}store i16 {ends}, ptr null|ret i32 0"))
    };
    assert_eq!(diff(&stores("1"), &stores("2")).len(), 4);
}
