//! Timing the operations that every NIKE has.

use std::num::NonZeroUsize;

use anyhow::Result;
use bench_results::speed::SetRecord;
use rustls_optls::nike::{KeyKind, Options, PublicKey, SecretKey, Set};

use super::log::Settings;

pub fn measure(set: Set, settings: &Settings) -> Result<SetRecord> {
    let backend = settings.backend.unwrap_or_else(|| set.backends()[0]);
    let options = Options {
        backend: Some(backend),
        max_threads: NonZeroUsize::MIN,
        ..Options::default()
    };
    let new_key = || SecretKey::generate(set, KeyKind::Plain);
    let (log, _) = settings.take_turns(|log| {
        let peer = log.time("key_generation", 1, || new_key()?.public_key_on(&options))?;
        // A key remembers that it was validated, so each turn starts from its bytes.
        let peer = PublicKey::from_spki_der(&peer.to_spki_der())?;
        let own = new_key()?;
        log.time("validation", 1, || peer.validate(&options))?;
        log.time("derivation", 1, || own.shared_secret(&options, &peer))?;
        log.time("action", 1, || own.shared_secret(&options, &peer))?;
        let checked = own.with_fault_checks(true);
        log.time("fault_checked_action", 1, || {
            checked.shared_secret(&options, &peer)
        })?;
        Ok(())
    })?;
    Ok(SetRecord {
        set: set.name().into(),
        prime_bits: None,
        backend: backend.name().into(),
        field: Vec::new(),
        operations: log.summarise(),
        on_two_cores: Vec::new(),
        algorithms: Vec::new(),
    })
}
