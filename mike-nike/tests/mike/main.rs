//! Tests of the public API. Those that need a toy prime or the limbs are in `src/tests`.

mod keys;
mod known_answers;
mod vectors;
#[cfg(target_os = "linux")]
mod wiping;

use mike_nike::Backend;

/// The back ends of this CPU, and the model of `ifma` if it was built.
fn backends() -> Vec<Backend> {
    let model = [
        #[cfg(feature = "unstable-lab")]
        Backend::IfmaModel,
    ];
    Backend::available().chain(model).collect()
}
