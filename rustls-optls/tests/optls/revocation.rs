//! Which revocation list counts. A handshake and a fallback use the same verifiers.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use optls_files::to_pem;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::{CertificateDer, CertificateRevocationListDer, UnixTime};
use rustls::{CertRevocationListError, CertificateError, Error};
use rustls_optls::{ConfigError, Trust};
use rustls_pq::{Authority, SignatureAlgorithm, SigningKey, Validity};

use crate::support::pki::{self, Chain};
use crate::support::{self, client_trusting, localhost, warnings};

type List = CertificateRevocationListDer<'static>;

const DAY: Duration = Duration::from_hours(24);
const REVOKED: Result<(), Error> = Err(Error::InvalidCertificate(CertificateError::Revoked));

fn key() -> SigningKey {
    SigningKey::generate(SignatureAlgorithm::Ed25519).unwrap()
}

fn root(name: &str) -> Authority {
    Authority::root(key(), name, Validity::days(30).unwrap()).unwrap()
}

fn below(ca: &Authority, name: &str) -> Authority {
    ca.intermediate(key(), name, Validity::days(30).unwrap())
        .unwrap()
}

fn server(ca: &Authority) -> Chain {
    ca.issue(&pki::server_leaf(), &key().public_key()).unwrap()
}

/// A list of `age` days ago that is due after ten. Its number is 1, or one more than `earlier`'s.
fn list(ca: &Authority, age: u32, revoked: &[CertificateDer<'_>], earlier: Option<&List>) -> List {
    let today = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
    let date = UNIX_EPOCH + Duration::from_hours(today.as_secs() / 3600) - DAY * age;
    let validity = Validity::between(date, date + DAY * 10).unwrap();
    ca.revoke(revoked, earlier, validity).unwrap()
}

fn trust(ca: &Authority, lists: &[&List]) -> Trust {
    Trust::roots(ca.root_store().unwrap())
        .with_revocation_lists(lists.iter().copied().cloned())
        .unwrap()
}

fn pem(roots: &[&Authority], lists: &[&List]) -> String {
    let roots = roots
        .iter()
        .map(|ca| to_pem("CERTIFICATE", ca.certificate()));
    (roots.chain(lists.iter().map(|list| to_pem("X509 CRL", list)))).collect()
}

fn verify(trust: &Trust, chain: &Chain) -> Result<(), Error> {
    verify_in(0, trust, chain)
}

fn verify_in(days: u32, trust: &Trust, chain: &Chain) -> Result<(), Error> {
    let time = (SystemTime::now() + DAY * days).duration_since(UNIX_EPOCH);
    let time = UnixTime::since_unix_epoch(time.unwrap());
    let verifier = trust.server_verifier(&default_provider().into()).unwrap();
    (verifier.verify_server_cert(&chain[0], &chain[1..], &localhost(), &[], time)).map(drop)
}

#[track_caller]
fn assert_in_any_order(
    ca: &Authority,
    [a, b]: [&List; 2],
    chain: &Chain,
    expected: Result<(), Error>,
) {
    assert_eq!(verify(&trust(ca, &[a, b]), chain), expected);
    assert_eq!(verify(&trust(ca, &[b, a]), chain), expected);
}

#[test]
fn the_newest_list_counts_in_any_order() {
    let ca = root("CA");
    let chain = server(&ca);
    let empty = list(&ca, 2, &[], None);
    let later = list(&ca, 1, &chain, Some(&empty));
    assert_in_any_order(&ca, [&empty, &later], &chain, REVOKED);
    let same_second = list(&ca, 2, &chain, Some(&empty));
    assert_in_any_order(&ca, [&empty, &same_second], &chain, REVOKED);

    // A newer list may also lift a revocation, whether its number or only its date shows it.
    let held = list(&ca, 2, &chain, None);
    for lifted in [list(&ca, 2, &[], Some(&empty)), list(&ca, 1, &[], None)] {
        assert_in_any_order(&ca, [&held, &lifted], &chain, Ok(()));
    }
}

#[test]
fn where_number_and_date_disagree_or_tie_both_lists_count() {
    let ca = root("CA");
    let chain = server(&ca);
    let first = list(&ca, 5, &[], None);
    for (by_number, by_date) in [(&chain[..], &[][..]), (&[], &chain)] {
        let lists = [
            &list(&ca, 3, by_number, Some(&first)),
            &list(&ca, 1, by_date, None),
        ];
        assert_in_any_order(&ca, lists, &chain, REVOKED);
    }
    assert_in_any_order(&ca, [&first, &list(&ca, 5, &chain, None)], &chain, REVOKED);
}

#[test]
fn a_forged_newer_list_neither_admits_nor_locks_out() {
    let ca = root("CA");
    let good = server(&ca);
    let bad = server(&ca);
    let genuine = list(&ca, 2, &bad, None);
    let mut forged = list(&ca, 1, &good, Some(&list(&ca, 3, &[], None))).to_vec();
    *forged.last_mut().unwrap() ^= 1;
    let forged = forged.into();
    assert_in_any_order(&ca, [&forged, &genuine], &bad, REVOKED);
    let ((), warned) =
        warnings::during(|| assert_in_any_order(&ca, [&forged, &genuine], &good, Ok(())));
    assert!(warned.contains("that CA did not sign it"), "{warned}");

    let alone = Err(CertRevocationListError::BadSignature.into());
    assert_eq!(verify(&trust(&ca, &[&forged]), &good), alone);
    assert_eq!(
        verify(&Trust::from_pem(pem(&[&ca], &[&forged])).unwrap(), &good),
        alone
    );
}

#[test]
fn two_authorities_of_one_name_each_have_their_own_list() {
    let cas = [root("Twin"), root("Twin")];
    let bad = cas.each_ref().map(server);
    let lists = [
        list(&cas[0], 1, &bad[0], None),
        list(&cas[1], 2, &bad[1], None),
    ];
    let roots = Trust::from_pem(pem(&cas.each_ref(), &[])).unwrap();
    let both = roots.clone().with_revocation_lists(lists.clone()).unwrap();
    let ((), warned) = warnings::during(|| {
        for (ca, bad) in cas.iter().zip(&bad) {
            assert_eq!(verify(&both, bad), REVOKED);
            assert_eq!(verify(&both, &server(ca)), Ok(()));
        }
    });
    assert_eq!(warned, "");
    let one = roots.with_revocation_lists([lists[0].clone()]).unwrap();
    assert_eq!(
        verify(&one, &bad[1]),
        Err(CertificateError::UnknownRevocationStatus.into())
    );
}

#[test]
fn every_issuer_needs_a_list_and_the_missing_one_is_named() {
    let top = root("Top");
    let middle = below(&top, "Middle");
    let chain = server(&middle);
    let of_top = list(&top, 2, &[], None);
    let of_middle = list(&middle, 2, &[], None);
    assert_in_any_order(&top, [&of_top, &of_middle], &chain, Ok(()));
    for (given, missing) in [(&of_top, "\"CN=Middle\""), (&of_middle, "\"CN=Top\"")] {
        let (outcome, warned) = warnings::during(|| verify(&trust(&top, &[given]), &chain));
        assert_eq!(
            outcome,
            Err(CertificateError::UnknownRevocationStatus.into())
        );
        assert!(
            warned.contains(&format!("no revocation list of {missing}")),
            "{warned}"
        );
    }
    let without_middle = list(&top, 1, &chain[1..], Some(&of_top));
    assert_eq!(
        verify(
            &trust(&top, &[&of_top, &of_middle, &without_middle]),
            &chain
        ),
        REVOKED
    );
}

#[test]
fn a_list_among_the_roots_is_applied_and_demands_no_other() {
    let ca = root("CA");
    let other = root("Other");
    let bad = server(&ca);
    let trust = Trust::from_pem(pem(&[&ca, &other], &[&list(&ca, 1, &bad, None)])).unwrap();
    assert_eq!(verify(&trust, &bad), REVOKED);
    for issuer in [&ca, &other, &below(&ca, "Middle")] {
        assert_eq!(verify(&trust, &server(issuer)), Ok(()));
    }
}

#[test]
fn an_intermediate_among_the_roots_can_still_be_revoked() {
    let top = root("Top");
    let middle = below(&top, "Middle");
    let bottom = below(&middle, "Bottom");
    let chain = server(&bottom);
    for (revoked, expected) in [(&[][..], Ok(())), (&chain[2..], REVOKED)] {
        let file = pem(&[&bottom, &middle, &top], &[&list(&top, 1, revoked, None)]);
        assert_eq!(verify(&Trust::from_pem(file).unwrap(), &chain), expected);
        let without_top = pem(&[&middle], &[&list(&top, 1, revoked, None)]);
        assert_eq!(
            verify(&Trust::from_pem(without_top).unwrap(), &chain),
            expected
        );
    }
}

#[test]
fn an_overdue_list_is_refused_unless_allowed() {
    let ca = root("CA");
    let chain = server(&ca);
    let overdue = list(&ca, 11, &[], None);
    let fresh = list(&ca, 1, &[], None);
    let is_overdue = |outcome| {
        matches!(
            outcome,
            Err(Error::InvalidCertificate(
                CertificateError::ExpiredRevocationListContext { .. }
            ))
        )
    };

    assert!(is_overdue(verify(&trust(&ca, &[&overdue]), &chain)));
    let lenient = trust(&ca, &[&overdue]).refuse_overdue_lists(false);
    let (outcomes, warned) = warnings::during(|| [(); 2].map(|()| verify(&lenient, &chain)));
    assert_eq!(outcomes, [Ok(()), Ok(())]);
    assert_eq!(
        warned.matches("\"CN=CA\" is overdue").count(),
        1,
        "{warned}"
    );
    assert!(lenient.lists_expire().unwrap() < SystemTime::now());
    assert!(is_overdue(verify(
        &lenient.refuse_overdue_lists(true),
        &chain
    )));

    let strict = trust(&ca, &[&overdue, &fresh]);
    assert_eq!(
        warnings::during(|| verify(&strict, &chain)),
        (Ok(()), String::new())
    );
    assert!(strict.lists_expire().unwrap() > SystemTime::now() + DAY * 8);
    assert!(is_overdue(verify_in(10, &strict, &chain)));
    assert_eq!(trust(&ca, &[]).lists_expire(), None);
}

#[test]
fn clients_are_checked_in_the_same_way() {
    let ca = root("CA");
    let [good, bad] = [(); 2].map(|()| ca.issue(&pki::client_leaf(), &key().public_key()).unwrap());
    let old = list(&ca, 2, &[], None);
    let trust = trust(&ca, &[&old, &list(&ca, 1, &bad, Some(&old))]);
    for mandatory in [true, false] {
        let verifier = trust
            .client_verifier(&default_provider().into(), mandatory)
            .unwrap();
        let verify = |chain: &Chain| {
            verifier
                .verify_client_cert(&chain[0], &[], UnixTime::now())
                .map(drop)
        };
        assert_eq!([verify(&good), verify(&bad)], [Ok(()), REVOKED]);
        assert_eq!(verifier.client_auth_mandatory(), mandatory);
        assert_eq!(verifier.root_hint_subjects().len(), 1);
    }
}

#[test]
fn a_malformed_list_or_a_pin_gives_no_verifier() {
    let ca = root("CA");
    let provider = Arc::new(default_provider());
    let malformed = trust(&ca, &[]).with_revocation_lists([vec![0x30, 0].into()]);
    assert!(matches!(malformed, Err(ConfigError::UnusableList(_))));
    let pinned = trust(&ca, &[]).with_pinned_keys([pki::key_of(&pki::server_identity())]);
    assert!(matches!(
        pinned.server_verifier(&provider),
        Err(ConfigError::FallbackWithPins)
    ));
}

#[test]
fn a_newer_list_of_another_scope_replaces_nothing() {
    use rustls::pki_types::pem::PemObject;
    let file = include_bytes!("../fixtures/partitioned-lists.pem");
    let certificates = Vec::from_iter(CertificateDer::pem_slice_iter(file).flatten());
    let lists = Vec::from_iter(List::pem_slice_iter(file).flatten());
    let roots = Trust::from_pem(to_pem("CERTIFICATE", &certificates[0])).unwrap();
    let verdict = |lists: &[List]| {
        verify(
            &roots.clone().with_revocation_lists(lists.to_vec()).unwrap(),
            &certificates[1..].to_vec(),
        )
    };
    assert_eq!(verdict(&lists), REVOKED);
    assert_eq!(
        verdict(&lists[1..]),
        Err(CertificateError::UnknownRevocationStatus.into())
    );
}

#[test]
fn a_list_that_is_soon_due_gives_a_warning_also_in_an_idle_process() {
    let provider = default_provider().into();
    let ca = root("CA");
    let soon = trust(&ca, &[&list(&ca, 7, &[], None)]);
    let (_, warned) = warnings::during(|| soon.server_verifier(&provider));
    assert!(
        warned.contains("\"CN=CA\" will soon be overdue"),
        "{warned}"
    );

    let ca = root("Idle");
    let now = SystemTime::now();
    let validity = Validity::between(now, now + DAY * 5 + Duration::from_secs(2)).unwrap();
    let later = trust(&ca, &[&ca.revoke(&[], None, validity).unwrap()]);
    let _verifier = later.server_verifier(&provider).unwrap();
    warnings::wait_for("\"CN=Idle\" will soon be overdue");
}

#[test]
fn a_reload_takes_no_list_that_forgets_a_revocation() {
    let ca = root("CA");
    let chain = server(&ca);
    let first = list(&ca, 4, &[], None);
    let second = list(&ca, 3, &chain, Some(&first));
    let third = list(&ca, 4, &[], Some(&second));
    let mut forged = third.to_vec();
    *forged.last_mut().unwrap() ^= 1;
    let forged = forged.into();
    let reload = |old: &List, new: &[&List]| {
        let connector = client_trusting(trust(&ca, &[old])).build().unwrap();
        let acceptor = support::server().require_client_certificates(trust(&ca, &[old]));
        let acceptor = acceptor.build().unwrap();
        let outcomes = [
            connector.reload(trust(&ca, new), []),
            acceptor.reload([pki::server_identity()], Some(trust(&ca, new))),
        ];
        outcomes.map(|outcome| match outcome {
            Err(ConfigError::OlderRevocationList(_)) => false,
            other => other.map(|()| true).unwrap(),
        })
    };
    let started_afresh = list(&ca, 1, &[], None);
    assert_eq!(reload(&second, &[&first]), [false; 2]);
    assert_eq!(reload(&second, &[&started_afresh]), [false; 2]);
    assert_eq!(
        reload(&list(&ca, 3, &chain, None), &[&started_afresh]),
        [false; 2]
    );
    assert_eq!(reload(&second, &[&first, &forged]), [false; 2]);
    assert_eq!(reload(&second, &[&second]), [true; 2]);
    assert_eq!(reload(&second, &[&third]), [true; 2]);
}

#[test]
fn a_roots_list_may_go_after_the_root_but_not_before() {
    let cas = [root("Old"), root("New")];
    let lists = cas.each_ref().map(|ca| list(ca, 1, &[], None));
    // The index of the first root, and of the first list, that the files still hold.
    let trust = |roots_from: usize, lists_from: usize| {
        let roots = pem(&Vec::from_iter(&cas[roots_from..]), &[]);
        let lists = lists[lists_from..].to_vec();
        (Trust::from_pem(roots).unwrap().with_revocation_lists(lists)).unwrap()
    };
    let connector = client_trusting(trust(0, 0)).build().unwrap();
    let refusal = connector.reload(trust(0, 1), []);
    assert!(matches!(refusal, Err(ConfigError::LostRevocationList(_))));
    for lists_from in [0, 0, 1] {
        connector.reload(trust(1, lists_from), []).unwrap();
    }
}

#[test]
fn a_reload_takes_no_damaged_list_of_an_intermediate_in_use() {
    let top = root("Top");
    let middle = below(&top, "Middle");
    let chain = server(&middle);
    let first = list(&middle, 2, &[], None);
    let second = list(&middle, 1, &[], Some(&first));
    let mut damaged = second.to_vec();
    *damaged.last_mut().unwrap() ^= 1;
    let from_file = |list: &List| Trust::from_pem(pem(&[&top], &[list])).unwrap();

    let in_force = from_file(&first);
    let connector = client_trusting(in_force.clone()).build().unwrap();
    assert_eq!(verify(&in_force, &chain), Ok(()));
    let refusal = connector.reload(from_file(&damaged.into()), []);
    assert!(matches!(refusal, Err(ConfigError::LostRevocationList(_))));
    connector.reload(from_file(&second), []).unwrap();
}
