//! Links phiscope at a fixed address on Linux, as compilers usually are. Relocating it at each start would take a
//! fourteenth of the time to record a small program. Also compiles the little C that plugins need.

const SHIELD: &str = "src/pipeline/plugin/shield.c";

fn main() {
    let target = ["CARGO_CFG_TARGET_OS", "CARGO_CFG_TARGET_ENV"].map(|name| std::env::var(name).unwrap_or_default());
    let is_static = std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if target == ["linux", "gnu"] && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    // Limits on nesting count on the 8 MiB of stack that Unix gives the main thread. Windows gives 1 or 2.
    match target.each_ref().map(String::as_str) {
        ["windows", "msvc"] => println!("cargo::rustc-link-arg-bins=/STACK:8388608"),
        ["windows", _] => println!("cargo::rustc-link-arg-bins=-Wl,--stack,8388608"),
        _ => {}
    }
    if std::env::var_os("CARGO_CFG_UNIX").is_some() {
        // With no unwind tables there, a plugin's uncaught exception aborts where it is thrown.
        let flags = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"];
        cc::Build::new().file(SHIELD).flags(flags).compile("phiscope-shield");
    }
    println!("cargo::rerun-if-changed={SHIELD}");
    println!("cargo::rerun-if-changed=lessons");
    println!("cargo::rerun-if-changed=build.rs");
}
