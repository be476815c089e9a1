//! Standard error: notes, and `tracing` events as one line each.

use std::collections::HashMap;
use std::fmt::{Display, Write as _};
use std::io::{self, Write};
use std::sync::{Mutex, OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use optls_files::Escaped;
use rustls_optls::net::Throttle;
use tracing::callsite::Identifier;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::fmt::FormatFields;
use tracing_subscriber::fmt::format::{DefaultFields, Writer};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};
use tracing_subscriber::util::SubscriberInitExt;

const QUEUE_LEN: usize = 1024;
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

static DETACHED: OnceLock<Detached> = OnceLock::new();

struct Detached {
    queue: NonBlocking,
    writer: Mutex<Option<WorkerGuard>>,
    /// One for each place in the code that warns.
    throttles: Mutex<HashMap<Identifier, Throttle>>,
}

/// Shows events from now on. It starts no thread, since experiments must enter namespaces first.
pub fn start() {
    let subscriber = tracing_subscriber::registry().with(LevelFilter::INFO);
    subscriber.with(Lines).init();
}

/// For a service: limits each kind of warning, and drops lines rather than stall while nobody reads.
pub fn detach() {
    DETACHED.get_or_init(|| {
        let builder = NonBlockingBuilder::default().buffered_lines_limit(QUEUE_LEN);
        let (queue, writer) = builder.finish(io::stderr());
        Detached {
            queue,
            writer: Mutex::new(Some(writer)),
            throttles: Mutex::default(),
        }
    });
}

/// Waits a moment for the lines that [`detach`] has queued. Later ones are lost.
pub fn finish() {
    let Some(writer) = DETACHED.get().and_then(|it| it.writer.lock().ok()?.take()) else {
        return;
    };
    // With a full queue, dropping the guard complains on standard output, which may be blocked too.
    let (done, finished) = mpsc::channel::<()>();
    thread::spawn(move || drop((writer, done)));
    let _ = finished.recv_timeout(FLUSH_TIMEOUT);
}

/// Prints progress, a warning or an error. A run does not fail because nobody reads it.
///
/// Lines after the first are indented, so that none passes for a note of its own.
pub fn note(text: impl Display) {
    write(text, "\n  ");
}

fn write(text: impl Display, line_break: &str) {
    let line = format!("{}\n", Escaped { text, line_break });
    let _ = match DETACHED.get() {
        Some(detached) => detached.queue.clone().write_all(line.as_bytes()),
        None => io::stderr().write_all(line.as_bytes()),
    };
}

struct Lines;

impl<S: Subscriber> Layer<S> for Lines {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let Some(left_out) = admit(event) else {
            return;
        };
        let mut text = String::from(match *event.metadata().level() {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            _ => "",
        });
        let _ = DefaultFields::new().format_fields(Writer::new(&mut text), event);
        if left_out > 0 {
            let _ = write!(text, " ({left_out} earlier ones were not logged)");
        }
        write(text, "\\n");
    }
}

/// Strangers can cause a service's warnings, so those go through a [`Throttle`].
fn admit(event: &Event<'_>) -> Option<u64> {
    let kind = event.metadata();
    let Some(detached) = DETACHED.get().filter(|_| *kind.level() == Level::WARN) else {
        return Some(0);
    };
    let mut throttles = detached.throttles.lock().ok()?;
    let throttle = throttles.entry(kind.callsite()).or_default();
    throttle.admit(Instant::now())
}
