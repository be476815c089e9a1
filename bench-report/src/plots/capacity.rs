//! One server against the load that it is offered.

use bench_results::LoadLevel;
use optls_stats::Estimate;

use super::curves::{self, Curve, Measured};
use super::{Figures, Source, parts};
use crate::drawing::{Axis, Colour, Figure, Key, Mark};
use crate::grouped;
use crate::names::Name;
use crate::statistic::{Statistic, Unit};

pub(super) const RATE_CAPTION: &str =
    "A server that keeps up follows the grey line, give or take the chance in the arrivals.";
pub(super) const LATENCY_CAPTION: &str = "A latency runs from when a client was due until it has the reply. A failure ranks as \
    slower than every success, and a vertical line is a 95% confidence interval.";

/// Some cases on one link, each with its levels by ascending load.
struct Chart<'a> {
    link: String,
    cases: Vec<(String, Vec<&'a LoadLevel>)>,
}

pub(super) fn rates(source: Source<'_>) -> Figures<'_> {
    const PER_SECOND: Unit = Unit::new("1/s", 1.0, 2);
    Box::new(charts(source).map(|chart| {
        let served = |level: &LoadLevel| Some(Estimate::exact(level.completed_per_s()));
        let mut figure = chart.draw("Handshakes a second", "served", PER_SECOND, served);
        let panel = &mut figure.panels[0];
        let [x, y] = [panel.x.range, panel.y.range];
        let start = x[0].max(y[0]);
        let end = x[1].min(y[1]);
        if start < end {
            // Where one axis is logarithmic, this is no straight line.
            let along =
                (0..=40).map(|index| start + (end - start) * (f64::from(index) / 40.0).powi(3));
            let ideal = Mark::Line(along.map(|rate| (rate, rate)).collect(), Colour::GREY);
            panel.marks.insert(0, ideal);
            (figure.legend).push(Key::new("all are served", None, Colour::GREY));
        }
        figure
    }))
}

pub(super) fn latencies(source: Source<'_>) -> Figures<'_> {
    let chosen = source.grid.statistic;
    let also = (chosen.fraction == 0.5).then_some(Statistic::P95);
    Box::new(charts(source).flat_map(move |chart| {
        [chosen].into_iter().chain(also).map(move |statistic| {
            let latency = |level: &LoadLevel| level.latencies().estimate(statistic.fraction);
            let name = statistic.quantile_name();
            let mut figure = chart.draw("Latency under load", &name, Unit::MILLISECONDS, latency);
            figure.subtitle += &statistic.requirement();
            figure
        })
    }))
}

fn charts(source: Source<'_>) -> impl Iterator<Item = Chart<'_>> {
    let grid = source.grid;
    let levels = (grid.results.capacity.iter()).map(|level| (&level.link, (&level.case, level)));
    grouped(levels).into_iter().flat_map(move |(link, levels)| {
        let cases = grouped(levels).into_iter().map(|(case, mut levels)| {
            levels.sort_by(|a, b| a.offered_per_s.total_cmp(&b.offered_per_s));
            (source.spell(&grid.case_name(case)), levels)
        });
        let charts = parts(cases.collect(), Colour::SERIES.len());
        charts.map(move |cases| Chart {
            link: source.spell(&Name::of_link(link, &grid.options)),
            cases,
        })
    })
}

impl Chart<'_> {
    fn draw(
        &self,
        title: &str,
        quantity: &str,
        unit: Unit,
        estimate: impl Fn(&LoadLevel) -> Option<Estimate>,
    ) -> Figure {
        let point = |level: &&LoadLevel| {
            Some(Measured {
                x: level.offered_per_s,
                estimate: estimate(level)?,
                has_failures: level.failures() > 0,
            })
        };
        let curves = self.cases.iter().map(|(label, levels)| Curve {
            label: label.clone(),
            points: levels.iter().filter_map(point).collect(),
        });
        let levels = self.cases.iter().flat_map(|(_, levels)| levels);
        let x = Axis::fitting("offered load (1/s)", levels.map(|it| it.offered_per_s));
        let subtitle = format!("One server on {}.", self.link);
        let curves = Vec::from_iter(curves);
        curves::draw(title.into(), subtitle, x, quantity, unit, &curves)
    }
}
