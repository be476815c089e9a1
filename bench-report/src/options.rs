//! What a user can choose about a report.

use std::collections::BTreeMap;

use bench_results::input::choose;
use bench_results::{Case, Label, Metric, Mistake, Results, Route};
use itertools::Itertools;
use strum::VariantArray;

use crate::Error;
use crate::statistic::Statistic;

/// What ratios and plots show, and what cases and links are called.
///
/// ```
/// let options = bench_report::ReportOptions::default()
///     .baseline("tls/x25519/ed25519")
///     .metric("first_byte_s")?
///     .quantile(0.95)?
///     .name("tls/x25519/ed25519", "Classical TLS");
/// # Ok::<(), bench_results::Mistake>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct ReportOptions {
    pub(crate) statistic: Statistic,
    pub(crate) baseline: Option<Label<Case>>,
    pub(crate) names: BTreeMap<String, String>,
}

impl ReportOptions {
    /// Adds a table and a plot of each case's ratio to this one, on the same link.
    pub fn baseline(mut self, case: &str) -> Self {
        self.baseline = Some(Label::read(case));
        self
    }

    /// The column of `samples.csv` that ratios and plots show. The default is `sfin_recv_s`.
    ///
    /// # Errors
    ///
    /// If there is no such column of figures. The error lists them.
    pub fn metric(mut self, column: &str) -> Result<Self, Mistake> {
        self.statistic.metric = *choose("metric", column, Metric::VARIANTS)?;
        Ok(self)
    }

    /// The quantile that ratios and plots show. The default is 0.5, the median.
    ///
    /// # Errors
    ///
    /// If `fraction` is not between 0 and 1.
    pub fn quantile(mut self, fraction: f64) -> Result<Self, Mistake> {
        if !(0.0..=1.0).contains(&fraction) {
            let text = fraction.to_string();
            return Err(Mistake::value(
                "the quantile",
                &text,
                "0 to 1, such as 0.95",
            ));
        }
        self.statistic.fraction = fraction;
        Ok(self)
    }

    /// What LaTeX tables and plots call a case or a link.
    pub fn name(mut self, case_or_link: &str, name: &str) -> Self {
        let label = Label::<Case>::read(case_or_link).text;
        (self.names).insert(Label::<Route>::read(&label).text, name.into());
        self
    }

    pub(crate) fn check(&self, runs: &[&Results]) -> Result<(), Error> {
        let series = runs.iter().flat_map(|run| &run.series);
        let keys = (series.clone()).map(|it| [&it.key.case.text, &it.key.link.text]);
        if let Some(baseline) = &self.baseline {
            find(&baseline.text, keys.clone().map(|[case, _]| case))?;
        }
        let levels = runs.iter().flat_map(|run| &run.capacity);
        let labels = keys.chain(levels.map(|level| [&level.case.text, &level.link.text]));
        for label in self.names.keys() {
            find(label, labels.clone().flatten())?;
        }
        let metric = self.statistic.metric;
        match series.flat_map(|series| series.measured(metric)).next() {
            None if !metric.is_basic() => Err(Error::NotMeasured(metric)),
            _ => Ok(()),
        }
    }
}

fn find<'a>(label: &str, labels: impl Iterator<Item = &'a String>) -> Result<(), Error> {
    const MOST_LISTED: usize = 20;
    let mut labels = Vec::from_iter(labels.map(String::as_str).unique());
    if labels.contains(&label) {
        return Ok(());
    }
    if labels.len() > MOST_LISTED {
        labels.splice(MOST_LISTED.., ["more"]);
    }
    Err(Error::NoSuchLabel(label.into(), labels.join("; ")))
}
