//! Whether a service could serve a client just now.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, anyhow, ensure};
use humantime::format_rfc3339_seconds;
use tokio::io::AsyncWriteExt;
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::endpoint::{Address, socket};

const PROBE_TIMEOUT: Duration = Duration::from_secs(2);
/// However many ask, the next hop gets one connection in this time.
const VERDICT_LIFETIME: Duration = Duration::from_secs(1);

/// Where a service passes its connections on to.
pub struct NextHop {
    address: Address,
    /// What it demands of every connection.
    header: &'static [u8],
    last_probe: Arc<Mutex<Option<Probe>>>,
}

struct Probe {
    ended: Instant,
    verdict: Result<(), String>,
}

impl NextHop {
    pub fn new(address: Address, header: &'static [u8]) -> Self {
        Self {
            address,
            header,
            last_probe: Arc::default(),
        }
    }

    async fn check(&self) -> Result<()> {
        let mut last = self.last_probe.clone().lock_owned().await;
        let recent = (last.as_ref()).filter(|probe| probe.ended.elapsed() < VERDICT_LIFETIME);
        let verdict = match recent {
            Some(probe) => probe.verdict.clone(),
            None => {
                let probing = probe(self.address.clone(), self.header);
                // As a task it is recorded even if the asker hangs up.
                let recording = async move { last.insert(probing.await).verdict.clone() };
                tokio::spawn(recording).await?
            }
        };
        verdict.map_err(|cause| anyhow!(cause))
    }
}

/// The error says what is wrong.
pub async fn check(expiry: Option<SystemTime>, next_hop: Option<&NextHop>) -> Result<()> {
    if let Some(expiry) = expiry {
        ensure!(
            SystemTime::now() <= expiry,
            "our certificate expired at {}",
            format_rfc3339_seconds(expiry.max(SystemTime::UNIX_EPOCH))
        );
    }
    match next_hop {
        Some(next_hop) => next_hop.check().await,
        None => Ok(()),
    }
}

/// Connects, and closes in good order.
async fn probe(address: Address, header: &[u8]) -> Probe {
    let visit = async {
        let mut socket = socket::connect(&address, PROBE_TIMEOUT).await?;
        (socket.write_all(header).await).with_context(|| format!("cannot write to {address}"))
    };
    let verdict = visit.await.map_err(|error| format!("{error:#}"));
    Probe {
        ended: Instant::now(),
        verdict,
    }
}
