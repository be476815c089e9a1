//! Which case is best, by rate and round trip.

use itertools::Itertools;

use super::curves::SOME_FAILED;
use super::{Figures, Source};
use crate::drawing::{Axis, Colour, Figure, Key, Mark, Panel, Side};
use crate::marks::Marks;
use crate::winners::{self, Map};

pub(super) const CAPTION: &str = "A pale field with two numbers is too close to call: the 95% confidence interval of the ratio \
    between the best two cases includes 1, or the samples are too few to give one.";

pub(super) fn figures(source: Source<'_>) -> Figures<'_> {
    let maps = winners::maps(source.grid).into_iter();
    Box::new(maps.map(move |map| draw(source, &map)))
}

fn draw(source: Source<'_>, map: &Map<'_>) -> Figure {
    let statistic = source.grid.statistic;
    let contests = (map.contests.iter()).filter(|contest| contest.estimates[0].value.is_finite());
    let named =
        contests.flat_map(|contest| &contest.rows[..if contest.is_clear() { 1 } else { 2 }]);
    // A winner may owe its place to a rival that is modelled or was disturbed.
    let rivals = map.contests.iter().flat_map(|contest| contest.rows);
    let marked = rivals.filter(|row| row.marks != Marks::default());
    let lines = Vec::from_iter(
        named
            .copied()
            .chain(marked)
            .map(|row| row.line)
            .sorted()
            .dedup(),
    );
    let number = |line| 1 + lines.partition_point(|&other| other < line);
    let colour = |line| Colour::SERIES[(number(line) - 1) % Colour::SERIES.len()];

    // With more columns, a field has no room for its figure.
    let most_with_figures = if source.is_typeset { 5 } else { 7 };
    let mut marks = Vec::new();
    let mut failing = Vec::new();
    for contest in &map.contests {
        let x = contest.place[0] as f64;
        // The longest round trip is at the top.
        let y = (map.round_trips.len() - 1 - contest.place[1]) as f64;
        let [best, second] = contest.rows.map(|row| row.line);
        let value = contest.estimates[0].value;
        if value.is_infinite() {
            marks.push(Mark::Text((x, y), Side::On, "failed".into()));
            continue;
        }
        let (text, white) = match contest.is_clear() {
            true => (format!("({})", number(best)), 0.4),
            false => (format!("({} or {})", number(best), number(second)), 0.85),
        };
        let field = [(x - 0.49, y - 0.48), (x + 0.49, y + 0.48)];
        marks.push(Mark::Box(field, colour(best).paler(white)));
        if map.rates.len() <= most_with_figures {
            let unit = statistic.unit().for_values_up_to(value);
            let figure = format!("{} {}", unit.brief(value), unit.name);
            marks.push(Mark::Text((x, y - 0.18), Side::On, text));
            marks.push(Mark::Text((x, y + 0.2), Side::On, figure));
        } else {
            let brief = text.replace(" or ", "/").replace(['(', ')'], "");
            marks.push(Mark::Text((x, y), Side::On, brief));
        }
        failing.extend((contest.rows[0].series.failures > 0).then_some((x + 0.38, y - 0.28)));
    }
    let key = |&line: &usize| {
        let rows = map.contests.iter().flat_map(|contest| contest.rows);
        let marks = rows.filter(|row| row.line == line).map(|row| row.marks);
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
        title: "The best case by rate and round trip".into(),
        subtitle: format!("By the {}{setting}.", statistic.description()),
        legend,
        panels: vec![Panel::new((60 * rows).min(800).max(44 * rows), x, y, marks)],
    }
}
