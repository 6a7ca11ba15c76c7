//! Another compiler's dumps on the screen.

use std::path::Path;

use super::{LARGE, SMALL, User};
use crate::source::{Foreign, Input};
use crate::tui::workers::Message;

pub const DUMPS: [&str; 2] = ["tests/imported/total.log", "tests/imported/stages"];

impl User {
    pub fn opens_dumps(path: impl AsRef<Path>, size: (u16, u16)) -> User {
        let (path, encoding, preprocessing) = (path.as_ref().to_owned(), encoding_rs::UTF_8, Default::default());
        let foreign = Some(Foreign::Dumps(vec![path.clone()]));
        let input = Input { path, language: None, encoding, preprocessing, foreign };
        User::with(size, |app| app.open(input.read().unwrap(), Some(input)))
    }

    /// A busy machine may pause in the middle of a change, which then takes several reloads.
    fn awaits(&mut self, text: &str) -> &mut User {
        while !self.screen().contains(text) {
            let message = self.receive();
            assert!(matches!(message, Message::Saved));
            self.app.handle(message);
            self.settle();
        }
        self
    }
}

#[test]
fn a_loop_pass_in_a_log() {
    insta::assert_snapshot!(User::opens_dumps(DUMPS[0], LARGE).types("nn").picture());
}

#[test]
fn a_folder_at_80_by_24() {
    insta::assert_snapshot!(User::opens_dumps(DUMPS[1], SMALL).types("n1").picture());
}

#[test]
fn the_pass_list_opens_a_fold_round_the_cursor_and_takes_breakpoints() {
    let mut user = User::opens_dumps(DUMPS[0], LARGE);
    user.sees("the end of ForceFunctionAttrsPass").sees("⋯ 4 with no change");
    user.types(":goto reassociate\n").sees("▶ │Reassociate").sees("⋯ 1 with no change").sees("⋯ 2 with no change");
    user.types("x").sees("cannot switch off a pass of another compiler's");
    user.clicks("InstCombine:2")
        .sees("the end of InstCombinePass:2")
        .types("b<c")
        .sees("the start of InstCombinePass:2");
    user.sees("●▶ │InstCombine:2").types("a").sees("LoopSimplify");
    user.types("fsafe\n").sees(" safe LLVM").types(">").sees("end of the record");
}

#[test]
fn the_source_pane_has_the_selection_as_the_dump_numbers_it() {
    let mut user = User::opens_dumps(DUMPS[1], LARGE);
    user.types("n/mul\n").has_selected("%2 = mul").sees("▶ 6   %1 = mul i32 %0, 2");
    user.types("2j").has_selected("call void @putint");
}

#[test]
fn a_reload_keeps_the_pass_though_the_files_are_renumbered_or_gone_for_a_while() {
    let parent = tempfile::tempdir().unwrap();
    let folder = parent.path().join("out");
    let write = |names: &[(&str, &str)], number: &str| {
        _ = std::fs::remove_dir_all(&folder);
        std::fs::create_dir(&folder).unwrap();
        for (from, to) in names {
            let text = std::fs::read_to_string(Path::new(DUMPS[1]).join(from)).unwrap();
            std::fs::write(folder.join(to), text.replace("i32 20", number)).unwrap();
        }
    };
    let (parse, promoted) = (("1_parse.ll", "1_parse.ll"), "2_mem2reg.ll");
    write(&[parse, (promoted, promoted)], "i32 20");
    let mut user = User::opens_dumps(&folder, LARGE);
    user.types("n/mul\n:break pass mem2reg\n").sees("the end of 2_mem2reg");
    std::fs::remove_dir_all(&folder).unwrap();
    user.awaits("The dumps cannot be read now").sees("add i32 20, 1");
    write(&[parse], "i32 30");
    user.awaits("store i32 30").sees("the end of 1_parse").sees("which the dumps no longer have");
    write(&[parse, ("1_parse.ll", "2_new.ll"), (promoted, "3_mem2reg.ll"), ("10_dce.ll", "4_dce.ll")], "i32 40");
    user.awaits("4_dce").sees("the end of 3_mem2reg").sees("add i32 40, 1").has_selected("%2 = mul");
    user.types("C").sees("the start of 3_mem2reg");
}

#[test]
fn calling_a_function_of_a_dump_is_refused() {
    User::opens_dumps(DUMPS[0], LARGE).types("A").sees("✗ ").misses("type the arguments");
}
