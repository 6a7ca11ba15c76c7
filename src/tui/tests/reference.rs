//! Generates `docs/reference.md` from the tables of keys and commands.

use std::path::Path;

use crate::debugger::command;
use crate::tui::keymap;

#[test]
fn the_reference_page_is_what_the_tables_say() {
    let cell = |text: &str| text.replace('|', "\\|");
    let mut page = String::from(
        "# Keys and commands\n\n<!-- Generated from the tables in the source: `UPDATE_DOCS=1 cargo test`. -->\n",
    );
    for (group, rows) in keymap::reference() {
        page += &format!("\n## {group}\n\n| Keys | Does |\n|---|---|\n");
        page.extend(rows.iter().map(|(keys, does)| format!("| `{}` | {does} |\n", keys.replace(' ', "` `"))));
    }
    page +=
        "\n## Commands\n\nType them after `:`, or pass them to `phiscope debug -x`.\n\n| Command | Does |\n|---|---|\n";
    page.extend(command::usage().map(|(form, does)| format!("| `{}` | {} |\n", cell(&form), cell(does))));
    let short =
        command::COMMANDS.iter().filter_map(|spec| Some(format!("`{}` for `{}`", spec.names.get(1)?, spec.names[0])));
    page += &format!("\nShort names: {}.\n", short.collect::<Vec<_>>().join(", "));

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap().replace('\r', ""), page, "run `UPDATE_DOCS=1 cargo test`");
}
