//! Leaving a port that other processes listen on too.
//!
//! Linux gives each new connection to one of the port's sockets, and resets it if that socket closes before accepting
//! it. So a process first steers new connections to another socket, and goes on accepting until its own have arrived.

use std::io;
use std::time::Duration;

use rustls_optls::net::Connections;
use socket2::Socket;
use tokio::time::sleep;

/// A long round trip, within which TCP finishes the handshakes that it has begun.
const ROUND_TRIP: Duration = Duration::from_millis(300);
/// Long enough to see whether a busy port's connections still come here.
const OBSERVATION: Duration = Duration::from_millis(200);

pub struct Handover {
    socket: Socket,
    connections: Connections,
}

impl Handover {
    pub fn new(socket: Socket, connections: Connections) -> Self {
        Self {
            socket,
            connections,
        }
    }

    /// Linux numbers a port's sockets, and tells none its number. The oldest has 0, so 1 is most likely another's.
    pub async fn run(self) -> io::Result<()> {
        steer(&self.socket, 1)?;
        sleep(ROUND_TRIP).await;
        let arrivals = self.connections.arrivals();
        sleep(OBSERVATION).await;
        if self.connections.arrivals() > arrivals {
            steer(&self.socket, 0)?;
            sleep(ROUND_TRIP).await;
        }
        Ok(())
    }
}

/// Sends all of the port's new connections to the socket with this number, while there is one.
#[cfg(target_os = "linux")]
fn steer(socket: &Socket, number: u32) -> io::Result<()> {
    use nix::libc::{BPF_K, BPF_RET, sock_filter, sock_fprog};
    use nix::sys::socket::{setsockopt, sockopt::AttachReusePortCbpf};

    let mut answer = sock_filter {
        code: (BPF_RET | BPF_K) as u16,
        jt: 0,
        jf: 0,
        k: number,
    };
    let program = sock_fprog {
        len: 1,
        filter: &raw mut answer,
    };
    Ok(setsockopt(socket, AttachReusePortCbpf, &program)?)
}

#[cfg(not(target_os = "linux"))]
fn steer(_: &Socket, _: u32) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
