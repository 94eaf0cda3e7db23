//! The options that hold a secret only for some programs: `mysql -p`, but not `mkdir -p`.

/// Programs that take their secrets in the same way.
pub(super) struct Program {
    pub names: &'static [&'static str],
    /// The options hold secrets only after this word.
    pub subcommand: Option<&'static str>,
    /// Letters of the short options whose value is a secret.
    pub short: &'static str,
    /// Whole words that are followed by a secret.
    pub long: &'static [&'static str],
    /// Letters of options without a value, which may come first in a word such as `-su`.
    pub switches: &'static str,
    /// Whether its options are followed by another command, which has options of its own.
    pub runs_a_command: bool,
}

const fn program(names: &'static [&'static str], short: &'static str) -> Program {
    Program { names, subcommand: None, short, long: &[], switches: "", runs_a_command: false }
}

pub(super) static PROGRAMS: &[Program] = &[
    Program {
        long: &["--user", "--proxy-user"],
        switches: "fgGiIjJklLnNOqRsSvZ46#",
        ..program(&["curl"], "uUb")
    },
    Program { switches: "ABCfNstv", ..program(MYSQL, "p") },
    Program { switches: "ev", runs_a_command: true, ..program(&["sshpass"], "p") },
    Program { long: &["AUTH", "auth"], ..program(&["redis-cli", "redis-benchmark", "valkey-cli"], "a") },
    program(&["mongo", "mongosh", "mongodump", "mongorestore", "mongoexport", "mongoimport", "cqlsh"], "p"),
    Program { subcommand: Some("login"), ..program(WITH_A_LOGIN, "p") },
    program(&["sqlcmd", "bcp", "ipmitool", "mosquitto_pub", "mosquitto_sub"], "P"),
    Program { switches: "jloqrt", ..program(&["zip", "unzip"], "P") },
    program(&["7z", "7za", "7zz", "rar", "unrar"], "p"),
    Program { switches: "xLZ", ..program(LDAP, "w") },
    Program { long: &["--user"], ..program(&["smbclient", "rpcclient"], "U") },
    program(&["lftp"], "u"),
    program(&["http", "https", "xh"], "a"),
    program(&["ssh-keygen"], "NP"),
    Program { long: &["-k", "-K"], ..program(&["openssl"], "") },
    Program { long: &["aws_secret_access_key", "aws_session_token"], ..program(&["aws"], "") },
];

const MYSQL: &[&str] = &[
    "mysql",
    "mysqladmin",
    "mysqlbinlog",
    "mysqlcheck",
    "mysqldump",
    "mysqlimport",
    "mysqlpump",
    "mysqlsh",
    "mysqlshow",
    "mariadb",
    "mariadb-admin",
    "mariadb-dump",
];
const WITH_A_LOGIN: &[&str] =
    &["docker", "podman", "nerdctl", "buildah", "skopeo", "helm", "oras", "az", "oc", "cf"];
const LDAP: &[&str] = &["ldapsearch", "ldapadd", "ldapmodify", "ldapdelete", "ldappasswd", "ldapwhoami"];

impl Program {
    /// The program that `word` names, with or without a path.
    pub fn named(word: &str) -> Option<&'static Self> {
        let file = word.rsplit(['/', '\\', '=', ':']).next()?;
        let name = file.strip_suffix(".exe").unwrap_or(file);
        PROGRAMS.iter().find(|program| program.names.contains(&name))
    }

    /// Where the secret starts, if `word` is an option that has one. At its end, if that is the next word.
    pub fn secret_start(&self, word: &str) -> Option<usize> {
        match word.split_once('=') {
            Some((option, _)) if self.long.contains(&option) => return Some(option.len() + 1),
            None if self.long.contains(&word) => return Some(word.len()),
            _ => {}
        }
        let letters = word.strip_prefix('-')?.trim_start_matches(|letter| self.switches.contains(letter));
        let value = letters.strip_prefix(|letter| self.short.contains(letter))?;
        Some(word.len() - value.len())
    }
}
