//! What a question rests on, in words and listings for a student who has no panes.

use super::Locale;
use super::prose::{Block, code};
use crate::debugger::{At, Debugger, is_unasked};
use crate::interp::Trial;
use crate::ir::{Control, NodeId, Stage, print};

/// Such as "`@f` after `mem2reg`, before `gvn`:".
pub fn caption(debugger: &Debugger, function: NodeId, locale: Locale) -> String {
    let (record, position) = (debugger.record(), debugger.position());
    let (name, run) = (code(print::value(debugger.graph(), function).text()), &record.journal.runs()[position.run]);
    let pass = code(&record.name_of(run));
    let next = debugger.own_runs().find(|&(index, run)| index > position.run && !is_unasked(run));
    let next = next.filter(|(_, run)| run.stage < Stage::BackEnd).map(|(_, run)| code(&record.name_of(run)));
    let (english, chinese) = match (position.at, next) {
        (At::End, None) if position.run == 0 => ("before any pass".to_owned(), "所有 pass 之前".to_owned()),
        (At::End, Some(next)) if position.run == 0 => (format!("before {next}"), format!("{next} 之前")),
        (At::End, Some(next)) => (format!("after {pass}, before {next}"), format!("{pass} 之后、{next} 之前")),
        (At::End, None) => (format!("after {pass}"), format!("{pass} 之后")),
        (At::Start | At::Begin, _) => (format!("before {pass}"), format!("{pass} 之前")),
        (At::Edit | At::Lesson(_), _) => (format!("partway through {pass}"), format!("{pass} 进行到中途时")),
    };
    locale.pick(format!("{name} {english}:"), format!("{chinese}的 {name}："))
}

/// Whether the program reads its standard input within `fuel` steps.
pub fn reads_input(debugger: &Debugger, fuel: u64) -> bool {
    let mut timeline = debugger.timeline().clone();
    timeline.seek(debugger.first_state().step);
    Trial::new(b"", fuel, &Control::default()).run(timeline.graph()).has_asked_for_input
}

/// For a program that reads it.
pub fn input(debugger: &Debugger, is_printed: bool, locale: Locale) -> Vec<Block> {
    const LONGEST_SHOWN: usize = 1000;
    let (input, says) = (debugger.input(), |text: &str| Block::Paragraph(text.to_owned()));
    match input.bytes.len() {
        0 if is_printed => vec![says(locale.pick("The program's input is empty.", "程序的输入为空。"))],
        0 => vec![says(locale.pick(
            "The program's input is empty; `--input FILE` gives it one.",
            "程序的输入为空；可用 `--input 文件` 提供输入。",
        ))],
        1..=LONGEST_SHOWN => vec![
            says(locale.pick("The program's input is:", "程序的输入是：")),
            Block::Listing(String::from_utf8_lossy(&input.bytes).replace('\t', "    ")),
        ],
        _ => {
            let name = code(input.name.as_deref().unwrap_or_default());
            vec![says(
                &locale.pick(format!("The program's input is the file {name}."), format!("程序的输入是文件 {name}。")),
            )]
        }
    }
}
