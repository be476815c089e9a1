//! A report in each format.

mod data;
mod html;
pub(crate) mod latex;
pub(crate) mod text;

use std::io::{self, Write};
use std::str::FromStr;

use bench_results::input::choose;
use bench_results::{Mistake, Record};
use strum::{Display, VariantArray};

use crate::Layout;
use crate::drawing::Plot;
use crate::table::{Column, Table};

pub(crate) use data::csv;

/// How a report is written. Labels are escaped as each format needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// Aligned columns.
    Terminal,
    /// GitHub's tables.
    Markdown,
    /// One table: the ratios if there is a baseline, else the detailed one, else the first.
    Csv,
    /// The tables as lists of objects, and what `run.json` holds.
    Json,
    /// `table` environments that fit a page, for the `booktabs` package.
    Latex,
    /// A page with the plots, which needs no other file.
    Html,
    /// One table as a bare LaTeX `tabular`: the ratios if there is a baseline, else the summary.
    Tabular,
}

impl FromStr for Format {
    type Err = Mistake;

    fn from_str(name: &str) -> Result<Self, Mistake> {
        choose("format", name, Self::VARIANTS).copied()
    }
}

/// What a report holds.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    /// Where the figures come from, and what to beware of.
    pub remarks: Vec<String>,
    pub records: Vec<Option<Record>>,
    /// Never empty.
    pub tables: Vec<Table>,
    pub plots: Vec<Plot>,
    /// The same for LaTeX: with the names that papers use, and cut to the size of a column.
    pub typeset: Vec<Plot>,
}

impl Document {
    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        let text = match format {
            Format::Json => return data::json(self, out),
            Format::Csv => return csv(self.chosen(&[Layout::Ratios, Layout::Detailed]), out),
            Format::Tabular => latex::bare(self.chosen(&[Layout::Ratios, Layout::Summary])),
            Format::Terminal => text::terminal(self),
            Format::Markdown => text::markdown(self),
            Format::Latex => latex::render(self),
            Format::Html => html::render(self),
        };
        out.write_all(text.as_bytes())
    }

    /// The tables that have rows, or all if none has.
    fn worth_showing(&self) -> impl Iterator<Item = &Table> {
        let is_blank = self.tables.iter().all(|table| table.row_count == 0);
        (self.tables.iter()).filter(move |table| is_blank || table.row_count > 0)
    }

    /// For a format that holds one table.
    fn chosen(&self, preferred: &[Layout]) -> &Table {
        let find = |&layout: &Layout| self.worth_showing().find(|table| table.layout == layout);
        let first = self.worth_showing().next().unwrap_or(&self.tables[0]);
        preferred.iter().find_map(find).unwrap_or(first)
    }
}

/// The headings and then the rows of some columns, as escaped text.
fn lines(table: &Table, columns: &[&Column], escape: fn(&str) -> String) -> Vec<Vec<String>> {
    let heading = |Column { heading, unit, .. }: &Column| match unit.is_empty()
        || table.title.ends_with(&format!("({unit})"))
    {
        true => escape(&heading.id),
        false => escape(&format!("{} ({unit})", heading.id)),
    };
    let cells = |row| (columns.iter()).map(move |column| escape(&column.get(row).to_string()));
    let mut lines = vec![columns.iter().copied().map(heading).collect()];
    lines.extend((table.rows_in(columns).into_iter()).map(|row| cells(row).collect()));
    lines
}
