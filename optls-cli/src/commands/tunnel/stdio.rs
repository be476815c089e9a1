//! `--stdio`: standard input and output as the plain side of one connection.

use std::fs::{self, File};
use std::future::pending;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustls_optls::Socket;
use socket2::SockRef;
use tokio::task::spawn_blocking;

use crate::exit::Usage;
use crate::output;

const CHUNK_LEN: usize = 64 << 10;

/// Refuses a file that would use up the connection's bytes.
pub fn check_files(paths: &[&PathBuf]) -> Result<(), Usage> {
    let identity = |path: &Path| fs::metadata(path).ok().map(|it| (it.dev(), it.ino()));
    let input = identity("/dev/stdin".as_ref()).filter(|_| !Path::new("/dev/stdin").is_file());
    let is_input = |path: &Path| path == "-" || input.is_some() && identity(path) == input;
    match paths.iter().find(|path| is_input(path)) {
        Some(path) => Err(Usage(format!(
            "--stdio takes standard input, so the file {} cannot be read from it",
            path.display()
        ))),
        None => Ok(()),
    }
}

/// Gives `carry` a socket that stands for standard input and output.
///
/// Those may be files or terminals, and are shared with other processes, so threads copy them with blocking calls.
pub async fn run(carry: impl AsyncFnOnce(Socket) -> Result<()>) -> Result<()> {
    let (far, near) = UnixStream::pair()?;
    far.set_nonblocking(true)?;
    let plain = Socket::from(tokio::net::UnixStream::from_std(far)?);
    let sink = near.try_clone()?;
    let sending = spawn_blocking(move || send_input(&sink));
    let mut receiving = spawn_blocking(move || print_all(&near));
    let mut has_printed_all = false;
    let until_input_fails = async {
        sending.await??;
        pending().await
    };
    let until_output_fails = async {
        (&mut receiving).await??;
        has_printed_all = true;
        end_output()?;
        pending().await
    };
    let outcome = tokio::select! {
        biased;
        outcome = carry(plain) => outcome,
        failure = until_input_fails => return failure,
        failure = until_output_fails => return failure,
    };
    if has_printed_all {
        return outcome;
    }
    // What came before a failure is still printed.
    outcome.and(receiving.await?)
}

fn send_input(mut socket: &UnixStream) -> Result<()> {
    let input = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let send = |chunk: &[u8]| Ok(socket.write_all(chunk)?);
    for_each_chunk(input, send).context("cannot pass standard input on")?;
    Ok(socket.shutdown(Shutdown::Write)?)
}

fn print_all(socket: &UnixStream) -> Result<()> {
    for_each_chunk(socket, output::write_bytes)
}

/// Shows the reader that this direction has ended, while the other goes on.
fn end_output() -> Result<()> {
    // If it is a socket, standard input may hold it open.
    let _ = SockRef::from(&io::stdout()).shutdown(Shutdown::Write);
    let nowhere = File::options().write(true).open("/dev/null")?;
    Ok(nix::unistd::dup2_stdout(nowhere)?)
}

/// `io::copy` would splice, which locks a pipe against its other end while the socket is not ready.
fn for_each_chunk(mut source: impl Read, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    let mut chunk = vec![0; CHUNK_LEN];
    loop {
        match source.read(&mut chunk) {
            Ok(0) => return Ok(()),
            Ok(len) => take(&chunk[..len])?,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
    }
}
