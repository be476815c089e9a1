//! Writes a figure for pgfplots, as wide as the line. The coordinates are the data, so that it can be restyled.
//!
//! Room for labels is worked out for the narrowest line, a column of a two-column paper. Lengths are in points.

use itertools::Itertools;

use super::axis::Scale;
use super::{Axis, Colour, Figure, Key, Mark, Panel, Point, SIGNATURE, Side, Symbol};
use crate::escape::{breakable_latex as breakable, latex as escape};

const POINTS_PER_PIXEL: f64 = 0.5;
const COLUMN_WIDTH: f64 = 225.0;
/// It leaves room for a legend and a caption.
const COLUMN_HEIGHT: f64 = 470.0;
/// Of the 7-point type of the figures.
const CHARACTER_WIDTH: f64 = 4.4;
const LINE_HEIGHT: f64 = 8.0;
/// The share of the line that the names of cases may take. Longer ones are broken.
const NAMES_SHARE: f64 = 0.5;

/// The figure in parts that each fit a column.
pub(crate) fn columns(mut figure: Figure) -> Vec<Figure> {
    /// For a panel's title, its ticks and the name of its axis.
    const SURROUNDINGS: f64 = 46.0;
    let mut parts: Vec<Figure> = Vec::new();
    let mut room = 0.0;
    for panel in std::mem::take(&mut figure.panels) {
        let needed = height(&panel) + SURROUNDINGS;
        if needed > room {
            parts.push(figure.clone());
            room = COLUMN_HEIGHT;
        }
        room -= needed;
        parts.last_mut().expect("one was pushed").panels.push(panel);
    }
    parts
}

/// Each panel is a box of its own, so that a page can end between two.
pub(crate) fn pgfplots(figure: &Figure) -> String {
    let mut text = format!(
        "% {SIGNATURE}\n% Needs \\usepackage{{pgfplots}}.\n% {}\n",
        escape(format!("{}. {}", figure.title, figure.subtitle).trim_end())
    );
    for (number, panel) in figure.panels.iter().enumerate() {
        text += if number == 0 { "" } else { "\\par\\smallskip" };
        text += "\\noindent\\begin{minipage}{\\linewidth}\\scriptsize\\raggedright\n";
        if number == 0 && !figure.legend.is_empty() {
            text += &format!("{}\\par\\smallskip\n", legend(&figure.legend));
        }
        if !panel.title.is_empty() {
            text += &format!("\\textit{{{}}}\\par\\smallskip\n", breakable(&panel.title));
        }
        let options = options(panel).join(",\n  ");
        text += &format!("\\begin{{tikzpicture}}\n\\begin{{axis}}[\n  {options},\n]\n");
        text.extend(panel.marks.iter().map(|it| mark(panel, it)));
        text += "\\end{axis}\n\\end{tikzpicture}\n\\end{minipage}%\n";
    }
    text
}

fn options(panel: &Panel) -> Vec<String> {
    let widest_tick = widest(&panel.y.ticks());
    let tick_room = widest_tick.min(NAMES_SHARE * COLUMN_WIDTH);
    let ticks = match tick_room < widest_tick {
        true => format!("{NAMES_SHARE}\\linewidth"),
        false => format!("{tick_room:.0}pt"),
    };
    let margins = if panel.y.name.is_empty() { 20.0 } else { 36.0 };
    let available = COLUMN_WIDTH - tick_room - margins;
    let width = narrowed_for_texts(panel, available);
    let mut options = vec![
        format!(
            "scale only axis, width={{\\dimexpr\\linewidth-{ticks}-{:.0}pt\\relax}}, height={:.0}pt",
            margins + available - width,
            height(panel),
        ),
        "clip=false, scaled ticks=false, tick style={draw=none}, axis line style={draw=none}, grid style={black!10}".into(),
        axis('x', &panel.x, spaced_ticks(&panel.x, width)),
        axis('y', &panel.y, panel.y.ticks()),
        "xlabel near ticks, ylabel near ticks".into(),
    ];
    if panel.y.is_named() {
        options.push(format!(
            "y dir=reverse, yticklabel style={{text width={ticks}, align=flush right}}"
        ));
    }
    let names = panel.x.ticks();
    if panel.x.is_named() && widest(&names) * names.len() as f64 > width {
        options.push("xticklabel style={rotate=90, anchor=east}".into());
    }
    options
}

/// Of the area inside the axes, with room for the lines into which names are broken.
fn height(panel: &Panel) -> f64 {
    let given = f64::from(panel.height) * POINTS_PER_PIXEL;
    let names = panel.y.ticks();
    let characters = (NAMES_SHARE * COLUMN_WIDTH / CHARACTER_WIDTH) as usize;
    let lines = names
        .iter()
        .map(|(_, it)| textwrap::wrap(it, characters).len());
    given.max(names.len() as f64 * (LINE_HEIGHT * lines.max().unwrap_or(0) as f64 + 3.0))
}

/// The width of an axis at which the texts beside its bars end within `available`.
fn narrowed_for_texts(panel: &Panel, available: f64) -> f64 {
    let limits = panel.marks.iter().filter_map(|mark| match mark {
        Mark::Text((x, _), Side::Right, text) => {
            Some((available - width_of(text)) / panel.x.share(*x))
        }
        _ => None,
    });
    limits.fold(available, f64::min).max(0.3 * available)
}

/// Every tick, or every second and so on, so that their numbers stay apart.
fn spaced_ticks(axis: &Axis, width: f64) -> Vec<(f64, String)> {
    let ticks = axis.ticks();
    let places = ticks.iter().map(|(value, _)| axis.share(*value) * width);
    let gap = places
        .tuple_windows()
        .map(|(a, b)| b - a)
        .fold(width, f64::min);
    let step = match axis.is_named() {
        true => 1,
        false => ((widest(&ticks) + 3.0) / gap).ceil() as usize,
    };
    ticks.into_iter().step_by(step.max(1)).collect()
}

fn axis(letter: char, axis: &Axis, ticks: Vec<(f64, String)>) -> String {
    let values = ticks.iter().map(|(value, _)| number(*value)).join(",");
    let mut labels = ticks.iter().map(|(_, it)| format!("{{{}}}", breakable(it)));
    let labels = labels.join(",");
    let style = match axis.scale {
        Scale::Linear | Scale::Whole => format!(", {letter}majorgrids"),
        Scale::Logarithmic => format!(", {letter}majorgrids, {letter}mode=log"),
        Scale::Named(_) => String::new(),
    };
    let [start, end] = axis.range.map(number);
    format!(
        "{letter}label={{{}}}, {letter}min={start}, {letter}max={end}{style},\n  \
         {letter}tick={{{values}}}, {letter}ticklabels={{{labels}}}",
        escape(&axis.name)
    )
}

/// Short keys flow like words, and long ones get a paragraph each.
fn legend(keys: &[Key]) -> String {
    let are_short = keys
        .iter()
        .all(|key| width_of(&key.label) < COLUMN_WIDTH * 0.6);
    let mut entries = keys.iter().map(|key| {
        let area = format!(
            "only marks, mark=square*, mark size=2.5pt, color={}",
            colour(key.colour)
        );
        let style = key.symbol.map_or(area, |it| symbols(it, key.colour));
        let image = format!(
            "\\makebox[11pt][l]{{\\tikz[baseline=-2pt]\\draw[{style}] plot coordinates {{(0,0)}};}}"
        );
        match are_short {
            true => format!("\\mbox{{{image}{}}}\\quad", escape(&key.label)),
            false => format!("\\hangindent=11pt {image}{}\\par", breakable(&key.label)),
        }
    });
    entries.join("\n")
}

fn mark(panel: &Panel, mark: &Mark) -> String {
    let place =
        |&(x, y): &Point| format!("{},{}", number(panel.x.clamp(x)), number(panel.y.clamp(y)));
    let plot = |style: String, points: &[Point]| {
        let points = points.iter().map(|it| format!("({})", place(it))).join(" ");
        format!("\\addplot[forget plot, {style}] coordinates {{{points}}};\n")
    };
    match mark {
        Mark::Line(points, _) | Mark::Symbols(points, ..) if points.is_empty() => String::new(),
        Mark::Line(points, paint) => plot(format!("semithick, color={}", colour(*paint)), points),
        Mark::Arrow(ends, paint) => plot(format!("semithick, ->, color={}", colour(*paint)), ends),
        Mark::Symbols(points, symbol, paint) => plot(symbols(*symbol, *paint), points),
        Mark::Box([from, to], paint) => format!(
            "\\filldraw[ultra thin, color={}] (axis cs:{}) rectangle (axis cs:{});\n",
            colour(*paint),
            place(from),
            place(to)
        ),
        Mark::Text(point, side, text) => {
            let anchor = match side {
                Side::Left => "east",
                Side::On => "center",
                Side::Right => "west",
            };
            format!(
                "\\node[anchor={anchor}, inner sep=2pt] at (axis cs:{}) {{{}}};\n",
                place(point),
                escape(text)
            )
        }
    }
}

fn symbols(symbol: Symbol, paint: Colour) -> String {
    let shape = match symbol {
        Symbol::Dot => "*, mark size=1.5pt",
        Symbol::Square => "square*, mark size=1.4pt",
        Symbol::Diamond => "diamond*, mark size=2pt",
        Symbol::Ring => "o, mark size=2pt",
        Symbol::Plus => "+, mark size=2.5pt",
        Symbol::Speck => "*, mark size=1pt, opacity=0.45",
        Symbol::Cross => "x, mark size=4pt",
        Symbol::Triangle => "triangle*, mark size=2.8pt",
    };
    format!("only marks, mark={shape}, color={}", colour(paint))
}

fn colour(Colour([red, green, blue]): Colour) -> String {
    format!("{{rgb,255:red,{red};green,{green};blue,{blue}}}")
}

/// Seven digits are more than a page can show.
fn number(value: f64) -> String {
    (((value * 1e9).round() / 1e9) as f32 + 0.0).to_string()
}

fn width_of(text: &str) -> f64 {
    CHARACTER_WIDTH * text.chars().count() as f64
}

fn widest(ticks: &[(f64, String)]) -> f64 {
    ticks.iter().map(|(_, it)| width_of(it)).fold(0.0, f64::max)
}
