//! A plugin under the screen, in a real pseudo-terminal.

use super::{LOAD, Library};
use crate::terminal::Terminal;

/// A pass that turns the first `mul` into a shift by `count`, and then does `more`.
fn source(count: u32, more: &str) -> String {
    format!(
        r#"static void run(const Phi *phi, PhiValue function) {{
            PHI_EACH(phi, node, function, "instructions") if (phi_is(phi, node, "mul")) {{
                phi_rewrite(phi, node, "build {count} says so", PHI_EMPTY);
                PhiValue x = phi_operand(phi, node, 0), count = phi_integer(phi, "i32", {count});
                phi_replace(phi, node, phi_create(phi, PHI_BEFORE(node), "shl", NULL, PHI_LIST(x, count)));
                {more}
            }}
        }}
        static void late(const Phi *phi, PhiValue function) {{ printf("\033[2Jlate\n"); }}
        PHI_PLUGIN(phi) {{
            phi_add_pass(phi, "mine", "ir local", "", run);
            phi_add_pass(phi, "late", "machine", "", late);
            phi_run_at(phi, "mine", "early-as-possible");
            phi_run_at(phi, "late", "pre-emit");
        }}"#
    )
}

fn open(library: &Library) -> Terminal {
    let program = library.file("a.sy", "int main() { return getint() * 8; }");
    Terminal::start(&[program.to_str().unwrap(), LOAD, &library.path])
}

#[test]
fn rebuilding_keeps_the_place_through_crashes_and_broken_builds() {
    let library = Library::of(&source(3, r#"printf("seen %s\n", phi_text(phi, count));"#));
    let mut terminal = open(&library);
    terminal.sees("the end of lower").types(":break create if op == shl\rc").sees("build 3 says so").sees("mine.c:3");
    terminal.types("!").sees("`mine` on @main printed: seen 3").sees("printed: ␛[2Jlate").types("!");

    library.rebuild(&source(4, ""));
    terminal.sees("build 4 says so");
    library.rebuild(&source(5, r#"printf("%s.", (char *)8);"#));
    terminal.sees("build 5 says so").types("!").sees("crashed with SIGSEGV");
    library.rebuild(&source(6, "exit(1);"));
    terminal.sees("build 6 says so").types("!").sees("called exit()");

    let whole = std::fs::read(&library.path).unwrap();
    std::fs::write(&library.path, &whole[..3000]).unwrap();
    terminal.sees("is cut short");
    library.rebuild(&(source(7, "") + "__attribute__((constructor)) void early(void) { abort(); }"));
    terminal.sees("while it was being loaded");

    library.rebuild(&source(9, ""));
    terminal.sees("build 9 says so").types(">").sees("lsl   r0, r0, #9").types("C").sees("● breakpoint 1");
    assert!(terminal.types("q").ends_restored().success());
}

#[test]
fn a_loop_keeps_neither_a_new_build_nor_q_waiting() {
    let library = Library::of(&source(3, r#"for (;;) printf("round\n");"#));
    let mut terminal = open(&library);
    terminal.sees("mine");
    std::fs::write(&library.path, "").unwrap();
    terminal.sees("no record yet");
    library.rebuild(&source(4, ""));
    terminal.sees("the end of lower").types(">").sees("lsl   r0, r0, #4");
    library.rebuild(&source(5, "for (;;);"));
    assert!(terminal.sees("recording").types("q").ends_restored().success());
}

#[test]
fn a_crash_on_the_plugins_own_thread_still_restores_the_terminal() {
    let crash = "#include <pthread.h>\nstatic void *crash(void *nothing) { return *(void **)nothing; }\n";
    let library = Library::of(&source(3, ""));
    let mut terminal = open(&library);
    terminal.sees("the end of lower");
    library.rebuild(
        &(crash.to_owned() + &source(4, "pthread_t it; pthread_create(&it, 0, crash, 0); pthread_join(it, 0);")),
    );
    assert!(terminal.ends_restored().signal().is_some());
    terminal.sees("phiscope crashed between calls into");
}
