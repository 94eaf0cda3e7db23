//! Facts about host names.
//!
//! ```
//! use foldout_base::net::is_loopback;
//!
//! // For a URL: `url.host_str().is_some_and(is_loopback)`.
//! assert!(is_loopback("[::1]"));
//! assert!(!is_loopback("localhost.example"));
//! ```

use std::net::IpAddr;

/// Whether `host`, which has no port, names this machine. An IPv6 address may be in brackets.
pub fn is_loopback(host: &str) -> bool {
    let address = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(host);
    host.eq_ignore_ascii_case("localhost")
        || address.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
