//! JSON as text: where its values lie, and what its strings say. Nothing is built, so big integers, key
//! order and odd escapes survive, and no depth of nesting is too much.
//!
//! Each reader takes a [`Dialect`]: [`Standard`] for messages and stored records, [`Lenient`] for whatever
//! a tool printed.
//!
//! | To | Use |
//! |---|---|
//! | Find where something ends | [`value_end`], [`string_end`], [`skip_blank`] |
//! | Walk an object or array | [`Entries`] |
//! | Read a string | [`unquote`], or for its content alone [`unescape`] and [`push_unescaped`] |
//! | Decode the escapes in any stretch of JSON | [`unescape_where`], or one alone with [`leading_escape`] |
//! | Write | [`quote`], [`push_quoted`], [`array()`] |
//!
//! ```
//! use foldout_base::json::{Entries, Lenient, Stop, unquote};
//!
//! let text = r"{'name': 'caf\xe9', /* cut off: */ 'tags': [1, 2";
//! let mut entries = Entries::<Lenient>::new(text.as_bytes(), 0);
//! let values: Vec<&str> = entries.by_ref().map(|entry| &text[entry.value]).collect();
//! assert_eq!(unquote::<Lenient>(values[0]), "café");
//! assert_eq!(values[1], "[1, 2");
//! assert_eq!(entries.stop, Some(Stop::Cut));
//! ```

mod dialect;
mod entries;
mod scan;
mod unescape;
mod write;

pub use dialect::{Dialect, Lenient, Standard};
pub use entries::{Entries, Entry, Stop};
pub use scan::{skip_blank, string_end, value_end};
pub use unescape::{leading_escape, push_unescaped, unescape, unescape_where, unquote};
pub use write::{array, push_quoted, quote};
