//! Ticket keys that several servers share through a file.
//!
//! The file's content is the time of the last rotation in Unix seconds (8 bytes, big-endian), then
//! three secrets from the newest to the oldest.

mod key;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Once, PoisonError, RwLock};
use std::time::{Duration, SystemTime};

use aws_lc_rs::aead::NONCE_LEN;
use aws_lc_rs::rand;
use optls_files::{Input, Reader};
use rustls::pki_types::UnixTime;
use rustls::server::ProducesTickets;
use zeroize::Zeroizing;

use key::{Key, SECRET_LEN};

use crate::stored::Format;
use crate::{ConfigError, files};

const FORMAT: Format = Format {
    label: "OPTLS TICKET KEYS",
    version: 1,
};
/// What clients are told. With a rotation at this interval, no ticket outlives its key.
const TICKET_LIFETIME: Duration = Duration::from_hours(12);
/// Beyond this age rotation has stopped, and a leak of the keys would expose ever more connections.
const STALE_AFTER: Duration = Duration::from_hours(7 * 24);

/// Keys that let several servers resume each other's clients, also after a restart.
///
/// After a handshake, a server gives the client an encrypted *ticket*. A client that presents it later skips the slow
/// derivations. By default the key that encrypts tickets never leaves the process. These keys live in a file
/// that servers can share.
///
/// There are three keys. The current one encrypts tickets, and the next and the previous one only decrypt them. So
/// servers that are one [rotation](Self::rotated) apart accept all of each other's tickets, and need not reload at the
/// same time. A ticket that no key decrypts leads to a full handshake.
///
/// Keys that were not rotated for a week neither encrypt nor decrypt, and give a warning.
///
/// Keep the file as secret as the server's key. With it, anybody can pose as a client, and as the server to clients
/// that resume.
///
/// ```no_run
/// use std::sync::Arc;
/// use rustls_optls::{Acceptor, Identity, TicketKeys};
///
/// let keys = Arc::new(TicketKeys::from_file("tickets.pem")?);
/// let identity = Identity::from_files("cert.pem", "key.pem")?;
/// let acceptor = Acceptor::builder(identity).ticketer(keys.clone()).build()?;
/// // After `optls ticket-keys rotate tickets.pem`:
/// keys.replace(TicketKeys::from_file("tickets.pem")?);
/// # Ok::<(), rustls_optls::ConfigError>(())
/// ```
pub struct TicketKeys(RwLock<Arc<Generation>>);

impl TicketKeys {
    /// Makes new keys.
    ///
    /// # Errors
    ///
    /// [`ConfigError::Tls`] if the system gives no randomness.
    pub fn generate() -> Result<Self, ConfigError> {
        let secrets = [random_secret()?, random_secret()?, random_secret()?];
        Self::new(UnixTime::now(), secrets.each_ref().map(|secret| &**secret))
    }

    /// Reads what `optls ticket-keys` or [`to_pem`](Self::to_pem) wrote.
    ///
    /// # Errors
    ///
    /// [`ConfigError::File`] if the file cannot be read, or for the causes that [`from_pem`](Self::from_pem) lists.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        Self::from_input(&files::read(&mut Reader::default(), path.as_ref())?)
    }

    /// Reads the contents of a file of ticket keys.
    ///
    /// # Errors
    ///
    /// [`ConfigError::File`], with the path `<ticket keys>`. Its cause is:
    ///
    /// - [`ConfigError::Damaged`] if the contents were changed after they were written.
    /// - [`ConfigError::FormatVersion`] if their format is unknown to this release.
    /// - A [`FormatError`](csidh_nike::FormatError) if they are cut short, or are something else.
    pub fn from_pem(pem: impl AsRef<[u8]>) -> Result<Self, ConfigError> {
        Self::from_input(&Input::new("<ticket keys>", pem.as_ref()))
    }

    /// [`from_file`](Self::from_file) for the `optls` command, which also reads standard input.
    ///
    /// # Errors
    ///
    /// Those of [`from_pem`](Self::from_pem), with the path of `input`.
    #[doc(hidden)]
    pub fn from_input(input: &Input) -> Result<Self, ConfigError> {
        let keys = FORMAT.decode(input, Self::decode)?;
        files::warn_if_exposed(input);
        keys.generation().check_fresh();
        Ok(keys)
    }

    /// The contents of a file of these keys.
    pub fn to_pem(&self) -> Zeroizing<String> {
        let generation = self.generation();
        let time = generation.rotated_at.as_secs().to_be_bytes();
        let [next, current, previous] = generation.keys().map(|key| &key.secret[..]);
        FORMAT.encode(&[&time, next, current, previous]).into()
    }

    /// The keys after one rotation: the next key becomes the current one, a new one follows it, and
    /// the previous one is gone. Rotate in one place, and hand the result to all servers.
    ///
    /// Of keys that were not rotated for a week, none is kept.
    ///
    /// # Errors
    ///
    /// [`ConfigError::Tls`] if the system gives no randomness.
    pub fn rotated(&self) -> Result<Self, ConfigError> {
        let generation = self.generation();
        if generation.is_stale() {
            return Self::generate();
        }
        let Generation { next, current, .. } = &*generation;
        Self::new(
            UnixTime::now(),
            [&*random_secret()?, &next.secret, &current.secret],
        )
    }

    /// Puts the keys of `other` in the place of these, for all acceptors that use them.
    ///
    /// Older or stale keys do not replace fresh ones, since they may be keys that have leaked. They give a warning.
    pub fn replace(&self, other: Self) {
        let new = other.generation();
        let mut current = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if !current.is_stale() && (new.is_stale() || new.rotated_at < current.rotated_at) {
            tracing::warn!("the ticket keys in force stay, since the new ones are older or stale");
            return;
        }
        *current = new;
    }

    /// When the keys were made or last rotated.
    pub fn rotated_at(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(self.generation().rotated_at.as_secs())
    }

    fn new(rotated_at: UnixTime, secrets: [&[u8; SECRET_LEN]; 3]) -> Result<Self, ConfigError> {
        let [next, current, previous] = secrets.map(Key::new);
        Ok(Self(RwLock::new(Arc::new(Generation {
            rotated_at,
            next: next?,
            current: current?,
            previous: previous?,
            stale_warning: Once::new(),
        }))))
    }

    fn decode(content: &[u8]) -> Result<Self, ConfigError> {
        let (time, secrets) = content.split_first_chunk().ok_or(ConfigError::Damaged)?;
        let time = Duration::from_secs(u64::from_be_bytes(*time));
        match (
            SystemTime::UNIX_EPOCH.checked_add(time),
            secrets.as_chunks(),
        ) {
            (Some(_), ([next, current, previous], [])) => {
                Self::new(UnixTime::since_unix_epoch(time), [next, current, previous])
            }
            _ => Err(ConfigError::Damaged),
        }
    }

    fn generation(&self) -> Arc<Generation> {
        self.0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}

impl ProducesTickets for TicketKeys {
    fn enabled(&self) -> bool {
        true
    }

    fn lifetime(&self) -> u32 {
        TICKET_LIFETIME.as_secs() as u32
    }

    fn encrypt(&self, session: &[u8]) -> Option<Vec<u8>> {
        let mut nonce = [0; NONCE_LEN];
        rand::fill(&mut nonce).ok()?;
        self.generation()
            .check_fresh()?
            .current
            .seal(nonce, session)
    }

    fn decrypt(&self, ticket: &[u8]) -> Option<Vec<u8>> {
        let (name, rest) = ticket.split_first_chunk()?;
        let (nonce, sealed) = rest.split_first_chunk()?;
        let generation = self.generation();
        let key = generation
            .check_fresh()?
            .keys()
            .into_iter()
            .find(|key| key.name == *name)?;
        key.open(*nonce, sealed)
    }
}

impl fmt::Debug for TicketKeys {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TicketKeys")
            .field("rotated_at", &self.rotated_at())
            .finish_non_exhaustive()
    }
}

/// The keys between two rotations.
struct Generation {
    rotated_at: UnixTime,
    next: Key,
    current: Key,
    previous: Key,
    stale_warning: Once,
}

impl Generation {
    /// A wrong clock may have put its date into the future, which must not make it last for ever.
    fn is_stale(&self) -> bool {
        UnixTime::now()
            .as_secs()
            .abs_diff(self.rotated_at.as_secs())
            > STALE_AFTER.as_secs()
    }

    /// Itself unless it is stale, which gives one warning.
    fn check_fresh(&self) -> Option<&Self> {
        if !self.is_stale() {
            return Some(self);
        }
        self.stale_warning.call_once(|| {
            tracing::warn!("the ticket keys were not rotated within a week, so no client resumes until they are");
        });
        None
    }

    fn keys(&self) -> [&Key; 3] {
        [&self.next, &self.current, &self.previous]
    }
}

fn random_secret() -> Result<Zeroizing<[u8; SECRET_LEN]>, rustls::Error> {
    let mut secret = Zeroizing::new([0; SECRET_LEN]);
    rand::fill(&mut *secret).map_err(|_| rustls::Error::FailedToGetRandomBytes)?;
    Ok(secret)
}
