//! The debug metadata at the end of a module's dump. Most dumps repeat most of the last, so nothing is read until it
//! is asked for.

use std::cell::OnceCell;

use super::{Chain, Location};
use crate::ir::Map;
use crate::ir::read::debug::{MAX_INLINING, MetadataId, NamedFile};
use crate::ir::read::lexer::unescape;

pub struct Metadata<'t> {
    text: &'t str,
    has_locations: OnceCell<bool>,
    /// What follows each `!7 = `.
    definitions: OnceCell<Map<MetadataId, &'t str>>,
}

/// The 7 of `!dbg !7`.
pub fn attached(line: &str) -> Option<MetadataId> {
    leading_number(line.rsplit_once("!dbg !")?.1)
}

impl<'t> Metadata<'t> {
    pub fn of(text: &'t str) -> Metadata<'t> {
        Metadata { text, has_locations: OnceCell::new(), definitions: OnceCell::new() }
    }

    pub fn has_locations(&self) -> bool {
        let last = || self.text.trim_end().lines().next_back().unwrap_or_default();
        *self.has_locations.get_or_init(|| last() != "}" && self.text.contains(" = !DIFile("))
    }

    /// Empty unless `id` is a `!DILocation`.
    pub fn chain(&self, id: MetadataId) -> Chain<'t> {
        let locations = std::iter::successors(self.definition(id), |it| self.link(it, "inlinedAt"));
        locations.take(MAX_INLINING).map_while(|it| self.location(it, self.link(it, "scope")?)).collect()
    }

    /// The place and the name in the source of a function or a global.
    pub fn declaration(&self, id: MetadataId) -> Option<(Location<'t>, &'t str)> {
        let own = self.definition(id)?;
        let own = self.link(own, "var").unwrap_or(own);
        Some((self.location(own, own)?, string(own, "name").unwrap_or_default()))
    }

    pub fn file_named(&self, name: &str) -> Option<NamedFile> {
        let mut files = self.text.lines().filter(|line| line.starts_with('!') && line.contains(" = !DIFile("));
        let file = files.find(|file| string(file, "filename") == Some(name))?;
        let text =
            |key| string(file, key).map(|it| String::from_utf8_lossy(&unescape(&format!("\"{it}\""))).into_owned());
        let md5 = text("checksum").filter(|_| file.contains("CSK_MD5"));
        Some(NamedFile {
            directory: text("directory").unwrap_or_default(),
            name: text("filename")?,
            md5,
            ..NamedFile::default()
        })
    }

    fn location(&self, definition: &'t str, scope: &'t str) -> Option<Location<'t>> {
        let number = |key| field(definition, key).and_then(leading_number).unwrap_or(0) as usize;
        let file = string(self.link(scope, "file")?, "filename")?;
        Some(Location { file, line: number("line"), column: number("column") })
    }

    fn link(&self, definition: &str, key: &str) -> Option<&'t str> {
        self.definition(leading_number(field(definition, key)?.strip_prefix('!')?)?)
    }

    fn definition(&self, id: MetadataId) -> Option<&'t str> {
        let definition = |line: &'t str| {
            let (id, rest) = line.strip_prefix('!')?.split_once(" = ")?;
            Some((id.parse().ok()?, rest))
        };
        let all = || self.text.lines().filter_map(definition).collect();
        self.has_locations().then(|| self.definitions.get_or_init(all).get(&id).copied())?
    }
}

/// All that follows `key: `.
fn field<'t>(definition: &'t str, key: &str) -> Option<&'t str> {
    let mut starts = definition.match_indices(key).filter(|it| definition[..it.0].ends_with(['(', ' ']));
    starts.find_map(|(at, _)| definition[at + key.len()..].strip_prefix(": "))
}

/// With its escapes as they are written.
fn string<'t>(definition: &'t str, key: &str) -> Option<&'t str> {
    field(definition, key)?.strip_prefix('"')?.split('"').next()
}

fn leading_number(text: &str) -> Option<u32> {
    text[..text.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()
}
