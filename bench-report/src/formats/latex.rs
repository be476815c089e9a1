//! Reports as LaTeX. We split a table into parts of a sensible size, and LaTeX fits each to the line.

use itertools::Itertools;

use super::Document;
use crate::drawing::{Plot, SIGNATURE};
use crate::escape::{breakable_latex, latex as escape};
use crate::grouped;
use crate::table::{Cell, Column, Role, Table};

/// The characters that the figures of one part may take, which leaves a third of a page for the labels.
const FIGURES_WIDTH: usize = 52;
/// The characters in a line of that third.
const LABELS_WIDTH: usize = 28;
const MOST_LINES: usize = 40;

pub(super) fn render(document: &Document) -> String {
    /// LaTeX gives up if some dozens of floats wait for a page.
    const MOST_WAITING: usize = 16;
    let remarks = document.remarks.iter();
    let remarks = String::from_iter(remarks.map(|remark| format!("% {}\n", escape(remark))));
    let floats = Vec::from_iter(document.worth_showing().flat_map(floats));
    let mut batches = floats.chunks(MOST_WAITING).map(<[_]>::concat);
    format!("% Needs \\usepackage{{booktabs}}.\n{remarks}") + &batches.join("\\clearpage\n")
}

/// The whole table, however large, for a float of the user's own.
pub(super) fn bare(table: &Table) -> String {
    let columns = filled(table);
    let lines = (0..table.row_count).map(|row| line(&columns, row, escape));
    tabular(&columns, |_| "l".into(), &String::from_iter(lines))
}

/// A document that shows every plot.
pub(crate) fn figures(plots: &[Plot]) -> String {
    let sections = plots.iter().map(|plot| {
        let name = &plot.name;
        format!(
            "\n\\subsection*{{{}}}\\label{{fig:{name}}}\n{}\n\\begin{{center}}\n\\input{{{name}}}\n\\end{{center}}\n\\clearpage\n",
            escape(&plot.figure.title),
            escape(&format!("{} {}", plot.figure.subtitle, plot.caption)),
        )
    });
    format!(
        "% {SIGNATURE}\n\\documentclass{{article}}\n\\usepackage{{pgfplots}}\n\\pgfplotsset{{compat=1.16}}\n\
         \\begin{{document}}\n{}\\end{{document}}\n",
        String::from_iter(sections)
    )
}

/// The user's names can leave a column of labels empty.
fn filled(table: &Table) -> Vec<&Column> {
    let has_text = |cell: &Cell| !cell.typeset().is_empty();
    let mut columns = table.shown();
    columns.retain(|column| !column.is_label() || column.cells.values().any(has_text));
    columns
}

fn floats(table: &Table) -> Vec<String> {
    let mut columns = filled(table);
    // A link stands above its rows, and a label that all rows share stands in the caption.
    let link = columns.extract_if(.., |it| it.heading.id == "Link").next();
    let shared = columns.extract_if(1.., |column| {
        let is_full = table.row_count > 1 && column.cells.len() == table.row_count;
        column.is_label() && is_full && column.cells.values().all_equal()
    });
    let shared = shared.map(|it| (&it.heading.typeset, it.get(0).typeset()));
    let shared = String::from_iter(shared.map(|(heading, text)| format!("{heading}: {text}. ")));

    let bodies = column_sets(&columns).into_iter().flat_map(|set| {
        let pages = pages(table, &set, link).into_iter();
        pages.map(move |lines| (environment(&set), fitted(&set, &lines)))
    });
    let float = |(number, ((environment, places), body))| {
        let (caption, suffix) = match number {
            1 => (format!(". {shared}{}", table.note), String::new()),
            _ => (format!(", continued. {shared}"), format!("-{number}")),
        };
        format!(
            "\n\\begin{{{environment}}}[{places}]\n\\centering\n\\caption{{{}}}\n\\label{{tab:{}{suffix}}}\n\
             \\smallskip\\footnotesize\n\\setlength{{\\tabcolsep}}{{3pt}}\n{body}\\end{{{environment}}}\n",
            escape(&(table.title.clone() + caption.trim_end())),
            table.layout,
        )
    };
    (1..).zip(bodies).map(float).collect()
}

/// A table that is too wide for one column of two takes both. The second text says where it may stand.
fn environment(columns: &[&Column]) -> (&'static str, &'static str) {
    /// The characters in a column of 225 points.
    const COLUMN_WIDTH: usize = 50;
    const LEAST_LABEL_WIDTH: usize = 20;
    let least = |it: &&Column| {
        if it.is_label() {
            width(it).min(LEAST_LABEL_WIDTH)
        } else {
            width(it)
        }
    };
    match columns.iter().map(least).sum() {
        ..=COLUMN_WIDTH => ("table", "htbp"),
        _ => ("table*", "tp"),
    }
}

/// In characters, with the space to the next column.
fn width(column: &Column) -> usize {
    let texts = column.cells.values().map(Cell::typeset);
    let widths = texts.chain(heading(column)).map(|text| text.len() + 2);
    widths.max().unwrap_or(0)
}

/// Each set has the columns that say which row it is, and some of the figures.
fn column_sets<'a>(columns: &[&'a Column]) -> Vec<Vec<&'a Column>> {
    let (keys, figures): (Vec<_>, Vec<_>) =
        (columns.iter()).partition(|column| matches!(column.role, Role::Label | Role::Key));
    let width = |column: &&Column| width(column);
    let mut sets: Vec<Vec<&Column>> = Vec::new();
    let mut used = 0;
    for together in figures.chunk_by(|_, next: &&Column| next.role == Role::Bound) {
        let needed: usize = together.iter().map(width).sum();
        if sets.is_empty() || used + needed > FIGURES_WIDTH {
            sets.push(keys.clone());
            used = keys.iter().filter(|it| !it.is_label()).map(width).sum();
        }
        used += needed;
        sets.last_mut().expect("one was pushed").extend(together);
    }
    sets
}

/// The lines of each float.
fn pages(table: &Table, columns: &[&Column], link: Option<&Column>) -> Vec<String> {
    let labels = Vec::from_iter(columns.iter().filter(|column| column.is_label()));
    let height = |row| {
        let longest = labels.iter().map(|it| it.get(row).typeset().len()).max();
        1 + longest.unwrap_or(0) * labels.len() / LABELS_WIDTH
    };
    let rows = table.rows_in(columns).into_iter();
    let mut pages = vec![String::new()];
    let mut used = 0;
    for (name, rows) in grouped(rows.map(|row| (link.map(|it| it.get(row).typeset()), row))) {
        for (number, row) in rows.into_iter().enumerate() {
            if used > 0 && used + height(row) > MOST_LINES {
                pages.push(String::new());
                used = 0;
            }
            let page = pages.last_mut().expect("there is a first page");
            if let Some(name) = name.as_ref().filter(|_| number == 0 || used == 0) {
                *page += &format!(
                    "\\addlinespace\\multicolumn{{{}}}{{@{{}}p{{\\linewidth}}@{{}}}}{{\\raggedright\\itshape {}}} \\\\\n",
                    columns.len(),
                    breakable_latex(name),
                );
                used += 1;
            }
            let ragged = |text: &str| format!("\\raggedright {}", breakable_latex(text));
            *page += &line(columns, row, ragged);
            used += height(row);
        }
    }
    pages
}

/// LaTeX sets the table once to see how much room the figures leave, and shares that among the labels.
fn fitted(columns: &[&Column], lines: &str) -> String {
    let weight = |column: &Column| {
        let lengths = column.cells.values().map(|cell| cell.typeset().len());
        lengths.max().unwrap_or(0).clamp(24, 48) as f64
    };
    let labels = columns.iter().filter(|column| column.is_label());
    let total: f64 = labels.map(|column| weight(column)).sum();
    let share = |column: &Column| format!("p{{{:.4}\\dimexpr#1\\relax}}", weight(column) / total);
    format!(
        "\\def\\withLabelsOf#1{{%\n{}}}%\n\\sbox0{{\\withLabelsOf{{\\linewidth}}}}%\n\
         \\edef\\roomForLabels{{\\the\\dimexpr2\\linewidth-\\wd0\\relax}}%\n\\withLabelsOf{{\\roomForLabels}}\n",
        tabular(columns, share, lines).trim_end(),
    )
}

fn tabular(columns: &[&Column], label_type: impl Fn(&Column) -> String, lines: &str) -> String {
    let types = (columns.iter()).map(|column| match column.is_label() {
        true => label_type(column),
        false => "r".into(),
    });
    let mut headings = columns.iter().map(|column| {
        let words = heading(column).iter().map(|it| escape(it)).join("\\\\");
        match column.is_label() {
            true => words,
            false => format!("\\shortstack[r]{{{words}}}"),
        }
    });
    format!(
        "\\begin{{tabular}}{{@{{}}{}@{{}}}}\n\\toprule\n{} \\\\\n\\midrule\n{lines}\\bottomrule\n\\end{{tabular}}\n",
        String::from_iter(types),
        headings.join(" & "),
    )
}

/// The lines of a heading, which keep a column of figures narrow.
fn heading(column: &Column) -> Vec<String> {
    let text = &column.heading.typeset;
    let lines = match column.role {
        Role::Label => return vec![text.clone()],
        Role::OfLink => text
            .split_inclusive(", ")
            .map(|it| it.trim().into())
            .collect(),
        _ => textwrap::wrap(text, textwrap::Options::new(9).break_words(false)),
    };
    let unit = (!column.unit.is_empty()).then(|| format!("({})", column.unit));
    lines.into_iter().map(String::from).chain(unit).collect()
}

fn line(columns: &[&Column], row: usize, label: impl Fn(&str) -> String) -> String {
    let mut cells = columns.iter().map(|column| match column.get(row) {
        cell if column.is_label() => label(&cell.typeset()),
        cell @ Cell::Number(..0.0, _) => format!("${cell}$"),
        cell => escape(&cell.typeset()),
    });
    cells.join(" & ") + " \\\\\n"
}
