//! The rows of a run with their statistics, arranged by case and link.

use std::cell::OnceCell;

use bench_results::{Case, CaseOption, Label, Metric, Results, Route, Series, Setting};
use itertools::Itertools;
use optls_stats::{Estimate, Sequence};
use strum::EnumCount;

use crate::names::Name;
use crate::statistic::Statistic;
use crate::{ReportOptions, grouped};

pub(crate) struct Grid<'a> {
    pub options: &'a ReportOptions,
    /// In the order of the plan.
    pub rows: Vec<Row<'a>>,
    pub links: Vec<Link>,
    pub lines: Vec<Line<'a>>,
}

/// A case on a link.
pub(crate) struct Row<'a> {
    pub series: &'a Series,
    /// The indices of its line and its link in the grid.
    pub line: usize,
    pub link: usize,
    /// The samples have no times of start and stand in order of latency, as after sorting in a spreadsheet.
    pub is_order_lost: bool,
    sequences: [OnceCell<Sequence>; Metric::COUNT],
}

/// A link with all its cases.
pub(crate) struct Link {
    pub name: Name,
    /// Empty unless it is an emulated link.
    pub settings: Vec<Setting>,
    /// Indices into the grid's rows.
    rows: Vec<usize>,
}

/// A case on all its links.
pub(crate) struct Line<'a> {
    pub case: &'a Label<Case>,
    pub settings: Vec<Setting>,
    /// Names the number of pairs, if the case ran on one link with several numbers.
    pub suffix: String,
    /// With the suffix.
    pub name: Name,
    /// Indices into the grid's rows.
    rows: Vec<usize>,
}

impl<'a> Grid<'a> {
    pub fn new(results: &'a Results, options: &'a ReportOptions) -> Self {
        let all = &results.series;
        let mut rows = Vec::from_iter(all.iter().map(Row::new));
        let mut links = Vec::new();
        for (link, members) in grouped(all.iter().map(|series| &series.key.link).zip(0..)) {
            members
                .iter()
                .for_each(|&row: &usize| rows[row].link = links.len());
            links.push(Link {
                name: Name::of_link(link, options),
                settings: link.parsed.map(Route::settings).unwrap_or_default(),
                rows: members,
            });
        }
        let mut lines = Vec::new();
        for (case, own) in grouped(all.iter().map(|series| &series.key.case).zip(0..)) {
            let is_ambiguous = !own.iter().map(|&row: &usize| rows[row].link).all_unique();
            let suffix = |row: usize| match is_ambiguous {
                true => format!(", pairs={}", all[row].key.pairs),
                false => String::new(),
            };
            for (suffix, members) in grouped(own.into_iter().map(|row| (suffix(row), row))) {
                members.iter().for_each(|&row| rows[row].line = lines.len());
                lines.push(Line {
                    case,
                    settings: case.parsed.as_ref().map(Case::settings).unwrap_or_default(),
                    name: Name::of_case(case, options).followed_by(&suffix),
                    suffix,
                    rows: members,
                });
            }
        }
        Self {
            options,
            rows,
            links,
            lines,
        }
    }

    pub fn rows_of(&self, line: &Line<'_>) -> impl Iterator<Item = &Row<'a>> {
        line.rows.iter().map(|&row| &self.rows[row])
    }

    /// In the order of the lines.
    pub fn rows_on(&self, link: usize) -> Vec<&Row<'a>> {
        let rows = self.links[link].rows.iter().map(|&row| &self.rows[row]);
        rows.sorted_by_key(|row| row.line).collect()
    }

    /// A byte count, which does not depend on the link.
    pub fn bytes(&self, line: &Line<'_>, metric: Metric) -> Option<f64> {
        self.rows_of(line).find_map(|row| row.median(metric))
    }

    pub fn has(&self, metric: Metric) -> bool {
        self.rows.iter().any(|row| row.has(metric))
    }

    pub fn has_failures(&self) -> bool {
        self.rows.iter().any(|row| row.series.failures > 0)
    }

    /// The baseline on a row's link, with as many pairs if there is a choice. The baseline has none itself.
    pub fn baseline_of(&self, row: &Row<'_>) -> Option<&Row<'a>> {
        let key = &row.series.key;
        let case = self
            .options
            .baseline
            .as_ref()
            .filter(|it| **it != key.case)?;
        let mut candidates = self.rows_on(row.link);
        candidates.retain(|other| other.series.key.case == *case);
        let is_match = |it: &&Row<'_>| candidates.len() == 1 || it.series.key.pairs == key.pairs;
        candidates.iter().copied().find(is_match)
    }
}

impl<'a> Row<'a> {
    fn new(series: &'a Series) -> Self {
        /// Fewer samples may be in order by chance.
        const LEAST_SORTED: usize = 10;
        let times = || series.measured(Metric::ServerFinished);
        let is_order_lost = !series.is_dated
            && series.successes() >= LEAST_SORTED
            && times().is_sorted() != times().is_sorted_by(|a, b| a >= b);
        Self {
            series,
            line: 0,
            link: 0,
            is_order_lost,
            sequences: Default::default(),
        }
    }

    pub fn has(&self, metric: Metric) -> bool {
        self.series.measured(metric).next().is_some()
    }

    /// The samples that a statistic of this metric rests on.
    pub fn sequence(&self, metric: Metric) -> &Sequence {
        self.sequences[metric as usize].get_or_init(|| match self.is_order_lost {
            true => Sequence::unordered(self.values(metric)),
            false => Sequence::new(self.values(metric)),
        })
    }

    pub fn estimate(&self, statistic: Statistic) -> Option<Estimate> {
        self.sequence(statistic.metric).estimate(statistic.fraction)
    }

    /// Infinite if it lies among the failures.
    pub fn median(&self, metric: Metric) -> Option<f64> {
        optls_stats::median(self.values(metric))
    }

    pub fn latencies(&self) -> &Sequence {
        self.sequence(Metric::ServerFinished)
    }

    pub fn failed_percent(&self) -> f64 {
        100.0 * self.series.failures as f64 / self.series.attempts() as f64
    }

    fn values(&self, metric: Metric) -> Vec<f64> {
        let mut values = self.series.ranked(metric);
        if !Statistic::median_of(metric).ranks_failures() {
            values.retain(|value| value.is_finite());
        }
        values
    }
}

impl Line<'_> {
    /// What the certificates are signed with. Nothing is known of an outside stack's.
    pub fn authority(&self) -> Option<Name> {
        let authority = self.case.parsed.as_ref()?.get(CaseOption::Ca)?;
        Some(Name::of_algorithms(authority))
    }
}
