//! Getting, setting and deleting by key and by path. A slice is the key `{start, end}`.

use std::mem;
use std::ops::Range;
use std::rc::Rc;

use super::{Error, Object, Outcome, Value};

/// jq's own limit on an index that is assigned to.
const MAX_INDEX: usize = i32::MAX as usize >> 2;

impl Value {
    /// `.[key]`
    pub fn get(&self, key: &Self) -> Outcome {
        Ok(match (self, key) {
            (Self::Object(members), Self::String(key)) => {
                members.get(key.as_str()).cloned().unwrap_or_default()
            }
            (Self::Array(items), Self::Number(_)) => {
                position(key, items.len()).and_then(|at| items.get(at)).cloned().unwrap_or_default()
            }
            (Self::Array(items), Self::Object(slice)) => {
                items[span(slice, items.len())?].iter().cloned().collect()
            }
            (Self::String(text), Self::Object(slice)) => {
                let span = span(slice, text.chars().count())?;
                text.chars().skip(span.start).take(span.len()).collect::<String>().into()
            }
            (Self::Array(_), Self::Array(wanted)) if wanted.is_empty() => key.clone(),
            (Self::Array(items), Self::Array(wanted)) => {
                let windows = items.windows(wanted.len()).enumerate();
                windows.filter(|(_, window)| *window == **wanted).map(|(at, _)| at.into()).collect()
            }
            (Self::Null, Self::String(_) | Self::Number(_) | Self::Object(_)) => Self::Null,
            _ => return Err(self.cannot_index(key)),
        })
    }

    pub fn get_path(&self, path: &[Self]) -> Outcome {
        path.iter().try_fold(self.clone(), |value, key| value.get(key))
    }

    /// Replaces what is at `path` by `change` of it, in place, and makes whatever is missing on the way.
    pub fn change_path<E: From<Error>>(
        &mut self,
        path: &[Self],
        change: impl FnOnce(Self) -> Result<Self, E>,
    ) -> Result<(), E> {
        let Some((key, rest)) = path.split_first() else {
            *self = change(mem::take(self))?;
            return Ok(());
        };
        match (&*self, key) {
            (Self::Null, Self::String(_)) => *self = Object::default().into(),
            (Self::Null, Self::Number(_) | Self::Object(_)) => *self = Self::from_iter([]),
            _ => {}
        }
        match (&mut *self, key) {
            (Self::Object(members), Self::String(key)) => {
                Rc::make_mut(members).entry(key.as_str().into()).or_default().change_path(rest, change)
            }
            (Self::Array(items), Self::Number(_)) => {
                slot(Rc::make_mut(items), key)?.change_path(rest, change)
            }
            (Self::Array(items), Self::Object(slice)) => {
                let span = span(slice, items.len())?;
                let mut part: Self = items[span.clone()].iter().cloned().collect();
                part.change_path(rest, change)?;
                let problem = || Error::str("A slice of an array can only be assigned another array");
                Rc::make_mut(items).splice(span, part.as_array().ok_or_else(problem)?.iter().cloned());
                Ok(())
            }
            (Self::String(_), Self::Object(_)) => Err(Error::str("Cannot update string slices").into()),
            _ => Err(self.cannot_index(key).into()),
        }
    }

    /// Deletes all of `paths` at once, so that no deletion moves what another one names.
    pub fn delete_paths(&mut self, mut paths: Vec<&[Self]>) -> Outcome<()> {
        paths.sort_unstable();
        if paths.first().is_some_and(|path| path.is_empty()) {
            *self = Self::Null;
            return Ok(());
        }
        let mut keys = Vec::new();
        for group in paths.chunk_by(|left, right| left[0] == right[0]) {
            let (key, rest) = group[0].split_at(1);
            if rest.is_empty() {
                keys.extend(key);
            } else if self.get_path(key)? != Self::Null {
                let inner = group.iter().map(|path| &path[1..]).collect();
                self.change_path(key, |mut child| child.delete_paths(inner).map(|()| child))?;
            }
        }
        self.delete_keys(&keys)
    }

    fn delete_keys(&mut self, keys: &[&Self]) -> Outcome<()> {
        match self {
            _ if keys.is_empty() => {}
            Self::Null => {}
            Self::Object(members) => {
                let problem =
                    |key: &Self| Error::str(format!("Cannot delete {} field of object", key.type_name()));
                let names = keys.iter().map(|key| key.as_str().ok_or_else(|| problem(key)));
                let names = names.collect::<Outcome<foldhash::HashSet<_>>>()?;
                Rc::make_mut(members).retain(|name, _| !names.contains(&**name));
            }
            Self::Array(items) => {
                let mut kept = kept_items(keys, items.len())?.into_iter();
                Rc::make_mut(items).retain(|_| kept.next().unwrap_or(true));
            }
            _ => return Err(Error::str(format!("Cannot delete fields from {}", self.type_name()))),
        }
        Ok(())
    }

    fn cannot_index(&self, key: &Self) -> Error {
        Error::str(format!("Cannot index {} with {}", self.type_name(), key.described()))
    }
}

/// For each of `length` items, whether none of `keys` names it.
fn kept_items(keys: &[&Value], length: usize) -> Outcome<Vec<bool>> {
    let mut kept = vec![true; length];
    for key in keys {
        let span = match key {
            Value::Number(_) => position(key, length).filter(|&at| at < length).map_or(0..0, |at| at..at + 1),
            Value::Object(slice) => span(slice, length)?,
            _ => return Err(Error::str(format!("Cannot delete {} element of array", key.type_name()))),
        };
        kept[span].fill(false);
    }
    Ok(kept)
}

/// A negative index counts from the end. `None` for one before the start, and for NaN.
fn position(index: &Value, length: usize) -> Option<usize> {
    let index = index.as_f64().filter(|index| !index.is_nan())? as isize;
    if index < 0 { length.checked_add_signed(index) } else { Some(index.unsigned_abs()) }
}

fn slot<'a>(items: &'a mut Vec<Value>, index: &Value) -> Outcome<&'a mut Value> {
    let at = position(index, items.len()).ok_or_else(|| Error::str("Out of bounds negative array index"))?;
    if at > MAX_INDEX {
        return Err(Error::str("Array index too large"));
    }
    if at >= items.len() {
        items.resize(at + 1, Value::Null);
    }
    Ok(&mut items[at])
}

/// What a slice covers of `length` items. A fraction widens it.
fn span(slice: &Object, length: usize) -> Outcome<Range<usize>> {
    let length = length as f64;
    let bound = |name: &str, default: f64| {
        let bound = slice
            .get(name)
            .and_then(|bound| if *bound == Value::Null { Some(default) } else { bound.as_f64() });
        Ok(match bound.ok_or_else(|| Error::str("Array/string slice indices must be integers"))? {
            bound if bound.is_nan() => default,
            bound if bound < 0.0 => (bound + length).max(0.0),
            bound => bound.min(length),
        })
    };
    let start = bound("start", 0.0)?.floor();
    let end = bound("end", length)?.ceil().max(start);
    Ok(start as usize..end as usize)
}
