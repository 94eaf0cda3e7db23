//! The names under which the merged endpoint lists what its servers offer.

/// Clients add a prefix of their own, and allow about 60 characters in all.
const MAX_NAME_BYTES: usize = 48;
const HASH_DIGITS: usize = 8;
/// What is kept of a name that gets `_` and a hash.
const KEPT_BYTES: usize = MAX_NAME_BYTES - 1 - HASH_DIGITS;
const SCHEME: &str = "foldout://";

/// `server__name`. One that is too long, has odd characters or could be another's gets a hash.
pub fn merged_name(server: &str, name: &str) -> String {
    let joined = format!("{server}__{name}");
    let mut merged = plain(&joined);
    if merged == joined && merged.len() <= MAX_NAME_BYTES && joined.find("__") == Some(server.len()) {
        return merged;
    }
    merged.truncate(KEPT_BYTES);
    let hash = blake3::hash(format!("{server}\0{name}").as_bytes());
    format!("{merged}_{}", &hash.to_hex()[..HASH_DIGITS])
}

/// Whether `merged` could be the name of something of `server`'s.
pub fn may_belong(merged: &str, server: &str) -> bool {
    let mut prefix = plain(server) + "__";
    prefix.truncate(KEPT_BYTES);
    merged.starts_with(&prefix)
}

fn plain(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect()
}

/// A URI for a resource whose own one is taken by an earlier server.
pub fn qualified_uri(server: &str, uri: &str) -> String {
    format!("{SCHEME}{}/{uri}", plain(server))
}

/// The server's own URI, if `uri` is one that [`qualified_uri`] made for it.
pub fn own_uri<'a>(uri: &'a str, server: &str) -> Option<&'a str> {
    uri.strip_prefix(&qualified_uri(server, ""))
}
