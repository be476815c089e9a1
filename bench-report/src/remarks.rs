//! Where a report's figures come from, and what to beware of.

use bench_results::{Placement, Record, Results};
use itertools::Itertools;

use crate::drift;
use crate::grid::{Grid, Row};

const MODELLED: &str = "Warning: what is marked as modelled rests on an algorithm's given sizes and times, or on a \
    client that was slowed down, and not on an implementation alone.";
const DISTURBED: &str = "Warning: in what is marked as disturbed, the run's own pairs held each other up, so the times are \
    too high. Use fewer pairs.";

pub(crate) fn all(results: &Results, grid: &Grid<'_>) -> Vec<String> {
    let mut remarks = match (&results.record, &results.primitives) {
        (Some(record), _) => from_record(record),
        (None, Some(speeds)) if results.series.is_empty() => {
            vec![format!("Measured with version {}.", speeds.product_version)]
        }
        (None, _) => without_record(results),
    };
    if let Some(number) = results.torn_line.map(|line| line.number) {
        remarks.push(format!(
            "Warning: line {number} of the samples is cut off, and was left out."
        ));
    }
    let keys = results.series.iter().map(|series| &series.key);
    let cases = keys.clone().filter(|key| key.case.parsed.is_none());
    let links = keys.filter(|key| key.link.parsed.is_none());
    let unknown = (cases.map(|key| &key.case.text)).chain(links.map(|key| &key.link.text));
    remarks.extend(unknown.unique().map(|label| {
        format!("Warning: \"{label}\" is no case or link that this version knows; it has rows of its own.")
    }));
    remarks.extend(drift::warnings(results, grid));
    if results.cases().iter().any(|case| results.is_modelled(case)) {
        remarks.push(MODELLED.into());
    }
    if grid.rows.iter().any(|row| row.marks.is_disturbed) {
        remarks.push(DISTURBED.into());
    }
    remarks
}

/// The rows that ratios and plots lack, and why.
pub(crate) fn gaps(grid: &Grid<'_>) -> Vec<String> {
    let alone = grid
        .ratios()
        .into_iter()
        .filter(|(_, baseline)| baseline.is_none());
    let alone = drift::listed(alone.map(|(row, _)| row.series.key.to_string()));
    let alone = alone.map(|rows| format!("Warning: there is no ratio for {rows}, since the baseline was not run on the same link{}.", grid.pairing()));
    let is_short =
        |row: &&Row<'_>| row.has(grid.statistic.metric) && row.estimate(grid.statistic).is_none();
    let short = drift::listed(
        grid.rows
            .iter()
            .filter(is_short)
            .map(|row| row.series.key.to_string()),
    );
    let short = short.map(|rows| {
        format!(
            "Warning: there are too few samples of {rows}.{}",
            grid.statistic.requirement()
        )
    });
    alone.into_iter().chain(short).collect()
}

fn without_record(results: &Results) -> Vec<String> {
    let unknown = "There is no run.json, so the machine and the links are unknown.";
    let failing = (results.series.iter()).filter(|series| !series.first_error.is_empty());
    let warnings = failing.map(|it| format!("Warning: {}: {}", it.key, it.first_error));
    [unknown.into()].into_iter().chain(warnings).collect()
}

fn from_record(record: &Record) -> Vec<String> {
    let mut remarks = Vec::new();
    let mut say = |remark: String| remarks.push(remark + ".");
    say(format!(
        "Measured {} with {}",
        record.started, record.machine
    ));
    if let Some(server) = &record.server {
        let name = &server.host_name;
        let path = server.path.iter().join("; then ");
        say(format!("The server ran on {name}, with {}", server.machine));
        say(format!("The real path as measured: {path}"));
    } else if record.parts.is_empty() && !record.placement.client_cores.is_empty() {
        say(cores(&record.placement));
    }
    if let count @ 1.. = record.parts.len() {
        let machines =
            (record.parts.iter()).map(|it| format!("{} ({})", it.host_name, it.machine.cpu));
        let machines = machines.unique().join(", ");
        say(format!("Merged from {count} parts, measured on {machines}"));
    }
    if let Some(shard) = record.shard {
        say(format!("This is part {shard} of a run"));
    }
    for time in &record.extended {
        say(format!(
            "The numbers of samples were changed {time}, after the run had begun"
        ));
    }
    let links = record.links.iter();
    let mut links = links.filter_map(|it| Some(format!("{} at {}", it.link, it.measured.first()?)));
    let links = links.join("; ");
    if !links.is_empty() {
        say(format!("Links as measured: {links}"));
    }
    if record.finished.is_none() {
        say("Warning: the run is not finished".into());
    }
    (record.warnings.iter()).for_each(|warning| say(format!("Warning: {warning}")));
    remarks
}

fn cores(placement: &Placement) -> String {
    let [client, server] = [&placement.client_cores, &placement.server_cores].map(|cores| {
        let plural = if cores.len() == 1 { "" } else { "s" };
        format!("core{plural} {}", cores.iter().join(", "))
    });
    match client == server {
        true => format!("Client and server shared {client}"),
        false => format!("The client had {client}, and the server {server}"),
    }
}
