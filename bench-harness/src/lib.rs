#![doc = include_str!("../README.md")]

mod command;
mod cores;
mod error;
mod host;
mod plan;
mod recipe;
mod run;
mod worker;

pub use command::words;
pub use cores::Cores;
pub use error::{Error, PlanError};
pub use plan::Plan;
pub use run::{Event, Options, Run};
pub use worker::work;
