//! The columns that spell out a row's case and link, for programs such as R and pandas. We never read them.

use netsetup::Link;
use strum::VariantArray;

use super::{Case, CaseOption, Route, RowKey, Setting};

const PROTOCOL: &str = "protocol";
const ALGORITHMS: &str = "algorithms";

pub(crate) fn names() -> impl Iterator<Item = String> {
    let of_cases = CaseOption::VARIANTS.iter().map(<&str>::from);
    let options = of_cases.chain(Link::OPTIONS.iter().copied()).map(name);
    [PROTOCOL, ALGORITHMS]
        .map(String::from)
        .into_iter()
        .chain(options)
}

/// Each column in which the row has a value, with that value.
pub(crate) fn cells(key: &RowKey) -> Vec<(String, String)> {
    let mut cells = Vec::new();
    if let Some(case) = &key.case.parsed {
        let (protocol, algorithms) = case.protocol.in_words();
        cells.push((PROTOCOL.into(), protocol));
        cells.push((ALGORITHMS.into(), algorithms.join("/")));
    }
    let of_case = key.case.parsed.iter().flat_map(Case::settings);
    let settings = of_case.chain(key.link.parsed.into_iter().flat_map(Route::settings));
    cells.extend(settings.map(|setting| (name(setting.option), value(setting))));
    cells
}

fn name(option: &str) -> String {
    let unit = match option {
        "rtt" | "jitter" => "_ms",
        "rate" | "up" | "down" => "_mbit_s",
        "loss" | "uploss" | "downloss" | "badloss" | "goodloss" => "_percent",
        "reply" | "padding" | "mtu" => "_bytes",
        "burst" | "queue" => "_packets",
        "initcwnd" => "_segments",
        _ => "",
    };
    format!("{option}{unit}")
}

fn value(setting: Setting) -> String {
    match setting.number {
        Some((kilobytes, "kB")) => format!("{:.0}", kilobytes * 1e3),
        Some((_, "")) | None => setting.text,
        Some((number, _)) => number.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::Label;

    #[test]
    fn options_are_numbers_in_the_unit_of_their_column() {
        let cells = cells(&RowKey {
            case: Label::read("kemtls/x25519/mlkem768,chain=2,reply=1KiB"),
            link: Label::read("0.2s,46kbit,loss=1.5%,up=2mbit"),
            pairs: 1,
        });
        assert!(cells.iter().all(|(name, _)| names().contains(name)));
        let cells = Vec::from_iter(cells.iter().map(|(name, cell)| format!("{name}={cell}")));
        let expected = "protocol=KEMTLS algorithms=x25519/mlkem768 chain=2 ca=falcon512 reply_bytes=1024 rtt_ms=200 \
                        rate_mbit_s=0.046 up_mbit_s=2 down_mbit_s=0.046 loss_percent=1.5 mtu_bytes=1500";
        for cell in expected.split(' ') {
            assert!(cells.contains(&cell.to_owned()), "{cell}: {cells:?}");
        }
    }
}
