//! Cases against each other, within one run.

use super::{keyed, unit};
use crate::Layout;
use crate::grid::{Grid, Row};
use crate::names::Name;
use crate::table::{Cell, Role, Table};
use crate::winners::{self, Contest};

pub(super) fn to_baseline(grid: &Grid<'_>) -> Table {
    let statistic = grid.options.statistic;
    let unit = unit(grid, statistic);
    let baseline = grid.options.baseline.as_ref();
    let name = baseline.map(|case| Name::of_case(case, grid.options));
    let is_wanted = |row: &&Row<'_>| baseline.is_some_and(|case| *case != row.series.key.case);
    let own = |row: &Row<'_>| row.estimate(statistic);
    let others = |row: &Row<'_>| grid.baseline_of(row)?.estimate(statistic);
    let others_failed = |row: &&Row<'_>| Some(grid.baseline_of(row)?.series.failures);
    let note = format!(
        "The {}, divided by the baseline's on the same link. Low and High bound the ratio with 95% confidence.",
        statistic.description()
    );
    keyed(grid, grid.rows.iter().filter(is_wanted), |row| row)
        .label("baseline", "Against", |_| name.clone())
        .label("metric", "", |_| statistic.metric.to_string())
        .shown_if(false)
        .label("quantile", "", |_| Cell::number(statistic.fraction, 6))
        .shown_if(false)
        .value("value", "Value", unit, |row| Some(own(row)?.value))
        .value("baseline", "Baseline", unit, |row| Some(others(row)?.value))
        .ratio("Ratio", |row| own(row)?.divided_by(others(row)?))
        .figure("failed", "Failed", "", |row| row.series.failures)
        .shown_if(grid.has_failures())
        .figure("baseline_failed", "Baseline failed", "", others_failed)
        .role(Role::Bound)
        .shown_if(grid.has_failures())
        .finish(Layout::Ratios, "Ratios to the baseline", &note)
}

pub(super) fn winners(grid: &Grid<'_>) -> Table {
    let statistic = grid.options.statistic;
    let unit = unit(grid, statistic);
    let case = |rank: usize| move |it: &Contest<'_>| grid.lines[it.rows[rank].line].name.clone();
    let note = format!(
        "By the {}. The ratio is the second's to the best's. Low and High bound it with 95% confidence, so the order \
         is uncertain unless Low is above 1.",
        statistic.description()
    );
    Table::of(winners::maps(grid).into_iter().flat_map(|map| map.contests))
        .label("case", "Best", case(0))
        .label("link", "Link", |it| {
            grid.links[it.rows[0].link].name.clone()
        })
        .label("second", "Second", case(1))
        .value("value", "Best", unit, |it| Some(it.estimates[0].value))
        .ratio("Ratio", Contest::lead)
        .finish(Layout::Winners, "The best case on each link", &note)
}
