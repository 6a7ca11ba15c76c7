//! Lessons: played line by line and on screen, printed, and written by a teacher.

use crate::{GCD, Outcome, phiscope, phiscope_given, saved};

const LESSONS: [&str; 11] = ["1", "2", "3", "4", "5", "6", "7", "8", "9", "10", "11"];

/// The answers in the key of a worksheet.
#[track_caller]
fn key(arguments: &[&str]) -> Vec<String> {
    let sheet = phiscope(&[&["learn", "--worksheet", "--answers"], arguments].concat()).succeeds();
    let answers = sheet.lines().filter_map(|line| line.strip_prefix("Answer: `").or(line.strip_prefix("答案：`")));
    answers.map(|answer| answer.trim_end_matches('`').to_owned()).collect()
}

fn play(arguments: &[&str], replies: &str) -> Outcome {
    phiscope_given(&[&["learn", "--batch"], arguments].concat(), replies.as_bytes())
}

fn play_file(text: &str, replies: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my lesson.md");
    std::fs::write(&path, text).unwrap();
    play(&[path.to_str().unwrap(), "--language", "en"], replies)
}

/// For each lesson. They follow from its programs, and are not taken from the key.
const KNOWN: [&[&str]; 11] = [
    &["@steps, @main", "7", "%mul", "3"],
    &["%m.1, %n.1", "%cmp, %rem, %m.1", "%n.1"],
    &["%if.then, %if.else", "%entry, %while.cond, %while.body, %if.end", "%while.body", "%if.end", "%while.cond"],
    &["%n.addr, %count, %next", "%entry, %if.end", "%while.cond", "%if.end", "3"],
    &["cfg, dominators, frontiers", "none", "cfg, dominators, frontiers", "cfg, dominators"],
    &["%m.1, %n.1", "7", "2"],
    &["3", "4", "%loop->%loop", "122222", "7"],
    &["%m, %n, %rem, %m.1, %n.1", "no", "6", "2"],
    &["%rem, %c.1", "add, icmp", "sdiv, mul, sub", "MLA"],
    &["%m.1, %n.1", "%rem, %n.1", "%n.1", "r0"],
    &["instcombine", "mem2reg", "17", "out-of-ssa<naive>"],
];

/// One too many and one too few.
fn near_misses(answer: &str) -> [String; 2] {
    match (answer, answer.parse::<usize>()) {
        (_, Ok(number)) => [number + 1, number - 1].map(|it| it.to_string()),
        ("no", _) => ["yes", "是"].map(String::from),
        ("none", _) => ["cfg", "."].map(String::from),
        _ => [format!("{answer}, %and"), answer.split_once(", ").map_or("none", |it| it.1).to_owned()],
    }
}

/// `✓` or `✗` for each reply.
fn marks(output: &str) -> String {
    output.lines().filter(|line| line.starts_with(['✓', '✗'])).filter_map(|line| line.chars().next()).collect()
}

#[test]
fn every_lesson_marks_right_and_wrong_answers_in_both_languages() {
    for ((lesson, answers), language) in LESSONS.into_iter().zip(KNOWN).flat_map(|it| [(it, "en"), (it, "zh")]) {
        let count = answers.len();
        let check = |replies: &dyn Fn(&str) -> String, each: &str, right: usize, at_once: usize| {
            let replies: String = answers.iter().map(|answer| replies(answer) + "\n").collect();
            let output = play(&[lesson, "--language", language], &replies).succeeds();
            let score = match language {
                "en" => format!("{right} of {count} right, {at_once} at the first try.\n"),
                _ => format!("共 {count} 题，答对 {right} 题，其中 {at_once} 题一次答对。\n"),
            };
            assert_eq!(marks(&output), each.repeat(count), "{output}");
            assert!(output.ends_with(&score), "{output}");
        };
        let backwards = |answer: &str| answer.rsplit(", ").collect::<Vec<_>>().join("，").replace(['%', '@'], "");
        check(&backwards, "✓", count, count);
        check(&|answer| format!("{}\n{answer}", near_misses(answer).join("\n")), "✗✗✓", count, 0);
        check(&|answer| format!("{}\n?", near_misses(answer)[0]), "✗", 0, 0);
    }
}

#[test]
fn the_keys_hold_the_known_answers() {
    for (lesson, answers) in LESSONS.into_iter().zip(KNOWN) {
        assert_eq!(key(&[lesson, "--language", "en"]), answers, "lesson {lesson}");
    }
    let on_gcd = key(&["mem2reg", "--language", "en", "--program", GCD]);
    assert_eq!(on_gcd, ["%m.addr, %n.addr, %r", "%entry, %while.body", "%while.cond", "2"]);
}

#[test]
fn both_languages_take_the_same_steps() {
    let code = |path: &str| {
        let text = std::fs::read_to_string(path).unwrap();
        (text.matches("\n## ").count(), text.split("```").skip(1).step_by(2).map(String::from).collect::<Vec<_>>())
    };
    let files = |folder| std::fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    assert_eq!([files("lessons/en").count(), files("lessons/zh-CN").count()], [LESSONS.len(); 2]);
    for name in files("lessons/en") {
        assert_eq!(code(&format!("lessons/en/{name}")), code(&format!("lessons/zh-CN/{name}")), "{name}");
    }
}

#[test]
fn every_lesson_takes_its_own_key_on_every_sample() {
    for sample in std::fs::read_dir("samples").unwrap().map(|it| it.unwrap().path()) {
        for lesson in LESSONS {
            let arguments = [lesson, "--language", "en", "--program", sample.to_str().unwrap()];
            let answers = key(&arguments);
            let output = play(&arguments, &(answers.join("\n") + "\n")).succeeds();
            assert!(output.contains(&format!("{0} of {0} right, {0} at the first try", answers.len())), "{output}");
        }
    }
}

#[test]
fn a_skipped_page_says_what_the_program_lacks() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("flat.c");
    std::fs::write(&path, "int f(void) { return 0; }").unwrap();
    let reasons = |lesson: &str, language: &str, lead: &str| -> Vec<String> {
        let arguments = ["learn", lesson, "--worksheet", "--language", language, "--program", path.to_str().unwrap()];
        let Outcome { status, output, errors } = phiscope(&arguments);
        assert!(status == 0 && !output.contains(lead), "{output}{errors}");
        errors.lines().filter_map(|line| Some(line.split_once(lead)?.1.to_owned())).collect()
    };
    let english = |lesson| reasons(lesson, "en", "does not fit the program: ");
    // The second page with this reason only uses the name that the first could not give.
    assert_eq!(english("4")[..2], ["no slot of `@f` needs a phi."; 2]);
    assert_eq!(english("9")[1], "`legalize-types` erases no named instruction of `@f`.");
    assert!(english("7")[0].starts_with("after `mem2reg`, the program does not run to a normal end"));
    assert_eq!(reasons("8", "zh", "已跳过：")[0], "`@f` 中没有带名字的 `phi` 指令。");
    for lesson in LESSONS {
        let both = [english(lesson), reasons(lesson, "zh", "已跳过：")];
        assert_eq!(both[0].len(), both[1].len());
        assert_eq!(both.concat().into_iter().find(|it| it.contains(['{', '$']) || it.contains("  ")), None);
    }
}

/// Its loop has two entries, a block cannot be reached, two cases share a block, and its names invite confusion.
const AWKWARD: &str = r#"
declare i32 @g(i32)
define i32 @f(i32 %none, i32 %and, i32 %"a b") {
entry:
  %call = call i32 @g(i32 %none)
  switch i32 %none, label %A [i32 1, label %B  i32 2, label %B]
A:
  %x = phi i32 [-1, %entry], [%y, %B], [0, %dead]
  %h = phi float [0.5, %entry], [1.0, %B], [2.0, %dead]
  %X = add i32 %x, %"a b"
  br label %B
B:
  %y = phi i32 [%and, %entry], [%and, %entry], [%X, %A]
  %more = icmp slt i32 %y, %call
  br i1 %more, label %A, label %0
dead:
  br label %A
0:
  ret i32 %y
}"#;

#[test]
fn an_awkward_function_is_marked_rightly() {
    let cases: &[(&str, &[&str], &str)] = &[
        ("dominators %0", &["entry A B 0", "entry b 0"], "0 and B and entry"),
        ("idom %B", &["A"], "％entry。"),
        ("idom %entry", &["entry", "%none", ","], "{ }"),
        ("frontier %A", &["A B", "none"], "【B】"),
        ("frontier %B", &["A, 0"], "A"),
        ("predecessors %A", &["entry B"], "dead、B 和 entry"),
        ("critical-edges", &["entry->A entry->B A->B B->A"], "%B -> %A，entry→A entry-》B"),
        ("operands %X", &["x", "X %\"a b\"", "x, and, %\"a b\"", "x %and %\"a b\""], "x and %\"a b\""),
        ("users %none", &["%switch %call", "call"], "switch, call"),
        ("users %y", &["X more ret"], "x, more, and ret"),
        ("live-in %A", &["call y %\"a b\""], "call %\"a b\""),
        ("live-out %entry", &["call %\"a b\""], "and call %\"a b\""),
        ("class %x", &["x y X"], "x y X and"),
        ("incoming %x %entry", &["1", "%-1", "i32"], "i32 -1"),
        ("incoming %h %entry", &["5", "0"], "0.5"),
        ("blocks", &["5 or 6", "5 6", "five six"], "5 blocks"),
        ("count phi", &["2个"], "3 个"),
        ("creator %x", &["lower:2"], "LOWER"),
    ];
    for (question, wrong, right) in cases {
        let lesson = format!("# T\n```llvm program\n{AWKWARD}\n```\n```phiscope\npasses dce\nask {question}\n```");
        let output = play_file(&lesson, &format!("{}\n{right}\n?\n", wrong.join("\n"))).succeeds();
        assert_eq!(marks(&output), "✗".repeat(wrong.len()) + "✓", "{output}");
    }
}

#[test]
fn a_copy_to_a_variable_is_no_user_of_it() {
    let steps = "sample gcd.c\npasses mem2reg,out-of-ssa<split>\ngoto out-of-ssa<split>\nask users %m.1";
    let output = play_file(&format!("# T\n```phiscope\n{steps}\n```"), "rem ret copy\nrem ret\n").succeeds();
    assert_eq!(marks(&output), "✗✓", "{output}");
}

#[test]
fn an_id_is_not_taken_for_the_value_with_that_number() {
    let program =
        "define void @f(ptr %p, i32 %5) {\nentry:\n  store i32 %5, ptr %p\n  store i32 0, ptr %p\n  ret void\n}";
    let lesson = format!("# T\n```llvm program\n{program}\n```\n```phiscope\nask users %p\n```");
    let output = play_file(&lesson, "%5 #6\n5 6\n#5 %6\nstore\nstore #5, store 6\n").succeeds();
    assert_eq!(marks(&output), "✗✗✗✗✓", "{output}");
}

/// A function has all its passes before the next has any.
#[test]
fn the_output_after_a_pass_owes_nothing_to_later_passes() {
    let program = "int f(int a, int b, int n) { while (n--) { int t = a; a = b; b = t; } return a * 10 + b; }\n\
                   int main() { int n = 1; putint(f(1, 2, n)); return 0; }";
    let steps = "passes mem2reg,out-of-ssa<naive>\nfunction main\nask output mem2reg";
    let lesson = format!("# T\n```c program\n{program}\n```\n```phiscope\n{steps}\n```");
    assert!(play_file(&lesson, "21\n").succeeds().contains("✓ Right"));
}

#[test]
fn spelling_is_free_and_a_wrong_answer_is_told_why() {
    let cases = [
        ("successors %while.cond", "while.end and %while.body.", "✓"),
        ("successors %while.cond", "｛％while。body、while.end｝", "✓"),
        ("successors %while.cond", "while.body，entry", "Not in the answer: `entry`. 1 missing."),
        ("successors %while.cond", "none\nwhile.end", "Missing: `%while.body`."),
        ("successors %while.end", "None", "✓"),
        ("successors %while.end", "没有", "✓"),
        ("successors %while.end", "entry", "Not in the answer: `entry`."),
        ("successors %while.cond", "succ(while.cond) ＝ {while.body, while.end}", "✓"),
        ("frontier %entry", "DF(entry) = {}", "✓"),
        ("idom %while.end", "a = entry, b = while.cond", "✗"),
        ("critical-edges", "entry->wile.cond", "✗ There is no block `wile.cond`; did you mean `%while.cond`?"),
        ("erased mem2reg alloca", "m n r", "✗ `m` is the argument itself; its slot is `%m.addr`."),
        ("eraser %r", "mem2rge", "✗ There is no pass `mem2rge` here; did you mean `mem2reg`?"),
        ("eraser %r", "lower", "Not in the answer: `lower`."),
        ("functions", "gcd mian", "✗ There is no function `mian`; did you mean `@main`?"),
        ("users %cmp", "br", "✓"),
        ("blocks", "4 个基本块", "✓"),
        ("blocks", "四个", "✓"),
        ("blocks", "5", "There are fewer."),
        ("blocks", "？", "The answer is `4`."),
        ("computed mem2reg", "Frontiers CFG; dominators", "✓"),
        ("computed mem2reg", "cfg, dominators and frontiers", "✓"),
        ("computed mem2reg", "cfg, dominators, and, frontiers", "There is no analysis `and`."),
        ("reused mem2reg", "none", "✓"),
        ("predecessors %while.cond", "entry while.body", "✓"),
        ("output mem2reg", " 21 ", "✓"),
        ("output mem2reg", "2 1", "✗"),
    ];
    for (question, reply, remark) in cases {
        let lesson = format!("\u{feff}# T\r\n```phiscope\r\nsample gcd.c\r\npasses mem2reg\r\nask {question}\r\n```");
        let output = play_file(&lesson, &format!("{reply}\r\n?\r\n")).succeeds();
        assert!(output.contains(remark), "{question}: {output}");
    }
    assert_eq!(play(&["4"], "?\n").status, 1);
}

#[test]
fn a_mistake_in_a_lesson_has_its_line() {
    let cases = [
        ("ask frontiers %entry", ":4:", "there is no question `frontiers`"),
        ("ask frontier", ":4:", "the form is `frontier BLOCK`"),
        ("ask frontier %nowhere", ":4:", "`@gcd` has no `%nowhere`"),
        ("ask users $it", ":4:", "no `let` above this line"),
        ("let b = entry\npasses dce\nselect $b", ":6:", "since the last program or `passes`, no `let` gives `$b`"),
        ("ask phi-blocks %cmp", ":4:", "`%cmp` is no slot"),
        ("ask phi-blocks %m", ":4:", "`%m` is no slot, but is stored in the slot `%m.addr`"),
        ("ask storing-blocks %m", ":4:", "is stored in the slot `%m.addr`"),
        ("ask idom %cmp", ":4:", "`%cmp` is a value, not a block"),
        ("ask idom %body", ":4:", "has no `%body` here; did you mean `%while.body`?"),
        ("ask idom %while.edn", ":4:", "did you mean `%while.end`?"),
        ("passes mem2reg\ngoto mem2reg\nask phi-blocks %r", ":6:", "has no `%r` here, since `mem2reg` has erased it"),
        ("passes mem2reg\nlet r = %r\ngoto mem2reg\nask users $r", ":7:", "since `mem2reg` has erased it"),
        ("passes mem2reg\nask users %m.1", ":5:", "since `mem2reg` is yet to make it"),
        ("```\nOf $b?\n```phiscope\nlet b = entry", ":5:", "move the `let` above this text"),
        ("```\nIs $DF(x)$ empty?\n```phiscope", ":5:", r"write `\$`"),
        ("```\n<screen>Press.\n```phiscope", ":5:", "this `<screen>` is never closed"),
        ("```\n```\nlet b = entry\n```\nOf $b?\n```phiscope", ":5:", "this block holds steps"),
        ("ask blocks\nask blocks", ":5:", "only one question"),
        ("ask computed gnv", ":4:", "gnv"),
        ("gotto gvn", ":4:", "there is no command `gotto`"),
        ("passes mem2rag", ":4:", "mem2rag"),
        ("```\n```c program\nint main() {\n  return x;\n}", ":7:10", "`x`"),
        ("```\n```\n```\n```\n```", ":9:", "never closed"),
    ];
    for (lines, place, message) in cases {
        let outcome = play_file(&format!("# T\n```phiscope\nsample gcd.c\n{lines}\n```\n"), "");
        outcome.fails(2, &[&format!("my lesson.md{place}"), message]);
    }
    play_file("# T\nNo program.", "").fails(2, &["give --program"]);
    phiscope(&["learn", "12"]).fails(2, &["there is no lesson `12`"]);
    phiscope(&["learn", GCD]).fails(2, &["is a program, not a lesson"]);
    phiscope(&["learn", "4"]).fails(2, &["needs a terminal", "--batch"]);
}

#[test]
fn a_worksheet_has_the_code_and_not_the_answers() {
    let sheet = phiscope(&["learn", "4", "--language", "en", "--worksheet"]).succeeds();
    assert!(sheet.contains("%n.addr = alloca i32") && sheet.contains("Which blocks get a phi for `%n.addr`?"));
    assert!(!sheet.contains("Answer: `") && !sheet.contains("= phi"), "{sheet}");
}

#[test]
fn a_word_that_names_nothing_earns_no_hint_and_costs_no_try() {
    let lesson = "# T\n```phiscope\nsample gcd.c\nask frontier %while.body\n```";
    let output = play_file(lesson, "while.cnd\n不知道\nentry\nwhile.cond\n").succeeds();
    let remarks: Vec<&str> = output.lines().filter(|line| line.starts_with('✗')).collect();
    let slip = "✗ There is no block `while.cnd`; did you mean `%while.cond` or `%while.end`?";
    assert_eq!(remarks, [slip, "✗ There is no block `不知道`.", "✗ Not yet. Not in the answer: `entry`. 1 missing."]);
    assert!(play_file(lesson, "cnod\nwhile.cond\n").succeeds().contains("1 at the first try"));
    assert!(play_file(lesson, "98765\nwhile.cond\n").succeeds().contains("0 at the first try"));
    assert!(
        play(&["3", "--language", "zh"], "if.thn\n")
            .output
            .contains("✗ 没有叫 `if.thn` 的基本块；是想写 `%if.then` 吗？")
    );
}

/// What the teacher is told, and the worksheet with its key.
fn printed_on(lesson: &str, language: &str, program: &str, more: &[&str]) -> (String, String) {
    let folder = tempfile::tempdir().unwrap();
    let file = saved(&folder, "a.c", program);
    let arguments = ["learn", lesson, "--worksheet", "--answers", "--language", language, "--program", &file];
    let outcome = phiscope(&[&arguments, more].concat());
    (outcome.errors.clone(), outcome.succeeds())
}

#[test]
fn the_lost_copy_and_the_swap_are_each_taught_only_on_a_program_that_has_it() {
    let swap = "int main() { int p = 3, q = 5, i = 3; while (i--) { int t = p; p = q; q = t; } putint(p - q); }";
    let lost = "int main() { int k = 1, last; do { last = k; k *= 2; } while (k < 20); putint(last); return 0; }";
    for (language, [of_lost, of_swap]) in [("en", ["**lost copy**", "**swap**"]), ("zh", ["**丢失复制**", "**交换**"])]
    {
        for (program, taught, untaught, page) in [(swap, of_swap, of_lost, " 2"), (lost, of_lost, of_swap, " 4")] {
            let (told, sheet) = printed_on("7", language, program, &[]);
            assert!(sheet.contains(taught) && !sheet.contains(untaught), "{sheet}");
            assert!(sheet.contains("\n## 4. ") && !sheet.contains("## 5. "), "{sheet}");
            assert!(told.lines().count() == 1 && told.contains(page), "{told}");
        }
    }
    assert!(printed_on("7", "en", lost, &[]).1.contains("The old value of `%k.1` is still needed"));
}

#[test]
fn pages_about_phis_or_slots_are_left_out_where_there_are_none() {
    for (lesson, pages) in [("1", 2), ("6", 3), ("8", 4)] {
        let (told, _) = printed_on(lesson, "en", "int f(void) { return 0; }", &[]);
        assert_eq!(told.matches("is left out").count(), pages, "{told}");
    }
}

#[test]
fn a_page_says_what_input_the_program_reads() {
    let (folder, program) = (tempfile::tempdir().unwrap(), "int main() { putint(getint() + 1); return 0; }");
    let (told, sheet) = printed_on("7", "en", program, &[]);
    assert!(told.contains("the answers are for an empty one; `--input FILE`"), "{told}");
    assert!(sheet.contains("The program's input is empty.\n\n**What does it print?**"), "{sheet}");
    let (told, sheet) = printed_on("7", "en", program, &["--input", &saved(&folder, "in", "41\n")]);
    assert!(!told.contains("--input") && sheet.contains("input is:\n\n```\n41\n```") && sheet.contains("Answer: `42`"));
    let (told, sheet) = printed_on("7", "en", "int main() { putint(1); return 0; }", &[]);
    assert!(!told.contains("input") && !sheet.contains("input"), "{told}{sheet}");
}

#[test]
fn the_key_can_stand_alone_and_either_can_go_to_a_file() {
    let key = phiscope(&["learn", "3", "--language", "en", "--answers"]).succeeds();
    assert!(key.contains("**Which blocks dominate `%if.end`?**\n\nAnswer: `%entry, "), "{key}");
    assert!(!key.contains("____") && !key.contains("```"), "{key}");
    let folder = tempfile::tempdir().unwrap();
    let (path, program) = (saved(&folder, "key.md", "# T\n"), saved(&folder, "a.c", "int f(void) { return 0; }"));
    phiscope(&["learn", &path, "--program", &program, "--answers", "-o", &path]).fails(2, &["would overwrite"]);
    phiscope(&["learn", "3", "--program", &program, "--worksheet", "-o", &program]).fails(2, &["would overwrite"]);
    phiscope(&["learn", "3", "-o", &path]).fails(2, &["--worksheet"]);
    assert_eq!(phiscope(&["learn", "3", "--language", "en", "--answers", "-o", &path]).succeeds(), "");
    assert_eq!(std::fs::read_to_string(path).unwrap(), key);
}

#[test]
fn a_worksheet_says_when_each_listing_is_from_and_keeps_later_ones_apart() {
    let sheet = |lesson| phiscope(&["learn", lesson, "--language", "en", "--worksheet"]).succeeds();
    let (promoting, demoting) = (sheet("4"), sheet("6"));
    assert!(promoting.contains("`@steps` before `mem2reg`:\n\n```") && !promoting.contains("break-before"));
    assert_eq!(promoting.matches("CFG:\n\n```\n").count(), 1, "{promoting}");
    let (first, second) = demoting.split_once("break-before").unwrap();
    assert!(first.contains("`@gcd` after `mem2reg`, before `reg2mem`:") && !first.contains("= alloca"), "{first}");
    assert!(second.contains("`@gcd` after `reg2mem`, before `mem2reg:2`:") && !demoting.contains("CFG:"), "{second}");
}

#[test]
fn nothing_on_paper_speaks_of_the_screen() {
    let of_screen =
        regex::Regex::new(r"(?i)\bpane\b|overlay|\bpress\b|\besc\b|screen>|`why`| `[:✗]|窗格|叠加层|按 `").unwrap();
    for (lesson, language) in LESSONS.into_iter().flat_map(|it| [(it, "en"), (it, "zh")]) {
        let sheet = phiscope(&["learn", lesson, "--language", language, "--worksheet", "--answers"]).succeeds();
        assert_eq!(sheet.lines().find(|line| of_screen.is_match(line)), None);
    }
}

#[test]
fn a_teachers_tables_and_dollar_signs_are_kept_and_a_bare_fence_is_noticed() {
    let text = "| Of | \\$DF(x)\\$ |\n|---|---|\n| $function | $5 |\n\na | b\n--|--\n1 | 2\n\n```\nlet x = 5;\n```";
    let outcome = play_file(&format!("# T\n```phiscope\nsample gcd.c\n```\n{text}"), "");
    assert_eq!(outcome.errors, "");
    assert!(outcome.succeeds().contains("| Of | $DF(x)$ |\n|---|---|\n| `@gcd` | $5 |\n\na | b\n--|--\n1 | 2\n\n"));
    let outcome = play_file("# T\n```phiscope\nsample gcd.c\n```\n```\nask blocks\n```", "");
    outcome.fails(0, &["my lesson.md:5:", "this block holds steps"]);
}

/// On Linux, the system's answer comes from `LANGUAGE`.
#[cfg(target_os = "linux")]
#[test]
fn the_system_is_asked_for_the_language_only_if_no_variable_gives_it() {
    for (lang, title) in [("", "从内存到 SSA"), ("C", "from memory to SSA")] {
        let mut command = std::process::Command::new(crate::PHISCOPE);
        command.arg("learn").env_remove("LC_ALL").env_remove("LC_MESSAGES").env("LANG", lang).env("LANGUAGE", "zh_CN");
        assert!(String::from_utf8(command.output().unwrap().stdout).unwrap().contains(title));
    }
}

#[test]
fn the_list_is_in_the_language_of_the_locale() {
    for (locale, title) in [("zh_CN.UTF-8", "从内存到 SSA"), ("C", "from memory to SSA")] {
        let listed = std::process::Command::new(crate::PHISCOPE).arg("learn").env("LC_ALL", locale).output().unwrap();
        assert!(String::from_utf8(listed.stdout).unwrap().contains(title));
    }
}

#[cfg(unix)]
#[test]
fn a_lesson_plays_in_a_terminal() {
    let mut terminal = crate::terminal::Terminal::start(&["learn", "values", "--language", "en"]);
    terminal.sees("Which named values does %rem use?").sees("hidden for now");
    terminal.types("m.1 cmp\r").sees("Not in the answer: cmp. 1 missing.");
    terminal.types("n.1, m.1\r").sees("✓ Right").sees("use-def");
    // The next page comes back from wherever the student has gone.
    terminal.types("> ").sees("Which instructions use %n.1?").sees("%rem = srem i32 %m.1, %n.1");
    terminal.types("?\r").sees("The answer is").types(" n.1\r").sees("2 of 3 right, 1 at the first try");
    assert!(terminal.types("q").ends_restored().success());
}
