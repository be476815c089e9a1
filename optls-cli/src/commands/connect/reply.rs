//! Sending a request, and telling when its reply is whole.

use std::io::ErrorKind;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use humantime::format_duration;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::timeout;

const MAX_LEN: usize = 16 << 20;
const MAX_HEADERS: usize = 256;

pub async fn fetch(
    stream: &mut (impl AsyncRead + AsyncWrite + Unpin),
    request: &str,
    limit: Duration,
) -> Result<Vec<u8>> {
    let exchange = async {
        // If the server has refused our certificate, its alert says more than our failed write.
        let sent = (stream.write_all(request.as_bytes()).await).and(stream.flush().await);
        let reply = read(stream).await?;
        sent?;
        // Without close_notify, the server would log a broken connection. It may have left already.
        _ = stream.shutdown().await;
        Ok(reply)
    };
    match timeout(limit, exchange).await {
        Ok(reply) => reply,
        Err(_) => bail!("the reply timed out after {}", format_duration(limit)),
    }
}

async fn read(stream: &mut (impl AsyncRead + Unpin)) -> Result<Vec<u8>> {
    let mut reply = Vec::new();
    let mut length = Length::NotYetKnown;
    loop {
        let has_close_notify = match stream.read_buf(&mut reply).await {
            Ok(0) => true,
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => false,
            Err(error) => bail!(error),
            Ok(_) => {
                ensure!(
                    reply.len() <= MAX_LEN,
                    "the reply is larger than {MAX_LEN} bytes"
                );
                if let Length::NotYetKnown = length {
                    length = Length::of(&reply);
                }
                match length {
                    Length::Declared(len) if reply.len() >= len => return Ok(reply),
                    _ => continue,
                }
            }
        };
        match length {
            Length::NotYetKnown if reply.is_empty() => bail!("the server closed without a reply"),
            Length::NotYetKnown => bail!("the reply ends within its header"),
            Length::Declared(len) => {
                bail!("the reply ends after {} of its {len} bytes", reply.len())
            }
            Length::ToTheEnd if has_close_notify => return Ok(reply),
            Length::ToTheEnd => bail!("the reply was cut: it has no length and no close_notify"),
        }
    }
}

/// How long a whole reply is.
#[derive(Clone, Copy)]
enum Length {
    NotYetKnown,
    Declared(usize),
    /// It names no length, or is not HTTP.
    ToTheEnd,
}

impl Length {
    fn of(start: &[u8]) -> Self {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut response = httparse::Response::new(&mut headers);
        match response.parse(start) {
            Ok(httparse::Status::Partial) => Self::NotYetKnown,
            Ok(httparse::Status::Complete(head_len)) => body_len(&response)
                .map_or(Self::ToTheEnd, |len| {
                    Self::Declared(head_len.saturating_add(len))
                }),
            Err(_) => Self::ToTheEnd,
        }
    }
}

fn body_len(response: &httparse::Response) -> Option<usize> {
    if matches!(response.code, Some(204 | 304)) {
        return Some(0);
    }
    let mut headers = response.headers.iter();
    let length = headers.find(|header| header.name.eq_ignore_ascii_case("content-length"))?;
    str::from_utf8(length.value).ok()?.parse().ok()
}
