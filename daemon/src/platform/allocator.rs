//! Makes the allocator give the memory of large results back to the system.

/// glibc raises its thresholds to fit the largest block that was freed, and each thread's heap then
/// keeps up to 64 MiB for good. Setting them stops that. Call it before any thread is started.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn configure() {
    /// A block of this size gets pages of its own, and a heap keeps this much when it is free. With
    /// glibc's first threshold of 128 KiB, page faults make a fold take half as long again.
    const THRESHOLD_BYTES: libc::c_int = 4 << 20;

    for parameter in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        #[allow(unsafe_code)]
        // SAFETY: `mallopt` takes two integers, and only refuses a value that is out of range.
        unsafe {
            libc::mallopt(parameter, THRESHOLD_BYTES);
        }
    }
}

/// Other allocators have no such setting.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn configure() {}
