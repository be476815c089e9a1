//! Whether the machine's speed changed during a run, and whether all rows felt that alike.

use bench_results::Results;
use itertools::Itertools;

use crate::grid::Grid;
use crate::statistic::Unit;

/// The chance that a steady run gets a warning, shared among its rows.
const FALSE_ALARMS: f64 = 0.05;
/// Drift that is certain but smaller than this is not worth a warning.
const LEAST_FACTOR: f64 = 1.03;
const MOST_NAMED: usize = 3;

/// The share of the run from each row's first sample to its last.
///
/// The machines of a merged run have no time in common, and a file of undated samples alone may be in any order.
pub(crate) fn shares_of_run(results: &Results) -> Vec<Option<f64>> {
    let all = &results.series;
    let is_one_machine = all.iter().flat_map(|it| &it.machines).all_equal();
    let is_dated = all.iter().all(|series| series.is_dated);
    let is_undated = all.iter().all(|it| !it.is_dated || it.attempts() == 0);
    let is_comparable = is_one_machine && (is_dated || is_undated && results.record.is_some());
    let spans = Vec::from_iter(all.iter().map(|it| it.span().filter(|_| is_comparable)));
    let moments = spans.iter().flatten().flatten().copied();
    let whole = moments.clone().fold(f64::MIN, f64::max) - moments.fold(f64::MAX, f64::min);
    let share = |[first, last]: [f64; 2]| (whole > 0.0).then(|| (last - first) / whole);
    spans.iter().map(|span| span.and_then(share)).collect()
}

pub(crate) fn warnings(results: &Results, grid: &Grid<'_>) -> Vec<String> {
    let warnings = [drifting(grid), bunched(results, grid), sorted(grid)];
    warnings.into_iter().flatten().collect()
}

fn drifting(grid: &Grid<'_>) -> Option<String> {
    let tests = grid.rows.iter();
    let tests = tests.filter_map(|row| Some((row, row.latencies().drift()?)));
    let mut found = Vec::from_iter(tests);
    let threshold = FALSE_ALARMS / found.len() as f64;
    found.retain(|(_, drift)| drift.p_value < threshold && drift.most > LEAST_FACTOR * drift.least);
    found.sort_by(|(_, a), (_, b)| (b.most / b.least).total_cmp(&(a.most / a.least)));
    let named = found.iter().map(|(row, drift)| {
        let [least, most] = [drift.least, drift.most].map(|time| match time.is_finite() {
            true => format!("{} ms", Unit::MILLISECONDS.brief(time)),
            false => "failure".into(),
        });
        format!("{} ({least} to {most})", row.series.key)
    });
    Some(format!(
        "Warning: latency drifted. The median differs between the fifths of {}. The intervals are wider for it; \
         a quieter machine would narrow them.",
        listed(named)?
    ))
}

fn bunched(results: &Results, grid: &Grid<'_>) -> Option<String> {
    /// Fewer samples cannot be spread well.
    const LEAST_SAMPLES: usize = 6;
    let shares = grid.rows.iter().zip(shares_of_run(results));
    let rows = shares.filter(|(row, share)| {
        row.series.attempts() >= LEAST_SAMPLES && share.is_some_and(|share| share < 0.5)
    });
    Some(format!(
        "Warning: if the machine's speed changed, not all rows felt it alike, and no interval allows for that. A long \
         pause before --resume can cause this. Less than half of the run is covered by {}.",
        listed(rows.map(|(row, _)| row.series.key.to_string()))?
    ))
}

fn sorted(grid: &Grid<'_>) -> Option<String> {
    let rows = grid.rows.iter().filter(|row| row.is_order_lost);
    Some(format!(
        "Warning: the samples stand in order of latency in {}. Either the file was sorted or the latency drifted \
         throughout. The intervals take them as independent.",
        listed(rows.map(|row| row.series.key.to_string()))?
    ))
}

/// `None` if there are no rows.
pub(crate) fn listed(mut rows: impl Iterator<Item = String>) -> Option<String> {
    let named = rows.by_ref().take(MOST_NAMED).join("; ");
    match rows.count() {
        _ if named.is_empty() => None,
        0 => Some(named),
        more => Some(format!("{named}; and {more} more")),
    }
}
