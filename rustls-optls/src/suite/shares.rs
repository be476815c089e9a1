//! Key shares, and the two secrets that come of them.
//!
//! A share is ML-KEM's part, if the group has one, and then a key for each of the group's parts, with nothing between
//! them. A secret is the secrets of its parts in the same order. ES, between the two shares, feeds TLS's key schedule.
//! SS, between one side's certified key and the other's share, keys the MAC.
//!
//! A missing key is an error, so a secret never has fewer parts than it should.

use std::sync::Arc;

use rustls::crypto::aws_lc_rs::kx_group::MLKEM768;
use rustls::crypto::{ActiveKeyExchange, CompletedKeyExchange};

use super::definition::Group;
use crate::error::{Error, ShareDefect};
use crate::nike::{
    EphemeralKey, KeyError, Options, PublicKey, PublicPart, Secret, SecretKey, Set, join,
};

/// ML-KEM-768's encapsulation key and ciphertext (FIPS 203, table 3).
const KEM_KEY_LEN: usize = 1184;
const KEM_CIPHERTEXT_LEN: usize = 1088;

/// The peer's share, of the right length. Its keys have yet to be validated.
#[derive(Clone)]
pub(crate) struct PeerShare {
    group: Group,
    kem: Option<Vec<u8>>,
    keys: Vec<PublicPart>,
}

/// Our share with its secret keys, which are wiped when it is dropped.
pub(crate) struct OwnShare {
    group: Group,
    kem: Option<Kem>,
    keys: Vec<Arc<EphemeralKey>>,
}

enum Kem {
    Key(Box<dyn ActiveKeyExchange>),
    Ciphertext(CompletedKeyExchange),
}

impl PeerShare {
    pub fn of_client(group: Group, bytes: &[u8]) -> Result<Self, Error> {
        Self::parse(group, bytes, KEM_KEY_LEN, &group.parts())
    }

    /// A server leaves out a key that would only authenticate, unless it asks for the client's certificate.
    pub fn of_server(group: Group, bytes: &[u8]) -> Result<Self, Error> {
        Self::parse(group, bytes, KEM_CIPHERTEXT_LEN, &group.secrecy_parts())
            .or_else(|_| Self::parse(group, bytes, KEM_CIPHERTEXT_LEN, &group.parts()))
    }

    fn parse(group: Group, mut rest: &[u8], kem_len: usize, parts: &[Set]) -> Result<Self, Error> {
        let wrong_length = || Error::MalformedShare(ShareDefect::Length);
        let mut take = |len| rest.split_off(..len).ok_or_else(wrong_length);
        let kem = group.has_kem().then(|| take(kem_len)).transpose()?;
        let mut keys = Vec::new();
        for &set in parts {
            keys.push(PublicPart::new(set, take(set.public_key_len())?).map_err(in_share)?);
        }
        if !rest.is_empty() {
            return Err(wrong_length());
        }
        let kem = kem.map(<[u8]>::to_vec);
        Ok(Self { group, kem, keys })
    }

    pub fn validate(&self, options: &Options) -> Result<(), Error> {
        let validate = |key: &PublicPart| key.validate(options).map_err(in_share);
        self.keys.iter().try_for_each(validate)
    }

    /// Refuses a server's share whose keys do not go with whether it has `requested` a certificate.
    pub fn check_against_request(&self, requested: bool) -> Result<(), Error> {
        let has_key = self.key(self.group.set).is_ok();
        match (self.group.has_server_key(requested), has_key) {
            (true, false) => Err(Error::MalformedShare(ShareDefect::MissingKey)),
            (false, true) => Err(Error::MalformedShare(ShareDefect::SurplusKey)),
            _ => Ok(()),
        }
    }

    /// SS for our own MAC.
    pub fn secret_with(&self, own: &SecretKey, options: &Options) -> Result<Secret, Error> {
        let mut secrets = Vec::new();
        for part in own.parts() {
            let peer = self.key(part.set())?;
            secrets.push(own.derive(part, peer, options).map_err(in_share)?);
        }
        Ok(join(&secrets))
    }

    fn key(&self, set: Set) -> Result<&PublicPart, Error> {
        let key = self.keys.iter().find(|key| key.set() == set);
        key.ok_or(Error::SuiteMismatch)
    }
}

impl OwnShare {
    /// A client's share, with `key` as that of the group's set.
    pub fn offer(group: Group, key: Arc<EphemeralKey>, options: &Options) -> Result<Self, Error> {
        let kem = group.has_kem().then(|| MLKEM768.start()).transpose()?;
        Self::new(group, kem.map(Kem::Key), Some(key), options)
    }

    /// A server's share, with `key` if [it has one](Group::has_server_key) of the group's set.
    pub fn answer(
        client: &PeerShare,
        key: Option<Arc<EphemeralKey>>,
        options: &Options,
    ) -> Result<Self, Error> {
        let encapsulate = |key| MLKEM768.start_and_complete(key).map_err(kem_error);
        let kem = client.kem.as_deref().map(encapsulate).transpose()?;
        Self::new(client.group, kem.map(Kem::Ciphertext), key, options)
    }

    fn new(
        group: Group,
        kem: Option<Kem>,
        key: Option<Arc<EphemeralKey>>,
        options: &Options,
    ) -> Result<Self, Error> {
        let mut keys = Vec::new();
        for set in group.parts().into_iter().filter(|&set| set != group.set) {
            keys.push(
                EphemeralKey::generate(set, options)
                    .map_err(Error::Computation)?
                    .into(),
            );
        }
        keys.extend(key);
        Ok(Self { group, kem, keys })
    }

    pub fn group(&self) -> Group {
        self.group
    }

    pub fn key(&self, set: Set) -> Result<&Arc<EphemeralKey>, Error> {
        let key = self.keys.iter().find(|key| key.set() == set);
        key.ok_or(Error::SuiteMismatch)
    }

    /// What is sent. Ask for it before [`exchange`](Self::exchange), which uses up ML-KEM's part.
    pub fn to_bytes(&self) -> Vec<u8> {
        let kem = self.kem.as_ref().map(|kem| match kem {
            Kem::Key(key) => key.pub_key(),
            Kem::Ciphertext(encapsulated) => &encapsulated.pub_key,
        });
        let keys = self.keys.iter().map(|key| key.public_key());
        Vec::from_iter(kem.into_iter().chain(keys)).concat()
    }

    /// ES.
    pub fn exchange(&mut self, peer: &PeerShare, options: &Options) -> Result<Secret, Error> {
        let kem = match (self.kem.take(), &peer.kem) {
            (Some(Kem::Key(key)), Some(ciphertext)) => {
                Some(key.complete(ciphertext).map_err(kem_error)?)
            }
            (Some(Kem::Ciphertext(encapsulated)), Some(_)) => Some(encapsulated.secret),
            (None, None) => None,
            _ => return Err(Error::SuiteMismatch),
        };
        let mut secrets = Vec::from_iter(kem.map(|secret| secret.secret_bytes().to_vec().into()));
        for set in self.group.secrecy_parts() {
            secrets.push(
                self.key(set)?
                    .derive(peer.key(set)?, options)
                    .map_err(in_share)?,
            );
        }
        Ok(join(&secrets))
    }

    /// Whether the slow part of SS with `peer` was computed ahead of time.
    pub fn is_prepared_for(&self, peer: &PublicKey) -> bool {
        let is_prepared = |part| {
            self.keys
                .iter()
                .any(|key| key.prepared_secret(part).is_some())
        };
        peer.parts().iter().any(is_prepared)
    }

    /// SS for the peer's MAC. This is the last use of our ephemeral keys.
    pub fn secret_with(self, peer: &PublicKey, options: &Options) -> Result<Secret, Error> {
        let mut secrets = Vec::new();
        for part in peer.parts() {
            secrets.push(
                self.key(part.set())?
                    .derive(part, options)
                    .map_err(in_certificate)?,
            );
        }
        Ok(join(&secrets))
    }
}

pub(crate) fn kem_error(error: rustls::Error) -> Error {
    match error {
        rustls::Error::PeerMisbehaved(_) => Error::MalformedShare(ShareDefect::MlKem),
        other => other.into(),
    }
}

fn in_share(error: KeyError) -> Error {
    match error {
        KeyError::InvalidPublicKey(defect) => Error::InvalidShare(defect),
        own => Error::Computation(own),
    }
}

fn in_certificate(error: KeyError) -> Error {
    match error {
        KeyError::InvalidPublicKey(_) => Error::InvalidCertifiedKey(error),
        own => Error::Computation(own),
    }
}
