//! Telling a process from the children of its forks.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A value that each process makes anew.
///
/// The child of a `fork` has only one of its parent's threads. What the others had locked or counted would stay so
/// for ever, so the child never looks at its parent's value.
#[derive(Debug, Default)]
pub struct ProcessLocal<T>(OnceLock<Box<Generation<T>>>);

#[derive(Debug)]
struct Generation<T> {
    process: u64,
    value: T,
    child: ProcessLocal<T>,
}

impl<T: Default> ProcessLocal<T> {
    /// No process has a value yet.
    pub const fn new() -> Self {
        Self(OnceLock::new())
    }

    /// This process's value.
    pub fn get(&self) -> &T {
        let process = identity();
        let generation = self.0.get_or_init(|| {
            Box::new(Generation {
                process,
                value: T::default(),
                child: Self::new(),
            })
        });
        if generation.process == process {
            &generation.value
        } else {
            generation.child.get()
        }
    }
}

/// A number that differs between a process and every descendant that holds a copy of its memory.
///
/// The process id alone can repeat, in a new PID namespace or once its owner has exited. The count of forks alone
/// misses a raw `clone`.
pub(crate) fn identity() -> u64 {
    static FORKS: AtomicU32 = AtomicU32::new(0);
    #[cfg(unix)]
    {
        extern "C" fn count_fork() {
            FORKS.fetch_add(1, Relaxed);
        }
        static HOOK: std::sync::Once = std::sync::Once::new();
        HOOK.call_once(|| {
            // SAFETY: the handler only touches an atomic, which is allowed in the child of a fork.
            unsafe { libc::pthread_atfork(None, None, Some(count_fork)) };
        });
    }
    u64::from(FORKS.load(Relaxed)) << 32 | u64::from(std::process::id())
}
