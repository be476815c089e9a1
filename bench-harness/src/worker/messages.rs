//! What a run and its workers say to each other, as lines of JSON.

use std::io::{self, BufRead, Write};
use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, SystemTime};

use bench_results::{Case, Measurement, Models};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Credentials;
use super::tap::Mark;
use super::wire::Message;

/// Each is answered with a `Result<_, String>`.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Request {
    /// Use only these cores. It comes before the worker has threads that compute. Answer: `()`.
    Pin(Vec<usize>),
    /// Answer: a [`Host`](crate::host::Host) that runs these cases.
    Describe(Vec<Case>),
    /// Listen on this address, or without one on the address that ssh came in on. Answer: the `SocketAddr`.
    Listen { address: Option<IpAddr>, port: u16 },
    /// Be the far end of a measurement of the path. Answer: the rate of the upload, in bits a second.
    AnswerProbes,
    /// Part of a measurement of capacity.
    Load(super::load::Order),
    /// Make the keys and certificates of a case. Answer: its [`Credentials`].
    Issue(Case, Models),
    /// Be the client of their case when asked. Answer: `()`.
    AddClient(Credentials),
    /// Be the server of their case when asked. Answer: `()`.
    AddServer(Credentials),
    /// Compute what the case allows before the clock starts. Answer: `()`.
    Prepare(Case),
    /// Wait, then make a handshake and a request. Answer: a [`ClientAccount`].
    Connect {
        case: Case,
        server: SocketAddr,
        delay: Duration,
        timeout: Duration,
    },
    /// Serve one handshake and request. Answer: an [`Activity`].
    Accept { case: Case, timeout: Duration },
}

/// What one side did during a handshake.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Activity {
    /// The time from which the marks count, on the one clock that both processes can name.
    pub origin: SystemTime,
    pub marks: Vec<Mark>,
    /// With what was computed beforehand.
    pub cpu_s: f64,
    /// For how long its threads were ready to run, and had no core.
    pub waited_s: f64,
    /// When a server had verified the client's Finished, on the clock of its marks.
    pub established_s: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct ClientAccount {
    /// All but the CPU times and the server's completion.
    pub measurement: Measurement,
    pub activity: Activity,
    pub client_messages: Vec<Message>,
    pub server_messages: Vec<Message>,
    /// The traffic secrets, as lines of an `SSLKEYLOGFILE`.
    pub key_log: String,
}

pub(crate) fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    pipe.write_all((serde_json::to_string(message)? + "\n").as_bytes())?;
    pipe.flush()
}

/// `None` once the other end has gone.
pub(crate) fn receive<T: DeserializeOwned>(pipe: &mut impl BufRead) -> io::Result<Option<T>> {
    let mut line = String::new();
    match pipe.read_line(&mut line)? {
        0 => Ok(None),
        _ => Ok(Some(serde_json::from_str(&line)?)),
    }
}
