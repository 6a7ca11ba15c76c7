//! The screen while a worker has yet to answer, and after many short moves.

use super::*;
use crate::tui::panes::PaneId;
use crate::tui::session::Parsing;

impl User {
    /// Its first record is made, but has not been handed to the screen.
    fn waits_for(text: &str) -> User {
        let mut user = User::with(SMALL, |_| {});
        user.app.open(Source::from_text("slow.sy", text), None);
        user.types_ahead("");
        user
    }
}

fn long_program(lines: usize) -> String {
    let body: String = (0..lines).map(|index| format!("int v{index} = getint();\n")).collect();
    format!("int main() {{\n{body}return v0; }}\nint quick() {{ int last = 1; return last; }}")
}

#[test]
fn the_source_scrolls_and_help_opens_before_the_record_is_there() {
    let mut user = User::waits_for(&long_program(60));
    user.sees("recording: ").sees("int v0 =").misses("int last").types_ahead("G").sees("int last").misses("int v0 =");
    user.types_ahead("?").sees("Move through time").settles().sees("Move through time");
    assert!(User::waits_for("int main() { return 0; }").types_ahead("nq").app.exit.is_some());
}

#[test]
fn keys_and_commands_that_come_before_the_record_are_not_lost() {
    let mut user = User::waits_for(&long_program(3));
    user.types_ahead("fquick\n:goto mem2reg\nS").sees(":goto mem2reg S").settles();
    assert_eq!(user.picture(), User::waits_for(&long_program(3)).settles().types("fquick\n:goto mem2reg\nS").picture());
    user.sees("@quick").sees("mem2reg");
    User::waits_for(&long_program(3)).types_ahead("nn\x1b").misses("to do").settles().sees("the end of lower");
}

#[test]
fn progress_names_the_pass_and_the_function() {
    let mut user = User::waits_for(&long_program(3));
    let _recorded = user.receive();
    user.types_ahead("").sees(" on @quick, 9").sees("% of passes");
}

#[test]
fn the_ways_out_of_ssa_are_tried_on_a_worker() {
    let mut user = User::opens("gcd.c", LARGE);
    user.types("n").types_ahead("m").sees("trying the ways").settles().sees("new blocks").misses("trying the ways");
    user.types("\x1b").types_ahead("m\x1b").misses("trying the ways").types_ahead("ms").settles().misses("new blocks");
}

#[test]
fn a_large_file_is_parsed_on_a_worker() {
    let mut user = User::opens_text("long.sy", &long_program(1000));
    user.types("8").sees("Parsing…").types_ahead("j");
    while matches!(user.app.session.as_ref().unwrap().tree, Parsing::UnderWay(_)) {
        let message = user.receive();
        user.app.handle(message);
    }
    user.types("g").sees("function definition");
}

#[test]
fn the_cfg_that_is_kept_between_steps_is_the_one_that_would_be_drawn() {
    let mut user = User::opens("primes.sy", LARGE);
    let mut rng = fastrand::Rng::with_seed(1);
    let last = user.app.session.as_ref().unwrap().debugger.journal().last_step();
    for turn in 0..2000 {
        let command = if turn % 40 == 0 {
            &format!("goto {}", rng.u32(..last))
        } else {
            ["step", "stepi", "stepi", "backi"][rng.usize(..4)]
        };
        user.app.run(command);
        let drawn = |app: &mut App| {
            app.with_pane(PaneId::Cfg, |pane, view, _| {
                let (mut scroll, area) = (Default::default(), ratatui::layout::Rect::new(0, 0, 60, 60));
                let mut buffer = ratatui::buffer::Buffer::empty(area);
                pane.draw(view, &mut scroll, area, &mut buffer, false);
                Some(buffer)
            })
        };
        let kept = drawn(&mut user.app);
        let panes = std::mem::take(&mut user.app.panes);
        user.app.panes.cursor_moved();
        assert_eq!(kept, drawn(&mut user.app), "at turn {turn}");
        user.app.panes = panes;
    }
}
