//! The rows above and below the panes: where the cursor is, why that edit was made, and which keys to press.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use tui_input::Input;
use unicode_width::UnicodeWidthStr;

use super::panes::{PaneId, View};
use super::styled::Styled;
use crate::debugger::rows::label;
use crate::debugger::{At, Execution, Pause, Position, describe_analyses, event, is_unasked};
use crate::draw::theme::{Theme, Ui};
use crate::import::Imported;
use crate::import::names::{briefly_demangled, short_name};
use crate::ir::print::{self, Line, Tag};
use crate::pipeline::table;

pub fn header(view: View) -> Styled {
    let (debugger, theme) = (view.debugger(), view.theme);
    let (record, position, journal) = (debugger.record(), debugger.position(), debugger.journal());
    let (pipeline, muted) = (&record.options.pipeline, theme.ui(Ui::Muted));
    let file = record.source.path.file_name().unwrap_or_default();
    let mut text = Styled::default();
    if let Some(execution) = debugger.execution() {
        let (call, executed) = (shorten(&execution.call), execution.state.executed);
        text.push(format_args!(" PROGRAM {call} at {executed} "), theme.ui(Ui::Key).reversed());
    }
    text.push(format_args!(" {} ", shorten(&file.to_string_lossy())), theme.ui(Ui::Title));
    if let Some(function) = debugger.function() {
        let name = briefly_demangled(&view.graph().name(function));
        let name = name.unwrap_or_else(|| print::value(view.graph(), function).to_string());
        text.push(shorten(&name), theme.tag(Tag::Global));
    }
    match debugger.imported() {
        Some(imported) => {
            text.push(format_args!(" {}", owner(imported)), muted).push(" INFERRED", theme.ui(Ui::Notice))
        }
        None => text.push(format_args!(" {}", pipeline.label), muted),
    };
    if let count @ 1.. = pipeline.rows.iter().filter(|row| !row.is_enabled).count() {
        text.push(format_args!(" ({count} off)"), theme.ui(Ui::Notice));
    }

    if debugger.is_past_function() {
        text.push("   end of the record", Style::new());
    } else if let Some(run) = position.pass(journal) {
        let (number, count) = (run.row.map_or(1, |row| row + 2), pipeline.rows.len() + 1);
        let (name, place) = match debugger.course().map(|course| (course.index_of(position.run), course)) {
            Some((Ok(index), course)) => (course.names[index].clone(), format!("{}/{} ", index + 1, course.runs.len())),
            Some((Err(_), _)) => (short_name(&run.name), String::new()),
            None if is_unasked(run) => (record.name_of(run), "unasked ".to_owned()),
            None => (record.name_of(run), format!("{number}/{count} ")),
        };
        text.push("   pass ", muted).push(place, Style::new()).push(name, theme.ui(Ui::Key));
        // The program goes into functions that the pass has yet to reach.
        if let Some(other) =
            run.function.filter(|&it| debugger.execution().is_some() && Some(it) != debugger.function())
        {
            text.push(" on ", muted).push(shorten(print::value(view.graph(), other).text()), theme.tag(Tag::Global));
        }
        let rewrites = journal.rewrites_of(run);
        let done = match position.at {
            At::Edit => journal.rewrite_at(position.step) + 1 - rewrites.start,
            At::Lesson(_) => journal.rewrite_at(position.step + 1) - rewrites.start,
            At::End => rewrites.len(),
            At::Start | At::Begin => 0,
        };
        text.push("   rewrite ", muted).push(format_args!("{done}/{}", rewrites.len()), Style::new());
    }
    // The names of another compiler's passes need the room.
    if debugger.imported().is_none() || position.at != At::End {
        text.push("   edit ", muted).push(position.step, Style::new());
    }
    text
}

/// Whose pipeline it is, in a word. Where we chose the command, the target may not be the one that the user expects.
fn owner(imported: &Imported) -> String {
    // The command may start by piping the source in.
    let mut programs = imported.command.iter().flat_map(|it| it.split(" | ")).filter_map(|it| it.split(' ').next());
    match programs.find(|&program| program != "echo") {
        Some(program) => {
            let words = program.rsplit('/').take(1).chain(imported.architecture());
            words.map(shorten).collect::<Vec<_>>().join(" ")
        }
        None if imported.runs.iter().take(2).all(|run| run.is_file) => "your dumps".to_owned(),
        None => "LLVM".to_owned(),
    }
}

/// What there is to know of a run of another compiler's.
fn about_dump(view: View, imported: &Imported) -> (Styled, Option<String>) {
    let (debugger, origin) = (view.debugger(), &imported.runs[view.debugger().position().run]);
    let mut line = debugger.describe_pass();
    match debugger.partial() {
        Some(partial) => line.push(Tag::Keyword, format_args!("   Partial: {}.", partial.sentence())),
        None if imported.command.is_some() => line.push(Tag::Comment, "   L shows LLVM's command."),
        None if debugger.is_past_function() => &mut line,
        None => line.push(Tag::Comment, format_args!("   Read from {}.", event::location(view.graph(), origin.site))),
    };
    let mut text = Styled::new(" at   ", view.theme.ui(Ui::Key));
    text.push_line(&line, view.theme, None);
    (text, None)
}

/// A long name must not push the cursor's place out of the header.
pub fn shorten(name: &str) -> String {
    const LONGEST: usize = 20;
    if name.width() <= LONGEST {
        return name.to_owned();
    }
    format!("{}…", Styled::new(name, Style::new()).start(LONGEST - 1).text)
}

/// Where the program stands, and the selection's value in full.
fn about_program(view: View, execution: &Execution) -> Styled {
    let (debugger, mut line) = (view.debugger(), view.debugger().run_status(execution));
    if let Some(notice) = debugger.basis_notice() {
        line.plain("; ").push(Tag::Keyword, notice);
    }
    if let Some((node, value)) = view.selection().and_then(|node| Some((node, debugger.value_beside(node)?))) {
        line.plain("   ").append(&label(view.graph(), node)).push(Tag::Comment, " ┊ ").append(&value);
    }
    let mut text = Styled::new(" run  ", view.theme.ui(Ui::Key));
    text.push_line(&line, view.theme, None);
    text
}

/// What to say of the cursor's place, and the line of the pass that is behind it.
pub fn why(view: View) -> (Styled, Option<String>) {
    let (debugger, theme) = (view.debugger(), view.theme);
    let (record, position, journal) = (debugger.record(), debugger.position(), debugger.journal());
    if let Some(execution) = debugger.execution() {
        return (about_program(view, execution), None);
    }
    if let Some(messages) = view.selection().and_then(|node| debugger.complaints().remove(&node)) {
        let mut text = Styled::new(" ✗    ", theme.ui(Ui::Error));
        text.push(&messages[0], Style::new());
        return (text, None);
    }
    if let Some(stop) = record.stop.as_ref().filter(|_| position == Position::last(journal)) {
        let mut text = Styled::new(" ✗    ", theme.ui(Ui::Error));
        text.push(format_args!("the record ends here: {}", stop.errors[0].message), Style::new());
        return (text, None);
    }
    if let Some(refusal) = debugger.refusal().filter(|_| position.at == At::End) {
        let mut text = Styled::new(" ✗    ", theme.ui(Ui::Error));
        text.push(format_args!("this function goes no further: {}", refusal.errors[0].message), Style::new());
        return (text, None);
    }
    if let Some((taught, lesson)) = debugger.taught().zip(position.lesson(journal)) {
        let mut text = Styled::new(" how  ", theme.ui(Ui::Key));
        text.push_line(&taught.sentence, theme, view.selection());
        return (text, Some(event::location(debugger.graph(), lesson.location)));
    }
    if let Some(imported) = debugger.imported().filter(|_| position.at != At::Edit) {
        return about_dump(view, imported);
    }
    let mut line = Line::default();
    let Some(rewrite) = position.rewrite(journal) else {
        line.append(&debugger.describe_pass());
        if let Some(run) = position.pass(journal) {
            let pass = run.row.map(|row| record.options.pipeline.rows[row].pass).or_else(|| table::find(&run.name));
            line.push(Tag::Comment, format_args!("   {}.", pass.map_or("Turn the text into IR", |pass| pass.summary)));
            if let Some(analyses) = Some(describe_analyses(run)).filter(|it| !it.is_empty()) {
                line.plain(format_args!(" It {analyses}."));
            }
        }
        let mut text = Styled::new(" at   ", theme.ui(Ui::Key));
        text.push_line(&line, theme, None);
        return (text, None);
    };
    line.append(&event::reason(record, view.graph(), rewrite)).plain("   ");
    let edit = journal.edit(position.step);
    line.push(Tag::Comment, edit.word()).plain(" ").link(Tag::Id, edit.node(), edit.node());
    if journal.origins(rewrite).iter().any(|&origin| origin != edit.node()) {
        line.plain(" ").append(&event::origins(record, view.graph(), rewrite));
    }
    let mut text = Styled::new(" why  ", theme.ui(Ui::Key));
    text.push_line(&line, theme, view.selection());
    (text, Some(event::location(debugger.graph(), rewrite.location)))
}

/// Keys and what they do, the most needed first. A click on a pair such as `n/N` presses the first.
pub fn hints(focus: PaneId, shows_all: bool) -> Vec<(&'static str, &'static str)> {
    let own: &[_] = match focus {
        PaneId::Passes => &[("Enter", "go"), ("x", "on/off"), ("a", "fold"), ("b", "break")],
        PaneId::Source => &[("b", "break"), ("o", "origin"), ("w", "why")],
        PaneId::Diff => &[("Enter", "go to edit"), ("o", "origin"), ("w", "why"), ("b", "break")],
        PaneId::Chains => &[("Enter", "select"), ("o", "origin"), ("w", "why"), ("b", "break")],
        PaneId::Cfg => &[("Enter", "follow edge"), ("o", "origin"), ("w", "why"), ("b", "break")],
        PaneId::Ir | PaneId::Arm | PaneId::Tree | PaneId::Dag | PaneId::Run => {
            &[("o", "origin"), ("w", "why"), ("b", "break")]
        }
    };
    let panes = (!shows_all).then_some(("Tab", "panes"));
    let rest = [
        ("c/C", "continue"),
        ("d/u", "def/use"),
        ("v", "overlay"),
        ("/", "search"),
        ("f", "function"),
        (":", "command"),
        ("z", "zoom"),
    ];
    [("n/N", "pass"), ("s/S", "rewrite")]
        .into_iter()
        .chain(panes)
        .chain(own.iter().copied())
        .chain([("R", "run")])
        .chain(rest)
        .collect()
}

/// Likewise while keys move through the program.
pub fn stepping_hints(execution: &Execution, shows_all: bool) -> Vec<(&'static str, &'static str)> {
    if execution.pause == Pause::Running && execution.state.executed > 0 {
        return vec![("Esc", "interrupt"), ("R", "leave")];
    }
    let first = [("s/S", "step"), ("o/O", "over"), ("c/C", "end/start"), ("R", "leave")];
    let rest = [
        ("u", "out"),
        ("b/B", "block"),
        (".", "to selection"),
        ("n/N", "same call, other pass"),
        ("A", "call"),
        ("p", "output"),
        (":", "command"),
        ("z", "zoom"),
    ];
    first.into_iter().chain((!shows_all).then_some(("Tab", "panes"))).chain(rest).collect()
}

/// These are always shown, whatever else has to go.
pub const LAST_HINTS: [(&str, &str); 2] = [("?", "help"), ("q", "quit")];

pub fn draw_input(frame: &mut Frame, area: Rect, lead: &str, input: &Input, theme: &Theme) {
    let lead = Styled::new(lead, theme.ui(Ui::Key));
    lead.draw(frame.buffer_mut(), area, 0);
    let indent = (lead.width() as u16).min(area.width);
    let field = Rect { x: area.x + indent, width: area.width - indent, ..area };
    let left = input.visual_scroll(field.width.saturating_sub(1).into());
    Styled::new(input.value(), Style::new()).draw(frame.buffer_mut(), field, left);
    frame.set_cursor_position((field.x + input.visual_cursor().saturating_sub(left) as u16, field.y));
}

#[cfg(test)]
mod tests {
    use super::{Imported, owner};

    #[test]
    fn the_owner_of_a_pipeline_that_we_ran_comes_with_its_target() {
        let mut imported = Imported::default();
        imported.command = Some("echo 'int f();' | /usr/bin/clang-19 -O2 a.c".to_owned());
        assert_eq!(owner(&imported), "clang-19");
        imported.targets.insert("triple".to_owned(), "target triple = \"x86_64-pc-linux-gnu\"".to_owned());
        assert_eq!(owner(&imported), "clang-19 x86_64");
    }
}
