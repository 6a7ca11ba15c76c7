//! The screen's looks and keys, from flags, then the settings file, then the environment.

mod file;
mod themes;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use etcetera::BaseStrategy;

use super::{Failure, output, tell};
use crate::draw::depth::Depth;
use crate::source::{Diagnostic, Language, Source, printable};
use crate::tui::{Looks, Preset, keymap};
use file::Settings;

/// For a settings file or a theme.
const MOST_BYTES: u64 = 1 << 20;

#[derive(Args)]
pub struct LookFlags {
    /// dark, light, high-contrast, colour-blind, or a .tmTheme file [default: dark]
    #[arg(long, value_name = "NAME|FILE")]
    theme: Option<PathBuf>,
    /// How many colours the terminal has [default: auto]
    #[arg(long, alias = "colours", value_enum, value_name = "DEPTH")]
    colors: Option<Depth>,
    /// Draw lines, arrows and marks in ASCII
    #[arg(long, overrides_with = "no_ascii")]
    ascii: bool,
    /// Do not, whatever the settings say
    #[arg(long)]
    no_ascii: bool,
    /// Which panes the screen has
    #[arg(long, value_enum, value_name = "NAME")]
    layout: Option<Preset>,
    /// Read this settings file, not the one that `phiscope settings` names
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
}

impl LookFlags {
    pub(super) fn for_screen(&self) -> Result<Looks, Failure> {
        match self.settings.clone().or_else(named_by_environment) {
            Some(path) if path.as_os_str().is_empty() => self.over(None, None),
            Some(path) => self.over(Some(&path), path.parent()),
            None => {
                let path = usual_path();
                self.over(path.as_deref().filter(|path| path.exists()), path.as_deref().and_then(Path::parent))
            }
        }
    }

    /// A script should give everyone the same answers, so a batch reads no settings that it is not given.
    pub(super) fn is_batch_ascii(&self) -> Result<bool, Failure> {
        match (&self.settings, &self.theme) {
            (Some(_), _) => Ok(self.for_screen()?.is_ascii),
            (None, Some(_)) => {
                let path = named_by_environment().or_else(usual_path);
                Ok(self.over(None, path.as_deref().and_then(Path::parent))?.is_ascii)
            }
            (None, None) => Ok(self.ascii),
        }
    }

    /// These flags over the settings in `path`. Themes are looked for in `folder`.
    fn over(&self, path: Option<&Path>, folder: Option<&Path>) -> Result<Looks, Failure> {
        let source = path.map(|path| read(path, "the settings file")).transpose()?;
        let failure = |error: Diagnostic| Failure(error.render(source.as_ref()));
        let settings = source.as_ref().map_or_else(|| Ok(Settings::default()), Settings::parse).map_err(failure)?;
        let theme = match (&self.theme, &settings.theme) {
            (Some(name), _) => Some(themes::find(name, Path::new(""), folder)?),
            (None, Some((name, span))) => {
                let found = themes::find(Path::new(name), folder.unwrap_or(Path::new("")), folder);
                Some(found.map_err(|error| failure(Diagnostic { span: *span, ..error }))?)
            }
            (None, None) => None,
        };
        // The screen is about to hide the notices, so it repeats the first.
        let notice = source.as_ref().zip(settings.notices.first()).map(|(source, first)| {
            tell(&settings.notices, source);
            format!("notice: {} ({}:{})", first.message, source.name(), source.line_at(first.span.start))
        });
        Ok(Looks {
            theme,
            depth: self.colors.or(settings.colors).unwrap_or(Depth::Auto).settled(),
            is_ascii: self.ascii || (settings.is_ascii && !self.no_ascii),
            layout: self.layout.or(settings.layout).unwrap_or_default(),
            keys: settings.keys,
            notice,
        })
    }
}

/// It is empty if no settings are to be read.
fn named_by_environment() -> Option<PathBuf> {
    std::env::var_os("PHISCOPE_SETTINGS").map(PathBuf::from)
}

fn usual_path() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.config_dir().join("phiscope").join("settings.toml"))
}

fn read(path: &Path, what: &str) -> Result<Source, Diagnostic> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|error| Diagnostic::new(format!("cannot read {what} {}: {error}", path.display())))?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(Diagnostic::new(format!(
            "{what} {} is over the limit of {} MiB",
            path.display(),
            MOST_BYTES >> 20
        )));
    }
    // Only its text and lines are used, so any language will do.
    Ok(Source::decode(path, Language::C, &bytes, encoding_rs::UTF_8))
}

/// `phiscope settings`: a file that changes nothing until it is edited.
pub(super) fn print_defaults() -> Result<(), Diagnostic> {
    let path = named_by_environment().filter(|path| !path.as_os_str().is_empty()).or_else(usual_path);
    let place = path.map_or("a file, and name it with --settings".to_owned(), |path| path.display().to_string());
    let keys = |output: &mut dyn Write, is_stepping| -> io::Result<()> {
        keymap::defaults(is_stepping).try_for_each(|(key, does)| writeln!(output, "# {key:?} = {does:?}"))
    };
    output::to_standard_output(|output| {
        writeln!(output, "# phiscope's settings, with their defaults. Save this as\n#   {}", printable(&place))?;
        output.write_all(include_str!("defaults.toml").as_bytes())?;
        keys(output, false)?;
        writeln!(output, "\n# While a program runs, these come first.\n[running-keys]")?;
        keys(output, true)
    })
}
