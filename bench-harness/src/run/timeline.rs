//! Joins both sides' accounts of a handshake on one clock.

use std::time::Duration;

use bench_results::{Flight, RowKey, Timeline};

use crate::worker::messages::ClientAccount;
use crate::worker::{Mark, Message};

/// The server's marks count from `server_start_s` on the client's clock.
pub(super) fn join(
    key: RowKey,
    sfin_recv_s: f64,
    client: &ClientAccount,
    server: &[Mark],
    server_start_s: f64,
    arrivals: &[Mark],
) -> Timeline {
    let client_marks = shifted(&client.activity.marks, 0.0);
    let server_marks = shifted(server, server_start_s);
    Timeline {
        key,
        sfin_recv_s: in_microseconds(sfin_recv_s),
        client_computes_s: computing(&client_marks),
        server_computes_s: computing(&server_marks),
        client_sends: flights(&client.client_messages, &client_marks, &server_marks, &[]),
        server_sends: flights(
            &client.server_messages,
            &server_marks,
            &client_marks,
            arrivals,
        ),
    }
}

/// The time from the start of a handshake's first long computation to the end of its last.
pub(super) fn turn(timeline: &Timeline) -> Option<Duration> {
    const LONG_SHARE: f64 = 0.05;
    let mut spans = [&timeline.client_computes_s[..], &timeline.server_computes_s].concat();
    let longest_s = spans
        .iter()
        .map(|[start_s, end_s]| end_s - start_s)
        .reduce(f64::max)?;
    spans.retain(|[start_s, end_s]| end_s - start_s >= LONG_SHARE * longest_s);
    let times = spans.as_flattened().iter().copied();
    Some(Duration::from_secs_f64(
        times.clone().reduce(f64::max)? - times.reduce(f64::min)?,
    ))
}

fn shifted(marks: &[Mark], start_s: f64) -> Vec<Mark> {
    let shift = |mark: &Mark| Mark {
        at_s: in_microseconds(start_s + mark.at_s),
        ..*mark
    };
    marks.iter().map(shift).collect()
}

/// Work is set off by a read or a write, so the CPU time between two marks is placed right after the first.
fn computing(marks: &[Mark]) -> Vec<[f64; 2]> {
    const SHORTEST_S: f64 = 50e-6;
    let spans = marks.windows(2).map(|pair| {
        let end_s = pair[0].at_s + (pair[1].cpu_s - pair[0].cpu_s);
        [pair[0].at_s, in_microseconds(end_s.min(pair[1].at_s))]
    });
    spans
        .filter(|[start_s, end_s]| end_s - start_s >= SHORTEST_S)
        .collect()
}

fn flights(
    messages: &[Message],
    sender: &[Mark],
    receiver: &[Mark],
    arrivals: &[Mark],
) -> Vec<Flight> {
    const SAME_FLIGHT_S: f64 = 1e-3;
    let mut flights: Vec<Flight> = Vec::new();
    for Message { name, end } in messages {
        let written = sender.iter().find(|mark| mark.sent >= *end);
        let Some((written, read)) = written.zip(receiver.iter().find(|mark| mark.received >= *end))
        else {
            break;
        };
        let arrival = arrivals.iter().find(|mark| mark.received >= *end);
        let arrived_s = arrival.map(|mark| in_microseconds(mark.at_s));
        match flights.last_mut() {
            Some(flight) if written.at_s - flight.written_s < SAME_FLIGHT_S => {
                flight.messages += &format!(" {name}");
                // Application data is read only once the messages before it have been worked on.
                if name != Flight::DATA {
                    flight.read_s = read.at_s;
                    flight.arrived_s = arrived_s;
                }
            }
            _ => flights.push(Flight {
                messages: name.clone(),
                written_s: written.at_s,
                read_s: read.at_s,
                arrived_s,
            }),
        }
    }
    flights
}

fn in_microseconds(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e6
}
