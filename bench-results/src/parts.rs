//! The parts of a merged run, and what to beware of in them.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::{Part, Record, Row};

const MIXED: &str = "the parts mix";
const MISSING: &str = "parts are missing";

/// The parts of a merged run, or else the run as one part.
pub(crate) fn of(record: &Record) -> Vec<Part> {
    if !record.parts.is_empty() {
        return record.parts.clone();
    }
    let keys = Vec::from_iter(record.rows.iter().chain(&record.loads).map(Row::key));
    let digest = Sha256::digest(serde_json::to_vec(&keys).unwrap_or_default());
    // A run without an id is the only one that has measured its first link to that nanosecond.
    let first_link = record.links.first().and_then(|link| link.measured.first());
    let round_trip_s = first_link.map_or(0.0, |measured| measured.round_trip_s);
    vec![Part {
        id: match record.id.as_str() {
            "" => format!("{}-{round_trip_s:.9}", record.started),
            id => id.into(),
        },
        rows_digest: hex::encode(&digest[..8]),
        shard: record.shard,
        started: record.started.clone(),
        host_name: machine_name(record),
        machine: record.machine.clone(),
        placement: record.placement.clone(),
        server: record.server.clone(),
    }]
}

/// A run without a host name knows its machine by its CPU.
pub(crate) fn machine_name(record: &Record) -> String {
    match record.host_name.as_str() {
        "" => record.machine.cpu.clone(),
        name => name.into(),
    }
}

pub(crate) fn is_same(a: &Part, b: &Part) -> bool {
    a.id == b.id || a.shard.is_some() && a.shard == b.shard && a.rows_digest == b.rows_digest
}

pub(crate) fn warnings(parts: &[Part]) -> Vec<String> {
    [mixtures(parts), missing_shards(parts)].concat()
}

/// Whether a warning is one of [`warnings`], which more parts outdate.
pub(crate) fn is_about_parts(warning: &str) -> bool {
    warning.starts_with(MIXED) || warning.starts_with(MISSING)
}

/// A warning for each thing that bears on the times, and in which the parts differ.
fn mixtures(parts: &[Part]) -> Vec<String> {
    let mixed = |what: &str, value: &dyn Fn(&Part) -> Option<String>| {
        let values = Vec::from_iter(parts.iter().filter_map(value).unique());
        (values.len() > 1).then(|| format!("{MIXED} {what}: {}", values.join("; ")))
    };
    let sets = BTreeSet::from_iter(parts.iter().flat_map(|part| part.machine.backends.keys()));
    let backends = sets.into_iter().map(|set| {
        let backend = |part: &Part| part.machine.backends.get(set).cloned();
        mixed(&format!("back ends for {set}"), &backend)
    });
    let others = [
        mixed("CPUs", &|it| Some(it.machine.cpu.clone())),
        mixed("versions", &|it| Some(it.machine.product_version.clone())),
        mixed("kernels", &|it| Some(it.machine.kernel.clone())),
        mixed("emulators", &|it| Some(it.machine.emulator?.to_string())),
        mixed("numbers of cores", &|it| Some(cores(it))),
        mixed("real paths", &real_path),
    ];
    others.into_iter().chain(backends).flatten().collect()
}

fn cores(part: &Part) -> String {
    let client = &part.placement.client_cores;
    let server = &part.placement.server_cores;
    if client == server && part.server.is_none() {
        return format!("{} shared", part.machine.cores);
    }
    let [client, server] = [client, server].map(Vec::len);
    format!("{client} for the client and {server} for the server")
}

fn real_path(part: &Part) -> Option<String> {
    let server = part.server.as_ref()?;
    let cpu = &server.machine.cpu;
    Some(format!(
        "{} to {} ({cpu})",
        part.host_name, server.host_name
    ))
}

fn missing_shards(parts: &[Part]) -> Vec<String> {
    let mut missing = BTreeMap::new();
    for (part, shard) in parts.iter().filter_map(|part| Some((part, part.shard?))) {
        let numbers = missing.entry((&part.rows_digest, shard.count));
        numbers
            .or_insert_with(|| BTreeSet::from_iter(1..=shard.count))
            .remove(&shard.number);
    }
    missing.retain(|_, numbers| !numbers.is_empty());
    let warn = |((_, count), numbers): ((_, u64), BTreeSet<u64>)| {
        let mut shards = numbers.iter().map(|number| format!("{number}/{count}"));
        format!("{MISSING}: {}", shards.join(", "))
    };
    missing.into_iter().map(warn).collect()
}
