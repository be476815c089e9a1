//! Writing the header of the PROXY protocol, which tells the service who its client is.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use anyhow::{Context, Result};
use rustls::ProtocolVersion;
use rustls_optls::Peer;

const V1_UNKNOWN: &str = "PROXY UNKNOWN\r\n";
const V2_LOCAL_HEADER: &[u8] = b"\r\n\r\n\0\r\nQUIT\n\x20\0\0\0";
const V2_START: &[u8] = b"\r\n\r\n\0\r\nQUIT\n";
/// Under the other command, LOCAL, a receiver would discard the client's name too.
const V2_PROXY: u8 = 0x21;
const UNSPECIFIED: u8 = 0x00;
const TCP4: u8 = 0x11;
const TCP6: u8 = 0x21;

const TYPE_ALPN: u8 = 0x01;
const TYPE_AUTHORITY: u8 = 0x02;
const TYPE_SSL: u8 = 0x20;
const SUBTYPE_SSL_VERSION: u8 = 0x21;
const SUBTYPE_SSL_CN: u8 = 0x22;

const CLIENT_SSL: u8 = 0x01;
const CLIENT_CERT_CONN: u8 = 0x02;
const CLIENT_CERT_SESS: u8 = 0x04;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ProxyVersion {
    V1,
    V2,
}

/// A header has one family for both addresses.
enum Addresses {
    Unknown,
    V4([Ipv4Addr; 2]),
    V6([Ipv6Addr; 2]),
}

impl ProxyVersion {
    /// The header of a connection that has no client, such as a health check.
    pub fn local_header(self) -> &'static [u8] {
        match self {
            Self::V1 => V1_UNKNOWN.as_bytes(),
            Self::V2 => V2_LOCAL_HEADER,
        }
    }

    pub fn header(
        self,
        peer: &Peer,
        server: SocketAddr,
        tls: Option<ProtocolVersion>,
    ) -> Result<Vec<u8>> {
        let client = peer.address;
        let ports = [client.port(), server.port()];
        let addresses = match [client.ip(), server.ip()] {
            [client, _] if client.is_unspecified() => Addresses::Unknown,
            [IpAddr::V4(client), IpAddr::V4(server)] => Addresses::V4([client, server]),
            both => Addresses::V6(both.map(to_ipv6)),
        };
        match self {
            Self::V1 => Ok(v1(addresses, ports).into()),
            Self::V2 => v2(addresses, ports, &options(peer, tls)?),
        }
    }
}

fn v1(addresses: Addresses, [from, to]: [u16; 2]) -> String {
    match addresses {
        Addresses::Unknown => V1_UNKNOWN.into(),
        Addresses::V4([client, server]) => format!("PROXY TCP4 {client} {server} {from} {to}\r\n"),
        Addresses::V6(both) => {
            let [client, server] = both.map(in_hexadecimal);
            format!("PROXY TCP6 {client} {server} {from} {to}\r\n")
        }
    }
}

fn v2(addresses: Addresses, ports: [u16; 2], options: &[u8]) -> Result<Vec<u8>> {
    let (family, mut rest) = match addresses {
        Addresses::Unknown => (UNSPECIFIED, Vec::new()),
        Addresses::V4(both) => (TCP4, both.map(|ip| ip.octets()).concat()),
        Addresses::V6(both) => (TCP6, both.map(|ip| ip.octets()).concat()),
    };
    if family != UNSPECIFIED {
        rest.extend(ports.map(u16::to_be_bytes).concat());
    }
    rest.extend(options);
    Ok([V2_START, &[V2_PROXY], &tagged(family, &rest)?].concat())
}

/// The name that the client asked for, its protocol, and what TLS knows of it.
fn options(peer: &Peer, tls: Option<ProtocolVersion>) -> Result<Vec<u8>> {
    let mut options = Vec::new();
    if let Some(name) = &peer.server_name {
        options.extend(tagged(TYPE_AUTHORITY, name.as_bytes())?);
    }
    if let Some(protocol) = &peer.alpn_protocol {
        options.extend(tagged(TYPE_ALPN, protocol)?);
    }

    let is_anonymous = peer.certificates.is_empty();
    let mut ssl = vec![match (is_anonymous, peer.negotiated.resumed) {
        (true, _) => CLIENT_SSL,
        (false, true) => CLIENT_SSL | CLIENT_CERT_SESS,
        (false, false) => CLIENT_SSL | CLIENT_CERT_SESS | CLIENT_CERT_CONN,
    }];
    // The field `verify` is 0 only for a verified certificate.
    ssl.extend(u32::from(is_anonymous).to_be_bytes());
    let version = match tls {
        Some(ProtocolVersion::TLSv1_2) => b"TLSv1.2",
        _ => b"TLSv1.3",
    };
    ssl.extend(tagged(SUBTYPE_SSL_VERSION, version)?);
    // A receiver in C would take "admin\0x" for "admin".
    if let Some(name) = peer
        .common_name()
        .filter(|name| !name.contains(char::is_control))
    {
        ssl.extend(tagged(SUBTYPE_SSL_CN, name.as_bytes())?);
    }
    options.extend(tagged(TYPE_SSL, &ssl)?);
    Ok(options)
}

/// A tag, a length and a value.
fn tagged(tag: u8, value: &[u8]) -> Result<Vec<u8>> {
    let len = u16::try_from(value.len()).context("the PROXY protocol header would be too long")?;
    Ok([&[tag][..], &len.to_be_bytes(), value].concat())
}

fn to_ipv6(address: IpAddr) -> Ipv6Addr {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped(),
        IpAddr::V6(address) => address,
    }
}

/// Version 1 has no place for the dots in `::ffff:a.b.c.d`.
fn in_hexadecimal(address: Ipv6Addr) -> String {
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low] => format!("::ffff:{high:x}:{low:x}"),
        _ => address.to_string(),
    }
}
