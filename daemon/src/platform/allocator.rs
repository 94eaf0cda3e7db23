//! Makes the allocator give the memory of large results back to the system.
//!
//! Only glibc has these settings. Configure it before any thread is started.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

/// A smaller result leaves too little behind to be worth a trim.
const LARGE_RESULT_BYTES: usize = 1 << 20;
/// During a burst, trimmed pages would only be faulted in again.
const QUIET_TIME: Duration = Duration::from_secs(3);

/// A block of this size gets pages of its own, and a heap keeps this much when it is free. With glibc's first
/// threshold of 128 KiB, page faults make a fold take half as long again.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
const THRESHOLD_BYTES: libc::c_int = 4 << 20;

/// glibc raises its thresholds to fit the largest block that was freed, and each thread's heap then
/// keeps up to 64 MiB for good. Setting them stops that.
pub fn configure() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for parameter in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        set(parameter, THRESHOLD_BYTES);
    }
}

/// A worker makes millions of small values. A thread's own heap would grow a page at a time, with a system call
/// for each, so it shares the main one.
pub fn configure_worker() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    set(libc::M_ARENA_MAX, 1);
}

/// By itself a heap gives back only its end. This frees the pages in its middle too, once large results stop coming.
pub fn trim_after(result_bytes: usize) {
    static LARGE_RESULTS: AtomicUsize = AtomicUsize::new(0);
    if result_bytes < LARGE_RESULT_BYTES {
        return;
    }
    let count = LARGE_RESULTS.fetch_add(1, Ordering::Relaxed) + 1;
    tokio::spawn(async move {
        tokio::time::sleep(QUIET_TIME).await;
        if LARGE_RESULTS.load(Ordering::Relaxed) == count {
            trim();
        }
    });
}

#[allow(unsafe_code)]
fn trim() {
    // SAFETY: `malloc_trim` touches only free memory, under the allocator's own locks.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn set(parameter: libc::c_int, value: libc::c_int) {
    // SAFETY: `mallopt` takes two integers, and only refuses a value that is out of range.
    unsafe {
        libc::mallopt(parameter, value);
    }
}
