//! Tables of times, with a line for each row of the run.

use bench_results::{Metric, Results};
use itertools::Itertools;
use optls_stats::{Sequence, mean};

use super::{keyed, unit};
use crate::grid::{Grid, Row};
use crate::statistic::{Statistic, finite};
use crate::table::{Cell, Table};
use crate::{Layout, drift};

pub(super) fn detailed(grid: &Grid<'_>) -> Table {
    let [middle, p95] = [0.5, 0.95].map(|fraction| grid.statistic.at(fraction));
    let note = format!(
        "Median to P95 describe the {}. Low and High bound the median with 95% confidence, from six samples on.{} The \
         columns after P95 are medians; CPU time includes what was computed beforehand. Count, Mean and CPU time are \
         of the successes. In other times, a failure ranks as slower than every success.",
        middle.quantity(),
        p95.requirement(),
    );
    let own = unit(grid, middle);
    let ms = unit(grid, Statistic::MEDIAN);
    let median = |metric| move |row: &&Row<'_>| row.median(metric);
    keyed(grid, &grid.rows, |row| row)
        .shown_if(true)
        .datum("metric", |_| middle.metric.to_string())
        .figure("count", "Count", "", |row| row.series.successes())
        .figure("failed", "Failed", "", |row| row.series.failures)
        .estimate("median", "Median", own, |it| it.estimate(middle))
        .value("mean", "Mean", own, |row| {
            mean(successes(row, middle.metric))
        })
        .value("p95", "P95", own, |it| Some(it.estimate(p95)?.value))
        .p95_needs()
        .value("cfin_sent", "Fin sent", ms, median(Metric::ClientFinished))
        .value("first_byte", "First byte", ms, median(Metric::FirstByte))
        .value("client_cpu", "Client CPU", ms, median(Metric::ClientCpu))
        .value("server_cpu", "Server CPU", ms, median(Metric::ServerCpu))
        .finish(Layout::Detailed, "Handshakes in detail (ms)", &note)
}

pub(super) fn tail(grid: &Grid<'_>) -> Table {
    let p95 = grid.statistic.at(0.95);
    let note = format!(
        "The 95th percentile of the {}.{} In times, a failure ranks as slower than every success. Low and High bound \
         it with 95% confidence; High takes 72 samples.",
        p95.quantity(),
        p95.requirement(),
    );
    let unit = unit(grid, p95.at(0.5));
    let rows = grid.rows.iter().filter(|row| row.series.attempts() > 0);
    let failed = |row: &&Row<'_>| Cell::number(row.failed_percent(), 1);
    let at = |fraction| {
        move |row: &&Row<'_>| {
            let successes = Sequence::unordered(successes(row, p95.metric).into());
            Some(successes.estimate(fraction)?.value)
        }
    };
    keyed(grid, rows, |row| row)
        .datum("metric", |_| p95.metric.to_string())
        .figure("failed_percent", "Failed", "%", failed)
        .estimate("p95", "P95", unit, |row| row.estimate(p95))
        .p95_needs()
        .value("success_median", "Median of successes", unit, at(0.5))
        .shown_if(grid.has_failures())
        .value("success_p95", "P95 of successes", unit, at(0.95))
        .shown_if(grid.has_failures())
        .finish(Layout::Tail, "The slowest handshakes (ms)", &note)
}

pub(super) fn phases(grid: &Grid<'_>) -> Table {
    const NOTE: &str = "Median times from the client's call to connect. The client sends its Finished and verifies the \
        server's. The server is done once it has verified the client's. The bytes are the reply's.";
    const PHASES: [(Metric, &str); 6] = [
        (Metric::TcpConnect, "TCP"),
        (Metric::ClientFinished, "Fin sent"),
        (Metric::ServerFinished, "Fin verified"),
        (Metric::ServerDone, "Server done"),
        (Metric::FirstByte, "First byte"),
        (Metric::LastByte, "Last byte"),
    ];
    let ms = unit(grid, Statistic::MEDIAN);
    let has_phases = (PHASES.iter()).any(|&(metric, _)| !metric.is_basic() && grid.has(metric));
    let mut table = keyed(grid, grid.rows.iter().filter(|_| has_phases), |row| row);
    for (metric, heading) in PHASES {
        let name = metric.column().trim_end_matches("_s");
        table = table.value(name, heading, ms, |row| row.median(metric));
    }
    table.finish(Layout::Phases, "Phases of a connection (ms)", NOTE)
}

pub(super) fn drift(results: &Results, grid: &Grid<'_>) -> Table {
    const NOTE: &str = "Worth is the number of independent samples that would bound the median latency as well. Lag 1 \
        is the correlation of each sample's rank with the next one's. The fifths are medians of consecutive samples. \
        Span is the part of the run between the row's first sample and its last.";
    type Entry<'a> = (&'a Row<'a>, Option<f64>);
    let ms = unit(grid, Statistic::MEDIAN);
    let is_known = (grid.rows.iter()).any(|row| row.latencies().autocorrelation().is_some());
    let rows = grid.rows.iter().zip(drift::shares_of_run(results));
    let worth = |(row, _): &Entry<'_>| Cell::number(row.latencies().effective_count(), 0);
    let lag = |(row, _): &Entry<'_>| Cell::number(row.latencies().autocorrelation(), 2);
    let fastest = |(row, _): &Entry<'_>| Some(row.latencies().drift()?.least);
    let slowest = |(row, _): &Entry<'_>| Some(row.latencies().drift()?.most);
    let span = |(_, share): &Entry<'_>| Cell::number(share.map(|share| 100.0 * share), 0);
    keyed(grid, rows.filter(|_| is_known), |(row, _)| row)
        .datum("metric", |_| Metric::ServerFinished.to_string())
        .figure("samples", "Samples", "", |(row, _)| row.series.attempts())
        .figure("effective_samples", "Worth", "", worth)
        .figure("autocorrelation", "Lag 1", "", lag)
        .value("fastest_fifth", "Fastest fifth", ms, fastest)
        .value("slowest_fifth", "Slowest fifth", ms, slowest)
        .figure("share_of_run_percent", "Span", "%", span)
        .finish(Layout::Drift, "Drift", NOTE)
}

pub(super) fn machines(grid: &Grid<'_>) -> Table {
    let median = grid.statistic.at(0.5);
    let note = format!(
        "The {}, with its 95% confidence interval. The other tables pool the machines.",
        median.description()
    );
    let unit = unit(grid, median);
    let is_merged = !(grid.rows.iter().flat_map(|row| &row.series.machines)).all_equal();
    let rows = grid.rows.iter().filter(|_| is_merged).flat_map(|row| {
        let times = move |machine| row.series.ranked_on(median.metric, machine);
        let machines = row.series.machines.iter().enumerate();
        machines.map(move |(machine, name)| (row, name, Sequence::new(times(machine))))
    });
    let failed = |times: &Sequence| times.sorted().len() - finite(times.sorted()).len();
    keyed(grid, rows, |(row, ..)| row)
        .label("machine", "Machine", |(_, name, _)| name.to_string())
        .datum("metric", |_| median.metric.to_string())
        .figure("count", "Count", "", |(.., it)| finite(it.sorted()).len())
        .figure("failed", "Failed", "", |(.., times)| failed(times))
        .estimate("median", "Median", unit, |(.., times)| {
            match median.ranks_failures() {
                true => times.estimate(0.5),
                false => Sequence::unordered(finite(times.sorted()).into()).estimate(0.5),
            }
        })
        .finish(Layout::Machines, "By machine (ms)", &note)
}

/// Their values, ascending.
fn successes<'a>(row: &'a Row<'_>, metric: Metric) -> &'a [f64] {
    finite(row.sequence(metric).sorted())
}
