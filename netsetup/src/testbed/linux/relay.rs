//! The built-in emulator: a thread that carries Ethernet frames between two packet sockets.
//!
//! It works below TCP, so the handshake, slow start and retransmissions are the kernel's own. A frame's delay
//! counts from the kernel's timestamp, so only a late departure adds error, never a late read.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::OwnedFd;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::net::{SendFlags, send};

use super::namespace::Namespace;
use super::queue::Queue;
use super::{PORTS, packet_socket_error, stamps, sys};
use crate::{Error, Link, Side};

/// Waking from sleep takes up to this long, so the last stretch before a departure is spent polling.
const POLLING_TIME: Duration = Duration::from_micros(80);
/// Polling spends an ordinary thread's share of a busy core, after which the scheduler makes it wait.
const POLLING_TIME_WITHOUT_PRIORITY: Duration = Duration::from_micros(15);
/// How long arrivals may gather unread. Waking for each frame of a burst would slow down its sender.
const GATHERING_TIME: Duration = Duration::from_micros(150);

#[derive(Debug)]
pub(super) struct Relay {
    shared: Arc<Shared>,
    /// Closing this ends the thread.
    _running: PipeWriter,
}

#[derive(Debug)]
struct Shared {
    ports: [OwnedFd; 2],
    state: Mutex<State>,
}

#[derive(Debug)]
struct State {
    link: Link,
    overflows: u64,
    /// The most by which a departure was overdue, since somebody asked.
    lateness: Duration,
    failure: Option<io::Error>,
}

impl Relay {
    /// The relay's sockets keep `namespace` alive.
    pub(super) fn new(namespace: &Namespace, link: Link) -> Result<Self, Error> {
        let open = |port| {
            let socket = namespace.run(move || sys::packet_socket(port, libc::ETH_P_IP));
            socket.map_err(packet_socket_error)
        };
        let ports = [open(PORTS[0])?, open(PORTS[1])?];
        let shared = Arc::new(Shared {
            ports,
            state: Mutex::new(State {
                link,
                overflows: 0,
                lateness: Duration::ZERO,
                failure: None,
            }),
        });
        let (stop, running) = io::pipe().map_err(Error::system("make a pipe"))?;
        let for_thread = Arc::clone(&shared);
        thread::Builder::new()
            .name("relay".into())
            .spawn(move || {
                let polling_time = if sys::prefer_this_thread() {
                    POLLING_TIME
                } else {
                    POLLING_TIME_WITHOUT_PRIORITY
                };
                let outcome = for_thread.forward(&stop, polling_time);
                for_thread.state().failure = outcome.err();
            })
            .map_err(Error::system("start a thread"))?;
        Ok(Self {
            shared,
            _running: running,
        })
    }

    pub(super) fn reshape(&self, link: Link) {
        self.shared.state().link = link;
    }

    pub(super) fn take_lateness(&self) -> Duration {
        std::mem::take(&mut self.shared.state().lateness)
    }

    pub(super) fn overflows(&self) -> Result<u64, Error> {
        let mut state = self.shared.state();
        if let Some(cause) = state.failure.take() {
            return Err(Error::System {
                action: "relay packets",
                cause,
            });
        }
        for port in &self.shared.ports {
            state.overflows +=
                sys::take_packet_drops(port).map_err(Error::system("read the drop counters"))?;
        }
        Ok(state.overflows)
    }
}

impl Shared {
    fn forward(&self, stop: &PipeReader, polling_time: Duration) -> io::Result<()> {
        // `queues[i]` holds what came in on `ports[i]`.
        let mut queues = Side::BOTH.map(|sender| Queue::new(self.state().link, sender));
        let mut buffer = vec![0; 1 << 16];
        let mut just_drained = false;
        loop {
            let next = queues.iter().filter_map(Queue::next_departure).min();
            let time_left =
                || next.map(|next| next.saturating_duration_since(Instant::now() + polling_time));
            if just_drained {
                let slack = time_left()
                    .unwrap_or_default()
                    .min(self.state().link.round_trip() / 8);
                thread::sleep(slack.min(GATHERING_TIME));
            }
            let sleep = time_left();
            let timeout = sleep.and_then(|sleep| Timespec::try_from(sleep).ok());
            let mut sources = [
                PollFd::new(&self.ports[0], PollFlags::IN),
                PollFd::new(&self.ports[1], PollFlags::IN),
                PollFd::new(stop, PollFlags::IN),
            ];
            match poll(&mut sources, timeout.as_ref()) {
                Ok(_) | Err(Errno::INTR) => {}
                Err(error) => return Err(error.into()),
            }
            let ready = sources.map(|source| !source.revents().is_empty());
            if ready[2] {
                return Ok(());
            }
            just_drained = ready[0] || ready[1];
            for (from, queue) in queues.iter_mut().enumerate() {
                if let Some(departure) = queue.next_departure() {
                    let mut state = self.state();
                    state.lateness = state.lateness.max(departure.elapsed());
                }
                while let Some(frame) = queue.pop_due(Instant::now()) {
                    match send(&self.ports[1 - from], &frame, SendFlags::empty()) {
                        Ok(_) => {}
                        Err(Errno::NOBUFS) => self.state().overflows += 1,
                        Err(error) => return Err(error.into()),
                    }
                }
                if ready[from] {
                    just_drained &= self.take_in(from, queue, &mut buffer)?;
                }
            }
        }
    }

    /// Queues some of the frames that wait at `port`, and tells whether that was all of them.
    fn take_in(&self, port: usize, queue: &mut Queue, buffer: &mut [u8]) -> io::Result<bool> {
        // Few enough that a flood of arrivals cannot hold up departures.
        const MOST_FRAMES: usize = 16;
        for _ in 0..MOST_FRAMES {
            let Some((length, stamp)) = stamps::try_receive(&self.ports[port], buffer)? else {
                return Ok(true);
            };
            let mut state = self.state();
            queue.reshape(state.link);
            if (queue.push(stamps::monotonic(stamp), &buffer[..length])).is_err() {
                state.overflows += 1;
            }
        }
        Ok(false)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
