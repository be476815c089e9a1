//! The file of known servers. Its content is a DER sequence of [`Entry`], the server used last first.

use std::io;
use std::path::Path;

use der::asn1::OctetString;
use der::{Decode, Encode, Sequence};
use optls_files::{Access, MAX_DOCUMENTS_LEN, Reader};
use rustls::pki_types::ServerName;

use super::Connector;
use super::known::MAX_KEYS;
use crate::nike::PublicPart;
use crate::stored::Format;
use crate::suite::{Exchange, Group};
use crate::{ConfigError, files};

const FORMAT: Format = Format {
    label: "OPTLS KNOWN SERVERS",
    version: 1,
};

#[derive(Sequence)]
struct Entry {
    name: String,
    /// The code point of a group in the server's set.
    group: u16,
    /// That set's part of each certified key.
    keys: Vec<OctetString>,
}

impl Connector {
    /// Writes the [known servers](crate::ConnectorBuilder::known_servers) to a file, whole or not at all.
    ///
    /// The file holds names and public keys, and no ticket or other secret.
    ///
    /// # Errors
    ///
    /// [`ConfigError::File`] if it cannot be written, or if `path` holds a file of another kind.
    pub fn save_known_servers(&self, path: impl AsRef<Path>) -> Result<(), ConfigError> {
        let save = || -> Result<_, files::Cause> {
            let mut entries = Vec::new();
            for (name, pool) in self.client.known_servers.all() {
                let group = Group {
                    exchange: Exchange::MlKem,
                    set: pool.recipe().set,
                };
                let keys = pool
                    .recipe()
                    .peers
                    .iter()
                    .map(|key| OctetString::new(key.as_bytes()));
                entries.push(Entry {
                    name: name.to_str().into(),
                    group: group.name().into(),
                    keys: keys.collect::<Result<_, _>>()?,
                });
            }
            replace(path.as_ref(), &FORMAT.encode(&[&entries.to_der()?]))
        };
        save().map_err(|cause| files::blame(path.as_ref(), cause))
    }

    /// Adds the servers that [`save_known_servers`](Self::save_known_servers) wrote, and returns how many.
    ///
    /// It blocks while it validates their keys. A file that does not exist holds no servers, and those of a set that
    /// this connector does not offer are left out. The file grants no trust: each handshake verifies its own chain.
    ///
    /// # Errors
    ///
    /// [`ConfigError::File`] if the file cannot be read, is damaged, or holds an invalid key. Nothing is added then.
    pub fn load_known_servers(&self, path: impl AsRef<Path>) -> Result<usize, ConfigError> {
        let client = &self.client;
        let path = path.as_ref();
        if matches!(path.try_exists(), Ok(false)) {
            return Ok(0);
        }
        let input = files::read(&mut Reader::default(), path)?;
        let servers = FORMAT.decode(&input, |content| {
            let entries = Vec::<Entry>::from_der(content).map_err(|_| ConfigError::Damaged)?;
            let offered = entries.into_iter().filter_map(|entry| {
                let set = Group::named(entry.group.into())?.set;
                client.offer.has(set).then_some((entry, set))
            });
            let mut servers = Vec::new();
            for (entry, set) in offered.take(client.known_servers.capacity()) {
                let name = ServerName::try_from(entry.name).map_err(|_| ConfigError::Damaged)?;
                let keys = entry.keys.iter().take(MAX_KEYS).map(|key| {
                    let key = PublicPart::new(set, key.as_bytes())?;
                    key.validate(&client.settings.options).map(|()| key)
                });
                let keys = keys.collect::<Result<Vec<_>, _>>();
                servers.push((name, keys.map_err(ConfigError::Computation)?));
            }
            Ok(servers)
        })?;
        let count = servers.len();
        for (name, keys) in servers.into_iter().rev() {
            client
                .known_servers
                .remember(&name, &keys, &client.settings);
        }
        Ok(count)
    }
}

/// Also replaces a damaged file of known servers, but never another file.
fn replace(path: &Path, contents: &str) -> Result<(), files::Cause> {
    let path = match path.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => path.to_owned(),
        existing => {
            let path = existing?;
            if !path.is_file() || !FORMAT.may_be_in(&optls_files::read(&path, MAX_DOCUMENTS_LEN)?) {
                return Err("it exists, and is no file of known servers".into());
            }
            path
        }
    };
    Ok(optls_files::write(&path, contents, Access::Secret)?)
}
