//! The testbed on Linux.
//!
//! ```text
//! client [wire]---[port0] netem router, or built-in relay [port1]---[wire] server
//! ```

mod capture;
mod iproute;
mod namespace;
mod netem;
mod probe;
mod queue;
mod relay;
mod stamps;
#[allow(unsafe_code)]
mod sys;

use std::process::{Child, Command};
use std::{fmt, fs, io};

use rustix::io::Errno;

pub(crate) use capture::Capture;
pub(crate) use namespace::gain_privileges;
pub(crate) use netem::has_netem;

use crate::{Calibration, Emulator, Error, Link, Side};
use namespace::Namespace;
use netem::Router;
use relay::Relay;

/// The interface in the client's and the server's namespace.
const WIRE: &str = "wire";
/// The other ends of the client's and the server's wire.
const PORTS: [&str; 2] = ["port0", "port1"];

#[derive(Debug)]
pub(crate) struct Network {
    link: Link,
    middle: Middle,
    ends: [Namespace; 2],
}

#[derive(Debug)]
enum Middle {
    Router(Router),
    Relay(Relay),
}

impl Network {
    /// Builds the steady form of `link`, if the emulator can go on to make all of it.
    pub(crate) fn steady(link: Link, emulator: Emulator) -> Result<Self, Error> {
        if emulator == Emulator::Netem {
            netem::check_supported(&link)?;
        }
        let link = link.steady();
        let ends = [Namespace::new()?, Namespace::new()?];
        let middle = Namespace::new()?;
        for side in Side::BOTH {
            let end = &ends[side as usize];
            let port = PORTS[side as usize];
            iproute::add_veth(&middle, port, end, WIRE)?;
            iproute::ip(&middle, &[iproute::bring_up(port, &link)])?;
            configure_end(end, side, &link)?;
        }
        let middle = match emulator {
            Emulator::Netem => Middle::Router(Router::new(middle)?),
            Emulator::Builtin => Middle::Relay(Relay::new(&middle, link)?),
        };
        let mut network = Self { link, middle, ends };
        network.reshape(link)?;
        Ok(network)
    }

    pub(crate) fn reshape(&mut self, link: Link) -> Result<(), Error> {
        self.link = link;
        match &self.middle {
            Middle::Router(router) => router.reshape(&link)?,
            Middle::Relay(relay) => relay.reshape(link),
        }
        Ok(())
    }

    pub(crate) fn capture(&self) -> Result<Capture, Error> {
        Capture::start(&self.ends, self.link)
    }

    pub(crate) fn measure(&self) -> Result<Calibration, Error> {
        probe::measure(&self.ends, &self.link).map_err(Error::system("measure the link"))
    }

    pub(crate) fn run<T: Send + 'static>(
        &self,
        side: Side,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        self.ends[side as usize].run(job)
    }

    pub(crate) fn spawn(&self, side: Side, command: Command) -> Result<Child, Error> {
        self.ends[side as usize]
            .spawn(command)
            .map_err(Error::system("start a process in a namespace"))
    }

    pub(crate) fn take_lateness(&self) -> std::time::Duration {
        match &self.middle {
            Middle::Router(_) => std::time::Duration::ZERO,
            Middle::Relay(relay) => relay.take_lateness(),
        }
    }

    pub(crate) fn overflows(&self) -> Result<Option<u64>, Error> {
        match &self.middle {
            Middle::Router(router) => (Side::BOTH.into_iter())
                .map(|sender| router.overflows(&self.link, sender))
                .sum(),
            Middle::Relay(relay) => relay.overflows().map(Some),
        }
    }
}

fn configure_end(namespace: &Namespace, side: Side, link: &Link) -> Result<(), Error> {
    let own = side.address();
    let peer = side.peer().address();
    let segments = link.initial_window();
    namespace
        .run(|| sys::disable_offloads(WIRE))
        .map_err(Error::system("turn offloads off"))?;
    let script = [
        format!("link set {WIRE} address {}", hardware_address(side)),
        iproute::bring_up(WIRE, link),
        format!("address add {own}/32 dev {WIRE}"),
        iproute::static_neighbour(side.peer(), WIRE),
        // TCP's receive window must not be what limits its initial window.
        format!(
            "route add {peer}/32 dev {WIRE} initcwnd {segments} initrwnd {} congctl cubic",
            segments.max(44)
        ),
    ];
    iproute::ip(namespace, &script)?;
    // The setting is the namespace's own. Containers mount it read-only; there TCP merely starts each
    // connection with the last one's estimate of the round trip.
    let _ = namespace.run(|| fs::write("/proc/sys/net/ipv4/tcp_no_metrics_save", "1"));
    Ok(())
}

struct HardwareAddress([u8; 6]);

fn hardware_address(side: Side) -> HardwareAddress {
    HardwareAddress([2, 0, 0, 0, 0, side as u8 + 1])
}

impl fmt::Display for HardwareAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.map(|byte| format!("{byte:02x}")).join(":"))
    }
}

fn packet_socket_error(error: io::Error) -> Error {
    match Errno::from_io_error(&error) {
        Some(Errno::AFNOSUPPORT) => Error::MissingKernelFeature {
            feature: "packet sockets",
            module: "af_packet",
            cause: error.to_string(),
        },
        _ => Error::system("open a packet socket")(error),
    }
}
