//! The record with which a run begins or goes on.

use std::time::SystemTime;

use bench_results::{FORMAT_VERSION, MeasuredLink, Record, RemoteServer, Route};

use super::attempt::unix_s;
use super::{Run, remote};
use crate::Error;
use crate::host::Host;

/// Returns this machine's host name too.
pub(super) fn record(run: &Run) -> Result<(Record, String), Error> {
    let cases = run.plan.cases();
    let remote = run.options.remote.as_ref();
    if remote.is_some() && (run.options.pcap || cases.iter().any(|case| case.is_outside())) {
        return Err(Error::NotCaptured);
    }
    let emulator = match (&run.sandbox, run.options.emulator) {
        (Some(sandbox), None) => Some(sandbox.best_emulator()?),
        (Some(_), chosen) => chosen,
        (None, _) => None,
    };
    let host = Host::describe(&cases, emulator);
    let server = remote.map(|it| remote::describe(it, cases)).transpose()?;
    let name = host.name.clone();
    let record = match run.earlier.as_ref().and_then(|(_, it)| it.record.clone()) {
        Some(record) => resumed(run, record, &host, server.as_ref())?,
        None => new(run, host, server)?,
    };
    Ok((record, name))
}

fn new(run: &Run, host: Host, server: Option<Host>) -> Result<Record, Error> {
    let links = run.plan.links().filter_map(Route::emulated);
    let links = links.map(|link| MeasuredLink {
        link,
        measured: Vec::new(),
        queue_drops: None,
    });
    let (loads, rows) = (run.plan.rows.iter().cloned()).partition(|row| row.load.is_some());
    let placement = (run.options.cores).place(server.as_ref().map(|it| it.cores.clone()))?;
    let server = (run.options.remote.clone().zip(server)).map(|(remote, server)| RemoteServer {
        remote,
        host_name: server.name,
        machine: server.machine,
        path: Vec::new(),
    });
    let started_s = unix_s(SystemTime::now());
    Ok(Record {
        format_version: FORMAT_VERSION,
        id: format!("{}-{}-{started_s:.6}", host.name, std::process::id()),
        started: now(),
        finished: None,
        extended: Vec::new(),
        shard: run.options.shard,
        parts: Vec::new(),
        machine: host.machine,
        host_name: host.name,
        placement,
        server,
        links: links.collect(),
        warnings: Vec::new(),
        rows,
        loads,
        outside: run.plan.outside.clone(),
        models: run.plan.models.clone(),
        pcap: run.options.pcap,
        report: run.plan.report.clone(),
    })
}

fn resumed(
    run: &Run,
    mut record: Record,
    host: &Host,
    server: Option<&Host>,
) -> Result<Record, Error> {
    let servers = record.server.iter().zip(server);
    let servers = servers.map(|(then, now)| (&then.machine, &now.machine));
    let mut machines = std::iter::once((&record.machine, &host.machine)).chain(servers);
    if let Some((then, now)) = machines.find(|(then, now)| then != now) {
        return Err(Error::OtherMachine {
            then: then.to_string(),
            now: now.to_string(),
        });
    }
    let mut is_extended = false;
    for (row, wanted) in record.rows.iter_mut().zip(&run.plan.rows) {
        let has_enough =
            record.finished.is_some() && row.planned_samples >= Some(wanted.effort.samples);
        if row.effort != wanted.effort && !has_enough {
            row.effort = wanted.effort;
            row.planned_samples = None;
            is_extended = true;
        }
    }
    record.extended.extend(is_extended.then(now));
    Ok(record)
}

pub(super) fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}
