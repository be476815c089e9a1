//! The keys and certificates of a case. They protect nothing, and last for one run.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use bench_results::{Case, Models};
use rustls::RootCertStore;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer, ServerName};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls_optls::nike::{KeyKind, SecretKey, Set};
use rustls_pq::{Kem, KemSecretKey, Leaf, SignatureAlgorithm, SigningKey};
use serde::{Deserialize, Serialize};

use super::Outcome;
use super::authorities::{Authorities, Subject};
use super::models::{kem, nike, noise, signature};
use crate::recipe::Algorithm::{Modelled, Real};
use crate::recipe::{Optls, Protocol, Recipe, Signature};

const SERVER_NAME: &str = "server.test";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Credentials {
    pub(super) case: Case,
    models: Models,
    /// The root, or a cached intermediate.
    anchor: Vec<u8>,
    pub(super) server: Identity,
    pub(super) client: Option<Identity>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Identity {
    chain: Vec<Vec<u8>>,
    /// As PKCS#8. A modelled signature has just its public key.
    key: Vec<u8>,
}

type KeyPair = (Vec<u8>, Subject);

/// Makes credentials. An OPTLS server key can take seconds, so the cases of a set and a kind of key share one.
#[derive(Default)]
pub(super) struct Issuer {
    server_keys: HashMap<(Set, KeyKind), KeyPair>,
}

impl Issuer {
    pub fn issue(&mut self, case: &Case, models: Models) -> Outcome<Credentials> {
        let recipe = recipe_of(case, &models)?;
        let authorities = Authorities::generate(&recipe)?;
        let certify = |leaf: Leaf, (key, subject): KeyPair| -> Outcome<_> {
            let chain = authorities.issue(&leaf, subject)?;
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
            models,
            anchor: authorities.anchor()?,
            server,
            client,
        })
    }

    fn server_key(&mut self, protocol: Protocol) -> Outcome<KeyPair> {
        let Protocol::Optls(Optls {
            nike: Real(set),
            key_kind,
            ..
        }) = protocol
        else {
            return new_key(protocol);
        };
        Ok(match self.server_keys.entry((set, key_kind)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => place.insert(new_key(protocol)?).clone(),
        })
    }
}

fn new_key(protocol: Protocol) -> Outcome<KeyPair> {
    let subject = |public_key: &[u8], modelled_key| Subject {
        public_key: public_key.to_vec(),
        modelled_key,
    };
    Ok(match protocol {
        Protocol::Optls(optls) => {
            let key = SecretKey::generate(nike::select(optls.nike), optls.key_kind)?;
            let public_key = key.public_key()?.to_spki_der();
            (key.to_pkcs8_der().to_vec(), subject(&public_key, None))
        }
        Protocol::Tls(_, Real(algorithm), _) => {
            let key = SigningKey::generate(algorithm)?;
            (
                key.to_der().secret_der().to_vec(),
                subject(&key.public_key(), None),
            )
        }
        Protocol::Tls(_, Modelled(algorithm), _) => {
            let public_key = noise(algorithm.model.public_key);
            let key = signature::Key {
                algorithm,
                public_key,
            };
            let of_its_kind = SigningKey::generate(SignatureAlgorithm::Ed25519)?.public_key();
            let subject = subject(&of_its_kind, Some(key.info()?));
            (key.public_key, subject)
        }
        Protocol::Kemtls(_, kem) | Protocol::KemtlsPdk(_, kem) => {
            let key = KemSecretKey::generate(kem.real().unwrap_or(Kem::MlKem768))?;
            let modelled_key = match kem {
                Real(_) => None,
                Modelled(model) => Some(kem::Kem(model).key_info()?),
            };
            (
                key.to_der().secret_der().to_vec(),
                subject(&key.public_key().to_der(), modelled_key),
            )
        }
    })
}

fn recipe_of(case: &Case, models: &Models) -> Outcome<Recipe> {
    Ok(Recipe::of(case, models)?.ok_or("an outside case brings its own programs")?)
}

impl Credentials {
    pub(super) fn recipe(&self) -> Outcome<Recipe> {
        recipe_of(&self.case, &self.models)
    }

    pub(super) fn roots(&self) -> Outcome<RootCertStore> {
        let mut roots = RootCertStore::empty();
        roots.add(self.anchor.as_slice().into())?;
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

    /// The chain and the key, as TLS 1.3 signs with them.
    pub fn signing(&self, algorithm: Signature) -> Outcome<Arc<SingleCertAndKey>> {
        let key = match algorithm {
            Real(_) => SigningKey::from_der(&self.key())?.to_rustls(),
            Modelled(algorithm) => Arc::new(signature::Key {
                algorithm,
                public_key: self.key.clone(),
            }),
        };
        Ok(Arc::new(CertifiedKey::new(self.chain(), key).into()))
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
