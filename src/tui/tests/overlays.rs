//! Overlays, and the lessons that mem2reg gives as it goes.

use super::{LARGE, SMALL, User};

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
fn a_lesson_of_mem2reg_marks_the_dominator_tree_and_hides_other_overlays() {
    let mut user = User::opens("gcd.c", SMALL);
    user.types(":goto lesson 2\n:pane cfg\n").sees("6 CFG 4 blocks").sees("[φ while.cond]").sees("═");
    user.types(":overlay dom\n").misses("pruned").types("3").sees("CFG dominator tree").sees("× pruned");
    user.sees("[φ while.cond]").misses("═").types(":overlay frontiers\n").sees("6 CFG 4 blocks");
}

#[test]
fn in_the_dominator_tree_a_child_is_below_its_parent() {
    let mut user = User::opens("gcd.c", SMALL);
    user.types(":overlay dom\n6");
    let [parent, first, second] = ["while.cond]", "while.body]", "while.end]"].map(|label| user.find(label).1);
    assert!(parent < first && first == second, "{}", user.screen());
}
