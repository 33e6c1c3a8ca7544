//! Page faults are a quarter of the time that one HIP file takes, so the heap is asked for in huge pages.

/// Makes glibc grow the main heap in one step, keep large blocks in it, and back it with huge pages after
/// its first megabyte, which is all that a small kernel needs. Memory that is not touched costs nothing.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn prefer_huge_pages() {
    const MIB: usize = 1 << 20;
    const LARGEST_PAGE: usize = 64 << 10;
    // SAFETY: these calls change only how memory is obtained, never its contents; `sbrk(0)` moves nothing.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 * MIB as i32);
        libc::mallopt(libc::M_TOP_PAD, 64 * MIB as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 * MIB as i32);
        let start = (libc::sbrk(0).addr() + MIB).next_multiple_of(LARGEST_PAGE);
        // This allocation is what makes the heap grow.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(MIB)));
        let end = libc::sbrk(0);
        libc::madvise(end.with_addr(start), end.addr().saturating_sub(start), libc::MADV_HUGEPAGE);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn prefer_huge_pages() {}
