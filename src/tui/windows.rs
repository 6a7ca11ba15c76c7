//! What each window holds: answers, pickers, errors and help.

use clap::ValueEnum;
use ratatui::style::Style;

use super::app::{App, Tone};
use super::keys::{KEYS, WHILE_STEPPING};
use super::panes::{PaneId, Target};
use super::popup::{Kind, Popup};
use super::styled::Styled;
use crate::debugger::rows::Row;
use crate::debugger::{Overlay, command, explain_assembly};
use crate::draw::theme::Ui;
use crate::import::names::demangled;
use crate::ir::print::{self, Tag};
use crate::ir::{NodeId, Set};
use crate::samples::SAMPLES;
use crate::source::Diagnostic;

pub const ERRORS: &str = "errors and notices";
/// Each line that a plugin prints is one.
const MOST_NOTICES: usize = 2000;

impl App {
    pub(super) fn show_rows(&mut self, title: String, kind: Kind, rows: &[Row]) {
        let Some(view) = self.view() else { return };
        let entry = |row: &Row| {
            let target = if let Row::Moment(_, step, node) = *row {
                Some(Target::Moment(node, step))
            } else {
                row.node().map(Target::Node)
            };
            (view.styled(&row.line(view.graph())), target)
        };
        self.popup = Some(Popup::new(title, kind, rows.iter().map(entry).collect()));
    }

    /// The ARM instruction itself, and not the node that it came from.
    pub(super) fn explain_arm_line(&mut self) {
        let line = self.with_pane(PaneId::Arm, |_, view, scroll| {
            Some(view.session.arm.shown.as_ref().ok()?.listing.lines.get(scroll.cursor)?.line.clone())
        });
        let Some(line) = line else { return self.say(Tone::Plain, "there is no instruction here") };
        let sentence = Row::text(Tag::Plain, explain_assembly(line.text()));
        self.show_rows("explain".to_owned(), Kind::Prose, &[Row::Text(line), sentence]);
    }

    pub(super) fn offer_samples(&mut self) {
        let entry = |index: usize| {
            let mut text = Styled::new(format_args!("{:14}", SAMPLES[index].name), self.theme.ui(Ui::Key));
            text.push(SAMPLES[index].summary(), Style::new());
            (text, Some(Target::Sample(index)))
        };
        let entries = (0..SAMPLES.len()).map(entry).chain(self.lesson_entries()).collect();
        self.popup = Some(Popup::new(
            "Open a sample or a lesson, or run phiscope FILE",
            Kind::Picker(Default::default()),
            entries,
        ));
    }

    pub(super) fn offer_overlays(&mut self) {
        let entry = |overlay: Option<Overlay>| {
            let mut text =
                Styled::new(format_args!("{:13}", overlay.map_or("off", Overlay::word)), self.theme.ui(Ui::Key));
            text.push(overlay.map_or("No overlay", Overlay::summary), Style::new());
            (text, Some(Target::Overlay(overlay)))
        };
        let entries = Overlay::value_variants().iter().copied().map(Some).chain([None]).map(entry).collect();
        self.popup = Some(Popup::new("overlays", Kind::Picker(Default::default()), entries));
    }

    pub(super) fn offer_functions(&mut self) -> Option<()> {
        let view = self.view()?;
        let set_aside: Set<NodeId> = view.debugger().record().set_aside.iter().map(|it| it.function).collect();
        let entry = |&function: &NodeId| {
            let mut text = view.styled(&print::value(view.graph(), function));
            if let Some(spelling) = demangled(&view.graph().name(function)) {
                text = Styled::new(format_args!("{spelling}  "), self.theme.tag(Tag::Global));
                text.push(print::value(view.graph(), function), self.theme.ui(Ui::Muted));
            }
            if set_aside.contains(&function) {
                text.push("  ✗ set aside", self.theme.ui(Ui::Error));
            }
            (text, Some(Target::Node(function)))
        };
        let entries = view.debugger().functions().iter().map(entry).collect();
        self.popup = Some(Popup::new("functions", Kind::Picker(Default::default()), entries));
        Some(())
    }

    /// With the notices.
    pub(super) fn errors(&self) -> String {
        let record = self.session.as_ref().map(|session| session.debugger.record());
        let stop = record.map(|record| Diagnostic::render_all(&record.errors(), Some(&record.source)));
        let stop = stop.filter(|errors| !errors.is_empty());
        let notices = self.session.as_ref().filter(|session| !session.notices.is_empty());
        let source = self.session.as_ref().map(|session| &*session.debugger.record().source);
        let notices = notices.map(|session| Diagnostic::render_first(MOST_NOTICES, &session.notices, source));
        self.file_error.clone().or(stop).into_iter().chain(notices).collect::<Vec<_>>().join("\n")
    }

    pub(super) fn show_errors(&mut self) {
        let errors = self.errors();
        if errors.is_empty() {
            return self.say(Tone::Plain, "there are no errors or notices");
        }
        let entry = |line: &str| {
            (Styled::new(line, if line.starts_with("error") { self.theme.ui(Ui::Error) } else { Style::new() }), None)
        };
        self.popup = Some(Popup::new(ERRORS, Kind::Prose, errors.lines().map(entry).collect()));
    }

    pub(super) fn show_help(&mut self) {
        let heading = |text: &str| Styled::new(text, self.theme.ui(Ui::Title));
        let pair = |keys: &str, width: usize, does: &str| {
            let mut text = Styled::new(format_args!("  {keys:width$}  "), self.theme.ui(Ui::Key));
            text.push(does, Style::new());
            text
        };
        let mut rows = Vec::new();
        let own_keys = self.looks.keys.own_keys();
        rows.extend((!own_keys.is_empty()).then(|| heading("From your settings")));
        rows.extend(own_keys.iter().map(|(key, does)| pair(key, 15, does)));
        for (group, bindings) in KEYS {
            let keys = |binding| self.looks.keys.describe(binding, *group == WHILE_STEPPING, self.looks.is_ascii);
            rows.push(heading(group));
            rows.extend(bindings.iter().map(|binding| pair(&keys(binding), 15, binding.does)));
        }
        rows.push(heading("Marks"));
        let marks = [("▶", "The selection, and what it came from or became"), ("● ○", "A breakpoint, on or off")];
        let edits = [
            ("+ - >", "Made, erased, moved by this pass"),
            ("*", "Edited by this rewrite"),
            ("✗", "A fault, or a warning"),
            ("◐", "The dumps show only part of the function after this pass"),
            ("→ ↳", "The program's next instruction; a call that is under way"),
        ];
        rows.extend(marks.into_iter().chain(edits).map(|(mark, means)| pair(mark, 15, means)));
        rows.push(heading("Commands, after :"));
        rows.extend(command::usage().map(|(form, does)| pair(&form, 24, does)));
        self.popup = Some(Popup::new("help", Kind::Prose, rows.into_iter().map(|row| (row, None)).collect()));
    }
}
