//! Why the page does not get what it asked for.

use foldout_cache::StoreError;
use http::StatusCode;

/// An error response: its status and text.
pub struct ApiError(pub StatusCode, pub String);

impl ApiError {
    pub fn bad_request(text: impl ToString) -> Self {
        Self(StatusCode::BAD_REQUEST, text.to_string())
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        Self(StatusCode::SERVICE_UNAVAILABLE, error.to_string())
    }
}

impl From<foldout_stages::Error> for ApiError {
    fn from(error: foldout_stages::Error) -> Self {
        let status = match error {
            foldout_stages::Error::UnknownResult(_) => StatusCode::NOT_FOUND,
            foldout_stages::Error::BadQuery(_) => StatusCode::BAD_REQUEST,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self(status, error.to_string())
    }
}
