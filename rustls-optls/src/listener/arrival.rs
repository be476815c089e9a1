//! A connection's way from the port to the application.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::server::TlsStream;
use tokio_util::io::InspectReader;

use super::registry::Registration;
use super::{Peer, Shared, proxy};
use crate::Error;

pub(super) struct Arrival {
    pub(super) shared: Arc<Shared>,
    pub(super) registration: Arc<Registration>,
    pub(super) is_proxied: bool,
}

pub(super) enum Outcome<S> {
    Established(Box<TlsStream<S>>, Peer),
    Failed(SocketAddr, Error),
    /// A health check, or a connection that the listener closed.
    Gone,
}

impl Arrival {
    pub(super) async fn run<S: AsyncRead + AsyncWrite + Unpin>(self, io: S) -> Outcome<S> {
        let entry = &self.registration.entry;
        let mut has_spoken = false;
        let outcome = tokio::select! {
            biased;
            _ = entry.closed() => return Outcome::Gone,
            outcome = self.handshake(io, &mut has_spoken) => outcome,
        };
        match outcome {
            _ if entry.closure().is_some() => Outcome::Gone,
            Ok((stream, peer)) => Outcome::Established(Box::new(stream), peer),
            Err(Error::Closed | Error::Io(_)) if !has_spoken => Outcome::Gone,
            Err(error) => Outcome::Failed(entry.ends().client, error),
        }
    }

    /// Sets `has_spoken` at the client's first byte. A proxy's valid header does not count.
    async fn handshake<S: AsyncRead + AsyncWrite + Unpin>(
        &self,
        mut io: S,
        has_spoken: &mut bool,
    ) -> Result<(TlsStream<S>, Peer), Error> {
        let (acceptor, registration) = (&self.shared.acceptor, &self.registration);
        if self.is_proxied {
            if let Some(ends) = proxy::read(&mut watched(&mut io, has_spoken)).await? {
                registration.set_ends(ends);
            }
            *has_spoken = false;
        }
        let ends = registration.entry.ends();
        let sweeps = self.shared.sweeps.load(SeqCst);
        let accepting = acceptor.accept_at(
            watched(&mut io, has_spoken),
            ends.source(),
            ends.server.ip(),
        );
        let (_, connection) = accepting.await?.into_inner();
        let peer = Peer::new(ends.client, &connection, Some(acceptor));
        let streams = acceptor.streams();
        let stream = streams
            .accept_with(io, |unused| *unused = connection)
            .await?;
        registration.entry.peer.get_or_init(|| peer.clone());
        registration.finish_handshake();
        // A sweep during the handshake could not see this client, whom an older policy admitted.
        if self.shared.sweeps.load(SeqCst) != sweeps && peer.is_optls() {
            acceptor.check_client(&peer.certificates)?;
        }
        Ok((stream, peer))
    }
}

fn watched<S: AsyncRead>(io: S, has_spoken: &mut bool) -> InspectReader<S, impl FnMut(&[u8])> {
    InspectReader::new(io, |bytes| *has_spoken |= !bytes.is_empty())
}
