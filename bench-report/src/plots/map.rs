//! Which two cases are best, by rate and round trip.

use itertools::{Itertools, izip};

use super::curves::SOME_FAILED;
use super::{Figures, Source};
use crate::drawing::{Axis, Colour, Figure, Key, Mark, Panel, Side};
use crate::winners::{self, Map};

pub(super) const CAPTION: &str = "Each field has the best case above the second best. A pale field is too close to call: the 95% \
    confidence interval of their ratio includes 1, or the samples are too few to give one.";

pub(super) fn figures(source: Source<'_>) -> Figures<'_> {
    let maps = winners::maps(source.grid).into_iter();
    Box::new(maps.map(move |map| draw(source, &map)))
}

fn draw(source: Source<'_>, map: &Map<'_>) -> Figure {
    let statistic = source.grid.statistic;
    let rows = || map.contests.iter().flat_map(|contest| contest.rows);
    let lines = Vec::from_iter(rows().map(|row| row.line).sorted().dedup());
    let number = |line| 1 + lines.partition_point(|&other| other < line);
    let colour = |line| Colour::SERIES[(number(line) - 1) % Colour::SERIES.len()];

    // With more columns, a field has no room for its figure.
    let most_with_figures = if source.is_typeset { 4 } else { 6 };
    let mut marks = Vec::new();
    let mut failing = Vec::new();
    for contest in &map.contests {
        let x = contest.place[0] as f64;
        // The longest round trip is at the top.
        let y = (map.round_trips.len() - 1 - contest.place[1]) as f64;
        let white = if contest.is_clear() { 0.4 } else { 0.85 };
        let halves = [y - 0.23, y + 0.23];
        for (row, estimate, y) in izip!(contest.rows, contest.estimates, halves) {
            let half = [(x - 0.49, y - 0.23), (x + 0.49, y + 0.23)];
            marks.push(Mark::Box(half, colour(row.line).paler(white)));
            let mut text = format!("({})", number(row.line));
            if estimate.value.is_infinite() {
                text = "failed".into();
            } else if map.rates.len() <= most_with_figures {
                let unit = statistic.unit().for_values_up_to(estimate.value);
                text += &format!(" {} {}", unit.brief(estimate.value), unit.name);
            }
            marks.push(Mark::Text((x, y), Side::On, text));
            failing.extend((row.series.failures > 0).then_some((x + 0.44, y)));
        }
    }
    let key = |&line: &usize| {
        let marks = rows().filter(|row| row.line == line).map(|row| row.marks);
        let name = source.grid.lines[line].name.clone().marked(marks.collect());
        let label = format!("({}) {}", number(line), source.spell(&name));
        Key::new(label, None, colour(line).paler(0.4))
    };
    let mut legend = Vec::from_iter(lines.iter().map(key));
    if !failing.is_empty() {
        legend.push(Key::new("some failed", SOME_FAILED, Colour::INK));
        marks.push(Mark::Symbols(failing, SOME_FAILED, Colour::INK));
    }
    let rates = map.rates.iter().map(f64::to_string);
    let round_trips = map.round_trips.iter().rev().map(f64::to_string);
    let x = Axis::named("rate (Mbit/s)", rates.collect());
    let y = Axis::named("round trip (ms)", round_trips.collect());
    let rows = map.round_trips.len() as i32;
    let setting = match map.setting.as_str() {
        "" => String::new(),
        setting => format!(", at {setting}"),
    };
    Figure {
        title: "The best two cases by rate and round trip".into(),
        subtitle: format!("By the {}{setting}.", statistic.description()),
        legend,
        panels: vec![Panel::new((60 * rows).min(800).max(44 * rows), x, y, marks)],
    }
}
