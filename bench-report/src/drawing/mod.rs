//! A figure as marks in the coordinates of its data, and how it is drawn.

mod axis;
mod pgfplots;
mod svg;

pub(crate) use axis::Axis;
pub(crate) use pgfplots::{columns, pgfplots};
pub(crate) use svg::svg;

/// The first line of every figure, in a comment. It tells a report's files from other files of such a name.
pub(crate) const SIGNATURE: &str = "Made by optls report.";

pub(crate) type Point = (f64, f64);

#[derive(Clone, Debug)]
pub(crate) struct Plot {
    /// In file names.
    pub name: String,
    pub caption: &'static str,
    pub figure: Figure,
}

#[derive(Clone, Debug)]
pub(crate) struct Figure {
    pub title: String,
    /// A sentence, or nothing.
    pub subtitle: String,
    pub legend: Vec<Key>,
    /// From the top down.
    pub panels: Vec<Panel>,
}

#[derive(Clone, Debug)]
pub(crate) struct Panel {
    pub title: String,
    /// Of the area inside the axes, in pixels.
    pub height: i32,
    pub x: Axis,
    pub y: Axis,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug)]
pub(crate) enum Mark {
    Line(Vec<Point>, Colour),
    /// Rightwards or upwards.
    Arrow([Point; 2], Colour),
    Symbols(Vec<Point>, Symbol, Colour),
    /// By two opposite corners.
    Box([Point; 2], Colour),
    Text(Point, Side, String),
}

/// Where a text stands, seen from its point.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Side {
    Left,
    On,
    Right,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Symbol {
    Dot,
    Square,
    Diamond,
    Ring,
    Plus,
    /// A small, faint dot, of which many may overlap.
    Speck,
    Cross,
    Triangle,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Key {
    pub label: String,
    /// `None` for an area of colour.
    pub symbol: Option<Symbol>,
    pub colour: Colour,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Colour(pub [u8; 3]);

impl Colour {
    pub const INK: Self = Self([0x22; 3]);
    pub const GREY: Self = Self([0xb8; 3]);
    /// Okabe and Ito's colours, which colour-blind readers can tell apart, without the yellow.
    pub const SERIES: [Self; 7] = [
        Self([0x00, 0x72, 0xb2]),
        Self([0xe6, 0x9f, 0x00]),
        Self([0x00, 0x9e, 0x73]),
        Self([0xd5, 0x5e, 0x00]),
        Self([0xcc, 0x79, 0xa7]),
        Self([0x56, 0xb4, 0xe9]),
        Self([0x66; 3]),
    ];

    /// Mixed with a share of white.
    pub fn paler(self, white: f64) -> Self {
        let mix = |part: u8| part + (f64::from(255 - part) * white) as u8;
        Self(self.0.map(mix))
    }
}

impl Mark {
    /// A line, or an arrow to the edge of the panel if the interval has no end.
    pub fn interval(low: Point, high: Point, colour: Colour) -> Self {
        match high.0.is_finite() && high.1.is_finite() {
            true => Self::Line(vec![low, high], colour),
            false => Self::Arrow([low, high], colour),
        }
    }
}

impl Key {
    pub fn new(
        label: impl Into<String>,
        symbol: impl Into<Option<Symbol>>,
        colour: Colour,
    ) -> Self {
        Self {
            label: label.into(),
            symbol: symbol.into(),
            colour,
        }
    }
}

impl Panel {
    pub fn new(height: i32, x: Axis, y: Axis, marks: Vec<Mark>) -> Self {
        Self {
            title: String::new(),
            height,
            x,
            y,
            marks,
        }
    }
}
