//! Types as messages write them.

use super::{CType, Form, Length, Qualifiers};
use crate::source::Language;

impl CType {
    /// SysY writes a pointer to `int[3]` as `int[][3]`, and C as `int (*)[3]`.
    pub fn spelled(&self, language: Language) -> String {
        self.around(String::new(), language, true)
    }

    /// The declaration that gives `inner` this type. Those of parameters' parameters are left out.
    fn around(&self, inner: String, language: Language, shows_parameters: bool) -> String {
        let words = [(Qualifiers::CONST, "const "), (Qualifiers::VOLATILE, "volatile ")];
        let qualifiers: String = words.iter().filter(|it| self.qualifiers.contains(it.0)).map(|it| it.1).collect();
        let bound = if inner.starts_with('*') { format!("({})", inner.trim_end()) } else { inner.clone() };
        let (next, inner) = match &self.form {
            Form::Pointer(pointee) if language == Language::SysY => (&**pointee, format!("{inner}[]")),
            Form::Pointer(pointee) => (&**pointee, format!("*{qualifiers}{inner}")),
            Form::Array(element, Length::Fixed(length)) => (&**element, format!("{bound}[{length}]")),
            Form::Array(element, Length::Unknown) => (&**element, format!("{bound}[]")),
            Form::Array(element, Length::Variable(_)) => (&**element, format!("{bound}[*]")),
            Form::Function(function) => {
                let shown = function.parameters.iter().filter(|_| shows_parameters);
                let parameters = shown.map(|ty| ty.around(String::new(), language, false));
                let parameters: Vec<String> = parameters.chain(function.variadic.then(|| "...".into())).collect();
                (&function.result, format!("{bound}({})", parameters.join(", ")))
            }
            Form::Void | Form::Arithmetic(_) | Form::Record(_) => {
                let name = match self.record() {
                    Some(record) => format!("{} {}", record.keyword(), record.name()),
                    None => self.arithmetic().map_or("void", |ty| ty.name()).into(),
                };
                let gap = if inner.starts_with(['*', '(']) { " " } else { "" };
                return format!("{qualifiers}{name}{gap}{}", inner.trim_end());
            }
        };
        next.around(inner, language, shows_parameters)
    }
}
