//! The two crossings of the boundary: phiscope enters a plugin, and the plugin calls back.
//!
//! Nothing unwinds across it. A call that cannot be answered keeps its reason, and jumps out of the plugin.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};

use super::registry::Registry;
use super::session::Session;
use super::shield::{self, Ending};
use super::table::Text;
use crate::pipeline::guard;

/// No call is answered with less stack than this, since an overflow must not cut an edit in half.
const STACK_NEEDED: usize = 1 << 20;

pub type Answer<T> = Result<T, Halt>;

/// Why a plugin was not allowed to finish.
pub enum Halt {
    /// What is wrong with its latest call.
    Wrong(String),
    /// It called `fail`.
    Failed(String),
    /// What it has left that is invalid, in words to follow its name.
    Left(String),
    OverBudget,
    Ended(Ending),
}

impl<T: Into<String>> From<T> for Halt {
    fn from(message: T) -> Halt {
        Halt::Wrong(message.into())
    }
}

/// A plugin's latest call, and where in its source that is.
#[derive(Clone, Default)]
pub struct Call {
    pub name: &'static str,
    pub file: Vec<u8>,
    pub line: u32,
}

/// Who answers.
pub struct Host<'h, 'e, 'g> {
    registry: Option<&'h mut Registry>,
    session: Option<&'h mut Session<'e, 'g>>,
    latest: Call,
    halt: Option<Halt>,
}

impl<'h, 'e, 'g> Host<'h, 'e, 'g> {
    pub fn registering(registry: &'h mut Registry) -> Self {
        Host { registry: Some(registry), session: None, latest: Call::default(), halt: None }
    }

    pub fn running(session: &'h mut Session<'e, 'g>) -> Self {
        Host { registry: None, session: Some(session), latest: Call::default(), halt: None }
    }

    pub fn registry(&mut self) -> Answer<&mut Registry> {
        self.registry.as_deref_mut().ok_or("this is for PHI_PLUGIN, and not for a pass that is running".into())
    }

    pub fn session(&mut self) -> Answer<&mut Session<'e, 'g>> {
        let session = self.session.as_deref_mut().ok_or("no pass is running yet: PHI_PLUGIN only registers them")?;
        session.call_is_at(&self.latest);
        Ok(session)
    }

    pub fn either(&mut self) -> Answer<&mut Self> {
        Ok(self)
    }

    pub fn fail(&mut self, message: Text) -> Answer<()> {
        Err(Halt::Failed(message.read("message")?.to_owned()))
    }
}

/// How a visit to a plugin went.
pub struct Visit {
    pub halt: Option<Halt>,
    pub latest: Call,
    /// Under the screen, what it printed.
    pub printed: String,
}

thread_local! {
    static HOST: Cell<*mut c_void> = const { Cell::new(std::ptr::null_mut()) };
}

/// A call came from a thread of the plugin's own, where there is nobody to answer it.
static HAS_STRAY_CALL: AtomicBool = AtomicBool::new(false);

/// Runs `plugin`, which calls one of a plugin's functions and owns nothing.
pub fn visit(mut host: Host, is_unwanted: impl Fn() -> bool, plugin: impl FnMut()) -> Visit {
    let (halt, printed) = shield::on_plugin_thread(is_unwanted, || {
        HOST.set((&raw mut host).cast());
        let ending = shield::shielded(plugin);
        HOST.set(std::ptr::null_mut());
        if HAS_STRAY_CALL.swap(false, Ordering::SeqCst) {
            return Some(Halt::Failed("it called phiscope from a thread of its own".to_owned()));
        }
        host.halt.take().or((ending != Ending::Returned).then_some(Halt::Ended(ending)))
    });
    Visit { halt, latest: host.latest, printed }
}

/// Answers a plugin's call by `work`, or does not return.
pub fn answer<T: Default>(name: &'static str, file: Text, line: c_int, work: impl FnOnce(&mut Host) -> Answer<T>) -> T {
    // SAFETY: `visit` keeps its host alive, and leaves it alone, for as long as this is set. No answer calls a plugin.
    let Some(host) = (unsafe { HOST.get().cast::<Host>().as_mut() }) else {
        HAS_STRAY_CALL.store(true, Ordering::SeqCst);
        return T::default();
    };
    shield::set_answering(true);
    (host.latest.name, host.latest.line) = (name, line.max(0).cast_unsigned());
    if host.latest.file != file.bytes() {
        host.latest.file = file.bytes().to_vec();
    }
    host.halt = Some(if shield::should_stop() {
        Halt::Ended(Ending::Stopped)
    } else if stacker::remaining_stack().is_some_and(|left| left < STACK_NEEDED) {
        Halt::Failed("its stack overflowed".to_owned())
    } else {
        match guard("phiscope", || work(host)).unwrap_or_else(|bug| Err(bug.message.into())) {
            Ok(answer) => {
                shield::set_answering(false);
                return answer;
            }
            Err(halt) => halt,
        }
    });
    // SAFETY: there is a host, so this is within `shielded`. The closures of `table` own nothing.
    unsafe { shield::escape() }
}
