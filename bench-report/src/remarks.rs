//! Where a report's figures come from, and what to beware of.

use bench_results::{Placement, Record, Results};
use itertools::Itertools;

use crate::drift;
use crate::grid::Grid;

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
    remarks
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
