//! The range and the ticks of an axis.

use plotters::coord::ranged1d::{BoldPoints, Ranged};
use plotters::coord::types::RangedCoordf64;

#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub name: String,
    /// Finite and ascending, whatever the data.
    pub range: [f64; 2],
    pub scale: Scale,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Scale {
    Linear,
    /// Linear, with ticks at whole numbers alone.
    Whole,
    Logarithmic,
    /// The names stand at 0, 1, 2 and so on, rightwards or downwards.
    Named(Vec<String>),
}

impl Axis {
    pub fn linear(name: impl Into<String>, start: f64, end: f64) -> Self {
        let start = start.clamp(-1e12, 1e12);
        let end = end.min(1e13).max(start + 1e-3 * (1.0 + start.abs()));
        Self {
            name: name.into(),
            range: [start, end],
            scale: Scale::Linear,
        }
    }

    pub fn named(name: impl Into<String>, names: Vec<String>) -> Self {
        Self {
            name: name.into(),
            range: [-0.5, names.len() as f64 - 0.5],
            scale: Scale::Named(names),
        }
    }

    /// Logarithmic if the finite values are positive and far apart, else linear from zero.
    pub fn fitting(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let [least, most] = extremes(values);
        if least > 1e-6 && most > 20.0 * least {
            return Self {
                name: name.into(),
                range: [least / 1.25, most * 1.25],
                scale: Scale::Logarithmic,
            };
        }
        Self::linear(name, 0.0, if most > 0.0 { most * 1.06 } else { 1.0 })
    }

    /// As [`Self::fitting`], but a linear axis begins near the least value.
    pub fn around(name: impl Into<String>, values: impl IntoIterator<Item = f64>) -> Self {
        let [least, most] = extremes(values);
        let fitting = Self::fitting(name, [least, most]);
        let margin = (most - least) / 30.0;
        match fitting.scale {
            Scale::Linear if least < most => {
                Self::linear(fitting.name, least - margin, most + margin)
            }
            _ => fitting,
        }
    }

    pub fn of_whole_numbers(mut self) -> Self {
        if self.scale == Scale::Linear {
            self.scale = Scale::Whole;
        }
        self
    }

    /// The value that lies a share of the axis's length beyond its end.
    pub fn beyond(&self, share: f64) -> f64 {
        let [start, end] = self.range;
        match self.scale {
            Scale::Logarithmic => end * (end / start).powf(share),
            _ => end + (end - start) * share,
        }
    }

    /// Infinity goes to the end.
    pub(super) fn clamp(&self, value: f64) -> f64 {
        value.max(self.range[0]).min(self.range[1])
    }

    /// How far along the axis a value lies, from 0 to 1.
    pub(super) fn share(&self, value: f64) -> f64 {
        let [start, end, value] =
            [self.range[0], self.range[1], self.clamp(value)].map(|value| match self.scale {
                Scale::Logarithmic => value.ln(),
                _ => value,
            });
        (value - start) / (end - start)
    }

    pub fn is_named(&self) -> bool {
        matches!(self.scale, Scale::Named(_))
    }

    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let [start, end] = self.range;
        let values = match &self.scale {
            Scale::Named(names) => return (0..).map(f64::from).zip(names.clone()).collect(),
            Scale::Linear | Scale::Whole => {
                let mut values = RangedCoordf64::from(start..end).key_points(BoldPoints(9));
                values.retain(|value| self.scale == Scale::Linear || value.fract() == 0.0);
                values
            }
            Scale::Logarithmic => {
                let factors: &[f64] = if end / start > 1e4 {
                    &[1.0]
                } else {
                    &[1.0, 3.0]
                };
                (-6..13)
                    .flat_map(|power| factors.iter().map(move |factor| factor * 10f64.powi(power)))
                    .collect()
            }
        };
        let visible = values
            .into_iter()
            .filter(|value| (start..=end).contains(value));
        // Adding zero turns -0 into 0.
        visible
            .map(|value| (value, ((value * 1e6).round() / 1e6 + 0.0).to_string()))
            .collect()
    }
}

fn extremes(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let finite = values.into_iter().filter(|value| value.is_finite());
    let extremes = finite
        .map(|value| [value; 2])
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    extremes.unwrap_or_default()
}
