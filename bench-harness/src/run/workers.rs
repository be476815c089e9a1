//! Our own client and server, and where they run.

use std::net::SocketAddr;
use std::process::Command;
use std::time::Duration;

use bench_results::{Case, Placement, Remote};
use netsetup::{Side, Testbed};

use super::process::Worker;
use super::remote::{self, spawn_here};
use crate::Error;
use crate::worker::Credentials;
use crate::worker::messages::{Activity, ClientAccount, Request};

/// Where a pair's processes run.
pub(super) struct Ground {
    pub round_trip: Duration,
    pub ends: Ends,
}

pub(super) enum Ends {
    Emulated(Box<Testbed>),
    /// With the pair's index among those on the real path.
    Real(Remote, usize),
}

pub(super) struct Workers {
    pub client: Worker,
    pub server: Worker,
    pub address: SocketAddr,
}

impl Ground {
    pub fn start(
        &self,
        command: &dyn Fn() -> Command,
        placement: &Placement,
    ) -> Result<Workers, Error> {
        let start = |side| match &self.ends {
            Ends::Emulated(testbed) => {
                Worker::start(side, command(), |command| Ok(testbed.spawn(side, command)?))
            }
            Ends::Real(remote, _) if side == Side::Server => remote::start(remote),
            Ends::Real(..) => Worker::start(side, command(), spawn_here),
        };
        let mut client = start(Side::Client)?;
        let mut server = start(Side::Server)?;
        let mut settle = || {
            client.ask::<()>(&Request::Pin(placement.client_cores.clone()))?;
            server.ask::<()>(&Request::Pin(placement.server_cores.clone()))?;
            match &self.ends {
                Ends::Emulated(_) => server.ask(&Request::Listen {
                    address: Some(Side::Server.address().into()),
                    port: 0,
                }),
                Ends::Real(remote, index) => remote::listen(remote, &mut server, *index),
            }
        };
        Ok(Workers {
            address: settle().map_err(Error::Worker)?,
            client,
            server,
        })
    }

    pub fn testbed(&self) -> Option<&Testbed> {
        match &self.ends {
            Ends::Emulated(testbed) => Some(testbed),
            Ends::Real(..) => None,
        }
    }
}

impl Workers {
    /// Both work at once.
    fn ask_both(&mut self, of_client: &Request, of_server: &Request) -> Result<(), String> {
        self.client.send(of_client)?;
        self.server.send(of_server)?;
        self.client.receive::<()>()?;
        self.server.receive()
    }

    /// Makes the first handshake of a case, which is not recorded.
    pub fn warm_up(
        &mut self,
        case: &Case,
        credentials: &Credentials,
        timeout: Duration,
    ) -> Result<(), String> {
        self.ask_both(
            &Request::AddClient(credentials.clone()),
            &Request::AddServer(credentials.clone()),
        )?;
        self.prepare(case)?;
        self.handshake(case, Duration::ZERO, timeout).map(drop)
    }

    pub fn process_ids(&self) -> impl Iterator<Item = u32> + use<> {
        [&self.client, &self.server]
            .map(|worker| worker.process.0.id())
            .into_iter()
    }

    pub fn prepare(&mut self, case: &Case) -> Result<(), String> {
        let request = Request::Prepare(case.clone());
        self.ask_both(&request, &request)
    }

    pub fn handshake(
        &mut self,
        case: &Case,
        delay: Duration,
        timeout: Duration,
    ) -> Result<(ClientAccount, Activity), String> {
        // The server outlasts the client, whose error says more.
        self.server.send(&Request::Accept {
            case: case.clone(),
            timeout: delay + 2 * timeout + Duration::from_secs(1),
        })?;
        let client = self.client.ask(&Request::Connect {
            case: case.clone(),
            server: self.address,
            delay,
            timeout,
        })?;
        Ok((client, self.server.receive()?))
    }
}
