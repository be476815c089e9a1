//! What each plot shows.

mod bars;
mod capacity;
mod curves;
mod distribution;
mod map;
mod sweep;
mod timeline;

use crate::drawing::{self, Axis, Figure, Key, Mark, Panel, Plot};
use crate::grid::{Grid, Row};
use crate::names::Name;

/// More plots of one kind would not be looked at. The tables hold every row.
const MOST_OF_A_KIND: usize = 24;

/// What plots are drawn from.
#[derive(Clone, Copy)]
struct Source<'a> {
    grid: &'a Grid<'a>,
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
pub(crate) fn all<'a>(grid: &'a Grid<'a>, is_typeset: bool) -> (Vec<Plot>, Vec<String>) {
    let mut plots = Vec::new();
    let mut omissions = Vec::new();
    for (kind, caption, draw) in KINDS {
        let mut figures = draw(Source { grid, is_typeset }).flat_map(|figure| match is_typeset {
            true => drawing::columns(figure),
            false => vec![figure],
        });
        for (number, figure) in (1..=MOST_OF_A_KIND).zip(figures.by_ref()) {
            let name = match number {
                1 => kind.into(),
                _ => format!("{kind}-{number}"),
            };
            plots.push(Plot {
                name,
                caption,
                figure,
            });
        }
        if figures.next().is_some() {
            let format = if is_typeset { "for LaTeX" } else { "as SVG" };
            omissions.push(format!(
                "Only the first {MOST_OF_A_KIND} {kind} plots are drawn {format}. The tables hold every row."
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
        let text = if self.is_typeset {
            &name.typeset
        } else {
            &name.plain
        };
        format!("{text}{}", name.marks)
    }

    /// More cases in one panel would not fit a page.
    fn most_lines(&self) -> usize {
        if self.is_typeset { 12 } else { 24 }
    }

    fn case(&self, row: &Row<'_>) -> String {
        self.spell(&self.grid.name_of(row))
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
