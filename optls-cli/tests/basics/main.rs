//! `optls cert`, `optls key`, `optls speed`, and what all commands have in common.

mod authorities;
mod cert;
mod hybrid;
mod inputs;
mod key;
mod mike;
mod record;
mod renewal;
mod report;
mod speed;
mod ticket_keys;
mod usage;
mod writing;

use std::fs;
use std::process::Command;

/// An empty folder to run `optls` in.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_optls"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0);
        command
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Checks that a command ends with `status`, prints no result, and names `cause`.
    #[track_caller]
    fn refuses(&self, arguments: &str, status: i32, cause: &str) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "{arguments}: {message}");
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
        assert!(output.stdout.is_empty(), "{arguments}: {output:?}");
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }
}
