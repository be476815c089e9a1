//! What a user can choose about a report.

use bench_results::input::choose;
use bench_results::{Metric, Mistake, Presentation, Results};
use itertools::Itertools;
use strum::VariantArray;

use crate::Error;
use crate::pairing::Baseline;

/// What tables and plots show, and what cases and links are called. What is not set here is as the run's plan chose.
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
pub struct ReportOptions(Presentation);

impl ReportOptions {
    /// Adds each case's ratio to this one, on the same link and at the same values of swept options.
    pub fn baseline(mut self, case: &str) -> Self {
        self.0.baseline = Some(case.into());
        self
    }

    /// The column of `samples.csv` that tables and plots show. The default is `sfin_recv_s`.
    ///
    /// # Errors
    ///
    /// If there is no such column of figures. The error lists them.
    pub fn metric(mut self, column: &str) -> Result<Self, Mistake> {
        self.0.metric = Some(*choose("metric", column, Metric::VARIANTS)?);
        Ok(self)
    }

    /// The quantile that the summary, ratios and plots show. The default is 0.5, the median.
    ///
    /// # Errors
    ///
    /// If `fraction` is not between 0 and 1.
    pub fn quantile(mut self, fraction: f64) -> Result<Self, Mistake> {
        self.0.set_quantile(fraction)?;
        Ok(self)
    }

    /// What the overview, LaTeX tables and plots call a case or a link. Swept values follow the name.
    pub fn name(mut self, case_or_link: &str, name: &str) -> Self {
        self.0.set_name(case_or_link, name);
        self
    }

    /// These choices, completed by those of a run's plan.
    pub(crate) fn for_run(&self, results: &Results) -> Presentation {
        let planned = results.record.as_ref().map(|record| record.report.clone());
        self.0.clone().or(planned.unwrap_or_default())
    }

    pub(crate) fn check(&self, runs: &[&Results]) -> Result<(), Error> {
        let is_empty = |run: &&&Results| {
            run.sample_count() == 0 && run.capacity.is_empty() && run.primitives.is_none()
        };
        if let Some(run) = runs.iter().find(is_empty) {
            return Err(Error::NoSamples(run.name.clone()));
        }
        let cases = Vec::from_iter(runs.iter().flat_map(|run| run.cases()).unique());
        let texts = cases.iter().map(|case| &case.text);
        if let Some(text) = &self.0.baseline {
            let baseline = Baseline::new(text, &cases);
            if !cases.iter().any(|&case| baseline.of(case) == *case) {
                return Err(not_among(&baseline.case.text, texts));
            }
        }
        let series = runs.iter().flat_map(|run| &run.series);
        let levels = runs.iter().flat_map(|run| &run.capacity);
        let links =
            (series.clone().map(|it| &it.key.link.text)).chain(levels.map(|it| &it.link.text));
        let labels = texts.chain(links);
        for named in self.0.names.keys() {
            if !labels
                .clone()
                .any(|it| Presentation::beyond(named, it).is_some())
            {
                return Err(not_among(named, labels));
            }
        }
        let is_missing = |&metric: &Metric| {
            !metric.is_basic()
                && series
                    .clone()
                    .all(|it| it.measured(metric).next().is_none())
        };
        self.0
            .metric
            .filter(is_missing)
            .map_or(Ok(()), |it| Err(Error::NotMeasured(it)))
    }
}

fn not_among<'a>(label: &str, labels: impl Iterator<Item = &'a String>) -> Error {
    const MOST_LISTED: usize = 20;
    let mut labels = Vec::from_iter(labels.map(String::as_str).unique());
    if labels.len() > MOST_LISTED {
        labels.splice(MOST_LISTED.., ["more"]);
    }
    Error::NoSuchLabel(label.into(), labels.join("; "))
}
