//! Runs the programs of an outside row.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use bench_results::{Commands, Placement};
use netsetup::{Side, Testbed};
use tempfile::TempDir;

use super::process::Process;
use crate::{Error, cores, words};

/// What a client finds on its standard input.
const REQUEST: &[u8] = b"GET / HTTP/1.1\r\nHost: server.test\r\n\r\n";
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// An outside client and server that have been set up.
pub(super) struct Programs {
    commands: Commands,
    folder: TempDir,
}

/// An outside server that listens in a testbed.
pub(super) struct Server {
    pub process: Process,
    port: u16,
    /// For this pair's key log and error messages.
    folder: TempDir,
}

impl Programs {
    pub fn set_up(name: &str, commands: &Commands) -> Result<Self, Error> {
        let programs = Self {
            commands: commands.clone(),
            folder: tempfile::tempdir().map_err(bench_results::Error::io(&std::env::temp_dir()))?,
        };
        let folder = programs.folder.path();
        let run = |text: &String| {
            let status = programs.command(text, 0, folder, "setup")?.status();
            let status = status.map_err(|error| format!("{text}: {error}"))?;
            check(status, folder, "setup")
        };
        let outcome = commands.setup.iter().try_for_each(run);
        outcome.map_err(|cause| Error::Worker(format!("outside/{name}: {cause}")))?;
        Ok(programs)
    }

    /// Returns once the server listens.
    pub fn serve(
        &self,
        testbed: &Testbed,
        port: u16,
        placement: &Placement,
    ) -> Result<Server, String> {
        const PATIENCE: Duration = Duration::from_secs(60);
        // A process inherits its cores from the thread that starts it.
        for (side, cores) in [
            (Side::Client, &placement.client_cores),
            (Side::Server, &placement.server_cores),
        ] {
            let cores = cores.clone();
            testbed
                .run(side, move || cores::pin(&cores))
                .map_err(text)?;
        }
        let folder = tempfile::tempdir_in(&self.folder).map_err(text)?;
        let mut command = self.command(&self.commands.server, port, folder.path(), "server")?;
        // Some servers end when their input does.
        command.stdin(Stdio::piped());
        let mut process = spawn(testbed, Side::Server, command)?;
        let deadline = Instant::now() + PATIENCE;
        while !testbed.run(Side::Server, move || is_listening(port)) {
            if let Some(status) = process.0.try_wait().map_err(text)? {
                check(status, folder.path(), "server")?;
                return Err("server: it ended, and must stay in the foreground".into());
            } else if Instant::now() > deadline {
                return Err(format!(
                    "server: it did not listen on port {port} within {PATIENCE:?}"
                ));
            }
            sleep(POLL_INTERVAL);
        }
        Ok(Server {
            process,
            port,
            folder,
        })
    }

    /// Runs the client to its end, and returns its key log.
    pub fn connect(
        &self,
        testbed: &Testbed,
        server: &Server,
        timeout: Duration,
    ) -> Result<String, String> {
        let folder = server.folder.path();
        fs::write(key_log(folder), "").map_err(text)?;
        let mut command = self.command(&self.commands.client, server.port, folder, "client")?;
        command
            .env("SSLKEYLOGFILE", key_log(folder))
            .stdin(Stdio::piped());
        let mut client = spawn(testbed, Side::Client, command)?;
        // A client need not read it.
        if let Some(mut input) = client.0.stdin.take() {
            let _ = input.write_all(REQUEST);
        }
        let deadline = Instant::now() + timeout;
        loop {
            match client.0.try_wait().map_err(text)? {
                Some(status) => break check(status, folder, "client")?,
                None if Instant::now() > deadline => {
                    return Err(format!("client: timed out after {timeout:?}"));
                }
                None => sleep(POLL_INTERVAL),
            }
        }
        fs::read_to_string(key_log(folder)).map_err(text)
    }

    /// Its errors go to the file `role` in `own_folder`.
    fn command(
        &self,
        command: &str,
        port: u16,
        own_folder: &Path,
        role: &str,
    ) -> Result<Command, String> {
        let fill = |word: &String| {
            word.replace("{address}", &Side::Server.address().to_string())
                .replace("{port}", &port.to_string())
                .replace("{keylog}", &key_log(own_folder).to_string_lossy())
                .replace("{dir}", &self.folder.path().to_string_lossy())
        };
        let words = words(command).map_err(text)?;
        let mut command = Command::new(fill(&words[0]));
        command.args(words[1..].iter().map(fill));
        command.stdin(Stdio::null()).stdout(Stdio::null());
        command.stderr(File::create(errors(own_folder, role)).map_err(text)?);
        Ok(command)
    }
}

fn spawn(testbed: &Testbed, side: Side, command: Command) -> Result<Process, String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let child = testbed.spawn(side, command);
    child
        .map(Process)
        .map_err(|error| format!("{program}: {error}"))
}

/// A failure quotes the end of what the program said.
fn check(status: ExitStatus, folder: &Path, role: &str) -> Result<(), String> {
    const QUOTED_BYTES: usize = 240;
    if status.success() {
        return Ok(());
    }
    let said = fs::read(errors(folder, role)).unwrap_or_default();
    let end = String::from_utf8_lossy(&said[said.len().saturating_sub(QUOTED_BYTES)..]);
    Err(format!("{role}: {status}: {}", end.trim()))
}

/// Looks into the kernel's tables for this thread's namespace, since a trial connection could end a server.
fn is_listening(port: u16) -> bool {
    const LISTEN: &str = "0A";
    let tables =
        ["tcp", "tcp6"].map(|name| fs::read_to_string(format!("/proc/thread-self/net/{name}")));
    tables.iter().flatten().flat_map(|table| table.lines()).any(|line| {
        let fields = Vec::from_iter(line.split_whitespace());
        matches!(fields[..], [_, local, _, LISTEN, ..] if local.ends_with(&format!(":{port:04X}")))
    })
}

fn key_log(folder: &Path) -> PathBuf {
    folder.join("keys.log")
}

fn errors(folder: &Path, role: &str) -> PathBuf {
    folder.join(format!("{role}.errors"))
}

fn text(error: impl ToString) -> String {
    error.to_string()
}
