//! The table of one server under load.

use std::collections::HashMap;

use bench_results::LoadLevel;
use itertools::Itertools;

use crate::grid::Grid;
use crate::names::Name;
use crate::statistic::{Statistic, Unit};
use crate::table::{Cell, Role, Table};
use crate::{Layout, grouped};

const NOTE: &str = "Clients arrive at random, at the offered rate. A latency runs from when a client was due until it \
    has the reply, and a failure ranks as slower than every success. Low and High bound the median with 95% \
    confidence. CPU time is for each client that was served.";

pub(super) fn table(grid: &Grid<'_>) -> Table {
    let levels = &grid.results.capacity;
    let is_merged = !levels.iter().map(|level| &level.machine).all_equal();
    let rows = grouped(levels.iter().map(|it| ((&it.case, &it.link), it))).into_values();
    let order = |a: &&LoadLevel, b: &&LoadLevel| a.offered_per_s.total_cmp(&b.offered_per_s);
    let ms = Unit::MILLISECONDS;
    let each = |it: &LoadLevel, cpu_s: f64| (it.served() > 0).then(|| cpu_s / it.served() as f64);
    let offered = |level: &&LoadLevel| Cell::number(level.offered_per_s, 2);
    let completed = |level: &&LoadLevel| Cell::number(level.completed_per_s(), 2);
    let tail = |level: &&LoadLevel| Some(level.latencies().estimate(0.95)?.value);
    let table = Table::of(rows.flat_map(|levels| levels.into_iter().sorted_by(order)))
        .label("case", "Case", |level| grid.case_name(&level.case))
        .label("link", "Link", |level| {
            Name::of_link(&level.link, &grid.options)
        })
        .marks(|level| grid.case_name(&level.case).marks)
        .datum("metric", |_| "latencies_s".to_owned())
        .label("machine", "Machine", |level| level.machine.clone())
        .shown_if(is_merged)
        .figure("offered_per_s", "Offered", "1/s", offered)
        .role(Role::Key)
        .figure("completed_per_s", "Served", "1/s", completed)
        .figure("count", "Count", "", |level| level.served())
        .figure("failed", "Failed", "", |level| level.failures())
        .estimate("median", "Median", ms, |it| it.latencies().estimate(0.5))
        .value("p95", "P95", ms, tail)
        .p95_needs()
        .value("server_cpu", "Server CPU", ms, |it| {
            each(it, it.server_cpu_s)
        })
        .value("client_cpu", "Client CPU", ms, |it| {
            each(it, it.client_cpu_s)
        });
    let mut note = NOTE.to_owned() + &Statistic::P95.requirement();
    let Some(baseline) = &grid.baseline else {
        return table.finish(Layout::Capacity, "Capacity (ms)", &note);
    };
    note += &format!(
        " The ratio is the median's to the baseline's at the same load{}.",
        grid.pairing()
    );
    let setting = |it: &LoadLevel| {
        (
            it.link.text.clone(),
            it.machine.clone(),
            it.offered_per_s.to_bits(),
        )
    };
    let by_key =
        HashMap::<_, _>::from_iter(levels.iter().map(|it| ((it.case.clone(), setting(it)), it)));
    let other = |level: &LoadLevel| {
        by_key
            .get(&(baseline.of(&level.case), setting(level)))
            .copied()
    };
    let median = |level: &LoadLevel| level.latencies().estimate(0.5);
    table
        .label("baseline", "Against", |level| {
            other(level).map_or(Name::same("none"), |it| grid.case_name(&it.case))
        })
        .ratio("Ratio", |level| match other(level)? {
            other if other.case == level.case => None,
            other => median(level)?.divided_by(median(other)?),
        })
        .finish(Layout::Capacity, "Capacity (ms)", &note)
}
