//! A temporary folder in which to run the executables.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub struct Workspace(tempfile::TempDir);

impl Workspace {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    /// The names in the folder, hidden ones too, in order.
    pub fn listing(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// One of our executables with its arguments, which are split at blanks.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(Path::new(env!("CARGO_BIN_EXE_cnveyor")).with_file_name(words.next().unwrap()));
        command.args(words).current_dir(self.0.path());
        command
    }

    /// Runs a command that must succeed.
    pub fn output(&self, line: &str) -> Output {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        output
    }

    /// Runs a command that must succeed, and returns its log.
    pub fn run(&self, line: &str) -> String {
        String::from_utf8(self.output(line).stderr).unwrap()
    }

    /// Runs a command that must exit with 1, say each of `phrases`, and leave no file behind.
    pub fn refuses(&self, line: &str, phrases: &[&str]) {
        let before = self.listing();
        let output = self.command(line).output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{line}: {log}");
        assert!(phrases.iter().all(|phrase| log.contains(phrase)) && !log.contains("a bug"), "{line}: {log}");
        assert_eq!(self.listing(), before, "{line}");
    }
}
