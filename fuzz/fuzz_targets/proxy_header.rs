//! The start of a connection from a load balancer. Another crate's parser is the second opinion.

#![no_main]

use std::io;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use proxy_header::{ParseConfig, ProxyHeader};
use rustls_optls::net::{Ends, read_proxy_header};
use tokio::io::{AsyncRead, AsyncReadExt};

/// All input is at hand, so the reader must never wait.
fn read(mut input: impl AsyncRead + Unpin) -> io::Result<Option<Ends>> {
    match pin!(read_proxy_header(&mut input)).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => panic!("the reader waits"),
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut unread = input;
    let Ok(ends) = read(&mut unread) else {
        return;
    };
    let header = &input[..input.len() - unread.len()];
    let (front, back) = header.split_at(header.len() / 2);
    assert_eq!(read(front.chain(back)).unwrap(), ends);
    assert!(read(&header[..header.len() - 1]).is_err());

    if let Some(ends) = ends {
        let (theirs, len) = ProxyHeader::parse(input, ParseConfig::default()).unwrap();
        assert_eq!(len, header.len());
        let theirs = theirs.proxied_address().unwrap();
        for (ours, theirs) in [
            (ends.client, theirs.source),
            (ends.server, theirs.destination),
        ] {
            assert_eq!(ours.ip(), theirs.ip().to_canonical());
            assert_eq!(ours.port(), theirs.port());
        }
    }
});
