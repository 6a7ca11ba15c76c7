//! `trace` and `debug --batch`. The trace lists every edit, so it is the oracle for where each command must stop.

use serde_json::{Value, json};

use crate::{GCD, phiscope};

const PRIMES: &str = "samples/primes.sy";

fn lines(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn trace(file: &str) -> Vec<Value> {
    lines(&phiscope(&["trace", file]).succeeds())
}

fn arguments<'a>(file: &'a str, mode: &'a str, commands: &[&'a str]) -> Vec<&'a str> {
    ["debug", file, "--batch", mode].into_iter().chain(commands.iter().flat_map(|&command| ["-x", command])).collect()
}

fn debug(file: &str, commands: &[&str]) -> Vec<Value> {
    let answers = lines(&phiscope(&arguments(file, "--json", commands)).succeeds());
    assert_eq!(answers.len(), commands.len());
    answers
}

fn last(file: &str, commands: &[&str]) -> Value {
    debug(file, commands).pop().unwrap()
}

fn text(file: &str, commands: &[&str]) -> String {
    last(file, commands)["text"].as_str().unwrap().to_owned()
}

fn core(event: &Value) -> Vec<&Value> {
    ["step", "pass", "function", "edit", "node", "op", "reason"]
        .iter()
        .map(|&field| event.get(field).unwrap())
        .collect()
}

/// Continuing must stop at just the edits that `is_hit` picks from the trace, in both directions.
#[track_caller]
fn check_breakpoint(file: &str, breakpoint: &str, is_hit: impl Fn(&Value) -> bool) {
    let expected: Vec<Value> = trace(file).into_iter().filter(is_hit).collect();
    assert!(!expected.is_empty());
    let count = expected.len();
    let answers =
        debug(file, &[vec![breakpoint], vec!["continue"; count + 1], vec!["reverse-continue"; count + 1]].concat());
    let stops = answers[1..=count].iter().chain(answers[count + 2..2 * count + 2].iter().rev());
    for (stop, expected) in stops.zip(expected.iter().cycle()) {
        assert_eq!((core(stop), &stop["breakpoint"]), (core(expected), &1.into()));
    }
    assert_eq!((&answers[count + 1]["mark"], &answers[2 * count + 2]["step"]), (&"end".into(), &0.into()));
}

#[test]
fn the_trace_numbers_its_steps_and_nodes_and_gives_every_edit_a_reason() {
    let trace = trace(PRIMES);
    assert!(
        trace.iter().zip(1..).all(|(edit, step)| edit["step"] == step && edit["reason"].as_str().unwrap().len() > 10)
    );
    assert!(trace.iter().filter(|edit| edit["edit"] == "create").zip(1..).all(|(edit, id)| edit["node"] == id));
    for edit in &trace {
        let (file, line) = edit["location"].as_str().unwrap().split_once(':').unwrap();
        let source = std::fs::read_to_string(file).unwrap();
        assert!(source.lines().nth(line.parse::<usize>().unwrap() - 1).is_some(), "{edit}");
    }
    let passes =
        ["lower", "mem2reg", "simplifycfg", "gvn", "dag-build", "isel", "schedule", "out-of-ssa", "regalloc", "frame"];
    assert!(passes.iter().all(|&pass| trace.iter().any(|edit| edit["pass"] == pass)));
}

#[test]
fn each_kind_of_breakpoint_stops_where_the_trace_says() {
    check_breakpoint(GCD, "break 37", |it| it["edit"] == "create" && it["node"] == 37);
    check_breakpoint(GCD, "b erase #16", |it| it["edit"] == "erase" && it["node"] == 16);
    check_breakpoint(GCD, "break line 4", |it| it["line"] == 4);
    check_breakpoint(GCD, "break create if op == phi && function == gcd", |it| {
        it["edit"] == "create" && it["op"] == "phi" && it["function"] == "gcd"
    });
    check_breakpoint(GCD, "break erase if pass==mem2reg&&line>=5 || id == 15", |it| {
        it["edit"] == "erase" && ((it["pass"] == "mem2reg" && it["line"].as_u64() >= Some(5)) || it["node"] == 15)
    });
    check_breakpoint(PRIMES, "break create if type == i1 && pass != legalize-types", |it| {
        it["edit"] == "create" && it["op"] == "icmp"
    });
}

#[test]
fn a_watch_stops_when_the_node_or_its_users_change() {
    // #19 is the slot of `r`, which one store and one load use.
    let edits = |it: &Value| (it["edit"].as_str().unwrap().to_owned(), it["op"].as_str().unwrap().to_owned());
    let stops = debug(GCD, &[vec!["watch 19"], vec!["continue"; 7]].concat());
    let expected = ["create", "erase"].into_iter().zip([["alloca", "store", "load"], ["store", "load", "alloca"]]);
    let expected: Vec<_> = expected.flat_map(|(edit, ops)| ops.map(|op| (edit.to_owned(), op.to_owned()))).collect();
    assert_eq!(stops[1..7].iter().map(edits).collect::<Vec<_>>(), expected);
    assert_eq!(stops[7]["mark"], "end");
}

#[test]
fn a_pass_breakpoint_stops_on_a_mark_even_if_the_pass_does_nothing() {
    let stops = debug(GCD, &["break pass instcombine:2", "c", "c", "rc"]);
    for (stop, function) in stops[1..].iter().zip(["gcd", "main", "gcd"]) {
        assert_eq!([&stop["pass"], &stop["function"], &stop["mark"]], ["instcombine", function, "begin"]);
        assert!(stop["edit"].is_null() && stop["node"].is_null() && stop["op"].is_null());
    }
}

#[test]
fn breakpoints_can_be_listed_disabled_and_deleted() {
    let answers = debug(
        GCD,
        &["b 5", "b 9", "b 20", "disable 1", "delete 2", "c", "info breakpoints", "enable", "rc", "delete", "c"],
    );
    assert_eq!(
        (&answers[5]["node"], &answers[8]["node"], &answers[10]["mark"]),
        (&20.into(), &5.into(), &"end".into())
    );
    assert_eq!(answers[6]["text"], "1   disabled  when #5 is created\n3   enabled   when #20 is created\n");
}

#[test]
fn moves_by_edit_rewrite_and_pass() {
    let trace = trace(GCD);
    let answers = debug(GCD, &["backi", "stepi", "stepi 40", "backi", "goto 100"]);
    assert_eq!(answers[0]["step"], 0);
    answers[1..]
        .iter()
        .zip([1, 41, 40, 100])
        .for_each(|(answer, step)| assert_eq!(core(answer), core(&trace[step - 1])));

    let ends: Vec<&Value> =
        trace.chunk_by(|a, b| a["rewrite"] == b["rewrite"]).map(|edits| edits.last().unwrap()).collect();
    // Each of two slots has two lessons, and so has renaming.
    let stops = ends.len() + 6;
    let answers = debug(GCD, &[vec!["step"; stops], vec!["back"; stops - 1]].concat());
    let (forwards, backwards) = answers.split_at(stops);
    assert!(forwards.iter().filter(|it| it["mark"] != "lesson").map(core).eq(ends.into_iter().map(core)));
    assert!(backwards.iter().map(core).eq(forwards.iter().rev().skip(1).map(core)));

    let answers = debug(
        GCD,
        &["next", "next", "next 2", "prev", "next changed", "function main", "goto gvn", "next 99", "prev 99"],
    );
    let places: Vec<String> =
        answers.iter().map(|it| format!("{} {}", it["pass"], it["function"]).replace('"', "")).collect();
    let expected = ["lower null", "mem2reg gcd", "instcombine gcd", "sroa gcd", "lcssa gcd", "null main", "gvn main"];
    assert_eq!(places, [&expected[..], &["tail-duplication main", "null null"]].concat());
}

#[test]
fn why_tells_a_life_from_source_to_register() {
    let story = text(GCD, &["why 37"]);
    let parts = [
        "(not created yet)",
        "gcd.c:2:",
        "lower creates #10 %n.addr",
        "mem2reg creates #37",
        "dominance frontier of %while.body",
    ];
    let rest = parts
        .into_iter()
        .chain(["src/passes/mem2reg/", "loop-rotate erases #37", "regalloc changes"])
        .try_fold(&*story, |rest, part| rest.split_once(part).map(|(_, after)| after));
    assert!(rest.is_some(), "{story}");
    let ending = |node: &str| text(GCD, &[node]).split_once("How it ends").unwrap().1.to_owned();
    assert!(["sdiv  r2, r0, r1", "mls   r2, r2, r1, r0"].iter().all(|line| ending("why 22").contains(line)));
    assert!(["cmp   r1, #0", "ble"].iter().all(|line| ending("why 17").contains(line)));
    assert!(text(GCD, &["why 10"]).contains("mem2reg creates #37"));
}

#[test]
fn liveness_still_holds_once_registers_are_shared() {
    assert_eq!(text(GCD, &["goto regalloc", "print live"]), text(GCD, &["goto coalesce", "print live"]));
}

#[test]
fn choosing_a_function_keeps_to_the_pass() {
    let answer = last(GCD, &["function main", "goto gvn", "function gcd", "next"]);
    assert_eq!([&answer["pass"], &answer["function"]], ["loop-simplify", "gcd"]);
}

#[test]
fn compares_the_ways_out_of_ssa_and_leaves_the_record_as_it_was() {
    let swap = "samples/swap.ll";
    let answers = debug(swap, &["goto regalloc", "print ir", "print methods", "print ir"]);
    assert_eq!(answers[1], answers[3]);
    let describe =
        |it: &Value| format!("{} {} {} {}", it["method"], it["copies"], it["new_blocks"], it["difference"].is_null());
    let methods: Vec<String> =
        answers[2]["methods"].as_array().unwrap().iter().map(|it| describe(it).replace('"', "")).collect();
    let expected = [
        "naive 6 0 false",
        "split 7 1 true",
        "temps 7 0 true",
        "sreedhar1 9 0 true",
        "sreedhar 6 0 true",
        "boissinot 6 0 true",
    ];
    assert_eq!(methods, expected);
    let table = text(swap, &["next", "print methods"]);
    assert!(std::fs::read_to_string("docs/ssa.md").unwrap().replace('\r', "").contains(&table), "{table}");
}

#[test]
fn uses_gives_the_chains_at_the_cursor() {
    let answers = debug(GCD, &["next", "uses 22", "next", "uses 22", "goto end", "uses 22"]);
    let chains = |answer: &Value| format!("{} {} {}", answer["live"], answer["operands"], answer["users"]);
    assert_eq!(
        [1, 3, 5].map(|index| chains(&answers[index])),
        ["true [20,21] [23]", "true [36,37] [37]", "false [] []"]
    );
}

#[test]
fn prints_each_view() {
    let views = ["ir", "diff", "cfg", "dom", "frontiers", "live", "dag", "asm"].map(|view| format!("print {view}"));
    let commands: Vec<&str> = ["goto mem2reg"].into_iter().chain(views.iter().map(String::as_str)).collect();
    insta::assert_snapshot!(phiscope(&arguments(GCD, "-O2", &commands)).succeeds());
}

#[test]
fn overlays_lessons_and_analyses_have_fields() {
    let swap = "samples/swap.ll";
    let cases = [
        (GCD, "goto mem2reg;print dom", "/blocks/2", json!({ "block": 13, "idom": 12, "reachable": true })),
        (GCD, "goto mem2reg;print frontiers", "/blocks/2", json!({ "block": 13, "frontier": [12] })),
        (
            GCD,
            "goto mem2reg;print live",
            "/blocks/2",
            json!({ "block": 13, "live_in": [36, 37], "live_out": [22, 37] }),
        ),
        (GCD, "goto mem2reg;print ranges", "/ranges/0/segments", json!([{ "from": 1, "to": 15, "live_out": true }])),
        (GCD, "goto mem2reg;print loops", "/loops/0/latches", json!([13])),
        (GCD, "goto mem2reg;print loops", "/names/13", json!("while.body")),
        (PRIMES, "next;print loops", "/loops/1/parent", json!(9)),
        (PRIMES, "goto mem2reg;print interference", "/conventional", json!(true)),
        (
            swap,
            "next;print interference",
            "/classes/0",
            json!({ "members": [7, 8], "free": false, "conflicts": [[7, 8]] }),
        ),
        (swap, "next;print critical", "/edges", json!([[4, 4]])),
        (GCD, "goto dag-build;print ranges", "/incomplete", json!("none: a DAG has no order yet")),
        (GCD, "next;step", "/edit", Value::Null),
        (GCD, "next;step 2", "/lesson", json!({ "subject": 8, "defining": [7, 13], "placed": [12], "pruned": [] })),
        (GCD, "goto 47;print stacks", "/stacks/1/stack/1", json!({ "value": "%n.1", "node": 37, "block": 12 })),
        (GCD, "goto mem2reg;print stacks", "/stacks", json!([])),
        (PRIMES, "info passes", "/passes/1/computed", json!(["cfg", "dominators", "frontiers"])),
        (PRIMES, "info passes", "/passes/3/reused", json!(["cfg"])),
        (PRIMES, "info passes", "/passes/4/invalidated", json!(["cfg", "dominators", "frontiers"])),
    ];
    for (file, commands, field, expected) in cases {
        assert_eq!(last(file, &commands.split(';').collect::<Vec<_>>()).pointer(field), Some(&expected), "{commands}");
    }
}

#[test]
fn the_assembly_is_live_and_ends_as_what_compile_emits() {
    let compiled = |level: &str| phiscope(&["compile", PRIMES, level]).succeeds();
    let unoptimised = compiled("--passes=");
    assert!(unoptimised.contains(&text(PRIMES, &["goto lower", "print asm"])));
    for place in ["goto dce", "goto isel", "goto end"] {
        assert!(compiled("-O2").contains(&text(PRIMES, &[place, "print asm"])));
    }
    let halfway = text(PRIMES, &["next", "step 3", "print asm"]);
    let (notice, listing) = halfway.split_once('\n').unwrap();
    assert!(notice.contains("last checkpoint") && unoptimised.contains(listing));
}

#[test]
fn a_bad_command_gets_its_line_and_a_message_and_the_rest_still_run() {
    let cases = [
        ("break 99999", "no node #99999"),
        ("why 0", "no node #0"),
        ("goto 99999", "no step 99999"),
        ("goto gvm", "no pass `gvm`"),
        ("goto gvn:9", "no `gvn:9`"),
        ("goto erase 1", "never erased"),
        ("break line 99", "no line 99"),
        ("break create if op == fi", "no opcode `fi`"),
        ("break create if function == gdc", "no function `gdc`"),
        ("break create if colour == 1", "not `colour`"),
        ("delete 4", "no breakpoint 4"),
        ("print", "`print` takes"),
        ("étape", "no command `étape`"),
    ];
    for (command, message) in cases {
        let outcome = phiscope(&arguments(GCD, "--json", &[command, "stepi"]));
        let answers = lines(&outcome.output);
        assert!(answers[0]["error"].as_str().unwrap().contains(message) && answers[1]["step"] == 1, "{outcome:?}");
        outcome.fails(2, &[&format!("in command 1, `{command}`"), message]);
    }
}
