//! KEMTLS through its public API.

mod bad_input;
mod compression;
mod handshakes;
mod pair;
mod refusals;
mod streams;
mod vectors;
mod wiretap;
