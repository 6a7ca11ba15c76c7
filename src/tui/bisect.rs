//! Finding the fault, on a worker.

use std::sync::Arc;
use std::thread;

use super::app::{App, Tone};
use super::popup::Kind;
use super::workers::{Job, Message};
use crate::debugger::bisect::{Conclusion, Progress, Request, bisect};
use crate::ir::Control;

pub struct Bisection {
    job: Job,
    pub progress: Progress,
}

pub enum News {
    Progress(Progress),
    Verdict(Box<Conclusion>),
}

impl App {
    /// `input` is what the command `input` takes.
    pub(super) fn start_bisecting(&mut self, input: &str) {
        // A running program would draw the selection away from the verdict.
        if self.is_stepping() {
            self.run("kill");
        }
        let Some(session) = &mut self.session else { return };
        if let Err(message) = session.debugger.choose_input(input) {
            return self.say(Tone::Error, message);
        }
        let (mut timeline, input) = (session.debugger.timeline().clone(), session.debugger.input().bytes.clone());
        let (control, sender) = (Arc::new(Control::default()), self.sender.clone());
        session.bisection = Some(Bisection { job: Job(control.clone()), progress: Progress { trials: 0, run: 0 } });
        thread::spawn(move || {
            let send = |news| _ = sender.send(Message::Bisecting(control.clone(), news));
            let progress = |progress| send(News::Progress(progress));
            let verdict = bisect(&mut timeline, Request { progress: &progress, ..Request::new(&input, &control) });
            send(News::Verdict(Box::new(verdict)));
        });
    }

    /// Says whether there was a search to stop.
    pub(super) fn stop_bisecting(&mut self) -> bool {
        let was_running = self.session.as_mut().and_then(|session| session.bisection.take()).is_some();
        if was_running {
            self.say(Tone::Plain, "the search for the fault is cancelled");
        }
        was_running
    }

    pub(super) fn hear_of_bisecting(&mut self, control: &Arc<Control>, news: News) {
        let Some(session) = &mut self.session else { return };
        let Some(bisection) = session.bisection.as_mut().filter(|it| it.job.is(control)) else { return };
        let verdict = match news {
            News::Progress(progress) => return bisection.progress = progress,
            News::Verdict(verdict) => verdict,
        };
        session.bisection = None;
        let reply = match session.debugger.show_verdict(&verdict) {
            Ok(reply) => reply,
            Err(error) => return self.say(Tone::Error, error.message),
        };
        let Some(title) = reply.title else { return self.say(Tone::Plain, reply.status.unwrap_or_default()) };
        session.choose(reply.focus);
        session.follow_cursor();
        self.panes.cursor_moved();
        self.panes.selection_changed(None);
        self.just_switched = None;
        self.show_rows(title, Kind::Prose, &reply.rows);
    }
}
