//! Plans, as people write and mistype them.

use bench_harness::{Plan, PlanError};
use bench_results::Case;

const PLAN: &str = r#"# Where do they cross?
cases = ["tls/mlkem768/mldsa44", "optls/ctidh-512/known"]
links = ["200 ms, 1Gbit"]
samples = 10

[[experiment]]
sweep.rate = ["46kbit", "1 Mbps", "10mbit"]
sweep.mtu = [1280, 1500]

[[experiment]]
cases = ["kemtls/kyber512,chain=2"]
links = ["continental", "transatlantic,loss=1%"]
time = "30 s"
pairs = 4
"#;

#[track_caller]
fn assert_refused(plan: &str, line: usize, cause: &str) {
    let mistake = Plan::from_toml(plan.as_bytes()).unwrap_err();
    let is_located = matches!(mistake, PlanError::OnLine(at, _) if at == line);
    assert!(
        is_located && mistake.to_string().contains(cause),
        "{mistake}\n{plan}"
    );
}

#[test]
fn presets_and_sweeps_expand() {
    assert_eq!(Plan::preset("default").unwrap().row_count(), 2 * 5);
    assert_eq!(Plan::preset("paper").unwrap().row_count(), 2 * 13);
    assert_eq!(
        Plan::from_toml(PLAN.as_bytes()).unwrap().row_count(),
        2 * 3 * 2 + 2
    );
    assert!(
        Plan::preset("papr")
            .unwrap_err()
            .to_string()
            .contains("default, paper")
    );
}

#[test]
fn a_swept_option_may_depend_on_another() {
    let plan = "cases = ['optls/ctidh-512/pregen']\nlinks = ['continental']\n\
                sweep.exchange = ['mlkem', 'x25519-csidh']\nsweep.key = ['hybrid']";
    assert_eq!(Plan::from_toml(plan.as_bytes()).unwrap().row_count(), 2);
}

#[test]
fn a_sweep_applies_to_the_cases_that_have_the_option() {
    let plan = "cases = ['tls/x25519mlkem768/mldsa44', 'optls/dctidh-2048/pregen']\n\
                links = ['continental']\nsweep.exchange = ['mlkem', 'csidh']";
    assert_eq!(Plan::from_toml(plan.as_bytes()).unwrap().row_count(), 3);
    let plan = plan.replace("optls/dctidh-2048/pregen", "kemtls/mlkem768");
    assert_refused(
        &plan,
        3,
        "no case of the experiment has the option exchange",
    );
}

#[test]
fn choices_about_the_report_are_checked() {
    const PLAN: &str = "cases = ['tls/x25519/ed25519', 'kemtls/mlkem768']
        links = ['continental']
        sweep.reply = ['1kB', '2kB']
        baseline = 'TLS/X25519/Ed25519'
        metric = 'last_byte_s'
        quantile = 0.95
        [names]
        'kemtls/ML-KEM-768' = 'KEMTLS'
        continental = 'Near'";
    assert_eq!(Plan::from_toml(PLAN.as_bytes()).unwrap().row_count(), 4);
    for (right, wrong, line, cause) in [
        ("TLS/X25519", "TLS/P256", 4, "no case or link of the plan"),
        ("last_byte_s", "last", 5, "first_byte_s"),
        ("0.95", "95", 6, "0 to 1"),
        ("continental =", "geo =", 9, "no case or link of the plan"),
        ("baseline", "[[experiment]]\nbaseline", 4, "at the top"),
    ] {
        assert_refused(&PLAN.replace(right, wrong), line, cause);
    }
}

#[test]
fn models_and_chains_are_checked() {
    const PLAN: &str = "cases = ['tls/code/Small-1,ca=p256+small1', 'kemtls-pdk/code', 'optls/quick/known']
        links = ['continental']
        sweep.chain = [2, 3]
        [signatures.small-1]
        public_key = 65
        signature = 148
        sign = '30 ms'
        verify = '2ms'
        [kems]
        code = { public_key = 2249, ciphertext = 4433, keygen = '1ms', encapsulate = '0s', decapsulate = '9us' }
        [nikes.Quick]
        public_key = 100
        keygen = '1ms'
        derive = '1s'";
    assert_eq!(Plan::from_toml(PLAN.as_bytes()).unwrap().row_count(), 6);
    for (right, wrong, line, cause) in [
        ("Small-1", "small2", 1, "rsa4096, small1"),
        ("[2, 3]", "[1]", 1, "raise chain"),
        (
            "signatures.small-1",
            "signatures.ML-DSA-44",
            4,
            "a real algorithm",
        ),
        (
            "signatures.small-1",
            "signatures.'<b>'",
            4,
            "letters, digits",
        ),
        ("nikes.Quick", "nikes.x25519", 11, "a real algorithm"),
        ("known", "known,backend=avx2", 1, "no back end"),
        ("'30 ms'", "'30'", 7, "with a unit"),
        ("verify", "check", 8, "`verify`"),
        ("'1s'", "'2min'", 11, "0s to 60s"),
        ("= 148", "= 0", 4, "1 to 100000000 bytes"),
        ("= 148", "= 31000", 1, "the chain and signature of"),
        ("= 148", "= 62000", 1, "the chain of"),
        ("4433", "58000", 1, "the ClientHello of"),
        ("4433", "60001", 1, "the ServerHello of"),
        ("= 100", "= 30001", 1, "the key share of"),
    ] {
        assert_refused(&PLAN.replace(right, wrong), line, cause);
    }
    let slowed = "cases = ['kemtls/mlkem512,slowdown=2']\nlinks = ['continental']\nload = [10]";
    assert_refused(slowed, 1, "cannot be slowed");
}

#[test]
fn plans_are_read_as_editors_save_them() {
    let saved = [
        [b"\xef\xbb\xbf", PLAN.replace('\n', "\r\n").as_bytes()].concat(),
        PLAN.replace('\n', "\r").into_bytes(),
        [b"# f\xfcr das Papier\n", PLAN.replace('"', "'").as_bytes()].concat(),
    ];
    for bytes in saved {
        assert_eq!(
            Plan::from_toml(&bytes).unwrap(),
            Plan::from_toml(PLAN.as_bytes()).unwrap()
        );
    }
}

#[test]
fn a_mistake_comes_with_its_line() {
    for (right, wrong, line, cause) in [
        ("ctidh-512", "ctidh-511", 2, "ctidh-2048"),
        ("known", "knwon", 2, "ephemeral, pregen, known"),
        ("1Gbit", "1GB/s", 3, "bits per second"),
        ("samples = 10", "sample = 10", 4, "`samples`"),
        ("samples = 10", "samples = 0", 4, "1 to"),
        ("samples = 10", "samples = 10,5", 4, ""),
        ("\"1 Mbps\"", "1000", 7, "46kbit"),
        ("sweep.mtu", "sweep.mut", 8, "initcwnd"),
        ("1280, 1500", "", 8, "no values"),
        ("1280, 1500", "1280, 1280", 6, "twice"),
        ("chain=2", "chain=9", 11, "1 to 6"),
        ("chain=2", "backend=avx2", 11, "has no option backend"),
        ("\"30 s\"", "\"30\"", 13, "with a unit"),
        ("pairs = 4", "pairs = 4000", 14, "1 to 256"),
        ("links = [\"200 ms, 1Gbit\"]", "", 6, "no links"),
    ] {
        assert_refused(&PLAN.replace(right, wrong), line, cause);
    }
}

#[test]
fn a_case_must_name_algorithms_that_exist_and_go_together() {
    for (case, cause) in [
        ("optls/ctidh-512/known,key=hybrid", "needs exchange=mlkem"),
        ("optls/ctidh-512/known,exchange=kyber", "x25519-csidh"),
        ("optls/ctidh-512/known,backend=sse", "portable"),
        ("optls/x25519/known,exchange=mlkem", "X25519 alone"),
        ("optls/x25519/known,backend=portable", "X25519 alone"),
        ("kemtls/mlkem512/x25519", "unknown KEM"),
        ("tls/x25519/ed25519,ca=ed448", "unknown signature algorithm"),
    ] {
        let mistake = Plan::matrix(&[case.parse().unwrap()], &[]).unwrap_err();
        assert!(mistake.to_string().contains(cause), "{case}: {mistake}");
    }
}

#[test]
fn loads_and_outside_commands_are_checked() {
    const PLAN: &str = r#"links = ["continental"]
[outside.other]
server = "serve {port}"
client = "connect {address}:{port}"
[[experiment]]
cases = ["outside/other", "kemtls/mlkem768"]
[[experiment]]
cases = ["kemtls/mlkem768", "optls/ctidh-512/pregen"]
load = [10, 20]
"#;
    assert_eq!(Plan::from_toml(PLAN.as_bytes()).unwrap().row_count(), 4);
    for (right, wrong, line, cause) in [
        ("serve {port}", "serve 443", 2, "need {port}"),
        ("serve {port}", "serve '{port}", 2, "not closed"),
        ("server =", "sever =", 3, "`server`"),
        ("server =", "\"\\u001b[2J\" =", 3, "\\u{1b}[2J"),
        (
            "outside/other",
            "outside/another",
            5,
            "no [outside.another]",
        ),
        ("outside/other", "outside/../x", 6, "letters, digits"),
        ("pregen", "resumed", 7, "ticket"),
        (
            "optls/ctidh-512/pregen",
            "outside/other",
            7,
            "one connection",
        ),
        ("[10, 20]", "[10, 200000]", 7, "500000 clients"),
        ("[10, 20]", "[0]", 9, "clients a second"),
        ("[10, 20]", "[]", 9, "rising"),
    ] {
        assert_refused(&PLAN.replace(right, wrong), line, cause);
    }
}

#[test]
fn too_much_is_refused() {
    let numbers = format!("{:?}", Vec::from_iter(576..1000));
    let huge_sweep = PLAN.replace(
        "[1280, 1500]",
        &format!("{numbers}\nsweep.initcwnd = {numbers}"),
    );
    for (text, cause) in [
        (huge_sweep, "2000 rows"),
        (
            PLAN.replace("samples = 10", "samples = 200000"),
            "2000000 samples",
        ),
        ("#".repeat(Plan::MAX_TOML_LEN + 1), "1 MiB"),
    ] {
        assert!(
            Plan::from_toml(text.as_bytes())
                .unwrap_err()
                .to_string()
                .contains(cause)
        );
    }
    assert!(
        "x".repeat(201)
            .parse::<Case>()
            .unwrap_err()
            .to_string()
            .contains("200 bytes")
    );
}

#[test]
fn a_damaged_plan_is_read_or_located() {
    let mut random = fastrand::Rng::with_seed(1);
    let mistakes: Vec<_> = (0..2000)
        .filter_map(|_| Plan::from_toml(&mutated(PLAN.as_bytes(), &mut random)).err())
        .collect();
    assert!((1000..1950).contains(&mistakes.len()), "{}", mistakes.len());
    assert!(
        mistakes
            .iter()
            .all(|mistake| matches!(mistake, PlanError::OnLine(..=18, _)))
    );
}

#[test]
fn a_case_that_parses_survives_printing() {
    let mut random = fastrand::Rng::with_seed(1);
    let texts = (0..5000).map(|_| {
        mutated(
            b"optls/ctidh-512/mutual,chain=3,ca=mldsa44,backend=portable",
            &mut random,
        )
    });
    let cases: Vec<Case> = texts
        .filter_map(|text| String::from_utf8_lossy(&text).parse().ok())
        .collect();
    assert!(cases.len() > 100);
    assert!(
        cases
            .iter()
            .all(|case| case.to_string().parse() == Ok(case.clone()))
    );
}

/// `bytes` with a few of them replaced, removed or inserted.
fn mutated(bytes: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        let byte = *random.choice(b"0123456789e-.,;=/\"[]\n\r \xff").unwrap();
        bytes.splice(at..at + random.usize(0..2), random.bool().then_some(byte));
    }
    bytes
}
