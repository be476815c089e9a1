//! Plots with a bar for each case.

use bench_results::Metric;
use optls_stats::Estimate;

use super::{Figures, Source, by_case, failed_share, largest, parts};
use crate::drawing::{Axis, Colour, Figure, Key, Mark, Panel, Side};
use crate::grid::Row;
use crate::grouped;
use crate::names::Name;
use crate::statistic::Unit;

pub(super) const LATENCY_CAPTION: &str = "Each link has its own scale. Times include TCP's handshake, and a failure ranks as \
    slower than every success. The line under a bar's end is the 95% confidence interval, and an arrow if that reaches the failures.";
pub(super) const RATIOS_CAPTION: &str = "The line under a bar's end is the ratio's 95% confidence interval, and an arrow if that \
    has no end.";
pub(super) const BYTES_CAPTION: &str =
    "TLS bytes of both directions, through each side's Finished.";

/// The part of the axis that a character of a label takes, on a screen.
const CHARACTER: f64 = 0.015;

struct Bar<'a> {
    row: &'a Row<'a>,
    name: Name,
    /// Or why there is none.
    estimate: Result<Estimate, &'static str>,
}

pub(super) fn latency(source: Source<'_>) -> Figures<'_> {
    let grid = source.grid;
    let statistic = grid.statistic;
    let rows = grid.rows.iter().filter(|row| row.series.attempts() > 0);
    let bars = rows.map(|row| Bar {
        row,
        name: grid.name_of(row),
        estimate: row.estimate(statistic).ok_or("too few samples"),
    });
    let panels = by_link(source, bars).map(|bars| {
        let most = largest(bars.iter().filter_map(|bar| Some(bar.estimate.ok()?.value)));
        let unit = statistic.unit().for_values_up_to(most);
        let axis = format!("{} ({})", statistic.quantile_name(), unit.name);
        panel(source, axis, unit, &bars)
    });
    let subtitle = format!("The {}.", statistic.description());
    figure(statistic.title(), subtitle, panels.collect())
}

pub(super) fn ratios(source: Source<'_>) -> Figures<'_> {
    let grid = source.grid;
    let statistic = grid.statistic;
    let Some(baseline) = &grid.baseline else {
        return Box::new(std::iter::empty());
    };
    let ratio = |row: &Row<'_>, other: Option<&Row<'_>>| {
        let other = other.ok_or("no baseline")?;
        let estimates = row.estimate(statistic).zip(other.estimate(statistic));
        let (own, others) = estimates.ok_or("too few samples")?;
        let ratio = (own.value.is_infinite().then_some(own)).or(own.divided_by(others));
        ratio.ok_or("no ratio")
    };
    let bars = grid.ratios().into_iter().map(|(row, other)| Bar {
        row,
        name: grid.name_of(row).marked(row.marks_with(other)),
        estimate: ratio(row, other),
    });
    let panels = by_link(source, bars).map(|bars| {
        let mut panel = panel(source, "ratio".into(), Unit::RATIO, &bars);
        panel.x.range[1] = panel.x.range[1].max(1.05);
        let parity = Mark::Line(panel.y.range.map(|y| (1.0, y)).into(), Colour::GREY);
        panel.marks.insert(0, parity);
        panel
    });
    let name = source.spell(&grid.case_name(&baseline.case));
    let title = format!("Ratios to {name}{}", grid.pairing());
    figure(
        title,
        format!("The {}.", statistic.description()),
        panels.collect(),
    )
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
    Box::new(
        parts(lines.collect(), source.most_lines()).map(move |lines| {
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
            let cases = lines
                .iter()
                .map(|&(line, _)| source.spell(&grid.lines[line].name))
                .collect();
            let title = "Bytes of a handshake".into();
            by_case(title, legend, axis, cases, 26, marks)
        }),
    )
}

/// The bars of each panel.
fn by_link<'a>(
    source: Source<'_>,
    bars: impl Iterator<Item = Bar<'a>>,
) -> impl Iterator<Item = Vec<Bar<'a>>> {
    let most = source.most_lines();
    let mut links = grouped(bars.map(|bar| (bar.row.link, bar)));
    links.sort_keys();
    links.into_values().flat_map(move |mut bars| {
        bars.sort_by_key(|bar| bar.row.line);
        parts(bars, most)
    })
}

fn figure<'a>(title: String, subtitle: String, panels: Vec<Panel>) -> Figures<'a> {
    let figure = Figure {
        title,
        subtitle,
        legend: Vec::new(),
        panels,
    };
    Box::new([figure].into_iter().filter(|it| !it.panels.is_empty()))
}

fn panel(source: Source<'_>, axis: String, unit: Unit, bars: &[Bar<'_>]) -> Panel {
    const LINE_HEIGHT: i32 = 28;
    let colour = Colour::SERIES[0];
    let mut marks = Vec::new();
    let mut ends = Vec::new();
    for (y, bar) in (0..).map(f64::from).zip(bars) {
        let up_to = |end| [(0.0, y - 0.3), (end, y + 0.24)];
        let failed = failed_share(bar.row);
        let estimate = match bar.estimate {
            Ok(estimate) if estimate.value.is_finite() => estimate,
            Ok(_) => {
                marks.push(Mark::Box(up_to(f64::INFINITY), colour.paler(0.8)));
                marks.push(Mark::Text(
                    (f64::INFINITY, y),
                    Side::Left,
                    failed.unwrap_or_default(),
                ));
                continue;
            }
            Err(cause) => {
                marks.push(Mark::Text(
                    (0.0, y),
                    Side::Right,
                    failed.unwrap_or(cause.into()),
                ));
                continue;
            }
        };
        let end = estimate.value * unit.scale;
        marks.push(Mark::Box(up_to(end), colour));
        if let Some((low, high)) = estimate.low.zip(estimate.high) {
            let [low, high] = [low, high].map(|end| end * unit.scale);
            ends.push(high);
            marks.push(Mark::interval(
                (low, y + 0.34),
                (high, y + 0.34),
                Colour::INK,
            ));
        }
        let label =
            unit.brief(estimate.value) + &String::from_iter(failed.map(|text| format!(", {text}")));
        ends.push(end / (1.0 - CHARACTER * label.len().min(30) as f64));
        marks.push(Mark::Text((end, y - 0.06), Side::Right, label));
    }
    let cases = Vec::from_iter(bars.iter().map(|bar| source.spell(&bar.name)));
    let x = match largest(ends) {
        0.0 => Axis::linear(axis, 0.0, 0.0).of_whole_numbers(),
        most => Axis::linear(axis, 0.0, most),
    };
    Panel {
        title: source.link(bars[0].row.link),
        ..Panel::new(
            LINE_HEIGHT * bars.len() as i32,
            x,
            Axis::named("", cases),
            marks,
        )
    }
}
