//! The paper's Table 6: a line for each case, and a column for each link.

use bench_results::Metric;

use super::{keyed, least};
use crate::Layout;
use crate::grid::{Grid, Line, Row};
use crate::marks::Marks;
use crate::names::{self, Name};
use crate::statistic::{Statistic, Unit, decimals_for};
use crate::table::{Cell, Column, Role, Table};

pub(super) fn table(grid: &Grid<'_>) -> Table {
    /// With more cells than this for each row, the table would be mostly empty, and grow as the square of the run.
    const MOST_CELLS_PER_ROW: usize = 8;
    let statistic = grid.statistic;
    let note = format!(
        "The {}{}.{} In times, a failure ranks as slower than every success. KEX and Auth count public keys, \
         ciphertexts and signatures.",
        statistic.description(),
        if second(statistic).is_some() {
            " / has sent its own, where that is earlier"
        } else {
            ""
        },
        statistic.requirement(),
    );
    if grid.lines.len() * grid.links.len() > MOST_CELLS_PER_ROW * grid.rows.len() {
        return by_row(grid, &note);
    }
    let bytes = |metric| move |line: &&Line<'_>| Cell::number(grid.bytes(line, metric), 0);
    let mut table = Table::of(&grid.lines)
        .label("protocol", "Protocol", |line| names(grid, line).0)
        .label("algorithms", "Algorithms", |line| names(grid, line).1)
        .label("ca", "CA", |line| line.authority())
        .datum("case", |line| line.case.to_string())
        .datum("modelled", |line| Cell::Flag(line.name.marks.is_modelled))
        .statistic(statistic)
        .figure("kex_bytes", "KEX", "B", bytes(Metric::KexBytes))
        .figure("auth_bytes", "Auth", "B", bytes(Metric::AuthBytes))
        .finish(Layout::Summary, &statistic.title(), &note);
    let links = 0..grid.links.len();
    (table.columns).extend(links.flat_map(|link| link_columns(grid, link)));
    table
}

fn by_row(grid: &Grid<'_>, note: &str) -> Table {
    let statistic = grid.statistic;
    let unit = unit_for(&Vec::from_iter(&grid.rows), statistic);
    let bytes = |metric| move |row: &&Row<'_>| Cell::number(row.median(metric), 0);
    keyed(grid, &grid.rows, |row| row)
        .statistic(statistic)
        .figure("kex_bytes", "KEX", "B", bytes(Metric::KexBytes))
        .figure("auth_bytes", "Auth", "B", bytes(Metric::AuthBytes))
        .figure(&format!("value_{}", unit.name), "Value", unit.name, |row| {
            in_words(row, statistic, unit)
        })
        .finish(Layout::Summary, &statistic.title(), note)
}

/// The protocol and the algorithms. A name of the user's stands for both.
fn names(grid: &Grid<'_>, line: &Line<'_>) -> (Name, Name) {
    let [mut protocol, mut algorithms] = names::halves(line.case);
    algorithms = algorithms.followed_by(&line.suffix);
    if grid.options.name_of(&line.case.text).is_some() {
        protocol.typeset.clone_from(&line.name.typeset);
        algorithms.typeset.clear();
    }
    (protocol.marked(line.name.marks), algorithms)
}

/// One column that may hold two times, the failures and a mark as text, and the same as plain values.
fn link_columns(grid: &Grid<'_>, link: usize) -> Vec<Column> {
    let statistic = grid.statistic;
    let name = &grid.links[link].name;
    let rows = grid.rows_on(link);
    let unit = unit_for(&rows, statistic);
    let column = |key: &str, cell: &dyn Fn(&Row<'_>) -> Cell| {
        let cells = rows.iter().map(|row| (row.line, cell(row)));
        Column {
            key: format!("{}_{key}", name.id),
            heading: name.clone(),
            unit: unit.name,
            role: Role::OfLink,
            is_shown: false,
            cells: cells.filter(|(_, cell)| *cell != Cell::Empty).collect(),
        }
    };
    // The metric `packets` has the name of its unit.
    let key = if unit.name == statistic.metric.column() {
        "text"
    } else {
        unit.name
    };
    let shown = Column {
        is_shown: true,
        ..column(key, &|row| in_words(row, statistic, unit))
    };
    let numbers = [statistic].into_iter().chain(second(statistic));
    let numbers =
        numbers.map(|it| column(it.metric.column(), &|row| Cell::number(value(row, it), 6)));
    let others = [
        column("failed", &|row| row.series.failures.into()),
        column("disturbed", &|row| Cell::Flag(row.marks.is_disturbed)),
    ];
    [shown].into_iter().chain(numbers).chain(others).collect()
}

/// Beside the server's Finished stands the client's.
fn second(statistic: Statistic) -> Option<Statistic> {
    let metric = Metric::ClientFinished;
    (statistic.metric == Metric::ServerFinished).then_some(Statistic {
        metric,
        ..statistic
    })
}

fn unit_for(rows: &[&Row<'_>], statistic: Statistic) -> Unit {
    let unit = statistic.unit();
    let decimals = decimals_for(least(rows.iter().copied(), statistic) * unit.scale, 3);
    Unit { decimals, ..unit }
}

fn value(row: &Row<'_>, statistic: Statistic) -> Option<f64> {
    Some(row.estimate(statistic)?.value)
}

fn in_words(row: &Row<'_>, statistic: Statistic, unit: Unit) -> Cell {
    let failures = row.series.failures;
    let number = |value: f64| Cell::number(value * unit.scale, unit.decimals);
    let own = match value(row, statistic) {
        _ if failures > 0 && row.series.successes() == 0 => {
            return format!("all {failures} failed").into();
        }
        Some(f64::INFINITY) => {
            return format!("{failures} of {} failed", row.series.attempts()).into();
        }
        Some(own) => own,
        None => return Cell::Empty,
    };
    let earlier = second(statistic)
        .and_then(|it| value(row, it))
        .filter(|&sent| sent < own);
    let mut rest = String::from_iter(earlier.map(|sent| format!(" / {}", number(sent))));
    rest.extend((failures > 0).then(|| format!(" ({failures} failed)")));
    // The line's name says whether it is modelled.
    rest += &Marks {
        is_modelled: false,
        ..row.marks
    }
    .to_string();
    match rest.is_empty() {
        true => number(own),
        false => format!("{}{rest}", number(own)).into(),
    }
}
