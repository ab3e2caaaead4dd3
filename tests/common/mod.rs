//! Helpers for the tests that run the `ludolog` program or compare with golden files.

#![allow(dead_code, reason = "each test uses its own part of this module")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// What a finished program left behind.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Standard output, after asserting that the program succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }

    /// Standard error, after asserting the exit code.
    #[track_caller]
    pub fn fails(self, code: i32) -> String {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self.stderr
    }
}

/// Runs any command with `input` on standard input.
#[track_caller]
pub fn run(command: &mut Command, input: &str) -> Run {
    let spawned =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let mut stdin = child.stdin.take().expect("piped");
    let output = std::thread::scope(|scope| {
        // The program may rightly stop before it has read everything.
        scope.spawn(move || stdin.write_all(input.as_bytes()).ok());
        child.wait_with_output().expect("the program ends")
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Run { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// The `ludolog` program, ready for arguments.
#[cfg(feature = "cli")]
pub fn program() -> Command {
    Command::new(env!("CARGO_BIN_EXE_ludolog"))
}

/// Runs `ludolog` with these arguments and no input.
#[cfg(feature = "cli")]
#[track_caller]
pub fn ludolog(args: &[&str]) -> Run {
    run(program().args(args), "")
}

/// Runs a shell command in a folder, with `ludolog` on the path and both streams in `stdout`.
#[cfg(all(unix, feature = "cli"))]
#[track_caller]
pub fn shell(folder: &str, script: &str) -> Run {
    let binaries = Path::new(env!("CARGO_BIN_EXE_ludolog")).parent().expect("in a folder");
    let path = format!("{}:{}", binaries.display(), std::env::var("PATH").unwrap_or_default());
    let script = format!("exec 2>&1; {script}");
    run(Command::new("sh").args(["-c", &script]).current_dir(folder).env("PATH", path), "")
}

/// A path inside the repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path inside `../shared`, which must exist.
#[track_caller]
pub fn shared(path: &str) -> String {
    let path = repo("../shared").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path.display().to_string()
}

/// Compares `actual` with a golden file, or rewrites the file when `BLESS` is set.
#[track_caller]
pub fn golden(path: &Path, actual: &str) {
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(path, actual).expect("the golden file is writable");
    }
    let expected = std::fs::read_to_string(path).unwrap_or_default();
    assert!(expected == actual, "{} differs; with BLESS=1 it becomes:\n{actual}", path.display());
}

/// A scratch folder that is removed when dropped.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }

    /// The path of `name` inside the folder.
    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// Writes a file, with any folders above it, and returns its path.
    pub fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().expect("inside the folder")).expect("writable");
        std::fs::write(path, content).expect("writable");
        self.path(name)
    }
}
