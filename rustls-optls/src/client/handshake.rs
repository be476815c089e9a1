//! A client's handshake. It computes as soon as a message allows.
//!
//! | Message | Computation |
//! |---|---|
//! | HelloRetryRequest | Another share |
//! | ServerHello | ES |
//! | Certificate, if the policy accepts it | SS, and that of our own certificate if one is asked for |
//!
//! Whatever is found wrong is left in the script. rustls then meets it in a hook, and sends the alert.

use std::sync::Arc;

use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{ClientConnection, HandshakeKind};

use super::config::config;
use super::policy::Policy;
use super::shared::Client;
use super::tickets::{Origin, Ticket, Tickets};
use crate::driver::{Claim, Context, Driver, Pace, Transport};
use crate::error::Error;
use crate::events::Event;
use crate::hooks::{Claimant, Exchanged, Progress, Role, Script, Session};
use crate::negotiated::Negotiated;
use crate::nike::Pool;
use crate::records::contents;
use crate::records::messages::{ClientHello, Message, ServerHello};
use crate::suite::{Group, OwnShare, PeerShare};

pub(super) struct Handshake<T> {
    client: Arc<Client>,
    policy: Arc<Policy>,
    name: ServerName<'static>,
    driver: Driver<T>,
    /// The group that we expect the server to choose.
    guess: Group,
    /// That of the server, if we know it, and then our own.
    pools: Vec<Arc<Pool>>,
}

/// rustls's side of the handshake, once it has written a hello.
struct Hello {
    session: Session<ClientConnection>,
    tickets: Arc<Tickets>,
    /// Where the ticket that we offered came from.
    offered: Option<Arc<Origin>>,
}

impl<T: Transport> Handshake<T> {
    pub fn new(client: Arc<Client>, name: ServerName<'static>, transport: T) -> Self {
        let known = client.known_servers.pool(&name);
        let guess = client
            .offer
            .guess(known.as_ref().map(|pool| pool.recipe().set));
        let timeout = client.timeout.max(client.settings.timeout(guess.set));
        Self {
            driver: Driver::new(transport, client.settings.clone(), timeout),
            policy: client.policy(),
            pools: known.into_iter().chain(client.pool.clone()).collect(),
            client,
            name,
            guess,
        }
    }

    /// `reserved` is the ticket that this connection has waited for.
    pub async fn run(mut self, reserved: Option<Ticket>) -> Result<ClientConnection, Error> {
        let outcome = self.converse(reserved).await;
        let outcome = self.driver.conclude(outcome).await;
        let event = Event::Handshake(
            outcome.as_ref().map(Negotiated::from),
            self.driver.elapsed(),
        );
        self.client.settings.events.report(event);
        outcome
    }

    async fn converse(&mut self, reserved: Option<Ticket>) -> Result<ClientConnection, Error> {
        let mut share = None;
        let mut hello = match self.offer_ticket(reserved)? {
            Some(hello) => hello,
            None => {
                let own = self.make_share(self.guess, None).await?;
                self.say_hello(Some(share.insert(own)), None)?
            }
        };
        let session = &mut hello.session;

        let mut message = self.next_message(session).await?;
        if let Some(Message::Retry(name)) = message
            && let Some(group) = self.client.offer.group_named(name)
        {
            if hello.offered.is_some() {
                // The server cannot open this ticket, so it has probably lost the keys of all.
                self.policy.tickets.clear(&self.name);
            }
            let own = self.make_share(group, share.take()).await?;
            session.script().share = Some((name, own.to_bytes()));
            share = Some(own);
            message = self.next_message(session).await?;
        }
        if let Some(Message::ServerHello(reply)) = message
            && let Some(own) = share.filter(|own| own.group().name() == reply.group)
            && let Some((own, server)) = self.exchange(session, own, reply).await?
        {
            self.authenticate(session, own, server).await?;
        }
        while self.next_message(session).await?.is_some() {}
        self.finish(hello)
    }

    fn offer_ticket(&mut self, mut reserved: Option<Ticket>) -> Result<Option<Hello>, Error> {
        while let Some(ticket) = reserved
            .take()
            .or_else(|| self.policy.tickets.take(&self.name))
        {
            if !self.would_accept(&ticket.origin) {
                self.policy.tickets.forget(&self.name, &ticket.origin);
                continue;
            }
            let hello = self.say_hello(None, Some(ticket))?;
            // Only rustls knows a ticket's lifetime, and leaves one that has expired out of the hello.
            let written = ClientHello::read(&contents(&self.driver.output)?);
            if written.is_some_and(|hello| hello.offers_ticket) {
                return Ok(Some(hello));
            }
            self.driver.output.clear();
        }
        Ok(None)
    }

    /// Whether a full handshake would now accept the server that a ticket goes back to.
    fn would_accept(&self, origin: &Origin) -> bool {
        origin.age() < self.client.settings.max_resumption_age
            && self.policy.check_server(&self.name, &origin.chain).is_ok()
    }

    fn say_hello(
        &mut self,
        share: Option<&OwnShare>,
        ticket: Option<Ticket>,
    ) -> Result<Hello, Error> {
        let (value, offered) = ticket.map(|ticket| (ticket.value, ticket.origin)).unzip();
        let tickets = Tickets::new(self.policy.tickets.clone(), value);
        let resuming = offered.as_ref().map(|origin| origin.suite);
        let config = config(
            &self.client,
            &self.policy,
            self.guess,
            resuming,
            tickets.clone(),
        )?;

        let mut script = Script::new(self.client.settings.provider.clone(), Role::Client);
        script.share = share.map(|share| (share.group().name(), share.to_bytes()));
        let name = self.name.clone();
        let mut session = Session::start(script, || ClientConnection::new(config.into(), name))?;
        session.feed(&[], &mut self.driver.output)?;
        Ok(Hello {
            session,
            tickets,
            offered,
        })
    }

    /// Keeps the key of a share that the server has `declined`, if that is of the right set.
    async fn make_share(
        &mut self,
        group: Group,
        declined: Option<OwnShare>,
    ) -> Result<OwnShare, Error> {
        let begun = self.driver.inbox.has_bytes();
        let kept = declined.and_then(|share| share.key(group.set).ok().cloned());
        let ready = kept.or_else(|| self.driver.context.pooled_key(group.set, &self.pools));
        let key = match ready {
            Some(key) => key,
            None => {
                let pools = self.pools.clone();
                let make = move |context: &Context| context.ephemeral_key(group.set, &pools);
                self.compute(Pace::slow_if(group.set.is_slow()), begun, make)
                    .await??
            }
        };
        OwnShare::offer(group, key, &self.driver.context.options)
    }

    /// Computes ES. Returns both shares if the server has yet to authenticate.
    async fn exchange(
        &mut self,
        session: &mut Session<ClientConnection>,
        mut own: OwnShare,
        reply: ServerHello,
    ) -> Result<Option<(OwnShare, PeerShare)>, Error> {
        let group = own.group();
        let server = PeerShare::of_server(group, &reply.share);
        let exchange = move |context: &Context| {
            let server = server?;
            if reply.resumes {
                server.check_against_request(false)?;
            }
            let secret = context.exchange(&mut own, &server)?;
            Ok((secret, (own, server)))
        };
        let (secret, shares) = match self
            .compute(Pace::slow_if(group.is_slow()), true, exchange)
            .await?
        {
            Ok((secret, shares)) => (Ok(secret), Some(shares)),
            Err(error) => (Err(error), None),
        };
        let peer_share = reply.share;
        session.script().exchanged = Some(Exchanged { peer_share, secret });
        Ok(shares.filter(|_| !reply.resumes))
    }

    /// Computes the secret of the server's MAC and, if we answer a CertificateRequest, that of our own.
    async fn authenticate(
        &mut self,
        session: &mut Session<ClientConnection>,
        own: OwnShare,
        server: PeerShare,
    ) -> Result<(), Error> {
        let group = own.group();
        let mut message = self.next_message(session).await?;
        let mut requested = false;
        if let Some(Message::CertificateRequest(request)) = &message {
            requested = true;
            session.script().credential =
                self.policy
                    .credential_for(request, group, &self.client.settings);
            message = self.next_message(session).await?;
        }
        let is_protected = session.script().notes.opener.is_some();
        let (Some(Message::Certificate(chain)), true) = (message, is_protected) else {
            return Ok(());
        };
        let claimant = match server
            .check_against_request(requested)
            .and_then(|()| self.claimant(chain, group))
        {
            Ok(claimant) => claimant,
            Err(refusal) => {
                session.script().peer = Some(Err(refusal));
                return Ok(());
            }
        };
        // Unlike a HelloRetryRequest, a valid chain shows that the server really uses this set.
        self.driver.timeout = self
            .driver
            .timeout
            .max(self.client.settings.timeout(group.set));

        let prepared = own.is_prepared_for(&claimant.key);
        let credential = session.script().credential.clone();
        let is_slow = group.set.is_slow() && (credential.is_some() || !prepared);
        let secrets = move |context: &Context| {
            let peer = context.challenge(claimant, own)?;
            let own = credential.map(|own| context.prove(own.secret(), &server));
            Ok((peer, own.transpose()?))
        };
        let secrets = self.compute(Pace::slow_if(is_slow), true, secrets).await?;
        let script = session.script();
        script.peer = Some(secrets.map(|(peer, mac_secret)| {
            script.mac_secret = mac_secret;
            peer
        }));
        Ok(())
    }

    fn claimant(
        &self,
        chain: Vec<CertificateDer<'static>>,
        group: Group,
    ) -> Result<Claimant, Error> {
        let mut key = self.policy.check_server(&self.name, &chain)?;
        for pool in &self.pools {
            key.recognise(&pool.recipe().peers);
        }
        Claimant::new(chain, key, group, &self.client.settings.key_kinds)
    }

    /// Nothing of a server is remembered before this point, where its MAC and its Finished have been verified.
    fn finish(&mut self, mut hello: Hello) -> Result<ClientConnection, Error> {
        let settings = &self.client.settings;
        let resumed = hello.session.connection.handshake_kind() == Some(HandshakeKind::Resumed);
        let mut origin = hello.offered.filter(|_| resumed);
        let script = hello.session.script();
        if let (true, Some(Ok(peer))) = (script.notes.verified_mac, script.peer.take()) {
            let Claimant { chain, key, suite } = peer.claimant;
            self.client
                .known_servers
                .remember(&self.name, key.parts(), settings);
            origin = Some(Origin::now(suite, chain));
        }
        if let Some(origin) = origin.filter(|_| settings.resumption) {
            hello.tickets.keep(origin);
        }
        hello
            .session
            .finish(&mut self.driver.inbox, &mut self.driver.output)
    }

    /// The next message that calls for anything of ours. `None` once rustls has finished.
    async fn next_message(
        &mut self,
        session: &mut Session<ClientConnection>,
    ) -> Result<Option<Message>, Error> {
        loop {
            match session.advance(&mut self.driver.inbox, &mut self.driver.output) {
                Ok(Progress::NeedsBytes) => self.driver.receive().await?,
                Ok(Progress::Shows(message)) => return Ok(Some(message)),
                Ok(Progress::Finished) => return Ok(None),
                // Before ServerHello, `internal_error` means a full queue. Later it must not look like one.
                Err(error) if error.is_overloaded() && session.script().notes.opener.is_some() => {
                    return Err(Error::PeerFailed);
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Slow work takes its turn. That of a handshake which has `begun` goes first, since a server waits for it.
    async fn compute<R: Send + 'static>(
        &mut self,
        pace: Pace,
        begun: bool,
        work: impl FnOnce(&Context) -> R + Send + 'static,
    ) -> Result<R, Error> {
        if pace == Pace::Quick {
            return Ok(work(&self.driver.context));
        }
        let claim = Claim::Outgoing { begun };
        let permit = self.driver.admit(&self.client.budget, claim).await?;
        self.driver.compute(pace, permit, work).await
    }
}
