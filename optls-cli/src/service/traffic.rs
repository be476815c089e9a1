//! Counting an application's bytes, for its connection and for the process.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use metrics::{Counter, counter, describe_counter};

const BYTES: &str = "optls_connection_bytes_total";

static FROM_CLIENTS: LazyLock<Counter> =
    LazyLock::new(|| counter!(BYTES, "direction" => "from_client"));
static TO_CLIENTS: LazyLock<Counter> =
    LazyLock::new(|| counter!(BYTES, "direction" => "to_client"));

/// Call it once the recorder is installed, and before anything counts.
pub fn start_recording() {
    describe_counter!(
        BYTES,
        "Bytes that connections carried, without those of TLS"
    );
    FROM_CLIENTS.increment(0);
    TO_CLIENTS.increment(0);
}

pub struct Traffic {
    pub from_client: Meter,
    pub to_client: Meter,
}

/// One direction of one connection.
pub struct Meter {
    own: AtomicU64,
    of_process: &'static Counter,
}

impl Traffic {
    pub fn new() -> Self {
        let meter = |of_process| Meter {
            own: AtomicU64::new(0),
            of_process,
        };
        Self {
            from_client: meter(&FROM_CLIENTS),
            to_client: meter(&TO_CLIENTS),
        }
    }
}

impl Meter {
    pub fn add(&self, len: usize) {
        self.own.fetch_add(len as u64, Relaxed);
        self.of_process.increment(len as u64);
    }

    pub fn total(&self) -> u64 {
        self.own.load(Relaxed)
    }
}
