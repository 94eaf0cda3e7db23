//! Fills in the files of `deploy/`. They work as they are, so their placeholders are real values.

use anyhow::ensure;

/// `template` with each placeholder, which must be in it, replaced by its value.
pub fn fill(template: &str, values: &[(&str, String)]) -> anyhow::Result<String> {
    let mut text = template.to_owned();
    for (placeholder, value) in values {
        ensure!(text.contains(placeholder), "the service's template lacks `{placeholder}`");
        text = text.replacen(placeholder, value, 1);
    }
    Ok(text)
}
