//! What cases and links are called in print.

use bench_results::{Case, Label, Presentation, Route, Setting};
use itertools::Itertools;

use crate::marks::Marks;

/// A label in each of its spellings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Name {
    /// As in `samples.csv` and on the command line.
    pub id: String,
    /// The user's name for it, or else `id`.
    pub plain: String,
    /// The user's name for it, or else as papers spell it.
    pub typeset: String,
    /// They follow it wherever people read it.
    pub marks: Marks,
}

/// An algorithm's name is one of these, and then any digits.
const ALGORITHMS: &[(&str, &str)] = &[
    ("x25519mlkem", "X25519MLKEM"),
    ("p256mlkem", "SecP256r1MLKEM"),
    ("p384mlkem", "SecP384r1MLKEM"),
    ("mlkem", "ML-KEM-"),
    ("mldsa", "ML-DSA-"),
    ("kyber", "Kyber"),
    ("falcon", "Falcon-"),
    ("rsa", "RSA-"),
    ("x25519", "X25519"),
    ("ed25519", "Ed25519"),
    ("p256", "P-256"),
    ("p384", "P-384"),
    ("csidh", "CSIDH"),
    ("ctidh", "CTIDH"),
    ("dcsidh", "dCSIDH"),
    ("dctidh", "dCTIDH"),
    ("mike", "MIKE"),
    ("ca", "CA"),
];

impl Name {
    pub fn same(text: &str) -> Self {
        Self::new(text, text.into())
    }

    /// For text such as `kyber512, falcon512, chain=2`.
    pub fn of_algorithms(text: &str) -> Self {
        const SEPARATORS: [char; 6] = [' ', ',', '=', '-', '/', '+'];
        let word = |word: &str| {
            let spelling = ALGORITHMS.iter().find_map(|(start, spelling)| {
                let size = word.strip_prefix(start)?;
                let is_size = size.bytes().all(|byte| byte.is_ascii_digit());
                is_size.then(|| format!("{spelling}{size}").trim_end_matches('-').to_owned())
            });
            spelling.unwrap_or_else(|| with_unit(word))
        };
        let pieces = text.split_inclusive(SEPARATORS).map(|piece| {
            let body = piece.trim_end_matches(SEPARATORS);
            word(body) + &piece[body.len()..].replace('=', " ")
        });
        Self::new(text, pieces.collect())
    }

    pub fn of_case(label: &Label<Case>, options: &Presentation) -> Self {
        let halves = halves(label).map(|half| half.typeset);
        let typeset = halves.iter().filter(|half| !half.is_empty()).join(", ");
        Self::new(&label.text, typeset).or_given(options)
    }

    pub fn of_link(label: &Label<Route>, options: &Presentation) -> Self {
        let part = |part: &str| match part.split_once('=') {
            Some((option, value)) => format!("{option} {}", with_unit(value)),
            None if ["lte-m", "leo", "geo"].contains(&part) => part.to_uppercase(),
            None if part == "nb-iot" => "NB-IoT".into(),
            None => with_unit(part),
        };
        let typeset = match label.parsed {
            Some(_) => label.text.split(',').map(part).join(", "),
            None => label.text.clone(),
        };
        Self::new(&label.text, typeset).or_given(options)
    }

    pub fn followed_by(mut self, suffix: &str) -> Self {
        self.id += suffix;
        self.plain += suffix;
        self.typeset += &suffix.replace('=', " ");
        self
    }

    pub fn marked(mut self, marks: Marks) -> Self {
        self.marks = self.marks | marks;
        self
    }

    fn new(id: &str, typeset: String) -> Self {
        Self {
            id: id.into(),
            plain: id.into(),
            typeset,
            marks: Marks::default(),
        }
    }

    fn or_given(mut self, options: &Presentation) -> Self {
        if let Some((name, swept)) = options.name_of(&self.id) {
            let swept = String::from_iter(swept.iter().map(|option| format!(", {option}")));
            self.plain = format!("{name}{swept}");
            self.typeset = format!("{name}{}", Self::of_algorithms(&swept).typeset);
        }
        self
    }
}

/// The protocol, and the algorithms with the options, as the first two columns of the paper's table.
pub(crate) fn halves(label: &Label<Case>) -> [Name; 2] {
    let Some(case) = label.parsed.as_ref().filter(|case| !case.is_outside()) else {
        return [Name::same(&label.text), Name::default()];
    };
    let (protocol, algorithms) = case.protocol.in_words();
    let given = case.settings().into_iter().filter(|it| !it.is_usual);
    let options = String::from_iter(given.map(|it| format!(", {}={}", it.option, it.text)));
    [protocol, algorithms.join(", ") + &options].map(|text| Name::of_algorithms(&text))
}

/// The settings that are worth saying, but for those of some options.
pub(crate) fn of_settings(settings: &[Setting], left_out: &[&str]) -> String {
    let told = (settings.iter()).filter(|it| !it.is_usual && !left_out.contains(&it.option));
    let mut words = told.map(|it| format!("{} {}", of_option(it.option), of_value(it)));
    words.join(", ")
}

pub(crate) fn of_option(option: &str) -> &str {
    match option {
        "rtt" => "round trip",
        "mtu" => "MTU",
        "initcwnd" => "initial window",
        "up" => "rate from the client",
        "down" => "rate from the server",
        "uploss" => "loss from the client",
        "downloss" => "loss from the server",
        "chain" => "length of the chain",
        "padding" => "padding of the leaf",
        "slowdown" => "slowdown of the client",
        "reply" => "size of the reply",
        "key" => "kind of certified key",
        "ca" => "CA",
        "backend" => "back end",
        other => other,
    }
}

pub(crate) fn of_value(setting: &Setting) -> String {
    match setting.number {
        Some((number, unit)) => format!("{number} {unit}").trim_end().into(),
        None => setting.text.clone(),
    }
}

/// `46kbit` as `46 kbit/s`. Other text stays as it is.
fn with_unit(text: &str) -> String {
    match Setting::split_quantity(text) {
        Some((number, "kbit")) => format!("{number} kbit/s"),
        Some((number, "mbit")) => format!("{number} Mbit/s"),
        Some((number, unit @ ("ms" | "B" | "kB" | "MB"))) => format!("{number} {unit}"),
        _ => text.into(),
    }
}
