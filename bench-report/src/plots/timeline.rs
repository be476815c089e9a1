//! Who computes and who waits, in one handshake of each case.

use bench_results::{Flight, Timeline};

use super::{Figures, Source, largest, parts};
use crate::drawing::{Axis, Colour, Figure, Key, Mark, Panel, Side, Symbol};

pub(super) const CAPTION: &str = "A typical handshake of each case, each on its own scale. TCP's handshake comes first. A line \
    runs from the writing of a flight until it has reached the other side. A side lacks a core when it has read all that its next \
    flight needs and is given no CPU time; that time is drawn after the computation. A computation that ends in no flight was \
    probably slowed as much as the others.";

const MOST_PANELS: usize = 40;
const COMPUTES: Colour = Colour::SERIES[1];
const LACKS_A_CORE: Colour = Colour::SERIES[4];
const PROBABLY: f64 = 0.6;
const IN_FLIGHT: Colour = Colour::SERIES[0];
const VERIFIED: Colour = Colour::SERIES[2];
/// The part of the axis that a character of a label takes, in a paper's column.
const CHARACTER: f64 = 0.027;

/// A start and an end, in seconds.
type Span = [f64; 2];

pub(super) fn figures(source: Source<'_>) -> Figures<'_> {
    Box::new((0..source.grid.links.len()).flat_map(move |link| {
        let all = source.grid.results.timelines.iter();
        let timelines =
            all.filter(|timeline| timeline.key.link.text == source.grid.links[link].name.id);
        parts(timelines.collect(), MOST_PANELS).map(move |timelines| Figure {
            title: format!("Timelines on {}", source.link(link)),
            subtitle: String::new(),
            legend: vec![
                Key::new("computes", None, COMPUTES),
                Key::new("lacks a core", None, LACKS_A_CORE),
                Key::new("probably lacks one", None, LACKS_A_CORE.paler(PROBABLY)),
                Key::new("waits for the other side", None, Colour::GREY),
                Key::new("in flight", None, IN_FLIGHT),
                Key::new("server's Finished verified", Symbol::Diamond, VERIFIED),
            ],
            panels: timelines.into_iter().map(|it| panel(source, it)).collect(),
        })
    }))
}

fn panel(source: Source<'_>, timeline: &Timeline) -> Panel {
    let end_s =
        largest(timeline.server_sends.iter().map(|flight| flight.read_s)).max(timeline.sfin_recv_s);
    let at = |seconds: f64, y: f64| (seconds * 1e3, y);
    let computes = [&timeline.client_computes_s, &timeline.server_computes_s];
    let sends = [&timeline.client_sends, &timeline.server_sends];
    let mut marks = Vec::new();
    for side in [0, 1] {
        let y = side as f64;
        let bar = |[start_s, end_s]: [f64; 2], colour| {
            Mark::Box([at(start_s, y - 0.12), at(end_s, y + 0.12)], colour)
        };
        marks.push(Mark::Line(vec![at(0.0, y), at(end_s, y)], Colour::GREY));
        let colours = [LACKS_A_CORE, LACKS_A_CORE.paler(PROBABLY)];
        let starved = without_a_core(computes[side], sends[side], sends[1 - side]);
        for (mut spans, colour) in starved.into_iter().zip(colours) {
            // Shorter gaps are the scheduler's ordinary delays.
            spans.retain(|span| length(span) > end_s / 300.0);
            marks.extend(spans.into_iter().map(|span| bar(span, colour)));
        }
        marks.extend(computes[side].iter().map(|&span| bar(span, COMPUTES)));
    }
    for (y, sends) in [0.0, 1.0].into_iter().zip(sends) {
        for flight in sends {
            let arrival = at(flight.arrived_s.unwrap_or(flight.read_s), 1.0 - y);
            marks.push(Mark::Line(
                vec![at(flight.written_s, y), arrival],
                IN_FLIGHT,
            ));
        }
        let departures = sends.iter().map(|flight| at(flight.written_s, y));
        marks.push(Mark::Symbols(
            departures.collect(),
            Symbol::Dot,
            Colour::INK,
        ));
        for (flights, distance) in label_lines(sends).into_iter().zip([0.28, 0.58]) {
            let height = y + distance * (2.0 * y - 1.0);
            let labels = flights.iter().zip(label_centres(flights, end_s));
            marks.extend(labels.map(|(it, centre_s)| {
                Mark::Text(at(centre_s, height), Side::On, it.messages.clone())
            }));
        }
    }
    let verified = vec![at(timeline.sfin_recv_s, 0.0)];
    marks.push(Mark::Symbols(verified, Symbol::Diamond, VERIFIED));
    let rows = (source.grid.rows.iter()).filter(|row| row.series.key == timeline.key);
    let name = source.grid.case_name(&timeline.key.case);
    let case = source.spell(&name.marked(rows.map(|row| row.marks).collect()));
    let mut sides = Axis::named("", vec!["client".into(), "server".into()]);
    sides.range = [-0.75, 1.75];
    Panel {
        title: format!("{case}: {:.1} ms", timeline.sfin_recv_s * 1e3),
        ..Panel::new(130, Axis::linear("ms", 0.0, end_s * 1e3), sides, marks)
    }
}

/// When a side had work and no CPU time: certainly, and probably.
///
/// From its last read or write until it writes a flight of the handshake, a side needs nothing from the other. When
/// it finished any other computation was not recorded.
fn without_a_core(computes: &[Span], sends: &[Flight], receives: &[Flight]) -> [Vec<Span>; 2] {
    let events = (sends.iter().map(|it| it.written_s)).chain(receives.iter().map(|it| it.read_s));
    // Before its first flight the client connects, so it has work only from when it first computes.
    let first_work = computes.first().map(|span| span[0]);
    let handshake = sends.iter().filter(|it| it.messages != Flight::DATA);
    let busy = Vec::from_iter(handshake.filter_map(|flight| {
        let earlier = events.clone().filter(|&event| event < flight.written_s);
        Some([earlier.reduce(f64::max).or(first_work)?, flight.written_s])
    }));
    let mut certain = Vec::new();
    for &[mut from, until] in &busy {
        for &[start, end] in computes.iter().filter(|span| span[0] < until) {
            certain.extend((from < start).then_some([from, start]));
            from = from.max(end);
        }
        certain.extend((from < until).then_some([from, until]));
    }

    let [busy_s, starved_s] = [&busy, &certain].map(|spans| spans.iter().map(length).sum::<f64>());
    let is_open = |span: &&Span| busy.iter().all(|it| !(it[0]..it[1]).contains(&span[0]));
    let probable = computes.iter().filter(is_open).filter_map(|span| {
        let later = events.clone().filter(|&event| event > span[1]);
        let next_event = later.reduce(f64::min)?;
        let delay = length(span) * starved_s / (busy_s - starved_s);
        (delay.is_finite()).then(|| [span[1], next_event.min(span[1] + delay)])
    });
    [certain, probable.collect()]
}

fn length([start, end]: &Span) -> f64 {
    end - start
}

/// The flights whose labels fit on one line, and the rest.
fn label_lines(flights: &[Flight]) -> [&[Flight]; 2] {
    let mut used = 0.0;
    let fitting = flights.iter().take_while(|flight| {
        used += label_share(flight);
        used <= 1.0
    });
    flights.split_at(fitting.count()).into()
}

fn label_share(flight: &Flight) -> f64 {
    (flight.messages.chars().count() + 1) as f64 * CHARACTER
}

/// As near to each flight's start as keeps the labels apart and inside the plot.
fn label_centres(flights: &[Flight], end_s: f64) -> Vec<f64> {
    let half = |flight: &Flight| label_share(flight) * end_s / 2.0;
    let mut free_from = 0.0;
    let mut centres = Vec::from_iter(flights.iter().map(|flight| {
        let centre = flight.written_s.max(free_from + half(flight));
        free_from = centre + half(flight);
        centre
    }));
    let mut free_until = end_s;
    for (centre, flight) in centres.iter_mut().zip(flights).rev() {
        *centre = centre.min(free_until - half(flight));
        free_until = *centre - half(flight);
    }
    centres
}
