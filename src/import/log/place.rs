//! Where a dump stands in its log, and the `Dump` that is made of it.

use std::rc::Rc;

use super::banner::Banner;
use super::body::Form;
use crate::import::dump::{Dump, Extent, Shown, Unit};

#[derive(Clone)]
pub struct Place {
    pub file: Rc<str>,
    pub line: u32,
    pub bytes: Extent,
}

pub fn dump<'t>(pass: &'t str, banner: &'t Banner, shown: Shown<'t>, place: &'t Place) -> Dump<'t> {
    let function = if let [only] = &banner.functions[..] { Some(only.as_str()) } else { None };
    let (unit, Place { file, line, bytes }) = (banner.unit.unwrap_or(Unit::Module), place);
    Dump { pass, unit, function, shown, file, line: *line, bytes: *bytes }
}

pub fn shown(form: Form, text: &str) -> Shown<'_> {
    match form {
        Form::Nothing => Shown::Nothing,
        Form::Module => Shown::Module(text),
        Form::Functions => Shown::Functions(text),
        Form::Loop => Shown::Loop(text),
        Form::Machine => Shown::Machine(text),
    }
}
