//! Lessons: played line by line and on screen, printed, and written by a teacher.

use crate::{GCD, Outcome, phiscope, phiscope_given};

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

#[test]
fn every_lesson_plays_to_its_end_with_wrong_and_right_answers() {
    for (lesson, language) in LESSONS.into_iter().flat_map(|lesson| [(lesson, "en"), (lesson, "zh")]) {
        let arguments = [lesson, "--language", language];
        let answers = key(&arguments);
        let (count, replies) = (answers.len(), answers.iter().map(|it| format!("999\n{it}\n")).collect::<String>());
        let output = play(&arguments, &replies).succeeds();
        let remarks = |starts: [&str; 2]| starts.map(|start| output.matches(start).count()).iter().sum::<usize>();
        assert!(count >= 3, "{output}");
        assert_eq!([remarks(["✗ Not yet", "✗ 还不对"]), remarks(["✓ Right", "✓ 正确"])], [count; 2], "{output}");
        assert!(output.contains(if language == "en" { "The lesson is over" } else { "本课结束" }), "{output}");
    }
}

/// These were worked out by hand, from the programs.
#[test]
fn the_keys_hold_the_known_answers() {
    let known: &[(&str, &[&str])] = &[
        ("1", &["@steps, @main", "7", "%mul", "3"]),
        ("2", &["%m.1, %n.1", "%cmp, %rem, %m.1", "%n.1"]),
        (
            "3",
            &[
                "%if.then, %if.else",
                "%entry, %while.cond, %while.body, %if.end",
                "%while.body",
                "%if.end",
                "%while.cond",
            ],
        ),
        ("4", &["%n.addr, %count, %next", "%entry, %if.end", "%while.cond", "%if.end", "3"]),
        ("5", &["cfg, dominators, frontiers", "none", "cfg, dominators, frontiers", "cfg, dominators"]),
        ("6", &["%m.1, %n.1", "7", "2"]),
        ("7", &["3", "4", "%loop->%loop", "122222", "7"]),
        ("8", &["%m, %n, %rem, %m.1, %n.1", "no", "6", "2"]),
        ("9", &["%rem, %c.1", "add, icmp", "sdiv, mul, sub", "MLA"]),
        ("10", &["%m.1, %n.1", "%rem, %n.1", "%n.1", "r0"]),
        ("11", &["instcombine", "instcombine", "17", "out-of-ssa<naive>"]),
    ];
    for (lesson, answers) in known {
        assert_eq!(key(&[lesson, "--language", "en"]), *answers, "lesson {lesson}");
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
    let output = play(&["4", "--language", "en", "--program", GCD], "?\n?\n?\n?\n").succeeds();
    assert!(output.contains("This page is skipped, since it does not fit the program: `@gcd` has no"), "{output}");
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
        ("users %cmp", "br", "✓"),
        ("blocks", "四个", "✓"),
        ("blocks", "5", "There are fewer."),
        ("blocks", "？", "The answer is `4`."),
        ("computed mem2reg", "Frontiers CFG; dominators", "✓"),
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
    terminal.types("m.1 q\r").sees("Not in the answer: q. 1 missing.");
    terminal.types("n.1, m.1\r").sees("✓ Right").sees("use-def");
    // The next page comes back from wherever the student has gone.
    terminal.types("> ").sees("Which instructions use %n.1?").sees("%rem = srem i32 %m.1, %n.1");
    terminal.types("?\r").sees("The answer is").types(" n.1\r").sees("2 of 3 right, 1 at the first try");
    assert!(terminal.types("q").ends_restored().success());
}
