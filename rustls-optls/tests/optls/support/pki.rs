//! Keys and certificates.

use std::sync::{Arc, LazyLock};

use csidh_nike::{ParameterSet, SecretKey};
use optls_files::x509::{Certificate, Signed};
use rustls::client::WebPkiServerVerifier;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::CertificateDer;
use rustls::server::WantsServerCert;
use rustls::{ClientConfig, ConfigBuilder, RootCertStore, ServerConfig};
use rustls_optls::nike::Set;
use rustls_optls::{Exchange, Identity, KeyKind};
use rustls_pq::{Authority, Leaf, SignatureAlgorithm, SigningKey};

pub type Chain = Vec<CertificateDer<'static>>;

pub static CA: LazyLock<Authority> = LazyLock::new(|| authority("Test CA"));

pub const SUITES: [(Exchange, KeyKind); 5] = [
    (Exchange::MlKem, KeyKind::Hybrid),
    (Exchange::MlKem, KeyKind::Plain),
    (Exchange::X25519Csidh, KeyKind::Hybrid),
    (Exchange::X25519Csidh, KeyKind::Plain),
    (Exchange::Csidh, KeyKind::Plain),
];

/// The quickest set.
pub fn set() -> ParameterSet {
    "ctidh-512".parse().unwrap()
}

pub fn other_set() -> ParameterSet {
    "ctidh-1024".parse().unwrap()
}

pub fn authority(name: &str) -> Authority {
    Authority::generate(SignatureAlgorithm::MlDsa44, name).unwrap()
}

pub fn roots() -> RootCertStore {
    CA.root_store().unwrap()
}

pub fn server_leaf() -> Leaf {
    Leaf::server(["localhost"]).unwrap()
}

pub fn client_leaf() -> Leaf {
    Leaf::client("alice").unwrap()
}

pub fn issue(ca: &Authority, leaf: &Leaf, set: ParameterSet) -> Identity {
    let key = SecretKey::generate(set).unwrap();
    let info = key.public_key().unwrap().to_spki_der();
    Identity::new(ca.issue(leaf, &info.into()).unwrap(), key).unwrap()
}

pub fn server_identity() -> Identity {
    static IDENTITY: LazyLock<Identity> = LazyLock::new(|| issue(&CA, &server_leaf(), set()));
    IDENTITY.clone()
}

pub fn client_identity() -> Identity {
    static IDENTITY: LazyLock<Identity> = LazyLock::new(|| issue(&CA, &client_leaf(), set()));
    IDENTITY.clone()
}

pub fn issue_kind(leaf: &Leaf, set: impl Into<Set>, kind: KeyKind) -> Identity {
    certify(&CA, leaf, set.into(), kind)
}

fn certify(ca: &Authority, leaf: &Leaf, set: Set, kind: KeyKind) -> Identity {
    let key = rustls_optls::nike::SecretKey::generate(set, kind).unwrap();
    let info = key.public_key().unwrap().to_spki_der();
    Identity::new(ca.issue(leaf, &info.into()).unwrap(), key).unwrap()
}

/// A server's and a client's, in the quickest set.
pub fn identities(kind: KeyKind) -> [Identity; 2] {
    static HYBRID: LazyLock<[Identity; 2]> = LazyLock::new(|| {
        [server_leaf(), client_leaf()].map(|leaf| issue_kind(&leaf, set(), KeyKind::Hybrid))
    });
    match kind {
        KeyKind::Plain => [server_identity(), client_identity()],
        _ => HYBRID.clone(),
    }
}

pub fn classical(leaf: &Leaf) -> Identity {
    classical_under(&CA, leaf)
}

pub fn classical_under(ca: &Authority, leaf: &Leaf) -> Identity {
    certify(ca, leaf, Set::X25519, KeyKind::Hybrid)
}

pub fn key_of(identity: &Identity) -> csidh_nike::UnvalidatedPublicKey {
    let info = rustls_pq::CertificateInfo::from_der(&identity.chain()[0]).unwrap();
    csidh_nike::UnvalidatedPublicKey::from_spki_der(&info.public_key.der).unwrap()
}

/// A certificate for any bytes at all as a key of `set`.
pub fn certify_bytes(leaf: &Leaf, set: impl Into<Set>, key: &[u8]) -> Chain {
    certify_as(leaf, set.into().id(), key)
}

/// The same for a hybrid key, whose OID ends in 100 more.
pub fn certify_hybrid(leaf: &Leaf, set: impl Into<Set>, x25519: &[u8], key: &[u8]) -> Chain {
    certify_as(leaf, 100 + set.into().id(), &[x25519, key].concat())
}

fn certify_as(leaf: &Leaf, oid_end: u16, key: &[u8]) -> Chain {
    let mut oid = set().oid().to_vec();
    *oid.last_mut().unwrap() = oid_end as u8;
    let der = |tag: u8, content: &[u8]| {
        let length = match (content.len() as u16).to_be_bytes() {
            [0, short @ ..0x80] => vec![short],
            [0, low] => vec![0x81, low],
            [high, low] => vec![0x82, high, low],
        };
        [&[tag], &length[..], content].concat()
    };
    let fields = [
        der(0x30, &der(0x06, &oid)),
        der(0x03, &[&[0], key].concat()),
    ];
    CA.issue(leaf, &der(0x30, &fields.concat()).into()).unwrap()
}

/// A certificate of [`CA`] after `edit`, signed anew.
pub fn edited(der: &[u8], edit: impl FnOnce(&mut Certificate)) -> CertificateDer<'static> {
    use der::{Decode, Encode};
    let mut content = Certificate::parse(der).unwrap();
    edit(&mut content);
    let signer = CA
        .key()
        .to_rustls()
        .choose_scheme(&[rustls::SignatureScheme::ML_DSA_44]);
    let signature = signer.unwrap().sign(&content.to_der().unwrap()).unwrap();
    let mut signed = Signed::from_der(der).unwrap();
    signed.content = der::Any::encode_from(&content).unwrap();
    signed.signature = der::asn1::BitString::from_bytes(&signature).unwrap();
    signed.to_der().unwrap().into()
}

pub fn stock_server() -> ConfigBuilder<ServerConfig, WantsServerCert> {
    let builder = ServerConfig::builder_with_provider(default_provider().into());
    builder
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
}

/// A stock server with a P-256 certificate.
pub fn ordinary_server(name: &str) -> ServerConfig {
    let key = SigningKey::generate("p256".parse().unwrap()).unwrap();
    let chain = CA
        .issue(&Leaf::server([name]).unwrap(), &key.public_key())
        .unwrap();
    stock_server()
        .with_single_cert(chain, key.to_der())
        .unwrap()
}

pub fn ordinary_client(
    version: &'static rustls::SupportedProtocolVersion,
) -> tokio_rustls::TlsConnector {
    let builder = ClientConfig::builder_with_provider(default_provider().into());
    let builder = builder.with_protocol_versions(&[version]).unwrap();
    Arc::new(
        builder
            .with_root_certificates(roots())
            .with_no_client_auth(),
    )
    .into()
}

pub fn ordinary_verifier() -> Arc<WebPkiServerVerifier> {
    WebPkiServerVerifier::builder_with_provider(roots().into(), default_provider().into())
        .build()
        .unwrap()
}

/// A set's file of known answers.
pub struct Vectors {
    set: Set,
    answers: serde_json::Value,
}

impl Vectors {
    pub fn of(set: impl Into<Set>) -> Self {
        let set = set.into();
        let read = |path: &str| -> serde_json::Value {
            let path = format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"));
            serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
        };
        let answers = match set.to_csidh() {
            Some(_) => read(&format!("testdata/vectors/{set}.json")),
            None => read("mike-nike/tests/mike/vectors.json")[set.name()].take(),
        };
        Self { set, answers }
    }

    /// The bytes of the secret and the public key of `alice` or `bob`.
    pub fn bare_keys(&self, who: &str) -> [Vec<u8>; 2] {
        ["secret", "public"].map(|half| bytes(&self.answers[who][half]))
    }

    /// The same in a set of CSIDH, with the secret key loaded.
    pub fn key_pair(&self, who: &str) -> (SecretKey, Vec<u8>) {
        let [secret, public] = self.bare_keys(who);
        let secret = SecretKey::from_bytes(self.set.to_csidh().unwrap(), &secret);
        (secret.unwrap(), public)
    }

    /// The keys that a derivation refuses. Under dCTIDH it does without the point seed.
    pub fn invalid_keys(&self) -> Vec<(&str, Vec<u8>)> {
        let keys = self.answers.get("invalid_public");
        let keys = keys.unwrap_or(&self.answers["invalid"]);
        let keys = keys.as_object().unwrap();
        assert!(keys.len() >= 8);
        let ignores_point_seeds = self.set.name().starts_with("dctidh");
        keys.iter()
            .filter(|(name, _)| !(ignores_point_seeds && name.starts_with("seed")))
            .map(|(name, key)| (name.as_str(), bytes(key)))
            .collect()
    }
}

fn bytes(value: &serde_json::Value) -> Vec<u8> {
    hex::decode(value.as_str().unwrap()).unwrap()
}
