//! Listens at both ends of a link. Only a sender sees the frames that the link goes on to lose.

use std::io;
use std::os::fd::OwnedFd;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use rustix::net::sockopt::socket_recv_buffer_size;

use super::namespace::Namespace;
use super::{WIRE, hardware_address, stamps, sys};
use crate::testbed::trace::Counter;
use crate::{Error, Frame, Link, Side, Trace};

#[derive(Debug)]
pub(crate) struct Capture {
    /// Dropping this ends the thread.
    running: Sender<()>,
    trace: Receiver<io::Result<Trace>>,
}

impl Capture {
    pub(super) fn start(ends: &[Namespace; 2], link: Link) -> Result<Self, Error> {
        let [client, server] = ends.each_ref().map(|end| {
            end.run(|| sys::packet_socket(WIRE, libc::ETH_P_ALL))
                .map_err(super::packet_socket_error)
        });
        let mut listener = Listener {
            sockets: [client?, server?],
            link,
            frames: Vec::new(),
            counter: Counter::default(),
            last_arrivals: [Instant::now(); 2],
        };
        let ((running, stop), (done, trace)) = (mpsc::channel(), mpsc::channel());
        // The answer comes before the sockets close, which takes the kernel many milliseconds.
        thread::Builder::new()
            .name("capture".into())
            .spawn(move || drop(done.send(listener.listen(&stop))))
            .map_err(Error::system("start a thread"))?;
        Ok(Self { running, trace })
    }

    pub(crate) fn finish(self) -> Result<Trace, Error> {
        drop(self.running);
        let trace = self.trace.recv().expect("the capture's thread panicked");
        trace.map_err(Error::system("capture packets"))
    }
}

struct Listener {
    sockets: [OwnedFd; 2],
    link: Link,
    frames: Vec<Frame>,
    counter: Counter,
    /// For each sender, the latest time at which its last frame can arrive.
    last_arrivals: [Instant; 2],
}

impl Listener {
    fn listen(&mut self, stop: &Receiver<()>) -> io::Result<Trace> {
        // The kernel charges a frame several times its length. Reading seldom leaves the cores to the handshake.
        let room = socket_recv_buffer_size(&self.sockets[0])? / 8;
        let [up, down] = Side::BOTH.map(|sender| self.link.transmission_time_from(sender, room));
        while stop.recv_timeout(up.min(down)) == Err(RecvTimeoutError::Timeout) {
            self.read()?;
        }
        self.read_until_quiet()?;
        let mut drops = 0;
        for socket in &self.sockets {
            drops += sys::take_packet_drops(socket)?;
        }
        Ok(Trace {
            frames: std::mem::take(&mut self.frames),
            traffic: (drops == 0).then_some(self.counter.traffic),
        })
    }

    /// A frame on its way may yet be answered. Ends that never stop talking are cut off.
    fn read_until_quiet(&mut self) -> io::Result<()> {
        const MOST_ANSWERS: usize = 8;
        const TIME_TO_ANSWER: Duration = Duration::from_millis(1);
        self.read()?;
        for _ in 0..MOST_ANSWERS {
            let before = self.last_arrivals;
            let quiet = before[0].max(before[1]) + TIME_TO_ANSWER;
            thread::sleep(quiet.saturating_duration_since(Instant::now()));
            self.read()?;
            if self.last_arrivals == before {
                break;
            }
        }
        Ok(())
    }

    fn read(&mut self) -> io::Result<()> {
        let mut buffer = [0; 1 << 14];
        for end in Side::BOTH {
            while let Some((len, at)) =
                stamps::try_receive(&self.sockets[end as usize], &mut buffer)?
            {
                let is_own = buffer[6..12] == hardware_address(end).0;
                let frame = Frame {
                    at,
                    sender: if is_own { end } else { end.peer() },
                    bytes: buffer[..len].to_vec(),
                };
                if is_own {
                    self.counter.add(&frame);
                    let delayed =
                        stamps::monotonic(at) + self.link.round_trip() / 2 + self.link.jitter();
                    let last = &mut self.last_arrivals[end as usize];
                    *last = delayed.max(*last) + self.link.transmission_time_from(end, len);
                }
                if end == Side::Client {
                    self.frames.push(frame);
                }
            }
        }
        Ok(())
    }
}
