//! Receiving packets with the time at which the kernel got them.

use std::io::{self, IoSliceMut};
use std::os::fd::{AsFd, AsRawFd};
use std::time::{Duration, Instant, SystemTime};

use nix::sys::socket::sockopt::{RcvBuf, RcvBufForce, ReceiveTimestampns};
use nix::sys::socket::{ControlMessageOwned, MsgFlags, recvmsg, setsockopt};

/// Room for a timestamp, aligned as control messages must be. `cmsg_space!` would allocate for every packet.
#[repr(align(8))]
struct Control([u8; 64]);

/// Turns timestamps on, and takes as large a receive buffer as is allowed.
pub(super) fn prepare_to_receive(socket: impl AsFd) -> io::Result<()> {
    const BUFFER_BYTES: usize = 16 << 20;
    setsockopt(&socket, RcvBufForce, &BUFFER_BYTES)
        .or_else(|_| setsockopt(&socket, RcvBuf, &BUFFER_BYTES))?;
    Ok(setsockopt(&socket, ReceiveTimestampns, &true)?)
}

/// Receives one packet: its length in `buffer`, and when the kernel got it.
pub(super) fn receive(socket: impl AsFd, buffer: &mut [u8]) -> io::Result<(usize, SystemTime)> {
    receive_with(socket, buffer, MsgFlags::empty())
}

/// As [`receive`], or `None` at once if no packet waits.
pub(super) fn try_receive(
    socket: impl AsFd,
    buffer: &mut [u8],
) -> io::Result<Option<(usize, SystemTime)>> {
    match receive_with(socket, buffer, MsgFlags::MSG_DONTWAIT) {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
        received => received.map(Some),
    }
}

/// A stamp is on the wall clock; its age carries it over to the monotonic one.
pub(super) fn monotonic(stamp: SystemTime) -> Instant {
    let age = stamp.elapsed().unwrap_or_default();
    let now = Instant::now();
    now.checked_sub(age).unwrap_or(now)
}

fn receive_with(
    socket: impl AsFd,
    buffer: &mut [u8],
    flags: MsgFlags,
) -> io::Result<(usize, SystemTime)> {
    let mut data = [IoSliceMut::new(buffer)];
    let mut control = Control([0; 64]);
    let descriptor = socket.as_fd().as_raw_fd();
    let message = recvmsg::<()>(descriptor, &mut data, Some(&mut control.0), flags)?;
    match message.cmsgs()?.next() {
        Some(ControlMessageOwned::ScmTimestampns(stamp)) => Ok((
            message.bytes,
            SystemTime::UNIX_EPOCH + Duration::from(stamp),
        )),
        _ => Err(io::Error::other("a packet has no timestamp")),
    }
}
