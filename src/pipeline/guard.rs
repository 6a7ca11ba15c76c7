//! Turns a pass's panic into an error, so that the record up to it can still be browsed.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::table::Pass;
use crate::ir::Interrupted;
use crate::source::Diagnostic;

thread_local! {
    static IS_GUARDING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread will be caught and reported here. A panic hook then has nothing to do.
pub fn is_guarding() -> bool {
    IS_GUARDING.get()
}

/// The editor checks an edit before it applies it, so a graph is still sound to read and undo after a panic.
pub fn guard<T>(pass: &str, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    catch(pass, "this is a bug in phiscope; the debugger shows the record up to the crash", work)
}

pub(super) fn guard_pass<T>(pass: &Pass, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    if pass.is_outside() {
        return catch(pass.name, "the debugger shows the record up to the crash", work);
    }
    guard(pass.name, work)
}

fn catch<T>(pass: &str, help: &str, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    IS_GUARDING.set(true);
    let outcome = catch_unwind(AssertUnwindSafe(work));
    IS_GUARDING.set(false);
    outcome.map_err(|payload| match payload.downcast_ref::<Interrupted>() {
        Some(Interrupted::Cancelled) => Diagnostic::new("the recording was cancelled"),
        Some(Interrupted::OverBudget) => Diagnostic::new(format!("`{pass}` was stopped: it made too many edits")),
        None => {
            let message =
                payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
            Diagnostic::new(format!("`{pass}` crashed: {}", message.unwrap_or("it gave no message"))).help(help)
        }
    })
}
