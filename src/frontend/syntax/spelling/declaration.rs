//! Stand-ins for declarations, and the record of which names they make types.

use super::Speller;
use crate::frontend::attributes::{ALIGNED, PACKED};
use crate::frontend::lexer::TokenKind;
use crate::frontend::syntax::{group_length, names_type};
use crate::source::Language;

#[derive(Default)]
struct Declared<'s> {
    name: Option<&'s str>,
    /// What the list of parameters nearest to the name declares.
    parameters: Option<Vec<(&'s str, bool)>>,
    /// That list has only names, whose types follow it.
    is_old_style: bool,
}

impl<'s> Speller<'s> {
    pub(super) fn top_level(&mut self) {
        let omits_int = self.language == Language::C && self.kind(0) == TokenKind::Name && self.peek(1) == "(";
        if omits_int { self.declaration() } else { self.block_item() }
    }

    pub(super) fn declaration(&mut self) {
        if self.keyword() == "_Static_assert" {
            return self.static_assertion();
        }
        let is_typedef = self.specifiers();
        if self.peek(0) == ";" {
            self.insert("x");
            return self.copy();
        }
        loop {
            let declared = self.declarator(false);
            let Some(name) = declared.name else { return self.give_up() };
            self.is_type.bind(name, is_typedef);
            if let Some(parameters) = declared.parameters
                && (self.peek(0) == "{" || (declared.is_old_style && self.starts_type(0)))
            {
                self.scoped(|speller| speller.function_body(parameters));
                return;
            }
            self.asm_label();
            self.attributes(None);
            if self.accept("=") {
                self.initialiser();
            }
            if !self.accept(",") {
                return self.expect(";");
            }
        }
    }

    /// The declarations of old-style parameters move into the body, ahead of its own `{`.
    fn function_body(&mut self, parameters: Vec<(&'s str, bool)>) {
        if self.depth > 0 {
            return self.refuse("nested functions");
        }
        self.is_type.bind_all(parameters);
        let opener = self.rows.len();
        self.insert("{");
        while self.starts_type(0) {
            self.nested(Self::declaration);
        }
        if self.peek(0) != "{" {
            return self.give_up();
        }
        self.rows[opener].first_token = self.at as u32;
        self.at += 1;
        self.nested(Self::block_items);
    }

    fn static_assertion(&mut self) {
        self.replace("int");
        self.insert("x");
        self.expect_as("(", "[");
        self.expression(false);
        if self.peek(0) == "," && self.kind(1) == TokenKind::String {
            self.at += 1;
            while self.kind(0) == TokenKind::String {
                self.at += 1;
            }
        }
        self.expect_as(")", "]");
        self.expect(";");
    }

    /// Says whether `typedef` is among them.
    fn specifiers(&mut self) -> bool {
        let (start, mut has_type, mut is_typedef) = (self.at, false, false);
        // In `unsigned T`, even the name of a type is being declared anew.
        while self.kind(0) == TokenKind::Specifier || (!has_type && self.starts_type(0)) {
            let word = self.keyword();
            has_type |= names_type(word);
            is_typedef |= word == "typedef";
            self.at += 1;
            match word {
                "struct" | "union" | "enum" => self.tag_and_body(word, start),
                "__typeof__" | "_Alignas" => self.operand_piece(Some(start)),
                ALIGNED if self.peek(0) == "(" => self.operand_piece(Some(start)),
                _ => {}
            }
        }
        self.row("int", start, self.at.saturating_sub(1).max(start));
        is_typedef
    }

    fn tag_and_body(&mut self, keyword: &str, owner: usize) {
        self.attributes(Some(owner));
        let has_tag = self.kind(0) == TokenKind::Name;
        self.at += usize::from(has_tag);
        match self.peek(0) {
            "{" if keyword == "enum" => self.piece(Some(owner), Self::enumerators),
            "{" => self.piece(Some(owner), Self::members),
            _ if has_tag => {}
            _ => self.give_up(),
        }
    }

    fn members(&mut self) {
        self.insert("struct");
        self.copy();
        while !self.is_done() && !self.accept("}") {
            match self.peek(0) {
                ";" => self.at += 1,
                "_Static_assert" => self.static_assertion(),
                _ if self.starts_type(0) => self.member(),
                _ => self.give_up(),
            }
        }
    }

    fn member(&mut self) {
        self.specifiers();
        loop {
            if matches!(self.peek(0), ":" | ";") {
                self.insert("x");
            } else if self.declarator(false).name.is_none() {
                self.give_up();
            }
            if self.accept(":") {
                self.expression(false);
            }
            self.attributes(None);
            if !self.accept(",") {
                return if self.peek(0) == "}" { self.append(";") } else { self.expect(";") };
            }
        }
    }

    fn enumerators(&mut self) {
        self.insert("enum");
        self.copy();
        while self.kind(0) == TokenKind::Name {
            let name = self.peek(0);
            self.replace("x");
            if self.accept("=") {
                self.expression(false);
            }
            self.is_type.bind(name, false);
            if !self.accept(",") {
                break;
            }
        }
        self.expect("}");
    }

    fn operand_piece(&mut self, owner: Option<usize>) {
        self.piece(owner, |speller| {
            speller.expect("(");
            speller.type_or_expression(true);
            speller.expect(")");
        });
    }

    fn attributes(&mut self, owner: Option<usize>) {
        while matches!(self.keyword(), PACKED | ALIGNED) {
            self.at += 1;
            if self.peek(0) == "(" {
                self.operand_piece(owner);
            }
        }
    }

    fn asm_label(&mut self) {
        if self.keyword() == "__asm__" {
            self.at += 1 + group_length(&self.tokens[self.at + 1..]);
        }
    }

    fn skip_qualifiers(&mut self) {
        while matches!(self.keyword(), "const" | "volatile" | "restrict") {
            self.at += 1;
        }
    }

    pub(super) fn type_name(&mut self) {
        self.specifiers();
        self.declarator(true);
    }

    fn declarator(&mut self, may_be_abstract: bool) -> Declared<'s> {
        while self.accept("*") {
            self.skip_qualifiers();
            self.attributes(None);
        }
        let starts_parameters = may_be_abstract && (self.peek(1) == ")" || self.starts_type(1));
        let mut declared = Declared::default();
        if self.kind(0) == TokenKind::Name {
            declared.name = Some(self.peek(0));
            self.replace("x");
        } else if self.peek(0) == "(" && !starts_parameters {
            // The parameter `int (a)` would be read as a function that takes an `a`.
            let [opener, closer] = if may_be_abstract && self.peek(1) != "*" { ["", ""] } else { ["(", ")"] };
            self.replace(opener);
            declared = self.nested(|speller| speller.declarator(may_be_abstract));
            self.expect_as(")", closer);
        } else if !may_be_abstract {
            self.give_up();
        }
        loop {
            match self.peek(0) {
                "[" => self.nested(Self::array_length),
                "(" => {
                    let is_old_style = self.language == Language::C
                        && self.kind(1) == TokenKind::Name
                        && !self.starts_type(1)
                        && matches!(self.peek(2), "," | ")");
                    let parameters = self.scoped(|speller| speller.nested(|speller| speller.parameters(is_old_style)));
                    if declared.parameters.is_none() {
                        (declared.parameters, declared.is_old_style) = (Some(parameters), is_old_style);
                    }
                }
                _ => return declared,
            }
        }
    }

    fn array_length(&mut self) {
        self.copy();
        self.skip_qualifiers();
        self.at += usize::from(self.keyword() == "static");
        self.skip_qualifiers();
        self.at += usize::from(self.peek(0) == "*" && self.peek(1) == "]");
        self.expression(false);
        self.expect("]");
    }

    fn parameters(&mut self, is_old_style: bool) {
        self.copy();
        while self.peek(0) != ")" && !self.accept("...") {
            if !(self.starts_type(0) || (is_old_style && self.kind(0) == TokenKind::Name)) {
                // In `f(size_t n)` without the header, the mistake shows at the second name.
                self.at += usize::from(self.kind(0) == TokenKind::Name && self.kind(1) == TokenKind::Name);
                return self.give_up();
            }
            self.specifiers();
            if let Some(name) = self.declarator(true).name {
                self.is_type.bind(name, false);
            }
            self.attributes(None);
            if !self.accept(",") {
                break;
            }
        }
        self.expect(")");
    }
}
