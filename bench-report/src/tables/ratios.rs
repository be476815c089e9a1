//! Cases against each other, within one run.

use super::{keyed, unit};
use crate::Layout;
use crate::grid::{Grid, Row};
use crate::names::Name;
use crate::table::{Cell, Role, Table};
use crate::winners::{self, Contest};

pub(super) fn to_baseline(grid: &Grid<'_>) -> Table {
    type Entry<'a> = (&'a Row<'a>, Option<&'a Row<'a>>);
    let statistic = grid.statistic;
    let unit = unit(grid, statistic);
    let own = |(row, _): &Entry<'_>| row.estimate(statistic);
    let others = |&(_, other): &Entry<'_>| other?.estimate(statistic);
    let against = |(_, other): &Entry<'_>| other.map_or(Name::same("none"), |it| grid.name_of(it));
    let others_failed = |&(_, other): &Entry<'_>| Some(other?.series.failures);
    let note = format!(
        "The {}, divided by the baseline's on the same link{}. Low and High bound the ratio with 95% confidence.{}",
        statistic.description(),
        grid.pairing(),
        statistic.requirement(),
    );
    keyed(grid, grid.ratios(), |(row, _)| row)
        .label("baseline", "Against", against)
        .datum("baseline_modelled", |&(_, it)| {
            Some(Cell::Flag(it?.marks.is_modelled))
        })
        .datum("baseline_disturbed", |&(_, it)| {
            Some(Cell::Flag(it?.marks.is_disturbed))
        })
        .statistic(statistic)
        .value("value", "Value", unit, |entry| Some(own(entry)?.value))
        .value("baseline", "Baseline", unit, |entry| {
            Some(others(entry)?.value)
        })
        .ratio("Ratio", |entry| own(entry)?.divided_by(others(entry)?))
        .figure("failed", "Failed", "", |(row, _)| row.series.failures)
        .shown_if(grid.has_failures())
        .figure("baseline_failed", "Baseline failed", "", others_failed)
        .role(Role::Bound)
        .shown_if(grid.has_failures())
        .finish(Layout::Ratios, "Ratios to the baseline", &note)
}

pub(super) fn winners(grid: &Grid<'_>) -> Table {
    let statistic = grid.statistic;
    let unit = unit(grid, statistic);
    let case = |rank: usize| move |it: &Contest<'_>| grid.name_of(it.rows[rank]);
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
        .marks(|it| it.rows[0].marks | it.rows[1].marks)
        .statistic(statistic)
        .value("value", "Best", unit, |it| Some(it.estimates[0].value))
        .ratio("Ratio", Contest::lead)
        .finish(Layout::Winners, "The best case on each link", &note)
}
