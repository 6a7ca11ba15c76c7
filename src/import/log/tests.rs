use super::banner::{Banner, Event};
use crate::fuzzing::record_dumps;
use crate::import::Unit;

const AFTER: &str = include_str!("../../../tests/logs/after-19.log");

/// Each run, with `*` if it edits and its function's gap; then each message.
fn outline(log: impl AsRef<[u8]>) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), log).unwrap();
    let parts: Vec<String> = match record_dumps(&[file.path()]) {
        Ok((graph, record)) => {
            let runs = record.journal.runs().iter().enumerate().map(|(index, run)| {
                let function = run.function.map_or(String::new(), |it| format!(" {}", graph.name(it)));
                let gap = run.function.and_then(|it| record.imported.as_ref()?.gap(it, index));
                let gap = gap.map_or(String::new(), |gap| format!(" {gap:?}"));
                format!("{}{}{function}{gap}", run.name, if run.end > run.begin { "*" } else { "" })
            });
            runs.chain([record.notices(&graph), record.errors()].concat().into_iter().map(|it| it.message)).collect()
        }
        Err(error) => vec![error.message],
    };
    parts.join(" | ").replace(&file.path().display().to_string(), "log")
}

/// A line such as `After A on f = f1 g2` is a banner, and then functions that return those numbers.
#[track_caller]
fn check(script: &str, expected: &str) {
    let function = |word: &str| match word {
        "module" => "; ModuleID = 'a.c'\n".to_owned(),
        _ => format!("define i32 @{}() {{\n  ret i32 {}\n}}\n", &word[..1], &word[1..]),
    };
    let expand = |line: &str| match line.split_once(" =") {
        Some((banner, dump)) => {
            format!("*** IR Dump {banner} ***\n{}", dump.split_whitespace().map(function).collect::<String>())
        }
        None => format!("{line}\n"),
    };
    assert_eq!(outline(script.lines().map(str::trim).map(expand).collect::<String>()), expected);
}

#[test]
fn banners_name_their_pass_and_what_it_ran_on() {
    use Event::*;
    use Unit::*;
    type Row = (&'static str, Event, &'static str, Option<Unit>, &'static [&'static str]);
    let rows: [Row; 13] = [
        ("; *** IR Dump After A<b, c> on [module] ***", After, "A<b, c>", Some(Module), &[]),
        ("\tmov r0*** IR Dump Before 12-A on come on in ***", Before, "A", Some(Function), &["come on in"]),
        (
            "*** IR Dump After (anonymous namespace)::A on f ***",
            After,
            "(anonymous namespace)::A",
            Some(Function),
            &["f"],
        ),
        (
            "*** IR Dump After A on (f, ..., g) omitted because no change ***",
            Unchanged,
            "A",
            Some(CallGraph),
            &["f", "g"],
        ),
        ("*** IR Dump After A on Parallel Loop at depth 1 containing: %1<header> ***", After, "A", Some(Loop), &[]),
        ("*** IR Dump After A on loop %a in function f (invalidated) ***", After, "A", Some(Loop), &["f"]),
        ("*** IR Dump After A on f filtered out ***", NotShown, "A", Some(Function), &["f"]),
        ("*** IR Deleted After A on f ***", NotShown, "A", Some(Function), &["f"]),
        ("*** IR Pass PassManager<Loop> invalidated ***", Ignored, "PassManager<Loop>", None, &[]),
        ("*** IR Dump After Work on loops (w) ***", After, "Work on loops (w)", None, &[]),
        ("*** IR Dump After A b (c) *** (function: f)", After, "A b (c)", Some(Function), &["f"]),
        ("# *** IR Dump After Work on blocks ***:", After, "Work on blocks", Some(MachineFunction), &[]),
        ("*** IR Dump After A b (c) on f ***", After, "A b (c)", Some(MachineFunction), &["f"]),
    ];
    for (line, event, pass, unit, functions) in rows {
        let functions = functions.iter().map(|&it| it.to_owned()).collect();
        assert_eq!(Banner::find(line).unwrap().1, Banner { event, pass: pass.into(), unit, functions });
    }
    assert_eq!(Banner::find("@s = constant [9 x i8] c\"*** IR Dump After A on f ***\""), None);
}

#[test]
fn a_dump_before_a_pass_shows_the_work_of_the_last() {
    check(
        "Before A on f = f1\n Before B on f = f2\n Before A on g = g1\n Before M on [module] = module f3 g1",
        "start* | A* f | start* g | B* f | A g | M",
    );
    check(
        "Before M on [module] = module f1 g1\n Before A on f = f2\n Before A on g = g2",
        "start* | M* | M* g | A f Unseen | A g Unseen",
    );
}

#[test]
fn the_work_of_passes_that_are_not_printed_is_not_blamed_on_one_that_is() {
    check(
        "Before A on f = f1\n After A on f = f2\n Before A on f = f3\n After A on f = f3",
        "start* | A* f | earlier passes* f | A f",
    );
    check(
        "After A on f = f1\n After A on f = f2",
        "start | A* f | A* f | log seems to show only chosen passes, so a dump may hold the work of others too",
    );
    check(
        "Running pass 1 A on f\n After A on f = f1\n Running pass 2 B on f\n Running pass 3 C on g\n After C on g = g1",
        "start | A* f | C* g",
    );
    check(
        "At Start = module f1 g1\n After A on f filtered out =\n After M on [module] = g2",
        "start* | A f Unseen | M*",
    );
}

#[test]
fn a_loop_that_has_only_its_header_s_name_is_no_function() {
    check(
        "At Start = module f1\n After LCSSAPass on f = f2\n After L on for.cond omitted because no change =",
        "start* | LCSSAPass* f | L f",
    );
    check(
        "At Start = module f1\n After A on f = f1\n *** IR Pass LoopDeletionPass invalidated ***",
        "start* | A f | LoopDeletionPass f Unseen",
    );
}

#[test]
fn a_loop_s_dump_that_repeats_the_function_is_no_change() {
    let blocks = "2: ; preds = %1, %4\n  %3 = phi i1 [ true, %1 ], [ %0, %4 ]\n  br i1 %3, label %4, label %5\n\
                  4: ; preds = %2\n  br i1 %0, label %2, label %5\n";
    let exit = "5: ; preds = %2, %4\n  %6 = xor i1 %3, true\n  ret i1 %6\n";
    let log = format!(
        "*** IR Dump After A on f ***\ndefine i1 @f(i1 %0) {{\n  br label %2\n{blocks}{exit}}}\n\
         *** IR Dump After L on <unnamed loop> ***\n\n; Preheader:\n  br label %2\n; Loop:\n{blocks}; Exit blocks\n{exit}{exit}"
    );
    assert_eq!(outline(log), "start | A* f | L f Loop");
}

#[test]
fn other_output_is_kept_apart() {
    check(
        "After A on f = f1\n a.c:1:1: warning: odd\n After B on f = f1",
        "start | A* f | B f | log:5: a.c:1:1: warning: odd",
    );
    check("After A on f = f1 module f2", "start | A* f | log:5: ; ModuleID = 'a.c'");
    check(
        "At Start = module f1\n At Start = module f2",
        "start* | log:6: another compilation starts here, and only the first, of 'a.c', is shown",
    );
}

#[test]
fn each_kind_of_log_of_one_compilation_tells_the_same_story() {
    let story = "SROAPass* sum | LoopSimplifyPass sum | LCSSAPass* sum | LoopRotatePass* sum Loop";
    let logs = [
        AFTER,
        include_str!("../../../tests/logs/after-16.log"),
        include_str!("../../../tests/logs/both-19.log"),
        include_str!("../../../tests/logs/changed-14.log"),
    ];
    logs.map(outline).iter().for_each(|outline| assert!(outline.contains(story), "{outline}"));
    let before = outline(include_str!("../../../tests/logs/before-19.log"));
    assert!(before.starts_with("start* | SROAPass* sum | LoopSimplifyPass sum | LCSSAPass* sum Loop"), "{before}");
    assert!(before.contains("LoopRotatePass* sum | InlinerPass twice Unseen | InlinerPass* sum"), "{before}");
}

#[test]
fn shells_and_terminals_change_nothing() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    let record = "\n    + CategoryInfo : NotSpecified: (; *** IR Dump A on sum ***:String) [], RemoteException\n    \
                  + FullyQualifiedErrorId : NativeCommandError\n \n";
    let forms = [
        AFTER.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{}", AFTER.trim_end()).into_bytes(),
        AFTER.replace("***", "\x1b[1;31m***\x1b[0m").into_bytes(),
        AFTER.replace("in function sum ***", "in function sum\n ***").into_bytes(),
        utf16(&AFTER.replace("; Function Attrs", "; \u{a0a}上\n; Function Attrs").replace('\n', "\r\n")),
        utf16(&AFTER.replacen('\n', record, 1).replace("= %", "= \n%")),
    ];
    for (index, form) in forms.iter().enumerate() {
        assert_eq!(outline(form), outline(AFTER), "form {index}");
    }
}

#[test]
fn a_crash_is_blamed_only_on_the_pass_that_the_stack_dump_names() {
    let crash = outline(include_str!("../../../tests/logs/crash-19.log"));
    assert!(
        crash.ends_with("SROAPass* sum | log:27: the compiler crashed in `trigger-crash-function`, on @sum"),
        "{crash}"
    );
    check(
        "After A on f = f1\n LLVM ERROR: out of memory",
        "start | A* f | log:5: the compiler crashed, and the log does not say in which pass",
    );
    check(
        "After A on f = f1\n Stack dump:\n 1. Running pass 'Function Pass Manager' on module 'a'.\n \
         2. Running pass 'B c' on function '@f'",
        "start | A* f | log:5: the compiler crashed in `B c`, on @f",
    );
}

#[test]
fn a_cut_dump_changes_nothing() {
    let rows = [
        ("After LCSSAPass on sum", "phi i3", "LCSSAPass sum CutShort"),
        ("After LoopRotatePass", "; Loop:\n", "LoopRotatePass sum Unseen"),
        ("After GlobalDCEPass", "target triple", "GlobalDCEPass"),
        ("After Finalize", "bb.1", "(finalize-isel) sum"),
    ];
    for (banner, end, last) in rows {
        let start = AFTER.find(banner).unwrap();
        let found = outline(&AFTER[..start + AFTER[start..].find(end).unwrap() + end.len()]);
        assert!(found.contains(&format!("{last} | log breaks off at line ")), "{found}");
    }
}

#[test]
fn a_loop_that_ends_a_log_needs_its_own_blocks_and_not_its_exits() {
    let start = AFTER.find("After LoopRotatePass").unwrap();
    for (end, is_whole) in [
        ("br label %7\n", false),
        ("label %4, lab", false),
        ("label %4, label %._cr", false),
        ("!llvm.loop !0\n", true),
        ("; Exit blocks\n", true),
        ("[ %6, %7 ]\n  br label %3", true),
    ] {
        let (before, dump) = AFTER.split_at(start + AFTER[start..].find("; Loop:").unwrap());
        let found = outline(format!("{before}{}", &dump[..dump.find(end).unwrap() + end.len()]));
        let expected = if is_whole { "LoopRotatePass* sum Loop" } else { "LoopRotatePass sum Unseen | log breaks off" };
        assert!(found.contains(expected) && found.contains("breaks off") != is_whole, "{end}: {found}");
    }
}

#[test]
fn what_is_no_log_is_named() {
    assert_eq!(outline(""), "log is empty");
    for end in ["", "\n"] {
        assert!(outline(AFTER.replace('\n', "\r") + end).starts_with("cannot read log: its lines end in CR alone"));
    }
    assert!(outline(format!("1%\r2%\r{AFTER}")).contains("LoopRotatePass* sum"));
    assert_eq!(outline("a.c:1:1: error: no\n"), "log has no `*** IR Dump` banner");
    assert_eq!(outline("\x7fELF\0"), "log is a binary file, not a log");
    assert_eq!(
        outline("define void @f() {\n  ret void\n}"),
        "start* | log is one module and no log, so there are no passes"
    );
    assert!(outline("*** IR Dump After A on f ***\n \n-  %1 = alloca i32\n").contains("-print-changed=diff"));
}
