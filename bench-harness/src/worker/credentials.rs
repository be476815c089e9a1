//! The keys and certificates of a case. They protect nothing, and last for one run.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use bench_results::Case;
use rustls::RootCertStore;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer, ServerName};
use rustls_optls::nike::{KeyKind, SecretKey, Set};
use rustls_pq::{Authority, KemSecretKey, Leaf, SigningKey, Validity};
use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::recipe::{Protocol, Recipe};

const SERVER_NAME: &str = "server.test";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Credentials {
    pub(super) case: Case,
    root: Vec<u8>,
    pub(super) server: Identity,
    pub(super) client: Option<Identity>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Identity {
    chain: Vec<Vec<u8>>,
    key: Vec<u8>,
}

/// A secret key as PKCS#8, and its SubjectPublicKeyInfo.
type KeyPair = (Vec<u8>, Vec<u8>);

/// Makes credentials. An OPTLS server key can take seconds, so the cases of a set and a kind of key share one.
#[derive(Default)]
pub(crate) struct Issuer {
    server_keys: HashMap<(Set, KeyKind), KeyPair>,
}

impl Issuer {
    pub fn issue(&mut self, case: &Case) -> Outcome<Credentials> {
        let recipe = recipe_of(case)?;
        let mut authority = Authority::generate(recipe.authority, "Root")?;
        let root = authority.certificate().to_vec();
        for depth in 1..recipe.chain_len {
            let key = SigningKey::generate(recipe.authority)?;
            let name = format!("Intermediate {depth}");
            authority = authority.intermediate(key, &name, Validity::days(365)?)?;
        }
        let certify = |leaf: Leaf, (key, public_key): KeyPair| -> Outcome<_> {
            let chain = authority.issue(&leaf, &public_key.into())?;
            let chain = chain.iter().map(|it| it.to_vec()).collect();
            Ok(Identity { chain, key })
        };
        let server = certify(
            Leaf::server([SERVER_NAME])?,
            self.server_key(recipe.protocol)?,
        )?;
        let client = match recipe.protocol.is_mutual() {
            true => Some(certify(
                Leaf::client("client.test")?,
                new_key(recipe.protocol)?,
            )?),
            false => None,
        };
        Ok(Credentials {
            case: case.clone(),
            root,
            server,
            client,
        })
    }

    fn server_key(&mut self, protocol: Protocol) -> Outcome<KeyPair> {
        let Protocol::Optls(optls) = protocol else {
            return new_key(protocol);
        };
        Ok(match self.server_keys.entry((optls.set, optls.key_kind)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(new_key(protocol)?).clone(),
        })
    }
}

fn new_key(protocol: Protocol) -> Outcome<KeyPair> {
    Ok(match protocol {
        Protocol::Optls(optls) => {
            let key = SecretKey::generate(optls.set, optls.key_kind)?;
            (key.to_pkcs8_der().to_vec(), key.public_key()?.to_spki_der())
        }
        Protocol::Tls(_, algorithm, _) => {
            let key = SigningKey::generate(algorithm)?;
            (
                key.to_der().secret_der().to_vec(),
                key.public_key().to_vec(),
            )
        }
        Protocol::Kemtls(_, kem) | Protocol::KemtlsPdk(_, kem) => {
            let key = KemSecretKey::generate(kem)?;
            (
                key.to_der().secret_der().to_vec(),
                key.public_key().to_der().to_vec(),
            )
        }
    })
}

fn recipe_of(case: &Case) -> Outcome<Recipe> {
    Ok(Recipe::of(case)?.ok_or("an outside case brings its own programs")?)
}

impl Credentials {
    pub(super) fn recipe(&self) -> Outcome<Recipe> {
        recipe_of(&self.case)
    }

    pub(super) fn roots(&self) -> Outcome<RootCertStore> {
        let mut roots = RootCertStore::empty();
        roots.add(self.root.as_slice().into())?;
        Ok(roots)
    }
}

impl Identity {
    pub fn chain(&self) -> Vec<CertificateDer<'static>> {
        self.chain
            .iter()
            .cloned()
            .map(CertificateDer::from)
            .collect()
    }

    pub fn key_bytes(&self) -> &[u8] {
        &self.key
    }

    pub fn key(&self) -> PrivateKeyDer<'static> {
        PrivatePkcs8KeyDer::from(self.key.clone()).into()
    }
}

pub(super) fn server_name() -> ServerName<'static> {
    SERVER_NAME.try_into().expect("the constant is a DNS name")
}
