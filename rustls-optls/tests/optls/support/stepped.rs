//! Handshakes without sockets, threads or a runtime, with a record of every step.

use std::mem;

use rustls::{ClientConnection, ServerConnection};
use rustls_optls::lab::{self, Side, Status};
use rustls_optls::{Acceptor, Connector, Error, Negotiated};

use super::localhost;

pub struct End<C> {
    side: Side<C>,
    pub status: Status<C>,
    /// What it sent at each step, whether or not that was anything.
    pub sent: Vec<Vec<u8>>,
}

pub struct Handshake {
    pub client: End<ClientConnection>,
    pub server: End<ServerConnection>,
}

impl<C> End<C> {
    /// One step: up to the next job, or until it waits.
    pub fn step(&mut self, input: &[u8]) -> Vec<u8> {
        let output;
        (output, self.status) = self.side.step(input);
        self.sent.push(output.clone());
        output
    }

    /// All that it sends until it waits or ends.
    pub fn answer(&mut self, mut input: &[u8]) -> Vec<u8> {
        let mut flight = Vec::new();
        while self.is_computing() || (matches!(self.status, Status::Receiving) && !input.is_empty())
        {
            flight.extend(self.step(mem::take(&mut input)));
        }
        flight
    }

    pub fn is_computing(&self) -> bool {
        matches!(self.status, Status::Computing)
    }

    pub fn error(&self) -> Option<&Error> {
        match &self.status {
            Status::Done(outcome) => outcome.as_ref().err(),
            _ => None,
        }
    }

    pub fn connection(&self) -> &C {
        match &self.status {
            Status::Done(Ok(connection)) => connection,
            _ => panic!("unfinished, with the error {:?}", self.error()),
        }
    }
}

impl Handshake {
    pub fn new(connector: &Connector, acceptor: &Acceptor) -> Self {
        fn end<C>(side: Side<C>, status: Status<C>) -> End<C> {
            let sent = Vec::new();
            End { side, status, sent }
        }
        Self {
            client: end(lab::client(connector, localhost()), Status::Computing),
            server: end(lab::server(acceptor), Status::Receiving),
        }
    }

    pub fn run(connector: &Connector, acceptor: &Acceptor) -> Self {
        Self::new(connector, acceptor).finish(|_, _| {})
    }

    /// Runs until neither side has more to say. `relay` may change the client's flights, counted from 0.
    pub fn finish(mut self, mut relay: impl FnMut(usize, &mut Vec<u8>)) -> Self {
        let mut bytes = Vec::new();
        for number in 0.. {
            bytes = self.client.answer(&bytes);
            relay(number, &mut bytes);
            bytes = self.server.answer(&bytes);
            if let Status::Done(Ok(connection)) = &mut self.client.status {
                let mut tickets = &bytes[..];
                while !tickets.is_empty() && connection.read_tls(&mut tickets).is_ok() {
                    let _ = connection.process_new_packets();
                }
                break;
            }
            if bytes.is_empty() {
                break;
            }
        }
        self
    }

    /// What the client, then the server, says was negotiated.
    pub fn negotiated(&self) -> [Negotiated; 2] {
        let server = self.server.connection().into();
        [self.client.connection().into(), server]
    }
}

/// Whether a handshake that must succeed was a resumption.
pub fn resumes(connector: &Connector, acceptor: &Acceptor) -> bool {
    let [client, server] = Handshake::run(connector, acceptor).negotiated();
    assert_eq!(
        (client.resumed, client.suite),
        (server.resumed, server.suite)
    );
    client.resumed
}
