//! The same checks for each emulator that this kernel has.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::time::{Duration, Instant};

use netsetup::{Emulator, Error, Sandbox, Side, Testbed};

pub fn main() {
    let sandbox = Sandbox::enter().unwrap();
    let mut emulators = vec![Emulator::Builtin];
    if sandbox.best_emulator().unwrap() == Emulator::Netem {
        emulators.push(Emulator::Netem);
    } else {
        println!("NOT RUN with netem: this kernel has none (see netem-in-qemu.sh)");
        let refusal =
            Testbed::new(&sandbox, "4ms,10mbit".parse().unwrap(), Emulator::Netem).unwrap_err();
        assert!(refusal.to_string().contains("sch_netem"), "{refusal}");
    }
    let wild = "5s,1mbit,jitter=2148ms".parse().unwrap();
    let refusal = Testbed::new(&sandbox, wild, Emulator::Netem).unwrap_err();
    assert!(refusal.to_string().contains("at most 2147 ms"), "{refusal}");
    for emulator in emulators {
        let testbed = |link: &str| Testbed::new(&sandbox, link.parse().unwrap(), emulator);
        tcp_is_delayed_and_intact(&testbed("20ms,10mbit,mtu=576").unwrap());
        loss_is_as_asked(&testbed("4ms,10mbit,loss=20%,downloss=0%").unwrap());
        losses_come_in_bursts(&testbed("4ms,10mbit,downloss=30%,burst=8").unwrap());
        directions_have_their_own_rates(&testbed("4ms,1mbit,up=200kbit,down=4mbit").unwrap());
        a_short_queue_overflows(&testbed("100ms,20kbit,queue=5,jitter=1ms").unwrap());
        a_held_packet_is_probed_for(&testbed("20ms,10kbit").unwrap());
        super::tcpdump::counts_agree(&testbed("10ms,10mbit,loss=5%").unwrap());
        match testbed("4ms,10mbit,loss=20%,seed=7") {
            Err(refusal @ Error::BeyondNetem(_)) => println!("NOT RUN with a seed: {refusal}"),
            first => {
                let second = testbed("4ms,10mbit,loss=20%,seed=7");
                let [first, second] = [first, second]
                    .map(|testbed| arrivals(&testbed.unwrap(), Side::Client, 200, 1));
                assert!(first == second && first.len() < 200);
            }
        }
        processes_end_with_the_testbed(testbed("4ms,10mbit").unwrap());
        assert!(matches!(testbed("4ms,100gbit"), Err(Error::LinkOff { .. })));
        println!("test testbed with {emulator} ... ok");
    }
}

fn tcp_is_delayed_and_intact(testbed: &Testbed) {
    let start = Instant::now();
    let (mut client, mut server) = connect(testbed);
    assert!(start.elapsed() >= Duration::from_millis(20));

    let sent: Vec<u8> = (0..200_000).map(|index| (index % 251) as u8).collect();
    let copy = sent.clone();
    std::thread::spawn(move || client.write_all(&copy));
    let mut received = Vec::new();
    server.read_to_end(&mut received).unwrap();
    assert!(received == sent);
    assert!(start.elapsed() >= Duration::from_millis(20 + 160));
    assert_eq!(testbed.overflows().unwrap(), Some(0));
}

/// Sends `count` numbered datagrams of `len` bytes at once, and returns the numbers that arrive.
fn arrivals(testbed: &Testbed, sender: Side, count: u8, len: usize) -> Vec<u8> {
    let [from, to] = [sender, sender.peer()].map(|side| {
        let socket = testbed.run(side, move || UdpSocket::bind((side.address(), 0)));
        socket.unwrap()
    });
    to.set_read_timeout(Some(Duration::from_millis(500)))
        .unwrap();
    for number in 0..count {
        from.send_to(&vec![number; len], to.local_addr().unwrap())
            .unwrap();
    }
    let mut number = [0];
    std::iter::from_fn(|| to.recv(&mut number).ok().map(|_| number[0])).collect()
}

fn loss_is_as_asked(testbed: &Testbed) {
    // 160 expected, with a standard deviation of 5.7.
    let arrived = arrivals(testbed, Side::Client, 200, 1).len();
    assert!((126..=194).contains(&arrived), "{arrived}");
    assert_eq!(arrivals(testbed, Side::Server, 200, 1).len(), 200);
}

fn losses_come_in_bursts(testbed: &Testbed) {
    let series = [(); 4].map(|()| arrivals(testbed, Side::Server, 250, 1));
    let lost = 1000 - series.concat().len();
    let neighbours = series.iter().flat_map(|numbers| numbers.windows(2));
    let gaps = neighbours.filter(|pair| pair[1] - pair[0] > 1).count();
    // 300 ± 46 lost in 37 ± 5 gaps are expected. Independent losses would leave 210 gaps.
    assert!((70..=550).contains(&lost) && gaps < 80, "{lost} in {gaps}");
}

fn directions_have_their_own_rates(testbed: &Testbed) {
    let measured = testbed.calibration();
    assert!((194e3..=206e3).contains(&measured.up_rate_bit_s.unwrap()));
    assert!((3.88e6..=4.12e6).contains(&measured.rate_bit_s));
}

fn a_short_queue_overflows(testbed: &Testbed) {
    // Each takes 0.2 s to send, so none has gone when the last one comes.
    assert_eq!(arrivals(testbed, Side::Server, 12, 458), [0, 1, 2, 3, 4]);
    assert_eq!(testbed.overflows().unwrap(), Some(7));
}

/// A sender cannot know that its packet is only slow. One that saw into the emulator's queue would keep silent.
fn a_held_packet_is_probed_for(testbed: &Testbed) {
    let capture = testbed.capture().unwrap();
    let (mut client, mut server) = connect(testbed);
    client.write_all(&[0; 1400]).unwrap();
    server.read_exact(&mut [0; 1400]).unwrap();
    let trace = capture.finish().unwrap();
    let segments = trace.frames().iter().filter_map(|frame| frame.segment());
    let copies = segments
        .filter(|segment| segment.payload.len() == 1400)
        .count();
    assert!(copies > 1);
    assert!(trace.traffic().unwrap().retransmissions >= copies as u64 - 1);
}

pub fn connect(testbed: &Testbed) -> (TcpStream, TcpStream) {
    let listener = testbed.run(Side::Server, || {
        TcpListener::bind((Side::Server.address(), 0))
    });
    let listener = listener.unwrap();
    let address = listener.local_addr().unwrap();
    let client = testbed.run(Side::Client, move || TcpStream::connect(address));
    (client.unwrap(), listener.accept().unwrap().0)
}

fn processes_end_with_the_testbed(testbed: Testbed) {
    let mut sleep = Command::new("sleep");
    sleep.arg("30");
    let mut child = testbed.spawn(Side::Server, sleep).unwrap();
    let namespace = |process: &str| std::fs::read_link(format!("/proc/{process}/ns/net")).unwrap();
    assert_ne!(namespace(&child.id().to_string()), namespace("self"));
    drop(testbed);
    assert_eq!(child.wait().unwrap().signal(), Some(9));
}
