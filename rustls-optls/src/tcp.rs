//! Opening TCP connections, and the options that all of ours have.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use tokio::net::{TcpStream, ToSocketAddrs, lookup_host};
use tokio::task::JoinSet;
use tokio::time::sleep;

/// The head start of each address over the next, as RFC 8305 recommends.
const ATTEMPT_DELAY: Duration = Duration::from_millis(250);
/// Notices a vanished peer after two minutes.
const KEEPALIVE: TcpKeepalive = TcpKeepalive::new()
    .with_time(Duration::from_mins(1))
    .with_interval(Duration::from_secs(10))
    .with_retries(6);

/// Races the addresses of a name as in RFC 8305, so that a silent one does not hide the others.
///
/// # Errors
///
/// The resolver's error, or that of the last address to fail.
pub async fn connect(name: impl ToSocketAddrs) -> io::Result<TcpStream> {
    let mut untried = alternate_families(lookup_host(name).await?).into_iter();
    if let [only] = untried.as_slice() {
        // A race would cost a task, and waking a thread for it.
        return TcpStream::connect(only).await.map(tuned);
    }
    let mut attempts = JoinSet::new();
    let mut failure = io::Error::new(ErrorKind::NotFound, "the name has no address");
    loop {
        if let Some(address) = untried.next() {
            attempts.spawn(TcpStream::connect(address));
        }
        let attempt = tokio::select! {
            attempt = attempts.join_next() => attempt,
            () = sleep(ATTEMPT_DELAY), if untried.len() > 0 => continue,
        };
        match attempt.transpose()? {
            Some(Ok(stream)) => return Ok(tuned(stream)),
            Some(Err(error)) => failure = error,
            None => return Err(failure),
        }
    }
}

/// Sets our options. They fail only on a connection that is already broken, which its first use reports.
pub(crate) fn tuned(stream: TcpStream) -> TcpStream {
    // Whatever we write is ready, so Nagle's algorithm could only delay it.
    let _ = stream.set_nodelay(true);
    let _ = SockRef::from(&stream).set_tcp_keepalive(&KEEPALIVE);
    stream
}

/// Keeps the resolver's order within each family, and its first choice first.
fn alternate_families(addresses: impl Iterator<Item = SocketAddr>) -> Vec<SocketAddr> {
    let mut counts = [0, 0];
    let mut ranked = Vec::new();
    for address in addresses {
        let count = &mut counts[usize::from(address.is_ipv6())];
        *count += 1;
        ranked.push((*count, address));
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, address)| address).collect()
}

#[cfg(test)]
mod tests {
    use tokio::net::{TcpListener, TcpSocket};

    use super::*;

    #[test]
    fn families_take_turns() {
        let addresses = [
            "[::1]:1",
            "[::2]:2",
            "[::3]:3",
            "127.0.0.1:4",
            "127.0.0.2:5",
        ];
        let addresses = addresses.into_iter().map(|text| text.parse().unwrap());
        let ports = Vec::from_iter(alternate_families(addresses).iter().map(SocketAddr::port));
        assert_eq!(ports, [1, 4, 2, 5, 3]);
    }

    #[tokio::test]
    async fn silent_and_refusing_addresses_do_not_hide_a_good_one() {
        let bound = || {
            let socket = TcpSocket::new_v4().unwrap();
            socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
            socket
        };
        let silent = bound().listen(0).unwrap();
        let silent_address = silent.local_addr().unwrap();
        let _fills_the_backlog = TcpStream::connect(silent_address).await.unwrap();
        let refusing = bound();
        let refusing_address = refusing.local_addr().unwrap();
        let good = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let good_address = good.local_addr().unwrap();

        let addresses = [silent_address, refusing_address, good_address];
        let racing = tokio::time::timeout(Duration::from_mins(1), connect(&addresses[..]));
        let stream = racing.await.unwrap().unwrap();
        assert_eq!(stream.peer_addr().unwrap(), good_address);
        assert!(SockRef::from(&stream).keepalive().unwrap());

        let error = connect(refusing_address).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::ConnectionRefused);
    }
}
