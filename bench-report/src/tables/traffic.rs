//! Tables of bytes and packets.

use bench_results::Metric;
use optls_stats::mean;

use super::keyed;
use crate::Layout;
use crate::grid::{Grid, Line, Row};
use crate::table::{Cell, Table};

pub(super) fn bytes(grid: &Grid<'_>) -> Table {
    const NOTE: &str = "Client and Server are the TLS bytes that each sends, through its Finished.";
    let mut table = Table::of(&grid.lines)
        .label("case", "Case", |line| line.name.clone())
        .label("ca", "CA", |line| line.authority())
        .datum("modelled", |line| Cell::Flag(line.name.marks.is_modelled));
    for (metric, heading) in [
        (Metric::KexBytes, "KEX"),
        (Metric::AuthBytes, "Auth"),
        (Metric::ClientSentBytes, "Client"),
        (Metric::ServerSentBytes, "Server"),
    ] {
        let bytes = |line: &&Line<'_>| Cell::number(grid.bytes(line, metric), 0);
        table = table.figure(metric.column(), heading, "B", bytes);
    }
    table.finish(Layout::Bytes, "Bytes of a handshake", NOTE)
}

pub(super) fn wire(grid: &Grid<'_>) -> Table {
    const NOTE: &str = "Medians of the successful connections, in both directions. Handshake is the TLS bytes through \
        each side's Finished. Wire and Packets count the frames of the whole connection. Resent is the mean number of \
        retransmissions, and Any resent is the share of connections that had one.";
    let median = |metric| move |row: &&Row<'_>| Cell::number(row.median(metric), 0);
    let handshake = |row: &&Row<'_>| {
        let sent = row.median(Metric::ClientSentBytes)? + row.median(Metric::ServerSentBytes)?;
        Some(Cell::number(sent, 0))
    };
    let mean_of = |row: &Row<'_>, value: fn(f64) -> f64| {
        let resent = row.series.measured(Metric::Retransmissions);
        mean(&Vec::from_iter(resent.map(value)))
    };
    let resent = |row: &&Row<'_>| Cell::number(mean_of(row, |count| count), 2);
    let affected = |row: &&Row<'_>| Cell::number(mean_of(row, |count| 100.0 * count.min(1.0)), 1);
    let rows = grid.rows.iter().filter(|row| row.has(Metric::WireBytes));
    keyed(grid, rows, |row| row)
        .figure("handshake_bytes", "Handshake", "B", handshake)
        .figure("wire_bytes", "Wire", "B", median(Metric::WireBytes))
        .figure("packets", "Packets", "", median(Metric::Packets))
        .figure("mean_retransmissions", "Resent", "", resent)
        .figure("with_retransmissions_percent", "Any resent", "%", affected)
        .finish(Layout::Wire, "On the wire", NOTE)
}
