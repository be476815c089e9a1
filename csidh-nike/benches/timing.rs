//! Looks for a difference in time between extreme secret keys, with a paired t-test.
//!
//! `cargo bench -p csidh-nike --bench timing -- [SET [BACKEND [SECONDS]]]`
//!
//! It can find a leak, but cannot prove that there is none: each line says how large a difference could hide.

use std::error::Error;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use csidh_nike::{Backend, Engine, ParameterSet, Scheme, SecretKey};

/// The usual threshold of leakage tests. With many samples, chance passes it about once in 100,000 comparisons.
const THRESHOLD: f64 = 4.5;
const MIN_SAMPLES: usize = 20;
const DEFAULT_SECONDS: u64 = 20;
/// The control is the first key again, with this share added to its time. It shows that a leak would be seen.
const CONTROL_LEAK: f64 = 0.1;

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, arguments): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|argument| argument.starts_with('-'));
    if !flags.iter().any(|flag| flag == "--bench") {
        println!("timing: not run; it is a benchmark, for `cargo bench`");
        return Ok(());
    }
    let sets = match arguments.first() {
        Some(name) => vec![name.parse()?],
        None => vec![
            "ctidh-512".parse()?,
            "dcsidh-2048".parse()?,
            ParameterSet::default(),
        ],
    };
    let backend = arguments.get(1).map(|name| name.parse()).transpose()?;
    let seconds = arguments
        .get(2)
        .map_or(Ok(DEFAULT_SECONDS), |text| text.parse())?;

    let mut leaks = false;
    for set in sets {
        leaks |= compare(
            set,
            backend.unwrap_or(set.fastest_backend()),
            Duration::from_secs(seconds),
        )?;
    }
    if leaks {
        return Err("the time depends on the key".into());
    }
    Ok(())
}

/// Prints each key's time against the first key's, and returns whether any differs.
fn compare(set: ParameterSet, backend: Backend, budget: Duration) -> csidh_nike::Result<bool> {
    let mut keys = extreme_keys(set)?;
    let control = keys.len();
    keys.push(("control, a planted leak", keys[0].1.clone()));
    let engine = Engine::default()
        .with_backend(backend)
        .with_max_threads(NonZeroUsize::MIN);
    let peer = SecretKey::generate(set)?.public_key()?;

    let mut times = vec![Vec::new(); keys.len()];
    let mut order = Vec::from_iter(0..keys.len());
    let start = Instant::now();
    while times[0].len() < MIN_SAMPLES || start.elapsed() < budget {
        fastrand::shuffle(&mut order);
        for &index in &order {
            let call = Instant::now();
            engine.shared_secret(&keys[index].1, &peer)?;
            if index == control {
                std::thread::sleep(call.elapsed().mul_f64(CONTROL_LEAK));
            }
            times[index].push(call.elapsed().as_secs_f64());
        }
    }

    println!(
        "{set} on {backend}: {} actions a key, against \"{}\"",
        times[0].len(),
        keys[0].0
    );
    let mut leaks = false;
    for (index, (name, _)) in keys.iter().enumerate().skip(1) {
        // Pairs from the same turn cancel the machine's drift.
        let pairs = times[index].iter().zip(&times[0]);
        let (difference, error) =
            trimmed_mean(pairs.map(|(time, base)| (time / base).ln()).collect());
        let t = difference / error;
        let verdict = match (t.abs() > THRESHOLD, index == control) {
            (true, true) => "seen",
            (false, true) => "MISSED: too noisy, run for longer",
            (true, false) => "DIFFERS",
            (false, false) => "no difference seen",
        };
        leaks |= t.abs() > THRESHOLD && index != control;
        println!(
            "  {name:<26} {:+6.2}%  t = {t:+6.1}  resolution {:.2}%  {verdict}",
            100.0 * difference.exp_m1(),
            100.0 * (THRESHOLD * error).exp_m1(),
        );
    }
    Ok(leaks)
}

fn extreme_keys(set: ParameterSet) -> csidh_nike::Result<Vec<(&'static str, SecretKey)>> {
    let len = set.secret_key_len();
    let random = SecretKey::generate(set)?;
    let (up, down) = (Vec::from_iter(0..len), Vec::from_iter((0..len).rev()));
    let keys = match set.scheme() {
        Scheme::Ctidh => vec![
            ("only dummies", vec![0; len]),
            ("smallest degrees, positive", saturated(set, &up, 1)),
            ("largest degrees, negative", saturated(set, &down, -1)),
        ],
        Scheme::Dctidh => vec![
            ("smallest degrees, positive", packed(&random, &up, 1)),
            ("largest degrees, negative", packed(&random, &down, -1)),
        ],
        _ => vec![
            ("all +1", vec![0; len]),
            ("all -1", vec![0xff; len]),
            ("alternating", vec![0x55; len]),
        ],
    };
    let load = |(name, bytes): (_, Vec<u8>)| Ok((name, SecretKey::from_bytes(set, &bytes)?));
    keys.into_iter()
        .map(load)
        .chain([Ok(("random", random))])
        .collect()
}

/// Moves each exponent in `order` by `step`, for as long as the key stays in the key space.
fn saturated(set: ParameterSet, order: &[usize], step: i8) -> Vec<u8> {
    let mut bytes = vec![0u8; set.secret_key_len()];
    for &index in order {
        while SecretKey::from_bytes(set, &bytes).is_ok() {
            bytes[index] = bytes[index].wrapping_add_signed(step);
        }
        bytes[index] = bytes[index].wrapping_add_signed(-step);
    }
    bytes
}

/// Gives the nonzero exponents of `key` one sign, and moves them as far forward in `order` as the key space allows.
fn packed(key: &SecretKey, order: &[usize], sign: i8) -> Vec<u8> {
    let signed = |&exponent: &u8| if exponent == 0 { 0 } else { sign as u8 };
    let mut bytes: Vec<u8> = key.as_bytes().iter().map(signed).collect();
    for (position, &to) in order.iter().enumerate() {
        for &from in &order[position..] {
            let mut moved = bytes.clone();
            moved.swap(from, to);
            if bytes[to] == 0 && SecretKey::from_bytes(key.set(), &moved).is_ok() {
                bytes = moved;
            }
        }
    }
    bytes
}

/// The mean without the outer tenths, which interruptions fill, and its standard error (Tukey and McLaughlin).
fn trimmed_mean(mut samples: Vec<f64>) -> (f64, f64) {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    samples.sort_by(f64::total_cmp);
    let cut = samples.len() / 10;
    let kept = &samples[cut..samples.len() - cut];
    let winsorized = Vec::from_iter(
        samples
            .iter()
            .map(|sample| sample.clamp(kept[0], kept[kept.len() - 1])),
    );
    let centre = mean(&winsorized);
    let squares: f64 = winsorized
        .iter()
        .map(|value| (value - centre).powi(2))
        .sum();
    let count = kept.len() as f64;
    (mean(kept), (squares / (count * (count - 1.0))).sqrt())
}
