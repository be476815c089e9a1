//! Field operations, operation counts and the algorithms before CTIDH, for benchmarks.
//!
//! Any release may change this module.

pub use csidh_sys::csidh_counts as Counts;

#[cfg(doc)]
use crate::Error;
use crate::ffi::{Options, measuring};
use crate::{Backend, ParameterSet, Result};

/// The most secret keys that go through the lanes together on every back end.
pub const MAX_BATCH: usize = csidh_sys::CSIDH_MAX_BATCH as usize;

/// An operation of the field layer, reduction included.
#[derive(Clone, Copy, Debug)]
pub enum FieldOperation {
    /// The product of two elements.
    Multiply,
    /// The square of one.
    Square,
}

/// An algorithm before CTIDH, on the prime of `ctidh-512` but with a key space of its own.
#[derive(Clone, Copy, Debug)]
pub enum LegacyAlgorithm {
    /// Meyer and Reith's. Its time gives the secret key away.
    MeyerReithVartime,
    /// Meyer, Campos and Reith's.
    Mcr,
    /// Onuki, Aikawa, Yamazaki and Takagi's.
    Oayt,
    /// OAYT with fault checks.
    OaytFaultChecked,
    /// OAYT with fault checks and the twist check.
    OaytTwistChecked,
}

/// Makes a key pair with `algorithm`, and discards it.
///
/// # Errors
///
/// - [`Error::BackendUnavailable`] if this CPU cannot run `backend`.
/// - [`Error::Randomness`], [`Error::OutOfMemory`] or [`Error::FaultDetected`], as in any other action.
pub fn legacy_key_pair(algorithm: LegacyAlgorithm, backend: Backend) -> Result<()> {
    let algorithm = match algorithm {
        LegacyAlgorithm::MeyerReithVartime => csidh_sys::CSIDH_LEGACY_MEYER_REITH_VARTIME,
        LegacyAlgorithm::Mcr => csidh_sys::CSIDH_LEGACY_MCR,
        LegacyAlgorithm::Oayt => csidh_sys::CSIDH_LEGACY_OAYT,
        LegacyAlgorithm::OaytFaultChecked => csidh_sys::CSIDH_LEGACY_OAYT_FAULT_CHECKED,
        LegacyAlgorithm::OaytTwistChecked => csidh_sys::CSIDH_LEGACY_OAYT_TWIST_CHECKED,
    };
    let options = Options {
        backend: Some(backend),
        fault_checks: false,
        cancelled: &|| false,
    };
    Ok(measuring::legacy_key_pair(algorithm, options)?)
}

/// Runs `width` independent operations `passes` times, each pass on the results of the one before.
///
/// # Errors
///
/// - [`Error::BackendUnavailable`] if this CPU cannot run `backend` for `set`.
/// - [`Error::Library`] if the C library does not take `width` elements at once.
/// - [`Error::OutOfMemory`] if the working memory cannot be allocated.
pub fn repeat(
    set: ParameterSet,
    backend: Backend,
    operation: FieldOperation,
    width: usize,
    passes: usize,
) -> Result<()> {
    // The arithmetic takes constant time, so any elements will do. A zero top byte keeps them below p.
    let mut element = vec![0xa5; set.shared_secret_len() - 1];
    element.push(0);
    let b = element.repeat(width);
    let operation = match operation {
        FieldOperation::Multiply => csidh_sys::CSIDH_LAB_MULTIPLY,
        FieldOperation::Square => csidh_sys::CSIDH_LAB_SQUARE,
    };
    measuring::repeat_field_operation(set.raw(), backend, operation, &mut b.clone(), &b, passes)?;
    Ok(())
}

/// The field operations of this thread since the last call. Helper threads are not counted.
pub fn take_counts() -> Counts {
    measuring::take_counts()
}

/// How many of this thread's calls of the C library have asked for fault checks.
pub fn checked_calls() -> u64 {
    measuring::checked_calls()
}
