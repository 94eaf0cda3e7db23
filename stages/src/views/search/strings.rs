//! What an entry of YAML or TOML has besides its long string, which is searched decoded.

use std::ops::Range;

use foldout_base::lines::lines;

const QUOTES: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];

/// The comments and key before the string in `text[entry]`, and any comment after it.
pub(super) fn margins(text: &str, entry: Range<usize>) -> [Range<usize>; 2] {
    let nothing = entry.end..entry.end;
    let opening =
        lines(text, entry.clone()).find(|line| !line.is_blank() && !line.trimmed().starts_with('#'));
    let Some(opening) = opening else { return [entry.start..entry.start, nothing] };
    let start = opening.start + value_start(opening.text);
    let value = &text[start..entry.end];
    let Some(quote) = QUOTES.into_iter().find(|quote| value.starts_with(quote)) else {
        return [entry.start..opening.end, nothing];
    };
    let closing = value.rfind(quote).map_or(entry.end, |at| start + at + quote.len());
    [entry.start..start, closing..entry.end]
}

/// Where the first quote or block indicator after the key stands. A quoted key is passed over.
fn value_start(line: &str) -> usize {
    let indent = line.len() - line.trim_start().len();
    let after_key = ["\"", "'"].into_iter().find_map(|quote| {
        let (_, rest) = line[indent..].strip_prefix(quote)?.split_once(quote)?;
        rest.trim_start().starts_with([':', '=']).then_some(line.len() - rest.len())
    });
    let from = after_key.unwrap_or(indent);
    line[from..].find(['"', '\'', '|', '>']).map_or(line.len(), |at| from + at)
}
