//! Tables of what `optls speed --json` has stored.

use bench_results::speed::{SetRecord, Speeds};
use optls_stats::{Estimate, Sequence};

use crate::names::Name;
use crate::statistic::{Statistic, Unit, decimals_for};
use crate::table::{Cell, Role, Table};
use crate::{Layout, grouped};

pub(super) fn primitives(speeds: &Speeds) -> Table {
    const NOTE: &str =
        "Medians. A derivation is a shared secret with the validation of the peer's key.";
    const OPERATIONS: [(&str, &str); 4] = [
        ("key_generation", "Key generation"),
        ("validation", "Validation"),
        ("action", "Action"),
        ("derivation", "Derivation"),
    ];
    let count = |set: &&SetRecord| {
        let operations = OPERATIONS
            .iter()
            .filter_map(|(name, _)| set.operation(name));
        operations.map(|it| it.runs_s.len()).min().unwrap_or(0)
    };
    let multiplication = |set: &&SetRecord| Cell::number(set.multiply_ns(), 0);
    let mut table = Table::of(&speeds.sets)
        .label("set", "Set", |set| Name::of_algorithms(&set.set))
        .label("backend", "Back end", |set| set.backend.to_string())
        .figure("count", "Count", "", count)
        .figure("multiplication_ns", "Multiplication", "ns", multiplication);
    for (name, heading) in OPERATIONS {
        let median_s = |set: &&SetRecord| Some(set.operation(name)?.median_s);
        table = table.value(name, heading, Unit::MILLISECONDS, median_s);
    }
    table.finish(Layout::Primitives, "Operations on one core", NOTE)
}

/// An operation of a set in one of two files.
struct Timing<'a> {
    set: &'a SetRecord,
    operation: &'a str,
    /// In one call.
    keys: usize,
    seconds: Estimate,
    side: usize,
}

/// `None` if the files have no operation of a set in common.
pub(crate) fn between(a: &Speeds, b: &Speeds, statistic: Statistic) -> Option<Table> {
    let sets = (a.sets.iter().map(|set| (0, set))).chain(b.sets.iter().map(|set| (1, set)));
    let all = sets.flat_map(|(side, set)| timings(side, set, statistic.fraction));
    let rows = grouped(all.map(|it| ((&it.set.set, it.operation, it.keys), it)));
    let ratio = |row: &Vec<Timing<'_>>| on(1, row)?.seconds.divided_by(on(0, row)?.seconds);
    rows.values().find_map(ratio)?;
    let backend = |side| move |row: &Vec<Timing<'_>>| Some(on(side, row)?.set.backend.to_string());
    let time = |side| {
        move |row: &Vec<Timing<'_>>| {
            let milliseconds = on(side, row)?.seconds.value * 1e3;
            Some(Cell::number(milliseconds, decimals_for(milliseconds, 4)))
        }
    };
    let note = format!(
        "The {} of the time of one call, on one core. A ratio below 1 means that B is faster. Low and High bound the \
         ratio with 95% confidence, from six runs on. Of the field's operations, files keep only the median.{}",
        statistic.quantile_name(),
        statistic.requirement()
    );
    let table = Table::of(rows.into_values())
        .label("set", "Set", |row| Name::of_algorithms(&row[0].set.set))
        .label("operation", "Operation", |row| row[0].operation.to_string())
        .figure("keys", "Keys", "", |row| row[0].keys)
        .role(Role::Key)
        .label("a_backend", "A on", backend(0))
        .label("b_backend", "B on", backend(1))
        .figure("a_ms", "A", "ms", time(0))
        .figure("b_ms", "B", "ms", time(1))
        .ratio("B / A", ratio);
    Some(table.finish(Layout::Speeds, "Comparison of the operations", &note))
}

fn on<'a>(side: usize, row: &'a [Timing<'_>]) -> Option<&'a Timing<'a>> {
    row.iter().find(|timing| timing.side == side)
}

fn timings(side: usize, set: &SetRecord, fraction: f64) -> impl Iterator<Item = Timing<'_>> {
    let field = set.field.iter().filter(|it| it.backend == set.backend);
    let field = field.flat_map(|field| {
        [
            ("multiplication", 1, vec![field.multiply_ns / 1e9]),
            ("squaring", 1, vec![field.square_ns / 1e9]),
        ]
    });
    let operations = set.operations.iter().chain(&set.algorithms);
    let operations = operations.map(|it| (&*it.operation, it.keys, it.runs_s.clone()));
    (field.chain(operations)).filter_map(move |(operation, keys, runs_s)| {
        Some(Timing {
            set,
            operation,
            keys,
            seconds: Sequence::new(runs_s).estimate(fraction)?,
            side,
        })
    })
}
