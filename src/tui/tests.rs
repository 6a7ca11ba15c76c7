//! The screen as a user meets it, with the real workers behind it and a buffer in place of the terminal.

mod imported;
mod lessons;
mod monkey;
mod overlays;
mod reference;
mod saving;
mod stepping;
mod user;
mod workers;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEventKind};

use super::app::App;
use super::workers::Message;
use crate::pipeline::Pipeline;
use crate::samples::SAMPLES;
use crate::source::Source;
use crate::testing;
use user::User;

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
fn a_sign_typed_with_alt_gr_is_that_sign() {
    let mut user = User::opens("gcd.c", SMALL);
    let before = user.find("┌ 5 Diff").0;
    user.sends(Event::Key(KeyEvent::new(KeyCode::Char(']'), KeyModifiers::CONTROL | KeyModifiers::ALT)));
    assert_eq!(user.find("┌ 5 Diff").0, before + 4);
}

#[test]
fn a_line_that_has_been_optimised_away_still_says_what_became_of_it() {
    let text = "int half(int x) {\n  if (x < 0) return 0;\n  return x / 2;\n}\nint main() { return half(8); }";
    let mut user = User::opens_text("check.c", text);
    user.types(":function main\nM2gj").sees("ret i32 4").types("w").sees("icmp slt").sees("inline creates");
}

#[test]
fn the_teaching_layout_shows_a_whole_phi_and_the_cfg_on_a_projector() {
    let mut user = User::opens("gcd.c", (100, 28));
    user.types("=n").sees("%n.1 = phi i32 [%n, %entry], [%rem, %while.body]").sees("[while.end]");
    User::opens("gcd.c", SMALL).types("=:goto lesson 2\n:overlay dom\n3").sees("[· while.end]").sees("× pruned");
}

#[test]
fn a_click_on_an_erased_expression_stays_on_its_line() {
    let text = "int f(int a) {\n  int b = a * 77;\n  putint(b);\n  return a * 77;\n}";
    let mut user = User::opens_text("twice.c", text);
    let (column, row) = user.types("M").find("b = a * 77");
    user.mouses(MouseEventKind::Down(MouseButton::Left), column + 2, row + 2)
        .types("w")
        .sees("twice.c:4:")
        .sees("erases");
}
