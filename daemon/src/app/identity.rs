//! Owners, and the random ids of sessions and tokens.

/// The owner of what `wrap`, the CLI and the daemon's generated token store.
pub const LOCAL_OWNER: &str = "local";

/// The owner that a configured token stands for. No name can make it [`LOCAL_OWNER`].
pub fn token_owner(name: &str) -> String {
    format!("token:{name}")
}

/// 32 hex digits that no one can guess.
pub fn random_id() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the operating system has random numbers");
    format!("{:032x}", u128::from_be_bytes(bytes))
}
