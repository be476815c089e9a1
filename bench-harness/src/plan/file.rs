//! Plans as TOML.

use std::collections::{BTreeMap, HashSet};

use bench_results::input::{choose, line_at};
use bench_results::{Case, CaseOption, Commands, Effort, Load, MAX_ROWS, MAX_SAMPLES};
use bench_results::{Metric, Mistake, Models, Presentation, Route, Row};
use itertools::{Itertools, iproduct};
use netsetup::{Link, units};
use serde::Deserialize;
use strum::VariantArray;
use toml::{Spanned, Value};

use super::models::{self, Table};
use super::{Plan, checks, under};
use crate::PlanError;
use crate::recipe::Recipe;

/// The top of the file, or one `[[experiment]]`, which inherits what it does not set.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Section {
    cases: Option<Vec<Spanned<String>>>,
    links: Option<Vec<Spanned<String>>>,
    sweep: Option<BTreeMap<Spanned<String>, Vec<Spanned<Value>>>>,
    samples: Option<Spanned<u64>>,
    slow_samples: Option<Spanned<u64>>,
    time: Option<Spanned<String>>,
    pairs: Option<Spanned<u64>>,
    take_turns: Option<bool>,
    timeout: Option<Spanned<String>>,
    load: Option<Spanned<Value>>,
    baseline: Option<Spanned<String>>,
    metric: Option<Spanned<String>>,
    quantile: Option<Spanned<f64>>,
    #[serde(default)]
    names: BTreeMap<Spanned<String>, String>,
    #[serde(default)]
    outside: BTreeMap<String, Spanned<Commands>>,
    #[serde(default)]
    signatures: BTreeMap<Spanned<String>, models::Signature>,
    #[serde(default)]
    kems: BTreeMap<Spanned<String>, models::Kem>,
    #[serde(default)]
    nikes: BTreeMap<Spanned<String>, models::Nike>,
    #[serde(default)]
    experiment: Vec<Spanned<Section>>,
}

/// A mistake, and the offset in the file at which it begins.
struct Located(usize, PlanError);

/// A section with what it inherits.
struct Experiment<'a> {
    own: &'a Section,
    top: &'a Section,
    models: &'a Models,
    start: usize,
}

pub(super) fn parse(text: &str) -> Result<Plan, PlanError> {
    expand(text)
        .map_err(|Located(offset, cause)| PlanError::OnLine(line_at(text, offset), cause.into()))
}

fn expand(text: &str) -> Result<Plan, Located> {
    let top: &Section = &toml::from_str(text).map_err(|error| {
        let cause = Mistake::Syntax(error.message().into());
        Located(error.span().unwrap_or_default().start, cause.into())
    })?;
    let mut sections = Vec::from_iter(top.experiment.iter().map(|it| (it.span(), it.get_ref())));
    let is_nested = |own: &Section| {
        let has_choices = own.baseline.is_some() || own.metric.is_some() || own.quantile.is_some();
        has_choices
            || !own.names.is_empty()
            || !own.experiment.is_empty()
            || !own.outside.is_empty()
            || own.signatures.len() + own.kems.len() + own.nikes.len() > 0
    };
    if let Some((span, _)) = sections.iter().find(|(_, own)| is_nested(own)) {
        return Err(Located(span.start, PlanError::Nested));
    } else if sections.is_empty() {
        sections.push((0..0, top));
    }
    let mut outside = BTreeMap::new();
    for (name, commands) in &top.outside {
        read(commands, checks::commands)?;
        outside.insert(name.clone(), commands.get_ref().clone());
    }
    let mut models = Models::default();
    add_models(&mut models, &top.signatures)?;
    add_models(&mut models, &top.kems)?;
    add_models(&mut models, &top.nikes)?;
    let mut rows = Vec::new();
    let mut seen = HashSet::new();
    for (span, own) in sections {
        let start = span.start;
        let experiment = Experiment {
            own,
            top,
            models: &models,
            start,
        };
        for row in experiment.rows(MAX_ROWS - rows.len())? {
            checks::row(&row, &mut seen, &outside, &models)
                .map_err(|cause| Located(start, cause))?;
            rows.push(row);
        }
    }
    let report = presentation(top, &rows)?;
    Ok(Plan {
        rows,
        outside,
        models,
        report,
    })
}

fn add_models(
    models: &mut Models,
    tables: &BTreeMap<Spanned<String>, impl Table>,
) -> Result<(), Located> {
    for (name, table) in tables {
        read(name, |name| {
            table
                .add_to(models, name)
                .and_then(|()| models::check(models))
        })?;
    }
    Ok(())
}

fn presentation(top: &Section, rows: &[Row]) -> Result<Presentation, Located> {
    let mut report = Presentation::default();
    if let Some(baseline) = &top.baseline {
        report.baseline = Some(read(baseline, |text| {
            let case: Case = text.parse()?;
            let is_varied = |row: &Row| {
                Presentation::beyond(&case.to_string(), &row.case.to_string()).is_some()
            };
            let found = rows.iter().any(is_varied).then(|| text.clone());
            found.ok_or_else(|| PlanError::NotInPlan(text.clone()))
        })?);
    }
    if let Some(metric) = &top.metric {
        let known = |name: &String| Ok(*choose("metric", name, Metric::VARIANTS)?);
        report.metric = Some(read(metric, known)?);
    }
    if let Some(quantile) = &top.quantile {
        read(quantile, |&fraction| Ok(report.set_quantile(fraction)?))?;
    }
    let labels = rows
        .iter()
        .flat_map(|row| [row.case.to_string(), row.link.to_string()]);
    let labels = Vec::from_iter(labels.unique());
    for (named, name) in &top.names {
        read(named, |text| {
            let plain = report.set_name(text, name);
            let found = labels
                .iter()
                .find_map(|label| Presentation::beyond(&plain, label));
            found.ok_or_else(|| PlanError::NotInPlan(text.clone()))
        })?;
    }
    Ok(report)
}

impl<'a> Experiment<'a> {
    fn get<T>(&self, key: impl Fn(&'a Section) -> &'a Option<T>) -> Option<&'a T> {
        key(self.own).as_ref().or(key(self.top).as_ref())
    }

    fn rows(&self, room: usize) -> Result<Vec<Row>, Located> {
        let cases = self.list(
            "cases",
            |it| &it.cases,
            |text| known(text.parse()?, self.models),
        )?;
        let links: Vec<Route> = self.list("links", |it| &it.links, |text| Ok(text.parse()?))?;
        let effort = self.effort()?;
        let mut sweeps = Vec::from_iter(self.get(|it| &it.sweep).into_iter().flatten());
        if cases.len().saturating_mul(links.len()) > room {
            return Err(too_many_rows(self.start));
        }
        let rows = iproduct!(cases, links).map(|(case, link)| Row::new(case, link, effort));
        let mut rows = Vec::from_iter(rows);
        if let Some(load) = self.get(|it| &it.load) {
            let load = read(load, parse_load)?;
            rows = rows.into_iter().map(|row| under(row, &load)).collect();
        }
        // Backwards, because the range of `jitter` depends on `rtt`. These need others to be set too.
        const DEPENDENT: [&str; 3] = ["key", "badloss", "goodloss"];
        sweeps.reverse();
        sweeps.sort_by_key(|(option, _)| DEPENDENT.contains(&option.get_ref().as_str()));
        (sweeps.into_iter()).try_fold(rows, |rows, (option, values)| {
            vary(rows, option, values, room, self.models)
        })
    }

    fn list<T>(
        &self,
        name: &'static str,
        key: fn(&Section) -> &Option<Vec<Spanned<String>>>,
        parse: impl Fn(&String) -> Result<T, PlanError>,
    ) -> Result<Vec<T>, Located> {
        let texts = self.get(key).filter(|texts| !texts.is_empty());
        let texts = texts.ok_or(Located(self.start, PlanError::Missing(name)))?;
        texts.iter().map(|text| read(text, &parse)).collect()
    }

    fn effort(&self) -> Result<Effort, Located> {
        let mut effort = Effort {
            take_turns: self.get(|it| &it.take_turns) == Some(&true),
            ..Effort::default()
        };
        if self.get(|it| &it.time).is_some() {
            effort.samples = MAX_SAMPLES;
        }
        let mut time = |key: Option<&Spanned<String>>, set: fn(&mut Effort, f64)| {
            key.into_iter().try_for_each(|time| {
                let seconds = read(time, |text| {
                    Ok(units::duration(text).map_err(Mistake::Link)?)
                })?;
                set(&mut effort, seconds.as_secs_f64());
                read(time, |_| checks::effort(&effort))
            })
        };
        time(self.get(|it| &it.time), |it, s| it.time_s = Some(s))?;
        time(self.get(|it| &it.timeout), |it, s| it.timeout_s = s)?;
        let mut count = |key: Option<&Spanned<u64>>, set: fn(&mut Effort, u64)| {
            key.into_iter().try_for_each(|count| {
                set(&mut effort, *count.get_ref());
                read(count, |_| checks::effort(&effort))
            })
        };
        count(self.get(|it| &it.samples), |it, n| it.samples = n)?;
        count(self.get(|it| &it.slow_samples), |it, n| {
            it.slow_samples = Some(n)
        })?;
        count(self.get(|it| &it.pairs), |it, n| it.pairs = n)?;
        Ok(effort)
    }
}

/// Each row that has an option, in its link or its case, once for each of the values. The other rows stay as they are.
fn vary(
    rows: Vec<Row>,
    option: &Spanned<String>,
    values: &[Spanned<Value>],
    room: usize,
    models: &Models,
) -> Result<Vec<Row>, Located> {
    let of_cases = CaseOption::VARIANTS.iter().map(<&str>::from);
    let names = Link::OPTIONS.iter().copied().chain(of_cases);
    let name = read(option, |option| Ok(choose("option", option, names)?))?;
    let of_case = CaseOption::VARIANTS
        .iter()
        .find(|&it| <&str>::from(it) == name);
    let has_option = |row: &Row| of_case.is_none_or(|&option| row.case.has(option));
    let start = option.span().start;
    if values.is_empty() {
        return Err(Located(start, PlanError::EmptySweep(name)));
    } else if !rows.iter().any(has_option) {
        return Err(Located(start, PlanError::NothingToSweep(name)));
    }
    let with = |mut row: Row, value: &Value| {
        match of_case {
            None => row.link = row.link.with(name, &scalar(value)?)?,
            Some(_) => row.case = known(row.case.with(name, &scalar(value)?)?, models)?,
        }
        Ok(row)
    };
    let mut varied = Vec::new();
    for row in rows {
        if has_option(&row) {
            for value in values {
                varied.push(read(value, |value| with(row.clone(), value))?);
            }
        } else {
            varied.push(row);
        }
        if varied.len() > room {
            return Err(too_many_rows(start));
        }
    }
    Ok(varied)
}

fn too_many_rows(offset: usize) -> Located {
    Located(offset, Mistake::TooMany(MAX_ROWS as u64, "rows").into())
}

/// Blames a value for whatever goes wrong with it.
fn read<V, T>(
    value: &Spanned<V>,
    parse: impl FnOnce(&V) -> Result<T, PlanError>,
) -> Result<T, Located> {
    parse(value.get_ref()).map_err(|cause| Located(value.span().start, cause))
}

fn known(case: Case, models: &Models) -> Result<Case, PlanError> {
    Recipe::of(&case, models).map(|_| case)
}

/// A list of rates, or the text of a [`Load`].
fn parse_load(value: &Value) -> Result<Load, PlanError> {
    let values = (value.as_array()).map_or(std::slice::from_ref(value), Vec::as_slice);
    let texts: Vec<_> = values.iter().map(scalar).try_collect()?;
    Ok(texts.join(",").parse()?)
}

fn scalar(value: &Value) -> Result<String, Mistake> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(number) => Ok(number.to_string()),
        Value::Float(number) => Ok(number.to_string()),
        other => Err(Mistake::value("the type", other.type_str(), "a string")),
    }
}
