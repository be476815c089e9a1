//! The paper's Table 6: a line for each case, and a column for each link.

use bench_results::Metric;

use super::least;
use crate::Layout;
use crate::grid::{Grid, Line, Row};
use crate::names::{self, Name};
use crate::statistic::{Statistic, decimals_for};
use crate::table::{Cell, Column, Role, Table};

const NOTE: &str = "Median seconds until the client has verified the server's Finished / has sent its own, where that \
    is earlier. A failure ranks as slower than every success. KEX and Auth count public keys, ciphertexts and \
    signatures.";

pub(super) fn table(grid: &Grid<'_>) -> Table {
    let bytes = |metric| move |line: &&Line<'_>| Cell::number(grid.bytes(line, metric), 0);
    let mut table = Table::of(&grid.lines)
        .label("protocol", "Protocol", |line| names(grid, line).0)
        .label("algorithms", "Algorithms", |line| names(grid, line).1)
        .label("ca", "CA", |line| line.authority())
        .label("case", "", |line| line.case.to_string())
        .shown_if(false)
        .figure("kex_bytes", "KEX", "B", bytes(Metric::KexBytes))
        .figure("auth_bytes", "Auth", "B", bytes(Metric::AuthBytes))
        .finish(Layout::Summary, "Handshake latency", NOTE);
    let links = 0..grid.links.len();
    (table.columns).extend(links.flat_map(|link| link_columns(grid, link)));
    table
}

/// The protocol and the algorithms. A name of the user's stands for both.
fn names(grid: &Grid<'_>, line: &Line<'_>) -> (Name, Name) {
    let [mut protocol, mut algorithms] = names::halves(line.case);
    if let Some(given) = grid.options.names.get(&line.case.text) {
        protocol.typeset.clone_from(given);
        algorithms.typeset.clear();
    }
    (protocol, algorithms.followed_by(&line.suffix))
}

/// One column that may hold both times and the failures as text, and the same as plain numbers.
fn link_columns(grid: &Grid<'_>, link: usize) -> [Column; 4] {
    let name = &grid.links[link].name;
    let rows = grid.rows_on(link);
    let decimals = match least(rows.iter().copied(), Statistic::MEDIAN) {
        0.05.. => 3,
        fastest => decimals_for(fastest, 3).max(3),
    };
    let column = |key: &str, cell: &dyn Fn(&Row<'_>) -> Cell| {
        let cells = rows.iter().map(|row| (row.line, cell(row)));
        Column {
            key: format!("{}_{key}", name.id),
            heading: name.clone(),
            unit: "s",
            role: Role::OfLink,
            is_shown: key == "s",
            cells: cells.filter(|(_, cell)| *cell != Cell::Empty).collect(),
        }
    };
    let median = |metric| move |row: &Row<'_>| Cell::number(row.median(metric), 6);
    [
        column("s", &|row| in_words(row, decimals)),
        column("sfin_recv_s", &median(Metric::ServerFinished)),
        column("cfin_sent_s", &median(Metric::ClientFinished)),
        column("failed", &|row| row.series.failures.into()),
    ]
}

fn in_words(row: &Row<'_>, decimals: usize) -> Cell {
    let failures = row.series.failures;
    let verified = row.median(Metric::ServerFinished);
    let failed = match failures {
        0 => String::new(),
        _ => format!(" ({failures} failed)"),
    };
    Cell::Text(match verified.zip(row.median(Metric::ClientFinished)) {
        _ if failures > 0 && row.series.successes() == 0 => format!("all {failures} failed"),
        Some((f64::INFINITY, _)) => format!("{failures} of {} failed", row.series.attempts()),
        Some((verified, sent)) if sent < verified => {
            format!("{verified:.decimals$} / {sent:.decimals$}{failed}")
        }
        Some((verified, _)) if failures > 0 => format!("{verified:.decimals$}{failed}"),
        _ => return Cell::number(verified, decimals),
    })
}
