//! Version 1 of the settings file. Every later phiscope must read it as this one does.

use std::collections::BTreeMap;
use std::ops::Range;

use clap::ValueEnum;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use toml::{Spanned, Value};

use crate::draw::depth::Depth;
use crate::source::{Diagnostic, Source, Span};
use crate::tui::Preset;
use crate::tui::keymap::{self, Keymap};

const VERSION: i64 = 1;
const FIELDS: [&str; 7] = ["version", "theme", "colors", "ascii", "layout", "keys", "running-keys"];
const MOST_KEYS: usize = 500;

#[derive(Default)]
pub struct Settings {
    pub theme: Option<(String, Span)>,
    pub colors: Option<Depth>,
    pub is_ascii: bool,
    pub layout: Option<Preset>,
    pub keys: Keymap,
    pub notices: Vec<Diagnostic>,
}

/// This is read first and alone, since a later version may give the other fields other types.
#[derive(Deserialize)]
struct Header {
    version: Option<Spanned<Value>>,
}

type Keys = BTreeMap<Spanned<String>, Spanned<String>>;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Fields {
    theme: Option<Spanned<String>>,
    #[serde(alias = "colours")]
    colors: Option<Spanned<Value>>,
    #[serde(default)]
    ascii: bool,
    layout: Option<Spanned<Value>>,
    #[serde(default)]
    keys: Keys,
    #[serde(default)]
    running_keys: Keys,
}

impl Settings {
    pub fn parse(source: &Source) -> Result<Settings, Diagnostic> {
        deserialize::<Header>(source)?.version.map_or(Ok(()), check_version)?;
        let fields: Fields = deserialize(source)?;
        let mut keys = Keymap::default();
        for (table, is_stepping) in [(&fields.keys, false), (&fields.running_keys, true)] {
            if let Some((key, _)) = table.iter().nth(MOST_KEYS) {
                return Err(Diagnostic::at(span(key.span()), format!("this is over the limit of {MOST_KEYS} keys")));
            }
            table.iter().try_for_each(|(key, does)| bind(&mut keys, key, does, is_stepping))?;
        }
        let names = deserialize::<BTreeMap<Spanned<String>, IgnoredAny>>(source)?.into_keys();
        let mut notices: Vec<_> = names.filter_map(|name| notice_if_unknown(&name)).collect();
        notices.sort_by_key(|notice| notice.span.start);
        Ok(Settings {
            theme: fields.theme.as_ref().map(|it| Ok((decoded(it)?.to_owned(), span(it.span())))).transpose()?,
            colors: fields.colors.map(|value| choice(&value, "colors")).transpose()?,
            is_ascii: fields.ascii,
            layout: fields.layout.map(|value| choice(&value, "layout")).transpose()?,
            keys,
            notices,
        })
    }
}

fn deserialize<T: DeserializeOwned>(source: &Source) -> Result<T, Diagnostic> {
    toml::from_str(&source.text).map_err(|error| {
        // An empty span at the very start would be no place at all.
        let first = source.text.chars().next().map_or(0, char::len_utf8);
        let place = error.span().map_or(0..first, |bytes| bytes.start..bytes.end.max(first));
        Diagnostic::at(span(place), format!("in the settings: {}", error.message()))
    })
}

fn span(bytes: Range<usize>) -> Span {
    Span::new(bytes.start, bytes.end)
}

fn check_version(version: Spanned<Value>) -> Result<(), Diagnostic> {
    let place = span(version.span());
    match version.get_ref().as_integer() {
        Some(VERSION) => Ok(()),
        Some(later) if later > VERSION => {
            let message = format!("these settings are of version {later}, and this phiscope reads version {VERSION}");
            Err(Diagnostic::at(place, message).help("install a later phiscope, or name another file with --settings"))
        }
        _ => Err(Diagnostic::at(place, "this is no version of the settings").help("write `version = 1`")),
    }
}

fn choice<T: ValueEnum>(value: &Spanned<Value>, field: &str) -> Result<T, Diagnostic> {
    let word = value.get_ref().as_str().map(str::to_owned).or(value.get_ref().as_integer().map(|it| it.to_string()));
    word.and_then(|word| T::from_str(&word, false).ok()).ok_or_else(|| {
        let names = T::value_variants().iter().filter_map(|it| Some(it.to_possible_value()?.get_name().to_owned()));
        Diagnostic::at(span(value.span()), format!("`{field}` is one of {}", names.collect::<Vec<_>>().join(", ")))
    })
}

fn bind(keys: &mut Keymap, key: &Spanned<String>, does: &Spanned<String>, is_stepping: bool) -> Result<(), Diagnostic> {
    let at_key = |message| Diagnostic::at(span(key.span()), message);
    let is_misplaced = FIELDS.contains(&key.get_ref().as_str());
    let help = if is_misplaced { "this setting belongs above the first [table]" } else { keymap::KEY_HELP };
    let name = keymap::parse_key(decoded(key)?).map_err(|message| at_key(message).help(help))?;
    let action = keymap::parse_action(decoded(does)?).map_err(|message| {
        Diagnostic::at(span(does.span()), message).help("`phiscope settings` lists what each key does by default")
    })?;
    keys.bind(name, is_stepping, action).map_err(at_key)
}

/// Bytes of another encoding do no harm in a comment, but here they would.
fn decoded(text: &Spanned<String>) -> Result<&str, Diagnostic> {
    match text.get_ref().contains(char::REPLACEMENT_CHARACTER) {
        true => {
            Err(Diagnostic::at(span(text.span()), "these bytes are not valid UTF-8").help("save the file as UTF-8"))
        }
        false => Ok(text.get_ref()),
    }
}

fn notice_if_unknown(name: &Spanned<String>) -> Option<Diagnostic> {
    let word = name.get_ref().as_str();
    (!FIELDS.contains(&word) && word != "colours").then(|| {
        Diagnostic::notice(span(name.span()), format!("there is no setting `{word}`, so it is ignored"))
            .help(format!("the settings are {}", FIELDS.join(", ")))
    })
}
