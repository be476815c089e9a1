//! Tables and plots of results.

use std::path::{Path, PathBuf};

use bench_results::Results;
use bench_results::speed::SetRecord;
use itertools::Itertools;

use crate::folder::Files;
use crate::formats::{self, Document};
use crate::grid::Grid;
use crate::table::Table;
use crate::tables::{self, comparison};
use crate::{Error, Format, Layout, ReportOptions, folder, plots, remarks};

/// Tables and plots, ready to be rendered.
#[derive(Clone, Debug)]
pub struct Report {
    document: Document,
    inputs: Vec<PathBuf>,
}

impl Report {
    /// Every table and plot of one run, as its plan chose.
    pub fn new(results: &Results) -> Self {
        let options = ReportOptions::default();
        Self::of_run(results, &Grid::new(results, &options))
    }

    /// As [`Report::new`], with a baseline, another statistic or other names.
    ///
    /// # Errors
    ///
    /// If there are no samples, or the options name a case, a link or a metric that the results lack.
    pub fn with_options(results: &Results, options: &ReportOptions) -> Result<Self, Error> {
        options.check(&[results])?;
        Ok(Self::of_run(results, &Grid::new(results, options)))
    }

    /// The ratios of `b`'s median latencies to `a`'s, and those of their sets' operations if both have them.
    ///
    /// # Errors
    ///
    /// If the two share no row and no parameter set, or both lack something that the options name.
    pub fn comparing(a: &Results, b: &Results, options: &ReportOptions) -> Result<Self, Error> {
        options.check(&[a, b])?;
        let grids = [a, b].map(|results| Grid::new(results, options));
        let speeds = a.primitives.as_ref().zip(b.primitives.as_ref());
        let tables = [
            comparison::between(&grids[0], &grids[1]),
            speeds.and_then(|(a, b)| tables::speeds::between(a, b, grids[0].statistic)),
        ];
        let sides = [("A", a), ("B", b)].into_iter().zip(&grids);
        let remarks = sides.flat_map(|((side, results), grid)| {
            let lines = [results.name.clone()].into_iter();
            let lines = lines.chain(remarks::all(results, grid));
            lines.map(move |line| format!("{side}: {line}"))
        });
        Self::of_comparison(&[a, b], remarks.collect(), tables)
    }

    /// The ratios of a run's median latencies to the paper's printed figures, which are from another machine.
    ///
    /// # Errors
    ///
    /// [`Error::NothingInCommon`] if the run has none of the paper's rows.
    pub fn against_paper(results: &Results) -> Result<Self, Error> {
        let options = ReportOptions::default();
        let grid = Grid::new(results, &options);
        let remarks = remarks::all(results, &grid);
        Self::of_comparison(&[results], remarks, [comparison::with_paper(&grid)])
    }

    /// The report with one of its tables alone. Of the remarks, the overview keeps only the warnings.
    ///
    /// # Errors
    ///
    /// If it has no such table.
    pub fn only(mut self, layout: Layout) -> Result<Self, Error> {
        let tables = &mut self.document.tables;
        let layouts = tables.iter().map(|table| table.layout).join(", ");
        tables.retain(|table| table.layout == layout);
        if layout == Layout::Overview {
            (self.document.remarks).retain(|remark| remark.starts_with("Warning"));
        }
        match (tables.len(), layout) {
            (0, Layout::Ratios | Layout::Overview) => Err(Error::NoBaseline),
            (0, _) => Err(Error::NoSuchTable(layout, layouts)),
            _ => Ok(self),
        }
    }

    /// The report as text.
    #[expect(
        clippy::missing_panics_doc,
        reason = "writing text to memory cannot fail"
    )]
    pub fn render(&self, format: Format) -> String {
        let mut text = Vec::new();
        (self.document.write(format, &mut text)).expect("memory takes any write");
        String::from_utf8(text).expect("every format is UTF-8")
    }

    /// Writes `report.{html,md,json,tex}`, a CSV file for each table, and each plot as SVG and for pgfplots.
    ///
    /// Files of those names in `folder` are replaced, and the other plots and tables of an earlier report are removed.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or if it would replace a symbolic link, a folder, a file of the results, or a
    /// `.tex` file that no report wrote. No file has then changed.
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        folder::save(&self.document, folder.as_ref(), &self.inputs, Files::All)
    }

    /// As [`Report::save`], but writes only `report.html`, which has every table and plot.
    ///
    /// # Errors
    ///
    /// Those of [`Report::save`].
    pub fn save_page(&self, folder: impl AsRef<Path>) -> Result<(), Error> {
        folder::save(&self.document, folder.as_ref(), &self.inputs, Files::Page)
    }

    fn of_run(results: &Results, grid: &Grid<'_>) -> Self {
        let (plots, omissions) = plots::all(grid, false);
        let (typeset, typeset_omissions) = plots::all(grid, true);
        let remarks = [
            remarks::all(results, grid),
            remarks::gaps(grid),
            omissions,
            typeset_omissions,
        ]
        .concat();
        let mut report = Self::of(&[results], remarks, tables::all(results, grid));
        report.document.plots = plots;
        report.document.typeset = typeset;
        report
    }

    fn of_comparison(
        sides: &[&Results],
        remarks: Vec<String>,
        tables: impl IntoIterator<Item = Option<Table>>,
    ) -> Result<Self, Error> {
        let tables = Vec::from_iter(tables.into_iter().flatten());
        if tables.is_empty() {
            return Err(Error::NothingInCommon);
        }
        Ok(Self::of(sides, remarks, tables))
    }

    fn of(sides: &[&Results], remarks: Vec<String>, tables: Vec<Table>) -> Self {
        Self {
            document: Document {
                remarks,
                records: sides.iter().map(|side| side.record.clone()).collect(),
                tables,
                plots: Vec::new(),
                typeset: Vec::new(),
            },
            inputs: sides.iter().flat_map(|side| side.inputs.clone()).collect(),
        }
    }
}

/// What `optls speed` prints. It timed the field's operations `field_width` at a time.
pub fn speed_tables(sets: &[SetRecord], field_width: usize) -> String {
    let tables = tables::operations::all(sets, field_width);
    tables.iter().map(formats::text::terminal_table).collect()
}

/// Any rows of text as a table for a terminal, with their control characters escaped.
pub fn text_table<const N: usize>(
    title: &str,
    headings: [&str; N],
    rows: &[[String; N]],
) -> String {
    let mut table = Table::of(rows);
    for (index, heading) in headings.into_iter().enumerate() {
        table = table.label("", heading, |row| row[index].clone());
    }
    let text = formats::text::terminal_table(&table.finish(crate::Layout::Primitives, title, ""));
    format!("{}\n", text.trim_end())
}
