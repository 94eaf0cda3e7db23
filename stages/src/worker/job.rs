//! What passes between foldout and a worker: postcard, each message after its length.

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::time::Duration;

use foldout_detectors::{Fallback, Format, Limits, Section, split};
use serde::{Deserialize, Serialize};

use crate::jq;

#[derive(Serialize, Deserialize)]
pub(super) struct Job<'a> {
    #[serde(borrow)]
    pub task: Task<'a>,
    pub time: Duration,
    pub max_bytes: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Task<'a> {
    Split {
        #[serde(borrow)]
        text: Cow<'a, str>,
        format: Format,
        limits: Limits,
    },
    Jq {
        program: Cow<'a, str>,
        #[serde(borrow)]
        input: jq::Input<'a>,
    },
}

#[derive(Serialize, Deserialize)]
pub(super) enum Outcome {
    Split(Result<Vec<Section>, Fallback>),
    Jq(Result<jq::Output, String>),
}

impl<'a> Job<'a> {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).unwrap_or_default()
    }

    pub fn decode(bytes: &'a [u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

impl Task<'_> {
    pub fn run(self) -> Outcome {
        match self {
            Self::Split { text, format, limits } => {
                Outcome::Split(split(&text, &Section::new(0..text.len(), format), &limits))
            }
            Self::Jq { program, input } => Outcome::Jq(jq::run(&program, &input)),
        }
    }
}

impl Outcome {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(self).unwrap_or_default()
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

pub(super) fn send(pipe: &mut impl Write, message: &[u8]) -> io::Result<()> {
    pipe.write_all(&(message.len() as u64).to_le_bytes())?;
    pipe.write_all(message)?;
    pipe.flush()
}

pub(super) fn receive(pipe: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut length = [0; 8];
    pipe.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let mut message = Vec::with_capacity(length.min(1 << 28) as usize);
    if pipe.take(length).read_to_end(&mut message)? as u64 == length {
        Ok(message)
    } else {
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}
