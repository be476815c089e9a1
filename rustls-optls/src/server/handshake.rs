//! A server's handshake. Each message leaves as soon as its secrets exist.
//!
//! | Computation | Then leaves |
//! |---|---|
//! | Our share. Where ES is slow, also validating the client's | ServerHello |
//! | ES | EncryptedExtensions, CertificateRequest, Certificate |
//! | SS | CertificateVerify, Finished |
//! | The SS of a client's certificate | Tickets |

use std::net::IpAddr;
use std::sync::{Arc, OnceLock};

use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::{NamedGroup, ServerConfig, ServerConnection};

use super::hello::{ExpectHello, Hello};
use super::outbox::Outbox;
use super::policy::Policy;
use super::replay::{Findings, Probe, Replay};
use super::resumption::{acceptable_note, note_of_full_handshake};
use super::route::{Route, route};
use super::shared::Server;
use super::stage::Stage;
use crate::driver::{Claim, Context, Driver, Pace, Transport};
use crate::error::Error;
use crate::events::{Event, Phase};
use crate::hooks::{self, Claimant, Peer, Progress, feed};
use crate::negotiated::Negotiated;
use crate::nike::Secret;
use crate::records::messages::Message;
use crate::suite::{Note, OwnShare, PeerShare, kem_error};

/// Where a handshake leaves the certificate that a client sent, before it judges that.
pub(crate) type ShownCertificate = Arc<OnceLock<CertificateDer<'static>>>;

pub(super) struct Handshake<T> {
    server: Arc<Server>,
    source: Option<IpAddr>,
    /// Our address that the client connected to.
    pub reached: Option<IpAddr>,
    pub shown: ShownCertificate,
    driver: Driver<T>,
    outbox: Outbox,
}

/// A handshake with every secret that its flight needs.
pub(super) struct Answer {
    pub replay: Replay,
    /// The note of the ticket that is being resumed.
    resumed: Option<Note>,
    exchange_secret: Secret,
    mac_secret: Option<Secret>,
    /// Our share's secret keys, if a client's MAC may need them.
    own: Option<OwnShare>,
}

impl<T: Transport> Handshake<T> {
    pub fn new(server: Arc<Server>, source: Option<IpAddr>, transport: T) -> Self {
        let settings = server.settings.clone();
        let timeout = settings.hello_timeout(server.policy().slowest_set());
        Self {
            driver: Driver::new(transport, settings, timeout),
            outbox: Outbox::default(),
            reached: None,
            shown: ShownCertificate::default(),
            server,
            source,
        }
    }

    /// `before_last_run` lets a test make the runs of rustls diverge.
    pub async fn run(
        mut self,
        before_last_run: impl FnOnce(&mut Answer),
    ) -> Result<ServerConnection, Error> {
        let outcome = self.converse(before_last_run).await;
        if let Some(alert) = outcome.as_ref().err().and_then(Error::alert) {
            self.outbox.alert(alert);
        }
        let outcome = self.flushed().conclude(outcome).await;
        let event = match &outcome {
            // A health check connects and leaves.
            Err(Error::Closed | Error::Io(_)) if !self.driver.inbox.has_bytes() => {
                Event::EmptyConnection
            }
            outcome => Event::Handshake(
                outcome.as_ref().map(Negotiated::from),
                self.driver.elapsed(),
            ),
        };
        self.server.settings.events.report(event);
        outcome
    }

    async fn converse(
        &mut self,
        before_last_run: impl FnOnce(&mut Answer),
    ) -> Result<ServerConnection, Error> {
        let mut expected = ExpectHello::default();
        while !expected.is_complete(&mut self.driver.inbox)? {
            self.flushed().receive().await?;
        }
        let policy = self.server.policy();
        let has_fallback = policy.fallback.is_some();
        let hello = Hello::parse(self.driver.inbox.taken(), has_fallback, &mut self.outbox)?;
        let route = route(&hello, self.reached, &policy, &self.server.settings)?;
        let may_resume = hello.extras.offers_ticket
            && hello
                .extras
                .share_groups
                .contains(&NamedGroup::X25519MLKEM768);
        drop(hello);
        let mut stage = match route {
            Route::Optls(choice) => Stage::new(&self.server, policy, choice)?,
            Route::Fallback(config) => return self.fall_back(config, &policy).await,
        };
        let ticket = if may_resume {
            self.probe_ticket(&mut stage)?
        } else {
            None
        };
        let mut answer = match ticket {
            Some((findings, note)) => resume(stage, findings, note)?,
            None => self.answer(stage).await?,
        };
        before_last_run(&mut answer);
        self.finish(answer).await
    }

    /// Ordinary TLS, which needs no hook.
    async fn fall_back(
        &mut self,
        config: Arc<ServerConfig>,
        policy: &Policy,
    ) -> Result<ServerConnection, Error> {
        let mut connection = ServerConnection::new(config)?;
        self.driver.inbox.rewind();
        loop {
            feed(
                &mut connection,
                self.driver.inbox.take_rest(),
                self.outbox.hand_over(),
            )?;
            if !connection.is_handshaking() {
                break;
            }
            self.flushed().receive().await?;
        }
        if let Some(clients) = &policy.clients {
            // A client that is refused gets neither our Finished nor a ticket.
            let chain = connection.peer_certificates().unwrap_or_default();
            self.note_shown(chain);
            let verdict = clients.check_fallback(chain, UnixTime::now());
            verdict.inspect_err(|_| self.outbox.hand_over().clear())?;
        }
        Ok(connection)
    }

    /// rustls picks the group before it opens a ticket, so only a probe can tell whether to offer it X25519MLKEM768.
    fn probe_ticket(&mut self, stage: &mut Stage) -> Result<Option<(Findings, Note)>, Error> {
        stage.group = hooks::resumption_group(stage.choice.suite);
        let mut probe = Probe::start(stage, &mut self.driver.inbox)?;
        if let Some(findings) = probe.advance(&mut self.driver.inbox, &mut self.outbox)?
            && let Some(note) = acceptable_note(&findings, stage)
        {
            return Ok(Some((findings, note)));
        }
        stage.group = hooks::group(stage.choice.suite);
        Ok(None)
    }

    /// Reads, through a HelloRetryRequest if need be, until rustls wants a key exchange.
    async fn probe(&mut self, stage: &Stage) -> Result<(Findings, Option<Note>), Error> {
        let mut probe = Probe::start(stage, &mut self.driver.inbox)?;
        loop {
            let Some(findings) = probe.advance(&mut self.driver.inbox, &mut self.outbox)? else {
                self.flushed().receive().await?;
                continue;
            };
            let note = acceptable_note(&findings, stage);
            if findings.ticket.is_none() || note.is_some() {
                return Ok((findings, note));
            }
            probe = Probe::start(stage, &mut self.driver.inbox)?;
        }
    }

    /// Computes the secrets of our flight, and sends all of it that needs no SS.
    async fn answer(&mut self, stage: Stage) -> Result<Answer, Error> {
        let group = stage.choice.suite.group;
        // After a retry the client may have to make a key first.
        self.driver.timeout = stage.settings.timeout(group.set);
        let (findings, resumed) = self.probe(&stage).await?;
        let client = PeerShare::of_client(group, &findings.client_share)?;
        let requests_certificate = stage.policy.clients.is_some() && resumed.is_none();

        self.driver.is_awaited = true;
        let budget = self.server.budget.clone();
        let claim = Claim::New(self.source);
        let permit = Arc::new(self.flushed().admit(&budget, claim).await?);

        let has_key = group.has_server_key(requests_certificate);
        let pools = self.server.pools.all();
        let peer = client.clone();
        let make_share = move |context: &Context| {
            // Where ServerHello waits for nothing else, the client's key is validated with SS.
            if group.is_slow() {
                context.time(Phase::Validation, |options| peer.validate(options))?;
            }
            let key = has_key.then(|| context.ephemeral_key(group.set, &pools));
            OwnShare::answer(&peer, key.transpose()?, &context.options)
        };
        let pace = Pace::slow_if(has_key && group.set.is_slow());
        let mut own = self
            .flushed()
            .compute(pace, permit.clone(), make_share)
            .await??;
        let replay = Replay {
            stage,
            findings,
            share: own.to_bytes(),
        };

        let (exchange_secret, own) = if group.is_slow() {
            self.outbox.send(replay.rehearse_hello()?)?;
            let peer = client.clone();
            let exchange = move |context: &Context| (context.exchange(&mut own, &peer), own);
            self.flushed()
                .compute(Pace::Slow, permit.clone(), exchange)
                .await?
        } else {
            (self.driver.context.exchange(&mut own, &client), own)
        };
        let mut answer = Answer {
            replay,
            resumed,
            exchange_secret: exchange_secret?,
            mac_secret: None,
            own: Some(own).filter(|_| requests_certificate),
        };

        if resumed.is_none() {
            self.outbox.send(
                answer
                    .replay
                    .rehearse_certificate(&answer.exchange_secret)?,
            )?;
            let credential = answer.replay.stage.choice.credential.clone();
            let prove = move |context: &Context| context.prove(credential.secret(), &client);
            let pace = Pace::slow_if(group.set.is_slow());
            answer.mac_secret = Some(self.flushed().compute(pace, permit, prove).await??);
        }
        self.driver.is_awaited = false;
        Ok(answer)
    }

    /// Sends the rest of our flight, and reads the client's.
    async fn finish(&mut self, answer: Answer) -> Result<ServerConnection, Error> {
        let (mut session, flight) = answer
            .replay
            .perform(answer.exchange_secret, answer.mac_secret)?;
        self.outbox.send(flight)?;

        let stage = answer.replay.stage;
        let note = answer
            .resumed
            .unwrap_or_else(|| note_of_full_handshake(&stage));
        session.connection.set_resumption_data(&note.to_bytes());
        if let Some(tickets) = &stage.tickets {
            tickets.issue_with(&note, stage.settings.max_resumption_age);
        }
        let mut own = answer.own;
        loop {
            match session.advance(&mut self.driver.inbox, self.outbox.hand_over())? {
                Progress::NeedsBytes => self.flushed().receive().await?,
                Progress::Shows(Message::Certificate(chain)) => {
                    self.note_shown(&chain);
                    if let Some(own) = own.take() {
                        session.script().peer = Some(self.challenge(chain, own, &stage).await?);
                    }
                }
                Progress::Shows(_) => {}
                Progress::Finished => {
                    return session.finish(&mut self.driver.inbox, self.outbox.hand_over());
                }
            }
        }
    }

    /// The verdict on a client's chain. Its side is done by now, so its closing the socket is no reason to stop.
    async fn challenge(
        &mut self,
        chain: Vec<CertificateDer<'static>>,
        own: OwnShare,
        stage: &Stage,
    ) -> Result<Result<Peer, Error>, Error> {
        let claimant = match claimant(chain, stage) {
            Ok(claimant) => claimant,
            Err(refusal) => return Ok(Err(refusal)),
        };
        let budget = self.server.budget.clone();
        let claim = Claim::Admitted(self.source);
        let permit = self.flushed().admit(&budget, claim).await?;
        let pace = Pace::slow_if(own.group().set.is_slow());
        let challenge = move |context: &Context| context.challenge(claimant, own);
        self.flushed().compute(pace, permit, challenge).await
    }

    fn note_shown(&self, chain: &[CertificateDer<'static>]) {
        if let Some(leaf) = chain.first() {
            self.shown.get_or_init(|| leaf.clone());
        }
    }

    /// The driver, with all that the outbox has to send.
    fn flushed(&mut self) -> &mut Driver<T> {
        self.driver.output.extend(self.outbox.take());
        &mut self.driver
    }
}

/// Resumes over X25519MLKEM768, which is too cheap to queue for.
fn resume(stage: Stage, findings: Findings, note: Note) -> Result<Answer, Error> {
    let group = hooks::ordinary_group(&stage.settings.provider);
    let exchange = group.start_and_complete(&findings.client_share);
    let exchange = exchange.map_err(kem_error)?;
    Ok(Answer {
        replay: Replay {
            stage,
            findings,
            share: exchange.pub_key,
        },
        resumed: Some(note),
        exchange_secret: exchange.secret.secret_bytes().to_vec().into(),
        mac_secret: None,
        own: None,
    })
}

fn claimant(chain: Vec<CertificateDer<'static>>, stage: &Stage) -> Result<Claimant, Error> {
    let clients = stage.policy.clients.as_ref().ok_or(Error::NotAuthorized)?;
    let key = clients.check(&chain)?;
    Claimant::new(
        chain,
        key,
        stage.choice.suite.group,
        &stage.settings.key_kinds,
    )
}
