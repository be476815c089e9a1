//! Measures a link with UDP, by the kernel's receive timestamps.

use std::io;
use std::net::UdpSocket;
use std::time::{Duration, Instant};

use optls_stats::median;

use super::namespace::Namespace;
use super::stamps;
use crate::{Calibration, Link, Side};

const ETHERNET_HEADER: usize = 14;
const IP_AND_UDP_HEADERS: usize = 28;
const HEADERS: usize = ETHERNET_HEADER + IP_AND_UDP_HEADERS;
/// A probe holds its serial number.
const SMALLEST_FRAME: usize = HEADERS + size_of::<u16>();

pub(super) fn measure(ends: &[Namespace; 2], link: &Link) -> io::Result<Calibration> {
    let patience = link.round_trip() + link.transmission_time(link.mtu()) + Duration::from_secs(2);
    let [client, server] = Side::BOTH
        .map(|side| ends[side as usize].run(move || UdpSocket::bind((side.address(), 0))));
    let client = client?;
    let server = server?;
    for (socket, peer) in [(&client, &server), (&server, &client)] {
        socket.connect(peer.local_addr()?)?;
        socket.set_read_timeout(Some(patience))?;
        stamps::prepare_to_receive(socket)?;
    }
    let mut up = Direction::new(link, Side::Client, &client, &server);
    let mut down = Direction::new(link, Side::Server, &server, &client);
    let round_trip_s = repeat_until(
        || Ok(up.delay()? + down.delay()?),
        |seconds| Calibration::round_trip_matches(seconds, link),
    )?;
    let [up, down] = [up, down].map(|mut direction| {
        let asked = link.rate_from(direction.sender);
        repeat_until(
            || direction.rate(),
            |bit_s| Calibration::rate_matches(bit_s, asked),
        )
    });
    Ok(Calibration::new(round_trip_s, up?, down?, link))
}

/// A burst of other work can spoil one measurement; a wrong link spoils them all.
fn repeat_until(
    mut measure: impl FnMut() -> io::Result<f64>,
    is_close: impl Fn(f64) -> bool,
) -> io::Result<f64> {
    const ATTEMPTS: usize = 12;
    for _ in 1..ATTEMPTS {
        let value = measure()?;
        if is_close(value) {
            return Ok(value);
        }
    }
    measure()
}

struct Direction<'a> {
    link: &'a Link,
    sender: Side,
    from: &'a UdpSocket,
    to: &'a UdpSocket,
    next_serial: u16,
}

/// A probe that arrived.
struct Trip {
    departure: Instant,
    arrival: Instant,
}

impl<'a> Direction<'a> {
    fn new(link: &'a Link, sender: Side, from: &'a UdpSocket, to: &'a UdpSocket) -> Self {
        Self {
            link,
            sender,
            from,
            to,
            next_serial: 0,
        }
    }

    /// The median one-way delay of small packets, too far apart to queue, in seconds.
    fn delay(&mut self) -> io::Result<f64> {
        const PROBES: usize = 9;
        let on_the_wire = (self.link).transmission_time_from(self.sender, SMALLEST_FRAME);
        let gap = on_the_wire + Duration::from_millis(1);
        let trips = self.most_of(PROBES, SMALLEST_FRAME, gap)?;
        let delays =
            (trips.iter()).map(|trip| (trip.arrival - trip.departure).saturating_sub(on_the_wire));
        Ok(median_s(delays))
    }

    /// The rate at which a burst arrives, in bits per second.
    fn rate(&mut self) -> io::Result<f64> {
        // The burst lasts 50 ms where it can, and always fits a receive buffer of the default size.
        const MOST_BYTES: usize = 150_000;
        let bytes = ((self.link.rate_from(self.sender) / 8 / 20) as usize).min(MOST_BYTES);
        let frame = (bytes / 8).clamp(SMALLEST_FRAME, self.link.mtu() + ETHERNET_HEADER);
        let trips = self.most_of((bytes / frame).clamp(8, 100), frame, Duration::ZERO)?;
        // Short stretches, so that most of them miss a lost probe, or a moment in which the sender was preempted.
        let stretch = (trips.len() / 2).min(10);
        let stretches = trips.windows(stretch + 1);
        let span_s = median_s(stretches.map(|trips| trips[stretch].arrival - trips[0].arrival));
        Ok((8 * frame * stretch) as f64 / span_s)
    }

    /// Sends series of `count` probes until more than half of one arrive.
    fn most_of(&mut self, count: usize, frame: usize, gap: Duration) -> io::Result<Vec<Trip>> {
        const SERIES: usize = 3;
        for _ in 0..SERIES {
            let trips = self.series(count, frame, gap)?;
            if 2 * trips.len() > count {
                return Ok(trips);
            }
        }
        Err(io::Error::other("most probes never arrived"))
    }

    fn series(&mut self, count: usize, frame: usize, gap: Duration) -> io::Result<Vec<Trip>> {
        let first_serial = self.next_serial;
        let mut payload = vec![0; frame - HEADERS];
        let mut departures = Vec::new();
        for _ in 0..count {
            payload[..2].copy_from_slice(&self.next_serial.to_le_bytes());
            self.next_serial = self.next_serial.wrapping_add(1);
            departures.push(Instant::now());
            self.from.send(&payload)?;
            std::thread::sleep(gap);
        }
        let mut trips = Vec::new();
        let mut serial = [0; 2];
        loop {
            let arrival = match stamps::receive(self.to, &mut serial) {
                Ok((_, stamp)) => stamps::monotonic(stamp),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return Ok(trips),
                // A process that is stopped and continued sees this.
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => return Err(error),
            };
            // A straggler of an earlier series has no departure here.
            let index = usize::from(u16::from_le_bytes(serial).wrapping_sub(first_serial));
            trips.extend((departures.get(index)).map(|&departure| Trip { departure, arrival }));
            if index == count - 1 {
                return Ok(trips);
            }
        }
    }
}

fn median_s(times: impl Iterator<Item = Duration>) -> f64 {
    median(times.map(|time| time.as_secs_f64())).unwrap_or(f64::NAN)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of nine probes count, over a path that loses those with the given serial numbers.
    fn arrivals(is_lost: fn(u8) -> bool) -> io::Result<usize> {
        let [from, middle, to] = [(); 3].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
        from.connect(middle.local_addr()?)?;
        to.set_read_timeout(Some(Duration::from_secs(1)))?;
        stamps::prepare_to_receive(&to)?;
        let destination = to.local_addr()?;
        let path = std::thread::spawn(move || {
            let mut probe = [0; 2];
            while middle.recv(&mut probe).unwrap() > 0 {
                if !is_lost(probe[0]) {
                    middle.send_to(&probe, destination).unwrap();
                }
            }
        });
        let mut direction = Direction::new(&Link::CONTINENTAL, Side::Client, &from, &to);
        let trips = direction.most_of(9, SMALLEST_FRAME, Duration::ZERO);
        from.send(&[])?;
        path.join().unwrap();
        Ok(trips?.len())
    }

    #[test]
    fn lost_probes_are_left_out_and_a_dead_link_is_an_error() {
        assert_eq!(arrivals(|serial| serial == 0).unwrap(), 8);
        assert_eq!(arrivals(|serial| serial == 8).unwrap(), 8);
        assert_eq!(arrivals(|serial| serial < 7).unwrap(), 9);
        let error = arrivals(|serial| serial % 9 != 8).unwrap_err();
        assert_eq!(error.to_string(), "most probes never arrived");
    }
}
