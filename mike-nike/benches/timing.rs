//! Times each operation: `cargo bench -p mike-nike [-- SET-OR-BACK-END...]`.
//!
//! Every round makes new keys and visits every row, so that a change in the machine's load meets all rows alike.

use std::time::Instant;

use mike_nike::{Backend, ParameterSet, Result, SecretKey};

const ROUNDS: usize = 51;

fn main() -> Result<()> {
    let names: Vec<_> = std::env::args()
        .skip(1)
        .filter(|name| name != "--bench")
        .collect();
    let mut sets = Vec::new();
    let mut backends = Vec::new();
    for name in names {
        match name.parse() {
            Ok(backend) => backends.push(backend),
            Err(_) => sets.push(name.parse()?),
        }
    }
    if sets.is_empty() {
        sets.extend(ParameterSet::all());
    }
    if backends.is_empty() {
        backends.extend(Backend::available());
    }

    let rows = sets.iter().flat_map(|&set| {
        backends
            .iter()
            .map(move |&backend| (set, backend, Vec::new()))
    });
    let mut rows: Vec<_> = rows.collect();
    for _ in 0..ROUNDS {
        for (set, backend, samples) in &mut rows {
            samples.push(exchange(*set, *backend)?);
        }
    }

    println!("Medians of {ROUNDS} runs, in ms\n");
    println!(
        "| Set | Back end | Public key | Validation | Derivation | Both |\n|---|---|--:|--:|--:|--:|"
    );
    for (set, backend, samples) in rows {
        print!("| `{set}` | `{backend}` |");
        for column in 0..4 {
            let mut times: Vec<_> = samples.iter().map(|sample| sample[column]).collect();
            times.sort_by(f64::total_cmp);
            print!(" {:.3} |", times[ROUNDS / 2]);
        }
        println!();
    }
    Ok(())
}

/// The milliseconds of each column.
fn exchange(set: ParameterSet, backend: Backend) -> Result<[f64; 4]> {
    let own = SecretKey::generate(set)?;
    let peer = SecretKey::generate(set)?;
    let (public, generation) = timed(|| peer.public_key_on(backend))?;
    let (validated, validation) = timed(|| public.validate_on(backend))?;
    let (_, derivation) = timed(|| own.derive_on(&validated, backend))?;
    Ok([generation, validation, derivation, validation + derivation])
}

fn timed<T>(operation: impl FnOnce() -> Result<T>) -> Result<(T, f64)> {
    let start = Instant::now();
    let result = operation()?;
    Ok((result, start.elapsed().as_secs_f64() * 1e3))
}
