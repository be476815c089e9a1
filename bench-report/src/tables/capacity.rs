//! The table of one server under load.

use bench_results::LoadLevel;
use itertools::Itertools;

use crate::names::Name;
use crate::statistic::Unit;
use crate::table::{Cell, Role, Table};
use crate::{Layout, ReportOptions, grouped};

const NOTE: &str = "Clients arrive at random, at the offered rate. A latency runs from when a client was due until it \
    has the reply, and a failure ranks as slower than every success. Low and High bound the median with 95% \
    confidence. CPU time is for each client that was served.";

pub(super) fn table(levels: &[LoadLevel], options: &ReportOptions) -> Table {
    let is_merged = !levels.iter().map(|level| &level.machine).all_equal();
    let rows = grouped(levels.iter().map(|it| ((&it.case, &it.link), it))).into_values();
    let order = |a: &&LoadLevel, b: &&LoadLevel| a.offered_per_s.total_cmp(&b.offered_per_s);
    let ms = Unit::MILLISECONDS;
    let each = |it: &LoadLevel, cpu_s: f64| (it.served() > 0).then(|| cpu_s / it.served() as f64);
    let offered = |level: &&LoadLevel| Cell::number(level.offered_per_s, 2);
    let completed = |level: &&LoadLevel| Cell::number(level.completed_per_s(), 2);
    let tail = |level: &&LoadLevel| Some(level.latencies().estimate(0.95)?.value);
    Table::of(rows.flat_map(|levels| levels.into_iter().sorted_by(order)))
        .label("case", "Case", |level| Name::of_case(&level.case, options))
        .label("link", "Link", |level| Name::of_link(&level.link, options))
        .label("machine", "Machine", |level| level.machine.clone())
        .shown_if(is_merged)
        .figure("offered_per_s", "Offered", "1/s", offered)
        .role(Role::Key)
        .figure("completed_per_s", "Served", "1/s", completed)
        .figure("count", "Count", "", |level| level.served())
        .figure("failed", "Failed", "", |level| level.failures())
        .estimate("median", "Median", ms, |it| it.latencies().estimate(0.5))
        .value("p95", "P95", ms, tail)
        .value("server_cpu", "Server CPU", ms, |it| {
            each(it, it.server_cpu_s)
        })
        .value("client_cpu", "Client CPU", ms, |it| {
            each(it, it.client_cpu_s)
        })
        .finish(Layout::Capacity, "Capacity (ms)", NOTE)
}
