//! A replay that diverges. No setting can bring that about, so these tests change a handshake between its runs.

use rustls_pq::{Authority, Leaf, SignatureAlgorithm};

use super::Acceptor;
use super::handshake::Handshake;
use super::replay::Replay;
use crate::lab::{self, Side, Status};
use crate::nike::{SecretKey, Set};
use crate::{Connector, Error, Identity, KeyKind};

fn identity(ca: &Authority) -> Identity {
    let key = SecretKey::generate(Set::X25519, KeyKind::Hybrid).unwrap();
    let leaf = Leaf::server(["localhost"]).unwrap();
    let chain = ca.issue(&leaf, &key.public_key().unwrap().to_spki_der().into());
    Identity::new(chain.unwrap(), key).unwrap()
}

/// All that `side` sends until it waits or ends.
fn answer<C>(side: &mut Side<C>, input: &[u8]) -> (Vec<u8>, Status<C>) {
    let (mut flight, mut status) = side.step(input);
    while let Status::Computing = status {
        let more;
        (more, status) = side.step(&[]);
        flight.extend(more);
    }
    (flight, status)
}

/// The server's outcome up to its Finished, and the client's, if `change` is made before the last run.
fn run(change: fn(&mut Replay, &Authority)) -> (Result<(), Error>, Result<(), Error>) {
    let ca = Authority::generate(SignatureAlgorithm::Ed25519, "CA").unwrap();
    let connector = Connector::builder(ca.root_store().unwrap()).sets([Set::X25519]);
    let mut client = lab::client(&connector.build().unwrap(), "localhost".try_into().unwrap());
    let shared = Acceptor::builder(identity(&ca)).build().unwrap().server;
    let mut server = Side::new(async move |wire| {
        let handshake = Handshake::new(shared, None, wire);
        handshake
            .run(|answer| change(&mut answer.replay, &ca))
            .await
    });

    let (flight, status) = answer(&mut server, &answer(&mut client, &[]).0);
    let outcome = match status {
        Status::Done(outcome) => outcome.map(drop),
        _ => Ok(()),
    };
    match answer(&mut client, &flight).1 {
        Status::Done(client) => (outcome, client.map(drop)),
        _ => panic!("the client was left waiting"),
    }
}

#[test]
fn a_run_that_does_not_repeat_what_was_sent_ends_the_connection() {
    assert!(matches!(run(|_, _| {}), (Ok(()), Ok(()))));
    let changes: [fn(&mut Replay, &Authority); 3] = [
        |replay, _| replay.stage.random[0] ^= 1,
        |replay, _| replay.share[0] ^= 1,
        |replay, ca| replay.stage.choice.credential = identity(ca),
    ];
    for change in changes {
        let outcomes = run(change);
        assert!(
            matches!(outcomes, (Err(Error::Diverged), Err(Error::PeerFailed))),
            "{outcomes:?}"
        );
    }
}
