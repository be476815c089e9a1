//! Draws a figure as SVG. It grows with its labels, so that none is cut off.

use plotters::coord::Shift;
use plotters::element::{Drawable, PointCollection};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Colour, Figure, Key, Mark, Panel, SIGNATURE, Side, Symbol};
use crate::escape;

const LEAST_WIDTH: i32 = 900;
const LEAST_PANEL_WIDTH: i32 = 560;
const MARGIN: i32 = 12;
const LINE_HEIGHT: i32 = 20;
/// Below a panel, for its ticks and the name of its axis.
const FOOT: i32 = 52;
const KEY_WIDTH: i32 = 36;
const GRID: Colour = Colour([0xe6; 3]);

type Pixel = (i32, i32);

pub(crate) fn svg(figure: &Figure) -> String {
    let ticks = figure.panels.iter().flat_map(|panel| panel.y.ticks());
    let left = ticks.map(|(_, it)| text_width(&it)).fold(0, i32::max) + 2 * MARGIN;
    let width = width(figure, left);
    let mut top = LINE_HEIGHT * if figure.subtitle.is_empty() { 2 } else { 3 };
    let keys = place_keys(&figure.legend, width, top);
    top = keys.last().map_or(top - LINE_HEIGHT, |(_, y)| *y) + LINE_HEIGHT;
    let heights = figure.panels.iter().map(|it| head(it) + it.height + FOOT);
    let height = top + heights.sum::<i32>();

    let mut svg = format!("<!-- {SIGNATURE} -->\n");
    let backend = SVGBackend::with_string(&mut svg, (width as u32, height as u32));
    let canvas = Canvas(backend.into_drawing_area());

    canvas.rectangle([(0, 0), (width, height)], Colour([0xff; 3]));
    let bold = ("sans-serif", 20, FontStyle::Bold).into();
    canvas.styled_text(&figure.title, (MARGIN, 16), HPos::Left, bold);
    canvas.text(&figure.subtitle, (MARGIN, 2 * LINE_HEIGHT), HPos::Left);
    for (key, (x, y)) in figure.legend.iter().zip(keys) {
        match key.symbol {
            Some(symbol) => canvas.symbol((x + 6, y), symbol, key.colour),
            None => canvas.rectangle([(x, y - 6), (x + 12, y + 6)], key.colour),
        }
        canvas.text(&key.label, (x + 17, y), HPos::Left);
    }
    for panel in &figure.panels {
        top += head(panel);
        canvas.panel(panel, (left, top), width - 3 * MARGIN - left);
        top += panel.height + FOOT;
    }
    drop(canvas);
    svg
}

fn width(figure: &Figure, left: i32) -> i32 {
    let keys = (figure.legend.iter()).map(|key| text_width(&key.label) + KEY_WIDTH);
    let panels = figure.panels.iter().flat_map(|panel| {
        let ticks = panel.x.ticks();
        let widest = ticks.iter().map(|(_, it)| text_width(it) + MARGIN).max();
        let axis = LEAST_PANEL_WIDTH.max(widest.unwrap_or(0) * ticks.len() as i32);
        [text_width(&panel.title), left + axis + MARGIN]
    });
    let titles = [
        text_width(&figure.title) * 3 / 2,
        text_width(&figure.subtitle),
    ];
    LEAST_WIDTH.max(keys.chain(panels).chain(titles).max().unwrap_or(0) + 2 * MARGIN)
}

/// The keys flow like words.
fn place_keys(keys: &[Key], width: i32, top: i32) -> Vec<Pixel> {
    let mut x = MARGIN;
    let mut y = top;
    let place = |key: &Key| {
        let needed = text_width(&key.label) + KEY_WIDTH;
        if x + needed > width {
            x = MARGIN;
            y += LINE_HEIGHT;
        }
        x += needed;
        (x - needed, y)
    };
    keys.iter().map(place).collect()
}

/// Above a panel, for its title or the name of its vertical axis.
fn head(panel: &Panel) -> i32 {
    if panel.title.is_empty() && panel.y.name.is_empty() {
        0
    } else {
        LINE_HEIGHT + 6
    }
}

/// An estimate for the widest usual font, since the viewer chooses one.
fn text_width(text: &str) -> i32 {
    let width = |c: char| match c {
        'i' | 'j' | 'l' | 'f' | 't' | 'r' | ' ' | '.' | ',' | '/' | '-' | '(' | ')' | '\'' => 5,
        'm' | 'w' | 'M' | 'W' | '%' | '=' | '\u{2e80}'.. => 12,
        'A'..='Z' => 9,
        _ => 8,
    };
    text.chars().map(width).sum()
}

struct Canvas<'a>(DrawingArea<SVGBackend<'a>, Shift>);

impl Canvas<'_> {
    fn panel(&self, panel: &Panel, (left, top): Pixel, width: i32) {
        let right = left + width;
        let bottom = top + panel.height;
        let x = |value| left + (panel.x.share(value) * f64::from(width)).round() as i32;
        let y = |value| {
            let offset = (panel.y.share(value) * f64::from(panel.height)).round() as i32;
            if panel.y.is_named() {
                top + offset
            } else {
                bottom - offset
            }
        };
        let place = |&(across, up): &(f64, f64)| (x(across), y(up));

        let heading = format!("{}{}", panel.title, panel.y.name);
        self.text(&heading, (MARGIN, top - LINE_HEIGHT + 2), HPos::Left);
        self.text(&panel.x.name, (left + width / 2, bottom + 32), HPos::Center);
        for (value, label) in panel.x.ticks() {
            if !panel.x.is_named() {
                self.line(vec![(x(value), top), (x(value), bottom)], GRID, 1);
            }
            self.text(&label, (x(value), bottom + 13), HPos::Center);
        }
        for (value, label) in panel.y.ticks() {
            if !panel.y.is_named() {
                self.line(vec![(left, y(value)), (right, y(value))], GRID, 1);
            }
            self.text(&label, (left - 8, y(value)), HPos::Right);
        }
        for mark in &panel.marks {
            match mark {
                Mark::Line(points, colour) => {
                    self.line(points.iter().map(place).collect(), *colour, 2)
                }
                Mark::Arrow(ends, colour) => {
                    let [start, (x, y)] = ends.each_ref().map(place);
                    let corner = if start.1 == y {
                        (x - 6, y - 4)
                    } else {
                        (x + 5, y + 6)
                    };
                    self.line(vec![start, (x, y)], *colour, 2);
                    self.line(vec![(x - 6, y + 5), (x, y), corner], *colour, 2);
                }
                Mark::Symbols(points, symbol, colour) => {
                    points
                        .iter()
                        .for_each(|point| self.symbol(place(point), *symbol, *colour));
                }
                Mark::Box(corners, colour) => {
                    let [start, end] = corners.each_ref().map(place);
                    self.rectangle([start, (end.0.max(start.0 + 1), end.1)], *colour);
                }
                Mark::Text(point, side, text) => {
                    let (shift, anchor) = match side {
                        Side::Left => (-4, HPos::Right),
                        Side::On => (0, HPos::Center),
                        Side::Right => (4, HPos::Left),
                    };
                    self.text(text, (x(point.0) + shift, y(point.1)), anchor);
                }
            }
        }
    }

    fn symbol(&self, (x, y): Pixel, symbol: Symbol, colour: Colour) {
        let outline =
            |corners: &[Pixel]| Vec::from_iter(corners.iter().map(|(dx, dy)| (x + dx, y + dy)));
        let polygon = |corners| self.draw(Polygon::new(outline(corners), rgb(colour).filled()));
        match symbol {
            Symbol::Dot => self.draw(Circle::new((x, y), 4, rgb(colour).filled())),
            Symbol::Speck => self.draw(Circle::new((x, y), 3, rgb(colour).mix(0.45).filled())),
            Symbol::Square => polygon(&[(-4, -4), (4, -4), (4, 4), (-4, 4)]),
            Symbol::Diamond => polygon(&[(-5, 0), (0, -5), (5, 0), (0, 5)]),
            Symbol::Ring => self.draw(Circle::new((x, y), 5, rgb(colour).stroke_width(2))),
            Symbol::Plus => {
                self.line(outline(&[(-6, 0), (6, 0)]), colour, 2);
                self.line(outline(&[(0, -6), (0, 6)]), colour, 2);
            }
            Symbol::Triangle => polygon(&[(-6, 5), (0, -6), (6, 5)]),
            Symbol::Cross => {
                self.line(outline(&[(-6, -6), (6, 6)]), colour, 1);
                self.line(outline(&[(-6, 6), (6, -6)]), colour, 1);
            }
        }
    }

    fn text(&self, text: &str, at: Pixel, anchor: HPos) {
        self.styled_text(text, at, anchor, ("sans-serif", 15).into());
    }

    fn styled_text(&self, text: &str, at: Pixel, anchor: HPos, font: FontDesc<'_>) {
        let style = font
            .color(&rgb(Colour::INK))
            .pos(Pos::new(anchor, VPos::Center));
        if !text.is_empty() {
            self.draw(Text::new(escape::terminal(text), at, style));
        }
    }

    fn rectangle(&self, corners: [Pixel; 2], colour: Colour) {
        self.draw(Rectangle::new(corners, rgb(colour).filled()));
    }

    fn line(&self, points: Vec<Pixel>, colour: Colour, width: u32) {
        self.draw(PathElement::new(points, rgb(colour).stroke_width(width)));
    }

    fn draw<'a, E>(&self, element: E)
    where
        Self: 'a,
        for<'b> &'b E: PointCollection<'b, Pixel>,
        E: for<'c> Drawable<SVGBackend<'c>>,
    {
        self.0
            .draw(&element)
            .expect("drawing into a string does not fail");
    }
}

fn rgb(Colour([red, green, blue]): Colour) -> RGBColor {
    RGBColor(red, green, blue)
}
