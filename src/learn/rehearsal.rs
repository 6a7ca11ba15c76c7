//! Takes a lesson's steps in a debugger of its own, before the student sees any. So every mistake in the lesson is
//! found at once, and nothing that the student does in the panes can change a question or its answer.

use std::cmp::Reverse;
use std::sync::Arc;

use super::answer::Answer;
use super::prose::{self, Block};
use super::questions::FUEL;
use super::script::{self, CFG_PANE, Draft, SOURCE_PANE, Step};
use super::stage::{Stage, Trouble, runs_program};
use super::vocabulary::Vocabulary;
use super::{Lesson, Listing, Locale, Page, Part, Question, Scene, context};
use crate::debugger::{Debugger, ProgramInput, Timeline};
use crate::ir::Map;
use crate::pipeline::{self, Options, Recipe};
use crate::samples::SAMPLES;
use crate::source::{Diagnostic, Source, Span};

/// What the student brings to a lesson.
#[derive(Default)]
pub struct Setting {
    /// It takes the place of all the lesson's own.
    pub program: Option<Arc<Source>>,
    pub function: Option<String>,
    pub input: ProgramInput,
    /// There are no panes, so text that is only for the screen is left out.
    pub is_printed: bool,
}

/// An error is ready to print.
pub fn rehearse(file: &Source, setting: &Setting, locale: Locale) -> Result<Lesson, String> {
    let mut notices = Vec::new();
    let script = script::read(file, &mut notices);
    let after_notices = |error: String| match notices.is_empty() {
        true => error,
        false => format!("{}\n{error}", Diagnostic::render_all(&notices, Some(file))),
    };
    let script = script.map_err(|error| after_notices(error.render(Some(file))))?;
    let program = setting.program.clone().map(|source| (source, None));
    let options = options(None).map_err(|error| error.render(None))?;
    let mut rehearsal = Rehearsal { file, setting, locale, program, options, stage: None, pane: SOURCE_PANE };
    let pages =
        script.pages.iter().map(|draft| rehearsal.page(draft)).collect::<Result<_, _>>().map_err(after_notices)?;
    Ok(Lesson { title: script.title.to_owned(), locale, pages, notices })
}

struct Rehearsal<'a> {
    file: &'a Source,
    setting: &'a Setting,
    locale: Locale,
    /// With its place, if it is written in the lesson.
    program: Option<(Arc<Source>, Option<Span>)>,
    options: Options,
    /// It is recorded when it is first needed.
    stage: Option<Stage>,
    pane: usize,
}

/// What a page has come to so far.
#[derive(Default)]
struct Notes {
    text: Vec<Block>,
    asked: Option<(Part, Answer, Vocabulary, Listing)>,
    unfit: Option<String>,
    has_told_input: bool,
    lacks_input: bool,
}

impl Rehearsal<'_> {
    fn page(&mut self, draft: &Draft) -> Result<Page, String> {
        // What the last page showed might answer this one's question.
        self.pane = SOURCE_PANE;
        if let Some(stage) = &mut self.stage {
            (stage.selection, _) = (None, stage.debugger.execute("overlay off"));
        }
        let mut notes = Notes::default();
        for (span, step) in &draft.steps {
            match self.take(step, *span, &mut notes) {
                Ok(()) => {}
                Err(Trouble::Unfit(why)) if self.is_improvising() => _ = notes.unfit.get_or_insert(why),
                Err(trouble) => return Err(self.report(trouble, *span)),
            }
        }
        let scene = self.scene().map_err(|trouble| self.report(trouble, Span::NONE))?;
        let (heading, misfit, lacks_input) = (draft.heading.to_owned(), notes.unfit.clone(), notes.lacks_input);
        let (opening, question) = match notes {
            Notes { unfit: Some(why), .. } => {
                let text = self.locale.pick(
                    format!("This page is skipped, since it does not fit the program: {why}."),
                    format!("本页不适用于这个程序，已跳过：{why}。"),
                );
                (Part { text: vec![Block::Paragraph(text)], scene }, None)
            }
            Notes { text, asked: Some((opening, answer, vocabulary, listing)), .. } => {
                (opening, Some(Question { answer, vocabulary, listing, sequel: Part { text, scene } }))
            }
            Notes { text, .. } => (Part { text, scene }, None),
        };
        Ok(Page { heading, opening, question, misfit, lacks_input })
    }

    /// On the function that it was written for, a step that does not fit is the author's mistake.
    fn is_improvising(&self) -> bool {
        self.setting.program.is_some() || self.setting.function.is_some()
    }

    fn report(&self, trouble: Trouble, span: Span) -> String {
        match trouble {
            Trouble::Unfit(message) | Trouble::Mistake(message) => {
                Diagnostic::at(span, message).render(Some(self.file))
            }
            Trouble::Located(error) => error,
        }
    }

    fn take(&mut self, step: &Step, span: Span, notes: &mut Notes) -> Result<(), Trouble> {
        let locale = self.locale;
        match step {
            Step::Text(Block::Paragraph(text)) => notes.text.extend(self.text(text)?.map(Block::Paragraph)),
            Step::Text(Block::Table(text)) => notes.text.extend(self.text(text)?.map(Block::Table)),
            Step::Text(block) => notes.text.push(block.clone()),
            Step::Program(_) | Step::Sample(_) if self.setting.program.is_some() => self.stage = None,
            Step::Program(name) => {
                let source = Source::from_text(name, self.file.slice(span));
                (self.program, self.stage) = (Some((source.into(), Some(span))), None);
            }
            Step::Sample(index) => (self.program, self.stage) = (Some((SAMPLES[*index].source().into(), None)), None),
            Step::Passes(list) => {
                self.options = options(Some(list)).map_err(|error| Trouble::Mistake(error.message))?;
                self.stage = None;
            }
            Step::Pane(pane) => self.pane = *pane,
            Step::Let(name, choices) => self.stage()?.bind(name, choices, locale)?,
            Step::Select(name) => {
                let stage = self.stage()?;
                stage.selection = Some(stage.node(name, locale)?);
            }
            Step::Command(line) => {
                let reply = self.stage()?.execute(line, notes.unfit.is_some(), locale)?;
                if reply.is_some() && runs_program(line) {
                    self.tell_input(notes.text.len(), notes)?;
                }
                notes.text.extend(reply.map(Block::Listing));
            }
            Step::Ask(..) if notes.unfit.is_some() => {}
            Step::Ask(kind, words) => {
                let (shows_cfg, scene, stage) =
                    (self.setting.is_printed && self.pane == CFG_PANE, self.scene()?, self.stage()?);
                let subject = stage.subject(kind.parameters, words, locale)?;
                let answer =
                    (kind.answer)(&subject).ok_or_else(|| Trouble::Unfit(kind.misfit.words(&subject, locale)))?;
                let vocabulary = Vocabulary::new(&stage.debugger, scene.function, kind.sort);
                let listing = Listing {
                    caption: context::caption(&stage.debugger, scene.function, locale),
                    code: stage.execute("print ir", false, locale)?.unwrap_or_default(),
                    cfg: if shows_cfg { stage.execute("print cfg", false, locale)? } else { None },
                };
                if kind.runs_program {
                    // The question stays last.
                    self.tell_input(notes.text.len().saturating_sub(1), notes)?;
                }
                notes.asked =
                    Some((Part { text: std::mem::take(&mut notes.text), scene }, answer, vocabulary, listing));
            }
        }
        Ok(())
    }

    /// As it is shown, unless nothing is left of it.
    fn text(&mut self, text: &str) -> Result<Option<String>, Trouble> {
        let (locale, is_printed) = (self.locale, self.setting.is_printed);
        // What is only for the screen is filled in too, so that a page fits on paper just if it does there.
        let text = if text.contains('$') { self.stage()?.fill_in(text, locale)? } else { text.to_owned() };
        Ok(Some(prose::for_medium(&text, is_printed).unwrap_or(text)).filter(|text| !text.is_empty()))
    }

    /// Says once on a page, at this place in its text, what the program's input is, if it reads that.
    fn tell_input(&mut self, at: usize, notes: &mut Notes) -> Result<(), Trouble> {
        let (locale, is_printed) = (self.locale, self.setting.is_printed);
        let Stage { debugger, reads_input, .. } = self.stage()?;
        if !notes.has_told_input && *reads_input.get_or_insert_with(|| context::reads_input(debugger, FUEL)) {
            notes.text.splice(at..at, context::input(debugger, is_printed, locale));
            (notes.has_told_input, notes.lacks_input) = (true, debugger.input().bytes.is_empty());
        }
        Ok(())
    }

    fn scene(&mut self) -> Result<Scene, Trouble> {
        let (pane, stage) = (self.pane, self.stage()?);
        let (position, overlay, selection) = (stage.debugger.position(), stage.debugger.overlay(), stage.selection);
        Ok(Scene { timeline: stage.timeline.clone(), position, function: stage.function(), overlay, selection, pane })
    }

    fn stage(&mut self) -> Result<&mut Stage, Trouble> {
        let stage = self.stage.take().map_or_else(|| self.record(), Ok)?;
        Ok(self.stage.insert(stage))
    }

    /// The cursor starts after the front end, in the function with the most blocks.
    fn record(&self) -> Result<Stage, Trouble> {
        let lack = "the lesson has no program yet: add a `c program` block or a `sample` line, or give --program";
        let (source, place) = self.program.as_ref().ok_or_else(|| Trouble::Mistake(lack.to_owned()))?;
        let locate = |errors: Vec<Diagnostic>| Trouble::Located(self.render(errors, source, *place));
        let (graph, record) = pipeline::record(source.clone(), self.options.clone(), Arc::default()).map_err(locate)?;
        if !record.journal.runs()[0].is_sound {
            return Err(locate(record.errors()));
        }
        let timeline = Arc::new(Timeline::new(graph, record));
        let mut debugger = Debugger::new(Timeline::clone(&timeline));
        debugger.set_input(self.setting.input.clone());
        debugger.move_to(debugger.first_state());
        let (graph, record) = (debugger.graph(), debugger.record());
        let usable = graph.defined_functions().filter(|&function| record.why_set_aside(function).is_none());
        let Some(largest) = usable.min_by_key(|&function| Reverse(graph.blocks(function).count())) else {
            let none = Diagnostic::new(format!("{} defines no function that a lesson can use", source.name()));
            return Err(locate(record.errors().into_iter().chain([none]).collect()));
        };
        debugger.choose_function(Some(largest));
        if let Some(name) = &self.setting.function {
            let wrong = |message| Trouble::Located(Diagnostic::new(format!("in --function: {message}")).render(None));
            debugger.execute(&format!("function {name}")).map_err(wrong)?;
        }
        Ok(Stage { timeline, debugger, names: Map::default(), selection: None, reads_input: None })
    }

    /// The errors of a program that is written in the lesson get the lesson's lines.
    fn render(&self, mut errors: Vec<Diagnostic>, program: &Source, place: Option<Span>) -> String {
        let Some(place) = place else { return Diagnostic::render_all(&errors, Some(program)) };
        for Diagnostic { span, .. } in &mut errors {
            let moved = |offset: u32| place.start.saturating_add(offset).min(place.end);
            *span =
                if span.is_in_main_file() { Span { start: moved(span.start), end: moved(span.end) } } else { place };
        }
        Diagnostic::render_all(&errors, Some(self.file))
    }
}

fn options(passes: Option<&str>) -> Result<Options, Diagnostic> {
    let pipeline = Recipe { level: 2, passes: passes.map(String::from), ..Recipe::default() }.build()?;
    Ok(Options { pipeline, cpu: Default::default(), verify_each: false, bisect_limit: None })
}
