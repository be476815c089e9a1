//! One option of a case or a link, in a form that can be an axis or a column.

/// An option and its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub option: &'static str,
    /// As a label would have it.
    pub text: String,
    /// With its unit, if the value is a quantity. An option always has the same unit.
    pub number: Option<(f64, &'static str)>,
    /// It goes without saying.
    pub is_usual: bool,
}

impl Setting {
    pub fn new(option: &'static str, text: &str, is_usual: bool) -> Self {
        let number = Self::split_quantity(text).and_then(|(number, unit)| {
            let (scale, unit) = match unit {
                "" => (1.0, ""),
                "%" => (1.0, "%"),
                "ms" => (1.0, "ms"),
                "kbit" => (1e-3, "Mbit/s"),
                "mbit" => (1.0, "Mbit/s"),
                "B" => (1e-3, "kB"),
                "kB" => (1.0, "kB"),
                "MB" => (1e3, "kB"),
                _ => return None,
            };
            Some(((number * scale * 1e6).round() / 1e6, unit))
        });
        Self {
            option,
            text: text.into(),
            number,
            is_usual,
        }
    }

    /// A number, and whatever follows it.
    pub fn split_quantity(text: &str) -> Option<(f64, &str)> {
        let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        Some((text[..text.len() - unit.len()].parse().ok()?, unit))
    }
}
