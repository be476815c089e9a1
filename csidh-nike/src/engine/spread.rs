//! Sharing several keys out among cores and vector lanes.

use std::iter;
use std::num::NonZeroUsize;

use nike_runtime::executor;

use super::Engine;
use crate::{ParameterSet, Result, SecretKey};

impl Engine {
    /// How many of `count` keys of `set` are best computed as one batch.
    pub fn batch_len(&self, set: ParameterSet, count: usize) -> usize {
        set.raw().best_batch(self.backend, count)
    }

    /// Halves `keys` while cores are idle, then hands each thread's share to `run` in batches, with an engine that
    /// has its share of the threads.
    pub(super) fn spread<T: Send + 'static>(
        &self,
        set: ParameterSet,
        keys: &[&SecretKey],
        run: impl Fn(&Self, &[&SecretKey]) -> Result<Vec<T>> + Clone + Send + 'static,
    ) -> Result<Vec<T>> {
        let parts = if self.should_split(set, keys.len()) {
            let (front, back) = keys.split_at(keys.len() / 2);
            let back: Vec<_> = back.iter().copied().cloned().collect();
            let threads = self.max_threads.get();
            let here = self.capped(threads / 2);
            let there = self.capped(threads - threads / 2);
            let run_back = run.clone();
            let (front, back) = executor::join(
                || here.spread(set, front, run),
                move || there.spread(set, &Vec::from_iter(&back), run_back),
            );
            vec![front?, back?]
        } else {
            let mut rest = keys;
            let batches = iter::from_fn(|| {
                let batch = rest.split_off(..self.batch_len(set, rest.len()));
                batch.filter(|batch| !batch.is_empty())
            });
            batches
                .map(|batch| run(self, batch))
                .collect::<Result<_>>()?
        };
        Ok(parts.into_iter().flatten().collect())
    }

    fn capped(&self, threads: usize) -> Self {
        let threads = NonZeroUsize::new(threads).unwrap_or(NonZeroUsize::MIN);
        self.clone().with_max_threads(threads)
    }

    /// Whether half of `count` keys are worth another core now.
    fn should_split(&self, set: ParameterSet, count: usize) -> bool {
        // Splitting one batch gains little and doubles its cost, so it never takes the last idle core.
        let spare = usize::from(count == self.batch_len(set, count));
        count > 1 && self.max_threads.get() > 1 && executor::idle_cores() > spare
    }
}
