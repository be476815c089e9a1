//! One timed and checked handshake.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bench_results::{Measurement, Metric};
use cpu_time::ProcessTime;
use tokio::net::TcpStream;

use super::messages::{Activity, ClientAccount};
use super::protocols::{self, Duty, Milestones};
use super::tap::{Mark, Recorder};
use super::usage::Usage;
use super::wire::{FINISHED, Handshake, Message};
use super::{Credentials, Outcome};
use crate::recipe::Recipe;

pub(super) struct Client {
    pub protocol: protocols::Client,
    recipe: Recipe,
    secrets: Arc<Secrets>,
    is_first: bool,
}

impl Client {
    pub fn new(credentials: &Credentials) -> Outcome<Self> {
        let secrets = Arc::new(Secrets::default());
        Ok(Self {
            protocol: protocols::Client::new(Duty::Timed, credentials, secrets.clone())?,
            recipe: credentials.recipe()?,
            secrets,
            is_first: true,
        })
    }

    pub async fn measure(
        &mut self,
        server: SocketAddr,
        cpu_start: ProcessTime,
    ) -> Outcome<ClientAccount> {
        let slowdown = self.recipe.slowdown;
        let usage = Usage::start(cpu_start);
        let recorder = Recorder::start().slowed_by(slowdown);
        let socket = recorder.tap(TcpStream::connect(server).await?)?;
        let milestones = self.protocol.request(socket, &recorder).await?;
        let (cpu_s, waited_s) = usage.finish();

        let recording = recorder.finish();
        let log = std::mem::take(&mut *self.secrets.lock());
        let handshake = Handshake::read(&recording.sent, &recording.received, &log.secrets)
            .ok_or("the handshake's records cannot be read")?;
        let expected = protocols::expectation(&self.recipe, std::mem::take(&mut self.is_first));
        if handshake.negotiated != expected {
            let found = handshake.negotiated;
            return Err(format!("not the handshake of this case: {found:x?}").into());
        }
        Ok(ClientAccount {
            measurement: measurement(&handshake, &recording.marks, &milestones)
                .ok_or("a Finished is missing")?,
            activity: Activity {
                origin: recorder.origin,
                marks: recording.marks,
                cpu_s: cpu_s * slowdown,
                waited_s,
                established_s: None,
            },
            client_messages: handshake.client_messages,
            server_messages: handshake.server_messages,
            key_log: log.lines,
        })
    }
}

pub(super) fn measurement(
    handshake: &Handshake,
    marks: &[Mark],
    milestones: &Milestones,
) -> Option<Measurement> {
    let end = |messages: &[Message]| Some(messages.iter().find(|it| it.name == FINISHED)?.end);
    let client_end = end(&handshake.client_messages)?;
    let server_end = end(&handshake.server_messages)?;
    let sending = marks.iter().find(|mark| mark.sent >= client_end)?;

    let mut measurement = Measurement::default();
    // Where the client's Finished answers the server's, its departure is the first sign of the verification.
    let verified_s = match sending.received >= server_end {
        true => sending.at_s,
        false => milestones.established_s,
    };
    measurement.set(Metric::ServerFinished, verified_s);
    measurement.set(Metric::TcpConnect, marks.first()?.at_s);
    measurement.set(Metric::ClientFinished, sending.at_s);
    measurement.set(Metric::FirstByte, milestones.first_byte_s);
    measurement.set(Metric::LastByte, milestones.last_byte_s);
    measurement.set(Metric::KexBytes, handshake.kex_bytes as f64);
    measurement.set(Metric::AuthBytes, handshake.auth_bytes as f64);
    measurement.set(Metric::ClientSentBytes, client_end as f64);
    measurement.set(Metric::ServerSentBytes, server_end as f64);
    Some(measurement)
}

/// The traffic secrets of the current handshake.
#[derive(Debug, Default)]
struct Secrets(Mutex<Log>);

#[derive(Debug, Default)]
struct Log {
    secrets: Vec<Vec<u8>>,
    lines: String,
}

impl Secrets {
    fn lock(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl rustls::KeyLog for Secrets {
    fn log(&self, label: &str, client_random: &[u8], secret: &[u8]) {
        let mut log = self.lock();
        log.secrets.push(secret.to_vec());
        log.lines += &format!(
            "{label} {} {}\n",
            hex::encode(client_random),
            hex::encode(secret)
        );
    }
}
