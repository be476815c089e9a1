//! The rows of a run with their statistics, arranged by case and link.

use std::cell::OnceCell;

use bench_results::{
    Case, CaseOption, Label, Metric, Presentation, Results, Route, Series, Setting,
};
use itertools::Itertools;
use optls_stats::{Estimate, Sequence};
use strum::EnumCount;

use crate::marks::Marks;
use crate::names::Name;
use crate::pairing::Baseline;
use crate::statistic::Statistic;
use crate::{ReportOptions, grouped};

pub(crate) struct Grid<'a> {
    pub results: &'a Results,
    pub options: Presentation,
    pub statistic: Statistic,
    pub baseline: Option<Baseline>,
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
    pub marks: Marks,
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
    pub fn new(results: &'a Results, options: &ReportOptions) -> Self {
        let options = options.for_run(results);
        let all = &results.series;
        let mut rows = Vec::from_iter(all.iter().map(|series| Row::new(results, series)));
        let mut links = Vec::new();
        for (link, members) in grouped(all.iter().map(|series| &series.key.link).zip(0..)) {
            members
                .iter()
                .for_each(|&row: &usize| rows[row].link = links.len());
            links.push(Link {
                name: Name::of_link(link, &options),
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
                    name: case_name(results, &options, case).followed_by(&suffix),
                    suffix,
                    rows: members,
                });
            }
        }
        Self {
            results,
            statistic: Statistic::chosen_in(&options),
            baseline: (options.baseline.as_ref()).map(|text| Baseline::new(text, &results.cases())),
            options,
            rows,
            links,
            lines,
        }
    }

    /// Any case's name, marked if it is modelled.
    pub fn case_name(&self, case: &Label<Case>) -> Name {
        case_name(self.results, &self.options, case)
    }

    /// The name of a row's line, with the row's marks.
    pub fn name_of(&self, row: &Row<'_>) -> Name {
        self.lines[row.line].name.clone().marked(row.marks)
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

    /// The baseline with a row's link and swept values, which may be the row itself.
    pub fn baseline_of(&self, row: &Row<'_>) -> Option<&Row<'a>> {
        let key = &row.series.key;
        let case = self.baseline.as_ref()?.of(&key.case);
        // The number of pairs is swept too, if either case ran with several.
        let is_unswept = |row: &Row<'_>| self.lines[row.line].suffix.is_empty();
        let mut rows = self.links[row.link].rows.iter().map(|&row| &self.rows[row]);
        rows.find(|other| {
            let is_alike =
                other.series.key.pairs == key.pairs || is_unswept(row) && is_unswept(other);
            other.series.key.case.text == case.text && is_alike
        })
    }

    /// Ends a sentence on the baseline, if it follows a sweep.
    pub fn pairing(&self) -> String {
        match self.baseline.iter().flat_map(|it| &it.paired).join(" and ") {
            options if options.is_empty() => options,
            options => format!(", with the same {options}"),
        }
    }

    /// Each row but the baselines, with its baseline if that was run. There are none unless one was chosen.
    pub fn ratios(&self) -> Vec<(&Row<'a>, Option<&Row<'a>>)> {
        let rows = self.rows.iter().filter(|_| self.baseline.is_some());
        let pairs = rows.map(|row| (row, self.baseline_of(row)));
        pairs
            .filter(|(row, other)| other.is_none_or(|it| it.line != row.line))
            .collect()
    }
}

fn case_name(results: &Results, options: &Presentation, case: &Label<Case>) -> Name {
    Name::of_case(case, options).marked(Marks {
        is_modelled: results.is_modelled(case),
        is_disturbed: false,
    })
}

impl<'a> Row<'a> {
    fn new(results: &Results, series: &'a Series) -> Self {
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
            marks: Marks {
                is_modelled: results.is_modelled(&series.key.case),
                is_disturbed: results.is_disturbed(series),
            },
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

    /// The marks of a figure that is made of this row and perhaps another.
    pub fn marks_with(&self, other: Option<&Row<'_>>) -> Marks {
        self.marks | other.map(|other| other.marks).unwrap_or_default()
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
