//! A server on another machine.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::process::{Child, Command};

use bench_results::{Case, MeasuredPath, Remote};
use netsetup::Side;

use super::process::Worker;
use crate::Error;
use crate::host::Host;
use crate::worker::messages::Request;
use crate::worker::path;

pub(super) fn start(remote: &Remote) -> Result<Worker, Error> {
    let ssh = remote.ssh.split_first();
    let (program, options) = ssh.ok_or_else(|| error(remote, "the ssh command is empty"))?;
    let mut command = Command::new(program);
    command.args(options);
    // Without the keep-alives, a machine that vanishes would stall the run for good.
    command.args(["-T", "-o", "ServerAliveInterval=30", "--"]);
    command.args([&remote.destination, &remote.worker]);
    Worker::start(Side::Server, command, spawn_here)
}

/// Makes the server of one pair listen, and returns the address to connect to.
pub(super) fn listen(
    remote: &Remote,
    server: &mut Worker,
    pair: usize,
) -> Result<SocketAddr, String> {
    let port = (remote.port).map_or(Ok(0), |port| u16::try_from(usize::from(port) + pair));
    let bound: SocketAddr = server.ask(&Request::Listen {
        address: remote.address.map(|address| match address {
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        }),
        port: port.map_err(|_| "the pairs need ports above 65535")?,
    })?;
    Ok((remote.address.unwrap_or(bound.ip()), bound.port()).into())
}

pub(super) fn describe(remote: &Remote, cases: Vec<Case>) -> Result<Host, Error> {
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    let worker = &remote.worker;
    let cause = match start(remote)?.ask::<Host>(&Request::Describe(cases)) {
        Ok(host) if host.machine.product_version == VERSION => return Ok(host),
        Ok(Host { machine, .. }) => {
            let theirs = machine.product_version;
            format!("it has version {theirs}, and this is {VERSION}")
        }
        Err(cause) => {
            format!("{cause}; does ssh log in, and does {worker:?} run this version there?")
        }
    };
    Err(error(remote, &cause))
}

pub(super) fn measure_path(remote: &Remote) -> Result<MeasuredPath, Error> {
    const HINT: &str = "behind a firewall or NAT, give the server's port and address";
    let mut server = start(remote)?;
    let mut measure = || {
        let address = listen(remote, &mut server, 0)?;
        server.send(&Request::AnswerProbes)?;
        path::measure(address, || server.receive().map_err(std::io::Error::other))
            .map_err(|cause| format!("cannot measure the path to {address}: {cause}; {HINT}"))
    };
    measure().map_err(|cause| error(remote, &cause))
}

fn error(remote: &Remote, cause: &str) -> Error {
    Error::Worker(format!("{}: {cause}", remote.destination))
}

/// Starts a process outside any testbed.
pub(super) fn spawn_here(mut command: Command) -> Result<Child, Error> {
    let child = command.spawn();
    Ok(child.map_err(bench_results::Error::io(command.get_program().as_ref()))?)
}
