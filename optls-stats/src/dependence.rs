//! How much a sample says about the next ones.

use crate::mean;

/// Longer sequences are averaged in blocks first, which bounds the work.
const MOST_BLOCKS: usize = 400;

/// The correlation of each value with the next. `None` if the values are all the same.
pub fn autocorrelation(values: &[f64]) -> Option<f64> {
    let centred = centred(values);
    let variance = autocovariance(&centred, 0);
    (variance > 0.0).then(|| autocovariance(&centred, 1) / variance)
}

/// How many of these values tell as much about their mean as one independent value would. At least 1.
///
/// This is Geyer's initial monotone sequence estimator (Practical Markov Chain Monte Carlo, 1992): autocovariances
/// are summed in pairs for as long as the pairs are positive, beyond which they are noise.
pub fn inflation(values: &[f64]) -> f64 {
    let values = centred(values);
    let variance = autocovariance(&values, 0);
    if variance <= 0.0 {
        return 1.0;
    }
    let block_len = values.len().div_ceil(MOST_BLOCKS);
    let blocks: Vec<_> = values.chunks_exact(block_len).filter_map(mean).collect();

    let mut sum = -autocovariance(&blocks, 0);
    let mut lags = 0;
    let mut previous = f64::INFINITY;
    while lags < blocks.len() / 4 {
        let pair = autocovariance(&blocks, lags) + autocovariance(&blocks, lags + 1);
        if pair <= 0.0 {
            break;
        }
        previous = previous.min(pair);
        sum += 2.0 * previous;
        lags += 2;
    }
    // Centring on the values' own mean took that mean's variance out of every term of the sum.
    let terms = (2 * lags).saturating_sub(1);
    let kept = (1.0 - terms as f64 / blocks.len() as f64).max(0.5);
    (sum / kept * block_len as f64 / variance).max(1.0)
}

fn centred(values: &[f64]) -> Vec<f64> {
    let mean = mean(values).unwrap_or(0.0);
    values.iter().map(|value| value - mean).collect()
}

fn autocovariance(centred: &[f64], lag: usize) -> f64 {
    let products = centred.iter().zip(centred.iter().skip(lag));
    products.map(|(a, b)| a * b).sum::<f64>() / centred.len().max(1) as f64
}
