//! How many colours a terminal has, and what becomes of a theme's where it has few.

use clap::ValueEnum;
use ratatui::style::Color;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Depth {
    /// As NO_COLOR, COLORTERM and TERM say
    Auto,
    #[default]
    #[value(name = "truecolor", alias = "24bit")]
    True,
    #[value(name = "256")]
    Indexed,
    #[value(name = "16")]
    Basic,
    /// Only reverse, bold and underline
    None,
}

impl Depth {
    /// Anything but `Auto`.
    pub fn settled(self) -> Depth {
        const MONOCHROME: [&str; 5] = ["dumb", "vt52", "vt100", "vt102", "vt220"];
        const BASIC: [&str; 8] = ["ansi", "cons25", "cygwin", "linux", "rxvt", "screen", "tmux", "xterm"];
        let variable = |name| std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
        let name = variable("TERM");
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
        match self {
            Depth::Auto if !variable("NO_COLOR").is_empty() => Depth::None,
            Depth::Auto if matches!(&*variable("COLORTERM"), "truecolor" | "24bit") => Depth::True,
            Depth::Auto if ends_with(&["-direct"]) => Depth::True,
            Depth::Auto if MONOCHROME.contains(&&*name) || ends_with(&["-m", "-mono"]) => Depth::None,
            Depth::Auto if BASIC.contains(&&*name) || ends_with(&["-color", "-16color"]) => Depth::Basic,
            Depth::Auto => Depth::Indexed,
            chosen => chosen,
        }
    }

    /// Whether there are backgrounds faint enough to mark a row with.
    pub fn has_shades(self) -> bool {
        !matches!(self, Depth::Basic | Depth::None)
    }
}

/// A foreground and background among the 16 colours. Users redefine these, so the nearest would mean little: the
/// text keeps its hue, and the background is black or white.
pub fn to_basic(text: Color, background: Color) -> (Color, Color) {
    use Color::*;
    // Blue cannot be read on black, nor yellow and cyan on white.
    const ON_BLACK: [Color; 6] = [LightRed, LightYellow, LightGreen, LightCyan, LightCyan, LightMagenta];
    const ON_WHITE: [Color; 6] = [Red, Magenta, Green, Blue, Blue, Magenta];
    const LEAST_CHROMA: i32 = 56;
    let (hues, grey, background) = if is_dark(background) { (ON_BLACK, Gray, Black) } else { (ON_WHITE, Black, White) };
    let Rgb(red, green, blue) = text else { return (grey, background) };
    let [red, green, blue] = [red, green, blue].map(i32::from);
    let most = red.max(green).max(blue);
    let chroma = most - red.min(green).min(blue);
    let degrees = match most {
        _ if chroma < LEAST_CHROMA => return (grey, background),
        _ if most == red => 60 * (green - blue) / chroma,
        _ if most == green => 120 + 60 * (blue - red) / chroma,
        _ => 240 + 60 * (red - green) / chroma,
    };
    // Azure counts as blue, and violet as magenta.
    let starts = [35, 75, 160, 195, 255, 345];
    (hues[starts.iter().filter(|&&start| start <= degrees.rem_euclid(360)).count() % 6], background)
}

pub fn is_dark(colour: Color) -> bool {
    let Color::Rgb(red, green, blue) = colour else { return true };
    3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue) < 10 * 128
}

/// crossterm asks for even the first 16 colours by their place among 256, which a terminal with only 16 does not
/// understand. This puts the older codes in their place.
pub fn with_basic_codes(output: &str) -> String {
    let rewritten = |sequence: &str| {
        let (mut rest, text) = sequence.split_once('m')?;
        let mut codes = Vec::new();
        for (prefix, first) in [("38;5;", 30), ("48;5;", 40)] {
            let after = rest.strip_prefix(prefix)?;
            let (index, more) = after.split_once(';').unwrap_or((after, ""));
            let index: u8 = index.parse().ok().filter(|&index| index < 16)?;
            codes.push((first + index % 8 + 60 * (index / 8)).to_string());
            rest = more;
        }
        Some(format!("{}m{text}", codes.join(";")))
    };
    let pieces = output.split("\x1b[").map(|piece| rewritten(piece).unwrap_or_else(|| piece.to_owned()));
    pieces.collect::<Vec<_>>().join("\x1b[")
}
