//! The handshake, as states named for the message that they await, and the steps that they share.

pub(crate) mod client;

pub(crate) mod server;

use std::sync::Arc;

use aws_lc_rs::constant_time::verify_slices_are_equal;
use rustls::crypto::SharedSecret;
use rustls::pki_types::CertificateDer;
use rustls::{CipherSuite, NamedGroup, Side};
use rustls_pq::Kem;

use crate::Error;
use crate::identity::Identity;
use crate::key_schedule::{Epoch, KeySchedule};
use crate::record::Records;
use crate::wire::Message;

/// What a completed handshake negotiated, and what it cost. Both sides report the same.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Whether it was KEMTLS-PDK, in which no certificate travels.
    pub predistributed: bool,
    /// The cipher suite.
    pub cipher_suite: CipherSuite,
    /// The ephemeral key exchange.
    pub group: NamedGroup,
    /// The algorithm of the server's certified key.
    pub kem: Kem,
    /// The server's certificate, and then its intermediates.
    pub server_chain: Vec<CertificateDer<'static>>,
    /// The bytes of the two key shares.
    pub kex_bytes: usize,
    /// The bytes of the ciphertexts to the server's key, and of the public keys and signatures in
    /// the certificates that were sent.
    pub auth_bytes: usize,
    /// The bytes of the client's records that carried handshake messages.
    pub client_sent_bytes: usize,
    /// The bytes of the server's records that carried handshake messages.
    pub server_sent_bytes: usize,
}

pub(crate) trait State: Send {
    fn handle(self: Box<Self>, message: &Message, records: &mut Records) -> Result<Next, Error>;
}

pub(crate) enum Next {
    Expect(Box<dyn State>),
    Done(Summary),
}

fn expect(state: impl State + 'static) -> Result<Next, Error> {
    Ok(Next::Expect(Box::new(state)))
}

/// What either side carries from the hellos to the end of the handshake.
struct Session {
    side: Side,
    schedule: KeySchedule,
    predistributed: bool,
    group: NamedGroup,
    kex_bytes: usize,
    /// Includes the ciphertext of a declined KEMTLS-PDK offer.
    ciphertext_bytes: usize,
}

impl Session {
    fn send(&mut self, message: &Message, records: &mut Records) -> Result<(), Error> {
        self.schedule.add_message(message.as_bytes());
        records.outgoing.send_message(message)
    }

    fn received(&mut self, message: &Message) {
        self.schedule.add_message(message.as_bytes());
    }

    /// Mixes in the secret of a KEM, and changes the keys of both directions.
    fn enter(
        &mut self,
        epoch: Epoch,
        secret: &SharedSecret,
        records: &mut Records,
    ) -> Result<(), Error> {
        self.schedule.advance(Some(secret));
        let ours = self.schedule.traffic_secret(epoch, self.side);
        let theirs = self.schedule.traffic_secret(epoch, self.peer());
        records.outgoing.set_secret(ours);
        records.incoming.set_secret(theirs)
    }

    fn derive_main_secret(&mut self) {
        self.schedule.advance(None);
    }

    /// Sends our Finished, after which we may send data.
    fn send_finished(&mut self, records: &mut Records) -> Result<(), Error> {
        let mac = self.schedule.finished(self.side);
        self.send(&Message::finished(mac.as_ref()), records)?;
        let secret = self.schedule.traffic_secret(Epoch::Application, self.side);
        records.outgoing.set_secret(secret);
        records.outgoing.carries_data = true;
        Ok(())
    }

    fn peer(&self) -> Side {
        match self.side {
            Side::Client => Side::Server,
            Side::Server => Side::Client,
        }
    }
}

/// The last state of both sides. The client finishes first in KEMTLS, the server in KEMTLS-PDK.
struct ExpectFinished {
    session: Session,
    server: Arc<Identity>,
}

impl State for ExpectFinished {
    fn handle(self: Box<Self>, message: &Message, records: &mut Records) -> Result<Next, Error> {
        let Self {
            mut session,
            server,
        } = *self;
        let peer = session.peer();
        verify_slices_are_equal(
            message.parse_finished()?,
            session.schedule.finished(peer).as_ref(),
        )
        .map_err(|_| Error::BadFinished)?;
        session.received(message);
        (records.incoming).set_secret(session.schedule.traffic_secret(Epoch::Application, peer))?;
        if !records.outgoing.carries_data {
            session.send_finished(records)?;
        }

        let sent = records.outgoing.handshake_bytes;
        let received = records.incoming.handshake_bytes;
        let (client_sent_bytes, server_sent_bytes) = match session.side {
            Side::Client => (sent, received),
            Side::Server => (received, sent),
        };
        let chain_bytes = if session.predistributed {
            0
        } else {
            server.auth_bytes
        };
        Ok(Next::Done(Summary {
            predistributed: session.predistributed,
            cipher_suite: session.schedule.suite().common.suite,
            group: session.group,
            kem: server.key.kem(),
            server_chain: server.chain.clone(),
            kex_bytes: session.kex_bytes,
            auth_bytes: session.ciphertext_bytes + chain_bytes,
            client_sent_bytes,
            server_sent_bytes,
        }))
    }
}

fn key_exchange_failed(error: rustls::Error) -> Error {
    match error {
        rustls::Error::PeerMisbehaved(_) => Error::IllegalParameter("key share"),
        other => Error::Provider(other),
    }
}
