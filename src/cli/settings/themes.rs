//! Finds the theme that the user has named.

use std::path::Path;

use crate::draw::theme::Theme;
use crate::source::Diagnostic;

/// `name` is that of a built-in theme, a path from `base`, or the name of a file in the settings' `folder`.
pub fn find(name: &Path, base: &Path, folder: Option<&Path>) -> Result<Theme, Diagnostic> {
    if let Some(theme) = name.to_str().and_then(Theme::named) {
        return Ok(theme);
    }
    let folders = folder.into_iter().flat_map(|folder| [folder.to_owned(), folder.join("themes")]);
    let by_name = folders.flat_map(|folder| [folder.join(name.with_added_extension("tmTheme")), folder.join(name)]);
    let is_path =
        name.components().count() > 1 || name.extension().is_some_and(|it| it.eq_ignore_ascii_case("tmTheme"));
    let by_path = is_path.then(|| base.join(name));
    let found = by_path.clone().into_iter().chain(by_name).chain([base.join(name)]).find(|path| path.is_file());
    let Some(path) = found.or(by_path) else {
        let place =
            folder.map_or(String::new(), |it| format!(", or the name of one in {}", it.join("themes").display()));
        return Err(Diagnostic::new(format!("there is no theme `{}`", name.display()))
            .help(format!("try {}, a .tmTheme file{place}", Theme::NAMES.join(", "))));
    };
    let source = super::read(&path, "the theme")?;
    Theme::parse(&source.name(), &source.text).map_err(|why| {
        Diagnostic::new(format!("{} cannot be used as a theme: {why}", source.name()))
            .help("a .tmTheme file is an XML property list, as for TextMate, Sublime Text or bat")
    })
}
