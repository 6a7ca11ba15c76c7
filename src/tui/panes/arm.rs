//! The back end's output for the function as it stands at the cursor.

use super::{Pane, PaneRow, SELECTED, Target, View};
use crate::debugger::assembly::ListingLine;
use crate::draw::theme::Ui;
use crate::tui::scroll::Scroll;
use crate::tui::styled::Styled;

const NARROWEST_CAVEAT: usize = 12;

#[derive(Default)]
pub struct Arm {
    width: usize,
}

impl Arm {
    /// It stands below the code, so that the code does not jump as it comes and goes.
    fn caveat(&self, view: View) -> Vec<Styled> {
        let caveat = view.session.arm.basis.as_ref().and_then(|basis| basis.caveat.as_ref());
        let text = caveat.filter(|_| !lines(view).is_empty()).map(|it| Styled::new(it, view.theme.ui(Ui::Notice)));
        text.map_or(Vec::new(), |text| text.wrap(self.width.max(NARROWEST_CAVEAT), 0))
    }
}

fn lines<'a>(view: View<'a>) -> &'a [ListingLine] {
    view.session.arm.shown.as_ref().map_or(&[], |assembly| &assembly.listing.lines)
}

fn comes_from_selection(view: View, line: &ListingLine) -> bool {
    view.selection().is_some_and(|node| line.roots.contains(&node))
}

impl Pane for Arm {
    fn caption(&self, view: View) -> String {
        let arm = &view.session.arm;
        let Ok(assembly) = &arm.shown else { return String::new() };
        let mut caption = assembly.listing.instruction_count.to_string();
        if assembly.growth != 0 {
            caption += &format!(" ({:+})", assembly.growth).replace('-', "−");
        }
        match arm.basis.as_ref().map(|it| it.step).filter(|&basis| basis != view.debugger().position().step) {
            _ if arm.is_working() => caption + " …",
            Some(basis) => caption + &format!(" as at edit {basis}"),
            None => caption,
        }
    }

    fn legend(&self, view: View) -> String {
        view.session.arm.basis.as_ref().and_then(|basis| basis.brief).unwrap_or_default().to_owned()
    }

    fn update(&mut self, _view: View, _scroll: &mut Scroll) {}

    fn reveal(&mut self, view: View, scroll: &mut Scroll, _is_sought: bool) {
        self.width = scroll.width;
        let shown = view.session.arm.shown.as_ref().ok().zip(view.selection());
        if let Some(row) = shown.and_then(|(assembly, node)| assembly.listing.line_of(node)) {
            scroll.jump_to(row);
        }
    }

    fn row_count(&self, view: View) -> usize {
        lines(view).len() + self.caveat(view).len()
    }

    fn row(&self, view: View, index: usize) -> PaneRow {
        let Some(line) = lines(view).get(index) else {
            let text = self.caveat(view).into_iter().nth(index - lines(view).len()).unwrap_or_default();
            return PaneRow { text, ..PaneRow::default() };
        };
        let is_changed = view.session.arm.shown.as_ref().is_ok_and(|assembly| assembly.is_changed[index]);
        let is_related = comes_from_selection(view, line);
        let marks = [is_changed.then_some(('+', Ui::Added)), SELECTED.filter(|_| is_related)];
        PaneRow { marks, text: view.styled(&line.line), background: is_related.then_some(Ui::Related) }
    }

    fn frozen_columns(&self, _view: View) -> usize {
        0
    }

    fn target(&self, view: View, index: usize) -> Option<Target> {
        lines(view).get(index)?.roots.first().copied().map(Target::Node)
    }

    fn excuse(&self, view: View) -> String {
        match &view.session.arm.shown {
            Err(why_not) if !view.session.arm.is_working() => why_not.clone(),
            _ => "Compiling…".to_owned(),
        }
    }
}
