//! Stand-ins for expressions and initialisers. Their structure is left to tree-sitter.

use super::Speller;
use crate::frontend::lexer::TokenKind;
use crate::frontend::operator::Operator;

impl Speller<'_> {
    /// Stops at the first token that no expression could go on with.
    pub(super) fn expression(&mut self, takes_commas: bool) {
        let (mut follows_operand, mut open_questions) = (false, 0);
        loop {
            let text = self.peek(0);
            follows_operand = match self.kind(0) {
                TokenKind::String => {
                    self.replace("\"\"");
                    true
                }
                TokenKind::Punctuator => match text {
                    "" | ")" | "]" | "{" | "}" | ";" | "..." => return,
                    "," if !takes_commas && open_questions == 0 => return,
                    ":" if open_questions == 0 => return,
                    "(" | "[" | "." | "->" => self.bracket_or_member(follows_operand),
                    "++" | "--" if follows_operand => {
                        self.replace(".x");
                        true
                    }
                    "&&" if !follows_operand && self.kind(1) == TokenKind::Name => {
                        return self.refuse("addresses of labels, for computed `goto`,");
                    }
                    _ => {
                        open_questions += i32::from(text == "?") - i32::from(text == ":");
                        self.replace(if text.starts_with('#') { "@" } else { text });
                        false
                    }
                },
                _ if follows_operand => return,
                TokenKind::Keyword if matches!(text, "sizeof" | "_Alignof") => {
                    self.replace("sizeof");
                    false
                }
                TokenKind::Keyword if text == "_Generic" => {
                    self.nested(Self::generic_selection);
                    true
                }
                TokenKind::Keyword | TokenKind::Specifier => return,
                kind => {
                    // The grammar assigns to no number.
                    let is_assigned = self.peek(1) == "=" || Operator::of_assignment(self.peek(1)).is_some();
                    self.replace(if kind == TokenKind::Name && is_assigned { "x" } else { "0" });
                    if text.starts_with("__builtin_") && self.peek(0) == "(" {
                        self.nested(|speller| speller.builtin_arguments(text));
                    }
                    true
                }
            };
        }
    }

    /// Says whether it ends an operand, which a cast does not.
    fn bracket_or_member(&mut self, follows_operand: bool) -> bool {
        match self.peek(0) {
            "(" if !follows_operand && self.starts_type(1) => {
                self.copy();
                self.nested(Self::type_name);
                self.expect(")");
                if self.peek(0) != "{" {
                    return false;
                }
                self.initialiser();
            }
            "(" => {
                self.copy();
                let is_block = !follows_operand && self.peek(0) == "{";
                self.nested(|speller| if is_block { speller.block() } else { speller.expression(true) });
                self.expect(")");
            }
            "[" => self.nested(Self::subscript),
            _ => {
                self.copy();
                if self.kind(0) == TokenKind::Name { self.replace("x") } else { self.give_up() }
            }
        }
        true
    }

    /// The grammar takes `a[i, j]` only with parentheses.
    fn subscript(&mut self) {
        self.copy();
        let opener = self.rows.len();
        self.insert("");
        self.expression(false);
        if self.peek(0) == "," {
            self.rows[opener].text = "(";
            self.expression(true);
            self.append(")");
        } else if self.accept("...") {
            self.expression(false);
        }
        self.expect("]");
    }

    fn builtin_arguments(&mut self, builtin: &str) {
        self.copy();
        self.type_or_expression(false);
        while self.accept(",") {
            // The member in `offsetof(struct s, m)` may be named like a type.
            if builtin == "__builtin_offsetof" { self.expression(false) } else { self.type_or_expression(false) }
        }
        self.expect(")");
    }

    pub(super) fn type_or_expression(&mut self, takes_commas: bool) {
        if !self.starts_type(0) {
            return self.expression(takes_commas);
        }
        self.insert("sizeof");
        self.insert("(");
        self.type_name();
        self.append(")");
    }

    /// In parentheses, without which the grammar does not let it be assigned.
    fn generic_selection(&mut self) {
        self.insert("(");
        self.copy();
        self.expect("(");
        self.expression(false);
        while self.accept(",") {
            match self.keyword() {
                "default" => self.replace("int"),
                _ if self.starts_type(0) => self.type_name(),
                _ => self.give_up(),
            }
            self.expect(":");
            self.expression(false);
        }
        self.expect(")");
        self.append(")");
    }

    pub(super) fn initialiser(&mut self) {
        if !self.accept("{") {
            return self.expression(false);
        }
        while self.peek(0) != "}" {
            self.designators();
            self.nested(Self::initialiser);
            if !self.accept(",") {
                break;
            }
        }
        self.expect("}");
    }

    /// GNU C also has `member: 1` and `[2] 1`.
    fn designators(&mut self) {
        if self.kind(0) == TokenKind::Name && self.peek(1) == ":" {
            self.insert(".");
            self.replace("x");
            self.replace("=");
        } else if matches!(self.peek(0), "." | "[") {
            while matches!(self.peek(0), "." | "[") {
                self.bracket_or_member(true);
            }
            if !self.accept("=") {
                self.append("=");
            }
        }
    }
}
