//! Every parameter set. No other place lists them.

use super::algorithm::Nike;
use super::csidh::Csidh;
use super::mike::Mike;
use super::x25519::X25519;

/// A set's id, how far we rely on it, and its NIKE.
///
/// The OID and the TLS code points follow from the id, which is below 32. An id is never given to other parameters.
/// 30 is that of an experiment's model.
pub(super) struct Row(pub u16, pub Standing, pub &'static dyn Nike);

#[derive(Clone, Copy)]
pub(super) enum Standing {
    /// The bits of the prime, by which the strength of such sets compares. From 2048 on, clients offer it unasked.
    Bits(u16),
    /// It rests on a young assumption. It is offered only when named, and a handshake uses it only beside X25519.
    Young,
}

use Standing::{Bits, Young};

/// X25519 is a part of every hybrid key. As a set of its own it is the classical baseline.
pub(super) static CLASSICAL: Row = Row(0, Bits(0), &X25519);

pub(super) const DEFAULT_ID: u16 = 15;

pub(super) static ROWS: &[Row] = &[
    Row(1, Bits(512), &Csidh("ctidh-512", 33)),
    Row(2, Bits(1024), &Csidh("ctidh-1024", 70)),
    Row(3, Bits(2048), &Csidh("ctidh-2048", 220)),
    Row(4, Bits(4096), &Csidh("ctidh-4096", 740)),
    Row(5, Bits(5120), &Csidh("ctidh-5120", 930)),
    Row(6, Bits(6144), &Csidh("ctidh-6144", 1_500)),
    Row(7, Bits(8192), &Csidh("ctidh-8192", 3_400)),
    Row(8, Bits(9216), &Csidh("ctidh-9216", 6_100)),
    Row(9, Bits(2048), &Csidh("dcsidh-2048", 600)),
    Row(10, Bits(4096), &Csidh("dcsidh-4096", 2_000)),
    Row(11, Bits(5120), &Csidh("dcsidh-5120", 2_300)),
    Row(12, Bits(6144), &Csidh("dcsidh-6144", 3_600)),
    Row(13, Bits(8192), &Csidh("dcsidh-8192", 8_900)),
    Row(14, Bits(9216), &Csidh("dcsidh-9216", 14_000)),
    Row(15, Bits(2048), &Csidh("dctidh-2048", 140)),
    Row(16, Bits(4096), &Csidh("dctidh-4096", 430)),
    Row(17, Bits(5120), &Csidh("dctidh-5120", 530)),
    Row(18, Bits(8192), &Csidh("dctidh-8192", 2_400)),
    Row(19, Young, &Mike("mike-fast-1", 3)),
    Row(20, Young, &Mike("mike-fast-3", 9)),
    Row(21, Young, &Mike("mike-fast-5", 22)),
    Row(22, Young, &Mike("mike-rigorous-1", 6)),
    Row(23, Young, &Mike("mike-rigorous-3", 21)),
    Row(24, Young, &Mike("mike-rigorous-5", 49)),
    #[cfg(test)]
    Row(31, Young, &super::toy::Toy),
];
