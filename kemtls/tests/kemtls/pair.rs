//! A client and a server in memory, with the test between them.

use std::sync::Arc;

use kemtls::{ClientConfig, Connection, Error, ServerConfig};
use rustls::pki_types::CertificateDer;
use rustls_pq::{Authority, Kem, KemSecretKey, Leaf, SignatureAlgorithm, provider};

use crate::wiretap::{Wiretap, records};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    Plain,
    Predistributed,
}

impl Mode {
    pub const BOTH: [Self; 2] = [Self::Plain, Self::Predistributed];

    /// The types of the handshake's messages in order, each of which has a record of its own.
    pub fn messages(self) -> &'static [u8] {
        match self {
            Self::Plain => &[1, 2, 8, 11, 30, 20, 20],
            Self::Predistributed => &[1, 2, 8, 20, 20],
        }
    }
}

/// An authority, and a server for `localhost` that it has certified.
pub struct Setup {
    pub ca: Authority,
    pub key: KemSecretKey,
    pub chain: Vec<CertificateDer<'static>>,
}

impl Setup {
    pub fn new(kem: Kem, signature: SignatureAlgorithm) -> Self {
        let ca = Authority::generate(signature, "Test CA").unwrap();
        let key = KemSecretKey::generate(kem).unwrap();
        let leaf = Leaf::server(["localhost"]).unwrap();
        let chain = ca.issue(&leaf, &key.public_key().to_der()).unwrap();
        Self { ca, key, chain }
    }

    pub fn small() -> Self {
        Self::new(Kem::MlKem512, SignatureAlgorithm::Ed25519)
    }

    pub fn client(&self, mode: Mode) -> ClientConfig {
        let roots = self.ca.root_store().unwrap();
        let config = ClientConfig::new(provider(&[self.key.kem().into()]), roots).unwrap();
        match mode {
            Mode::Plain => config,
            Mode::Predistributed => config.with_known_server(self.chain.clone()).unwrap(),
        }
    }

    pub fn server(&self) -> ServerConfig {
        let provider = provider(&[self.key.kem().into()]);
        ServerConfig::new(provider, self.chain.clone(), self.key.clone()).unwrap()
    }

    pub fn pair(&self, mode: Mode) -> Pair {
        Pair::new(self.client(mode), self.server())
    }
}

pub struct Pair {
    pub client: Connection,
    pub server: Connection,
    pub tap: Arc<Wiretap>,
}

impl Pair {
    pub fn new(client: ClientConfig, server: ServerConfig) -> Self {
        let tap = Arc::new(Wiretap::default());
        let name = "localhost".try_into().unwrap();
        Self {
            client: Connection::client(&client.with_key_log(tap.clone()), name).unwrap(),
            server: Connection::server(&server.with_key_log(tap.clone())),
            tap,
        }
    }

    /// Passes records until both sides are silent.
    pub fn run(&mut self) {
        self.run_editing(usize::MAX, |_, record| record);
    }

    /// The same, but the record at `position` is replaced with what `edit` returns.
    pub fn run_editing(
        &mut self,
        position: usize,
        edit: impl FnOnce(&Wiretap, Vec<u8>) -> Vec<u8>,
    ) {
        let mut from = &mut self.client;
        let mut to = &mut self.server;
        let mut edit = Some(edit);
        let mut passed = 0;
        let mut silent_turns = 0;
        while silent_turns < 2 {
            silent_turns += 1;
            for mut record in records(&from.take_output()) {
                if let Some(edit) = edit.take_if(|_| passed == position) {
                    record = edit(&self.tap, record);
                }
                // A connection keeps its error, for `errors`.
                let _ = to.receive(&record);
                (passed, silent_turns) = (passed + 1, 0);
            }
            (from, to) = (to, from);
        }
    }

    /// The client's error, and the server's.
    pub fn errors(&mut self) -> [Option<Error>; 2] {
        [
            self.client.receive(&[]).err(),
            self.server.receive(&[]).err(),
        ]
    }

    pub fn is_established(&self) -> bool {
        self.client.summary().is_some() && self.server.summary().is_some()
    }
}

/// All data that has arrived.
pub fn drain(connection: &mut Connection) -> Vec<u8> {
    let mut data = Vec::new();
    let mut buffer = [0; 4096];
    while let Ok(Some(len @ 1..)) = connection.read(&mut buffer) {
        data.extend(&buffer[..len]);
    }
    data
}
