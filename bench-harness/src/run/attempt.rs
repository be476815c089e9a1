//! What came of one handshake.

use std::time::SystemTime;

use bench_results::{Measurement, Metric, Route, Row, Timeline};
use netsetup::Trace;

use super::timeline;
use crate::worker::messages::{Activity, ClientAccount};
use crate::worker::observed;

pub(super) struct Attempt {
    pub started: SystemTime,
    pub outcome: Result<Measurement, String>,
    pub timeline: Option<Timeline>,
    /// How many cores the client and the server kept busy while it lasted.
    pub busy_cores: [f64; 2],
    /// For how long its processes waited for a core, and the link for its emulator.
    pub held_up_s: f64,
    /// `None` on a real path.
    pub trace: Option<Trace>,
    /// In the format of `SSLKEYLOGFILE`.
    pub key_log: String,
}

impl Attempt {
    pub fn new(started: SystemTime, outcome: Result<Measurement, String>) -> Self {
        Self {
            started,
            outcome,
            timeline: None,
            busy_cores: [0.0; 2],
            held_up_s: 0.0,
            trace: None,
            key_log: String::new(),
        }
    }

    /// An outside client's handshake, as its frames show it.
    pub fn observed(due: SystemTime, trace: Option<&Trace>, key_log: String) -> Self {
        let attempt = match observed::measure(trace.map_or(&[], Trace::frames), &key_log) {
            Ok((started, measurement)) => Self::new(started, Ok(measurement)),
            Err(cause) => Self::new(due, Err(cause)),
        };
        Self { key_log, ..attempt }
    }

    pub fn with_trace(mut self, trace: Option<Trace>) -> Self {
        let traffic = trace.as_ref().and_then(Trace::traffic);
        if let (Ok(measurement), Some(traffic)) = (&mut self.outcome, traffic) {
            measurement.set(Metric::WireBytes, traffic.bytes as f64);
            measurement.set(Metric::Packets, traffic.packets as f64);
            measurement.set(Metric::Retransmissions, traffic.retransmissions as f64);
        }
        Self { trace, ..self }
    }

    /// Whether it was held up for over a hundredth of its connection, which may be 2% of its handshake.
    pub fn was_held_up(&self) -> bool {
        const TOLERATED_SHARE: f64 = 0.01;
        let whole_s = self.outcome.as_ref().ok().and_then(|measurement| {
            (measurement.get(Metric::LastByte)).or(measurement.get(Metric::ServerFinished))
        });
        whole_s.is_some_and(|whole_s| self.held_up_s > TOLERATED_SHARE * whole_s)
    }

    /// Joins both sides' accounts.
    pub fn succeeded(
        row: &Row,
        client: &ClientAccount,
        server: &Activity,
        trace: Option<&Trace>,
    ) -> Self {
        let mut measurement = client.measurement;
        let seconds = |metric| client.measurement.get(metric).unwrap_or_default();
        measurement.set(Metric::ClientCpu, client.activity.cpu_s);
        measurement.set(Metric::ServerCpu, server.cpu_s);
        let server_start_s = if row.link == Route::Real {
            // Two machines share no clock. That the server accepts half a round trip after the client has
            // connected is good enough for a picture, but it is no measurement.
            1.5 * seconds(Metric::TcpConnect) - server.marks.first().map_or(0.0, |mark| mark.at_s)
        } else {
            let start_s = unix_s(server.origin) - unix_s(client.activity.origin);
            measurement.set(
                Metric::ServerDone,
                server.established_s.map(|done_s| start_s + done_s),
            );
            start_s
        };
        let sfin_recv_s = seconds(Metric::ServerFinished);
        let whole_s = measurement.get(Metric::LastByte).unwrap_or(sfin_recv_s);
        let busy = |side: &Activity| side.marks.last().map_or(0.0, |mark| mark.cpu_s) / whole_s;
        let arrivals =
            trace.and_then(|trace| observed::arrivals(trace.frames(), client.activity.origin));
        Self {
            started: client.activity.origin,
            outcome: Ok(measurement),
            trace: None,
            key_log: client.key_log.clone(),
            timeline: Some(timeline::join(
                row.key(),
                sfin_recv_s,
                client,
                &server.marks,
                server_start_s,
                &arrivals.unwrap_or_default(),
            )),
            busy_cores: [busy(&client.activity) / row.case.slowdown(), busy(server)],
            held_up_s: client.activity.waited_s + server.waited_s,
        }
    }
}

pub(super) fn unix_s(time: SystemTime) -> f64 {
    let since = time.duration_since(SystemTime::UNIX_EPOCH);
    since.unwrap_or_default().as_secs_f64()
}
