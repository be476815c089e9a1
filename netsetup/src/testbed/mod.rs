//! A client's and a server's namespace, and the link between them.

mod error;
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod platform;
mod trace;

use std::process::{Child, Command};

pub use error::Error;
pub use trace::{Frame, Segment, Trace, Traffic};

use crate::{Calibration, Emulator, Link, Side};
use platform::Network;

/// Proof that this process may make network namespaces.
#[derive(Debug)]
pub struct Sandbox(());

impl Sandbox {
    /// Moves the process into a user namespace of its own, unless it already has the privileges.
    ///
    /// The kernel allows that only while the process has one thread, so call this first. Files still belong to
    /// the real user.
    ///
    /// # Errors
    ///
    /// - [`Error::UnsupportedSystem`] on any system but Linux.
    /// - [`Error::AlreadyThreaded`] if the process lacks the privileges and has a second thread.
    /// - [`Error::NotPermitted`] if the system forbids user namespaces.
    /// - [`Error::System`] if the process's capabilities cannot be read.
    pub fn enter() -> Result<Self, Error> {
        platform::gain_privileges().map(Self)
    }

    /// netem if it works on this kernel, else the built-in relay.
    ///
    /// # Errors
    ///
    /// [`Error::NotPermitted`] or [`Error::System`] if the namespace in which netem is tried cannot be made. A
    /// missing netem or `tc` is no error.
    pub fn best_emulator(&self) -> Result<Emulator, Error> {
        Ok(if platform::has_netem()? {
            Emulator::Netem
        } else {
            Emulator::Builtin
        })
    }
}

/// Two namespaces that reach each other over an emulated link, and nothing else.
///
/// Offloads are off, neighbours are static, and TCP uses CUBIC and remembers nothing between connections.
/// Dropping the testbed removes the namespaces and kills the processes that it spawned.
#[derive(Debug)]
pub struct Testbed {
    network: Network,
    calibration: Calibration,
}

impl Testbed {
    /// Builds the link and measures it.
    ///
    /// # Errors
    ///
    /// - [`Error::LinkOff`] if the measured round trip or rate is not what was asked for, as on a busy machine.
    /// - [`Error::BeyondNetem`] if netem cannot make the link's jitter or take its seed.
    /// - [`Error::MissingProgram`] or [`Error::Program`] if `ip` or `tc` is missing or fails.
    /// - [`Error::MissingKernelFeature`] if the kernel lacks a module that the link needs.
    /// - [`Error::NotPermitted`] if the kernel refuses another namespace.
    /// - [`Error::System`] if another system call fails, for instance because too many files are open.
    pub fn new(_: &Sandbox, link: Link, emulator: Emulator) -> Result<Self, Error> {
        let mut network = Network::steady(link, emulator)?;
        let calibration = network.measure()?;
        if !calibration.matches(&link) {
            return Err(Error::LinkOff {
                link,
                emulator,
                measured: calibration,
            });
        }
        // Loss, jitter and a short queue would blur the measurement, so they start after it.
        network.reshape(link)?;
        Ok(Self {
            network,
            calibration,
        })
    }

    /// What the link measured when it was built.
    pub fn calibration(&self) -> Calibration {
        self.calibration
    }

    /// Runs `job` on a thread inside one namespace. Sockets that it opens stay there, wherever they are used.
    ///
    /// # Panics
    ///
    /// If `job` panics, or an earlier job on that side did. A panic ends the side's thread, so [`spawn`](Self::spawn)
    /// and [`capture`](Self::capture) panic from then on too.
    pub fn run<T: Send + 'static>(
        &self,
        side: Side,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        self.network.run(side, job)
    }

    /// Starts a process in one namespace. It is killed when the testbed or this process ends.
    ///
    /// # Errors
    ///
    /// [`Error::System`] if the process cannot be started, for instance because its program does not exist.
    ///
    /// # Panics
    ///
    /// If a job of [`run`](Self::run) has panicked on that side.
    pub fn spawn(&self, side: Side, command: Command) -> Result<Child, Error> {
        self.network.spawn(side, command)
    }

    /// Starts to record the frames that cross the link.
    ///
    /// # Errors
    ///
    /// [`Error::MissingKernelFeature`] if the kernel has no packet sockets, and [`Error::System`] if the process may
    /// open no more files or start no more threads.
    ///
    /// # Panics
    ///
    /// If a job of [`run`](Self::run) has panicked on either side.
    pub fn capture(&self) -> Result<Capture, Error> {
        self.network.capture().map(Capture)
    }

    /// Packets that were dropped for lack of queue space.
    ///
    /// `None` for netem on a lossy link without `queue`, since it counts both kinds of drop together.
    ///
    /// # Errors
    ///
    /// - [`Error::System`] if the built-in relay has stopped with an error, or a system call fails.
    /// - [`Error::MissingProgram`] or [`Error::Program`] if netem's counters cannot be read with `tc`.
    pub fn overflows(&self) -> Result<Option<u64>, Error> {
        self.network.overflows()
    }

    /// The most by which a packet left too late, since the last call. netem needs no thread, and counts as punctual.
    pub fn take_lateness(&self) -> std::time::Duration {
        self.network.take_lateness()
    }
}

/// A recording in progress, from [`Testbed::capture`].
#[derive(Debug)]
pub struct Capture(platform::Capture);

impl Capture {
    /// Waits for the frames that are on their way and for the answers to them, and ends the recording.
    ///
    /// # Errors
    ///
    /// If the frames could not be read from the kernel.
    pub fn finish(self) -> Result<Trace, Error> {
        self.0.finish()
    }
}
