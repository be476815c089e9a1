//! A statistic over one option of the links or the cases.

use bench_results::{Label, Metric, Setting};
use itertools::Itertools;

use super::curves::{self, Curve, Measured};
use super::{Figures, Source, parts};
use crate::drawing::{Axis, Colour, Figure};
use crate::grid::{Grid, Row};
use crate::grouped;
use crate::names::{self, Name};
use crate::statistic::{Statistic, capitalised};

/// Two links are better compared as bars.
const LEAST_LINKS: usize = 3;
const PAIRS: &str = "pairs";

/// Rows that differ in one option alone, for each of some cases.
struct Sweep<'a> {
    /// What stays the same, in words.
    setting: String,
    curves: Vec<(Name, Vec<Entry<'a>>)>,
}

type Entry<'a> = (Setting, &'a Row<'a>);

pub(super) fn figures(source: Source<'_>) -> Figures<'_> {
    let chosen = source.grid.statistic;
    let sweeps = [over_links(source.grid), over_cases(source)]
        .into_iter()
        .flatten();
    Box::new(sweeps.flat_map(move |Sweep { setting, curves }| {
        let option = curves[0].1[0].0.option;
        // Loss leaves most handshakes as they are, and a reply comes after them.
        let also = match option {
            _ if chosen != Statistic::MEDIAN => None,
            "reply" => Some(Statistic::median_of(Metric::LastByte)),
            _ if option.contains("loss") || option.contains("burst") => Some(Statistic::P95),
            _ => None,
        };
        parts(curves, Colour::SERIES.len()).flat_map(move |curves| {
            let statistics = [chosen].into_iter().chain(also);
            Vec::from_iter(statistics.filter_map(|it| draw(source, &setting, &curves, it)))
        })
    }))
}

fn over_links<'a>(grid: &'a Grid<'a>) -> Vec<Sweep<'a>> {
    let settings = grid.links.iter().flat_map(|link| &link.settings);
    let mut sweeps = Vec::new();
    for option in settings.map(|setting| setting.option).unique() {
        let rows = (grid.rows.iter()).map(|row| (row, &grid.links[row.link].settings));
        let entries = rows
            .filter(|(_, it)| !it.is_empty())
            .map(|(row, settings)| {
                let entry = (value_of(option, settings), row);
                (names::of_settings(settings, &[option]), (row.line, entry))
            });
        for (setting, entries) in grouped(entries) {
            let links = entries.iter().map(|(_, (_, row))| row.link).unique();
            let is_sweep = links.count() >= LEAST_LINKS;
            let curves = grouped(entries);
            if is_sweep && curves.values().any(|entries| entries.len() > 1) {
                let named = |(line, entries): (usize, _)| (grid.lines[line].name.clone(), entries);
                sweeps.push(Sweep {
                    setting: format!("at {setting}"),
                    curves: curves.into_iter().map(named).collect(),
                });
            }
        }
    }
    sweeps
}

/// The number of pairs counts as an option of the case.
fn over_cases(source: Source<'_>) -> Vec<Sweep<'_>> {
    let grid = source.grid;
    let settings = grid.lines.iter().flat_map(|line| &line.settings);
    let options = settings.filter(|it| !it.is_usual).map(|it| it.option);
    let mut sweeps = Vec::new();
    for option in options.unique().chain([PAIRS]) {
        let entries = grid.rows.iter().map(|row| {
            let line = &grid.lines[row.line];
            let pairs = row.series.key.pairs.to_string();
            let (suffix, value) = match option {
                PAIRS => ("", Setting::new(PAIRS, &pairs, false)),
                _ => (line.suffix.as_str(), value_of(option, &line.settings)),
            };
            let rest = (line.case.parsed.clone()).map(|case| Label::of(case.without(option)));
            let name = Name::of_case(rest.as_ref().unwrap_or(line.case), &grid.options);
            (row.link, (name.followed_by(suffix), (value, row)))
        });
        for (link, entries) in grouped(entries) {
            let mut curves = Vec::from_iter(grouped(entries));
            curves.retain(|(_, entries)| entries.len() > 1);
            let setting = format!("on {}", source.link(link));
            sweeps.extend((!curves.is_empty()).then_some(Sweep { setting, curves }));
        }
    }
    sweeps
}

fn value_of(option: &'static str, settings: &[Setting]) -> Setting {
    let found = settings.iter().find(|setting| setting.option == option);
    (found.cloned()).unwrap_or_else(|| Setting::new(option, "default", true))
}

/// Words come before numbers, and keep their order.
fn order(a: &Setting, b: &Setting) -> std::cmp::Ordering {
    let [a, b] = [a, b].map(|setting| setting.number.map_or(-1.0, |(number, _)| number));
    a.total_cmp(&b)
}

fn draw(
    source: Source<'_>,
    setting: &str,
    curves: &[(Name, Vec<Entry<'_>>)],
    statistic: Statistic,
) -> Option<Figure> {
    let entries = curves.iter().flat_map(|(_, entries)| entries);
    let values = Vec::from_iter(
        entries
            .map(|(value, _)| value)
            .sorted_by(|a, b| order(a, b)),
    );
    let option = names::of_option(values[0].option);
    let numbers: Option<Vec<_>> = values.iter().map(|value| value.number).collect();
    let words = Vec::from_iter(values.iter().copied().map(names::of_value).unique());
    let position = |value: &Setting| match (&numbers, value.number) {
        (Some(_), Some((number, _))) => number,
        _ => (words
            .iter()
            .take_while(|word| **word != names::of_value(value)))
        .count() as f64,
    };
    let curve = |(name, entries): &(Name, Vec<Entry<'_>>)| {
        let mut points = Vec::from_iter(entries.iter().filter_map(|(value, row)| {
            Some(Measured {
                x: position(value),
                estimate: row.estimate(statistic)?,
                has_failures: row.series.failures > 0,
            })
        }));
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        let marks = entries.iter().map(|(_, row)| row.marks).collect();
        (!points.is_empty()).then(|| Curve {
            label: source.spell(&name.clone().marked(marks)),
            points,
        })
    };
    let curves = Vec::from_iter(curves.iter().filter_map(curve));
    let x = match &numbers {
        Some(numbers) => {
            let values = numbers.iter().map(|(number, _)| *number);
            match numbers[0].1 {
                "" => Axis::fitting(option, values).of_whole_numbers(),
                unit => Axis::fitting(format!("{option} ({unit})"), values),
            }
        }
        None => {
            let spell = |word: &String| source.spell(&Name::of_algorithms(word));
            Axis::named(option, words.iter().map(spell).collect())
        }
    };
    let title = format!("{} by {option}", capitalised(statistic.subject()));
    let subtitle = format!(
        "The {}, {setting}.{}",
        statistic.description(),
        statistic.requirement()
    );
    let quantity = statistic.quantile_name();
    let draw = || curves::draw(title, subtitle, x, &quantity, statistic.unit(), &curves);
    (!curves.is_empty()).then(draw)
}
