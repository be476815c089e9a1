//! Collecting the library's warnings.

use std::cell::RefCell;
use std::fmt::{Debug, Write};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};

use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::{Event, Level, Metadata, Subscriber};

thread_local!(static WARNINGS: RefCell<String> = const { RefCell::new(String::new()) });

static OF_ALL_THREADS: Mutex<String> = Mutex::new(String::new());

/// Runs `action`, and returns the warnings that it gave on this thread, a line each.
pub fn during<T>(action: impl FnOnce() -> T) -> (T, String) {
    // A subscriber for one thread would miss a call site that another thread has reached first.
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| tracing::subscriber::set_global_default(Collector).unwrap());
    WARNINGS.take();
    (action(), WARNINGS.take())
}

/// Waits until any thread has warned of `text`, since the first call of [`during`].
pub fn wait_for(text: &str) {
    let start = Instant::now();
    while !OF_ALL_THREADS.lock().unwrap().contains(text) {
        assert!(
            start.elapsed() < Duration::from_mins(2),
            "no warning of {text}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}

struct Collector;

impl Subscriber for Collector {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        *metadata.level() == Level::WARN
    }

    fn event(&self, event: &Event<'_>) {
        event.record(&mut |_: &Field, value: &dyn Debug| {
            WARNINGS.with_borrow_mut(|lines| writeln!(lines, "{value:?}").unwrap());
            writeln!(OF_ALL_THREADS.lock().unwrap(), "{value:?}").unwrap();
        });
    }

    fn new_span(&self, _: &Attributes<'_>) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record<'_>) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}
