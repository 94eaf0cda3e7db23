//! One test's own home, files and processes.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Client, Daemon};

/// The root of the repository.
pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("a workspace member").to_owned()
}

/// What a finished command left.
#[derive(Debug)]
pub struct Output {
    /// Whether it exited with 0.
    pub success: bool,
    /// Its stdout.
    pub stdout: String,
    /// Its stderr.
    pub stderr: String,
}

impl Output {
    /// The stdout of a command that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert!(self.success, "the command failed: {self:#?}");
        self.stdout
    }

    /// The stderr of a command that must have failed.
    #[track_caller]
    pub fn err(self) -> String {
        assert!(!self.success, "the command succeeded: {self:#?}");
        self.stderr
    }
}

/// A temporary `HOME` and `FOLDOUT_HOME`, with none of the user's environment but `PATH`.
pub struct Sandbox {
    binary: PathBuf,
    root: TempDir,
    variables: Vec<(String, String)>,
}

impl Sandbox {
    /// Prefer [`sandbox!`](crate::sandbox!).
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        let root = TempDir::new().expect("a temporary directory");
        let sandbox = Self { binary: binary.into(), root, variables: Vec::new() };
        for directory in [sandbox.home(), sandbox.files()] {
            fs::create_dir(directory).expect("a new directory");
        }
        sandbox
    }

    /// The `foldout` binary.
    pub fn binary(&self) -> &Path {
        &self.binary
    }

    /// `HOME`.
    pub fn root(&self) -> &Path {
        self.root.path()
    }

    /// `FOLDOUT_HOME`.
    pub fn home(&self) -> PathBuf {
        self.root().join("home")
    }

    /// The directory that commands run in, and that the fake server serves.
    pub fn files(&self) -> PathBuf {
        self.root().join("files")
    }

    /// Sets a variable for every process that is started from now on.
    pub fn set_env(&mut self, name: &str, value: &str) {
        self.variables.push((name.to_owned(), value.to_owned()));
    }

    /// Writes a file into [`files`](Self::files), and gives its path.
    pub fn put(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.files().join(name);
        fs::write(&path, contents).expect("a writable sandbox");
        path
    }

    /// Replaces the config with this YAML text or JSON value.
    pub fn configure(&self, config: impl ToString) {
        let draft = self.root().join("config.draft");
        fs::write(&draft, config.to_string()).expect("a writable sandbox");
        fs::rename(draft, self.home().join("config.yaml")).expect("a writable sandbox");
    }

    /// Any program, in this sandbox's environment.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.files());
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.root()).env("FOLDOUT_HOME", self.home()).envs(self.variables.clone());
        command
    }

    /// `foldout` with these arguments, not yet started.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(&self.binary);
        command.args(args);
        command
    }

    /// Runs `foldout` to its end.
    pub fn run(&self, args: &[&str]) -> Output {
        self.run_with_input(args, "")
    }

    /// Runs `foldout` to its end, with `input` on stdin.
    pub fn run_with_input(&self, args: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut command = self.command(args);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().expect("foldout starts");
        let (mut stdin, input) = (child.stdin.take().expect("piped"), input.as_ref().to_vec());
        std::thread::spawn(move || stdin.write_all(&input));
        let output = child.wait_with_output().expect("foldout ends");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Output {
            success: output.status.success(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// The command line of `tests/servers/fake.py`, which lists its tools and flags.
    pub fn fake_server(&self, flags: &[&str]) -> Vec<String> {
        let script = repository().join("tests/servers/fake.py").display().to_string();
        let start = ["python3".to_owned(), "-B".to_owned(), script, self.files().display().to_string()];
        start.into_iter().chain(flags.iter().map(|&flag| flag.to_owned())).collect()
    }

    /// The fake server as an entry for `servers` in the config.
    pub fn fake_server_entry(&self, flags: &[&str]) -> Value {
        let line = self.fake_server(flags);
        json!({"command": line[0], "args": line[1..]})
    }

    /// A client of `foldout wrap FLAGS -- <the fake server>`, past its handshake.
    pub fn wrap(&self, flags: &[&str]) -> Client {
        let mut client = self.start_wrap(flags, &self.fake_server(&[]));
        client.initialize();
        client
    }

    /// A client of `foldout wrap FLAGS -- SERVER`, which has sent nothing yet.
    pub fn start_wrap(&self, flags: &[&str], server: &[String]) -> Client {
        let mut command = self.command(&["wrap"]);
        command.args(flags).arg("--").args(server);
        self.client(command)
    }

    /// A client of any stdio server, which has sent nothing yet.
    pub fn client(&self, mut command: Command) -> Client {
        Client::start(command.stderr(self.log_file()))
    }

    /// Starts `foldout serve` on a port that the system chooses.
    pub fn serve(&self) -> Daemon {
        Daemon::start(self, self.command(&["serve", "--listen", "127.0.0.1:0"]))
    }

    /// All that clients' servers and daemons have written to stderr.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.root().join("stderr.log")).unwrap_or_default()).into_owned()
    }

    /// The file behind [`log`](Self::log), to give to a process as its stderr.
    pub fn log_file(&self) -> File {
        File::options().create(true).append(true).open(self.root().join("stderr.log")).expect("a log file")
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log();
            eprintln!("--- stderr ---\n{}", &log[log.floor_char_boundary(log.len().saturating_sub(8000))..]);
        }
    }
}
