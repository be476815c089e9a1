//! What all runs of rustls for one connection have in common, so that they give the same bytes.

use std::fmt;
use std::sync::Arc;

use rustls::client::danger::HandshakeSignatureValid;
use rustls::crypto::SupportedKxGroup;
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::server::{NoClientAuth, NoServerSessionStorage};
use rustls::sign::SingleCertAndKey;
use rustls::{
    DigitallySignedStruct, DistinguishedName, KeyLog, ServerConfig, ServerConnection,
    SignatureScheme,
};

use super::policy::{ClientPolicy, Policy};
use super::route::Choice;
use super::shared::Server;
use super::tickets::Tickets;
use crate::error::misplaced_hook;
use crate::hooks::{self, Script, Session};
use crate::settings::Settings;
use crate::{Error, Suite};

pub(super) struct Stage {
    pub settings: Arc<Settings>,
    pub policy: Arc<Policy>,
    pub choice: Choice,
    pub tickets: Option<Arc<Tickets>>,
    pub random: [u8; 32],
    /// The one group that rustls may choose.
    pub group: &'static dyn SupportedKxGroup,
}

/// Which of its secrets a run gives to the key log. Between them, the runs give each once.
#[derive(Clone, Copy, Debug)]
pub(super) enum Logged {
    Nothing,
    HandshakeSecrets,
    OtherSecrets,
    Everything,
}

impl Stage {
    pub fn new(server: &Server, policy: Arc<Policy>, choice: Choice) -> Result<Self, Error> {
        let settings = server.settings.clone();
        let mut random = [0; 32];
        let drawn = settings.provider.secure_random.fill(&mut random);
        drawn.map_err(rustls::Error::from)?;
        Ok(Self {
            tickets: server.tickets.as_ref().map(Tickets::new),
            group: hooks::group(choice.suite),
            settings,
            policy,
            choice,
            random,
        })
    }

    pub fn start(
        &self,
        script: Script,
        logged: Logged,
    ) -> Result<Session<ServerConnection>, Error> {
        let config = self.config(logged)?;
        Session::start(script, || ServerConnection::new(config.into()))
    }

    fn config(&self, logged: Logged) -> Result<ServerConfig, Error> {
        let provider = hooks::provider(&self.settings.provider, vec![self.group]);
        let credentials = SingleCertAndKey::from(hooks::credentials(&self.choice.credential));
        let mut config = ServerConfig::builder_with_provider(provider.into())
            .with_protocol_versions(&[&rustls::version::TLS13])?
            .with_client_cert_verifier(match self.policy.clients.clone() {
                Some(policy) => Arc::new(ClientVerifier::new(policy, self)),
                None => Arc::new(NoClientAuth),
            })
            .with_cert_resolver(Arc::new(credentials));
        config.alpn_protocols = self.settings.alpn_protocols.clone();
        config.session_storage = Arc::new(NoServerSessionStorage {});
        // Any crate can turn on rustls's compression, which each run would then pay for, before admission too.
        config.cert_compressors.clear();
        config.cert_decompressors.clear();
        config.key_log = Arc::new(PartialLog(self.settings.key_log.clone(), logged));
        config.send_tls13_tickets = self.tickets.as_ref().map_or(0, |tickets| tickets.count());
        if let Some(tickets) = &self.tickets {
            config.ticketer = tickets.clone();
        }
        Ok(config)
    }
}

#[derive(Debug)]
struct ClientVerifier {
    policy: Arc<ClientPolicy>,
    schemes: Vec<SignatureScheme>,
}

impl ClientVerifier {
    fn new(policy: Arc<ClientPolicy>, stage: &Stage) -> Self {
        let suites = stage.choice.suite.group.suites();
        let suites = suites.filter(|&suite| stage.settings.allows(suite));
        let schemes = policy.trust.narrow(suites.collect());
        let schemes = schemes.into_iter().map(Suite::scheme).collect();
        Self { policy, schemes }
    }
}

impl ClientCertVerifier for ClientVerifier {
    fn client_auth_mandatory(&self) -> bool {
        self.policy.mandatory
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        let chains = self.policy.chains.as_ref();
        chains.map_or(&[], |chains| chains.root_hint_subjects())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.schemes.clone()
    }

    fn verify_client_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, rustls::Error> {
        hooks::check_chain(leaf, intermediates).map(|()| ClientCertVerified::assertion())
    }

    fn verify_tls13_signature(
        &self,
        signed: &[u8],
        leaf: &CertificateDer<'_>,
        claim: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        hooks::check_mac(signed, leaf, claim)
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Err(misplaced_hook())
    }
}

struct PartialLog(Arc<dyn KeyLog>, Logged);

impl KeyLog for PartialLog {
    fn log(&self, label: &str, client_random: &[u8], secret: &[u8]) {
        if self.will_log(label) {
            self.0.log(label, client_random, secret);
        }
    }

    fn will_log(&self, label: &str) -> bool {
        let of_handshake = label.ends_with("_HANDSHAKE_TRAFFIC_SECRET");
        let wanted = match self.1 {
            Logged::Nothing => false,
            Logged::HandshakeSecrets => of_handshake,
            Logged::OtherSecrets => !of_handshake,
            Logged::Everything => true,
        };
        wanted && self.0.will_log(label)
    }
}

impl fmt::Debug for PartialLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PartialLog").field(&self.1).finish()
    }
}
