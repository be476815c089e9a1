//! Reports as one page that loads nothing and runs nothing.

use super::{Document, lines};
use crate::drawing;
use crate::escape::html as escape;
use crate::table::Table;

pub(super) fn render(document: &Document) -> String {
    let remarks = document.remarks.iter();
    let remarks = String::from_iter(remarks.map(|it| format!("<li>{}</li>\n", escape(it))));
    let mut sections: Vec<_> = document.worth_showing().map(section).collect();
    let mut figures = document.plots.iter().map(|plot| {
        let svg = drawing::svg(&plot.figure);
        let caption = escape(plot.caption);
        format!("<figure>{svg}<figcaption>{caption}</figcaption></figure>\n")
    });
    // The first plot shows the first table.
    sections.splice(1..1, figures.next());
    sections.extend(figures);
    let (top, bottom) = include_str!("page.html")
        .split_once("<!-- content -->\n")
        .unwrap_or_default();
    format!("{top}<ul>\n{remarks}</ul>\n{}{bottom}", sections.concat())
}

fn section(table: &Table) -> String {
    let mut html = format!("<h2>{}</h2>\n", escape(&table.title));
    for page in table.pages() {
        html += "<div class=\"wide\"><table>\n";
        for (index, line) in lines(table, &page, escape).iter().enumerate() {
            let tag = if index == 0 { "th" } else { "td" };
            let cells = line
                .iter()
                .zip(&page)
                .map(|(cell, column)| match column.is_label() {
                    true => format!("<{tag} class=\"label\">{cell}</{tag}>"),
                    false => format!("<{tag}>{cell}</{tag}>"),
                });
            html += &format!("<tr>{}</tr>\n", cells.collect::<String>());
        }
        html += "</table></div>\n";
    }
    html + &format!("<p>{}</p>\n", escape(&table.note))
}
