/// Recording is mostly the making of small objects and the touching of new pages. With this allocator, a large program
/// takes little more than half the time that it takes with glibc's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // The tables of a record grow by doubling, and the copies that they outgrow would add half to the peak.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    phiscope::main()
}
