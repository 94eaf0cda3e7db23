//! What the header of a file in a diff says.

use foldout_base::lines::head_lines;

use super::marks::{Mark, marks};
use crate::budget::Budget;
use crate::text::excerpt::excerpt;

const HEADER_BYTES: usize = 2_000;
const PATH_BYTES: usize = 200;

pub struct FileHeader {
    pub path: String,
    /// What became of the file, if more than an edit.
    pub status: String,
}

impl FileHeader {
    /// The header that `text` starts with.
    pub fn read(text: &str) -> Self {
        let start = head_lines(text, HEADER_BYTES);
        let mut header = Vec::new();
        let mut first_hunk = String::new();
        for line in marks(start, 0..start.len(), &Budget::unlimited()).filter(|line| !line.line.is_blank()) {
            match line.mark {
                Mark::Hunk => first_hunk = line.text.into_owned(),
                Mark::File if !header.is_empty() => {}
                _ => {
                    header.push(line.text);
                    continue;
                }
            }
            break;
        }
        let field = |name: &str| header.iter().find_map(|line| line.strip_prefix(name));
        let side = |name: &str, prefix: &str| {
            let path = field(name)?.split('\t').next()?.trim_matches('"');
            // The git server writes `None` for a side that is absent.
            (!matches!(path, "/dev/null" | "None")).then(|| path.strip_prefix(prefix).unwrap_or(path))
        };
        let old = side("--- ", "a/");
        let new = side("+++ ", "b/");
        let named = || {
            let names = field("diff ").or_else(|| field("Binary files ")?.strip_suffix(" differ"))?;
            let (_, path) =
                names.rsplit_once(" b/").or(names.rsplit_once(" \"b/")).or(names.rsplit_once(' '))?;
            Some(path.trim_end_matches('"'))
        };
        // git says so of a file that comes or goes. Without that, a side with no lines is one that is absent.
        let is_absent = |side: Option<&str>, span: &str| {
            first_hunk.contains(span) && (side.is_none() || field("diff --git ").is_none())
        };
        let is_new = field("new file").is_some() || is_absent(old, "@@ -0,0 ");
        let is_deleted = field("deleted file").is_some() || is_absent(new, " +0,0 @@");
        let path = field("rename to ")
            .or(new)
            .or(old)
            .or_else(named)
            .or(field("Index: "))
            .or(header.first().map(|line| &**line))
            .unwrap_or_default();

        let status = match field("rename from ") {
            Some(from) => format!("renamed from {from}"),
            None if is_new => "new".to_owned(),
            None if is_deleted => "deleted".to_owned(),
            None if field("Binary files").or(field("GIT binary")).is_some() => "binary".to_owned(),
            None => field("new mode ").map(|mode| format!("mode {mode}")).unwrap_or_default(),
        };
        Self { path: excerpt(path, PATH_BYTES), status }
    }
}
