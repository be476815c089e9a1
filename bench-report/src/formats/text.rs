//! Reports for a terminal, and as Markdown.

use super::{Document, lines};
use crate::escape;
use crate::table::{Column, Table};

pub(super) fn terminal(document: &Document) -> String {
    let remarks = document.remarks.iter();
    let remarks = remarks.map(|remark| wrapped(&escape::terminal(remark)));
    let tables = document.worth_showing().map(terminal_table);
    tables.chain(remarks).collect()
}

pub(crate) fn terminal_table(table: &Table) -> String {
    let mut text = format!("{}\n\n", table.title);
    for page in table.pages() {
        for line in aligned(table, &page, escape::terminal, "-") {
            text += &format!("{}\n", line.join("  ").trim_end());
        }
        text += "\n";
    }
    text + &wrapped(&table.note) + "\n"
}

pub(super) fn markdown(document: &Document) -> String {
    let mut text = String::new();
    for table in document.worth_showing() {
        text += &format!("## {}\n\n", table.title);
        for page in table.pages() {
            for line in aligned(table, &page, escape::markdown, ":") {
                text += &format!("| {} |\n", line.join(" | "));
            }
            text += "\n";
        }
        text += &format!("{}\n", wrapped(&table.note));
    }
    for remark in &document.remarks {
        text += &format!("- {}\n", escape::markdown(remark));
    }
    text
}

/// The lines with their cells padded, and a rule under the headings. Under figures, the rule ends in `rule_end`.
fn aligned(
    table: &Table,
    columns: &[&Column],
    escape: fn(&str) -> String,
    rule_end: &str,
) -> Vec<Vec<String>> {
    let mut lines = lines(table, columns, escape);
    let mut rule = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        let widths = lines.iter().map(|line| line[index].chars().count());
        let width = widths.fold(2, usize::max);
        for cell in lines.iter_mut().map(|line| &mut line[index]) {
            *cell = match column.is_label() {
                true => format!("{cell:<width$}"),
                false => format!("{cell:>width$}"),
            };
        }
        rule.push("-".repeat(width - 1) + if column.is_label() { "-" } else { rule_end });
    }
    lines.insert(1, rule);
    lines
}

fn wrapped(text: &str) -> String {
    let options = textwrap::Options::new(100).break_words(false);
    textwrap::fill(
        text,
        options.word_splitter(textwrap::WordSplitter::NoHyphenation),
    ) + "\n"
}
