//! The limit on a worker's memory. Linux enforces it, and elsewhere the worker watches its own use.
//!
//! macOS refuses a limit below the address space that a process starts with, which is hundreds of gigabytes.

/// Has the system refuse this process more than `bytes`, where it can, and write no core dump if that ends it.
#[cfg(unix)]
pub(super) fn cap(bytes: u64) {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let data = (!cfg!(target_os = "macos")).then_some((Resource::Data, bytes));
    for (resource, limit) in data.into_iter().chain([(Resource::Core, 0)]) {
        let maximum = getrlimit(resource).maximum;
        _ = setrlimit(resource, Rlimit { current: Some(limit.min(maximum.unwrap_or(u64::MAX))), maximum });
    }
}

#[cfg(not(unix))]
pub(super) fn cap(_bytes: u64) {}

/// The bytes that this process uses, on a system where [`cap`] sets no limit.
#[cfg(not(any(target_os = "macos", windows)))]
pub(super) fn uncapped_use() -> Option<u64> {
    None
}

/// The footprint, which unlike the resident size counts compressed pages.
#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
pub(super) fn uncapped_use() -> Option<u64> {
    // SAFETY: all zeros are a valid `rusage_info_v0`, which is what the call fills in for this flavour.
    unsafe {
        let mut usage: libc::rusage_info_v0 = std::mem::zeroed();
        let status = libc::proc_pid_rusage(libc::getpid(), libc::RUSAGE_INFO_V0, (&raw mut usage).cast());
        (status == 0).then_some(usage.ri_phys_footprint)
    }
}

/// The private bytes that are committed, whether or not they are in RAM.
#[cfg(windows)]
#[allow(unsafe_code)]
pub(super) fn uncapped_use() -> Option<u64> {
    use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};
    use windows_sys::Win32::System::Threading::GetCurrentProcess;
    let size = size_of::<PROCESS_MEMORY_COUNTERS>() as u32;
    let mut counters = PROCESS_MEMORY_COUNTERS { cb: size, ..Default::default() };
    // SAFETY: the call writes at most `size` bytes, and the handle of the current process is always valid.
    let has_succeeded = unsafe { K32GetProcessMemoryInfo(GetCurrentProcess(), &mut counters, size) } != 0;
    has_succeeded.then_some(counters.PagefileUsage as u64)
}
