//! The one table that a newcomer reads: time and bytes, each beside the baseline's.

use bench_results::Metric;

use super::least;
use crate::Layout;
use crate::grid::{Grid, Row};
use crate::names::Name;
use crate::statistic::{Statistic, Unit, capitalised, decimals_for};
use crate::table::{Cell, Role, Table};

/// A row and its baseline.
type Entry<'a> = (&'a Row<'a>, Option<&'a Row<'a>>);

/// Empty without a baseline.
pub(super) fn table(grid: &Grid<'_>) -> Table {
    let statistic = grid.statistic;
    let rows = (0..grid.links.len()).filter(|_| grid.baseline.is_some());
    let rows = rows.flat_map(|link| grid.rows_on(link));
    let brief = |statistic: Statistic| {
        let unit = statistic.unit();
        let decimals = decimals_for(least(&grid.rows, statistic) * unit.scale, 2);
        Unit { decimals, ..unit }
    };
    let value = |row: &Row<'_>| Some(row.estimate(statistic)?.value);
    let reply = Statistic {
        metric: Metric::FirstByte,
        ..statistic
    };
    let bytes =
        |row: &Row<'_>| Some(row.median(Metric::KexBytes)? + row.median(Metric::AuthBytes)?);
    let is_latency = statistic.metric == Metric::ServerFinished;
    let has_reply = is_latency && grid.has(reply.metric);
    let heading = if is_latency { "latency" } else { "value" };

    let baseline = grid
        .baseline
        .as_ref()
        .map(|it| grid.case_name(&it.case).plain);
    let note = format!(
        "{} is the {}{}. Bytes are those of keys and signatures. Each ratio is to {} on the same link{}.{}",
        capitalised(heading),
        statistic.description(),
        if has_reply {
            ", and Reply is until the reply's first byte"
        } else {
            ""
        },
        baseline.unwrap_or_default(),
        grid.pairing(),
        statistic.requirement(),
    );
    Table::of(rows.map(|row| (row, grid.baseline_of(row))))
        .datum("case", |(row, _)| grid.name_of(row))
        .datum("link", |(row, _)| grid.links[row.link].name.clone())
        .label("link_name", "Link", |(row, _)| {
            given(grid.links[row.link].name.clone())
        })
        .label("name", "Handshake", |(row, other)| {
            given(grid.name_of(row).marked(row.marks_with(*other)))
        })
        .marks(|(row, other)| row.marks_with(*other))
        .statistic(statistic)
        .value(
            "value",
            &capitalised(heading),
            brief(statistic),
            |(row, _)| value(row),
        )
        .figure("ratio", "Ratio", "", |entry| ratio(entry, value))
        .role(Role::Bound)
        .value("first_byte", "Reply", brief(reply), |(row, _)| {
            Some(row.estimate(reply)?.value)
        })
        .shown_if(has_reply)
        .figure("keys_and_signatures_bytes", "Bytes", "", |(row, _)| {
            Cell::number(bytes(row), 0)
        })
        .figure("bytes_ratio", "Ratio", "", |entry| ratio(entry, bytes))
        .role(Role::Bound)
        .figure("failed", "Failed", "", |(row, _)| row.series.failures)
        .shown_if(grid.has_failures())
        .finish(Layout::Overview, "Handshakes side by side", &note)
}

fn ratio(&(row, baseline): &Entry<'_>, figure: impl Fn(&Row<'_>) -> Option<f64>) -> Cell {
    let finite = |row| figure(row).filter(|value| value.is_finite());
    let ratio = || Some(finite(row)? / finite(baseline?)?);
    Cell::number(ratio().filter(|ratio| ratio.is_finite()), 2)
}

/// The user's name, in a terminal too.
fn given(mut name: Name) -> Name {
    name.id.clone_from(&name.plain);
    name
}
