//! Shapes that once made a quadratic number of edits. Edits are counted, so no test here depends on a clock.

use super::Pipeline;
use crate::testing;

fn each(n: usize, piece: impl Fn(usize) -> String) -> String {
    (0..n).map(piece).collect()
}

/// Twice the size must take about twice the edits, with valid IR after every pass.
fn check(name: &str, level: usize, text: impl Fn(usize) -> String) {
    let edits = |n: usize| testing::record(name, &text(n), Pipeline::level(level)).unwrap().1.journal.last_step();
    let (small, large) = (edits(50), edits(100));
    assert!(2 * large < 5 * small, "{small} edits grew to {large}");
}

#[test]
fn a_wide_switch_whose_default_has_many_phis() {
    check("switch.ll", 0, |n| {
        let phis = each(n, |i| format!("%p{i} = phi i32 [{i}, %entry], [%x, %other]\n"));
        let cases = each(n, |i| format!("i32 {i}, label %other\n"));
        format!(
            "define i32 @f(i32 %x) {{\nentry:\nswitch i32 %x, label %join [{cases}]\n\
             other:\nbr label %join\njoin:\n{phis}ret i32 %p0\n}}"
        )
    });
}

#[test]
fn an_empty_block_between_many_edges_and_many_phis() {
    check("edges.sy", 2, |n| {
        let (declarations, uses) = (each(n, |i| format!("int v{i} = 0;")), each(n, |i| format!("putint(v{i});")));
        let (tests, assignments) = (" || getint()".repeat(n), each(n, |i| format!("v{i} = {i};")));
        format!("int main() {{ {declarations} if (getint(){tests}) {{ {assignments} }} {uses} return 0; }}")
    });
}

#[test]
fn many_inlined_calls_in_one_block() {
    check("calls.sy", 2, |n| {
        let callee = "int f(int x) { if (x > 3) return getint(); return x + 2; }";
        format!("{callee} int main() {{ int x = getint(); {} return x; }}", "x = f(x);".repeat(n))
    });
}
