//! Every colour on the screen, taken from a TextMate theme.
//!
//! Each use of colour asks for a standard scope or global setting, and has something to fall back on, so a theme
//! need not have been written for phiscope.

use std::io::Cursor;

use quick_xml::events::Event;
use ratatui::style::{Color, Style};
use syntect::highlighting::{self as textmate, Highlighter, ThemeSet};
use syntect::parsing::Scope;

use super::depth::{Depth, is_dark};
use crate::ir::print::Tag;

/// A use of colour other than for a piece of code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ui {
    /// The foreground and background of everything else.
    Text,
    Muted,
    Border,
    FocusedBorder,
    Title,
    /// The header and the key bar.
    Bar,
    Key,
    /// The background of the cursor's row.
    Selection,
    /// The background of whatever is linked to the selection.
    Related,
    /// A mention of the selected node.
    Reference,
    Added,
    Removed,
    Changed,
    AddedRow,
    RemovedRow,
    Breakpoint,
    Error,
    Notice,
    /// A search hit.
    Match,
    Edge,
    BackEdge,
}

#[derive(Clone, Debug)]
pub struct Theme {
    name: &'static str,
    textmate: textmate::Theme,
    palette: Palette,
    /// Without them, rows are marked by reverse, bold and underline.
    has_shades: bool,
}

impl Theme {
    pub const NAMES: [&str; 4] = ["dark", "light", "high-contrast", "colour-blind"];
    const FILES: [&str; 4] = [
        include_str!("../../themes/dark.tmTheme"),
        include_str!("../../themes/light.tmTheme"),
        include_str!("../../themes/high-contrast.tmTheme"),
        include_str!("../../themes/colour-blind.tmTheme"),
    ];

    pub fn named(name: &str) -> Option<Theme> {
        let name = if matches!(name, "color-blind" | "colorblind" | "colourblind") { "colour-blind" } else { name };
        let (name, file) = Theme::NAMES.into_iter().zip(Theme::FILES).find(|&(known, _)| known == name)?;
        let textmate = ThemeSet::load_from_reader(&mut Cursor::new(file)).expect("a built-in theme loads");
        Some(Theme { name, palette: Palette::new(&textmate), textmate, has_shades: true })
    }

    /// A user's theme, from the text of the file at `path`.
    pub fn parse(path: &str, text: &str) -> Result<Theme, String> {
        check_xml(text)?;
        let textmate =
            ThemeSet::load_from_reader(&mut Cursor::new(text.trim_start())).map_err(|error| match error {
                syntect::LoadingError::ParseTheme(error) => error.to_string().to_lowercase(),
                _ => "its XML is no property list".to_owned(),
            })?;
        let palette = Palette::new(&textmate);
        if palette.text == palette.background {
            return Err("its text has the colour of its background".to_owned());
        }
        // Caches know a theme by its name, and there is but one such theme in a run.
        Ok(Theme { name: path.to_owned().leak(), palette, textmate, has_shades: true })
    }

    pub fn at_depth(self, depth: Depth) -> Theme {
        Theme { has_shades: depth.has_shades(), ..self }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    /// A foreground only, so that the row's background shows through.
    pub fn tag(&self, tag: Tag) -> Style {
        let palette = &self.palette;
        Style::new().fg(match tag {
            Tag::Plain => palette.text,
            Tag::Opcode => palette.opcode,
            Tag::Keyword => palette.keyword,
            Tag::Type => palette.type_name,
            Tag::Constant => palette.constant,
            Tag::Local => palette.local,
            Tag::Global => palette.global,
            Tag::Label => palette.label,
            Tag::Register => palette.register,
            Tag::Id => palette.muted,
            Tag::Comment => palette.comment,
            Tag::Fault => palette.error,
        })
    }

    pub fn ui(&self, ui: Ui) -> Style {
        let (palette, style) = (&self.palette, Style::new());
        match ui {
            Ui::Selection | Ui::Match if !self.has_shades => style.reversed(),
            Ui::Related | Ui::AddedRow if !self.has_shades => style.bold(),
            Ui::RemovedRow if !self.has_shades => style.underlined(),
            Ui::Text => style.fg(palette.text).bg(palette.background),
            Ui::Muted => style.fg(palette.muted),
            Ui::Border => style.fg(palette.border),
            Ui::FocusedBorder => style.fg(palette.accent),
            Ui::Title => style.fg(palette.title).bold(),
            Ui::Bar => style.fg(palette.text).bg(palette.bar),
            Ui::Key => style.fg(palette.accent).bold(),
            Ui::Selection => style.bg(palette.selection),
            Ui::Related => style.bg(palette.related),
            Ui::Reference => style.fg(palette.reference).bold().underlined(),
            Ui::Added => style.fg(palette.added),
            Ui::Removed => style.fg(palette.removed),
            Ui::Changed => style.fg(palette.changed),
            Ui::AddedRow => style.bg(palette.added_row),
            Ui::RemovedRow => style.bg(palette.removed_row),
            Ui::Breakpoint => style.fg(palette.error),
            Ui::Error => style.fg(palette.error).bold(),
            Ui::Notice => style.fg(palette.notice),
            Ui::Match => style.fg(palette.match_text).bg(palette.match_background),
            Ui::Edge => style.fg(palette.edge),
            Ui::BackEdge => style.fg(palette.back_edge),
        }
    }

    /// The foreground of source text that lies in `scopes`, outermost first.
    pub(super) fn scopes(&self, scopes: &[Scope]) -> Style {
        let colour = Highlighter::new(&self.textmate).style_mod_for_stack(scopes).foreground;
        Style::new().fg(colour.map_or(self.palette.text, |colour| over(background_of(&self.textmate), colour)))
    }
}

/// The reader of property lists gives no place for an error, and calls itself for each level.
fn check_xml(text: &str) -> Result<(), String> {
    const MOST_NESTING: usize = 64;
    if !text.trim_start().starts_with('<') {
        return Err("it is not XML".to_owned());
    }
    let (mut reader, mut depth) = (quick_xml::Reader::from_str(text), 0);
    loop {
        match reader.read_event() {
            Ok(Event::Start(_)) if depth == MOST_NESTING => {
                return Err(format!("it is nested more than {MOST_NESTING} deep"));
            }
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth -= 1,
            Ok(Event::Eof) if depth == 0 => return Ok(()),
            Ok(Event::Eof) => return Err("its XML is cut short".to_owned()),
            Ok(_) => {}
            Err(error) => {
                let breaks = text.bytes().take(reader.error_position() as usize).filter(|&byte| byte == b'\n');
                return Err(format!("its XML is wrong or cut short on line {}: {error}", breaks.count() + 1));
            }
        }
    }
}

/// The nearest colour of xterm's 256, for terminals without true colour. The first 16 are never chosen, since users
/// redefine them.
pub fn to_indexed(colour: Color) -> Color {
    const CUBE_LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
    const FIRST_OF_CUBE: u8 = 16;
    const FIRST_GREY: u8 = 232;
    let Color::Rgb(red, green, blue) = colour else { return colour };
    let channels = [red, green, blue];
    let distance = |to: [u8; 3]| (0..3).map(|at| u32::from(channels[at].abs_diff(to[at])).pow(2)).sum::<u32>();

    // The cube's levels are 40 apart, but for the first two.
    let steps = channels.map(|channel| if channel < 48 { 0 } else { ((channel - 35) / 40).max(1) });
    // The 24 greys run from 8 to 238.
    let mean = (channels.map(u16::from).iter().sum::<u16>() / 3) as u8;
    let grey = (mean.saturating_sub(3) / 10).min(23);
    if distance([8 + 10 * grey; 3]) < distance(steps.map(|step| CUBE_LEVELS[usize::from(step)])) {
        Color::Indexed(FIRST_GREY + grey)
    } else {
        Color::Indexed(FIRST_OF_CUBE + 36 * steps[0] + 6 * steps[1] + steps[2])
    }
}

/// A theme's colours, looked up once.
#[derive(Clone, Debug)]
struct Palette {
    text: Color,
    muted: Color,
    opcode: Color,
    keyword: Color,
    type_name: Color,
    constant: Color,
    local: Color,
    global: Color,
    label: Color,
    register: Color,
    comment: Color,
    border: Color,
    accent: Color,
    title: Color,
    reference: Color,
    added: Color,
    removed: Color,
    changed: Color,
    error: Color,
    notice: Color,
    edge: Color,
    back_edge: Color,
    match_text: Color,
    match_background: Color,
    background: Color,
    bar: Color,
    selection: Color,
    related: Color,
    added_row: Color,
    removed_row: Color,
}

impl Palette {
    fn new(theme: &textmate::Theme) -> Palette {
        const GREEN: textmate::Color = textmate::Color { r: 0x2e, g: 0x9e, b: 0x44, a: 0xff };
        const RED: textmate::Color = textmate::Color { r: 0xe0, g: 0x45, b: 0x45, a: 0xff };
        const AMBER: textmate::Color = textmate::Color { r: 0xb8, g: 0x86, b: 0x0b, a: 0xff };
        let (settings, highlighter) = (&theme.settings, Highlighter::new(theme));
        let rule = |scope| highlighter.style_mod_for_stack(&[Scope::new(scope).expect("a short scope name")]);
        let scope = |scope, fallback| rule(scope).foreground.unwrap_or(fallback);
        let faint = |colour, percent: u16| textmate::Color { a: (percent * 255 / 100) as u8, ..colour };
        let solid = |colour| over(background_of(theme), colour);

        let legible =
            if is_dark(solid(background_of(theme))) { textmate::Color::WHITE } else { textmate::Color::BLACK };
        let text = settings.foreground.unwrap_or(legible);
        let muted = settings.gutter_foreground.unwrap_or(faint(text, 60));
        let global = scope("entity.name.function", text);
        let accent = settings.accent.unwrap_or(global);
        let related = settings.line_highlight.unwrap_or(faint(text, 8));
        let (added, removed) = (scope("markup.inserted", GREEN), scope("markup.deleted", RED));
        let changed = scope("markup.changed", AMBER);
        Palette {
            text: solid(text),
            muted: solid(muted),
            opcode: solid(scope("keyword.control", text)),
            keyword: solid(scope("keyword.other", text)),
            type_name: solid(scope("storage.type", text)),
            constant: solid(scope("constant.numeric", text)),
            local: solid(scope("variable.other", text)),
            global: solid(global),
            label: solid(scope("entity.name.label", global)),
            register: solid(scope("variable.language", text)),
            comment: solid(scope("comment", muted)),
            border: solid(settings.guide.unwrap_or(faint(text, 30))),
            accent: solid(accent),
            title: solid(scope("markup.heading", accent)),
            reference: solid(scope("markup.underline.link", accent)),
            added: solid(added),
            removed: solid(removed),
            changed: solid(changed),
            error: solid(scope("message.error", removed)),
            notice: solid(scope("message.warning", changed)),
            edge: solid(scope("punctuation.separator.edge", muted)),
            back_edge: solid(scope("punctuation.separator.edge.back", changed)),
            match_text: solid(settings.find_highlight_foreground.unwrap_or(text)),
            match_background: solid(settings.find_highlight.unwrap_or(faint(changed, 40))),
            background: solid(background_of(theme)),
            bar: solid(settings.gutter.unwrap_or(related)),
            selection: solid(settings.selection.unwrap_or(faint(accent, 25))),
            related: solid(related),
            added_row: solid(rule("markup.inserted").background.unwrap_or(faint(added, 12))),
            removed_row: solid(rule("markup.deleted").background.unwrap_or(faint(removed, 12))),
        }
    }
}

fn background_of(theme: &textmate::Theme) -> textmate::Color {
    theme.settings.background.unwrap_or(textmate::Color::WHITE)
}

/// How `colour` looks over `background`: themes may use transparency, and terminals have none.
fn over(background: textmate::Color, colour: textmate::Color) -> Color {
    let opacity = u16::from(colour.a);
    let mix = |below: u8, above: u8| ((u16::from(below) * (255 - opacity) + u16::from(above) * opacity) / 255) as u8;
    Color::Rgb(mix(background.r, colour.r), mix(background.g, colour.g), mix(background.b, colour.b))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks the contrast ratio as WCAG 2 defines it.
    fn check(theme: &Theme, text: Style, behind: Ui, least: f64) {
        let luminance = |colour: Option<Color>| {
            let Some(Color::Rgb(red, green, blue)) = colour else { panic!("{colour:?} is no true colour") };
            let [red, green, blue] = [red, green, blue]
                .map(|channel| f64::from(channel) / 255.0)
                .map(|level| if level <= 0.04045 { level / 12.92 } else { ((level + 0.055) / 1.055).powf(2.4) });
            0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
        };
        let ratio = luminance(text.fg) / luminance(theme.ui(behind).bg);
        assert!(ratio.max(1.0 / ratio) >= least, "{}: {text:?} on {behind:?} has contrast {ratio:.2}", theme.name);
    }

    #[test]
    fn text_is_readable_on_every_background() {
        use {Tag::*, Ui::*};
        for theme in Theme::NAMES.map(|name| Theme::named(name).unwrap()) {
            // WCAG's levels AAA and AA.
            let least = if theme.name == "high-contrast" { 7.0 } else { 4.5 };
            let code = [Plain, Opcode, Keyword, Type, Constant, Local, Global, Label, Register, Comment];
            let others = [Title, Key, Reference, Added, Removed, Changed, Breakpoint, Error, Notice, Edge, BackEdge];
            for behind in [Text, Selection, Related, Bar, AddedRow, RemovedRow] {
                code.iter().for_each(|&tag| check(&theme, theme.tag(tag), behind, least));
                others.iter().for_each(|&ui| check(&theme, theme.ui(ui), behind, least));
                check(&theme, theme.ui(Muted), behind, 3.0);
                check(&theme, theme.tag(Id), behind, 3.0);
            }
            check(&theme, theme.ui(Match), Match, least);
        }
    }

    #[test]
    fn rows_stand_out_in_256_colours_and_in_a_theme_that_sets_nothing() {
        let palettes = Theme::NAMES.map(|name| Theme::named(name).unwrap().palette);
        for palette in palettes.into_iter().chain([Palette::new(&textmate::Theme::default())]) {
            let [plain, related, selection] = [palette.background, palette.related, palette.selection].map(to_indexed);
            assert!(plain != related && related != selection && selection != plain, "{palette:?}");
        }
    }

    #[test]
    fn colours_map_to_the_nearest_of_256() {
        let cases =
            [(0x000000, 16), (0xffffff, 231), (0xff0000, 196), (0x5f87af, 67), (0x808080, 244), (0x14171f, 234)];
        for (colour, index) in cases {
            assert_eq!(to_indexed(Color::from_u32(colour)), Color::Indexed(index), "{colour:06x}");
        }
        assert_eq!(to_indexed(Color::Reset), Color::Reset);
    }
}
