//! How the servers in a client's file stand.

use super::entry;
use super::places::Place;
use crate::install::launch::Launch;

#[derive(Default)]
pub struct Survey {
    pub servers: usize,
    pub behind_foldout: usize,
    /// The names of those that start a foldout which is not there.
    pub dangling: Vec<String>,
}

pub fn survey(place: &Place, launch: &Launch) -> anyhow::Result<Survey> {
    let Some((_, document)) = place.open()? else { return Ok(Survey::default()) };
    let servers = document.servers();
    let ours: Vec<_> = servers.iter().filter(|server| entry::is_ours(&server.entry, launch)).collect();
    let dangling = ours.iter().filter(|server| entry::is_dangling(&server.entry));
    Ok(Survey {
        servers: servers.len(),
        behind_foldout: ours.len(),
        dangling: dangling.map(|server| server.name().to_owned()).collect(),
    })
}
