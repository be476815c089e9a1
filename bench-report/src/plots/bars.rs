//! Plots with a bar for each case.

use bench_results::Metric;
use optls_stats::Estimate;

use super::{Figures, MOST_LINES, Source, by_case, failed_share, largest, parts};
use crate::drawing::{Axis, Colour, Figure, Key, Mark, Side};
use crate::grid::Row;
use crate::grouped;
use crate::names::Name;
use crate::statistic::{Unit, capitalised};

pub(super) const LATENCY_CAPTION: &str = "Times include TCP's handshake, and a failure ranks as slower than every success. \
    The line under a bar's end is the 95% confidence interval.";
pub(super) const RATIOS_CAPTION: &str =
    "The line under a bar's end is the ratio's 95% confidence interval.";
pub(super) const BYTES_CAPTION: &str =
    "TLS bytes of both directions, through each side's Finished.";

const LINKS_PER_PLOT: usize = 2;
/// The part of the axis that a character of a label takes, on a printed page.
const CHARACTER: f64 = 0.018;

struct Bar<'a> {
    row: &'a Row<'a>,
    /// Among the plot's links.
    place: usize,
    estimate: Estimate,
}

pub(super) fn latency(source: Source<'_>) -> Figures<'_> {
    let statistic = source.grid.options.statistic;
    let charts = charts(source, move |row| row.estimate(statistic));
    Box::new(charts.map(move |(links, lines)| {
        let most = largest(lines.iter().flatten().map(|bar| bar.estimate.value));
        let unit = statistic.unit().for_values_up_to(most);
        let axis = format!("{} ({})", statistic.quantile_name(), unit.name);
        let title = match statistic.metric {
            Metric::ServerFinished => "Handshake latency".into(),
            _ => capitalised(statistic.subject()),
        };
        Figure {
            subtitle: format!("The {}.", statistic.description()),
            ..draw(source, title, axis, unit, links, &lines)
        }
    }))
}

pub(super) fn ratios(source: Source<'_>) -> Figures<'_> {
    let grid = source.grid;
    let statistic = grid.options.statistic;
    let Some(baseline) = &grid.options.baseline else {
        return Box::new(std::iter::empty());
    };
    let baseline = source.spell(&Name::of_case(baseline, grid.options));
    let charts = charts(source, move |row| {
        let own = row.estimate(statistic)?;
        let others = grid.baseline_of(row)?.estimate(statistic)?;
        (own.value.is_infinite().then_some(own)).or(own.divided_by(others))
    });
    Box::new(charts.map(move |(links, lines)| {
        let title = format!("Ratios to {baseline}");
        let mut figure = draw(source, title, "ratio".into(), Unit::RATIO, links, &lines);
        figure.subtitle = format!("The {}.", statistic.description());
        let panel = &mut figure.panels[0];
        panel.x.range[1] = panel.x.range[1].max(1.05);
        let parity = Mark::Line(panel.y.range.map(|y| (1.0, y)).into(), Colour::GREY);
        panel.marks.insert(0, parity);
        figure
    }))
}

pub(super) fn bytes(source: Source<'_>) -> Figures<'_> {
    let grid = source.grid;
    let lines = grid.lines.iter().enumerate().filter_map(|(index, line)| {
        let bytes = |metric| grid.bytes(line, metric);
        let exchange = bytes(Metric::KexBytes)?;
        let total = bytes(Metric::ClientSentBytes)? + bytes(Metric::ServerSentBytes)?;
        let authentication = exchange + bytes(Metric::AuthBytes)?;
        Some((index, [0.0, exchange, authentication, total]))
    });
    Box::new(parts(lines.collect(), MOST_LINES).map(move |lines| {
        let legend = vec![
            Key::new("key exchange", None, Colour::SERIES[0]),
            Key::new("authentication", None, Colour::SERIES[1]),
            Key::new("the rest of TLS and X.509", None, Colour::GREY),
        ];
        let mut marks = Vec::new();
        for (y, (_, ends)) in (0..).map(f64::from).zip(&lines) {
            let parts = (ends.windows(2).zip(&legend)).filter(|(part, _)| part[0] < part[1]);
            marks.extend(parts.map(|(part, key)| {
                Mark::Box([(part[0], y - 0.33), (part[1], y + 0.33)], key.colour)
            }));
            let total = format!("{:.0}", ends[3]);
            marks.push(Mark::Text((ends[3], y), Side::Right, total));
        }
        let most = largest(lines.iter().map(|(_, ends)| ends[3]));
        let axis = Axis::linear("bytes", 0.0, 1.12 * most);
        let cases = lines.iter().map(|&(line, _)| source.case(line)).collect();
        let title = "Bytes of a handshake".into();
        by_case(title, legend, axis, cases, 26, marks)
    }))
}

/// For each plot, its links, and the bars of each case that has any.
fn charts<'a>(
    source: Source<'a>,
    estimate: impl Fn(&Row<'_>) -> Option<Estimate> + Copy + 'a,
) -> impl Iterator<Item = (&'a [usize], Vec<Vec<Bar<'a>>>)> {
    source.links.chunks(LINKS_PER_PLOT).flat_map(move |links| {
        let bars = links.iter().enumerate().flat_map(|(place, &link)| {
            let rows = source.grid.rows_on(link).into_iter();
            rows.filter_map(move |row| {
                let estimate = estimate(row)?;
                Some((
                    row.line,
                    Bar {
                        row,
                        place,
                        estimate,
                    },
                ))
            })
        });
        let mut lines = grouped(bars);
        lines.sort_keys();
        parts(lines.into_values().collect(), MOST_LINES).map(move |lines| (links, lines))
    })
}

fn draw(
    source: Source<'_>,
    title: String,
    axis: String,
    unit: Unit,
    links: &[usize],
    lines: &[Vec<Bar<'_>>],
) -> Figure {
    const BAR_HEIGHT: i32 = 18;
    let line_height = BAR_HEIGHT * links.len() as i32 + 8;
    let thickness = f64::from(BAR_HEIGHT) / f64::from(line_height);
    let mut marks = Vec::new();
    let mut ends = Vec::new();
    for (middle, bars) in (0..).map(f64::from).zip(lines) {
        for bar in bars {
            let estimate = bar.estimate;
            let y = middle + thickness * (bar.place as f64 - (links.len() - 1) as f64 / 2.0);
            let top = y - 0.47 * thickness;
            let bottom = y + 0.47 * thickness;
            let failed = failed_share(bar.row);
            let colour = Colour::SERIES[bar.place];
            if estimate.value.is_infinite() {
                let corners = [(0.0, top), (f64::INFINITY, bottom)];
                let label = failed.unwrap_or_default();
                marks.push(Mark::Box(corners, colour.paler(0.8)));
                marks.push(Mark::Text((f64::INFINITY, y), Side::Left, label));
                continue;
            }
            let end = estimate.value * unit.scale;
            marks.push(Mark::Box([(0.0, top), (end, bottom)], colour));
            if let Some(interval) = estimate.low.zip(estimate.high) {
                let interval =
                    [interval.0, interval.1].map(|end| (end * unit.scale, y + 0.4 * thickness));
                // One long interval must not squeeze all the bars.
                ends.push(interval[1].0.min(2.0 * end));
                marks.push(Mark::Line(interval.into(), Colour::INK));
            }
            let label = unit.brief(estimate.value)
                + &failed.map(|text| format!(", {text}")).unwrap_or_default();
            ends.push(end / (1.0 - CHARACTER * label.len().min(30) as f64));
            marks.push(Mark::Text((end, y - 0.06 * thickness), Side::Right, label));
        }
    }
    let key = |(&link, colour)| Key::new(source.link(link), None, colour);
    let legend = links.iter().zip(Colour::SERIES).map(key).collect();
    let cases = lines.iter().map(|bars| source.case(bars[0].row.line));
    let axis = Axis::linear(axis, 0.0, largest(ends));
    by_case(title, legend, axis, cases.collect(), line_height, marks)
}
