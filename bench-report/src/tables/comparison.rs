//! Ratios between two runs, or between a run and the paper.

use optls_stats::Estimate;

use super::unit;
use crate::grid::{Grid, Row};
use crate::marks::Marks;
use crate::names::Name;
use crate::statistic::{Statistic, Unit};
use crate::table::Table;
use crate::{Layout, grouped};

const LINKS: [&str; 2] = ["continental", "transatlantic"];
/// Table 6: seconds until the server's Finished, on each of those links.
const PAPER: [(&str, [f64; 2]); 13] = [
    ("optls/dcsidh-2048/pregen", [24.476, 24.185]),
    ("optls/ctidh-2048/pregen", [7.350, 7.189]),
    ("optls/ctidh-4096/pregen", [36.189, 36.032]),
    ("optls/ctidh-5120/pregen", [35.624, 35.417]),
    ("optls/dcsidh-2048/ephemeral", [43.705, 43.295]),
    ("optls/ctidh-2048/ephemeral", [10.059, 9.816]),
    ("optls/ctidh-4096/ephemeral", [49.868, 49.660]),
    ("optls/ctidh-5120/ephemeral", [49.487, 49.023]),
    ("tls/kyber512/falcon512", [0.064, 0.428]),
    ("tls/kyber512/mldsa44", [0.063, 0.520]),
    ("tls/kyber768/falcon1024", [0.065, 0.498]),
    ("kemtls/kyber512", [0.094, 0.593]),
    ("kemtls/kyber768", [0.094, 0.598]),
];

/// A case on a link, on either side or both.
struct Pair {
    case: Name,
    link: Name,
    sides: [Option<Figure>; 2],
}

#[derive(Clone, Copy)]
struct Figure {
    estimate: Option<Estimate>,
    /// The paper reports none.
    failures: Option<usize>,
    has_successes: bool,
}

impl Figure {
    fn of(row: &Row<'_>, statistic: Statistic) -> Self {
        Self {
            estimate: row.estimate(statistic),
            failures: Some(row.series.failures),
            has_successes: row.has(statistic.metric),
        }
    }
}

/// `None` if no row has successes on both sides.
pub(crate) fn between(a: &Grid<'_>, b: &Grid<'_>) -> Option<Table> {
    let statistic = a.statistic;
    let rows = (a.rows.iter().map(|row| (0, row))).chain(b.rows.iter().map(|row| (1, row)));
    let rows = rows.map(|(side, row)| ((&row.series.key.case, &row.series.key.link), (side, row)));
    let mut pairs = Vec::new();
    for ((case, link), alike) in grouped(rows) {
        // The number of pairs matters only where a run has several.
        let is_ambiguous = alike.windows(2).any(|two| two[0].0 == two[1].0);
        let suffix = |row: &Row<'_>| match is_ambiguous {
            true => format!(", pairs={}", row.series.key.pairs),
            false => String::new(),
        };
        for (suffix, matched) in grouped(alike.into_iter().map(|entry| (suffix(entry.1), entry))) {
            let marks = Marks::from_iter(matched.iter().map(|(_, row)| row.marks));
            let mut sides = [None; 2];
            for (side, row) in matched {
                sides[side] = Some(Figure::of(row, statistic));
            }
            pairs.push(Pair {
                case: Name::of_case(case, &a.options)
                    .followed_by(&suffix)
                    .marked(marks),
                link: Name::of_link(link, &a.options),
                sides,
            });
        }
    }
    let note = format!(
        "The {}. A ratio below 1 means that B needs less. Low and High bound the ratio with 95% confidence, where \
         there are samples enough. They do not allow for drift between the two runs.{}",
        statistic.description(),
        statistic.requirement()
    );
    let unit = std::cmp::max_by_key(unit(a, statistic), unit(b, statistic), |it| it.decimals);
    table([("a", "A"), ("b", "B")], &note, statistic, unit, pairs)
}

pub(crate) fn with_paper(grid: &Grid<'_>) -> Option<Table> {
    let pairs = grid.rows.iter().filter_map(|row| {
        let key = &row.series.key;
        // What the paper calls pregen reuses its keys.
        let case = key.case.text.replace("/reuse", "/pregen");
        let (_, printed) = PAPER.iter().find(|(name, _)| *name == case)?;
        let link = LINKS.iter().position(|name| *name == key.link.text)?;
        let paper = Figure {
            estimate: Some(Estimate::exact(printed[link])),
            failures: None,
            has_successes: true,
        };
        Some(Pair {
            case: grid.case_name(&key.case).marked(row.marks),
            link: grid.links[row.link].name.clone(),
            sides: [Some(paper), Some(Figure::of(row, Statistic::MEDIAN))],
        })
    });
    table(
        [("paper_on_another_machine", "Paper"), ("run", "Run")],
        "The paper's figures come from another machine under load (means; 80 pairs on 40 Xeon Gold 6230 cores and one \
         link), so a ratio is no speed-up. It ran Dilithium2 where this has ML-DSA-44. The run's figures are medians; \
         Low and High bound the ratio with 95% confidence, taking the paper's figure as exact.",
        Statistic::MEDIAN,
        Unit::MILLISECONDS,
        pairs.collect(),
    )
}

/// Each side has a key and a heading.
fn table(
    sides: [(&str, &str); 2],
    note: &str,
    statistic: Statistic,
    unit: Unit,
    pairs: Vec<Pair>,
) -> Option<Table> {
    let has_successes = |side: &Option<Figure>| side.is_some_and(|side| side.has_successes);
    (pairs.iter()).find(|pair| pair.sides.iter().all(has_successes))?;
    let estimate = |pair: &Pair, side: usize| pair.sides[side]?.estimate;
    let mut table = Table::of(pairs)
        .label("case", "Case", |pair| pair.case.clone())
        .label("link", "Link", |pair| pair.link.clone())
        .marks(|pair| pair.case.marks)
        .statistic(statistic);
    for (side, (key, heading)) in sides.into_iter().enumerate() {
        table = table.value(key, heading, unit, |it| Some(estimate(it, side)?.value));
    }
    let heading = format!("{} / {}", sides[1].1, sides[0].1);
    table = table.ratio(&heading, |it| estimate(it, 1)?.divided_by(estimate(it, 0)?));
    for (side, (key, heading)) in sides.into_iter().enumerate() {
        let failures = |pair: &Pair| pair.sides[side]?.failures;
        let heading = format!("{heading} failed");
        table = table.figure(&format!("{key}_failed"), &heading, "", failures);
    }
    Some(table.finish(Layout::Comparison, "Comparison", note))
}
