//! The screen as a user meets it, with the real workers behind it and a buffer in place of the terminal.

mod imported;
mod stepping;
mod workers;

use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use proptest::prelude::*;
use ratatui::Terminal;
use ratatui::backend::TestBackend;

use super::app::App;
use super::keymap::Keymap;
use super::keys::{KEYS, WHILE_STEPPING};
use super::workers::Message;
use crate::debugger::command;
use crate::draw::theme::Theme;
use crate::ir::print;
use crate::pipeline::Pipeline;
use crate::samples::SAMPLES;
use crate::source::{Input, Source};
use crate::testing;

struct User {
    app: App,
    messages: Receiver<Message>,
    terminal: Terminal<TestBackend>,
}

impl User {
    fn with(size: (u16, u16), start: impl FnOnce(&mut App)) -> User {
        let (sender, messages) = mpsc::channel();
        let mut app = App::new(testing::options(Pipeline::level(2)), Theme::named("dark").unwrap(), Vec::new(), sender);
        start(&mut app);
        let mut user = User { app, messages, terminal: Terminal::new(TestBackend::new(size.0, size.1)).unwrap() };
        user.settle();
        user
    }

    fn opens(name: &str, size: (u16, u16)) -> User {
        let sample = SAMPLES.iter().find(|sample| sample.name == name).unwrap();
        User::with(size, |app| app.open(sample.source(), None))
    }

    fn opens_text(name: &str, text: &str) -> User {
        User::with(LARGE, |app| app.open(Source::from_text(name, text), None))
    }

    fn opens_file(path: &Path) -> User {
        let input = Input {
            foreign: None,
            path: path.to_owned(),
            language: None,
            encoding: encoding_rs::UTF_8,
            preprocessing: Default::default(),
        };
        User::with(LARGE, |app| app.open(input.read().unwrap(), Some(input)))
    }

    fn receive(&mut self) -> Message {
        self.messages.recv_timeout(Duration::from_secs(120)).expect("a worker answers")
    }

    fn settle(&mut self) {
        while self.app.is_recording()
            || self
                .app
                .session
                .as_ref()
                .is_some_and(|it| it.arm.is_working() || it.bisection.is_some() || it.comparison.is_some())
            || self.app.is_program_busy()
        {
            let message = self.receive();
            self.app.handle(message);
        }
        self.terminal.draw(|frame| self.app.render(frame)).unwrap();
    }

    fn sends(&mut self, event: Event) -> &mut User {
        self.app.handle(Message::Terminal(event));
        self.settle();
        self
    }

    fn types(&mut self, keys: &str) -> &mut User {
        keys.chars().fold(self, |user, key| user.sends(Event::Key(key_code(key).into())))
    }

    fn mouses(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut User {
        self.sends(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE }))
    }

    fn find(&self, text: &str) -> (u16, u16) {
        let screen = self.screen();
        let found =
            screen.lines().zip(0..).find_map(|(line, y)| Some((line[..line.find(text)?].chars().count() as u16, y)));
        found.unwrap_or_else(|| panic!("no `{text}` on\n{screen}"))
    }

    fn clicks(&mut self, text: &str) -> &mut User {
        let (column, row) = self.find(text);
        self.mouses(MouseEventKind::Down(MouseButton::Left), column, row)
    }

    /// Saves as editors do, by renaming a new file over the old, and waits for the watcher to notice.
    fn saves(&mut self, path: &Path, text: &str) -> &mut User {
        std::fs::write(path.with_extension("new"), text).unwrap();
        std::fs::rename(path.with_extension("new"), path).unwrap();
        let message = self.receive();
        assert!(matches!(message, Message::Saved));
        self.app.handle(message);
        self.settle();
        self
    }

    fn screen(&self) -> String {
        let buffer = self.terminal.backend().buffer();
        let rows = buffer.content.chunks(buffer.area.width.into());
        rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().to_owned() + "\n").collect()
    }

    /// Without times, and without the line of the pass, which moves whenever that file is edited.
    fn picture(&self) -> String {
        let cut = |line: &str| line.find(".rs:").map_or(line.to_owned(), |at| format!("{}.rs", line[..at].trim()));
        let time = regex::Regex::new(r"[ \d][ \d.]\d[µm]s|[ \d]\d\.\ds").unwrap();
        self.screen().lines().map(|line| time.replace_all(&cut(line), " time").into_owned() + "\n").collect()
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut User {
        assert!(self.screen().contains(text), "no `{text}` on\n{}", self.screen());
        self
    }

    #[track_caller]
    fn misses(&mut self, text: &str) -> &mut User {
        assert!(!self.screen().contains(text), "`{text}` is on\n{}", self.screen());
        self
    }

    #[track_caller]
    fn has_selected(&mut self, line: &str) -> &mut User {
        let session = self.app.session.as_ref().unwrap();
        let selected = print::node(session.debugger.graph(), session.selection.unwrap()).to_string();
        assert!(selected.starts_with(line), "`{selected}` is selected on\n{}", self.screen());
        self
    }
}

fn key_code(key: char) -> KeyCode {
    match key {
        '\n' => KeyCode::Enter,
        '\t' => KeyCode::Tab,
        '\x1b' => KeyCode::Esc,
        '\x08' => KeyCode::Backspace,
        _ => KeyCode::Char(key),
    }
}

const LARGE: (u16, u16) = (160, 45);
const SMALL: (u16, u16) = (80, 24);

#[test]
fn all_seven_panes_at_160_by_45() {
    insta::assert_snapshot!(User::opens("gcd.c", LARGE).types("n").picture());
}

#[test]
fn two_panes_at_80_by_24_halfway_through_a_pass() {
    insta::assert_snapshot!(User::opens("primes.sy", SMALL).types("sssss6").picture());
}

#[test]
fn the_origin_key_lands_on_the_creating_edit_from_either_side() {
    let mut user = User::opens("gcd.c", LARGE);
    user.types("n/%n.1 = phi\no")
        .sees("rewrite 2/")
        .sees("%n.addr needs a phi in %while.cond")
        .sees("from #10 %n.addr");
    user.sees("src/passes/mem2reg/mod.rs:");
    user.types("<:goto #37\n").sees("%n.addr needs a phi").has_selected("%n.1 = phi");
}

#[test]
fn the_selection_follows_a_node_through_replacement_and_back() {
    let mut user = User::opens("gcd.c", LARGE);
    user.types("/srem\n").has_selected("%rem = srem").sees("▶  sdiv").sees("▶  mls").sees("▶ 4     int r = m % n;");
    user.types(":goto isel\n").has_selected("%rem = MLS").sees("▶  mls").misses("▶  sdiv");
    user.types(":goto lower\n").has_selected("%rem = srem");
    user.types("\x1b/%0 = load\nn").has_selected("%n.1 = phi").types("N").has_selected("%0 = load");
}

#[test]
fn jumps_along_chains_and_back() {
    let mut user = User::opens("gcd.c", SMALL);
    user.types("n/icmp\nd").has_selected("%n.1 = phi");
    user.types("u").sees("users of #37").types("j\n").has_selected("%rem = srem");
    user.types("\x08").has_selected("%n.1 = phi").types("\x08").has_selected("%cmp = icmp");
}

#[test]
fn the_selection_leads_from_the_tree_through_the_ir_and_the_dag_to_the_assembly() {
    let mut user = User::opens("gcd.c", LARGE);
    user.types("8/binary  m %\n").has_selected("%rem = srem").sees("▶ 4     int r = m % n;").sees("▶  sdiv");
    user.types("9").sees("DAG %while.body after dag-build").sees("! srem: expand").sees("%m.3: i32 = phi");
    user.types("3/icmp\n").sees("DAG %while.body after").sees("binary  n > 0");
    user.types(">9").sees("DAG %while.body after isel").sees("= CMP");
}

#[test]
fn the_dag_takes_the_place_of_the_cfg_while_the_function_is_one() {
    let mut user = User::opens("gcd.c", LARGE);
    user.types("n/srem\n").sees("6 CFG 4 blocks").types(":goto dag-build\n").sees("9 DAG %while.body ─");
    user.sees("! srem: expand").types(":goto legalize-ops\n").misses("! srem").sees("i32 = sdiv");
    user.clicks("6 CFG").sees("6 CFG 4 blocks").clicks("9 DAG").types("3:goto schedule\n").sees("6 CFG 4 blocks");
}

#[test]
fn a_step_draws_part_of_a_long_dag_and_moving_in_the_pane_draws_it_all() {
    let lines: String = (1000..1400).map(|number| format!("x = x * x + {number};\n")).collect();
    let mut user = User::opens_text("long.sy", &format!("int main() {{ int x = getint();\n{lines}return x; }}"));
    user.types(":goto legalize-ops\n3/, 1200\n9z").sees("DAG part of %entry").sees(", 1200").misses("○");
    let id = regex::Regex::new(r"#\d+").unwrap();
    let ids_in = |line: &str| id.find(line).map(|it| it.as_str().to_owned());
    let rows = |user: &User| user.screen().lines().skip(2).take(20).map(ids_in).collect::<Vec<_>>();
    let part = rows(&user);
    user.types("/, 1200\n").sees("DAG %entry");
    assert_eq!(rows(&user), part);
    user.types("s").sees("DAG part of %entry").types("/@getint\n").has_selected("%").sees("dag.call @getint");
}

#[test]
fn the_panes_say_when_the_function_has_been_erased() {
    let text = "static int square(int x) { return x * x; }\nint main(int n, char **v) { return square(n); }";
    let mut user = User::opens_text("erased.c", text);
    user.types(":function square\n:goto globaldce\n6z").sees("The function has been erased");
    user.types("9").sees("The function has been erased").types("N").misses("has been erased");
}

#[test]
fn a_breakpoint_can_be_set_on_a_node_of_a_dag_that_is_yet_to_be_built() {
    let mut user = User::opens("gcd.c", LARGE);
    user.types("fmain\n9/dag.call @putint\nbc").sees("dag-build").has_selected("dag.call @putint");
}

#[test]
fn an_unsupported_line_costs_only_its_function() {
    let mut user = User::opens_text("a.ll", include_str!("../../tests/files/dialect/set_aside.ll"));
    user.sees("1 set aside (!)").sees("; opaque").sees("assembly is not").types("f").sees("@barrier  ✗ set aside");
    user.types("main\n>").sees("mov   r0, #42");
}

#[test]
fn follows_edges_of_the_cfg() {
    let mut user = User::opens("gcd.c", SMALL);
    user.types("6\n")
        .has_selected("while.cond:")
        .types("\n")
        .sees("successors")
        .types("j\n")
        .has_selected("while.end:");
}

#[test]
fn ids_and_line_numbers_stay_when_the_text_scrolls_sideways() {
    let mut user = User::opens("gcd.c", SMALL);
    user.types("nll")
        .sees("#36  2 [%m, %entry], [%n.1, %while.body]")
        .clicks("%while.body]")
        .has_selected("while.body:");
    user.types("2l").sees("12 (gcd(1071, 462));");
}

#[test]
fn clicks_select_in_every_pane() {
    let mut user = User::opens("gcd.c", LARGE);
    user.clicks("mem2reg").sees("pass 2/");
    user.clicks("sdiv").has_selected("%rem = srem");
    user.clicks("[while.end]").has_selected("while.end:");
    user.clicks("> 0)").has_selected("%cmp = icmp");
    user.clicks("%m.1, %n.1").has_selected("%m.1 = phi");
    user.clicks("why").sees("Who made it").clicks("mem2reg creates").sees("rewrite 1/");
}

#[test]
fn the_view_holds_still_while_rows_above_it_go() {
    let body: String = (0..60).map(|index| format!("int v{index} = getint();\n")).collect();
    let mut user = User::opens_text("long.sy", &format!("int main() {{\n{body}return v59 / v0; }}"));
    user.types("/%call.30 =\n");
    let before = user.find("┃ ▶");
    assert_eq!(user.types("n").has_selected("%call.30").find("┃ ▶"), before);
    assert_eq!(user.types("SSS").has_selected("%call.30").find("┃ ▶"), before);
}

#[test]
fn idle_passes_fold_away_and_keys_skip_them() {
    let mut user = User::opens("gcd.c", LARGE);
    user.misses("globalopt").misses("[peephole]").types("nn").sees("the end of lcssa");
    user.types("Nan").sees("globalopt").sees("[peephole]").sees("the end of sroa");
}

#[test]
fn a_pass_switches_off_in_place_and_on_again() {
    let mut user = User::opens("constants.sy", LARGE);
    user.types(":goto sccp\n").misses("%step.1 = phi i32 [1, %entry], [%step.2, %if.end]  ");
    let with = user.picture();
    user.types("x")
        .sees("off")
        .sees("the end of instcombine")
        .types(":goto jump-threading\n")
        .sees("= phi i32 [1, %entry]");
    user.clicks("sccp").sees("this pass is off").types("x").types(":goto sccp\n3");
    assert_eq!(user.picture(), with);
    user.types("xx").sees("the end of sccp").types(":goto isel\nx").sees("cannot be switched off");
}

#[test]
fn picks_a_function_and_a_sample_by_typing() {
    User::opens("gcd.c", SMALL).types("nfmi\n").sees("the end of mem2reg on @main").sees("@putint");
    User::with(SMALL, App::offer_samples).sees("primes.sy").types("swap\n").sees("swap.ll @main");
}

#[test]
fn saving_keeps_the_place_and_breakpoints_and_warns_of_shifted_ids() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my program.SY");
    std::fs::write(&path, "int main() { int x = getint(); return x * 50; }").unwrap();
    let mut user = User::opens_file(&path);
    user.types("n/= mul\nb").sees("mov   r1, #50");

    user.saves(&path, "int main() { int x = getint(); return x * 70; }");
    user.sees("reloaded").sees("the end of mem2reg").sees("+▶  mov   r1, #70").sees("●▶").has_selected("%mul");

    user.saves(&path, "int main() { int x = getint() return x * 70; }");
    user.sees("last good record").sees("my program.SY:1:").sees("mov   r1, #70");

    user.saves(&path, "int main() { int x = getint() + 1; return x * 70; }");
    user.misses("last good record").sees("#8 now names another node: it was `mul` from line 1").has_selected("%mul");
}

#[test]
fn new_lines_above_move_a_line_breakpoint_and_raise_no_false_alarm() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("a.sy"), "int main() {\nputint(1);\nputint(2);\nreturn 0;\n}");
    std::fs::write(&path, text).unwrap();
    let mut user = User::opens_file(&path);
    user.types("/i32 2\nb2b").saves(&path, &format!("// new\n{text}")).sees("reloaded").sees("●▶4 putint(2);");
    // The call that has the id now differs from the old only in its place.
    user.saves(&path, &format!("// new\n{}", text.replace("{\n", "{\nputint(2);\n"))).sees("now names another node");
}

#[test]
fn the_place_outlasts_a_save_of_invalid_ir() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("a.ll"), "define i32 @f(i32 %x) {\n %y = add i32 %x, 1\n ret i32 %y\n}");
    std::fs::write(&path, text).unwrap();
    let mut user = User::opens_file(&path);
    user.types(":goto regalloc\n").saves(&path, &text.replace("ret i32 %y", "")).sees("1 fault");
    user.saves(&path, text).sees("the end of regalloc");
}

#[test]
fn shows_and_follows_included_files() {
    let folder = tempfile::tempdir().unwrap();
    let [main, header, missing] = ["a.c", "twice.h", "late.h"].map(|name| folder.path().join(name));
    let twice = "int twice(int x) {\n  return x * 77;\n}\n";
    std::fs::write(&header, twice).unwrap();
    std::fs::write(&main, "#include \"twice.h\"\nint main() { return twice(getint()); }").unwrap();
    let mut user = User::opens_file(&main);
    user.types(":function main\n").sees("Source a.c").sees("twice(getint())");
    user.types(":goto 0\n:break line twice.h:2\nc").sees("Source twice.h").sees("●▶2   return x * 77;");
    user.saves(&header, &format!("\n{twice}")).sees("reloaded").sees("●▶3   return x * 77;");
    user.saves(&header, "#include \"late.h\"\n").sees("cannot find the header `late.h`");
    user.saves(&missing, "int twice(int x) { return y; }").sees("late.h:1:");
    user.saves(&missing, twice).misses("cannot be used");
}

#[test]
fn warns_of_breakpoints_on_what_is_gone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.sy");
    std::fs::write(&path, "void f() {}\nint main() {\nputint(1);\nreturn 0; }").unwrap();
    let mut user = User::opens_file(&path);
    user.types(":break line 3\n:break create if function == f\n")
        .saves(&path, "void g() {}\nint main() {\nreturn 0; }");
    user.sees("line 3 is gone").sees("`f`, which is no longer defined");
}

#[test]
fn says_why_a_record_ends_early_and_that_a_pass_is_off() {
    let mut user =
        User::with(SMALL, |app| app.open(Source::from_text("a.ll", "define i8 @f(<3 x i8> %x) {\n ret i8 0\n}"), None));
    user.types(">").sees("this function goes no further: the ARM back end does not support");
    User::opens("gcd.c", SMALL).types("nxj").sees("-O2 (1 off)");
    User::opens_text("a.c", "int g;").sees("defines no function").misses("Press n");
}

#[test]
fn invalid_ir_opens_with_every_fault_marked() {
    let text = "define i32 @ok() {\n ret i32 0\n}\ndefine i32 @f(i1 %c) {\nentry:\n br i1 %c, label %a, label %b\n\
                a:\n %x = add i32 1, 2\n br label %b\nb:\n %p = phi i32 [ 1, %a ]\n ret i32 %x\n}";
    let mut user = User::opens_text("wrong.ll", text);
    user.sees("@f").sees("2 faults").sees("✗ phi %p has no value").sees("✗ %x does not dominate").sees("[entry]");
    user.sees("The IR has faults").types("!").sees("wrong.ll:12:2");
}

#[test]
fn a_use_that_is_not_dominated_shows_a_path_round_its_definition() {
    let chain: String = (0..20).map(|it| format!("b{it}:\n br label %b{}\n", it + 1)).collect();
    let text = format!(
        "define i32 @f(i1 %c) {{\nentry:\n br i1 %c, label %a, label %b0\na:\n %x = add i32 1, 2\n br label %b20\n\
         {chain}b20:\n ret i32 %x\n}}"
    );
    let mut user = User::opens_text("far.ll", &text);
    user.sees("by %entry → %b0 → %b1 → %b2 → … → %b17 → %b18 → %b19 → %b20").sees("[22 b20]").sees("path 1…22");
    user.types("k").misses("path 1…22").sees("[b20]");
}

#[test]
fn overlays_follow_the_selection_and_the_cursor() {
    let mut user = User::opens("gcd.c", LARGE);
    user.types("n/srem\nV").sees("CFG dominator tree").sees("[↑ entry]").sees("[• while.body]").sees("; idom %entry");
    user.types("V").sees("[◆ while.cond]").types("6g").sees("[↓ while.cond]");
    user.types("V").sees("[1H while.cond]").types("V").sees("no edge is critical");
    user.types("3/srem\nV").sees("; out {%rem, %n.1}").sees("[·o while.body]").types("N").misses("; out {%rem");
    user.types("nvrang\n").sees("IR live ranges").sees("┴├┳ #22");
    user.types("V").sees("not conventional SSA").sees("≠ %m.1 and %n.1").types("V").sees("IR intervals");
}

#[test]
fn the_start_of_an_overlays_name_picks_it() {
    let mut user = User::opens("gcd.c", SMALL);
    user.types("vint\n").sees("IR interference").types("vlo\n").sees("IR loops").types("vlive\n").sees("IR live sets");
    user.types("vfr\n").sees("IR frontiers").types("voff\n").misses("IR frontiers");
}

#[test]
fn a_cycle_with_two_entries_is_no_loop() {
    let text = "define void @f(i1 %c) {\ne:\n br i1 %c, label %a, label %b\na:\n br label %b\nb:\n br label %a\n}";
    User::opens_text("cycle.ll", text).types(":overlay loops\n").sees("b: ; one of a cycle's several").sees("[0 b]");
}

#[test]
fn an_overlay_says_when_it_is_cut_short() {
    let [reads, sum] = [|it| format!("int v{it} = getint();"), |it| format!("v{it} + ")]
        .map(|text: fn(u32) -> String| (0..20).map(text).collect::<String>());
    let mut user = User::opens_text("wide.sy", &format!("int main() {{ {reads} return {sum}0; }}"));
    user.types("n:overlay ranges\n/%call.18 =\n").sees("cut short").sees("│┳ #");
}

#[test]
fn mem2reg_steps_as_it_is_taught() {
    let text = "int main() { int x = 0; if (getint()) { if (getint()) x = 1; putint(x); } return 0; }";
    let mut user = User::opens_text("pruned.sy", text);
    user.types("s").sees("%x is stored to in {%entry, %if.then.1}").sees("[D entry]").sees("D this block defines it");
    user.types("s").sees("pruning drops {%if.end}").sees("[× if.end]").sees("[φ if.end.1]");
    user.types("s").sees("%x needs a phi").types("s").sees("renaming walks").sees("%x: empty");
    user.types("sss").sees("%x: 1 in %if.then.1, 0 in %entry").types("SSSSS").sees("pruning drops");
    user.types("n").misses("stacks").sees("It computed cfg, dominators, frontiers");
}

#[test]
fn variables_show_their_reaching_definitions_and_the_run_that_nobody_asked_for() {
    let function = |name: &str| {
        format!(
            "define i32 @{name}(i1 %c) {{\nentry:\n br i1 %c, label %a, label %b\na:\n %x = add i32 1, 2\n \
             %x = mul i32 %x, 3\n br label %b\nb:\n ret i32 %x\n}}\n"
        )
    };
    let mut user = User::opens_text("twice.ll", &(function("f") + &function("g")));
    user.sees("notice: @f is not in SSA form").sees("notices (!)").types("!").sees("twice.ll:6:").types("\x1b");
    user.types("/ret\n").misses("notice:").sees("reads %x from").sees("or none");
    user.types("d").has_selected("%x = mul").types("d").has_selected("%x = add").types("u").has_selected("%x = mul");
    user.clicks("into-ssa").sees("pass unasked into-ssa").sees("Turn variables into SSA");
    user.types("x").sees("this run cannot be switched off").types("fg\n").sees("the end of into-ssa on @g");
    user.app.record_again();
    user.types("3").sees("the end of into-ssa on @g");
}

#[test]
fn a_warning_shows_under_its_node_from_its_step_on() {
    let swap = SAMPLES.iter().find(|sample| sample.name == "swap.ll").unwrap();
    let mut user = User::with(LARGE, |app| {
        app.options.pipeline = Pipeline::parse("out-of-ssa<naive>").unwrap();
        app.open(swap.source(), None);
    });
    user.types("j").misses("✗").types("n/✗\n").sees("✗▶#").sees(" ✗    ");
    user.types("w").sees("goes wrong at").types("\x1bN").misses("✗");
}

#[test]
fn escapes_in_a_file_stay_text() {
    let text = "; \x1b[2J \u{202e}\t最大\ndefine i32 @\"f\\1B[2J\"() {\n\"\x1b]0;x\x07\":\n ret i32 0\n}";
    let mut user = User::opens_text("odd\x1b[1m.ll", text);
    for keys in ["", "w", "\x1bf", "\x1b:function \x07\n"] {
        assert!(!user.types(keys).screen().contains(|it: char| (it.is_control() && it != '\n') || it == '\u{202e}'));
    }
    user.sees("␛[2J");
}

#[derive(Clone, Debug)]
enum Gesture {
    Key(char),
    Mouse(MouseEventKind, u16, u16),
    Resize(u16, u16),
}

fn gestures() -> impl Strategy<Value = Vec<Gesture>> {
    let keys: Vec<char> = "ee.p0nnNsssSiIcC<>oOwbWBduvVVjjjkhlgG/;,f1234567zxa!t?:\n\n\t\x1b\x1b\x08".chars().collect();
    let kinds = vec![MouseEventKind::Down(MouseButton::Left), MouseEventKind::ScrollDown, MouseEventKind::ScrollRight];
    let gesture = prop_oneof![
        12 => proptest::sample::select(keys).prop_map(Gesture::Key),
        4 => (proptest::sample::select(kinds), 0..160u16, 0..45u16).prop_map(|(kind, x, y)| Gesture::Mouse(kind, x, y)),
        1 => prop_oneof![(1..12u16, 1..9u16), (1..200u16, 1..60u16), Just(LARGE)].prop_map(|(x, y)| Gesture::Resize(x, y)),
    ];
    proptest::collection::vec(gesture, 150)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 10, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn no_gesture_at_any_size_breaks_the_screen(sample in 0..SAMPLES.len(), gestures in gestures()) {
        User::opens(SAMPLES[sample].name, LARGE).makes(gestures).sees(SAMPLES[sample].name).sees("? help");
    }

    #[test]
    fn nor_does_one_on_dumps(dumps in proptest::sample::select(&imported::DUMPS[..]), gestures in gestures()) {
        User::opens_dumps(dumps, LARGE).makes(gestures).sees("INFERRED").sees("? help");
    }
}

impl User {
    fn makes(&mut self, gestures: Vec<Gesture>) -> &mut User {
        for gesture in gestures {
            match gesture {
                Gesture::Key(key) => _ = self.types(&key.to_string()),
                Gesture::Mouse(kind, x, y) => _ = self.mouses(kind, x, y),
                Gesture::Resize(x, y) => self.terminal.backend_mut().resize(x, y),
            }
        }
        self.terminal.backend_mut().resize(LARGE.0, LARGE.1);
        self.types("\x1b\x1b")
    }
}

#[test]
fn one_key_finds_the_fault() {
    let text = "int f(int a, int b) { return a - b; } int main() { return f(3, 1); }";
    let mut user = User::with(LARGE, |app| {
        app.options.pipeline = testing::planted::pipeline("instcombine");
        app.open(Source::from_text("f.sy", text), None);
    });
    user.types("F").sees("the exit status was 2, and is now 254").types("\x1b").sees("why  planted");

    let mut user = User::opens_text("f.sy", "int f() { return 1; } int main() { int x; return x; }");
    user.types("F").sees("%x is read where it has not been given a value");
    let session = user.app.session.as_ref().unwrap();
    assert_eq!(session.selection.map(|node| session.debugger.graph().op(node)), Some(crate::ir::Op::Load));

    let mut user = User::opens_text("f.sy", "int main() { while (1) {} return 0; }");
    user.app.handle(Message::Terminal(Event::Key(KeyCode::Char('F').into())));
    user.terminal.draw(|frame| user.app.render(frame)).unwrap();
    user.sees("bisect: run 1 of the program").types("\x1b").sees("cancelled");
}

#[test]
fn the_reference_page_is_what_the_tables_say() {
    let cell = |text: &str| text.replace('|', "\\|");
    let mut page = String::from(
        "# Keys and commands\n\n<!-- Generated from the tables in the source: `UPDATE_DOCS=1 cargo test`. -->\n",
    );
    for (group, bindings) in KEYS {
        page += &format!("\n## {group}\n\n| Keys | Does |\n|---|---|\n");
        let keys = |it| Keymap::default().describe(it, *group == WHILE_STEPPING, false).replace(' ', "` `");
        page.extend(bindings.iter().map(|it| format!("| `{}` | {} |\n", keys(it), it.does)));
    }
    page +=
        "\n## Commands\n\nType them after `:`, or pass them to `phiscope debug -x`.\n\n| Command | Does |\n|---|---|\n";
    page.extend(command::usage().map(|(form, does)| format!("| `{}` | {} |\n", cell(&form), cell(does))));
    let short =
        command::COMMANDS.iter().filter_map(|spec| Some(format!("`{}` for `{}`", spec.names.get(1)?, spec.names[0])));
    page += &format!("\nShort names: {}.\n", short.collect::<Vec<_>>().join(", "));

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap().replace('\r', ""), page, "run `UPDATE_DOCS=1 cargo test`");
}
