//! Writes a figure for pgfplots, as wide as the line. The coordinates are the data, so that it can be restyled.

use itertools::Itertools;

use super::axis::Scale;
use super::{Axis, Colour, Figure, Key, Mark, Panel, Point, SIGNATURE, Side, Symbol};
use crate::escape::{breakable_latex as breakable, latex as escape};

const POINTS_PER_PIXEL: f64 = 0.5;
/// Wider labels are broken into lines. Lengths are in points.
const WIDEST_TICK: f64 = 140.0;
const LEGEND_WIDTH: f64 = 320.0;
const KEY_WIDTH: f64 = 22.0;

/// Each panel is a picture of its own, so that a page can end between two.
pub(crate) fn pgfplots(figure: &Figure) -> String {
    let mut text = format!(
        "% {SIGNATURE}\n% Needs \\usepackage{{pgfplots}}.\n% {}\n",
        escape(format!("{}. {}", figure.title, figure.subtitle).trim_end())
    );
    for (number, panel) in figure.panels.iter().enumerate() {
        let keys = if number == 0 { &figure.legend[..] } else { &[] };
        let options = options(panel, keys).join(",\n  ");
        text += if number == 0 { "" } else { "\\par" };
        text += "\\noindent\\begin{tikzpicture}[font=\\scriptsize]\n";
        text += &format!("\\begin{{axis}}[\n  {options},\n]\n");
        text.extend(keys.iter().map(key));
        text.extend(panel.marks.iter().map(|it| mark(panel, it)));
        text += "\\end{axis}\n\\end{tikzpicture}%\n";
    }
    text
}

fn options(panel: &Panel, keys: &[Key]) -> Vec<String> {
    let tick_room = widest(panel.y.ticks().iter().map(|(_, label)| label)).min(WIDEST_TICK);
    let label_room = if panel.y.name.is_empty() { 0.0 } else { 16.0 };
    let mut options = vec![
        format!(
            "scale only axis, width={{\\dimexpr\\linewidth-{:.0}pt\\relax}}, height={}pt",
            tick_room + label_room + 24.0,
            f64::from(panel.height) * POINTS_PER_PIXEL
        ),
        "clip=false, scaled ticks=false, tick style={draw=none}, axis line style={draw=none}, grid style={black!10}".into(),
        axis('x', &panel.x),
        axis('y', &panel.y),
        "xlabel near ticks, ylabel near ticks".into(),
    ];
    if panel.y.is_named() {
        options.push(format!(
            "y dir=reverse, yticklabel style={{text width={tick_room:.0}pt, align=flush right}}"
        ));
    }
    let ticks = panel.x.ticks();
    if panel.x.is_named()
        && widest(ticks.iter().map(|(_, label)| label)) * ticks.len() as f64 > 250.0
    {
        options.push("xticklabel style={rotate=45, anchor=north east}".into());
    }
    if !panel.title.is_empty() {
        options.push(format!(
            "title={{{}}}, title style={{at={{(0,1)}}, anchor=south west, yshift=-6pt}}",
            wrapped(&panel.title, 280.0)
        ));
    }
    if !keys.is_empty() {
        let fitting = LEGEND_WIDTH / (widest(keys.iter().map(|key| &key.label)) + KEY_WIDTH);
        options.push(format!(
            "legend columns={}, legend cell align=left, legend style={{at={{(1,1)}}, anchor=south east, \
             yshift={}pt, draw=none, /tikz/every even column/.append style={{column sep=6pt}}}}",
            (fitting as usize).max(1),
            if panel.title.is_empty() { 4 } else { 18 },
        ));
    }
    options
}

fn axis(letter: char, axis: &Axis) -> String {
    let ticks = axis.ticks();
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

fn key(key: &Key) -> String {
    let area = format!(
        "only marks, mark=square*, mark size=3pt, color={}",
        colour(key.colour)
    );
    let image = key.symbol.map_or(area, |it| symbols(it, key.colour));
    let label = wrapped(&key.label, LEGEND_WIDTH - KEY_WIDTH);
    format!("\\addlegendimage{{{image}}}\\addlegendentry{{{label}}}\n")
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

/// The room that labels get in the 7-point type of the figures. LaTeX breaks a label that needs more.
fn widest<'a>(labels: impl IntoIterator<Item = &'a String>) -> f64 {
    let lengths = labels.into_iter().map(|label| label.chars().count());
    4.6 * lengths.max().unwrap_or(0) as f64
}

fn wrapped(text: &String, points: f64) -> String {
    match widest([text]) <= points {
        true => escape(text),
        false => format!(
            "\\parbox{{{points}pt}}{{\\raggedright {}}}",
            breakable(text)
        ),
    }
}
