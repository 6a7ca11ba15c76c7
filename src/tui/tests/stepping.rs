//! Stepping the program on screen.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};

use super::{LARGE, Message, SMALL, User};

#[test]
fn a_loop_with_its_values_phis_and_counts_at_160_by_45() {
    insta::assert_snapshot!(User::opens("gcd.c", LARGE).types("nA12, 18)\nbbbs").picture());
}

#[test]
fn a_call_from_main_at_80_by_24() {
    insta::assert_snapshot!(User::opens("gcd.c", SMALL).types("nRsss").picture());
}

#[test]
fn arm_code_with_its_registers() {
    insta::assert_snapshot!(User::opens("gcd.c", LARGE).types(">A12, 18)\nbbs").picture());
}

#[test]
fn keys_move_through_the_program_until_it_is_left() {
    let mut user = User::opens("gcd.c", LARGE);
    user.misses("PROGRAM").types("nR").sees("PROGRAM main at 0").sees("0 Run").has_selected("%call = call i32 @gcd");
    user.types("s").sees("@gcd(1071, 462)").types("u").sees("stands in @main").sees("┊ 21");
    user.types("O").sees("PROGRAM main at 0").types("c").sees("exited with status 0").sees("│  21");
    user.types("S").has_selected("ret i32 0").types("C").sees("no output");
    user.types("R").misses("PROGRAM").misses("┊").sees("5 Diff").sees("s/S rewrite");
}

#[test]
fn the_program_runs_on_to_the_selected_line() {
    let mut user = User::opens("gcd.c", LARGE);
    user.types("A12, 18)\n2").clicks("return m").types(".").sees("stands in @gcd at line 8");
}

#[test]
fn another_pass_runs_the_same_call() {
    let mut user = User::opens("gcd.c", LARGE);
    user.types(":run gcd(12, 18)\n").sees("returned 6").sees("alloca");
    user.types("n").sees("returned 6 after 16 instructions").misses("alloca");
    user.types(":back\n").sees("the last checkpoint");
    user.types("x").sees("returned 6").misses("after 16 instructions");
}

#[test]
fn an_endless_loop_is_interrupted_and_then_stands() {
    for interrupt in [KeyCode::Esc.into(), KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL)] {
        let mut user = User::opens_text("spin.c", "int main() { for (;;) putch(10); }");
        user.types("R");
        user.app.handle(Message::Terminal(Event::Key(KeyCode::Char('c').into())));
        while !user.screen().contains("running in @main") {
            let message = user.receive();
            user.app.handle(message);
            user.terminal.draw(|frame| user.app.render(frame)).unwrap();
        }
        user.sees("Esc interrupt").sends(Event::Key(interrupt)).sees("interrupted in @main");
        assert!(user.app.exit.is_none());
        let executed = |user: &User| user.app.session.as_ref().unwrap().debugger.execution().unwrap().state.executed;
        let before = executed(&user);
        assert_eq!(executed(user.types("ssS")), before + 1);
    }
}
