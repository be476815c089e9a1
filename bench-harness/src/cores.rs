//! Which cores the client and the server run on.

use std::str::FromStr;
use std::{fs, io};

use bench_results::{Mistake, Placement};

use crate::Error;

/// The most cores that Linux's `cpu_set_t` can name.
const MAX_CORES: usize = 1024;

/// How a machine's cores are divided between the two sides of a run.
///
/// Its text is `split`, `shared`, or two lists in the form of `taskset`, the client's first: `0-2/3,7`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cores {
    /// Each side has half of the cores to itself, as if it had a machine of its own. A lone core is shared.
    #[default]
    Split,
    /// Both sides use every core.
    Shared,
    /// Each side uses the cores with these numbers.
    Listed {
        /// The client's.
        client: Vec<usize>,
        /// The server's.
        server: Vec<usize>,
    },
}

impl Cores {
    /// `remote` has the cores of the server's machine, if that is another.
    pub(crate) fn place(&self, remote: Option<Vec<usize>>) -> Result<Placement, Error> {
        let offered = remote.clone().unwrap_or_else(available);
        let (client_cores, server_cores) = match self {
            Self::Listed { client, server } => (client.clone(), server.clone()),
            _ if remote.is_some() => (usable(), offered.clone()),
            Self::Split => split(usable(), first_sibling),
            Self::Shared => (usable(), usable()),
        };
        check(&client_cores, available())?;
        check(&server_cores, offered)?;
        Ok(Placement {
            client_cores,
            server_cores,
        })
    }
}

impl FromStr for Cores {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        const EXPECTED: &str = "split, shared, or the client's and the server's, such as 0-2/3,7";
        let listed = || {
            let (client, server) = text.split_once('/')?;
            Some(Self::Listed {
                client: list(client)?,
                server: list(server)?,
            })
        };
        match text {
            "split" => Ok(Self::Split),
            "shared" => Ok(Self::Shared),
            _ => listed().ok_or_else(|| Mistake::value("cores", text, EXPECTED)),
        }
    }
}

fn check(cores: &[usize], available: Vec<usize>) -> Result<(), Error> {
    match cores.iter().find(|core| !available.contains(core)) {
        Some(&core) => Err(Error::NoSuchCore { core, available }),
        None => Ok(()),
    }
}

/// Keeps this thread, and the threads and processes that it starts, on `cores`. An empty list changes nothing.
#[cfg(target_os = "linux")]
pub(crate) fn pin(cores: &[usize]) -> io::Result<()> {
    if !cores.is_empty() {
        check(cores, available()).map_err(io::Error::other)?;
        let mut set = rustix::thread::CpuSet::new();
        cores.iter().for_each(|&core| set.set(core));
        rustix::thread::sched_setaffinity(None, &set)?;
    }
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn pin(cores: &[usize]) -> io::Result<()> {
    match cores {
        [] => Ok(()),
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// The cores that this thread may use, or none if the system does not say.
pub(crate) fn available() -> Vec<usize> {
    let status = fs::read_to_string("/proc/thread-self/status").unwrap_or_default();
    let mut lines = status.lines();
    let cores = lines.find_map(|line| line.strip_prefix("Cpus_allowed_list:"));
    cores.and_then(list).unwrap_or_default()
}

/// As many of the available cores as a container's CPU quota can keep busy.
fn usable() -> Vec<usize> {
    let quota = std::thread::available_parallelism().map_or(MAX_CORES, usize::from);
    within_quota(available(), quota, first_sibling)
}

/// Takes a physical core's second thread only when all have been given a first.
fn within_quota(
    mut cores: Vec<usize>,
    quota: usize,
    physical: impl Fn(usize) -> usize,
) -> Vec<usize> {
    cores.sort_by_cached_key(|&core| physical(core) != core);
    cores.truncate(quota);
    cores.sort_unstable();
    cores
}

/// The threads of one physical core slow each other down, so they go to the same side where they can.
fn split(mut cores: Vec<usize>, physical: impl Fn(usize) -> usize) -> (Vec<usize>, Vec<usize>) {
    if cores.len() < 2 {
        return (cores.clone(), cores);
    }
    cores.sort_by_cached_key(|&core| physical(core));
    let half = cores.len() / 2;
    let is_boundary = |&at: &usize| physical(cores[at - 1]) != physical(cores[at]);
    let mut server = cores.split_off((1..=half).rfind(is_boundary).unwrap_or(half));
    cores.sort_unstable();
    server.sort_unstable();
    (cores, server)
}

fn first_sibling(core: usize) -> usize {
    let path = format!("/sys/devices/system/cpu/cpu{core}/topology/thread_siblings_list");
    let siblings = list(&fs::read_to_string(path).unwrap_or_default());
    siblings.map_or(core, |siblings| siblings[0])
}

/// Reads `0-2,7`. The list is ascending, and never empty.
fn list(text: &str) -> Option<Vec<usize>> {
    let number = |text: &str| {
        text.trim()
            .parse()
            .ok()
            .filter(|&core: &usize| core < MAX_CORES)
    };
    let mut cores = std::collections::BTreeSet::new();
    for range in text.split(',') {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let range = number(first)?..=number(last)?;
        cores.extend((!range.is_empty()).then_some(range)?);
    }
    Some(cores.into_iter().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_physical_core_goes_to_one_side() {
        let halves =
            |count: usize, physical: usize| split((0..count).collect(), |core| core % physical);
        assert_eq!(halves(4, 2), (vec![0, 2], vec![1, 3]));
        assert_eq!(halves(6, 3), (vec![0, 3], vec![1, 2, 4, 5]));
        assert_eq!(halves(3, 3), (vec![0], vec![1, 2]));
        assert_eq!(halves(2, 1), (vec![0], vec![1]));
        assert_eq!(halves(1, 1), (vec![0], vec![0]));
    }

    #[test]
    fn a_quota_counts_as_the_number_of_cores() {
        let usable = |quota| within_quota((0..8).collect(), quota, |core| core / 2 * 2);
        assert_eq!(usable(2), [0, 2]);
        assert_eq!(usable(5), [0, 1, 2, 4, 6]);
        assert_eq!(usable(64).len(), 8);
    }

    #[test]
    fn lists_are_read_as_taskset_reads_them() {
        let client = vec![0, 1, 2];
        let server = vec![3, 7];
        assert_eq!("0-2/7,3".parse(), Ok(Cores::Listed { client, server }));
        for text in ["", "0", "0/", "2-1/3", "0/1024", "0/1/2", "half"] {
            assert!(text.parse::<Cores>().is_err(), "{text}");
        }
    }
}
