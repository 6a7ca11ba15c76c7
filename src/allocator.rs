//! Recording is mostly the making of small objects and the touching of new pages. With mimalloc, a large program takes
//! little more than half the time that it takes with glibc's allocator.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const LARGE_SOURCE_BYTES: usize = 64 << 10;

/// A record's tables grow by doubling, and the copies that they outgrow would add half to a large one's peak. Giving
/// freed pages straight back prevents that, but would add a sixth to the time of a small one.
pub fn prepare_for(source_bytes: usize) {
    if source_bytes >= LARGE_SOURCE_BYTES {
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    }
}
