//! Files that are saved while they are on screen.

use super::User;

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
fn the_list_of_errors_follows_each_save_until_there_are_none() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) = (folder.path().join("a.ll"), "define i32 @f() {\n %y = add i32 1, 1\n ret i32 %y\n}");
    std::fs::write(&path, text.replace("1, 1", "%y, 1")).unwrap();
    let mut user = User::opens_file(&path);
    user.types("!").sees("a.ll:2:").saves(&path, &format!("\n{}", text.replace("1, 1", "%y, 1"))).sees("a.ll:3:");
    user.saves(&path, &text.replace("i32 %y", "i32 %z")).sees("errors and notices").sees("%z").misses("a.ll:3:2");
    user.saves(&path, text).misses("errors and notices");
}
