//! The tables that `optls speed` prints. They are for terminals alone, so their columns have no keys.

use bench_results::speed::{Counts, OperationRecord, SetRecord};
use optls_stats::mean;

use crate::Layout;
use crate::statistic::Unit;
use crate::table::{Cell, Table};

/// Each algorithm's multiplications and squarings, and millions of cycles, as published.
const PUBLISHED: [(&str, [&str; 2]); 4] = [
    ("meyer-reith-vartime", ["", "103.9"]),
    ("mcr", ["", "314.5"]),
    ("oayt", ["977000", ""]),
    ("ctidh-512", ["438006", "125.5"]),
];
const MS: Unit = Unit::MILLISECONDS;

type Operation<'a> = (&'a SetRecord, &'a OperationRecord);

pub(crate) fn all(sets: &[SetRecord], field_width: usize) -> Vec<Table> {
    let tables = [field(sets, field_width), operations(sets)].into_iter();
    let tables = tables.chain(sets.iter().map(algorithms));
    tables.filter(|table| table.row_count > 0).collect()
}

fn field(sets: &[SetRecord], width: usize) -> Table {
    let rows = (sets.iter()).flat_map(|set| set.field.iter().map(move |field| (set, field)));
    let note = format!("Medians, reduction included, for each of {width} independent operations.");
    Table::of(rows)
        .label("", "Set", |(set, _)| set.set.to_string())
        .label("", "Back end", |(_, field)| field.backend.to_string())
        .figure("", "Multiply", "ns", |(_, it)| {
            Cell::number(it.multiply_ns, 1)
        })
        .figure("", "Square", "ns", |(_, it)| Cell::number(it.square_ns, 1))
        .finish(Layout::Primitives, "Field arithmetic", &note)
}

fn operations(sets: &[SetRecord]) -> Table {
    const NOTE: &str = "For the whole call; medians on one core, unless the column says otherwise. A derivation is an \
        action on a key that it validates. Validation alone gives a proof, and checks the point seed. M: \
        multiplications. S: squarings. D: products in sums that are reduced once. GCDs: inversions and Legendre \
        symbols. Two cores help only while the second is idle.";
    let rows = (sets.iter()).flat_map(|set| set.operations.iter().map(move |it| (set, it)));
    let name = |(_, record): &Operation<'_>| match record.keys {
        1 => record.operation.replace('_', " "),
        keys => format!("{} x{keys}", record.operation.replace('_', " ")),
    };
    let on_two_cores = |(set, record): &Operation<'_>| {
        let mut times = set.on_two_cores.iter().filter(|_| record.keys == 1);
        Some(times.find(|it| it.operation == record.operation)?.median_s)
    };
    let count = |of: fn(&Counts) -> f64| {
        move |it: &Operation<'_>| Cell::number(it.1.counts.as_ref().map(of), 0)
    };
    Table::of(rows)
        .label("", "Set", |(set, _)| set.set.to_string())
        .label("", "Back end", |(set, _)| set.backend.to_string())
        .label("", "Operation", name)
        .value("", "Time", MS, |(_, record)| Some(record.median_s))
        .value("", "Mean", MS, |(_, record)| mean(&record.runs_s))
        .value("", "Two cores", MS, on_two_cores)
        .figure("", "Runs", "", |(_, record)| record.runs_s.len())
        .figure("", "M", "", count(|counts| counts.multiplications))
        .figure("", "S", "", count(|counts| counts.squarings))
        .figure("", "D", "", count(|counts| counts.dot_terms))
        .figure("", "GCDs", "", count(|counts| counts.gcds))
        .figure("", "Lanes used", "%", count(|it| 100.0 * it.lanes_used))
        .finish(Layout::Primitives, "Operations", NOTE)
}

fn algorithms(set: &SetRecord) -> Table {
    let products = |record: &&OperationRecord| {
        let counts = record.counts.as_ref();
        Cell::number(
            counts.map(|it| it.multiplications + it.squarings + it.dot_terms),
            0,
        )
    };
    let published = |figure: usize| {
        move |record: &&OperationRecord| {
            let (_, figures) = PUBLISHED.iter().find(|(it, _)| *it == record.operation)?;
            Some(figures[figure].to_string())
        }
    };
    let title = format!("Algorithms for the prime of {}", set.set);
    let note = format!(
        "Medians of one action on the starting curve, on {}. Each product in a sum counts as a multiplication. Our \
         inversions and Legendre symbols take none. Published cycles are from other machines.",
        set.backend
    );
    Table::of(&set.algorithms)
        .label("", "Algorithm", |record| record.operation.to_string())
        .value("", "Time", MS, |record| Some(record.median_s))
        .figure("", "Runs", "", |record| record.runs_s.len())
        .figure("", "M + S + D", "", products)
        .figure("", "Published M + S", "", published(0))
        .figure("", "Published Mcycles", "", published(1))
        .finish(Layout::Primitives, &title, &note)
}
