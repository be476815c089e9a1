//! The options that every long call of the C library takes.

use std::ffi::c_void;
use std::ptr;

use csidh_sys as sys;

use super::failure::{Failure, Result, check};
use crate::Backend;

/// How to run a long call.
#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
    pub backend: Option<Backend>,
    pub fault_checks: bool,
    pub cancelled: &'a (dyn Fn() -> bool + Sync),
}

impl Options<'_> {
    pub(super) fn run(
        self,
        call: impl FnOnce(&sys::csidh_options) -> sys::csidh_status,
    ) -> Result<()> {
        unsafe extern "C" fn poll(context: *mut c_void) -> bool {
            // SAFETY: the context is the `Options` below, which lives until the call has returned.
            let options = unsafe { &*context.cast::<Options>() };
            (options.cancelled)()
        }

        if (self.cancelled)() {
            return Err(Failure::Status(sys::CSIDH_CANCELLED));
        }
        let raw = sys::csidh_options {
            backend: backend_code(self.backend),
            fault_checks: self.fault_checks,
            cancelled: Some(poll),
            context: ptr::from_ref(&self).cast_mut().cast(),
            #[cfg(feature = "unstable-lab")]
            counts: COUNTS.with(|counts| counts.as_ptr()),
            #[cfg(not(feature = "unstable-lab"))]
            counts: ptr::null_mut(),
        };
        #[cfg(feature = "unstable-lab")]
        CHECKED_CALLS.set(CHECKED_CALLS.get() + u64::from(raw.fault_checks));
        check(call(&raw), self.backend)
    }
}

#[cfg(feature = "unstable-lab")]
thread_local! {
    /// Where the C library adds the operations of this thread's calls.
    pub(super) static COUNTS: std::cell::Cell<sys::csidh_counts> = Default::default();
    pub(super) static CHECKED_CALLS: std::cell::Cell<u64> = Default::default();
}

pub(super) fn backend_code(backend: Option<Backend>) -> sys::csidh_backend {
    match backend {
        None => sys::CSIDH_BACKEND_AUTO,
        Some(Backend::Mulx) => sys::CSIDH_BACKEND_MULX,
        Some(Backend::Avx2) => sys::CSIDH_BACKEND_AVX2,
        Some(Backend::Ifma) => sys::CSIDH_BACKEND_IFMA,
        Some(_) => sys::CSIDH_BACKEND_PORTABLE,
    }
}
