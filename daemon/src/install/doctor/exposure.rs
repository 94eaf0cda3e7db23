//! Finds secrets that other users of the machine can read.

use std::path::Path;

use foldout_base::lines::without_bom;
use foldout_base::mask::Mask;
use serde_json::{Value, json};

use super::finding::{Fault, Finding};
use crate::platform;

/// The fault of a config file that has secrets written out, and that is not its owner's alone.
pub fn readable_config(file: &Path) -> Option<Finding> {
    if !platform::is_readable_by_others(file) {
        return None;
    }
    let text = std::fs::read_to_string(file).ok()?;
    let config: Value = serde_saphyr::from_str(without_bom(&text)).ok()?;
    let keys = secret_keys(&config, &[]);
    if keys.is_empty() {
        return None;
    }
    let file = file.display();
    let what = format!("other users can read {file}, which has secrets: {}", keys.join(", "));
    let fix = format!("run `chmod 600 {file}`, or write `${{VARIABLE}}` in place of each");
    Some(Finding::faulty("secrets", Fault::new(what, fix)))
}

/// The dotted paths of the secrets in `value`, which is at `path`.
fn secret_keys(value: &Value, path: &[&str]) -> Vec<String> {
    match value {
        Value::Object(map) => {
            map.iter().flat_map(|(key, value)| secret_keys(value, &[path, &[key]].concat())).collect()
        }
        _ if is_secret(value, path) => vec![path.join(".")],
        _ => Vec::new(),
    }
}

fn is_secret(value: &Value, path: &[&str]) -> bool {
    let is_written_out =
        |value: &Value| value.as_str().is_some_and(|text| !text.is_empty() && !text.contains("${"));
    let Some(key) = path.last() else { return false };
    if let Value::Array(words) = value {
        let masked = masked(&Mask::new([]), value);
        return words.iter().enumerate().any(|(index, word)| is_written_out(word) && masked[index] != *word);
    }
    let mask = Mask::new([(*key, value.as_str().unwrap_or_default())]);
    let setting = json!({*key: value});
    is_written_out(value) && (path[0] == "tokens" || masked(&mask, &setting) != setting)
}

fn masked(mask: &Mask, value: &Value) -> Value {
    serde_json::from_str(&mask.json(&value.to_string())).unwrap_or_default()
}
