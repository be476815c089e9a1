//! What this machine is.

use std::fs;

use bench_results::{Case, Machine};
use netsetup::Emulator;
use serde::{Deserialize, Serialize};

use crate::cores;
use crate::recipe::fastest_backend;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Host {
    pub name: String,
    pub machine: Machine,
    /// The numbers of the cores that may be used.
    pub cores: Vec<usize>,
}

impl Host {
    pub fn describe(cases: &[Case], emulator: Option<Emulator>) -> Self {
        let read = |path| {
            fs::read_to_string(path)
                .unwrap_or_default()
                .trim()
                .to_owned()
        };
        let processors = read("/proc/cpuinfo");
        let model = processors
            .lines()
            .find_map(|line| line.strip_prefix("model name")?.split_once(':'));
        let machine = Machine {
            product_version: env!("CARGO_PKG_VERSION").into(),
            cpu: model
                .map_or(std::env::consts::ARCH, |(_, name)| name.trim())
                .into(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            backends: cases.iter().filter_map(fastest_backend).collect(),
            kernel: format!("Linux {}", read("/proc/sys/kernel/osrelease")),
            emulator,
        };
        Self {
            name: read("/proc/sys/kernel/hostname"),
            machine,
            cores: cores::available(),
        }
    }
}
