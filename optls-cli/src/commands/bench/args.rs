//! The flags of `optls bench`, and the run that they describe.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use bench_harness::{Cores, Options, Plan, Run};
use bench_results::{Case, Load, Mistake, Remote, Shard};
use netsetup::{Emulator, Link};

use crate::exit::Usage;

/// Time handshakes between two network namespaces, over an emulated link
///
/// Without arguments, it compares OPTLS, KEMTLS and TLS 1.3 in about a minute. It needs Linux and iproute2, but not root.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  optls bench
  optls bench --case optls/ctidh-2048/pregen tls/x25519/ed25519 --link continental --samples 10 --out first
  optls bench --case kemtls/mlkem768 --link 200ms,46kbit,loss=1% --time 30s
  optls bench --preset paper --out table6
  optls bench --resume table6
  optls bench --resume first --samples 50
  optls bench --preset paper --shard 2/8 --out part-2
  optls bench --case optls/dctidh-2048/pregen --link continental --load rising
  optls bench --server me@other.example --out real")]
pub struct Args {
    /// optls/SET/MODE, tls/KEX/AUTH[/MODE], kemtls/[KEX/]KEM or kemtls-pdk/[KEX/]KEM, then options such as ,chain=2
    ///
    /// OPTLS's modes are ephemeral, pregen, known, mutual, resumed and reuse. TLS's are mutual and resumed.
    /// The options are chain=N, ca=ALGORITHM, padding=1kB, intermediates=cached, compression=zlib, slowdown=N and
    /// reply=200kB, and for OPTLS exchange=mlkem, exchange=x25519-csidh, key=hybrid and
    /// backend=NAME. The set x25519 is classical OPTLS. A MIKE set needs key=hybrid and an exchange.
    ///
    /// Without options, the CA signs with falcon512, and OPTLS is the paper's protocol: exchange=csidh,key=plain.
    /// For the suite that we recommend, add ,exchange=mlkem,key=hybrid.
    #[arg(long = "case", value_name = "CASE", num_args = 1..)]
    cases: Vec<Case>,
    /// A name or RTT,RATE, then options such as ,loss=1% [default: continental transatlantic]
    ///
    /// The names are continental, transatlantic, lte-m, nb-iot, leo and geo. The options are up=RATE, down=RATE,
    /// loss=1%, uploss, downloss, burst=PACKETS, badloss, goodloss, jitter=2ms, queue=PACKETS, seed=N, mtu=N and
    /// initcwnd=N.
    /// Rates count bits, in powers of 1000: 10Mbps is 10mbit.
    #[arg(long = "link", value_name = "LINK", num_args = 1..)]
    links: Vec<Link>,
    /// A built-in plan: default, or paper for all of the paper's Table 6
    #[arg(long, value_name = "NAME", value_parser = Plan::preset, conflicts_with_all = ["cases", "links"])]
    preset: Option<Plan>,
    /// A plan of your own, in TOML
    #[arg(long, value_name = "FILE", conflicts_with_all = ["cases", "links", "preset"])]
    plan: Option<PathBuf>,
    /// Handshakes for each case and link [default: 20, or the plan's]
    #[arg(long, value_name = "N")]
    samples: Option<u64>,
    /// Wall time for each case and link, such as 10s or 2min
    #[arg(long, value_parser = netsetup::units::duration)]
    time: Option<Duration>,
    /// Clients and servers at work at once, each pair on a link of its own [default: 1, or the plan's]
    #[arg(long, value_name = "N")]
    pairs: Option<u64>,
    /// Measure capacity: offer one server so many clients a second, such as 10,20,40, or rising until it falls behind
    ///
    /// Each load lasts for 100 clients, but 5 s to 2 min, or else for --time.
    #[arg(long, value_name = "RATES", conflicts_with_all = ["samples", "pairs", "pcap"])]
    load: Option<Load>,
    /// Keep every sample's packets in capture.pcap, and the secrets that decrypt them in keys.log
    #[arg(long)]
    pcap: bool,
    /// netem or builtin [default: netem, if the kernel has it]
    #[arg(long, value_name = "NAME")]
    emulator: Option<Emulator>,
    /// split gives each side half of the cores, shared gives both all, and 0-1/2,3 lists the client's and the server's [default: split]
    #[arg(long, value_name = "CORES")]
    cores: Option<Cores>,
    /// The folder for the samples and the report [default: a new one in target/bench]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Run only the Ith of N parts, counted from 1; optls merge joins them
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Finish the interrupted run in this folder, or extend it to --samples or --time
    #[arg(long, value_name = "DIR", conflicts_with_all = [
        "cases", "links", "preset", "plan", "pairs", "emulator", "cores", "out", "shard", "server", "load", "pcap",
    ])]
    resume: Option<PathBuf>,
    /// Be the client or the server of a run.
    #[arg(long, hide = true, exclusive = true)]
    pub(super) worker: bool,
    #[command(flatten)]
    remote: RemoteArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Two machines")]
struct RemoteArgs {
    /// Run the server there, through ssh, and measure over the real path in place of any link
    #[arg(long, value_name = "[USER@]HOST", conflicts_with_all = ["links", "emulator", "pcap"])]
    server: Option<String>,
    /// The ssh command with its options, such as "ssh -i key -p 2222" [default: ssh]
    #[arg(long, value_name = "COMMAND", requires = "server")]
    ssh: Option<String>,
    /// The command that starts optls there [default: optls]
    #[arg(long, value_name = "COMMAND", requires = "server")]
    server_program: Option<String>,
    /// The address to send handshakes to [default: the one on which ssh reached the server]
    #[arg(long, value_name = "IP", requires = "server")]
    server_address: Option<IpAddr>,
    /// The server's TCP port; further pairs take the next ones [default: any free port]
    #[arg(long, value_name = "PORT", requires = "server", value_parser = clap::value_parser!(u16).range(1..))]
    server_port: Option<u16>,
}

impl Args {
    /// The folder that the flags name, if any.
    pub(super) fn folder(&self) -> Option<PathBuf> {
        self.resume.as_ref().or(self.out.as_ref()).cloned()
    }

    /// Whether nothing was chosen to be measured.
    pub(super) fn is_first_look(&self) -> bool {
        let has_plan = self.plan.is_some() || self.preset.is_some() || self.resume.is_some();
        !has_plan && self.cases.is_empty() && self.links.is_empty()
    }

    pub(super) fn into_run(self, folder: &Path) -> Result<Run> {
        if self.resume.is_none() {
            return self.new_run(folder);
        }
        let run = Run::resume(folder)?.with_limits(self.samples, self.time);
        Ok(run.map_err(usage)?)
    }

    fn new_run(self, folder: &Path) -> Result<Run> {
        let plan = self.plan()?;
        let options = Options {
            emulator: self.emulator,
            cores: self.cores.unwrap_or_default(),
            shard: self.shard,
            remote: self.remote.remote().map_err(usage)?,
            pcap: self.pcap,
        };
        Ok(Run::new(plan, folder, options)?)
    }

    fn plan(&self) -> Result<Plan> {
        let plan = match (&self.plan, &self.preset) {
            (Some(path), _) => Ok(Plan::read(path)?),
            (_, Some(preset)) => Ok(preset.clone()),
            _ if self.is_first_look() => Plan::preset("default"),
            _ => Plan::matrix(&self.cases, &self.links),
        };
        let mut plan = plan.and_then(|plan| plan.with_limits(self.samples, self.time));
        if let Some(pairs) = self.pairs {
            plan = plan.and_then(|plan| plan.with_pairs(pairs));
        }
        if let Some(load) = &self.load {
            plan = plan.and_then(|plan| plan.with_load(load));
        }
        Ok(plan.map_err(usage)?)
    }
}

impl RemoteArgs {
    fn remote(self) -> Result<Option<Remote>, Mistake> {
        let ssh = bench_harness::words(self.ssh.as_deref().unwrap_or("ssh"))?;
        let program = self.server_program.as_deref().unwrap_or("optls");
        Ok(self.server.map(|destination| Remote {
            destination,
            ssh,
            worker: format!("{program} bench --worker"),
            address: self.server_address,
            port: self.server_port,
        }))
    }
}

fn usage(mistake: impl ToString) -> Usage {
    Usage(mistake.to_string())
}
