//! Timing CSIDH, whose library also shows its field, its batches and its predecessors.

use std::num::NonZeroUsize;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use bench_results::speed::{FieldRecord, OperationRecord, SetRecord};
use csidh_nike::lab::{self, FieldOperation, LegacyAlgorithm};
use csidh_nike::{Backend, Engine, ParameterSet, PublicKey, Scheme, SecretKey};
use optls_stats::median;

use super::log::{Log, Settings};

/// dCTIDH's search for a point seed takes a widely varying number of tries, so a few keys say little.
const MIN_DCTIDH_KEYS: usize = 21;

const TWO_THREADS: NonZeroUsize = NonZeroUsize::new(2).unwrap();

/// The set whose prime the algorithms before CTIDH share.
const LEGACY_SET: &str = "ctidh-512";
const LEGACY_ALGORITHMS: [(&str, LegacyAlgorithm); 5] = [
    ("meyer-reith-vartime", LegacyAlgorithm::MeyerReithVartime),
    ("mcr", LegacyAlgorithm::Mcr),
    ("oayt", LegacyAlgorithm::Oayt),
    ("oayt-fault-checked", LegacyAlgorithm::OaytFaultChecked),
    ("oayt-twist-checked", LegacyAlgorithm::OaytTwistChecked),
];

/// Independent field operations a wave: enough to fill the widest back end's lanes.
pub const FIELD_WIDTH: usize = 8;
const FIELD_RUNS: usize = 9;
/// Long enough that converting the operands at both ends is lost in the noise.
const FIELD_RUN_TIME: Duration = Duration::from_millis(4);

impl Settings {
    pub fn measure_csidh(&self, set: ParameterSet) -> Result<SetRecord> {
        let backend = self.backend.unwrap_or_else(|| set.fastest_backend());
        let field_backends = match self.backend {
            Some(only) => vec![only],
            None => set.backends().collect(),
        };
        let field = field_backends.into_iter().map(|each| time_field(set, each));
        let engine = Engine::default().with_backend(backend);
        let engine = engine.with_max_threads(NonZeroUsize::MIN);
        let field = field.collect::<Result<_>>()?;
        let (one_core, two_cores) = self.time_operations(set, &engine)?;
        Ok(SetRecord {
            set: set.name().into(),
            prime_bits: Some(set.prime_bits()),
            backend: backend.name().into(),
            field,
            operations: one_core.summarise(),
            on_two_cores: two_cores.summarise_times(),
            algorithms: match set.name() {
                LEGACY_SET => self.time_algorithms(set, &engine, backend)?,
                _ => Vec::new(),
            },
        })
    }

    /// On one core, and on two.
    fn time_operations(&self, set: ParameterSet, engine: &Engine) -> Result<(Log, Log)> {
        let has_two_cores = thread::available_parallelism().is_ok_and(|cores| cores >= TWO_THREADS);
        let mut two_cores = Log::default();
        let (mut log, turns) = self.take_turns(|log| {
            let peer = log.time("key_generation", 1, || new_public_key(set, engine))?;
            self.run_each_once(engine, &peer, log)?;
            if has_two_cores {
                let engine = engine.clone().with_max_threads(TWO_THREADS);
                time_derivation(&engine, &peer, &mut two_cores)?;
                time_seedless_key(set, &engine, &mut two_cores)?;
            }
            Ok(())
        })?;
        if set.scheme() == Scheme::Dctidh {
            for _ in turns..MIN_DCTIDH_KEYS {
                log.time("key_generation", 1, || new_public_key(set, engine))?;
            }
        }
        Ok((log, two_cores))
    }

    fn time_algorithms(
        &self,
        set: ParameterSet,
        engine: &Engine,
        backend: Backend,
    ) -> Result<Vec<OperationRecord>> {
        let (log, _) = self.take_turns(|log| {
            for (name, algorithm) in LEGACY_ALGORITHMS {
                log.time(name, 1, || lab::legacy_key_pair(algorithm, backend))?;
            }
            log.time(set.name(), 1, || new_public_key(set, engine))?;
            Ok(())
        })?;
        Ok(log.summarise())
    }

    fn run_each_once(&self, engine: &Engine, peer: &PublicKey, log: &mut Log) -> Result<()> {
        let set = peer.set();
        let new_key = || SecretKey::generate(set);
        let received = peer.clone().into();
        let own = new_key()?;
        let second = new_key()?;
        log.time("validation", 1, || engine.validate(&received))?;
        log.time("action", 1, || engine.shared_secret(&own, peer))?;
        time_derivation(engine, peer, log)?;
        let checked = own.clone().with_fault_checks(true);
        log.time("fault_checked_action", 1, || {
            engine.shared_secret(&checked, peer)
        })?;
        if self.batches {
            log.time("action", 2, || engine.shared_secrets([&own, &second], peer))?;
            time_batch_of_keys(set, engine, lab::MAX_BATCH, log)?;
        }
        log.time("curve_validation", 1, || engine.validate_curve(&received))?;
        time_seedless_key(set, engine, log)?;
        let best_batch = engine.batch_len(set, usize::MAX);
        if self.batches && best_batch > lab::MAX_BATCH {
            time_batch_of_keys(set, engine, best_batch, log)?;
        }
        Ok(())
    }
}

fn time_batch_of_keys(
    set: ParameterSet,
    engine: &Engine,
    count: usize,
    log: &mut Log,
) -> Result<()> {
    log.time("key_generation", count, || {
        let keys = (0..count).map(|_| SecretKey::generate(set));
        let keys = keys.collect::<Result<Vec<_>, _>>()?;
        engine.public_keys(&Vec::from_iter(&keys))
    })?;
    Ok(())
}

fn time_derivation(engine: &Engine, peer: &PublicKey, log: &mut Log) -> Result<()> {
    let own = SecretKey::generate(peer.set())?;
    let received = peer.clone().into();
    log.time("derivation", 1, || {
        engine.validate_and_share([&own], &received)
    })?;
    Ok(())
}

/// Only dCTIDH has a point seed that a key can do without.
fn time_seedless_key(set: ParameterSet, engine: &Engine, log: &mut Log) -> Result<()> {
    if set.scheme() == Scheme::Dctidh {
        log.time("key_generation_without_seed", 1, || {
            engine.public_keys_without_seeds(&[&SecretKey::generate(set)?])
        })?;
    }
    Ok(())
}

fn new_public_key(set: ParameterSet, engine: &Engine) -> csidh_nike::Result<PublicKey> {
    engine.public_key(&SecretKey::generate(set)?)
}

fn time_field(set: ParameterSet, backend: Backend) -> Result<FieldRecord> {
    let nanoseconds = |operation| -> Result<f64> {
        let time = |repeats| {
            let start = Instant::now();
            lab::repeat(set, backend, operation, FIELD_WIDTH, repeats).map(|()| start.elapsed())
        };
        // The faster of two, so that one interruption does not end the calibration early.
        let mut repeats = 64;
        while time(repeats)?.min(time(repeats)?) < FIELD_RUN_TIME {
            repeats *= 2;
        }
        let runs = (0..FIELD_RUNS).map(|_| Ok(time(repeats)?.as_secs_f64()));
        let seconds = median(runs.collect::<Result<Vec<_>>>()?).unwrap_or_default();
        Ok(seconds * 1e9 / (repeats * FIELD_WIDTH) as f64)
    };
    Ok(FieldRecord {
        backend: backend.name().into(),
        multiply_ns: nanoseconds(FieldOperation::Multiply)?,
        square_ns: nanoseconds(FieldOperation::Square)?,
    })
}
