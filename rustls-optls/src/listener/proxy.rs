//! Reading the header of the PROXY protocol, versions 1 and 2.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};

use tokio::io::{AsyncRead, AsyncReadExt};

const V1_START: &[u8] = b"PROXY ";
const V1_MAX_LEN: usize = 107;
const V2_START: &[u8] = b"\r\n\r\n\0\r\nQUIT\n";
const V2_LOCAL: u8 = 0x20;
const V2_PROXY: u8 = 0x21;

/// Where a connection came from, and where it went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ends {
    /// The source.
    pub client: SocketAddr,
    /// The destination.
    pub server: SocketAddr,
}

#[derive(Debug, thiserror::Error)]
enum Defect {
    #[error("the PROXY protocol header is missing")]
    Missing,
    #[error("the PROXY protocol header is cut short")]
    CutShort,
    #[error("the PROXY protocol header is malformed")]
    Malformed,
}

impl Ends {
    /// An IPv6 socket shows an IPv4 client as `::ffff:a.b.c.d`, which no rule for IPv4 matches.
    pub(super) fn new(mut client: SocketAddr, mut server: SocketAddr) -> Self {
        client.set_ip(client.ip().to_canonical());
        server.set_ip(server.ip().to_canonical());
        Self { client, server }
    }
}

/// Reads a header and not a byte more. `None` if it names no IP addresses, so that the connection's own count.
///
/// # Errors
///
/// That of the first read, or [`ErrorKind::InvalidData`] for anything but a whole and valid header.
pub async fn read_proxy_header(io: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<Ends>> {
    let header = match io.read_u8().await? {
        first if first == V1_START[0] => read_v1(io).await,
        first if first == V2_START[0] => read_v2(io).await,
        _ => Err(Defect::Missing),
    };
    header.map_err(|defect| io::Error::new(ErrorKind::InvalidData, defect))
}

async fn read_v1(io: &mut (impl AsyncRead + Unpin)) -> Result<Option<Ends>, Defect> {
    expect(io, &V1_START[1..]).await?;
    let mut line = Vec::new();
    while V1_START.len() + line.len() < V1_MAX_LEN {
        line.push(io.read_u8().await?);
        match line.strip_suffix(b"\r\n") {
            Some(fields) if fields.starts_with(b"UNKNOWN") => return Ok(None),
            Some(fields) => return v1_ends(fields).map(Some).ok_or(Defect::Malformed),
            None => {}
        }
    }
    Err(Defect::Malformed)
}

fn v1_ends(fields: &[u8]) -> Option<Ends> {
    let fields = Vec::from_iter(str::from_utf8(fields).ok()?.split(' '));
    let [family, client, server, client_port, server_port] = fields[..] else {
        return None;
    };
    let address = |ip: &str, port: &str| {
        let ip = match family {
            "TCP4" => IpAddr::V4(ip.parse().ok()?),
            "TCP6" => IpAddr::V6(ip.parse().ok()?),
            _ => return None,
        };
        let number: u16 = port.parse().ok()?;
        // No sign, and no leading zero.
        (number.to_string() == port).then_some(SocketAddr::new(ip, number))
    };
    let client = address(client, client_port)?;
    Some(Ends::new(client, address(server, server_port)?))
}

async fn read_v2(io: &mut (impl AsyncRead + Unpin)) -> Result<Option<Ends>, Defect> {
    expect(io, &V2_START[1..]).await?;
    let [command, family_and_transport, high, low] = read_array(io).await?;
    let family = family_and_transport >> 4;
    let transport = family_and_transport & 0xf;
    let mut rest = io.take(u16::from_be_bytes([high, low]).into());
    let ends = match (command, family, transport, rest.limit()) {
        (V2_LOCAL, ..) => None,
        // Unspecified, and Unix.
        (V2_PROXY, 0, 0..=2, _) | (V2_PROXY, 1..=3, 0, _) | (V2_PROXY, 3, 1..=2, 216..) => None,
        (V2_PROXY, 1, 1..=2, 12..) => Some(v2_ends::<4>(&mut rest).await?),
        (V2_PROXY, 2, 1..=2, 36..) => Some(v2_ends::<16>(&mut rest).await?),
        _ => return Err(Defect::Malformed),
    };
    // Options follow, which a receiver may skip.
    tokio::io::copy(&mut rest, &mut tokio::io::sink()).await?;
    match rest.limit() {
        0 => Ok(ends),
        _ => Err(Defect::CutShort),
    }
}

async fn v2_ends<const N: usize>(io: &mut (impl AsyncRead + Unpin)) -> io::Result<Ends>
where
    IpAddr: From<[u8; N]>,
{
    let client = IpAddr::from(read_array(io).await?);
    let server = IpAddr::from(read_array(io).await?);
    let client = SocketAddr::new(client, io.read_u16().await?);
    let server = SocketAddr::new(server, io.read_u16().await?);
    Ok(Ends::new(client, server))
}

/// Byte by byte, so that a stranger is refused at its first wrong one.
async fn expect(io: &mut (impl AsyncRead + Unpin), start: &[u8]) -> Result<(), Defect> {
    for &byte in start {
        if io.read_u8().await? != byte {
            return Err(Defect::Missing);
        }
    }
    Ok(())
}

async fn read_array<const N: usize>(io: &mut (impl AsyncRead + Unpin)) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    io.read_exact(&mut bytes).await?;
    Ok(bytes)
}

impl From<io::Error> for Defect {
    fn from(_: io::Error) -> Self {
        Self::CutShort
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn check(header: &[u8], expected: &str) {
        let input = [header, b"\x16rest"].concat();
        let mut unread = &input[..];
        let outcome = match read_proxy_header(&mut unread).await {
            Ok(ends) => {
                assert_eq!(unread, b"\x16rest");
                ends.map_or("own".into(), |it| format!("{} {}", it.client, it.server))
            }
            Err(error) => error.to_string(),
        };
        assert!(outcome.ends_with(expected), "{header:?}: {outcome}");
    }

    #[tokio::test]
    async fn version_1_is_read_to_its_last_byte_or_refused() {
        let longest = format!("PROXY UNKNOWN{:92}\r\n", "");
        let too_long = format!("PROXY UNKNOWN{:93}\r\n", "");
        for (header, expected) in [
            ("PROXY TCP4 1.0.0.1 1.0.0.2 0 6\r\n", "1.0.0.1:0 1.0.0.2:6"),
            ("PROXY TCP6 ::A ::2 5 65535\r\n", "[::a]:5 [::2]:65535"),
            ("PROXY TCP6 ::ffff:100:1 ::2 5 6\r\n", "1.0.0.1:5 [::2]:6"),
            ("PROXY UNKNOWN\r\n", "own"),
            ("PROXY UNKNOWN any\rthing\n\r\n", "own"),
            (&longest, "own"),
            (&too_long, "malformed"),
            ("", "missing"),
            ("POST / HTTP/1.1\r\n", "missing"),
            ("PROXY_TCP4 1.0.0.1 1.0.0.2 5 6\r\n", "missing"),
            ("PROXY TCP4 1.0.0.1 ::2 5 6\r\n", "malformed"),
            ("PROXY UDP4 1.0.0.1 1.0.0.2 5 6\r\n", "malformed"),
            ("PROXY TCP4 01.0.0.1 1.0.0.2 5 6\r\n", "malformed"),
            ("PROXY TCP4 1.0.0.1 1.0.0.2 05 6\r\n", "malformed"),
            ("PROXY TCP4 1.0.0.1 1.0.0.2 +5 6\r\n", "malformed"),
            ("PROXY TCP4 1.0.0.1 1.0.0.2 5 65536\r\n", "malformed"),
            ("PROXY TCP4 1.0.0.1  1.0.0.2 5 6\r\n", "malformed"),
            ("PROXY TCP4 1.0.0.1 1.0.0.2 5 6\n", "cut short"),
        ] {
            check(header.as_bytes(), expected).await;
        }
    }

    #[tokio::test]
    async fn version_2_is_read_to_its_last_byte_or_refused() {
        let with_option = b"\x21\x11\0\x10\x0a\0\0\x01\x0a\0\0\x02\0\x05\0\x06\x04\0\x01\0";
        let zeros =
            |start: &[u8], len: u16| [start, &len.to_be_bytes(), &vec![0; len.into()]].concat();
        for (rest, expected) in [
            (with_option.to_vec(), "10.0.0.1:5 10.0.0.2:6"),
            (zeros(b"\x21\x21", u16::MAX), "[::]:0 [::]:0"),
            (zeros(b"\x20\x00", 0), "own"),
            (zeros(b"\x20\x11", 0), "own"),
            (zeros(b"\x20\x11", 12), "own"),
            (zeros(b"\x20\xff", 3), "own"),
            (zeros(b"\x21\x00", 7), "own"),
            (zeros(b"\x21\x10", 0), "own"),
            (zeros(b"\x21\x31", 216), "own"),
            (zeros(b"\x21\x31", 215), "malformed"),
            (zeros(b"\x21\x11", 11), "malformed"),
            (zeros(b"\x21\x21", 35), "malformed"),
            (zeros(b"\x21\x41", 216), "malformed"),
            (zeros(b"\x21\x13", 12), "malformed"),
            (zeros(b"\x22\x11", 12), "malformed"),
            (zeros(b"\x11\x11", 12), "malformed"),
            (b"\x21\x11\0\x0c".to_vec(), "cut short"),
            (b"\x20\x00\0\x0c".to_vec(), "cut short"),
        ] {
            check(&[V2_START, &rest].concat(), expected).await;
        }
    }
}
