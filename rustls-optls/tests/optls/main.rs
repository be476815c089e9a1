//! Handshakes through the public API, against itself and against peers written from the protocol.

mod alerts;
mod builders;
mod bursts;
mod choice;
mod client_names;
mod defaults;
mod fallback;
mod files;
mod flight;
mod https;
mod identities;
mod known_servers;
#[cfg(feature = "axum")]
mod listener;
mod load;
mod long_chains;
mod metrics;
mod mike;
mod mutual;
mod rehearsal;
mod reload_files;
mod resumption;
mod revocation;
mod robustness;
mod shares;
mod spawning;
mod streams;
mod suites;
mod support;
mod ticket_keys;
mod ticket_policy;
