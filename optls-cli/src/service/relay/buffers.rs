//! The relay's memory.
//!
//! A thread reads and converts in two large buffers, which all its connections share. A connection keeps bytes of its
//! own only while its receiver has no room for them. The more are kept in all, the less each read takes.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The most plaintext in one TLS record.
pub const RECORD_LEN: usize = 16 << 10;
const MAX_READ_LEN: usize = 16 * RECORD_LEN;
/// Also has room for headers and tags, or for a record that the last read began.
const OUTPUT_LEN: usize = MAX_READ_LEN + 2 * RECORD_LEN;
/// Each time that this much more is kept, reads become half as long, down to one record.
const HALVING_STEP: usize = 8 << 20;

static KEPT: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static INPUT: RefCell<Vec<u8>> = RefCell::new(vec![0; MAX_READ_LEN]);
    static OUTPUT: Cell<Option<Vec<u8>>> = const { Cell::new(None) };
}

/// Lends room for one read.
pub fn with_input<T>(read: impl FnOnce(&mut [u8]) -> T) -> T {
    INPUT.with_borrow_mut(|input| read(&mut input[..read_len(KEPT.load(Relaxed))]))
}

fn read_len(kept: usize) -> usize {
    let most_halvings = (MAX_READ_LEN / RECORD_LEN).ilog2() as usize;
    MAX_READ_LEN >> most_halvings.min(kept / HALVING_STEP)
}

/// What a direction has yet to write.
#[derive(Default)]
pub struct Unwritten {
    bytes: Vec<u8>,
    written: usize,
    /// Whether `bytes` is the thread's buffer. Otherwise it counts as kept.
    is_borrowed: bool,
}

impl Unwritten {
    /// What `fill` appends to the thread's buffer, and what it returns.
    pub fn filled_by<T>(fill: impl FnOnce(&mut Vec<u8>) -> T) -> (Self, T) {
        let mut bytes = (OUTPUT.take()).unwrap_or_else(|| Vec::with_capacity(OUTPUT_LEN));
        bytes.clear();
        let outcome = fill(&mut bytes);
        let unwritten = Self {
            bytes,
            written: 0,
            is_borrowed: true,
        };
        (unwritten, outcome)
    }

    pub fn rest(&self) -> &[u8] {
        &self.bytes[self.written..]
    }

    pub fn advance(&mut self, len: usize) {
        self.written += len;
    }

    /// Gives the thread its buffer back. Call it before any wait.
    pub fn keep(&mut self) {
        if self.is_borrowed {
            KEPT.fetch_add(self.rest().len(), Relaxed);
            *self = Self {
                bytes: self.rest().to_vec(),
                written: 0,
                is_borrowed: false,
            };
        }
    }
}

impl Drop for Unwritten {
    fn drop(&mut self) {
        if self.is_borrowed {
            OUTPUT.set(Some(std::mem::take(&mut self.bytes)));
        } else if !self.bytes.is_empty() {
            KEPT.fetch_sub(self.bytes.len(), Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_shrink_while_much_is_kept_and_grow_again() {
        let next_len = || with_input(|input| input.len());
        let stall = |_| {
            let (mut unwritten, ()) = Unwritten::filled_by(|bytes| bytes.resize(next_len(), 7));
            unwritten.advance(1);
            unwritten.keep();
            unwritten
        };
        let stalled = Vec::from_iter((0..1000).map(stall));
        assert_eq!(stalled[0].rest(), vec![7; MAX_READ_LEN - 1]);
        let held: usize = stalled.iter().map(|each| each.bytes.capacity()).sum();
        assert!(held < 4 * HALVING_STEP + 1000 * RECORD_LEN);
        assert_eq!(next_len(), RECORD_LEN);
        drop(stalled);
        assert_eq!(next_len(), MAX_READ_LEN);
    }
}
