//! A curve for each case, with intervals and failures.

use optls_stats::Estimate;

use super::largest;
use crate::drawing::{Axis, Colour, Figure, Key, Mark, Panel, Symbol};
use crate::statistic::Unit;

pub(super) const CAPTION: &str = "A vertical line is a 95% confidence interval, and an arrow if that reaches the failures. \
    In times, a failure ranks as slower than every success.";
pub(super) const HEIGHT: i32 = 340;
pub(super) const SOME_FAILED: Symbol = Symbol::Cross;
const AMONG_FAILURES: Symbol = Symbol::Triangle;
/// They tell the curves apart in print without colour.
const SYMBOLS: [Symbol; 5] = [
    Symbol::Dot,
    Symbol::Square,
    Symbol::Diamond,
    Symbol::Ring,
    Symbol::Plus,
];

pub(super) struct Curve {
    pub label: String,
    /// From left to right.
    pub points: Vec<Measured>,
}

pub(super) struct Measured {
    pub x: f64,
    pub estimate: Estimate,
    pub has_failures: bool,
}

/// There are colours for [`Colour::SERIES`] curves. They are joined by lines unless `x` has names.
pub(super) fn draw(
    title: String,
    subtitle: String,
    x: Axis,
    quantity: &str,
    unit: Unit,
    curves: &[Curve],
) -> Figure {
    let points = || curves.iter().flat_map(|curve| &curve.points);
    let unit = unit.for_values_up_to(largest(points().map(|point| point.estimate.value)));
    let reach = points()
        .flat_map(|Measured { estimate, .. }| [Some(estimate.value), estimate.low, estimate.high]);
    let reach = reach.flatten().map(|value| value * unit.scale);
    let mut y = Axis::fitting(format!("{quantity} ({})", unit.name), reach);

    // Above the figures, each curve has a level of its own for the points that lie among the failures.
    let levels = Vec::from_iter((0..=curves.len()).map(|level| y.beyond(0.04 * level as f64)));
    let has_levels = points().any(|point| point.estimate.value.is_infinite());
    if has_levels {
        y.range[1] = levels[curves.len()];
    }

    let mut legend = Vec::new();
    let mut marks = Vec::new();
    for (index, (curve, colour)) in curves.iter().zip(Colour::SERIES).enumerate() {
        let symbol = SYMBOLS[index % SYMBOLS.len()];
        let spacing = if x.is_named() { 0.08 } else { 0.0 };
        let aside = spacing * (index as f64 - (curves.len() - 1) as f64 / 2.0);
        let place = |point: &Measured, value: f64| (point.x + aside, value * unit.scale);
        let select = |is_wanted: fn(&&Measured) -> bool| {
            let points = curve.points.iter().filter(is_wanted);
            Vec::from_iter(points.map(|point| place(point, point.estimate.value)))
        };
        if !x.is_named() {
            let all = select(|_| true);
            let runs = all.split(|point| point.1.is_infinite());
            marks.extend(runs.map(|run| Mark::Line(run.into(), colour)));
        }
        for point in (curve.points.iter()).filter(|point| point.estimate.value.is_finite()) {
            let interval = point.estimate.low.zip(point.estimate.high);
            if let Some((low, high)) = interval.filter(|(low, high)| low < high) {
                marks.push(Mark::interval(
                    place(point, low),
                    place(point, high),
                    colour.paler(0.4),
                ));
            }
        }
        let measured = select(|point| point.estimate.value.is_finite());
        let lost = select(|point| point.estimate.value.is_infinite()).into_iter();
        let lost = lost.map(|(x, _)| (x, levels[index + 1])).collect();
        marks.push(Mark::Symbols(measured, symbol, colour));
        marks.push(Mark::Symbols(select(is_marked), SOME_FAILED, Colour::INK));
        marks.push(Mark::Symbols(lost, AMONG_FAILURES, colour));
        legend.push(Key::new(&curve.label, symbol, colour));
    }
    if points().any(|point| is_marked(&point)) {
        legend.push(Key::new("some failed", SOME_FAILED, Colour::INK));
    }
    if has_levels {
        let label = "too many failed for a figure";
        legend.push(Key::new(label, AMONG_FAILURES, Colour::INK));
    }
    Figure {
        title,
        subtitle,
        legend,
        panels: vec![Panel::new(HEIGHT, x, y, marks)],
    }
}

fn is_marked(point: &&Measured) -> bool {
    point.has_failures && point.estimate.value.is_finite()
}
