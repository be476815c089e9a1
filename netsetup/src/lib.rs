#![doc = include_str!("../README.md")]
// Much of a link's description serves only the emulators.
#![cfg_attr(not(all(target_os = "linux", feature = "testbed")), allow(dead_code))]

mod calibration;
mod emulator;
mod link;
mod parse_error;
mod side;
#[cfg(feature = "testbed")]
mod testbed;
pub mod units;

pub use calibration::Calibration;
pub use emulator::Emulator;
pub use link::{Link, Value};
pub use parse_error::ParseError;
pub use side::Side;
#[cfg(feature = "testbed")]
pub use testbed::{Capture, Error, Frame, Sandbox, Segment, Testbed, Trace, Traffic};
