//! What a plan's rows must keep to.

use std::collections::{BTreeMap, HashSet};

use bench_results::{Commands, Effort, Load, MAX_SAMPLES, Models, Protocol, Row, RowKey};

use crate::recipe::Recipe;
use crate::{PlanError, words};

/// Summed over the links. Each pair takes two processes and three namespaces.
pub(super) const MAX_PAIRS: u64 = 256;

/// No two rows of a plan agree in this.
pub(super) fn identity(row: &Row) -> (RowKey, bool) {
    (row.key(), row.load.is_some())
}

pub(super) fn row(
    row: &Row,
    seen: &mut HashSet<(RowKey, bool)>,
    outside: &BTreeMap<String, Commands>,
    models: &Models,
) -> Result<(), PlanError> {
    effort(&row.effort)?;
    let recipe = Recipe::of(&row.case, models)?;
    recipe
        .iter()
        .try_for_each(|recipe| recipe.check(&row.case))?;
    if let Some(planned) = row.planned_samples.filter(|&count| count > MAX_SAMPLES) {
        return Err(PlanError::Count("planned_samples", MAX_SAMPLES, planned));
    }
    if let Some(offered) = &row.load {
        load(row, recipe, offered)?;
    }
    match &row.case.protocol {
        Protocol::Outside(name) if !outside.contains_key(name) => {
            Err(PlanError::NoCommands(name.clone()))
        }
        _ if !seen.insert(identity(row)) => Err(PlanError::RowTwice(row.to_string())),
        _ => Ok(()),
    }
}

fn load(row: &Row, recipe: Option<Recipe>, load: &Load) -> Result<(), PlanError> {
    let is_in_range = |&rate: &f64| (1.0..=Load::MAX_CLIENTS).contains(&(rate * row.level_s(rate)));
    let case = Box::new(row.case.clone());
    match recipe {
        None => Err(PlanError::OutsideUnderLoad(case)),
        Some(recipe) if recipe.protocol.resumes() => Err(PlanError::ResumedUnderLoad(case)),
        Some(recipe) if recipe.slowdown > 1.0 => Err(PlanError::SlowdownUnderLoad(case)),
        _ if row.effort.pairs != 1 => Err(PlanError::PairsUnderLoad),
        _ if !load.rates_per_s.iter().all(is_in_range) => Err(PlanError::LevelSize),
        _ => Ok(()),
    }
}

pub(super) fn effort(effort: &Effort) -> Result<(), PlanError> {
    let count = |name, count, most| match (1..=most).contains(&count) {
        true => Ok(()),
        false => Err(PlanError::Count(name, most, count)),
    };
    let time = |name, seconds| match (1e-3..=3.6e6).contains(&seconds) {
        true => Ok(()),
        false => Err(PlanError::Time(name)),
    };
    count("samples", effort.samples, MAX_SAMPLES)?;
    count(
        "slow_samples",
        effort.slow_samples.unwrap_or(1),
        MAX_SAMPLES,
    )?;
    count("pairs", effort.pairs, MAX_PAIRS)?;
    time("time", effort.time_s.unwrap_or(1.0))?;
    time("timeout", effort.timeout_s)
}

pub(super) fn commands(commands: &Commands) -> Result<(), PlanError> {
    let sides = [&commands.server, &commands.client];
    for command in commands.setup.iter().chain(sides) {
        words(command)?;
    }
    match sides.iter().all(|command| command.contains("{port}")) {
        true => Ok(()),
        false => Err(PlanError::NoPort),
    }
}
