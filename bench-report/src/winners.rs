//! The best case on each link, among links that differ in rate and round trip.

use bench_results::{Case, CaseOption};
use itertools::Itertools;
use optls_stats::Estimate;

use crate::grid::{Grid, Row};
use crate::{grouped, names, pairing};

/// Links that are alike in all else, and cases that face the same.
pub(crate) struct Map<'a> {
    /// What they share, in words.
    pub setting: String,
    /// Ascending, in milliseconds and Mbit/s.
    pub round_trips: Vec<f64>,
    pub rates: Vec<f64>,
    pub contests: Vec<Contest<'a>>,
}

pub(crate) struct Contest<'a> {
    /// Indices into the map's rates and round trips.
    pub place: [usize; 2],
    /// The best and the second.
    pub rows: [&'a Row<'a>; 2],
    pub estimates: [Estimate; 2],
}

impl Contest<'_> {
    /// The second against the best.
    pub fn lead(&self) -> Option<Estimate> {
        self.estimates[1].divided_by(self.estimates[0])
    }

    pub fn is_clear(&self) -> bool {
        let [best, second] = self.estimates;
        match self.lead() {
            Some(lead) => lead.low.is_some_and(|low| low > 1.0),
            None => (best.high.zip(second.low)).is_some_and(|(high, low)| high < low),
        }
    }
}

/// A value for each swept option.
type Circumstances<'a> = Vec<(CaseOption, &'a str)>;

pub(crate) fn maps<'a>(grid: &'a Grid<'a>) -> Vec<Map<'a>> {
    let cases = Vec::from_iter(grid.lines.iter().map(|line| line.case));
    let options = pairing::circumstances(&cases);
    let values = |case: &'a Case| {
        options
            .iter()
            .map(|&it| Some((it, case.get(it)?)))
            .collect()
    };
    let parsed = cases.iter().flat_map(|case| &case.parsed);
    let mut all: Vec<Circumstances<'a>> = parsed.filter_map(values).unique().collect();
    all.resize(all.len().max(1), Vec::new());
    all.iter().flat_map(|it| maps_under(grid, it)).collect()
}

fn maps_under<'a>(grid: &'a Grid<'a>, circumstances: &Circumstances<'_>) -> Vec<Map<'a>> {
    // A case that lacks an option is a rival at all of its values.
    let is_rival = |case: &Case| {
        circumstances
            .iter()
            .all(|&(it, value)| case.get(it).is_none_or(|own| own == value))
    };
    let rivals = Vec::from_iter(
        grid.lines
            .iter()
            .map(|line| line.case.parsed.as_ref().is_none_or(is_rival)),
    );
    let swept = circumstances
        .iter()
        .map(|(option, value)| format!("{option} {value}"))
        .join(", ");
    const LEAST_LINKS: usize = 4;
    let links = grid.links.iter().enumerate().filter_map(|(index, link)| {
        let [round_trip, rate] = link.settings.first_chunk()?;
        let others = names::of_settings(&link.settings, &[round_trip.option, rate.option]);
        let place = [rate.number?.0, round_trip.number?.0];
        Some((others, (place, best_two(grid, index, &rivals)?)))
    });
    let maps = grouped(links).into_iter().map(|(setting, links)| {
        let axes = [0, 1].map(|axis| {
            let values = links.iter().map(|(place, _)| place[axis]);
            Vec::from_iter(values.sorted_by(f64::total_cmp).dedup())
        });
        let contests = links.iter().map(|(place, ranking)| Contest {
            place: [0, 1].map(|axis| axes[axis].partition_point(|&other| other < place[axis])),
            rows: ranking.map(|(row, _)| row),
            estimates: ranking.map(|(_, estimate)| estimate),
        });
        let contests = contests.collect();
        let [rates, round_trips] = axes;
        Map {
            setting: [&setting, &swept]
                .iter()
                .filter(|it| !it.is_empty())
                .join(", "),
            round_trips,
            rates,
            contests,
        }
    });
    let is_map = |map: &Map<'_>| map.rates.len() > 1 && map.round_trips.len() > 1;
    (maps.filter(|map| map.contests.len() >= LEAST_LINKS && is_map(map))).collect()
}

fn best_two<'a>(
    grid: &'a Grid<'a>,
    link: usize,
    rivals: &[bool],
) -> Option<[(&'a Row<'a>, Estimate); 2]> {
    let rows = grid
        .rows_on(link)
        .into_iter()
        .filter(|row| rivals[row.line]);
    let mut ranking =
        Vec::from_iter(rows.filter_map(|row| Some((row, row.estimate(grid.statistic)?))));
    ranking.sort_by(|(_, a), (_, b)| a.value.total_cmp(&b.value));
    ranking.first_chunk().copied()
}
