//! What a plan, or the user, chooses about a run's reports.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Case, Label, Metric, Mistake, Route};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Presentation {
    /// The case by which the others are divided, as it was typed.
    pub baseline: Option<String>,
    pub metric: Option<Metric>,
    pub quantile: Option<f64>,
    /// By case or link, each in its one spelling.
    pub names: BTreeMap<String, String>,
}

impl Presentation {
    pub fn set_quantile(&mut self, fraction: f64) -> Result<(), Mistake> {
        const EXPECTED: &str = "0 to 1, such as 0.95";
        if !(0.0..=1.0).contains(&fraction) {
            let text = fraction.to_string();
            return Err(Mistake::value("the quantile", &text, EXPECTED));
        }
        self.quantile = Some(fraction);
        Ok(())
    }

    /// Returns the one spelling of the case or link.
    pub fn set_name(&mut self, case_or_link: &str, name: &str) -> String {
        let label = Label::<Case>::read(case_or_link).text;
        let label = Label::<Route>::read(&label).text;
        self.names.insert(label.clone(), name.into());
        label
    }

    /// The name that says most about a label, and the label's options that it leaves out.
    pub fn name_of<'a>(&self, label: &'a str) -> Option<(&str, Vec<&'a str>)> {
        let names = self.names.iter();
        let names = names.filter_map(|(named, name)| Some((&**name, Self::beyond(named, label)?)));
        names.min_by_key(|(_, options)| options.len())
    }

    /// The options that a sweep has added to `plain` to make `label`. `None` if `label` is another case or link.
    pub fn beyond<'a>(plain: &str, label: &'a str) -> Option<Vec<&'a str>> {
        let (shared, added): (Vec<_>, Vec<_>) =
            (label.split(',')).partition(|part| plain.split(',').any(|own| own == *part));
        let is_varied = shared.len() == plain.split(',').count();
        (is_varied && added.iter().all(|part| part.contains('='))).then_some(added)
    }

    /// These choices, and those of `other` where these leave a gap.
    pub fn or(self, other: Self) -> Self {
        Self {
            baseline: self.baseline.or(other.baseline),
            metric: self.metric.or(other.metric),
            quantile: self.quantile.or(other.quantile),
            names: other.names.into_iter().chain(self.names).collect(),
        }
    }
}
