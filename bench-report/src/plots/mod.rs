//! What each plot shows.

mod bars;
mod capacity;
mod curves;
mod distribution;
mod map;
mod sweep;
mod timeline;

use bench_results::Results;

use crate::drawing::{Axis, Figure, Key, Mark, Panel, Plot};
use crate::grid::{Grid, Row};
use crate::names::Name;

/// More plots of one kind would not be looked at. The tables hold every row.
const MOST_OF_A_KIND: usize = 24;
/// More cases would not fit a page.
const MOST_LINES: usize = 24;

/// What plots are drawn from.
#[derive(Clone, Copy)]
struct Source<'a> {
    results: &'a Results,
    grid: &'a Grid<'a>,
    /// The links that have plots of their own. A sweep's are in its plot, and only the first stands for them.
    links: &'a [usize],
    is_typeset: bool,
}

type Figures<'a> = Box<dyn Iterator<Item = Figure> + 'a>;
/// The name, the caption, and what draws them one by one.
type Kind = (&'static str, &'static str, fn(Source<'_>) -> Figures<'_>);

const KINDS: [Kind; 10] = [
    ("latency", bars::LATENCY_CAPTION, bars::latency),
    ("ratios", bars::RATIOS_CAPTION, bars::ratios),
    ("sweep", curves::CAPTION, sweep::figures),
    ("winners", map::CAPTION, map::figures),
    ("cdf", distribution::CDF_CAPTION, distribution::cumulative),
    (
        "distribution",
        distribution::SPREAD_CAPTION,
        distribution::spread,
    ),
    ("bytes", bars::BYTES_CAPTION, bars::bytes),
    ("capacity", capacity::RATE_CAPTION, capacity::rates),
    ("load", capacity::LATENCY_CAPTION, capacity::latencies),
    ("timeline", timeline::CAPTION, timeline::figures),
];

/// The plots, and a remark for each kind of which some were left out.
pub(crate) fn all<'a>(results: &'a Results, grid: &'a Grid<'a>) -> (Vec<Plot>, Vec<String>) {
    let links = sweep::representative_links(grid);
    let mut plots = Vec::new();
    let mut omissions = Vec::new();
    for (kind, caption, draw) in KINDS {
        let [mut plain, typeset] = [false, true].map(|is_typeset| {
            draw(Source {
                results,
                grid,
                links: &links,
                is_typeset,
            })
        });
        for (number, (figure, typeset)) in (1..=MOST_OF_A_KIND).zip(plain.by_ref().zip(typeset)) {
            let name = match number {
                1 => kind.into(),
                _ => format!("{kind}-{number}"),
            };
            plots.push(Plot {
                name,
                caption,
                figure,
                typeset,
            });
        }
        if plain.next().is_some() {
            omissions.push(format!(
                "Only the first {MOST_OF_A_KIND} {kind} plots are drawn. The tables hold every row."
            ));
        }
    }
    (plots, omissions)
}

pub(crate) fn is_name(name: &str) -> bool {
    let kind = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let kind = kind.strip_suffix('-').unwrap_or(name);
    KINDS.iter().any(|(known, ..)| *known == kind)
}

impl Source<'_> {
    fn spell(&self, name: &Name) -> String {
        match self.is_typeset {
            true => name.typeset.clone(),
            false => name.plain.clone(),
        }
    }

    fn case(&self, line: usize) -> String {
        self.spell(&self.grid.lines[line].name)
    }

    fn link(&self, link: usize) -> String {
        self.spell(&self.grid.links[link].name)
    }
}

/// A figure with a line for each case. The marks of the first lie around 0 on the vertical axis.
fn by_case(
    title: String,
    legend: Vec<Key>,
    x: Axis,
    cases: Vec<String>,
    line_height: i32,
    marks: Vec<Mark>,
) -> Figure {
    let height = line_height * cases.len() as i32;
    Figure {
        title,
        subtitle: String::new(),
        legend,
        panels: vec![Panel::new(height, x, Axis::named("", cases), marks)],
    }
}

/// The items in as few, equally large parts as have at most `most` each.
fn parts<T>(mut items: Vec<T>, most: usize) -> impl Iterator<Item = Vec<T>> {
    let left = (1..=items.len().div_ceil(most)).rev();
    left.map(move |left| items.drain(..items.len().div_ceil(left)).collect())
}

/// The finite values' largest, or zero.
fn largest(values: impl IntoIterator<Item = f64>) -> f64 {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.fold(0.0, f64::max)
}

/// `15% failed`, or nothing.
fn failed_share(row: &Row<'_>) -> Option<String> {
    let percent = row.failed_percent();
    let decimals = crate::statistic::decimals_for(percent, 2);
    (percent > 0.0).then(|| format!("{percent:.decimals$}% failed"))
}
