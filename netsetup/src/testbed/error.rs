//! Why a link could not be built.

use std::io;

use crate::{Calibration, Emulator, Link};

/// Why a testbed could not be built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The operating system has no network namespaces.
    #[error(
        "the experiment needs Linux network namespaces, and this is {}; run it in a Linux virtual machine",
        std::env::consts::OS
    )]
    UnsupportedSystem,

    /// The process may not make namespaces.
    #[error(
        "cannot make network namespaces: {0}. Run as root, or allow user namespaces (sysctl \
         user.max_user_namespaces above 0; on Debian kernel.unprivileged_userns_clone=1; on Ubuntu \
         kernel.apparmor_restrict_unprivileged_userns=0; in Docker --cap-add SYS_ADMIN --cap-add NET_ADMIN)"
    )]
    NotPermitted(io::Error),

    /// [`Sandbox::enter`](crate::Sandbox::enter) was called too late.
    #[error("without root, the sandbox must be entered before the process starts a second thread")]
    AlreadyThreaded,

    /// A program of iproute2 is not installed.
    #[error(
        "the program `{0}` was not found; install iproute2 (`apt install iproute2`, `dnf install iproute iproute-tc`)"
    )]
    MissingProgram(&'static str),

    /// A program of iproute2 failed.
    #[error("`{command}` failed: {message}")]
    Program {
        /// The command line.
        command: String,
        /// What it printed.
        message: String,
    },

    /// The kernel lacks a feature.
    #[error(
        "the kernel has no {feature} ({cause}); load it with `sudo modprobe {module}`, or use a kernel that has it"
    )]
    MissingKernelFeature {
        /// What is missing.
        feature: &'static str,
        /// The kernel module that provides it.
        module: &'static str,
        /// How that showed.
        cause: String,
    },

    /// The link has an option that only the built-in emulator can honour here.
    #[error("netem cannot make this link, because {0}; the emulator `builtin` can")]
    BeyondNetem(&'static str),

    /// The link does not behave as asked.
    #[error(
        "the link {link} is off: {emulator} gave {measured}. Stop other work on this machine, or ask for a \
         lower rate or a longer round trip"
    )]
    LinkOff {
        /// What was asked for.
        link: Link,
        /// What made the link.
        emulator: Emulator,
        /// The last measurement.
        measured: Calibration,
    },

    /// A system call failed.
    #[error("cannot {action}: {cause}")]
    System {
        /// What was being done.
        action: &'static str,
        /// The system's error.
        cause: io::Error,
    },
}

impl Error {
    #[cfg(target_os = "linux")]
    pub(crate) fn system<E: Into<io::Error>>(action: &'static str) -> impl FnOnce(E) -> Self {
        move |cause| Self::System {
            action,
            cause: cause.into(),
        }
    }
}
