//! The built-in headers are embedded as a folder, and Cargo would not notice a new one by itself.

fn main() {
    println!("cargo::rerun-if-changed=include");
}
