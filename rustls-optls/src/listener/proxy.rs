//! Reading the header of the PROXY protocol, versions 1 and 2.

use std::io::{self, ErrorKind};
use std::time::Duration;

use proxy_header::{ParseConfig, ProxyHeader};
use tokio::io::{AsyncRead, AsyncReadExt};

use super::port::Ends;
use crate::Error;

/// A proxy sends its header as soon as it has connected.
const DEADLINE: Duration = Duration::from_secs(10);
/// Version 2 allows 64 KiB, of which load balancers use a few hundred bytes.
const MAX_LEN: usize = 4096;
/// The part of a version 2 header that ends with the length of the rest.
const V2_FIXED_LEN: usize = 16;
/// `PROXY UNKNOWN\r\n`.
const V1_MIN_LEN: usize = 15;

/// Reads a header and not a byte more. `None` if it names no TCP or UDP client.
pub(super) async fn read(io: &mut (impl AsyncRead + Unpin)) -> Result<Option<Ends>, Error> {
    let header = tokio::time::timeout(DEADLINE, read_header(io)).await;
    header.unwrap_or(Err(Error::TimedOut))
}

async fn read_header(io: &mut (impl AsyncRead + Unpin)) -> Result<Option<Ends>, Error> {
    let mut header = vec![io.read_u8().await?];
    loop {
        let known_len = match header[..] {
            [b'P', ..] => V1_MIN_LEN.max(header.len() + 1),
            [b'\r', .., high, low] if header.len() == V2_FIXED_LEN => {
                V2_FIXED_LEN + usize::from(u16::from_be_bytes([high, low]))
            }
            [b'\r'] => V2_FIXED_LEN,
            [b'\r', ..] => return Err(invalid("is malformed")),
            _ => return Err(invalid("is missing")),
        };
        if known_len > MAX_LEN {
            return Err(invalid("is too long"));
        }
        let start = header.len();
        header.resize(known_len, 0);
        let rest = io.read_exact(&mut header[start..]).await;
        rest.map_err(|_| invalid("is cut short"))?;
        match ProxyHeader::parse(&header, ParseConfig::default()) {
            Ok((header, _)) => {
                return Ok(header.proxied_address().map(|address| Ends {
                    client: address.source,
                    server: address.destination,
                }));
            }
            Err(proxy_header::Error::BufferTooShort) => {}
            Err(_) => return Err(invalid("is malformed")),
        }
    }
}

fn invalid(defect: &str) -> Error {
    let message = format!("the PROXY protocol header {defect}");
    io::Error::new(ErrorKind::InvalidData, message).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    const V2: &[u8] = b"\r\n\r\n\0\r\nQUIT\n";

    async fn outcome(header: &[u8]) -> String {
        let input = [header, b"\x16rest"].concat();
        let mut unread = &input[..];
        match read(&mut unread).await {
            Ok(ends) => {
                assert_eq!(unread, b"\x16rest");
                ends.map_or("local".into(), |ends| {
                    format!("{} {}", ends.client, ends.server)
                })
            }
            Err(error) => error.to_string(),
        }
    }

    #[tokio::test]
    async fn a_header_is_read_to_its_last_byte_or_refused() {
        let v2 = |rest: &[u8]| [V2, rest].concat();
        let with_option = b"\x21\x11\0\x10\x0a\0\0\x01\x0a\0\0\x02\0\x05\0\x06\x04\0\x01\0";
        for (header, expected) in [
            (
                &b"PROXY TCP4 10.0.0.1 10.0.0.2 5 6\r\n"[..],
                "10.0.0.1:5 10.0.0.2:6",
            ),
            (b"PROXY TCP6 ::1 ::2 5 6\r\n", "[::1]:5 [::2]:6"),
            (b"PROXY UNKNOWN\r\n", "local"),
            (&v2(with_option), "10.0.0.1:5 10.0.0.2:6"),
            (&v2(b"\x20\0\0\0"), "local"),
            (b"", "is missing"),
            (b"PROXY TCP4 10.0.0.1 ::2 5 6\r\n", "is malformed"),
            (b"POST / HTTP/1.1\r\n", "is malformed"),
            (
                &[&b"PROXY UNKNOWN"[..], &[b' '; 99]].concat(),
                "is malformed",
            ),
            (&v2(b"\x21\x11\0\x02ab"), "is malformed"),
            (&v2(b"\x21\x11\0\x0c"), "is cut short"),
            (&v2(b"\x21\x11\xff\xff"), "is too long"),
        ] {
            let outcome = outcome(header).await;
            assert!(outcome.ends_with(expected), "{header:?}: {outcome}");
        }
    }
}
