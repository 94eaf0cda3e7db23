//! What can go wrong with SQLite, sorted by what is to be done about it.

use rusqlite::ErrorCode;

use crate::backend::Fault;

pub(super) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub(super) enum Error {
    /// The file is to be set aside.
    Damaged(String),
    Other(Fault),
}

impl Error {
    pub fn refused(reason: impl Into<String>) -> Self {
        Self::Other(Fault::Refused(reason.into()))
    }

    pub fn into_fault(self) -> Fault {
        match self {
            Self::Damaged(reason) => Fault::Unreachable(format!("it is damaged ({reason})")),
            Self::Other(fault) => fault,
        }
    }
}

pub(super) const FULL: &str = "the disk is full";
pub(super) const LOCKED: &str = "another process has kept it locked";

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::Error::{FromSqlConversionFailure, InvalidColumnType, Utf8Error};
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Damaged(error.to_string()),
            Some(ErrorCode::DatabaseBusy) => Self::refused(LOCKED),
            Some(ErrorCode::DiskFull) => Self::refused(FULL),
            Some(ErrorCode::ReadOnly) => Self::refused("it is read-only"),
            Some(ErrorCode::SystemIoFailure) => Self::refused("disk I/O failed; the disk may be full"),
            None if matches!(error, FromSqlConversionFailure(..) | InvalidColumnType(..) | Utf8Error(..)) => {
                Self::Damaged(error.to_string())
            }
            _ => Self::refused(error.to_string()),
        }
    }
}

impl From<rusqlite::types::FromSqlError> for Error {
    fn from(error: rusqlite::types::FromSqlError) -> Self {
        Self::Damaged(error.to_string())
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::refused(error.to_string())
    }
}
