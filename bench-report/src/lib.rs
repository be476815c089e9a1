#![doc = include_str!("../README.md")]

mod drawing;
mod drift;
mod error;
mod escape;
mod folder;
mod formats;
mod grid;
mod layout;
mod marks;
mod names;
mod options;
mod pairing;
mod plots;
mod remarks;
mod report;
mod statistic;
mod table;
mod tables;
mod winners;

use std::hash::Hash;

use indexmap::IndexMap;

pub use error::Error;
pub use formats::Format;
pub use layout::Layout;
pub use options::ReportOptions;
pub use report::{Report, speed_tables, text_table};

/// The items by key. Groups and their members keep the order of their first appearance.
fn grouped<K: Eq + Hash, T>(items: impl IntoIterator<Item = (K, T)>) -> IndexMap<K, Vec<T>> {
    let mut groups = IndexMap::<K, Vec<T>>::new();
    for (key, item) in items {
        groups.entry(key).or_default().push(item);
    }
    groups
}
