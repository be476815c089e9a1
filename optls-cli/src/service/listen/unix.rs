//! The file of a Unix socket, and who may connect to it.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, lchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use nix::unistd::Group;
use socket2::{Domain, SockAddr, Socket, Type};

const ALL_PERMISSIONS: u32 = 0o777;
const OWNER_AND_GROUP: u32 = 0o660;

#[derive(clap::Args, Clone)]
pub struct Permissions {
    /// The mode of a unix:PATH that it listens on, such as 600 [default: by the umask; 660 with --socket-group]
    #[arg(long, value_name = "OCTAL", value_parser = parse_mode)]
    socket_mode: Option<u32>,
    /// The group of that socket, by name or number
    #[arg(long, value_name = "GROUP", value_parser = parse_group)]
    socket_group: Option<u32>,
}

/// Dropping it removes the file.
pub struct SocketFile(PathBuf);

impl Permissions {
    pub fn are_given(&self) -> bool {
        self.mode().is_some()
    }

    fn mode(&self) -> Option<u32> {
        (self.socket_mode).or(self.socket_group.and(Some(OWNER_AND_GROUP)))
    }
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

/// The socket does not listen yet, so nobody connects before its group and mode are set.
pub fn bind(path: &Path, permissions: &Permissions) -> Result<(Socket, SocketFile)> {
    let address = SockAddr::unix(path)?;
    remove_if_stale(path, &address)?;
    let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    // Linux makes the file with the socket's mode.
    if cfg!(target_os = "linux") && permissions.are_given() {
        rustix::fs::fchmod(&socket, rustix::fs::Mode::empty())?;
    }
    socket.bind(&address)?;
    let file = SocketFile(path.into());
    if let Some(group) = permissions.socket_group {
        lchown(path, None, Some(group)).context("--socket-group must be one of this user's")?;
    }
    if let Some(mode) = permissions.mode() {
        fs::set_permissions(path, fs::Permissions::from_mode(mode)).context("--socket-mode")?;
    }
    Ok((socket, file))
}

/// Removes a socket that a killed process left behind, and nothing else.
fn remove_if_stale(path: &Path, address: &SockAddr) -> io::Result<()> {
    let is_socket = fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket());
    let probe = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    probe.set_nonblocking(true)?;
    let is_refused = |error: io::Error| error.kind() == ErrorKind::ConnectionRefused;
    if is_socket && probe.connect(address).is_err_and(is_refused) {
        fs::remove_file(path)?;
    }
    Ok(())
}

fn parse_mode(text: &str) -> Result<u32> {
    let mode = u32::from_str_radix(text, 8).ok();
    (mode.filter(|&mode| mode <= ALL_PERMISSIONS))
        .context("expected an octal mode up to 777, such as 660")
}

fn parse_group(text: &str) -> Result<u32> {
    let named = Group::from_name(text)?.map(|group| group.gid.as_raw());
    // To `chown`, the largest number means no change.
    let numbered = text.parse().ok().filter(|&number| number != u32::MAX);
    named.or(numbered).context("there is no such group")
}
