//! The only `unsafe` code of the crate: safe wrappers of the C functions.
//!
//! Every buffer's length is checked here against the C library's own table, so no caller can break memory safety.

mod failure;
mod helper;
#[cfg(feature = "unstable-lab")]
pub(crate) mod measuring;
mod options;
mod seed;

use std::ffi::CStr;
use std::ptr;

use csidh_sys as sys;
use zeroize::Zeroizing;

pub(crate) use failure::Failure;
use failure::{Result, check};
pub(crate) use helper::{Claim, Helper};
pub(crate) use options::Options;
use options::backend_code;
pub(crate) use seed::{SEED_LEN, random_seed};

use crate::Backend;

/// An entry of the C library's table of parameter sets.
#[derive(Clone, Copy)]
pub(crate) struct RawSet(*const sys::csidh_set);

// SAFETY: sets are static and never written.
unsafe impl Send for RawSet {}
// SAFETY: as for `Send`.
unsafe impl Sync for RawSet {}

/// What a call makes of secret keys.
#[derive(Clone, Copy)]
pub(crate) enum Task<'a> {
    PublicKeys,
    SeedlessPublicKeys,
    /// With this peer, which the call validates.
    SharedSecrets(&'a [u8]),
    /// With this peer, which is valid.
    SharedSecretsPrevalidated(&'a [u8]),
}

impl RawSet {
    pub fn at(index: usize) -> Option<Self> {
        // SAFETY: any index is allowed.
        let set = unsafe { sys::csidh_set_at(index) };
        (!set.is_null()).then_some(Self(set))
    }

    pub fn info(self) -> &'static sys::csidh_set_info {
        // SAFETY: the set came from the table, and its description is static.
        unsafe { &*sys::csidh_set_describe(self.0) }
    }

    pub fn name(self) -> &'static str {
        // SAFETY: a set's name is a static C string.
        let name = unsafe { CStr::from_ptr(self.info().name) };
        name.to_str().expect("names of sets are ASCII")
    }

    /// The back end that a call would run on, if it can run.
    pub fn resolve(self, wanted: Option<Backend>) -> Option<Backend> {
        let mut resolved = sys::CSIDH_BACKEND_AUTO;
        // SAFETY: the set came from the table, and `resolved` is writable.
        let status =
            unsafe { sys::csidh_backend_resolve(self.0, backend_code(wanted), &mut resolved) };
        Backend::all()
            .find(|&backend| status == sys::CSIDH_OK && backend_code(Some(backend)) == resolved)
    }

    pub fn best_batch(self, backend: Option<Backend>, count: usize) -> usize {
        // SAFETY: the set came from the table.
        unsafe { sys::csidh_best_batch(self.0, backend_code(backend), count) }
    }

    pub fn secret_key_from_seed(self, seed: &[u8; SEED_LEN]) -> Result<Zeroizing<Vec<u8>>> {
        let mut key = Zeroizing::new(vec![0; self.info().secret_key_bytes]);
        // SAFETY: both buffers have the lengths that the header asks for.
        let status =
            unsafe { sys::csidh_secret_key_from_seed(self.0, key.as_mut_ptr(), seed.as_ptr()) };
        check(status, None).map(|()| key)
    }

    pub fn check_secret_key(self, key: &[u8]) -> Result<()> {
        assert_eq!(key.len(), self.info().secret_key_bytes);
        // SAFETY: the key has the set's length.
        let status = unsafe { sys::csidh_secret_key_check(self.0, key.as_ptr()) };
        check(status, None)
    }

    pub fn validate_vartime(self, key: &[u8], options: Options) -> Result<()> {
        assert_eq!(key.len(), self.info().public_key_bytes);
        // SAFETY: the key has the set's length, and the options outlive the call.
        options.run(|raw| unsafe { sys::csidh_validate_vartime(self.0, key.as_ptr(), raw) })
    }

    pub fn validate_curve_vartime(self, key: &[u8], options: Options) -> Result<()> {
        assert_eq!(key.len(), self.info().public_key_bytes);
        // SAFETY: the key has the set's length, and the options outlive the call.
        options.run(|raw| unsafe { sys::csidh_validate_curve_vartime(self.0, key.as_ptr(), raw) })
    }

    /// Does `task` for secret keys that stand back to back, and returns the results in the same layout.
    pub fn compute(
        self,
        task: Task,
        secret_keys: &[u8],
        options: Options,
        helper: Option<Claim>,
    ) -> Result<Zeroizing<Vec<u8>>> {
        let (info, count) = (self.info(), self.count(secret_keys));
        let (task, peer) = match task {
            Task::PublicKeys => (sys::CSIDH_TASK_PUBLIC_KEYS, None),
            Task::SeedlessPublicKeys => (sys::CSIDH_TASK_PUBLIC_KEYS_WITHOUT_SEEDS, None),
            Task::SharedSecrets(peer) => (sys::CSIDH_TASK_SHARED_SECRETS, Some(peer)),
            Task::SharedSecretsPrevalidated(peer) => {
                (sys::CSIDH_TASK_SHARED_SECRETS_PREVALIDATED, Some(peer))
            }
        };
        assert!(peer.is_none_or(|peer| peer.len() == info.public_key_bytes));
        let length = peer.map_or(info.public_key_bytes, |_| info.shared_secret_bytes);
        let mut output = Zeroizing::new(vec![0; count * length]);
        let randomness = random_seed()?;
        // SAFETY: the keys and the output hold `count` items of the task's lengths, the peer's key has its length,
        // and the options and the helper, which no other call has, outlive the call.
        options.run(|raw| unsafe {
            sys::csidh_compute(
                task,
                self.0,
                output.as_mut_ptr(),
                secret_keys.as_ptr(),
                count,
                peer.map_or(ptr::null(), <[u8]>::as_ptr),
                randomness.as_ptr(),
                raw,
                helper.as_ref().map_or(ptr::null_mut(), Claim::as_ptr),
            )
        })?;
        Ok(output)
    }

    fn count(self, secret_keys: &[u8]) -> usize {
        secret_keys.len() / self.info().secret_key_bytes
    }
}
