//! The tables of a report.

mod capacity;
pub(crate) mod comparison;
mod latency;
pub(crate) mod operations;
mod overview;
mod ratios;
pub(crate) mod speeds;
mod summary;
mod traffic;

use bench_results::Results;

use crate::grid::{Grid, Row};
use crate::statistic::{Statistic, Unit};
use crate::table::{Builder, Role, Table};

/// Every run has the summary, the details and the bytes, even if they are empty. The others come with their data.
pub(crate) fn all(results: &Results, grid: &Grid<'_>) -> Vec<Table> {
    let optional = |table: Table| (table.row_count > 0).then_some(table);
    let tables = [
        optional(overview::table(grid)),
        Some(summary::table(grid)),
        optional(ratios::to_baseline(grid)),
        optional(ratios::winners(grid)),
        Some(latency::detailed(grid)),
        optional(latency::tail(grid)),
        optional(latency::phases(grid)),
        optional(latency::drift(results, grid)),
        optional(latency::machines(grid)),
        Some(traffic::bytes(grid)),
        optional(traffic::wire(grid)),
        optional(capacity::table(grid)),
        results.primitives.as_ref().map(speeds::primitives),
    ];
    tables.into_iter().flatten().collect()
}

/// Begins a table with the columns that say which row of the run a line is about.
fn keyed<R>(
    grid: &Grid<'_>,
    entries: impl IntoIterator<Item = R>,
    row: impl Fn(&R) -> &Row<'_>,
) -> Builder<R> {
    let case = |entry: &R| {
        grid.case_name(&row(entry).series.key.case)
            .marked(row(entry).marks)
    };
    Table::of(entries)
        .label("case", "Case", case)
        .label("link", "Link", |it| grid.links[row(it).link].name.clone())
        .marks(|it| row(it).marks)
        .figure("pairs", "Pairs", "", |it| row(it).series.key.pairs as usize)
        .role(Role::Key)
        .shown_if(grid.lines.iter().any(|line| !line.suffix.is_empty()))
}

/// The least of the rows' figures, which decides how many digits a table needs.
fn least<'a>(rows: impl IntoIterator<Item = &'a Row<'a>>, statistic: Statistic) -> f64 {
    let estimates = rows.into_iter().filter_map(|row| row.estimate(statistic));
    estimates.map(|it| it.value).fold(f64::INFINITY, f64::min)
}

/// The statistic's unit. Times on fast links get microseconds.
fn unit(grid: &Grid<'_>, statistic: Statistic) -> Unit {
    let mut unit = statistic.unit();
    if unit == Unit::MILLISECONDS && least(&grid.rows, statistic) < 0.01 {
        unit.decimals = 3;
    }
    unit
}
