//! Metadata. Only what leads to a place in a source file is kept.

use super::{Parsed, Parser};
use crate::ir::read::debug::{MetadataId, NamedFile, Place};
use crate::ir::read::lexer::{Kind, unescape};

#[rustfmt::skip]
const PLACES: &[&str] = &[
    "!DIGlobalVariable", "!DIGlobalVariableExpression", "!DILexicalBlock", "!DILexicalBlockFile", "!DILocalVariable",
    "!DILocation", "!DISubprogram",
];

impl<'s> Parser<'s, '_, '_> {
    /// `!7 = ...`
    pub(super) fn metadata_definition(&mut self) -> Parsed<()> {
        let (id, span) = (self.metadata_id(self.at), self.span());
        self.is_from_c |= self.advance() == "!llvm.ident";
        self.expect("=")?;
        self.eat("distinct");
        let (start, kind) = (self.at, self.text());
        self.skip_metadata()?;
        let Some(id) = id else { return Ok(()) };
        let field = |key: &str| (start..self.at).find(|&at| self.text_at(at) == key).map(|at| at + 1);
        let link = |key: &str| self.metadata_id(field(key)?);
        let number = |key: &str| field(key).and_then(|at| self.text_at(at).parse().ok()).unwrap_or(0);
        let string = |key: &str| {
            let at = field(key).filter(|&at| self.tokens[at].kind == Kind::String);
            at.map(|at| String::from_utf8_lossy(&unescape(self.text_at(at))).into_owned()).unwrap_or_default()
        };
        if kind == "!DIFile" {
            let md5 = field("checksumkind:").filter(|&at| self.text_at(at) == "CSK_MD5").map(|_| string("checksum:"));
            let (directory, name) = (string("directory:"), string("filename:"));
            self.debug.files.insert(id, NamedFile { directory, name, md5, span: self.span_from(span) });
        } else if PLACES.contains(&kind) {
            let place = Place {
                line: number("line:"),
                column: number("column:"),
                name: string("name:"),
                file: link("file:"),
                scope: link("scope:"),
                inlined_at: link("inlinedAt:"),
                variable: link("var:"),
            };
            self.debug.places.insert(id, place);
        }
        Ok(())
    }

    fn metadata_id(&self, at: usize) -> Option<MetadataId> {
        self.text_at(at).strip_prefix('!')?.parse().ok()
    }

    pub(super) fn attachments(&mut self) -> Parsed<()> {
        while self.kind() == Kind::Metadata {
            self.attachment()?;
        }
        Ok(())
    }

    /// Takes a `!kind !node`, and keeps that of `!dbg` in `location`.
    pub(super) fn attachment(&mut self) -> Parsed<()> {
        if self.advance() == "!dbg" {
            self.location = self.metadata_id(self.at);
        }
        self.skip_metadata()
    }

    /// Skips `!7`, `!{...}`, `!"text"` or `!DIExpression(...)`.
    fn skip_metadata(&mut self) -> Parsed<()> {
        let is_bare = self.text() == "!";
        self.expect_kind(Kind::Metadata, "metadata")?;
        match self.text() {
            "(" => self.skip_group("("),
            _ if is_bare && !self.eat_kind(Kind::String) => self.skip_group("{"),
            _ => Ok(()),
        }
    }

    pub(super) fn is_at_debug_record(&self) -> bool {
        self.text().starts_with("#dbg_")
    }

    /// Takes the arguments of a debug record or a hint. `declare` and `assign` say which variable lives at an address.
    pub(super) fn hint_arguments(&mut self, hint: &str) -> Parsed<()> {
        let start = self.at;
        self.skip_group("(")?;
        let end = self.at;
        if matches!(hint, "#dbg_declare" | "#dbg_assign" | "llvm.dbg.declare" | "llvm.dbg.assign")
            && let Some(variable) = (start..end).find_map(|at| self.metadata_id(at))
            && let Some(address) = (start..end).rfind(|&at| self.tokens[at].kind == Kind::Local)
        {
            self.at = address;
            let name = self.name(Kind::Local)?;
            self.declared.entry(name.text.into_owned()).or_insert(variable);
            self.at = end;
        }
        Ok(())
    }
}
