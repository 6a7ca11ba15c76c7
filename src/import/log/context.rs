//! What a pass ran on, where its banner does not say or misleads. The dump and the banners before it tell.

use super::banner::Banner;
use super::body::Form;
use crate::import::Unit;
use crate::import::history::History;
use crate::import::verbatim::{self, definitions};

#[derive(Default)]
pub struct Context {
    /// The function of the latest banner. LLVM 14 to 18 do not say which one a loop is in.
    pub latest: Option<String>,
    /// Whether a loop pass can come next.
    is_among_loops: bool,
}

impl Context {
    /// Fills in what the banner leaves unsaid.
    pub fn complete(&mut self, banner: &mut Banner, form: Form, text: &str, history: &History) {
        // LLVM 15 to 18 give a loop just the name of its header, as if it were a function.
        let is_function = |name: &String| match form {
            Form::Loop => false,
            Form::Module => history.has_shown(name) || definitions(text).iter().any(|it| it.0 == *name),
            Form::Nothing => self.latest.is_none() || history.knows(name) || !self.is_among_loops,
            Form::Functions | Form::Machine => true,
        };
        if banner.unit == Some(Unit::Function) && !banner.functions.iter().all(is_function) {
            (banner.unit, banner.functions) = (Some(Unit::Loop), Vec::new());
        }
        if form == Form::Functions && matches!(banner.unit, None | Some(Unit::CallGraph)) {
            banner.functions = definitions(text).into_iter().map(|it| it.0).collect();
        } else if let Some(name) = verbatim::machine_function_name(text) {
            (banner.unit, banner.functions) = (Some(Unit::MachineFunction), vec![name.to_owned()]);
        }
        let unit = *banner.unit.get_or_insert(match form {
            Form::Module => Unit::Module,
            Form::Functions if banner.functions.len() == 1 => Unit::Function,
            Form::Loop => Unit::Loop,
            // Only a loop or a part of the call graph can be invalidated.
            Form::Nothing if ["Loop", "LICM", "IndVar"].iter().any(|it| banner.pass.contains(it)) => Unit::Loop,
            _ => Unit::CallGraph,
        });
        self.is_among_loops = unit == Unit::Loop || banner.pass == "LCSSAPass";
        match &banner.functions[..] {
            [] if unit == Unit::Loop => banner.functions.extend(self.latest.clone()),
            [only] if self.latest.as_ref() != Some(only) => self.latest = Some(only.clone()),
            _ => {}
        }
    }
}
