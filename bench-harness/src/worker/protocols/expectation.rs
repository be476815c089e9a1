//! What the wire must show for each case.

use bench_results::{Mode, TlsMode};
use rustls_optls::nike::Set;
use rustls_optls::{Exchange, KeyKind};
use rustls_pq::KeyExchange;

use super::CIPHER_SUITE;
use crate::recipe::{Optls, Protocol, Recipe};
use crate::worker::wire::{Negotiated, Proof};

/// Nothing can be resumed in the first handshake.
pub(in crate::worker) fn expectation(recipe: Recipe, is_first: bool) -> Negotiated {
    let over = |exchange: KeyExchange| Negotiated {
        cipher_suite: CIPHER_SUITE.suite().into(),
        group: exchange.group().name().into(),
        server_hellos: 1,
        shares: [exchange.public_key_len(), exchange.ciphertext_len()],
        ..Negotiated::default()
    };
    let resumed = |exchange| Negotiated {
        resumed: true,
        ..over(exchange)
    };
    let certified = |exchange, scheme| {
        let proof = Proof {
            certificates: recipe.chain_len.into(),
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
            resumed(KeyExchange::X25519MlKem768)
        }
        Protocol::Optls(optls) => {
            let (group, shares) = group_and_shares(optls);
            Negotiated {
                group,
                shares,
                ..certified(KeyExchange::X25519MlKem768, Some(scheme(optls)))
            }
        }
        Protocol::Tls(exchange, _, TlsMode::Resumed) if !is_first => resumed(exchange),
        Protocol::Tls(exchange, signature, _) => {
            certified(exchange, Some(signature.scheme().into()))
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
    // The classical baseline has no key beside that of X25519.
    let key = if optls.set == Set::X25519 {
        0
    } else {
        optls.set.public_key_len()
    };
    let (first_group, shares) = match optls.exchange {
        Exchange::Csidh => (0xfe80, [key; 2]),
        Exchange::X25519Csidh => (0xfea0, [32 + key; 2]),
        // The server's key serves only to authenticate the client.
        _ if optls.mode == Mode::Mutual => (0xfec0, [1216 + key, 1120 + key]),
        _ => (0xfec0, [1216 + key, 1120]),
    };
    (first_group + optls.set.id(), shares)
}

fn scheme(optls: Optls) -> u16 {
    match optls.key_kind {
        KeyKind::Plain => 0xffc0 + optls.set.id(),
        _ => 0xffa0 + optls.set.id(),
    }
}
