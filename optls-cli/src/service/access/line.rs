//! The format of the access log, which docs/operations.md describes.

use std::fmt::Write;
use std::net::SocketAddr;
use std::time::{Duration, SystemTime};

use base16ct::lower::encode_string as hex;
use optls_files::x509::Certificate;
use rustls::pki_types::CertificateDer;
use rustls_optls::{Negotiated, UnverifiedClient};
use serde::Serialize;

/// It grows when a field goes or changes its meaning.
const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Line {
    version: u32,
    time: String,
    address: Option<SocketAddr>,
    names: Vec<String>,
    serial: Option<String>,
    pub unverified: Option<Unverified>,
    suite: Option<String>,
    resumed: bool,
    pub bytes_from_client: u64,
    pub bytes_to_client: u64,
    seconds: f64,
    pub end: End,
    pub error: Option<String>,
}

/// Apart from the verified fields, so that no search for a name finds a stranger's claim by mistake.
#[derive(Serialize)]
pub struct Unverified {
    names: Vec<String>,
    serial: String,
}

/// Why a connection ended.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum End {
    Closed,
    Broken,
    Timeout,
    Unreachable,
    Refused,
    Overloaded,
    Displaced,
    Reload,
    Shutdown,
}

impl Line {
    pub fn new(client: SocketAddr, end: End) -> Self {
        Self {
            version: VERSION,
            time: String::new(),
            address: (!client.ip().is_unspecified()).then_some(client),
            names: Vec::new(),
            serial: None,
            unverified: None,
            suite: None,
            resumed: false,
            bytes_from_client: 0,
            bytes_to_client: 0,
            seconds: 0.0,
            end,
            error: None,
        }
    }

    pub fn set_peer(
        &mut self,
        negotiated: Negotiated,
        chain: &[CertificateDer<'_>],
        names: Vec<String>,
    ) {
        let leaf = chain.first().and_then(|leaf| Certificate::parse(leaf).ok());
        let suite = negotiated.suite.map(|suite| suite.to_string());
        self.names = names;
        self.serial = leaf.map(|leaf| hex(leaf.serial_number.value()));
        self.suite = Some(suite.unwrap_or_else(|| "ordinary TLS".into()));
        self.resumed = negotiated.resumed;
    }

    /// The text, with its newline, for a connection that ends now.
    pub fn finish(mut self, duration: Duration) -> String {
        self.time = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        self.seconds = duration.as_micros() as f64 / 1e6;
        let json = serde_json::to_string(&self).expect("every field is plain data");
        in_ascii(&json) + "\n"
    }
}

impl From<&UnverifiedClient> for Unverified {
    fn from(client: &UnverifiedClient) -> Self {
        Self {
            names: client.names.clone(),
            serial: hex(&client.serial_number),
        }
    }
}

/// The same JSON. serde_json lets characters pass that steer a terminal, or break or reorder a line.
fn in_ascii(json: &str) -> String {
    let mut ascii = String::with_capacity(json.len() + 1);
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte @ ..=b'~') => ascii.push(byte.into()),
            _ => write!(ascii, "\\u{unit:04x}").expect("a string takes any text"),
        }
    }
    ascii
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_is_one_printable_line_and_reads_back() {
        let name = "a\"}\n{\\\x1b[2J\x7f\u{9b}\u{2028}\u{202e}é😀";
        let mut line = Line::new(([0, 0, 0, 0], 0).into(), End::Closed);
        line.names = vec![name.into()];
        let text = line.finish(Duration::ZERO);
        let json = text.strip_suffix('\n').unwrap();
        assert!(json.bytes().all(|byte| (b' '..=b'~').contains(&byte)));
        let read: serde_json::Value = serde_json::from_str(json).unwrap();
        assert_eq!(read["names"][0], name);
        assert!(read["address"].is_null());
    }
}
