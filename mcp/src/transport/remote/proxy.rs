//! The proxies that another process's environment names.

use reqwest::{ClientBuilder, NoProxy, Proxy};

use crate::transport::Variables;

/// Each is read in upper case first, and then in lower case.
const NAMES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];

/// `builder` with the proxies of `inherited` in place of this process's. Where the two agree it is left
/// as it is, and so also heeds the system's settings.
pub fn with_proxies_of(inherited: &Variables, builder: ClientBuilder) -> ClientBuilder {
    let theirs =
        settings(|name| inherited.iter().find(|(key, _)| key == name)?.1.to_str().map(str::to_owned));
    if theirs == settings(|name| std::env::var(name).ok()) {
        return builder;
    }
    let [http, https, all, exceptions] = theirs;
    let exceptions = exceptions.as_deref().and_then(NoProxy::from_string);
    let proxies = [http.map(Proxy::http), https.map(Proxy::https), all.map(Proxy::all)];
    // As in this process's own environment, a value that is no URL is passed over.
    let usable = proxies.into_iter().flatten().flatten();
    usable.fold(builder.no_proxy(), |builder, proxy| builder.proxy(proxy.no_proxy(exceptions.clone())))
}

fn settings(lookup: impl Fn(&str) -> Option<String>) -> [Option<String>; 4] {
    NAMES.map(|name| lookup(name).or_else(|| lookup(&name.to_lowercase())))
}
