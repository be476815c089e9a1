//! What the wire must show for each case.

use bench_results::{Mode, TlsMode};
use rustls_optls::{Exchange, KeyKind};
use rustls_pq::KeyExchange;

use super::CIPHER_SUITE;
use crate::recipe::Algorithm::{Modelled, Real};
use crate::recipe::{Kex, Optls, Protocol, Recipe};
use crate::worker::models::{kem, signature};
use crate::worker::wire::{Negotiated, Proof};

/// Nothing can be resumed in the first handshake.
pub(in crate::worker) fn expectation(recipe: &Recipe, is_first: bool) -> Negotiated {
    let over = |exchange: Kex| Negotiated {
        cipher_suite: CIPHER_SUITE.suite().into(),
        group: exchange
            .real()
            .map_or(kem::GROUP, |real| real.group().name().into()),
        server_hellos: 1,
        shares: exchange.lens(),
        ..Negotiated::default()
    };
    let resumed = |exchange| Negotiated {
        resumed: true,
        ..over(exchange)
    };
    let certified = |exchange, scheme| {
        let proof = Proof {
            certificates: recipe.certificates(),
            padding_len: recipe.padding_len,
            is_compressed: recipe.compresses,
            scheme,
        };
        Negotiated {
            client: if recipe.protocol.is_mutual() {
                proof.clone()
            } else {
                Proof::default()
            },
            server: proof,
            ..over(exchange)
        }
    };
    match recipe.protocol {
        Protocol::Optls(optls) if optls.mode == Mode::Resumed && !is_first => {
            resumed(Real(KeyExchange::X25519MlKem768))
        }
        Protocol::Optls(optls) => {
            let (group, shares) = group_and_shares(optls);
            Negotiated {
                group,
                shares,
                ..certified(Real(KeyExchange::X25519MlKem768), Some(scheme(optls)))
            }
        }
        Protocol::Tls(exchange, _, TlsMode::Resumed) if !is_first => resumed(exchange),
        Protocol::Tls(exchange, Real(algorithm), _) => {
            certified(exchange, Some(algorithm.scheme().into()))
        }
        Protocol::Tls(exchange, Modelled(algorithm), _) => {
            certified(exchange, Some(signature::scheme(algorithm).into()))
        }
        Protocol::Kemtls(exchange, _) => certified(exchange, None),
        Protocol::KemtlsPdk(exchange, _) => Negotiated {
            predistributed: true,
            ..over(exchange)
        },
    }
}

/// The numbers are those of docs/protocol.md. Taken from the library, they would check nothing.
fn group_and_shares(optls: Optls) -> (u16, [usize; 2]) {
    let key = optls.share_len();
    let (first_group, shares) = match optls.exchange {
        Exchange::Csidh => (0xfe80, [key; 2]),
        Exchange::X25519Csidh => (0xfea0, [32 + key; 2]),
        // The server's key serves only to authenticate the client.
        _ if optls.mode == Mode::Mutual => (0xfec0, [1216 + key, 1120 + key]),
        _ => (0xfec0, [1216 + key, 1120]),
    };
    (first_group + set_id(optls), shares)
}

fn set_id(optls: Optls) -> u16 {
    const MODELLED: u16 = 30;
    optls.nike.real().map_or(MODELLED, |set| set.id())
}

fn scheme(optls: Optls) -> u16 {
    match optls.key_kind {
        KeyKind::Plain => 0xffc0 + set_id(optls),
        _ => 0xffa0 + set_id(optls),
    }
}
