//! The two runtimes. Messages move on one thread, so that a small call never changes threads; all that
//! parses, hashes or touches the disk runs on workers, which start when first needed.

use std::future::Future;
use std::sync::LazyLock;

use anyhow::Context;
use tokio::runtime::{Builder, Runtime};
use tokio_util::task::AbortOnDropHandle;

/// More workers than a small machine has cores, so that one slow fold does not queue the others.
const MIN_WORKERS: usize = 4;
/// As much as a main thread has, since parsers recurse.
const STACK_BYTES: usize = 8 << 20;

static WORKERS: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Builder::new_multi_thread()
        .worker_threads(cores.max(MIN_WORKERS))
        .thread_name("foldout-worker")
        .thread_stack_size(STACK_BYTES)
        .enable_all()
        .build()
});

fn workers() -> anyhow::Result<&'static Runtime> {
    WORKERS.as_ref().context("cannot start the worker threads")
}

/// Whether anything has run on the workers yet.
pub fn has_workers() -> bool {
    LazyLock::get(&WORKERS).is_some()
}

/// Runs a command that is no proxy to its end.
pub fn block_on<T>(command: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    workers()?.block_on(command)
}

/// Runs a proxy to its end, on this thread.
pub fn relay<T>(proxy: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = Builder::new_current_thread().enable_all().build().context("cannot start the relay")?;
    let outcome = runtime.block_on(proxy);
    // A thread that is blocked on a terminal's stdin would never be joined.
    runtime.shutdown_background();
    outcome
}

/// Runs `work` on the workers. A panic in it is an error, and dropping the future stops it.
pub async fn offload<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> anyhow::Result<T> {
    AbortOnDropHandle::new(workers()?.spawn(work)).await.context("internal error")
}

/// Like [`offload`], but `work` runs to its end even if the future is dropped.
pub async fn offload_to_end<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
) -> anyhow::Result<T> {
    workers()?.spawn(work).await.context("internal error")
}
