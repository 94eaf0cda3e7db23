//! Fenced code blocks.

const MIN_FENCE: usize = 3;
/// A longer row of tildes underlines a heading.
const MAX_BARE_TILDES: usize = 4;

/// Follows Markdown's code fences, a line at a time.
#[derive(Default)]
pub struct Fences {
    /// The mark and the length of the fence that is open.
    open: Option<(u8, usize)>,
}

impl Fences {
    /// Whether `line` is a fence or lies between two.
    pub fn covers(&mut self, line: &str) -> bool {
        let line = line.trim_ascii_start();
        let Some(mark @ (b'`' | b'~')) = line.bytes().next() else { return self.is_open() };
        let length = line.bytes().take_while(|&byte| byte == mark).count();
        let info = line[length..].trim_ascii();
        match self.open {
            Some((open, least)) if open == mark && length >= least && info.is_empty() => self.open = None,
            Some(_) => {}
            None if length < MIN_FENCE
                || info.contains('`')
                || (mark == b'~' && length > MAX_BARE_TILDES && info.is_empty()) =>
            {
                return false;
            }
            None => self.open = Some((mark, length)),
        }
        true
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }
}
