//! Links, cases and durations as people type them. A name must mean the same when printed and read again.

#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

fn round_trip<T: FromStr<Err: Debug + Display> + Display + Debug + PartialEq>(text: &str) {
    match text.parse::<T>() {
        Ok(value) => assert_eq!(value.to_string().parse::<T>().unwrap(), value),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    round_trip::<netsetup::Link>(text);
    round_trip::<bench_results::Case>(text);
    round_trip::<csidh_nike::ParameterSet>(text);
    round_trip::<rustls_pq::KeyExchange>(text);
    let _ = netsetup::units::duration(text);
});
