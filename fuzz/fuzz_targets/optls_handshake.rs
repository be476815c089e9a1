//! A whole OPTLS handshake in which one record is edited, outside or inside its encryption.
//!
//! It runs the classical baseline without I/O, so that the time goes to the messages. The first byte chooses the kind
//! of handshake, the sender and the layer, and the second the record. No handshake may complete with a changed
//! message, and no side may use a key and nonce twice or skip one.

#![no_main]

mod splice;
#[allow(dead_code, reason = "the helpers belong to the tests of kemtls")]
#[path = "../../kemtls/tests/kemtls/wiretap.rs"]
mod wiretap;

use std::sync::{Arc, LazyLock};

use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls_optls::lab::{self, Side, Status};
use rustls_optls::nike::{SecretKey, Set};
use rustls_optls::{Acceptor, Connector, Identity, KeyKind, Trust};
use rustls_pq::{Authority, Leaf, SignatureAlgorithm};
use splice::{MAX_EDIT_LEN, splice};
use wiretap::{DATA, Key, Wiretap};

/// What each side has logged. After an edit to a hello, the two have different secrets.
static TAPS: LazyLock<[Arc<Wiretap>; 2]> = LazyLock::new(Default::default);

struct Peers {
    connector: Connector,
    resuming: Connector,
    acceptor: Acceptor,
    /// It has another ticket key, and so answers a ticket with HelloRetryRequest.
    restarted: Acceptor,
}

/// Without and with client certificates.
static PEERS: LazyLock<[Peers; 2]> = LazyLock::new(|| {
    let ca = Authority::generate(SignatureAlgorithm::Ed25519, "CA").unwrap();
    let identity = |leaf: Leaf| {
        let key = SecretKey::generate(Set::X25519, KeyKind::Hybrid).unwrap();
        let chain = ca.issue(&leaf, &key.public_key().unwrap().to_spki_der().into());
        Identity::new(chain.unwrap(), key).unwrap()
    };
    let trust = || Trust::roots(ca.root_store().unwrap());
    // The wiretap knows one cipher suite, so no edit may lead to another.
    let provider = Arc::new(CryptoProvider {
        cipher_suites: vec![aws_lc_rs::cipher_suite::TLS13_AES_256_GCM_SHA384],
        ..aws_lc_rs::default_provider()
    });
    let connector = |resumption| {
        let builder = Connector::builder(trust()).sets([Set::X25519]);
        let builder = builder.identity(identity(Leaf::client("alice").unwrap()));
        let builder = builder.alpn_protocols(["h2"]).resumption(resumption);
        let builder = builder.crypto_provider(provider.clone());
        builder.key_log(TAPS[0].clone()).build().unwrap()
    };
    let acceptor = |mutual| {
        let mut builder = Acceptor::builder(identity(Leaf::server(["localhost"]).unwrap()));
        if mutual {
            builder = builder.require_client_certificates(trust());
        }
        let builder = builder.alpn_protocols(["h2"]).tickets(1);
        let builder = builder.crypto_provider(provider.clone());
        builder.key_log(TAPS[1].clone()).build().unwrap()
    };
    [false, true].map(|mutual| Peers {
        connector: connector(false),
        resuming: connector(true),
        acceptor: acceptor(mutual),
        restarted: acceptor(mutual),
    })
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [choices, position, ref edit @ ..] = input[..input.len().min(MAX_EDIT_LEN)] else {
        return;
    };
    let [sender, inside, mutual] = [1, 2, 4].map(|bit| choices & bit != 0);
    let peers = &PEERS[usize::from(mutual)];
    let (connector, acceptor) = match choices >> 3 {
        0 => (&peers.resuming, &peers.acceptor),
        1 => (&peers.resuming, &peers.restarted),
        _ => (&peers.connector, &peers.acceptor),
    };
    if choices >> 3 < 2 {
        assert!(
            run(connector, &peers.acceptor, |_, record| record),
            "a ticket"
        );
    }

    let (mut countdown, mut changed) = (Some(position % 5), false);
    let completed = run(connector, acceptor, |from, record| {
        if from != usize::from(sender) {
            return record;
        }
        let is_chosen = countdown == Some(0);
        countdown = countdown.and_then(|left| left.checked_sub(1));
        match (is_chosen, inside) {
            (false, _) => record,
            (true, false) => splice(&record, edit),
            (true, true) => TAPS[from].rewrite(&record, |(kind, message)| {
                let edited = splice(&message, edit);
                changed = edited != message;
                vec![(kind, edited)]
            }),
        }
    });
    assert!(!inside || completed != changed);
});

/// Whether both sides finish when each record of the handshake passes through `relay`.
fn run(
    connector: &Connector,
    acceptor: &Acceptor,
    mut relay: impl FnMut(usize, Vec<u8>) -> Vec<u8>,
) -> bool {
    let mut client = End::new(0, lab::client(connector, "localhost".try_into().unwrap()));
    let mut server = End::new(1, lab::server(acceptor));
    let mut bytes = Vec::new();
    loop {
        let flight = client.answer(&bytes).into_iter();
        bytes = flight.flat_map(|record| relay(0, record)).collect();
        let flight = server.answer(&bytes);
        if let (Status::Done(Ok(connection)), Status::Done(Ok(_))) =
            (&mut client.status, &server.status)
        {
            connection.read_tls(&mut &flight.concat()[..]).unwrap();
            // An edit may have added a record behind the handshake.
            let _ = connection.process_new_packets();
            return true;
        }
        if flight.is_empty() {
            return false;
        }
        bytes = flight
            .into_iter()
            .flat_map(|record| relay(1, record))
            .collect();
    }
}

struct End<C> {
    index: usize,
    side: Side<C>,
    status: Status<C>,
    /// The handshake key and the application key, each at its next number.
    keys: [Option<Key>; 2],
}

impl<C> End<C> {
    fn new(index: usize, side: Side<C>) -> Self {
        Self {
            index,
            side,
            status: Status::Computing,
            keys: [None, None],
        }
    }

    fn answer(&mut self, mut input: &[u8]) -> Vec<Vec<u8>> {
        let mut flight = Vec::new();
        while matches!(self.status, Status::Computing)
            || (matches!(self.status, Status::Receiving) && !input.is_empty())
        {
            let output;
            (output, self.status) = self.side.step(std::mem::take(&mut input));
            flight.extend(wiretap::records(&output));
        }
        let sealed = flight.iter().filter(|record| record[0] == DATA);
        sealed.for_each(|record| self.check_number(record));
        flight
    }

    fn check_number(&mut self, record: &[u8]) {
        let (secrets, side) = (TAPS[self.index].secrets(), ["CLIENT", "SERVER"][self.index]);
        let labels = ["HANDSHAKE_TRAFFIC_SECRET", "TRAFFIC_SECRET_0"];
        let opened = self.keys.iter_mut().zip(labels).any(|(known, label)| {
            let logged = || {
                Some(Key::from_secret(
                    secrets.get(&format!("{side}_{label}"))?,
                    0,
                ))
            };
            let Some(mut key) = known.take().or_else(logged) else {
                return false;
            };
            let opens = key.open(record).is_some();
            key.sequence += u8::from(opens);
            *known = (key.sequence > 0).then_some(key);
            opens
        });
        assert!(opened, "a record is not the next under any key");
    }
}
