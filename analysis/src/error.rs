//! The crate's error, and suggestions for mistyped names.

use foldout_base::suggest::closest_first;

use crate::wording::{list, short};

/// Why an analysis could not be done. Its text is meant for the agent or user.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! error {
    ($($text:tt)*) => { $crate::error::Error(format!($($text)*)) };
}
pub(crate) use error;

impl From<foldout_cache::StoreError> for Error {
    fn from(cause: foldout_cache::StoreError) -> Self {
        error!("the store failed: {cause}")
    }
}

impl From<foldout_stages::Error> for Error {
    fn from(cause: foldout_stages::Error) -> Self {
        Self(cause.to_string())
    }
}

/// Says that there is no `what` called `name`, and lists the nearest that there are.
pub(crate) fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    const SHOWN: usize = 12;
    let known = closest_first(name, known, |other| other);
    let name = short(name);
    if known.is_empty() {
        return error!("there is no {what} `{name}`, nor any other");
    }
    let known = list(known.into_iter().map(short), SHOWN);
    error!("there is no {what} `{name}`; there are: {known}")
}
