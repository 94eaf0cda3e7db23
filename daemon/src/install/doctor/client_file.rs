//! Checks a client's file as a whole.

use foldout_detectors::count;

use super::finding::{Fault, Finding};
use crate::clients::Client;
use crate::install::setup::{ClientListing, FileListing, Listing, entry};

pub fn unusable(listing: &ClientListing) -> impl Iterator<Item = Finding> {
    let faults = listing.failures.iter().map(|failure| Fault::new(failure, "correct the file"));
    faults.map(|fault| Finding::faulty(listing.client.title, fault))
}

/// `None` if the file lists no servers.
pub fn summary(client: &Client, listing: &FileListing) -> Option<Finding> {
    let FileListing { file, servers } = listing;
    if servers.is_empty() {
        return None;
    }
    let file = file.display();
    let is_behind = |server: &&Listing| server.is_ours || entry::starts_foldout_indirectly(&server.entry);
    let ours = servers.iter().filter(is_behind).count();
    let was_ours = |server: &Listing| server.is_backed_up && server.obstacle.is_none();
    if ours == 0 && servers.iter().any(was_ours) {
        let what = format!("setup changed {file}, but foldout is no longer in it");
        let fix = format!(
            "close {}, which may have overwritten the change, and run `foldout setup {}`; \
             if you took it out yourself, follow that with `--undo`",
            client.title, client.name
        );
        return Some(Finding::faulty(client.title, Fault::new(what, fix)));
    }
    let all = count(servers.len(), "server");
    Some(Finding::sound(client.title, format!("{ours} of {all} behind foldout in {file}")))
}
