//! What a handshake waits for: the peer's bytes, its turn to compute, and its computations. All within one deadline.

mod budget;
mod context;
#[cfg(feature = "unstable-lab")]
pub(crate) mod stepped;
mod transport;

use std::future::pending;
use std::mem;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

#[cfg(feature = "listener")]
pub(crate) use budget::network;
pub(crate) use budget::{Budget, Claim, Limits, Permit};
pub(crate) use context::Context;
use transport::PARTING_TIME;
pub(crate) use transport::{Blocking, Pace, Tokio, Transport, block_on};

use crate::error::Error;
use crate::events::Phase;
use crate::nike::CancelToken;
use crate::records::Inbox;
use crate::settings::Settings;

/// Below rustls's 16 KiB of buffered plaintext, so that it takes whatever the last read brings beyond the handshake.
const READ_LEN: usize = 4096;
/// A full queue may be full of clients that have just left. This gives their tasks time to notice.
const SECOND_CHANCE: Duration = Duration::from_millis(20);
const DRAIN_READS: usize = 64;
/// The record that rustls answers a ServerHello with. It can wait for the next flight.
const CHANGE_CIPHER_SPEC: &[u8] = &[20, 3, 3, 0, 1, 1];

/// The I/O and the computations of one handshake. Dropping it ends them.
///
/// Whatever waits first sends the output.
pub(crate) struct Driver<T> {
    pub inbox: Inbox,
    pub output: Vec<u8>,
    pub context: Context,
    /// How long the whole handshake may take, by what is known of it now.
    pub timeout: Duration,
    /// Whether the peer can only be waiting for us, so that its leaving or its alert ends our work.
    pub is_awaited: bool,
    transport: T,
    start: Instant,
    cancel: CancelToken,
}

impl<T: Transport> Driver<T> {
    pub fn new(transport: T, settings: Arc<Settings>, timeout: Duration) -> Self {
        let cancel = CancelToken::new();
        Self {
            inbox: Inbox::default(),
            output: Vec::new(),
            context: Context::new(settings, cancel.clone()),
            timeout,
            is_awaited: false,
            transport,
            start: Instant::now(),
            cancel,
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.start.elapsed()
    }

    /// Waits for more of the peer's bytes.
    pub async fn receive(&mut self) -> Result<(), Error> {
        within::<T, _>(self.time_left(), self.send()).await?;
        within::<T, _>(self.time_left(), self.read()).await
    }

    /// Waits for a permit to compute.
    pub async fn admit(&mut self, budget: &Arc<Budget>, claim: Claim) -> Result<Permit, Error> {
        let turn = async {
            match budget.admit(claim).await {
                Err(Error::Overloaded) => {
                    T::within(SECOND_CHANCE, pending::<()>()).await;
                    budget.admit(claim).await
                }
                outcome => outcome,
            }
        };
        let settings = self.context.settings.clone();
        let turn = async {
            match claim {
                Claim::Outgoing { .. } => turn.await,
                _ => settings.events.time_waiting(Phase::Queue, turn).await,
            }
        };
        within::<T, _>(self.time_left(), self.during(turn)).await
    }

    /// Runs `work`, which keeps `permit` until it has ended.
    pub async fn compute<R: Send + 'static>(
        &mut self,
        pace: Pace,
        permit: impl Send + 'static,
        work: impl FnOnce(&Context) -> R + Send + 'static,
    ) -> Result<R, Error> {
        let context = self.context.clone();
        let job = T::run(pace, move || {
            let _permit = permit;
            work(&context)
        });
        within::<T, _>(self.time_left(), self.during(job)).await
    }

    /// Sends the last of the output. After an error that is the alert, which leaves even if the deadline has passed.
    pub async fn conclude<C>(&mut self, outcome: Result<C, Error>) -> Result<C, Error> {
        let Err(error) = &outcome else {
            within::<T, _>(self.time_left(), self.send()).await?;
            return outcome;
        };
        self.cancel.cancel();
        let told = within::<T, _>(PARTING_TIME, self.send()).await.is_ok();
        if told && error.is_about_size() {
            T::within(PARTING_TIME, self.drain()).await;
        }
        outcome
    }

    /// Sends first. Under tokio `work` starts even if the peer does not read, so that a chain too long for the
    /// socket's buffer holds no permit. ServerHello always fits that buffer.
    async fn during<R>(
        &mut self,
        work: impl Future<Output = Result<R, Error>>,
    ) -> Result<R, Error> {
        let watch = self.is_awaited && T::CAN_WATCH;
        let mut work = pin!(work);
        {
            let mut send = pin!(self.send());
            tokio::select! {
                biased;
                sent = &mut send => sent?,
                result = &mut work => return send.await.and(result),
            }
        }
        loop {
            tokio::select! {
                // No work starts for a peer that has already left.
                biased;
                received = self.read(), if watch => received?,
                result = &mut work => return result,
            }
            if let Some(alert) = self.inbox.waiting_alert() {
                return Err(rustls::Error::AlertReceived(alert).into());
            }
        }
    }

    async fn send(&mut self) -> Result<(), Error> {
        if self.output.is_empty() || self.output == CHANGE_CIPHER_SPEC {
            return Ok(());
        }
        self.transport.write(&mem::take(&mut self.output)).await
    }

    async fn read(&mut self) -> Result<(), Error> {
        let mut buffer = [0; READ_LEN];
        match self.transport.read(&mut buffer).await? {
            0 => Err(Error::Closed),
            len => self.inbox.push(&buffer[..len]),
        }
    }

    /// Closing a socket with unread bytes resets the connection, and the peer may then never see our alert.
    async fn drain(&mut self) {
        let mut buffer = [0; READ_LEN];
        for _ in 0..DRAIN_READS {
            match self.transport.read(&mut buffer).await {
                // A blocking read has no limit of ours, so it is tried again only if more seems to wait.
                Ok(len) if len == READ_LEN || (len > 0 && T::CAN_WATCH) => {}
                _ => break,
            }
        }
    }

    fn time_left(&self) -> Duration {
        self.timeout.saturating_sub(self.elapsed())
    }
}

impl<T> Drop for Driver<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

async fn within<T: Transport, R>(
    left: Duration,
    work: impl Future<Output = Result<R, Error>>,
) -> Result<R, Error> {
    if left.is_zero() {
        return Err(Error::TimedOut);
    }
    T::within(left, work).await.unwrap_or(Err(Error::TimedOut))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nike::{KeyError, KeyPolicy, Set};

    #[test]
    fn dropping_a_driver_cancels_its_computations() {
        let settings = Settings::new(KeyPolicy::fresh()).into();
        let mut io = std::io::empty();
        let driver = Driver::new(Blocking(&mut io), settings, Duration::MAX);
        let context = driver.context.clone();
        let set: Set = "ctidh-512".parse().unwrap();
        assert!(context.ephemeral_key(set, &[]).is_ok());
        drop(driver);
        let cancelled = context.ephemeral_key(set, &[]).err();
        assert!(matches!(
            cancelled,
            Some(Error::Computation(KeyError::Cancelled))
        ));
    }
}
