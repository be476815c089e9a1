//! Keeps text that others wrote from steering a terminal or forging a line.

use std::fmt::{self, Display, Write};

/// `text` with every character that could steer a terminal, or break or reorder a line, written as an escape.
pub fn escaped(text: &str) -> String {
    fmt::from_fn(|out| escape(text, out)).to_string()
}

/// Displays text of several lines as [`escaped`] does, but keeps its tabs and breaks its lines.
///
/// It makes no copy of the text, which may be a secret.
pub struct Escaped<'a, T> {
    /// What to display.
    pub text: T,
    /// What takes the place of each line feed.
    pub line_break: &'a str,
}

impl<T: Display> Display for Escaped<'_, T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line_break = self.line_break;
        write!(Lines { out, line_break }, "{}", self.text)
    }
}

struct Lines<'a, W> {
    out: W,
    line_break: &'a str,
}

impl<W: Write> Write for Lines<'_, W> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for (body, end) in pieces(text, &['\n', '\t']) {
            escape(body, &mut self.out)?;
            let end = if end == "\n" { self.line_break } else { end };
            self.out.write_str(end)?;
        }
        Ok(())
    }
}

fn escape(text: &str, out: &mut impl Write) -> fmt::Result {
    // Rust would escape these three too.
    pieces(text, &['\\', '"', '\''])
        .try_for_each(|(body, harmless)| write!(out, "{}{harmless}", body.escape_debug()))
}

/// Each stretch of `text` without `marks`, and the mark that ends it.
fn pieces<'a>(text: &'a str, marks: &[char]) -> impl Iterator<Item = (&'a str, &'a str)> {
    text.split_inclusive(marks)
        .map(move |piece| piece.split_at(piece.trim_end_matches(marks).len()))
}
