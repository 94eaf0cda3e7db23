//! Runs long work off the async threads, and tells it to stop when nobody waits for it.

use foldout_base::deadline::Cancellation;

use crate::error::{Result, error};

/// Cancels when it is dropped, as it is with the future that holds it.
pub(crate) struct CancelOnDrop(pub Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// Runs `work` on a blocking thread. Dropping the future raises the flag that `work` gets.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce(&Cancellation) -> Result<T> + Send + 'static,
) -> Result<T> {
    let cancellation = Cancellation::default();
    let _guard = CancelOnDrop(cancellation.clone());
    let task = tokio::task::spawn_blocking(move || work(&cancellation));
    task.await.map_err(|cause| error!("the analysis stopped: {cause}"))?
}

/// Fails once the work is cancelled.
pub(crate) fn check(cancellation: &Cancellation) -> Result<()> {
    if cancellation.is_cancelled() { Err(error!("the analysis was cancelled")) } else { Ok(()) }
}
