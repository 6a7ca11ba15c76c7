use super::lower;
use crate::ir::print;
use crate::source::Source;

#[track_caller]
fn check(name: &str, text: &str, present: &[&str], absent: &[&str]) {
    let module = print::module(&lower(&Source::from_text(name, text)).unwrap().0);
    present.iter().for_each(|line| assert!(module.contains(line), "no `{line}` in\n{module}"));
    absent.iter().for_each(|line| assert!(!module.contains(line), "`{line}` in\n{module}"));
}

const LOOP: &str = "int sum(int a[], int n) {
  int total = 0;
  while (n > 0 && total < 100) {
    n = n - 1;
    if (a[n]) total = total + a[n];
  }
  return total;
}";

#[test]
fn the_style_is_that_of_clang() {
    let (graph, _) = lower(&Source::from_text("a.sy", LOOP)).unwrap();
    let function = graph.function_named("sum").unwrap();
    let blocks: Vec<String> = graph.blocks(function).map(|block| graph.name(block)).collect();
    assert_eq!(blocks, ["entry", "while.cond", "land.rhs", "while.body", "if.then", "if.end", "while.end"]);
    let first: Vec<String> = graph.body(function).take(3).map(|node| graph.name(node)).collect();
    assert_eq!(first, ["a.addr", "n.addr", "total"]);
    check("a.sy", LOOP, &["%arrayidx = getelementptr inbounds i32, ptr", "br i1 %cmp, label %land.rhs"], &["zext"]);
}

#[test]
fn every_node_has_its_place_in_the_source() {
    let source = Source::from_text("a.sy", LOOP);
    let (graph, _) = lower(&source).unwrap();
    let nodes: Vec<_> = (1..).map_while(|number| graph.node_numbered(number)).collect();
    assert!(nodes.iter().all(|&node| !graph.span(node).is_none()));
    let places =
        [("sum", "int sum(int a[], int n)"), ("n.addr", "int n"), ("land.rhs", "total < 100"), ("add", "total + a[n]")];
    for (name, text) in places {
        let node = nodes.iter().find(|&&node| graph.name(node) == name).unwrap();
        assert_eq!(source.slice(graph.span(*node)), text);
    }
}

#[test]
fn only_c_has_nsw_and_only_sysy_hides_its_symbols() {
    let text = "const int k[1] = {1}; int read(int a) { return a + 1; } int main() { putint(k[0]); }";
    check("a.c", text, &["add nsw i32", "@k = constant", "define i32 @read", "@putint(i32 1)"], &["internal"]);
    check(
        "a.sy",
        text,
        &["@k = internal constant", "define internal i32 @read", "define i32 @main"],
        &["nsw", "getint"],
    );
}

#[test]
fn arrays_are_cleared_only_if_elements_are_left_out() {
    check(
        "a.sy",
        "int main() { int a[3] = {1, 0}; }",
        &["@llvm.memset.p0.i32(ptr %a, i8 0, i32 12,"],
        &["store i32 0"],
    );
    check("a.sy", "int main() { int a[2] = {1, 0}; }", &["store i32 0"], &["memset"]);
    check("a.c", "struct { int i[2]; } a, b; int main() { a = b; }", &["ptr align 4 @a, ptr align 4 @b"], &[]);
    check("a.c", "struct { char c[8]; } a, b; int main() { a = b; }", &["(ptr @a, ptr @b"], &[]);
    check("a.sy", "void memset() {}", &["@memset.own"], &[]);
}

#[test]
fn timers_pass_their_line() {
    check(
        "a.sy",
        "int main() {\nstarttime();\n\nstoptime(); }",
        &["@_sysy_starttime(i32 2)", "@_sysy_stoptime(i32 4)"],
        &[],
    );
}

#[test]
fn long_names_stay_distinct_where_llvm_cuts_them() {
    let name = "n".repeat(2000);
    check("a.sy", &format!("void f(int {name}) {{ int {name}2; }}"), &["n.addr", "n.1 = alloca"], &[&name[..1024]]);
}

#[test]
fn a_huge_global_keeps_only_what_is_given() {
    let (graph, _) = lower(&Source::from_text("a.sy", "int a[20000][20000] = {{}, {0, 7}};")).unwrap();
    let rows = graph.elements(graph.initialiser(graph.globals().next().unwrap()).unwrap());
    assert_eq!(rows.iter().map(|&row| graph.elements(row).len()).collect::<Vec<_>>(), [0, 2]);
}

/// The shapes are those of `clang --target=armv7a-linux-gnueabihf`.
#[test]
fn structs_are_passed_as_the_aapcs_asks() {
    let cases = [
        ("char a[3];", "i32 @f([1 x i32] %x.coerce)"),
        ("char a;", "i8 @f([1 x i32] %x.coerce)"),
        ("int a; float b;", "void @f(ptr sret(%struct.s) %agg.result, [2 x i32] %x.coerce)"),
        ("int a; double b;", ", [2 x i64] %x.coerce)"),
        ("float a, b;", "%struct.s @f(%struct.s %x.coerce)"),
        ("double a[2], b;", "[3 x double] @f([3 x double] %x.coerce)"),
        ("float a[5];", ", [5 x i32] %x.coerce)"),
        ("long long a[9];", ", ptr byval(%struct.s) align 8 %x)"),
        ("", "void @f()"),
    ];
    for (members, head) in cases {
        check("a.c", &format!("struct s {{ {members} }} f(struct s x) {{ return x; }}"), &[head], &[]);
    }
    check("a.c", "struct s { float a, b; }; void f(struct s x, ...) {}", &["@f([2 x i32] %x.coerce, ...)"], &[]);
    check("a.c", "short f(char c) { return c; }", &["signext i16 @f(i8 zeroext %c)"], &[]);
}

#[test]
fn packed_and_volatile_members_say_so() {
    let text = "struct __attribute__((packed)) s { char c; volatile int n; }; int f(struct s *p) { return p->n; }";
    check("a.c", text, &["%struct.s = type <{ i8, i32 }>", "load volatile i32, ptr %n, align 1"], &[]);
}

#[test]
fn only_what_is_used_is_declared() {
    let text = "extern int a, b; int f(void), g(void); static inline int h(void) { return g() + b + *\"text\"; }
        inline int k(void) { return f(); } int main() { return a + k() + sizeof h(); }";
    check("a.c", text, &["@a = external", "declare i32 @f()", "define internal i32 @k"], &["@b", "@g", "@h", "text"]);
}
