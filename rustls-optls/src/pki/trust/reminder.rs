//! Warning of revocation lists that are soon due, even in a process that sees no handshake for days.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, SystemTime};

use optls_files::x509::show_name;

use super::list::List;
use crate::config_error::show_time;

const DAY: Duration = Duration::from_hours(24);
/// Long enough to span a weekend, and short enough to keep quiet about a weekly list that is renewed daily.
const NOTICE: Duration = Duration::from_hours(5 * 24);

/// Warns at once, and then daily until it is dropped.
#[derive(Debug)]
pub(super) struct Reminder {
    _ends_thread: Sender<()>,
}

struct Deadline {
    issuer: String,
    due: SystemTime,
}

impl Reminder {
    pub(super) fn start<'a>(lists: impl Iterator<Item = &'a List>, refuses: bool) -> Self {
        let deadlines = Vec::from_iter(lists.map(|list| Deadline {
            issuer: show_name(&list.issuer),
            due: list.next_update,
        }));
        // Warns, and says how long to wait.
        let remind = move || {
            deadlines.iter().for_each(|deadline| deadline.warn(refuses));
            deadlines
                .iter()
                .map(Deadline::until_whole_days)
                .min()
                .unwrap_or(DAY)
        };
        let mut wait = remind();
        let (sender, dropped) = mpsc::channel();
        let reminders = move || {
            while dropped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout) {
                wait = remind();
            }
        };
        if let Err(error) = thread::Builder::new()
            .name("optls-reminder".into())
            .spawn(reminders)
        {
            tracing::warn!("no further warning will say that a revocation list is due: {error}");
        }
        Self {
            _ends_thread: sender,
        }
    }
}

impl Deadline {
    fn warn(&self, refuses: bool) {
        let state = match self.due.duration_since(SystemTime::now()) {
            Ok(left) if left > NOTICE => return,
            Ok(_) => "will soon be overdue: the next one is",
            Err(_) => "is overdue: the next one was",
        };
        let effect = if refuses {
            ". Without it, that CA's peers are refused"
        } else {
            ""
        };
        let issuer = &self.issuer;
        let due = show_time(&self.due);
        tracing::warn!("the revocation list of \"{issuer}\" {state} due at {due}{effect}");
    }

    /// The time until the list is due in a whole number of days.
    fn until_whole_days(&self) -> Duration {
        let left = self.due.duration_since(SystemTime::now());
        left.map_or(DAY, |left| {
            Duration::from_secs(left.as_secs() % DAY.as_secs() + 1)
        })
    }
}
