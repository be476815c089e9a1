//! Stands in for `linux/` on systems without network namespaces.

use std::process::{Child, Command};

use crate::{Calibration, Emulator, Error, Link, Side, Trace};

pub(crate) fn gain_privileges() -> Result<(), Error> {
    Err(Error::UnsupportedSystem)
}

pub(crate) fn has_netem() -> Result<bool, Error> {
    Err(Error::UnsupportedSystem)
}

#[derive(Debug)]
pub(crate) enum Capture {}

impl Capture {
    pub(crate) fn finish(self) -> Result<Trace, Error> {
        match self {}
    }
}

#[derive(Debug)]
pub(crate) enum Network {}

impl Network {
    pub(crate) fn steady(_: Link, _: Emulator) -> Result<Self, Error> {
        Err(Error::UnsupportedSystem)
    }

    pub(crate) fn reshape(&mut self, _: Link) -> Result<(), Error> {
        match *self {}
    }

    pub(crate) fn measure(&self) -> Result<Calibration, Error> {
        match *self {}
    }

    pub(crate) fn run<T>(&self, _: Side, _: impl FnOnce() -> T) -> T {
        match *self {}
    }

    pub(crate) fn spawn(&self, _: Side, _: Command) -> Result<Child, Error> {
        match *self {}
    }

    pub(crate) fn capture(&self) -> Result<Capture, Error> {
        match *self {}
    }

    pub(crate) fn take_lateness(&self) -> std::time::Duration {
        match *self {}
    }

    pub(crate) fn overflows(&self) -> Result<Option<u64>, Error> {
        match *self {}
    }
}
