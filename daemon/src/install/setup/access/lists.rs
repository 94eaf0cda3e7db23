//! Lists of tools' full names.

use serde_json::{Value, json};

use super::super::document::Addition;
use super::super::wildcard;
use super::{Finding, READER, Subject, strings};
use crate::clients::NameLists;

pub fn examine(settings: &Value, lists: &NameLists, subject: &Subject) -> Finding {
    let naming = &lists.naming;
    let reader = naming.full_name(subject.name, READER);
    let names = |list: &str| strings(list.split('.').fold(settings, |value, key| &value[key]));
    // A server's name alone stands for all of its tools.
    let covers = |name: &str| {
        wildcard::matches(name, &reader) || format!("{name}{}{READER}", naming.separator) == reader
    };
    if names(lists.denied).any(covers) {
        return Finding::Denied;
    }
    if names(lists.asked).any(covers) {
        return Finding::Settled;
    }
    let mut additions = Vec::new();
    for list in lists.allowed {
        if names(list).any(|name| subject.owns(name, naming)) && !names(list).any(covers) {
            additions.push(Addition::item(&Vec::from_iter(list.split('.')), json!(reader)));
        }
    }
    Finding::Needs(additions)
}
