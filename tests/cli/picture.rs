//! The README's picture is the real screen. `docs/picture` takes it again.

use std::fmt::Write;

use super::terminal::Terminal;

const PICTURE: &str = "docs/screen.svg";
const CELL: (u16, u16) = (9, 18);

#[test]
fn the_readme_shows_the_real_screen() {
    let mut terminal = Terminal::start_with(
        &[std::path::absolute(super::GCD).unwrap().to_str().unwrap()],
        &[("COLORTERM", "truecolor")],
    );
    terminal.sees("the end of lower").types("n").sees("the end of mem2reg").types("/%n.1 = phi\r");
    let kept = std::fs::read_to_string(PICTURE).unwrap_or_default().replace('\r', "");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        terminal.sees("Def-use #37").sees("(−").sees("q quit").goes_quiet();
        return std::fs::write(PICTURE, svg(terminal.screen())).unwrap();
    }
    terminal.comes_to("the picture, so run docs/picture", |screen| without_times(&svg(screen)) == without_times(&kept));
}

/// The pass list says how long each pass took, which is never the same twice.
fn without_times(picture: &str) -> Vec<&str> {
    static TIME: std::sync::LazyLock<regex::Regex> =
        std::sync::LazyLock::new(|| regex::Regex::new("[0-9][mµn]?s").unwrap());
    picture.lines().filter(|line| !TIME.is_match(line)).collect()
}

fn svg(screen: &vt100::Screen) -> String {
    let ((rows, columns), (width, height)) = (screen.size(), CELL);
    let (mut backgrounds, mut words) = (String::new(), String::new());
    for row in 0..rows {
        let cells: Vec<(u16, &vt100::Cell)> = (0..columns).map(|it| (it, screen.cell(row, it).unwrap())).collect();
        for run in cells.chunk_by(|one, next| one.1.bgcolor() == next.1.bgcolor()) {
            let (x, y, length, fill) =
                (run[0].0 * width, row * height, run.len() as u16 * width, hex(run[0].1.bgcolor()));
            writeln!(backgrounds, r#"<rect x="{x}" y="{y}" width="{length}" height="{height}" fill="{fill}"/>"#)
                .unwrap();
        }
        let inked: Vec<_> = cells.into_iter().filter(|(_, cell)| !cell.contents().trim().is_empty()).collect();
        for run in inked.chunk_by(|one, next| (one.1.fgcolor(), one.1.bold()) == (next.1.fgcolor(), next.1.bold())) {
            // Each character has its own place, so the columns line up in any font.
            let places: Vec<String> = run.iter().map(|(column, _)| (column * width).to_string()).collect();
            let text: String = run.iter().map(|(_, cell)| cell.contents()).collect();
            let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            let (x, y, fill) = (places.join(" "), row * height + 14, hex(run[0].1.fgcolor()));
            let weight = if run[0].1.bold() { r#" font-weight="bold""# } else { "" };
            writeln!(words, r#"<text x="{x}" y="{y}" fill="{fill}"{weight}>{text}</text>"#).unwrap();
        }
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {} {}\" font-size=\"15\" \
         font-family=\"'DejaVu Sans Mono', Menlo, Consolas, monospace\">\n\
         <g shape-rendering=\"crispEdges\">\n{backgrounds}</g>\n{words}</svg>\n",
        columns * width,
        rows * height
    )
}

/// Until the first frame is whole, some cells have the terminal's own colours.
fn hex(colour: vt100::Color) -> String {
    match colour {
        vt100::Color::Rgb(red, green, blue) => format!("#{red:02x}{green:02x}{blue:02x}"),
        _ => "none".to_owned(),
    }
}
