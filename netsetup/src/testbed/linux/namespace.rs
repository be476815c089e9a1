//! Namespaces that cannot be left behind.
//!
//! A namespace here has no name and no mount: a thread keeps it alive. When the process dies, however it dies,
//! the kernel ends the thread, kills the processes that the thread started, and frees the namespace.

use std::process::{Child, Command};
use std::sync::mpsc;
use std::{fs, io, thread};

use nix::sched::{CloneFlags, unshare};
use rustix::process::{getegid, geteuid};
use rustix::thread::{CapabilitySet, capabilities, gettid};

use super::sys;
use crate::Error;

pub(crate) fn gain_privileges() -> Result<(), Error> {
    // The usual limit of 1024 open files is too low for a hundred testbeds.
    let _ = rlimit::increase_nofile_limit(u64::MAX);

    let needed = CapabilitySet::SYS_ADMIN | CapabilitySet::NET_ADMIN | CapabilitySet::NET_RAW;
    let held = capabilities(None).map_err(Error::system("read the capabilities"))?;
    if held.effective.contains(needed) {
        return Ok(());
    }
    let user = geteuid().as_raw();
    let group = getegid().as_raw();
    unshare(CloneFlags::CLONE_NEWUSER).map_err(|error| {
        match fs::read_dir("/proc/self/task").map(Iterator::count) {
            Ok(2..) => Error::AlreadyThreaded,
            _ => Error::NotPermitted(error.into()),
        }
    })?;
    // Only user 0 keeps its capabilities when it runs `ip`.
    fs::write("/proc/self/setgroups", "deny")
        .and_then(|()| fs::write("/proc/self/uid_map", format!("0 {user} 1")))
        .and_then(|()| fs::write("/proc/self/gid_map", format!("0 {group} 1")))
        .map_err(Error::NotPermitted)
}

type Job = Box<dyn FnOnce() + Send>;

/// A network namespace, and the thread that lives in it until this is dropped.
#[derive(Debug)]
pub(super) struct Namespace {
    jobs: mpsc::Sender<Job>,
}

impl Namespace {
    pub(super) fn new() -> Result<Self, Error> {
        let (jobs, inbox) = mpsc::channel::<Job>();
        thread::Builder::new()
            .name("namespace".into())
            .spawn(move || inbox.into_iter().for_each(|job| job()))
            .map_err(Error::system("start a thread"))?;
        let namespace = Self { jobs };
        // This moves the calling thread alone.
        namespace
            .run(|| unshare(CloneFlags::CLONE_NEWNET))
            .map_err(|error| Error::NotPermitted(error.into()))?;
        Ok(namespace)
    }

    /// The number by which `ip ... netns` finds this namespace.
    pub(super) fn id(&self) -> i32 {
        self.run(|| gettid().as_raw_nonzero().get())
    }

    pub(super) fn run<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> T {
        let (reply, result) = mpsc::channel();
        // Either channel closes only if a job has panicked.
        let _ = self.jobs.send(Box::new(move || drop(reply.send(job()))));
        result.recv().expect("a job in the namespace panicked")
    }

    pub(super) fn spawn(&self, mut command: Command) -> io::Result<Child> {
        sys::kill_with_spawning_thread(&mut command);
        self.run(move || command.spawn())
    }
}
