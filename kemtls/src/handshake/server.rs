//! The server's states.

use rustls::crypto::{SharedSecret, SupportedKxGroup};
use rustls::{Side, Tls13CipherSuite};

use super::{ExpectFinished, Next, Session, State, expect, key_exchange_failed};
use crate::key_schedule::{Epoch, KeySchedule};
use crate::record::Records;
use crate::wire::{ClientHello, KeyShare, Message, ServerHello};
use crate::{Error, ServerConfig};

pub(crate) fn start(config: &ServerConfig) -> Box<dyn State> {
    let config = config.clone();
    Box::new(ExpectClientHello { config })
}

struct ExpectClientHello {
    config: ServerConfig,
}

impl State for ExpectClientHello {
    fn handle(self: Box<Self>, message: &Message, records: &mut Records) -> Result<Next, Error> {
        let config = self.config;
        let hello = ClientHello::parse(message)?;
        let (suite, group, share) = negotiate(&config, &hello)?;
        let exchange = (group.start_and_complete(share)).map_err(key_exchange_failed)?;
        let offer = hello.known_certificate;
        let accepted = offer.filter(|o| o.fingerprint == config.identity.fingerprint.as_ref());
        let early = (accepted.map(|offer| decapsulate(&config, offer.ciphertext))).transpose()?;

        let key_log = config.crypto.key_log.clone();
        let mut session = Session {
            side: Side::Server,
            schedule: KeySchedule::new(suite, early.as_ref(), hello.random, key_log),
            predistributed: accepted.is_some(),
            group: exchange.group,
            kex_bytes: share.len() + exchange.pub_key.len(),
            ciphertext_bytes: offer.map_or(0, |offer| offer.ciphertext.len()),
        };
        let reply = ServerHello {
            random: config.crypto.random()?,
            session_id: hello.session_id,
            suite: suite.common.suite.into(),
            key_share: KeyShare {
                group: exchange.group.into(),
                bytes: &exchange.pub_key,
            },
            known_certificate: accepted.map(|offer| offer.fingerprint),
        };
        session.received(message);
        session.send(&reply.encode(), records)?;
        session.enter(Epoch::Handshake, &exchange.secret, records)?;
        session.send(&Message::encrypted_extensions(), records)?;

        if session.predistributed {
            session.derive_main_secret();
            session.send_finished(records)?;
            let server = config.identity;
            expect(ExpectFinished { session, server })
        } else {
            let certificate = match &config.compressed {
                Some((algorithm, message)) if hello.compressions.contains(algorithm) => message,
                _ => &config.identity.message,
            };
            session.send(certificate, records)?;
            expect(ExpectKemCiphertext { session, config })
        }
    }
}

struct ExpectKemCiphertext {
    session: Session,
    config: ServerConfig,
}

impl State for ExpectKemCiphertext {
    fn handle(self: Box<Self>, message: &Message, records: &mut Records) -> Result<Next, Error> {
        let mut session = self.session;
        let ciphertext = message.parse_kem_ciphertext()?;
        let secret = decapsulate(&self.config, ciphertext)?;
        session.ciphertext_bytes += ciphertext.len();
        session.received(message);
        session.enter(Epoch::Authenticated, &secret, records)?;
        session.derive_main_secret();
        let server = self.config.identity;
        expect(ExpectFinished { session, server })
    }
}

/// The cipher suite, the key exchange, and the client's share for it.
type Choice<'a> = (
    &'static Tls13CipherSuite,
    &'static dyn SupportedKxGroup,
    &'a [u8],
);

fn negotiate<'a>(config: &ServerConfig, hello: &ClientHello<'a>) -> Result<Choice<'a>, Error> {
    if !hello
        .schemes
        .contains(&config.identity.key.kem().scheme().into())
    {
        return Err(Error::NothingInCommon("KEM for authentication"));
    }
    let suite = (config.crypto.suites())
        .find(|suite| hello.suites.contains(&suite.common.suite.into()))
        .ok_or(Error::NothingInCommon("cipher suite"))?;
    (config.crypto.provider.kx_groups.iter())
        .find_map(|&group| {
            let code_point = u16::from(group.name());
            let share = hello.key_shares.iter().find(|s| s.group == code_point)?;
            Some((suite, group, share.bytes))
        })
        .ok_or(Error::NothingInCommon("key exchange"))
}

/// Only a wrong length fails here. Any other forgery gives a secret that the client does not have.
fn decapsulate(config: &ServerConfig, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
    (config.key.decapsulate(ciphertext)).map_err(|_| Error::IllegalParameter("ciphertext length"))
}

#[cfg(test)]
mod tests {
    use rustls_pq::{Authority, Kem, KemSecretKey, KeyExchange, Leaf, provider};

    use crate::{ClientConfig, Connection, Error, ServerConfig};

    /// The public API refuses a key that does not fit the certificate, so the key is swapped here.
    /// The impostor then differs from the real server in nothing else, not even the transcript.
    #[test]
    fn a_server_without_the_certified_key_can_neither_read_the_request_nor_finish() {
        let ca = Authority::generate(Default::default(), "Test CA").unwrap();
        let [key, other_key] = [(); 2].map(|()| KemSecretKey::generate(Kem::MlKem512).unwrap());
        let leaf = Leaf::server(["localhost"]).unwrap();
        let chain = ca.issue(&leaf, &key.public_key().to_der()).unwrap();
        let real = ServerConfig::new(provider(KeyExchange::ALL), chain.clone(), key).unwrap();
        let impostor = ServerConfig {
            key: crate::key::Key::Real(other_key).into(),
            ..real.clone()
        };
        let plain =
            ClientConfig::new(provider(KeyExchange::ALL), ca.root_store().unwrap()).unwrap();
        let predistributed = plain.clone().with_known_server(chain).unwrap();

        for client in [plain, predistributed] {
            assert_eq!(request(&client, &real), (Ok(Some(7)), true));
            assert_eq!(
                request(&client, &impostor),
                (Err(Error::BadRecordMac), false)
            );
        }
    }

    /// What the server reads of a request, and whether the client accepts the server.
    fn request(
        client: &ClientConfig,
        server: &ServerConfig,
    ) -> (Result<Option<usize>, Error>, bool) {
        let mut client = Connection::client(client, "localhost".try_into().unwrap()).unwrap();
        let mut server = Connection::server(server);
        server.receive(&client.take_output()).unwrap();
        let _ = client.receive(&server.take_output());
        let _ = client.write(b"request");
        let _ = server.receive(&client.take_output());
        let _ = client.receive(&server.take_output());
        (server.read(&mut [0; 16]), client.summary().is_some())
    }
}
