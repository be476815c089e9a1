//! The client's states.

use std::sync::Arc;

use rustls::crypto::{ActiveKeyExchange, SharedSecret};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{HandshakeType, Side};

use super::{ExpectFinished, Next, Session, State, expect, key_exchange_failed};
use crate::identity::Identity;
use crate::key_schedule::{Epoch, KeySchedule};
use crate::record::Records;
use crate::wire::{
    ClientHello, KNOWN_CERTIFICATE, KeyShare, KnownCertificate, Message, ServerHello,
};
use crate::{ClientConfig, Error};

/// Sends ClientHello.
pub(crate) fn start(
    config: &ClientConfig,
    name: ServerName<'static>,
    records: &mut Records,
) -> Result<Box<dyn State>, Error> {
    let crypto = &config.crypto;
    let target = Target {
        config: config.clone(),
        name,
    };
    let exchange = (crypto.provider.kx_groups[0].start()).map_err(Error::Provider)?;
    let offer = target.offer()?;
    let random = crypto.random()?;

    let hello = ClientHello {
        random,
        session_id: &[],
        suites: crypto
            .suites()
            .map(|suite| suite.common.suite.into())
            .collect(),
        key_shares: vec![KeyShare {
            group: exchange.group().into(),
            bytes: exchange.pub_key(),
        }],
        schemes: config
            .certified_kems
            .iter()
            .map(|kem| kem.scheme().into())
            .collect(),
        compressions: Vec::from_iter(config.decompressor.map(|it| it.algorithm().into())),
        known_certificate: offer.as_ref().map(|offer| KnownCertificate {
            fingerprint: offer.server.fingerprint.as_ref(),
            ciphertext: &offer.ciphertext,
        }),
    };
    let chain_schemes = config.verifier.supported_verify_schemes().into_iter();
    let hello = hello.encode(target.host(), &Vec::from_iter(chain_schemes.map(u16::from)));
    records.outgoing.send_message(&hello)?;
    Ok(Box::new(ExpectServerHello {
        target,
        hello,
        random,
        exchange,
        offer,
    }))
}

struct ExpectServerHello {
    target: Target,
    hello: Message,
    random: [u8; 32],
    exchange: Box<dyn ActiveKeyExchange>,
    offer: Option<Offer>,
}

impl State for ExpectServerHello {
    fn handle(self: Box<Self>, message: &Message, records: &mut Records) -> Result<Next, Error> {
        let hello = ServerHello::parse(message)?;
        let crypto = &self.target.config.crypto;
        let suite = (crypto.suites())
            .find(|suite| u16::from(suite.common.suite) == hello.suite)
            .ok_or(Error::IllegalParameter("choice of cipher suite"))?;
        let group = self.exchange.group();
        if hello.key_share.group != u16::from(group) {
            return Err(Error::IllegalParameter("choice of key exchange"));
        }
        if !hello.session_id.is_empty() {
            return Err(Error::IllegalParameter("session ID"));
        }
        let ciphertext_bytes = (self.offer.as_ref()).map_or(0, |offer| offer.ciphertext.len());
        let accepted = match (hello.known_certificate, self.offer) {
            (None, _) => None,
            (Some(echo), Some(offer)) if echo == offer.server.fingerprint.as_ref() => Some(offer),
            (Some(_), Some(_)) => return Err(Error::IllegalParameter("certificate fingerprint")),
            (Some(_), None) => return Err(Error::UnsolicitedExtension(KNOWN_CERTIFICATE)),
        };

        let early = accepted.as_ref().map(|offer| &offer.secret);
        let mut session = Session {
            side: Side::Client,
            schedule: KeySchedule::new(suite, early, self.random, crypto.key_log.clone()),
            predistributed: accepted.is_some(),
            group,
            kex_bytes: self.exchange.pub_key().len() + hello.key_share.bytes.len(),
            ciphertext_bytes,
        };
        let secret =
            (self.exchange.complete(hello.key_share.bytes)).map_err(key_exchange_failed)?;
        session.schedule.add_message(self.hello.as_bytes());
        session.received(message);
        session.enter(Epoch::Handshake, &secret, records)?;
        expect(ExpectEncryptedExtensions {
            session,
            target: self.target,
            known_server: accepted.map(|offer| offer.server),
        })
    }
}

struct ExpectEncryptedExtensions {
    session: Session,
    target: Target,
    known_server: Option<Arc<Identity>>,
}

impl State for ExpectEncryptedExtensions {
    fn handle(self: Box<Self>, message: &Message, _: &mut Records) -> Result<Next, Error> {
        let mut session = self.session;
        let target = self.target;
        message.parse_encrypted_extensions()?;
        session.received(message);
        match self.known_server {
            None => expect(ExpectCertificate { session, target }),
            Some(server) => {
                session.derive_main_secret();
                expect(ExpectFinished { session, server })
            }
        }
    }
}

struct ExpectCertificate {
    session: Session,
    target: Target,
}

impl State for ExpectCertificate {
    fn handle(self: Box<Self>, message: &Message, records: &mut Records) -> Result<Next, Error> {
        let mut session = self.session;
        let config = &self.target.config;
        let chain = match (message.kind(), config.decompressor) {
            (HandshakeType::CompressedCertificate, Some(decompressor)) => {
                message.decompress(decompressor)?.parse_certificate()?
            }
            _ => message.parse_certificate()?,
        };
        self.target.verify(&chain)?;
        let server = Arc::new(Identity::new(chain, config.stand_in.clone())?);
        if !self.target.accepts_kem_of(&server) {
            return Err(Error::IllegalParameter("choice of certified KEM"));
        }
        session.received(message);

        let (ciphertext, secret) = server.key.encapsulate().map_err(Error::CertificateUnfit)?;
        session.ciphertext_bytes += ciphertext.len();
        session.send(&Message::kem_ciphertext(&ciphertext), records)?;
        session.enter(Epoch::Authenticated, &secret, records)?;
        session.derive_main_secret();
        session.send_finished(records)?;
        expect(ExpectFinished { session, server })
    }
}

/// The server that the client means to reach.
struct Target {
    config: ClientConfig,
    name: ServerName<'static>,
}

/// A secret encapsulated to a known server, for KEMTLS-PDK.
struct Offer {
    server: Arc<Identity>,
    ciphertext: Vec<u8>,
    secret: SharedSecret,
}

impl Target {
    /// The name for SNI, which holds neither addresses nor a final dot.
    fn host(&self) -> Option<&str> {
        match &self.name {
            ServerName::DnsName(name) => Some(name.as_ref().trim_end_matches('.')),
            _ => None,
        }
    }

    fn offer(&self) -> Result<Option<Offer>, Error> {
        let known = (self.config.known_server.clone()).filter(|server| self.accepts_kem_of(server));
        let Some(server) = known.filter(|server| self.verify(&server.chain).is_ok()) else {
            return Ok(None);
        };
        let (ciphertext, secret) = server.key.encapsulate().map_err(Error::CertificateUnfit)?;
        Ok(Some(Offer {
            server,
            ciphertext,
            secret,
        }))
    }

    fn accepts_kem_of(&self, server: &Identity) -> bool {
        self.config.certified_kems.contains(&server.key.kem())
    }

    /// `chain` must not be empty.
    fn verify(&self, chain: &[CertificateDer<'_>]) -> Result<(), Error> {
        let verifier = &self.config.verifier;
        let now = UnixTime::now();
        match verifier.verify_server_cert(&chain[0], &chain[1..], &self.name, &[], now) {
            Ok(_) => Ok(()),
            Err(rustls::Error::InvalidCertificate(cause)) => Err(Error::CertificateRefused(cause)),
            Err(other) => Err(Error::Provider(other)),
        }
    }
}
