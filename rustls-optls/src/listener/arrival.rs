//! A connection's way from the port to the application.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use rustls::ServerConnection;
use rustls::pki_types::UnixTime;
use tokio::io::AsyncRead;
use tokio::time::timeout;
use tokio_util::io::InspectReader;

use super::handle::ListenerHandle;
use super::peer::{Admission, Peer};
use super::proxy::read_proxy_header;
use super::socket::Socket;
use super::unserved::Witness;
use crate::Error;
use crate::driver::Tokio;

/// A proxy sends its header as soon as it has connected.
const PROXY_DEADLINE: Duration = Duration::from_secs(10);

pub(super) struct Arrival {
    pub(super) listener: ListenerHandle,
    pub(super) socket: Socket,
    pub(super) is_proxied: bool,
    pub(super) witness: Witness,
}

pub(super) enum Outcome {
    Established(Socket, Box<ServerConnection>, Peer, Witness),
    /// The witness has the error.
    Failed(Witness),
    /// A health check, or a connection that the listener closed.
    Gone,
}

impl Arrival {
    pub(super) async fn run(mut self) -> Outcome {
        let entry = &self.socket.entry;
        let mut has_spoken = false;
        let outcome = tokio::select! {
            biased;
            _ = entry.closed() => return Outcome::Gone,
            outcome = self.handshake(&mut has_spoken) => outcome,
        };
        let (connection, peer) = match outcome {
            Ok(finished) => finished,
            Err(_) if entry.closure().is_some() => return Outcome::Gone,
            Err(Error::Closed | Error::Io(_)) if !has_spoken => {
                self.witness.dismiss();
                return Outcome::Gone;
            }
            Err(error) => {
                self.witness.error = Some(error);
                return Outcome::Failed(self.witness);
            }
        };
        let has_place = tokio::select! {
            biased;
            _ = entry.closed() => false,
            has_place = self.listener.0.connections.establish(entry) => has_place,
        };
        self.witness.found_no_place = !has_place;
        match has_place {
            true => Outcome::Established(self.socket, connection, peer, self.witness),
            false => Outcome::Gone,
        }
    }

    /// Sets `has_spoken` at the client's first byte. A proxy's valid header does not count.
    async fn handshake(
        &self,
        has_spoken: &mut bool,
    ) -> Result<(Box<ServerConnection>, Peer), Error> {
        let listener = &self.listener.0;
        let entry = &self.socket.entry;
        if self.is_proxied {
            let mut io = watched(&self.socket, has_spoken);
            let header = timeout(PROXY_DEADLINE, read_proxy_header(&mut io));
            if let Some(ends) = header.await.map_err(|_| Error::TimedOut)?? {
                listener.connections.set_ends(entry, ends);
            }
        }
        *has_spoken = false;

        let sweeps = listener.sweeps.load(SeqCst);
        let start = UnixTime::now();
        let mut io = watched(&self.socket, has_spoken);
        let ends = entry.ends();
        let reached = Some(ends.server.ip());
        let shown = self.witness.shown.clone();
        let accepting = Box::pin((listener.acceptor).handshake(
            Tokio(&mut io),
            entry.client_ip(),
            reached,
            shown,
        ));
        let connection = Box::new(accepting.await?);
        let peer = Peer::new(ends.client, &connection, Some(&listener.acceptor));
        let admit = || Admission::new(peer.clone(), start, &listener.acceptor);
        let admission = entry.admission.get_or_init(admit);
        // A sweep during the handshake could not see this client, whom an older policy admitted.
        if listener.sweeps.load(SeqCst) != sweeps {
            admission.check(&listener.acceptor)?;
        }
        Ok((connection, peer))
    }
}

fn watched<S: AsyncRead>(io: S, has_spoken: &mut bool) -> InspectReader<S, impl FnMut(&[u8])> {
    InspectReader::new(io, |bytes| *has_spoken |= !bytes.is_empty())
}
