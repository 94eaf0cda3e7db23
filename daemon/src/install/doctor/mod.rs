//! Finds what is wrong with an installation, and how to fix it.
//!
//! Nothing here changes a file of the user's, and no finding has a secret in it.

mod arguments;
mod client_file;
mod comparison;
mod configured;
mod defects;
mod entry;
mod exposure;
mod finding;
mod hooks;
mod invocation;
mod parts;
mod probe;
mod redaction;
mod switches;
mod target;
mod trial;

use std::time::Duration;

use futures_util::future::{LocalBoxFuture, ready};
use futures_util::{FutureExt, StreamExt, stream};

pub use finding::Finding;
pub use probe::answer_probe;

use super::launch::Launch;
use super::setup::{self, ClientListing, Ledger};
use crate::app::App;
use crate::config::paths::Paths;
use crate::config::{Config, Feature};
use trial::Trials;

/// Long enough for `npx` to download a server on a busy machine.
const SERVER_TIMEOUT: Duration = Duration::from_secs(60);
const LLM_TIMEOUT: Duration = Duration::from_secs(15);
/// With more, servers would slow each other down on a small machine.
const CHECKS_AT_ONCE: usize = 6;

type Check<'a> = LocalBoxFuture<'a, Vec<Finding>>;

/// Checks everything, and gives each finding to `report` as soon as those before it are there.
pub async fn examine(
    paths: Paths,
    timeout: Option<Duration>,
    mut report: impl FnMut(Finding) -> std::io::Result<()>,
) -> anyhow::Result<()> {
    let app = App::load(paths.clone());
    let config = app.as_ref().ok().map(|app| &app.config);
    let message_bytes = config.unwrap_or(&Config::default()).limits.message_bytes;
    let trials = Trials::new(timeout.unwrap_or(SERVER_TIMEOUT), message_bytes);
    let (ledger, ledger_fault) = match Ledger::load(&paths) {
        Ok(ledger) => (ledger, None),
        Err(error) => (Ledger::empty(&paths), Some(parts::unusable_ledger(&error))),
    };
    let clients = setup::listings(&ledger, &Launch::current(&paths)?)?;
    let here = std::env::current_dir()?;
    let examiner = entry::Examiner { config, trials: &trials, here: &here };

    let mut checks = match &app {
        Ok(app) => own_checks(app, &trials, timeout.unwrap_or(LLM_TIMEOUT)),
        Err(error) => vec![done([parts::unusable_config(error)])],
    };
    checks.push(done(exposure::readable_config(&paths.config)));
    checks.push(done(ledger_fault));
    checks.extend(clients.iter().flat_map(|client| client_checks(client, &examiner)));

    let mut findings = stream::iter(checks).buffered(CHECKS_AT_ONCE).flat_map(stream::iter);
    while let Some(finding) = findings.next().await {
        report(finding)?;
    }
    // Last, since an entry with `connect` starts it.
    if let Ok(app) = &app {
        report(parts::daemon(app))?;
    }
    Ok(())
}

/// The checks of all that the config names.
fn own_checks<'a>(app: &'a App, trials: &'a Trials, llm_timeout: Duration) -> Vec<Check<'a>> {
    let mut checks = vec![
        done([parts::config(app)]),
        single(parts::store(app)),
        single(parts::llm(app, llm_timeout)),
        done(parts::disabled(app, Feature::Embeddings, "embeddings")),
    ];
    for (name, server) in &app.config.servers {
        checks.push(single(configured::check(app, trials, name, server)));
    }
    checks
}

fn client_checks<'a>(client: &'a ClientListing, examiner: &'a entry::Examiner) -> Vec<Check<'a>> {
    let mut checks = vec![done(client_file::unusable(client)), done(hooks::check(client.client))];
    for file in &client.files {
        checks.push(done(client_file::summary(client.client, file)));
        checks.extend(file.servers.iter().map(|server| examiner.check(server).boxed_local()));
    }
    checks
}

fn done<'a>(findings: impl IntoIterator<Item = Finding>) -> Check<'a> {
    ready(Vec::from_iter(findings)).boxed_local()
}

fn single<'a>(finding: impl Future<Output = Finding> + 'a) -> Check<'a> {
    finding.map(|finding| vec![finding]).boxed_local()
}
