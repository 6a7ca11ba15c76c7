//! Recording is mostly the making of small objects and the touching of new pages. With mimalloc, a large program takes
//! little more than half the time that it takes with glibc's allocator.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Gives freed pages back to the system. A record's tables grow by doubling, and the copies that they outgrow would
/// otherwise add half to a large one's peak.
pub fn release_freed_pages() {
    mimalloc::collect(true);
}
