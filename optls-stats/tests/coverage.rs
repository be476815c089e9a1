//! How often intervals hold the truth and drift is found, in seeded simulations. `--nocapture` prints the figures.

use std::f64::consts::TAU;

use fastrand::Rng;
use optls_stats::{Estimate, Sequence};

const RUNS: usize = 2000;
/// Fractions, and the standard normal distribution's quantiles at them.
const MEDIAN: (f64, f64) = (0.5, 0.0);
const P95: (f64, f64) = (0.95, 1.644_854);

fn normal(random: &mut Rng) -> f64 {
    (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (TAU * random.f64()).cos()
}

/// A skewed time from a standard normal value.
fn time(normal: f64) -> f64 {
    1.0 + (normal / 2.0).exp()
}

fn times(random: &mut Rng, count: usize, correlation: f64) -> Vec<f64> {
    normals(random, count, correlation)
        .into_iter()
        .map(time)
        .collect()
}

/// A first-order autoregressive process.
fn normals(random: &mut Rng, count: usize, correlation: f64) -> Vec<f64> {
    let mut state = normal(random);
    let mut next = || {
        state = correlation * state + (1.0 - correlation.powi(2)).sqrt() * normal(random);
        state
    };
    (0..count).map(|_| next()).collect()
}

fn percent(mut happens: impl FnMut(&mut Rng) -> bool) -> f64 {
    let mut random = Rng::with_seed(1);
    100.0 * (0..RUNS).filter(|_| happens(&mut random)).count() as f64 / RUNS as f64
}

fn covers(estimate: Option<Estimate>, truth: f64) -> bool {
    let estimate = estimate.unwrap();
    (estimate.low.unwrap()..=estimate.high.unwrap()).contains(&truth)
}

#[test]
fn intervals_cover_the_truth_despite_autocorrelation() {
    for ((fraction, normal), count, correlation, least) in [
        (MEDIAN, 20, 0.0, 94.0),
        (MEDIAN, 20, 0.43, 90.0),
        (MEDIAN, 100, 0.0, 94.0),
        (MEDIAN, 100, 0.43, 94.0),
        (MEDIAN, 100, 0.8, 92.0),
        (MEDIAN, 1000, 0.8, 94.0),
        (P95, 100, 0.0, 94.0),
        (P95, 100, 0.43, 94.0),
        (P95, 100, 0.8, 85.0),
        (P95, 1000, 0.8, 94.0),
    ] {
        let [allowing, ignoring] = [Sequence::new, Sequence::unordered].map(|sequence| {
            percent(|random| {
                let estimate = sequence(times(random, count, correlation)).estimate(fraction);
                covers(estimate, time(normal))
            })
        });
        println!("{fraction} of {count} at {correlation}: {allowing}%, or {ignoring}% if ignored");
        assert!((least..99.5).contains(&allowing));
        assert!(correlation < 0.8 || ignoring < 80.0);
    }
}

#[test]
fn a_median_is_covered_when_a_slow_change_lies_under_the_noise() {
    let [allowing, ignoring] = [Sequence::new, Sequence::unordered].map(|sequence| {
        percent(|random| {
            let slow = normals(random, 100, 0.95).into_iter();
            let mixed = slow.map(|slow| time(0.66 * slow + 0.75 * normal(random)));
            covers(sequence(mixed.collect()).estimate(0.5), time(0.0))
        })
    });
    println!("slow change: {allowing}%, or {ignoring}% if ignored");
    assert!(allowing > 78.0 && ignoring < 55.0);
}

#[test]
fn a_median_is_covered_when_the_slowest_third_fails() {
    let covered = percent(|random| {
        let mut times = times(random, 100, 0.43);
        let late = times.iter_mut().filter(|seconds| **seconds > time(0.43));
        late.for_each(|seconds| *seconds = f64::INFINITY);
        covers(Sequence::new(times).estimate(0.5), time(0.0))
    });
    assert!((94.0..99.0).contains(&covered), "{covered}");
}

#[test]
fn a_ratios_interval_covers_the_truth() {
    for ((fraction, _), count, correlation) in
        [(MEDIAN, 50, 0.0), (MEDIAN, 100, 0.43), (P95, 200, 0.43)]
    {
        let covered = percent(|random| {
            let [a, b] = [3.0, 2.0].map(|scale| {
                let times = times(random, count, correlation);
                let scaled = times.iter().map(|time| scale * time).collect();
                Sequence::new(scaled).estimate(fraction).unwrap()
            });
            covers(a.divided_by(b), 1.5)
        });
        println!("ratio at {fraction} of {count} at {correlation}: {covered}%");
        assert!((94.0..99.5).contains(&covered));
    }
}

#[test]
fn drift_is_found_where_it_is_and_seldom_elsewhere() {
    let found = |slowdown: f64| {
        percent(|random| {
            let mut times = times(random, 100, 0.0);
            times[40..70].iter_mut().for_each(|time| *time *= slowdown);
            Sequence::new(times).drift().unwrap().p_value < 0.01
        })
    };
    let steady = found(1.0);
    let slowed = found(1.5);
    println!("drift found in {steady}% of steady runs, and {slowed}% of the others");
    assert!(steady < 1.5 && slowed > 95.0);
}
