//! Finds the secrets among the words of a command.

use super::is_secret_name;
use super::programs::Program;

/// What follows these is a name, even if a program has the same: `sudo -u mysql mkdir -p x`.
const NAMING_OPTIONS: [&str; 7] = ["-u", "--user", "--name", "--hostname", "--network", "--link", "-w"];
/// The options of `sshpass` that have a value, which is not yet its command.
const OPTIONS_WITH_A_VALUE: [&str; 3] = ["-f", "-d", "-P"];

/// Reads a command a word at a time. A later program takes over, as in `docker exec db mysql -pX`.
#[derive(Default)]
pub(super) struct Command {
    program: Option<&'static Program>,
    awaited_subcommand: Option<&'static str>,
    previous: String,
    awaits_secret: bool,
}

impl Command {
    /// A command that has begun with the words of `start`.
    pub fn after(start: &str) -> Self {
        let mut command = Self::default();
        for word in start.split_whitespace() {
            command.read(word);
        }
        command
    }

    /// Takes the next word, and says where in it a secret starts.
    pub fn read(&mut self, word: &str) -> Option<usize> {
        let previous = std::mem::replace(&mut self.previous, word.to_owned());
        if std::mem::take(&mut self.awaits_secret) && self.is_value(&previous, word) {
            return Some(0);
        }
        let program = self.program.filter(|_| self.awaited_subcommand.is_none());
        let start = program.and_then(|program| program.secret_start(word));
        if start == Some(word.len()) || (start.is_none() && is_secret_option(word)) {
            self.awaits_secret = !word.ends_with('=');
            return None;
        }
        if start.is_none() && !word.starts_with('-') {
            self.read_operand(&previous, word);
        }
        start
    }

    fn read_operand(&mut self, previous: &str, word: &str) {
        if let Some(program) = Program::named(word).filter(|_| !NAMING_OPTIONS.contains(&previous)) {
            self.program = Some(program);
            self.awaited_subcommand = program.subcommand;
        } else if self.awaited_subcommand == Some(word) {
            self.awaited_subcommand = None;
        } else if self.runs_a_command() && !OPTIONS_WITH_A_VALUE.contains(&previous) {
            self.program = None;
        }
    }

    fn runs_a_command(&self) -> bool {
        self.program.is_some_and(|program| program.runs_a_command)
    }

    /// A bare `-p` may ask for the password instead, or be Docker's after a volume called `mysql`.
    fn is_value(&self, option: &str, word: &str) -> bool {
        let may_be_bare = option == "-p" && !self.runs_a_command();
        !(may_be_bare && (word.starts_with('-') || is_port_mapping(word)))
    }
}

/// Such as `--password` or `-storepass`, in any program.
fn is_secret_option(word: &str) -> bool {
    let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'));
    word.starts_with('-') && is_plain && is_secret_name(word)
}

fn is_port_mapping(word: &str) -> bool {
    word.contains(':') && word.chars().all(|c| c.is_ascii_digit() || matches!(c, ':' | '.'))
}
