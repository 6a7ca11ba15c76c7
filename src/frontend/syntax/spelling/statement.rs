//! Stand-ins for statements.

use super::Speller;
use crate::frontend::lexer::TokenKind;

impl Speller<'_> {
    pub(super) fn block(&mut self) {
        self.copy();
        self.scoped(Self::block_items);
    }

    /// Up to and with the block's `}`.
    pub(super) fn block_items(&mut self) {
        while !self.is_done() && !self.accept("}") {
            let (start, count) = (self.rows.len() as u32, self.statements.len());
            self.block_item();
            if self.statements.len() == count && self.rows.len() as u32 > start {
                self.statements.push(start..self.rows.len() as u32);
            }
        }
    }

    pub(super) fn block_item(&mut self) {
        if self.starts_declaration() { self.declaration() } else { self.statement() }
    }

    fn starts_declaration(&self) -> bool {
        (self.starts_type(0) && self.peek(1) != ":") || self.keyword() == "_Static_assert"
    }

    fn statement(&mut self) {
        self.nested(|speller| while speller.statement_or_head() {});
    }

    /// Says whether it stopped after a label or an `else`. Chains of those take no stack.
    fn statement_or_head(&mut self) -> bool {
        match self.keyword() {
            "if" => {
                self.head("if");
                self.statement();
                return self.accept("else");
            }
            "while" | "switch" => {
                self.head("while");
                self.statement();
            }
            "do" => {
                self.copy();
                self.statement();
                if self.keyword() == "while" {
                    self.head("while")
                } else {
                    self.give_up()
                }
                self.expect(";");
            }
            "for" => _ = self.scoped(Self::for_loop),
            "case" => {
                self.insert("while");
                self.replace("(");
                self.expression(false);
                if self.peek(0) == "..." {
                    self.replace(",");
                    self.expression(false);
                }
                self.expect_as(":", ")");
                return self.label_has_statement();
            }
            "goto" if self.peek(1) == "*" => self.refuse("computed `goto` statements"),
            "goto" => {
                self.copy();
                if self.kind(0) == TokenKind::Name {
                    self.replace("x")
                } else {
                    self.give_up()
                }
                self.expect(";");
            }
            "return" | "break" | "continue" => {
                self.copy();
                self.expression_statement();
            }
            "__asm__" => self.refuse("inline `asm` statements"),
            word if word == "default" || (self.kind(0) == TokenKind::Name && self.peek(1) == ":") => {
                self.replace("x");
                self.expect(":");
                return self.label_has_statement();
            }
            _ if self.peek(0) == "{" => self.block(),
            _ => self.expression_statement(),
        }
        false
    }

    /// A label before a declaration or a `}` gets an empty statement.
    fn label_has_statement(&mut self) -> bool {
        let is_bare = self.peek(0) == "}" || self.starts_declaration();
        if is_bare {
            self.append(";");
        }
        !is_bare
    }

    fn head(&mut self, keyword: &'static str) {
        self.replace(keyword);
        self.expect("(");
        self.expression(true);
        self.expect(")");
    }

    fn for_loop(&mut self) {
        self.copy();
        self.expect("(");
        if self.starts_declaration() {
            self.declaration()
        } else {
            self.expression_statement()
        }
        self.expression_statement();
        self.expression(true);
        self.expect(")");
        self.statement();
    }

    fn expression_statement(&mut self) {
        self.expression(true);
        self.expect(";");
    }
}
