//! `--load-pass-plugin`: passes from a shared library, through the C ABI of `examples/plugins/phiscope.h`.
//!
//! `library` opens the file, `shield` survives its crashes, and `table` lists what it may call. `calls` answers, and
//! trusts nothing that it is given. This folder holds all of phiscope's `unsafe`.

mod audit;
mod call;
mod calls;
mod failure;
mod forms;
mod handles;
mod library;
mod output;
mod registry;
mod session;
mod shapes;
mod shield;
mod table;
mod types;
mod words;

use std::os::fd::BorrowedFd;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

pub use shield::exit_if_tainted;

use super::table::Scope;
use super::{Catalogue, Level, OutsidePass, Provider, promises};
use crate::analysis::Analyses;
use crate::ir::{Editor, print};
use crate::passes::options::{PassOption, Setting, Settings};
use crate::source::{Diagnostic, Span, read_regular_file};
use call::Host;
use handles::Handle;
use registry::{Registered, Registry};
use session::Session;
use table::TABLE;

/// From now on what plugins print is kept as notices, and a crash that cannot be survived gives `terminal` back.
pub fn share_terminal(terminal: BorrowedFd<'static>) {
    output::keep_from_now_on();
    shield::set_screen(terminal);
}

#[derive(Debug)]
pub struct Plugin {
    path: PathBuf,
    latest: Mutex<Option<Arc<Library>>>,
}

/// One build of a plugin, loaded.
#[derive(Debug)]
struct Library {
    name: String,
    bytes: Vec<u8>,
    passes: Vec<Registered>,
    /// A call was cut short, so its own data may be half changed.
    is_spoilt: AtomicBool,
}

impl Plugin {
    pub fn new(path: PathBuf) -> Plugin {
        Plugin { path, latest: Mutex::default() }
    }

    /// The library as the file is now.
    fn library(&self) -> Result<Arc<Library>, Diagnostic> {
        let (name, mut latest) =
            (self.path.display().to_string(), self.latest.lock().unwrap_or_else(PoisonError::into_inner));
        let bytes = read_regular_file(&self.path);
        let bytes = bytes.map_err(|error| Diagnostic::new(format!("cannot read the plugin {name}: {error}")))?;
        if let Some(same) = latest.as_ref().filter(|it| it.bytes == bytes && !it.is_spoilt.load(Ordering::SeqCst)) {
            return Ok(same.clone());
        }
        shield::suspect(&name);
        let (start, mut registry) = (library::open(&name, &bytes)?, Registry::default());
        // SAFETY: the library has said that it is for this ABI.
        let visit = call::visit(Host::registering(&mut registry), || false, || unsafe { start(&TABLE) });
        if let Some(error) = failure::describe(&format!("the plugin {name}, in PHI_PLUGIN,"), &visit) {
            return Err(error);
        }
        if registry.0.is_empty() {
            return Err(
                Diagnostic::new(format!("the plugin {name} has no pass")).help("call phi_add_pass in PHI_PLUGIN")
            );
        }
        Ok(latest.insert(Arc::new(Library { name, bytes, passes: registry.0, is_spoilt: false.into() })).clone())
    }
}

impl Provider for Plugin {
    fn provide(&self, catalogue: &mut Catalogue) -> Result<(), Diagnostic> {
        let library = self.library()?;
        let wrong = |why| Diagnostic::new(format!("in the plugin {}: {why}", library.name));
        for registered in &library.passes {
            let pass = PluginPass {
                library: Arc::downgrade(&library),
                name: library.name.clone(),
                registered: registered.clone(),
            };
            let pass = catalogue.add(pass).map_err(wrong)?;
            registered.points.iter().try_for_each(|&point| catalogue.register(point, pass)).map_err(wrong)?;
        }
        Ok(())
    }

    fn flags(&self) -> Vec<String> {
        vec!["--load-pass-plugin".to_owned(), self.path.display().to_string()]
    }

    fn files(&self) -> Vec<PathBuf> {
        vec![self.path.clone()]
    }
}

#[derive(Debug)]
struct PluginPass {
    /// A pass is never freed, and must not keep the bytes of every build.
    library: std::sync::Weak<Library>,
    /// The library's.
    name: String,
    registered: Registered,
}

impl OutsidePass for PluginPass {
    fn name(&self) -> &str {
        &self.registered.name
    }

    fn summary(&self) -> &str {
        &self.registered.summary
    }

    fn scope(&self) -> Scope {
        if self.registered.is_on_module { Scope::Module } else { Scope::Function }
    }

    fn level(&self) -> Level {
        self.registered.level
    }

    fn options(&self) -> &[PassOption] {
        &self.registered.options
    }

    fn is_local(&self) -> bool {
        self.registered.is_local
    }

    fn run(&self, editor: &mut Editor, analyses: Option<&mut Analyses>, settings: Settings) -> Result<(), Diagnostic> {
        editor.stop_if_interrupted();
        let begin = editor.journal().last_step();
        let (function, control) = (analyses.map(|analyses| analyses.function()), editor.control());
        let on = function.map_or(String::new(), |function| format!(" on {}", print::value(editor, function)));
        let options = self.options().iter().map(|option| (option.name, spelled(settings.get(option))));
        let mut session = Session::new(editor, function, options.collect());
        session.audit.is_local = self.is_local();
        let (run, subject) = (self.registered.run, function.map_or(Handle::MODULE, Handle::from));
        // SAFETY: the plugin gave this as a `PhiRun`, and is never unloaded.
        let plugin = || unsafe { run(&TABLE, subject) };
        let mut visit = call::visit(Host::running(&mut session), || control.is_cancelled(), plugin);
        match visit.halt {
            Some(_) => self.library.upgrade().iter().for_each(|it| it.is_spoilt.store(true, Ordering::SeqCst)),
            None => visit.halt = session.check_what_is_left().err(),
        }
        let origin = session.decision.map(|decision| decision.origin).or(function);
        for line in visit.printed.lines() {
            editor.notice(Diagnostic::notice(Span::NONE, format!("`{}`{on} printed: {line}", self.name())));
        }
        let Some(error) = failure::describe(&format!("`{}` of {}{on}", self.name(), self.name), &visit) else {
            if self.level() == Level::Ir {
                promises::recheck_edits(editor, begin);
            }
            return Ok(());
        };
        Err(Diagnostic { span: origin.map_or(Span::NONE, |origin| editor.span(origin)), ..error })
    }
}

fn spelled(setting: Setting) -> String {
    match setting {
        Setting::Switch(is_on) => if is_on { "yes" } else { "no" }.to_owned(),
        Setting::Integer(number) => number.to_string(),
        Setting::Text(text) => text.to_owned(),
    }
}
