//! The blocking wrapper, over loopback TCP and over a transport that misbehaves on cue.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use kemtls::{Connection, Error, Stream};
use rustls::AlertDescription;

use crate::pair::{Mode, Pair, Setup, drain};
use crate::wiretap::records;

fn over_tcp(pair: Pair) -> [Stream<TcpStream>; 2] {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let socket = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let server = Stream::new(pair.server, listener.accept().unwrap().0);
    [Stream::new(pair.client, socket), server]
}

#[test]
fn a_megabyte_is_echoed() {
    let data = Vec::from_iter((0..1 << 20).map(|n: u32| (n % 251) as u8));
    for mode in Mode::BOTH {
        let [mut client, mut server] = over_tcp(Setup::small().pair(mode));
        let server = thread::spawn(move || {
            let mut request = Vec::new();
            server.read_to_end(&mut request)?;
            server.write_all(&request)?;
            server.close()
        });
        client.write_all(&data).unwrap();
        client.close().unwrap();
        let mut reply = Vec::new();
        client.read_to_end(&mut reply).unwrap();
        server.join().unwrap().unwrap();
        assert!(reply == data);
    }
}

#[test]
fn a_refusal_reaches_both_ends() {
    let client = Setup::small().client(Mode::Plain);
    let [mut client, mut server] = over_tcp(Pair::new(client, Setup::small().server()));
    let server = thread::spawn(move || server.complete_handshake().unwrap_err());
    let error = client.write(b"request").unwrap_err().downcast().unwrap();
    assert!(matches!(error, Error::CertificateRefused(_)), "{error}");
    let error: Error = server.join().unwrap().downcast().unwrap();
    assert_eq!(error, Error::AlertReceived(AlertDescription::DecryptError));
}

#[test]
fn a_peer_that_leaves_is_an_unexpected_end() {
    let [client, mut server] = over_tcp(Setup::small().pair(Mode::Plain));
    drop(client);
    assert_eq!(
        server.read(&mut [0]).unwrap_err().kind(),
        ErrorKind::UnexpectedEof
    );
}

#[test]
fn the_request_and_the_finished_share_one_write() {
    for (mode, flights) in [(Mode::Plain, [1, 3]), (Mode::Predistributed, [1, 2])] {
        let pair = Setup::small().pair(mode);
        let mut client = Stream::new(pair.client, Echo::new(pair.server, false));
        client.write_all(b"request").unwrap();
        let writes = client.get_ref().writes.iter();
        assert_eq!(
            Vec::from_iter(writes.map(|write| records(write).len())),
            flights
        );
    }
}

#[test]
fn calls_that_time_out_can_be_repeated_without_loss() {
    fn patiently<T>(mut call: impl FnMut() -> io::Result<T>) -> T {
        loop {
            match call() {
                Err(error) if error.kind() == ErrorKind::TimedOut => {}
                outcome => return outcome.unwrap(),
            }
        }
    }
    let pair = Setup::small().pair(Mode::Plain);
    let mut client = Stream::new(pair.client, Echo::new(pair.server, true));
    for part in [b"one ", b"two."] {
        assert_eq!(patiently(|| client.write(part)), 4);
    }
    patiently(|| client.close());
    let mut reply = Vec::new();
    patiently(|| client.read_to_end(&mut reply));
    assert_eq!(reply, b"one two.");
}

/// A transport with an echo server behind it.
struct Echo {
    server: Connection,
    replies: VecDeque<u8>,
    writes: Vec<Vec<u8>>,
    /// Whether it moves a few bytes at a time, between timeouts and interruptions.
    stutters: bool,
    calls: usize,
}

impl Echo {
    fn new(server: Connection, stutters: bool) -> Self {
        Self {
            server,
            replies: VecDeque::new(),
            writes: Vec::new(),
            stutters,
            calls: 0,
        }
    }

    fn allowance(&mut self, wanted: usize) -> io::Result<usize> {
        self.calls += 1;
        match self.calls % 3 {
            _ if !self.stutters => Ok(wanted),
            0 => Err(ErrorKind::TimedOut.into()),
            1 => Err(ErrorKind::Interrupted.into()),
            _ => Ok(wanted.min(7)),
        }
    }
}

impl Read for Echo {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.allowance(buffer.len())?;
        self.replies.read(&mut buffer[..len])
    }
}

impl Write for Echo {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..self.allowance(bytes.len())?];
        self.writes.push(bytes.to_vec());
        self.server.receive(bytes)?;
        let request = drain(&mut self.server);
        if !request.is_empty() {
            self.server.write(&request)?;
        }
        if self.server.read(&mut [0])? == Some(0) {
            self.server.close()?;
        }
        self.replies.extend(self.server.take_output());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
