//! Why an experiment could not be planned or run.
#![expect(missing_docs, reason = "each error's message says when it occurs")]

use std::path::PathBuf;

use bench_results::{Case, Load, Mistake};
use optls_files::escaped;

/// Why an experiment could not be run. A handshake that fails is no error, but a sample.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    Files(#[from] bench_results::Error),
    #[error(transparent)]
    Network(#[from] netsetup::Error),
    #[error("{}: {}", .0.display(), .1)]
    Plan(PathBuf, PlanError),
    #[error("cannot resume the run in {}: it was merged; resume its parts, and merge them again", .0.display())]
    Merged(PathBuf),
    #[error("cannot resume the run: it began with {}, and this is {}", escaped(.then), escaped(.now))]
    OtherMachine { then: String, now: String },
    #[error(
        "the link \"real\" needs a server on another machine, and such a server needs that link"
    )]
    RealPath,
    #[error("pcaps and outside cases need an emulated link, since the real path is not captured")]
    NotCaptured,
    #[error("core {core} is not available; the available ones are {available:?}")]
    NoSuchCore { core: usize, available: Vec<usize> },
    #[error("cannot make the certificates of {case}: {cause}")]
    Credentials { case: String, cause: String },
    /// A client's or a server's process could not be made ready. The text names the side, and has its own words.
    #[error("{}", escaped(.0))]
    Worker(String),
}

/// What is wrong with a plan.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PlanError {
    #[error("line {0}: {1}")]
    OnLine(usize, Box<PlanError>),
    #[error(transparent)]
    Text(#[from] Mistake),
    #[error("key=hybrid needs exchange=mlkem or exchange=x25519-csidh")]
    HybridKeyWithoutX25519,
    #[error("optls/x25519 is X25519 alone, so it has no choice of exchange, key or backend")]
    ClassicalWithOptions,
    /// The set with this name is used only beside X25519.
    #[error("{0} needs key=hybrid, and exchange=mlkem or exchange=x25519-csidh")]
    NeedsX25519(&'static str),
    #[error("a modelled NIKE has no back end")]
    ModelWithBackend,
    #[error("{0} is a real algorithm; give the model another name")]
    ModelOfRealName(String),
    #[error("two models are named {0}")]
    ModelTwice(String),
    #[error("the sizes of {0:?} must be {1} to 100000000 bytes")]
    ModelSize(String, usize),
    #[error("the times of {0:?} must be 0s to 60s")]
    ModelTime(String),
    #[error("{0} names more algorithms in ca than its chain has authorities; raise chain")]
    MoreAuthoritiesThanLevels(Box<Case>),
    #[error(
        "the {what} of {case} would take about {bytes} bytes, and TLS here carries at most {most}"
    )]
    TooLargeForTls {
        case: Box<Case>,
        what: &'static str,
        bytes: usize,
        most: usize,
    },
    #[error("the experiment has no {0}; add {0} = [\"...\"]")]
    Missing(&'static str),
    #[error("the sweep over {0} has no values")]
    EmptySweep(&'static str),
    #[error("no case of the experiment has the option {0}")]
    NothingToSweep(&'static str),
    #[error("{0:?} is no case or link of the plan")]
    NotInPlan(String),
    #[error(
        "an experiment cannot hold experiments, commands, algorithms, names, baseline, metric or quantile; those go at the top of the plan"
    )]
    Nested,
    #[error("{0} must be 1 to {1}, not {2}")]
    Count(&'static str, u64, u64),
    #[error("{0} must be 1ms to 1000h")]
    Time(&'static str),
    #[error("{0} is in the plan twice")]
    RowTwice(String),
    #[error("the plan has no [outside.{0}] with the commands of outside/{0}")]
    NoCommands(String),
    #[error("the server's and the client's command need {{port}}")]
    NoPort,
    #[error("{0} cannot be put under load: its client is a command for one connection")]
    OutsideUnderLoad(Box<Case>),
    #[error("{0} cannot be put under load: each client would need a ticket of its own")]
    ResumedUnderLoad(Box<Case>),
    #[error("{0} cannot be put under load: one process plays all clients, so it cannot be slowed")]
    SlowdownUnderLoad(Box<Case>),
    #[error("the clients of a load share one server, so pairs must be 1")]
    PairsUnderLoad,
    #[error("a load level must have 1 to {} clients", Load::MAX_CLIENTS)]
    LevelSize,
}
