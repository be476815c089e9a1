//! Which cases are alike under a sweep. That is read off the cases, so it needs no plan.

use bench_results::{Case, CaseOption, Label, Protocol};
use itertools::Itertools;
use strum::VariantArray;

use crate::grouped;

/// The case by which the others are divided, each at its own swept values.
pub(crate) struct Baseline {
    pub case: Label<Case>,
    /// The options that it takes from the case that it divides.
    pub paired: Vec<CaseOption>,
    /// Those that it takes from a case of its own protocol and algorithms. The others are what is being compared.
    paired_with_own: Vec<CaseOption>,
}

impl Baseline {
    /// An option that `text` names keeps its value, unless other protocols are swept over it.
    pub fn new(text: &str, cases: &[&Label<Case>]) -> Self {
        let mut baseline = Self {
            case: Label::read(text),
            paired: Vec::new(),
            paired_with_own: Vec::new(),
        };
        let Some(case) = &baseline.case.parsed else {
            return baseline;
        };
        let sweeps = sweeps(cases);
        let own = cases.iter().flat_map(|label| &label.parsed);
        let own = Vec::from_iter(own.filter(|other| other.protocol == case.protocol));
        let is_shared = |option| {
            sweeps
                .iter()
                .any(|&it| it.0 != &case.protocol && it.1 == option)
        };
        let varies = |option| {
            own.iter()
                .any(|other| other.get(option) != case.get(option))
        };
        let occurs = |option| {
            own.iter()
                .any(|other| other.get(option) == case.get(option))
        };
        let typed = text.to_lowercase().replace(' ', "");
        let is_named = |option| typed.contains(&format!(",{option}="));
        let options = CaseOption::VARIANTS
            .iter()
            .copied()
            .filter(|&it| case.has(it));
        let names_one = options
            .clone()
            .any(|it| is_named(it) && varies(it) && !is_shared(it));

        baseline.paired = options
            .filter(|&it| is_shared(it) || varies(it) && !is_named(it))
            .collect();
        let paired = baseline.paired.iter().copied();
        baseline.paired_with_own = paired
            .filter(|&it| is_shared(it) || names_one || !occurs(it))
            .collect();
        baseline
    }

    /// What `label` is divided by, whether or not that has been run. For a baseline it is `label` itself.
    pub fn of(&self, label: &Label<Case>) -> Label<Case> {
        let (Some(baseline), Some(case)) = (&self.case.parsed, &label.parsed) else {
            return self.case.clone();
        };
        let options = match case.protocol == baseline.protocol {
            true => &self.paired_with_own,
            false => &self.paired,
        };
        let options = options.iter().filter(|&&option| case.has(option));
        Label::of(options.fold(baseline.clone(), |it, &option| it.like(case, option)))
    }
}

/// The swept options that say what a handshake faces, so that only cases with equal values are rivals.
///
/// The variants of OPTLS's suite are rivals of each other, and so is everything where only one protocol ran.
pub(crate) fn circumstances(cases: &[&Label<Case>]) -> Vec<CaseOption> {
    use CaseOption::{Backend, Exchange, Key};
    let parsed = cases.iter().flat_map(|label| &label.parsed);
    let has_rivals = !parsed.map(|case| &case.protocol).all_equal();
    let options = sweeps(cases).into_iter().map(|(_, option)| option);
    let options = options.filter(|option| has_rivals && ![Exchange, Key, Backend].contains(option));
    options.sorted().dedup().collect()
}

/// Each protocol with each option in which its cases differ.
fn sweeps<'a>(cases: &[&'a Label<Case>]) -> Vec<(&'a Protocol, CaseOption)> {
    let parsed = cases.iter().flat_map(|label| &label.parsed);
    let mut sweeps = Vec::new();
    for (protocol, cases) in grouped(parsed.map(|case| (&case.protocol, case))) {
        let is_swept = |&&option: &&CaseOption| !cases.iter().map(|it| it.get(option)).all_equal();
        sweeps.extend(
            CaseOption::VARIANTS
                .iter()
                .filter(is_swept)
                .map(|&it| (protocol, it)),
        );
    }
    sweeps
}
