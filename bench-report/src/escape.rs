//! Keeps other people's text from meaning anything in a format. Control characters are spelt out in all of them.

pub(crate) use optls_files::escaped as terminal;

pub(crate) fn html(text: &str) -> String {
    html_escape::encode_text(&terminal(text)).into()
}

pub(crate) fn markdown(text: &str) -> String {
    let spell = |c: char| match "\\`*_[]<>|&~$".contains(c) {
        true => format!("\\{c}"),
        false => c.into(),
    };
    terminal(text).chars().map(spell).collect()
}

/// Keeps a spreadsheet from taking a label for a formula.
pub(crate) fn spreadsheet(text: &str) -> String {
    match text.trim_start().starts_with(['=', '+', '-', '@']) {
        true => format!("'{}", terminal(text)),
        false => terminal(text),
    }
}

pub(crate) fn latex(text: &str) -> String {
    let spell = |c: char| match c {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{c}"),
        // At the start of a row, these would be arguments of the line break before it.
        '[' | '*' => format!("{{{c}}}"),
        '\\' => "\\textbackslash{}".into(),
        '~' => "\\textasciitilde{}".into(),
        '^' => "\\textasciicircum{}".into(),
        '<' => "\\textless{}".into(),
        '>' => "\\textgreater{}".into(),
        '|' => "\\textbar{}".into(),
        _ => c.into(),
    };
    terminal(text).chars().map(spell).collect()
}

/// As [`latex`], and a line may also break inside a long word, as the label of an unknown case can be.
pub(crate) fn breakable_latex(text: &str) -> String {
    const LONGEST_WHOLE: usize = 18;
    const PIECE: usize = 5;
    let word = |word: &str| {
        let characters = Vec::from_iter(word.chars());
        if characters.len() <= LONGEST_WHOLE {
            return latex(word);
        }
        let pieces = characters.chunks(PIECE).map(String::from_iter);
        Vec::from_iter(pieces.map(|piece| latex(&piece))).join("\\allowbreak{}")
    };
    Vec::from_iter(text.split(' ').map(word)).join(" ")
}
