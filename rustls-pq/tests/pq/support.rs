//! Stock rustls peers with this crate's provider, joined in memory.

use std::sync::Arc;

use rustls::pki_types::{CertificateDer, CertificateRevocationListDer};
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::ClientCertVerifier;
use rustls::version::TLS13;
use rustls::{
    ClientConfig, ClientConnection, ConfigBuilder, Connection, ServerConfig, ServerConnection,
    WantsVerifier,
};
use rustls_pq::{Authority, KeyExchange, Leaf, SignatureAlgorithm, SigningKey, Validity, provider};

pub type Chain = Vec<CertificateDer<'static>>;

pub fn ca(name: &str) -> Authority {
    Authority::generate(SignatureAlgorithm::Ed25519, name).unwrap()
}

pub fn small_key() -> SigningKey {
    SigningKey::generate(SignatureAlgorithm::Ed25519).unwrap()
}

pub fn day() -> Validity {
    Validity::days(1).unwrap()
}

pub fn localhost() -> Leaf {
    Leaf::server(["localhost"]).unwrap()
}

pub fn certified(
    ca: &Authority,
    leaf: &Leaf,
    algorithm: SignatureAlgorithm,
) -> (Chain, SigningKey) {
    let key = SigningKey::generate(algorithm).unwrap();
    (ca.issue(leaf, &key.public_key()).unwrap(), key)
}

pub fn client(exchange: KeyExchange) -> ConfigBuilder<ClientConfig, WantsVerifier> {
    let builder = ClientConfig::builder_with_provider(provider(&[exchange]).into());
    builder.with_protocol_versions(&[&TLS13]).unwrap()
}

pub fn server(exchange: KeyExchange) -> ConfigBuilder<ServerConfig, WantsVerifier> {
    let builder = ServerConfig::builder_with_provider(provider(&[exchange]).into());
    builder.with_protocol_versions(&[&TLS13]).unwrap()
}

pub fn client_verifier(
    ca: &Authority,
    list: Option<CertificateRevocationListDer<'static>>,
) -> Arc<dyn ClientCertVerifier> {
    let roots = ca.root_store().unwrap();
    let provider = provider(KeyExchange::ALL);
    let builder = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.into());
    builder.with_crls(list).build().unwrap()
}

/// The client after a handshake. `edit` sees each flight, by its number.
pub fn handshake(
    client: ClientConfig,
    server: ServerConfig,
    mut edit: impl FnMut(usize, &mut Vec<u8>),
) -> Result<Connection, rustls::Error> {
    let mut peers: [Connection; 2] = [
        ClientConnection::new(client.into(), "localhost".try_into().unwrap())?.into(),
        ServerConnection::new(server.into())?.into(),
    ];
    for number in 0..3 {
        let mut flight = Vec::new();
        while peers[number % 2].write_tls(&mut flight).unwrap() > 0 {}
        edit(number, &mut flight);
        let receiver = &mut peers[1 - number % 2];
        let mut rest = &flight[..];
        while !rest.is_empty() {
            receiver.read_tls(&mut rest).unwrap();
            receiver.process_new_packets()?;
        }
    }
    assert!(peers.iter().all(|peer| !peer.is_handshaking()));
    let [client, _] = peers;
    Ok(client)
}
