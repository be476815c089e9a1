//! The sockets that systemd passes on, and the notices that it expects.

use std::os::fd::FromRawFd;

use anyhow::{Context, Result, bail, ensure};
use sd_notify::NotifyState;
use socket2::{Socket, Type};

/// The passed sockets that nobody has taken yet, with their names.
pub struct PassedSockets(Vec<(String, Socket)>);

impl PassedSockets {
    /// Call it once, before the process opens any file.
    #[allow(unsafe_code)]
    pub fn adopt() -> Result<Self> {
        let passed = sd_notify::listen_fds_with_names();
        let passed = passed.context("cannot take the sockets that LISTEN_FDS announces")?;
        // SAFETY: sd-notify has checked that each is open, and meant for this process. We have opened no file yet, so
        // nothing else owns one.
        let owned = passed.map(|(number, name)| (name, unsafe { Socket::from_raw_fd(number) }));
        Ok(Self(owned.collect()))
    }

    pub fn take(&mut self, name: &str) -> Result<Socket> {
        let mut named = Vec::from_iter(self.0.extract_if(.., |(other, _)| other == name));
        let Some((_, socket)) = named.pop() else {
            ensure!(!self.0.is_empty(), "systemd passed no socket for it");
            bail!("systemd passed no such name, only {}", self.names());
        };
        ensure!(
            named.is_empty(),
            "systemd passed several sockets of that name; keep one ListenStream="
        );
        ensure!(
            is_listening_stream(&socket),
            "it is not a listening stream socket; use ListenStream= and Accept=no"
        );
        Ok(socket)
    }

    /// Their clients would wait for ever.
    pub fn warn_of_unused(self) {
        if !self.0.is_empty() {
            tracing::warn!("no option names these sockets of systemd: {}", self.names());
        }
    }

    fn names(&self) -> String {
        Vec::from_iter(self.0.iter().map(|(name, _)| name.as_str())).join(", ")
    }
}

pub fn notify_ready() {
    notify(&[NotifyState::Ready]);
}

/// `Type=notify-reload` demands the time.
pub fn notify_reloading() {
    let mut notice = vec![NotifyState::Reloading];
    notice.extend(NotifyState::monotonic_usec_now());
    notify(&notice);
}

pub fn notify_stopping() {
    notify(&[NotifyState::Stopping]);
}

/// Does nothing without a supervisor that asks for notices.
fn notify(notice: &[NotifyState<'_>]) {
    if let Err(error) = sd_notify::notify(notice) {
        tracing::warn!("cannot send a notice to NOTIFY_SOCKET: {error}");
    }
}

fn is_listening_stream(socket: &Socket) -> bool {
    #[cfg(target_os = "linux")]
    if !socket.is_listener().unwrap_or(false) {
        return false;
    }
    socket.r#type().is_ok_and(|kind| kind == Type::STREAM)
}
