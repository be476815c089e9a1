//! Measures how well an emulator holds delay, rate and loss, with idle cores and with every core computing.
//!
//! `cargo run --release -p netsetup --example accuracy [netem|builtin] [LINK]...`
//!
//! The probes here share no code with the calibration, and read the clock in user space.

use std::error::Error;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use netsetup::{Emulator, Link, Sandbox, Side, Testbed};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let sandbox = Sandbox::enter()?;
    let mut arguments = std::env::args().skip(1);
    let emulator = match arguments.next() {
        Some(name) => name.parse()?,
        None => sandbox.best_emulator()?,
    };
    let mut links: Vec<Link> = arguments
        .map(|text| text.parse())
        .collect::<std::result::Result<_, _>>()?;
    if links.is_empty() {
        links = vec![Link::CONTINENTAL, Link::TRANSATLANTIC];
    }
    for busy_cores in [0, thread::available_parallelism()?.get()] {
        println!("{emulator}, {busy_cores} cores computing");
        let done = AtomicBool::new(false);
        thread::scope(|scope| {
            for _ in 0..busy_cores {
                scope.spawn(|| while !std::hint::black_box(&done).load(Ordering::Relaxed) {});
            }
            let outcome = survey(&sandbox, emulator, &links);
            done.store(true, Ordering::Relaxed);
            outcome
        })?;
    }
    Ok(())
}

fn survey(sandbox: &Sandbox, emulator: Emulator, links: &[Link]) -> Result<()> {
    for &link in links {
        let testbed = Testbed::new(sandbox, link, emulator)?;
        let mut excess = Vec::new();
        for _ in 0..(3.0 / link.round_trip().as_secs_f64()).clamp(15.0, 100.0) as usize {
            // A SYN and its answer have 74 bytes each.
            let expected = link.round_trip() + link.transmission_time(2 * 74);
            excess.push((connect(&testbed)?.2.as_secs_f64() - expected.as_secs_f64()) * 1e3);
        }
        excess.sort_by(f64::total_cmp);
        let percentile =
            |percent: f64| optls_stats::quantile(&excess, percent / 100.0).unwrap_or(f64::NAN);
        println!("  {link}: calibrated at {}", testbed.calibration());
        println!(
            "    TCP connect, over the round trip: median {:+.3} ms, 95th percentile {:+.3} ms",
            percentile(50.0),
            percentile(95.0)
        );
    }
    let link: Link = "2ms,100mbit".parse()?;
    let rate = bulk_rate(&Testbed::new(sandbox, link, emulator)?, link)?;
    println!("  {link}: a TCP transfer fills {:.2} Mbit/s", rate / 1e6);

    let link = link.with("loss", "5%")?;
    let sent = 10_000;
    let lost = lost_packets(&Testbed::new(sandbox, link, emulator)?, sent)?;
    let deviation = (sent as f64 * link.loss() * (1.0 - link.loss())).sqrt();
    println!(
        "  {link}: lost {lost} of {sent}; expected {} ± {:.0} (95%)",
        sent as f64 * link.loss(),
        1.96 * deviation
    );
    Ok(())
}

fn connect(testbed: &Testbed) -> io::Result<(TcpStream, TcpListener, Duration)> {
    let listener = testbed.run(Side::Server, || {
        TcpListener::bind((Side::Server.address(), 0))
    })?;
    let address = listener.local_addr()?;
    testbed.run(Side::Client, move || {
        let start = Instant::now();
        Ok((TcpStream::connect(address)?, listener, start.elapsed()))
    })
}

/// Bits per second on the wire, once slow start is over.
fn bulk_rate(testbed: &Testbed, link: Link) -> io::Result<f64> {
    const WARM_UP: usize = 2_000_000;
    const MEASURED: usize = 12_000_000;
    let (mut client, listener, _) = connect(testbed)?;
    let (mut server, _) = listener.accept()?;
    thread::spawn(move || client.write_all(&vec![0; WARM_UP + MEASURED]));
    server.read_exact(&mut vec![0; WARM_UP])?;
    let start = Instant::now();
    server.read_exact(&mut vec![0; MEASURED])?;
    // Each frame adds an Ethernet header to the MTU, of which IP, TCP and its timestamps take 52 bytes.
    let framing = (link.mtu() + 14) as f64 / (link.mtu() - 52) as f64;
    Ok(8.0 * MEASURED as f64 * framing / start.elapsed().as_secs_f64())
}

fn lost_packets(testbed: &Testbed, sent: usize) -> io::Result<usize> {
    let bind = |side: Side| testbed.run(side, move || UdpSocket::bind((side.address(), 0)));
    let client = bind(Side::Client)?;
    let server = bind(Side::Server)?;
    client.connect(server.local_addr()?)?;
    server.set_read_timeout(Some(Duration::from_millis(500)))?;
    let counter = thread::spawn(move || std::iter::from_fn(|| server.recv(&mut [0]).ok()).count());
    for _ in 0..sent {
        client.send(&[0])?;
        thread::sleep(Duration::from_micros(100));
    }
    Ok(sent - counter.join().expect("counting does not panic"))
}
