//! A server in the child of a `fork`. It has a process of its own, so that no other test's thread holds a lock.

#![cfg(unix)]
#![allow(unsafe_code)]

use std::num::NonZeroUsize;
use std::os::unix::net::UnixStream;
use std::thread;
use std::time::Duration;

use csidh_nike::{KeyPolicy, SecretKey};
use rustls_optls::{Acceptor, Connector, Exchange, Identity};
use rustls_pq::{Authority, Leaf, SignatureAlgorithm};

#[test]
fn a_refill_that_runs_during_a_fork_takes_no_permit_from_the_child() {
    let set = "ctidh-1024".parse().unwrap();
    let ca = Authority::generate(SignatureAlgorithm::Ed25519, "CA").unwrap();
    let key = SecretKey::generate(set).unwrap();
    let info = key.public_key().unwrap().to_spki_der().into();
    let chain = ca.issue(&Leaf::server(["localhost"]).unwrap(), &info);
    let connector = Connector::builder(ca.root_store().unwrap())
        .sets([set])
        .exchanges([Exchange::X25519Csidh])
        .background_refill(false)
        .handshake_timeout(Duration::from_mins(1));
    let acceptor = Acceptor::builder(Identity::new(chain.unwrap(), key).unwrap())
        .max_computations(NonZeroUsize::MIN)
        .key_policy(KeyPolicy::pooled(1000, Duration::MAX))
        .handshake_timeout(Duration::from_mins(1));
    let (connector, acceptor) = (connector.build().unwrap(), acceptor.build().unwrap());
    let (near, far) = UnixStream::pair().unwrap();
    while acceptor.stats().computing == 0 {
        thread::yield_now();
    }

    // SAFETY: the child uses only the acceptor, which is built for this, and leaves through `_exit`.
    let child = unsafe { libc::fork() };
    assert!(child >= 0);
    if child == 0 {
        let failed = acceptor.accept_blocking(far, None).is_err();
        // SAFETY: `_exit` has no preconditions.
        unsafe { libc::_exit(failed.into()) };
    }
    drop(far);
    let connected = connector.connect_blocking("localhost".try_into().unwrap(), near);
    let mut status = -1;
    // SAFETY: `status` is writable.
    unsafe { libc::waitpid(child, &mut status, 0) };
    assert_eq!(
        (connected.err().map(|error| error.to_string()), status),
        (None, 0)
    );
}
