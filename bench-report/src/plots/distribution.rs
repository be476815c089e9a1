//! Plots of all the samples of a row.

use optls_stats::quantile;

use super::curves::{HEIGHT, SOME_FAILED};
use super::{Figures, Source, by_case, failed_share, largest, parts};
use crate::drawing::{Axis, Colour, Figure, Key, Mark, Panel, Point, Symbol};
use crate::grid::Row;
use crate::statistic::{Unit, finite};

pub(super) const CDF_CAPTION: &str = "The share of all attempts that needed no more than a given amount. A curve of times ends \
    below 100% by the share that failed.";
pub(super) const SPREAD_CAPTION: &str = "Each row's handshakes around their median: the dots are the successes (at most 60, \
    evenly spaced in rank, with both extremes), and the grey box holds the middle half of all attempts.";

pub(super) fn cumulative(source: Source<'_>) -> Figures<'_> {
    let metric = source.grid.statistic.metric;
    Box::new((0..source.grid.links.len()).flat_map(move |link| {
        let mut rows = source.grid.rows_on(link);
        rows.retain(|row| !row.sequence(metric).sorted().is_empty());
        parts(rows, Colour::SERIES.len()).map(move |rows| staircases(source, link, &rows))
    }))
}

fn staircases(source: Source<'_>, link: usize, rows: &[&Row<'_>]) -> Figure {
    let statistic = source.grid.statistic;
    let subject = statistic.subject();
    let samples = rows.iter().map(|it| it.sequence(statistic.metric).sorted());
    let most = largest(samples.clone().flatten().copied());
    let unit = statistic.unit().for_values_up_to(most);
    let curves = Vec::from_iter(samples.map(|sorted| staircase(sorted, unit)));
    let name = format!("{subject} ({})", unit.name);
    let x = Axis::around(name, curves.iter().flatten().map(|point| point.0));
    let y = Axis::linear("handshakes (%)", 0.0, 100.0);
    let mut legend = Vec::new();
    let mut marks = Vec::new();
    for ((row, mut curve), colour) in rows.iter().zip(curves).zip(Colour::SERIES) {
        if row.series.failures > 0 && statistic.ranks_failures() {
            let end = (f64::INFINITY, curve.last().map_or(0.0, |point| point.1));
            curve.push(end);
            marks.push(Mark::Symbols(vec![end], SOME_FAILED, colour));
        }
        marks.push(Mark::Line(curve, colour));
        legend.push(Key::new(with_failures(source, row), None, colour));
    }
    Figure {
        title: format!("Distribution of {subject} on {}", source.link(link)),
        subtitle: format!("The {}.", statistic.quantity()),
        legend,
        panels: vec![Panel::new(HEIGHT, x, y, marks)],
    }
}

fn with_failures(source: Source<'_>, row: &Row<'_>) -> String {
    source.case(row) + &String::from_iter(failed_share(row).map(|text| format!(" ({text})")))
}

/// The staircase of the successes. Of many samples it takes some evenly, and all of the slowest.
fn staircase(sorted: &[f64], unit: Unit) -> Vec<Point> {
    const EVENLY: usize = 150;
    const SLOWEST: usize = 30;
    let successes = finite(sorted).len();
    let stride = successes.div_ceil(EVENLY);
    let ranks = (0..successes).filter(|rank| rank % stride == 0 || rank + SLOWEST >= successes);
    let percent = |rank: usize| 100.0 * rank as f64 / sorted.len() as f64;
    let stair =
        |rank: usize| [rank, rank + 1].map(|below| (sorted[rank] * unit.scale, percent(below)));
    ranks.flat_map(stair).collect()
}

pub(super) fn spread(source: Source<'_>) -> Figures<'_> {
    Box::new((0..source.grid.links.len()).flat_map(move |link| {
        let mut rows = source.grid.rows_on(link);
        rows.retain(|row| row.series.attempts() > 0);
        parts(rows, source.most_lines()).filter_map(move |rows| around_medians(source, link, &rows))
    }))
}

/// `None` if no row has a median.
fn around_medians(source: Source<'_>, link: usize, rows: &[&Row<'_>]) -> Option<Figure> {
    const DOTS: usize = 60;
    let statistic = source.grid.statistic;
    let grey = Colour::GREY.paler(0.3);
    let mut marks = Vec::new();
    let mut reach = Vec::new();
    for (y, row) in (0..).map(f64::from).zip(rows) {
        let sorted = row.sequence(statistic.metric).sorted();
        if let Some(median) = quantile(sorted, 0.5).filter(|median| median.is_normal()) {
            let percent = |value: f64| 100.0 * (value / median - 1.0);
            let [low, high] = [0.25, 0.75].map(|it| quantile(sorted, it).map_or(0.0, percent));
            marks.push(Mark::Box([(low, y - 0.38), (high, y + 0.38)], grey));
            let successes = finite(sorted);
            let count = successes.len().min(DOTS);
            let dots = Vec::from_iter((0..count).map(|dot| {
                let value = successes[dot * (successes.len() - 1) / (count - 1).max(1)];
                (percent(value), y + 0.08 * (((dot + 2) % 5) as f64 - 2.0))
            }));
            reach.extend(dots.iter().map(|dot| dot.0));
            marks.push(Mark::Symbols(dots, Symbol::Speck, Colour::SERIES[0]));
        }
    }
    let [below, above] = [-1.0, 1.0].map(|sign| largest(reach.iter().map(|dot| sign * dot)));
    let margin = 0.03 * (above + below);
    let axis = Axis::linear("% from the median", -below - margin, above + margin);
    let legend = vec![
        Key::new("handshakes", Symbol::Speck, Colour::SERIES[0]),
        Key::new("quartiles", None, grey),
    ];
    let title = format!("Spread of {} on {}", statistic.subject(), source.link(link));
    let cases = rows.iter().map(|row| with_failures(source, row)).collect();
    (!reach.is_empty()).then(|| by_case(title, legend, axis, cases, 26, marks))
}
