//! Links made by the kernel: a router between the two ends, with netem on each of its ports.
//!
//! netem in the sender's own namespace would be no link to TCP. It sends no loss probe for a packet that its own
//! host still holds, and hears at once of a full queue. Routing cuts a packet's tie to its socket.

use std::fs;
use std::net::UdpSocket;
use std::time::Duration;

use super::namespace::Namespace;
use super::{PORTS, hardware_address, iproute, stamps};
use crate::link::MOST_PACKETS;
use crate::link::loss::LossModel;
use crate::{Error, Link, Side};

/// netem keeps jitter in 31 bits of nanoseconds, and silently cuts a longer one.
const MOST_JITTER: Duration = Duration::from_nanos(i32::MAX as u64);

pub(crate) fn has_netem() -> Result<bool, Error> {
    let namespace = Namespace::new()?;
    let works = tc(&namespace, "qdisc add dev lo root netem delay 1ms").is_ok();
    Ok(works && start_forwarding(&namespace).is_ok())
}

pub(super) fn check_supported(link: &Link) -> Result<(), Error> {
    if link.jitter() > MOST_JITTER {
        return Err(Error::BeyondNetem("its jitter is at most 2147 ms"));
    }
    Ok(())
}

#[derive(Debug)]
pub(super) struct Router {
    namespace: Namespace,
    /// The kernel takes a while to start stamping packets. This socket keeps it at it between two captures.
    _stamping: UdpSocket,
}

impl Router {
    pub(super) fn new(namespace: Namespace) -> Result<Self, Error> {
        start_forwarding(&namespace)?;
        for side in Side::BOTH {
            let port = PORTS[side as usize];
            let address = side.address();
            let script = [
                // Each end takes the router for its peer.
                format!("link set {port} address {}", hardware_address(side.peer())),
                format!("route add {address}/32 dev {port}"),
                iproute::static_neighbour(side, port),
            ];
            iproute::ip(&namespace, &script)?;
        }
        let stamping = namespace
            .run(|| UdpSocket::bind("0.0.0.0:0"))
            .and_then(|socket| stamps::prepare_to_receive(&socket).map(|()| socket))
            .map_err(Error::system("turn timestamps on"))?;
        Ok(Self {
            namespace,
            _stamping: stamping,
        })
    }

    pub(super) fn reshape(&self, link: &Link) -> Result<(), Error> {
        for sender in Side::BOTH {
            tc(&self.namespace, &script(link, sender))?;
            if let Some(seed) = link.seed_from(sender) {
                // An older tc refuses the word, and an older kernel ignores it.
                let seeded = format!("{} seed {seed}", first_stage(link, sender));
                if tc(&self.namespace, &seeded).is_err()
                    || !self.show(sender, "1:")?.contains(&format!("seed {seed}"))
                {
                    return Err(Error::BeyondNetem(
                        "a seed needs Linux 6.6 and iproute2 6.6",
                    ));
                }
            }
        }
        Ok(())
    }

    /// `None` if they cannot be told from losses.
    pub(super) fn overflows(&self, link: &Link, sender: Side) -> Result<Option<u64>, Error> {
        let stage = match link.queue() {
            Some(_) => "2:",
            None if link.loss_from(sender) == LossModel::Independent(0.0) => "1:",
            None => return Ok(None),
        };
        let statistics = self.show(sender, stage)?;
        let count = statistics
            .split_once("(dropped ")
            .and_then(|(_, rest)| rest.split(',').next()?.parse().ok());
        count.map(Some).ok_or_else(|| Error::Program {
            command: "tc qdisc show".into(),
            message: format!("no drop counter in {statistics:?}"),
        })
    }

    fn show(&self, sender: Side, handle: &str) -> Result<String, Error> {
        let line = format!("qdisc show dev {} handle {handle}", exit(sender));
        tc(&self.namespace, &line)
    }
}

/// netem's own limit also counts the packets on their way, so a queue is a second stage, with the rate.
fn script(link: &Link, sender: Side) -> String {
    let port = exit(sender);
    let rate = link.rate_from(sender);
    let second_stage = link.queue().map(|packets| {
        format!(
            "\nqdisc replace dev {port} parent 1:1 handle 2: netem limit {packets} rate {rate}bit"
        )
    });
    first_stage(link, sender) + &second_stage.unwrap_or_default()
}

fn first_stage(link: &Link, sender: Side) -> String {
    // Without any rate, jitter would reorder the packets.
    const UNLIMITED_RATE: u64 = 10_u64.pow(15);
    let percent = |probability: f64| format!("{:.8}%", 100.0 * probability);
    let loss = match link.loss_from(sender) {
        LossModel::Independent(loss) => percent(loss),
        LossModel::GilbertElliott {
            turn_bad,
            turn_good,
            bad_loss,
            good_loss,
        } => {
            let parameters = [turn_bad, turn_good, bad_loss, good_loss].map(percent);
            format!("gemodel {}", parameters.join(" "))
        }
    };
    format!(
        "qdisc replace dev {} root handle 1: netem limit {MOST_PACKETS} delay {}us {}us loss {loss} rate {}bit",
        exit(sender),
        link.round_trip().as_micros() / 2,
        link.jitter().as_micros(),
        (link.queue()).map_or(link.rate_from(sender), |_| UNLIMITED_RATE),
    )
}

/// The port through which the packets of `sender` leave the router.
fn exit(sender: Side) -> &'static str {
    PORTS[sender.peer() as usize]
}

fn start_forwarding(namespace: &Namespace) -> Result<(), Error> {
    const SETTING: &str = "/proc/sys/net/ipv4/ip_forward";
    // Containers mount the setting read-only, but their namespaces inherit it from a host that forwards.
    let enable = || match fs::read_to_string(SETTING)?.trim() {
        "0" => fs::write(SETTING, "1"),
        _ => Ok(()),
    };
    (namespace.run(enable)).map_err(Error::system("turn forwarding on in netem's namespace"))
}

fn tc(namespace: &Namespace, script: &str) -> Result<String, Error> {
    iproute::tc(namespace, script).map_err(|error| match error {
        Error::Program { message, .. } if message.contains("qdisc kind is unknown") => {
            Error::MissingKernelFeature {
                feature: "netem",
                module: "sch_netem",
                cause: message,
            }
        }
        other => other,
    })
}
