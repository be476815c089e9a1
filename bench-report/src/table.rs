//! A table in no format yet, and how one is built a column at a time.

use std::collections::BTreeMap;
use std::fmt;

use optls_stats::Estimate;

use crate::Layout;
use crate::marks::Marks;
use crate::names::Name;
use crate::statistic::{Statistic, Unit};

#[derive(Clone, Debug)]
pub(crate) struct Table {
    /// Its name in files and JSON.
    pub layout: Layout,
    pub title: String,
    pub note: String,
    pub columns: Vec<Column>,
    pub row_count: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    /// In CSV and JSON.
    pub key: String,
    pub heading: Name,
    pub unit: &'static str,
    pub role: Role,
    /// If not, only CSV and JSON have it.
    pub is_shown: bool,
    /// By row, without the empty ones. Many cases on many links leave most of a summary empty.
    pub cells: BTreeMap<usize, Cell>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Role {
    /// Text that says which row this is, so every part of a split table has it.
    Label,
    /// A number that does the same.
    Key,
    Figure,
    /// A figure that means nothing without the column before it.
    Bound,
    /// A figure of one link. A part of a split table leaves out the rows that have none of its links.
    OfLink,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cell {
    Empty,
    Text(String),
    Flag(bool),
    Name(Box<Name>),
    /// With its decimals.
    Number(f64, usize),
    /// A quantile that lies among the failures. For programs it is empty.
    Failed,
}

/// A table, and what each of its rows is about.
pub(crate) struct Builder<R> {
    rows: Vec<R>,
    columns: Vec<Column>,
}

impl Table {
    pub fn of<R>(rows: impl IntoIterator<Item = R>) -> Builder<R> {
        Builder {
            rows: rows.into_iter().collect(),
            columns: Vec::new(),
        }
    }

    /// The columns for people.
    pub fn shown(&self) -> Vec<&Column> {
        self.columns.iter().filter(|it| it.is_shown).collect()
    }

    /// The columns of each part that fits a screen.
    pub fn pages(&self) -> Vec<Vec<&Column>> {
        const LINKS_PER_PAGE: usize = 3;
        let shown = self.shown();
        match shown.split_at(shown.partition_point(|column| column.role != Role::OfLink)) {
            (_, []) => vec![shown],
            (first, links) => (links.chunks(LINKS_PER_PAGE))
                .map(|links| [first, links].concat())
                .collect(),
        }
    }

    /// The rows of the part that has these columns.
    pub fn rows_in(&self, columns: &[&Column]) -> Vec<usize> {
        let links = Vec::from_iter(columns.iter().filter(|it| it.role == Role::OfLink));
        let has_run = |row: &usize| links.iter().any(|link| link.cells.contains_key(row));
        let rows = (0..self.row_count).filter(|row| links.is_empty() || has_run(row));
        rows.collect()
    }
}

impl Column {
    pub fn get(&self, row: usize) -> &Cell {
        self.cells.get(&row).unwrap_or(&Cell::Empty)
    }

    pub fn is_label(&self) -> bool {
        self.role == Role::Label
    }
}

impl<R> Builder<R> {
    pub fn figure<C: Into<Cell>>(
        mut self,
        key: &str,
        heading: &str,
        unit: &'static str,
        cell: impl Fn(&R) -> C,
    ) -> Self {
        let cells = self.rows.iter().map(|row| cell(row).into()).enumerate();
        self.columns.push(Column {
            key: key.into(),
            heading: Name::same(heading),
            unit,
            role: Role::Figure,
            is_shown: true,
            cells: cells.filter(|(_, cell)| *cell != Cell::Empty).collect(),
        });
        self
    }

    pub fn label<C: Into<Cell>>(self, key: &str, heading: &str, cell: impl Fn(&R) -> C) -> Self {
        self.figure(key, heading, "", cell).role(Role::Label)
    }

    /// Adds a column that only CSV and JSON have.
    pub fn datum<C: Into<Cell>>(self, key: &str, cell: impl Fn(&R) -> C) -> Self {
        self.label(key, "", cell).shown_if(false)
    }

    /// Tells programs what people read after a name.
    pub fn marks(self, of: impl Fn(&R) -> Marks) -> Self {
        self.datum("modelled", |row| Cell::Flag(of(row).is_modelled))
            .datum("disturbed", |row| Cell::Flag(of(row).is_disturbed))
    }

    /// Tells programs what people read in the note.
    pub fn statistic(self, statistic: Statistic) -> Self {
        self.datum("metric", |_| statistic.metric.to_string())
            .datum("quantile", |_| Cell::number(statistic.fraction, 6))
            .datum("samples_needed", |_| {
                optls_stats::samples_needed(statistic.fraction)
            })
    }

    /// Tells programs why a P95 may be empty.
    pub fn p95_needs(self) -> Self {
        self.datum("p95_samples_needed", |_| optls_stats::samples_needed(0.95))
    }

    /// Adds `NAME_UNIT`, for a value in seconds, bytes or packets.
    pub fn value(
        self,
        name: &str,
        heading: &str,
        unit: Unit,
        value: impl Fn(&R) -> Option<f64>,
    ) -> Self {
        let key = format!("{name}_{}", unit.name);
        let cell = |row: &R| Cell::number(value(row).map(|it| it * unit.scale), unit.decimals);
        self.figure(key.trim_end_matches('_'), heading, unit.name, cell)
    }

    /// Adds a value, and the ends of its interval.
    pub fn estimate(
        self,
        name: &str,
        heading: &str,
        unit: Unit,
        of: impl Fn(&R) -> Option<Estimate>,
    ) -> Self {
        self.value(name, heading, unit, |row| Some(of(row)?.value))
            .value(&format!("{name}_low"), "Low", unit, |row| of(row)?.low)
            .role(Role::Bound)
            .value(&format!("{name}_high"), "High", unit, |row| of(row)?.high)
            .role(Role::Bound)
    }

    /// A ratio's interval has no end where that of either side reaches the failures.
    pub fn ratio(self, heading: &str, of: impl Fn(&R) -> Option<Estimate>) -> Self {
        let mut builder = self.estimate("ratio", heading, Unit::RATIO, of);
        for column in builder.columns.iter_mut().rev().take(3) {
            column.cells.retain(|_, cell| *cell != Cell::Failed);
        }
        builder
    }

    /// Applies to the last column.
    pub fn role(mut self, role: Role) -> Self {
        self.columns.last_mut().expect("a column was added").role = role;
        self
    }

    /// Applies to the last column.
    pub fn shown_if(mut self, is_shown: bool) -> Self {
        self.columns
            .last_mut()
            .expect("a column was added")
            .is_shown = is_shown;
        self
    }

    pub fn finish(self, layout: Layout, title: &str, note: &str) -> Table {
        Table {
            layout,
            title: title.into(),
            note: note.into(),
            columns: self.columns,
            row_count: self.rows.len(),
        }
    }
}

impl Cell {
    pub fn number(value: impl Into<Option<f64>>, decimals: usize) -> Self {
        match value.into() {
            Some(f64::INFINITY) => Self::Failed,
            Some(value) if value.is_finite() => Self::Number(value, decimals),
            _ => Self::Empty,
        }
    }

    /// As papers spell it.
    pub fn typeset(&self) -> String {
        match self {
            Self::Name(name) => format!("{}{}", name.typeset, name.marks),
            other => other.to_string(),
        }
    }

    /// As programs get it.
    pub fn bare(&self) -> String {
        match self {
            Self::Name(name) => name.id.clone(),
            other => other.to_string(),
        }
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Number(count as f64, 0)
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Name> for Cell {
    fn from(name: Name) -> Self {
        Self::Name(name.into())
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, T::into)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) => f.write_str(text),
            Self::Flag(flag) => flag.fmt(f),
            Self::Name(name) => write!(f, "{}{}", name.id, name.marks),
            Self::Number(value, decimals) => write!(f, "{value:.decimals$}"),
            Self::Failed => f.write_str("failed"),
        }
    }
}
