//! The inspector at `/ui/`: a page that holds no data, and the API from which it gets the token
//! holder's.

mod api;
mod error;
mod health;
mod history;

use std::sync::Arc;

use bytes::Bytes;
use http::header::{self, HeaderName, HeaderValue};
use http::{Method, Response, StatusCode, Uri};

use super::daemon::Daemon;
pub use api::Api;
use error::ApiError;

pub const PATH: &str = "/ui/";
pub const API_PATH: &str = "/ui/api/";
pub const HEALTH_PATH: &str = "/ui/api/health";
pub const TRY_PATH: &str = "/ui/api/try";
const TEXT: &str = "text/plain; charset=utf-8";

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "style.css",
    "icon.svg",
    "main.js",
    "api.js",
    "dom.js",
    "results.js",
    "result.js",
    "tree.js",
    "ids.js",
    "place.js",
    "reads.js",
    "reply.js",
    "viewer.js",
    "sign-in.js",
    "sign-in.css",
    "reports.css",
    "savings.js",
    "chart.js",
    "health.js"
];

/// Tool output is shown as text. Should a bug ever let it in as markup, it can still run and load nothing.
const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
];

/// Answers a request for the page or one of its files.
pub fn respond_with_file(method: &Method, uri: &Uri) -> Response<Bytes> {
    if !only_reads(method) {
        return method_not_allowed();
    }
    match uri.path().strip_prefix(PATH) {
        Some("") => file("index.html"),
        Some(name) => file(name),
        None => with(response(StatusCode::FOUND, TEXT, ""), header::LOCATION, "ui/"),
    }
}

/// Answers a request under [`API_PATH`].
pub async fn respond_with_data(method: Method, uri: Uri, api: Api) -> Response<Bytes> {
    if !only_reads(&method) {
        return method_not_allowed();
    }
    let name = uri.path().strip_prefix(API_PATH).unwrap_or_default();
    match api.answer(name, uri.query().unwrap_or_default()).await {
        Ok(json) => response(StatusCode::OK, "application/json", json.to_string()),
        Err(ApiError(status, reason)) => response(status, TEXT, reason),
    }
}

/// Answers a request for [`HEALTH_PATH`].
pub async fn respond_with_health(method: Method, daemon: Arc<Daemon>, owner: String) -> Response<Bytes> {
    if !only_reads(&method) {
        return method_not_allowed();
    }
    let report = health::report(&daemon, &owner).await;
    response(StatusCode::OK, "application/json", report.to_string())
}

/// Answers a request for [`TRY_PATH`]. The trial may take minutes, so its outcome is left to the health.
pub async fn respond_to_try(method: &Method, uri: &Uri, daemon: &Daemon) -> Response<Bytes> {
    if method != Method::POST {
        let refusal =
            response(StatusCode::METHOD_NOT_ALLOWED, TEXT, "this starts a server, so it takes a POST");
        return with(refusal, header::ALLOW, "POST");
    }
    let mut query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    let Some((_, name)) = query.find(|(key, _)| key == "server") else {
        return response(StatusCode::BAD_REQUEST, TEXT, "`server` is required");
    };
    if health::try_server(daemon, name.to_string()).await {
        response(StatusCode::ACCEPTED, "application/json", "null")
    } else {
        response(StatusCode::NOT_FOUND, TEXT, format!("the config has no enabled server `{name}`"))
    }
}

fn only_reads(method: &Method) -> bool {
    matches!(*method, Method::GET | Method::HEAD)
}

fn method_not_allowed() -> Response<Bytes> {
    let refusal = response(StatusCode::METHOD_NOT_ALLOWED, TEXT, "this page only reads");
    with(refusal, header::ALLOW, "GET, HEAD")
}

fn file(name: &str) -> Response<Bytes> {
    let Some((_, contents)) = FILES.iter().find(|(known, _)| *known == name) else {
        return response(StatusCode::NOT_FOUND, TEXT, "no such page");
    };
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    response(StatusCode::OK, kind, *contents)
}

fn response(status: StatusCode, kind: &'static str, body: impl Into<Bytes>) -> Response<Bytes> {
    let mut response = with(Response::new(body.into()), header::CONTENT_TYPE, kind);
    *response.status_mut() = status;
    HEADERS.into_iter().fold(response, |response, (name, value)| with(response, name, value))
}

fn with(mut response: Response<Bytes>, name: HeaderName, value: &'static str) -> Response<Bytes> {
    response.headers_mut().insert(name, HeaderValue::from_static(value));
    response
}
