//! A capture's counts against tcpdump's frames and the kernel's own count of retransmissions.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::UdpSocket;
use std::process::{Child, ChildStderr, Command, Stdio};

use netsetup::{Side, Testbed};

use super::linux::connect;

pub fn counts_agree(testbed: &Testbed) {
    let sides = [Side::Client, Side::Server];
    let [Some(at_client), Some(at_server)] = sides.map(|side| Tcpdump::start(testbed, side)) else {
        return println!("NOT RUN against tcpdump: it is not installed, or may not capture here");
    };
    let capture = testbed.capture().unwrap();
    let (mut client, mut server) = connect(testbed);
    std::thread::scope(|scope| {
        scope.spawn(|| server.write_all(&[0; 400_000]).unwrap());
        client.read_exact(&mut vec![0; 400_000]).unwrap();
    });
    // Resets end the connection on both sides for good, whichever of them is lost.
    for socket in [client, server] {
        rustix::net::sockopt::set_socket_linger(socket, Some(Default::default())).unwrap();
    }
    let traffic = capture.finish().unwrap().traffic().unwrap();

    let lengths = [at_client.lengths(testbed), at_server.lengths(testbed)].concat();
    assert_eq!(traffic.packets, lengths.len() as u64);
    assert_eq!(traffic.bytes, lengths.iter().sum::<u64>());
    let repeated = sides.map(|side| testbed.run(side, retransmitted_segments));
    assert_eq!(traffic.retransmissions, repeated[0] + repeated[1]);
    assert!(traffic.retransmissions > 0);
}

/// Lists the frames that one side sends.
struct Tcpdump {
    side: Side,
    process: Child,
    _messages: BufReader<ChildStderr>,
}

impl Tcpdump {
    fn start(testbed: &Testbed, side: Side) -> Option<Self> {
        let mut command = Command::new("tcpdump");
        let flags = "-i wire -Z root -s 128 -B 8192 --immediate-mode -l -n -q -e -t src host";
        command
            .args(flags.split(' '))
            .arg(side.address().to_string());
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = testbed.spawn(side, command).ok()?;
        let mut messages = BufReader::new(process.stderr.take()?);
        let mut lines = messages.by_ref().lines().map_while(Result::ok);
        lines.find(|line| line.contains("listening on"))?;
        Some(Self {
            side,
            process,
            _messages: messages,
        })
    }

    fn lengths(mut self, testbed: &Testbed) -> Vec<u64> {
        // A datagram marks the end of the list.
        let side = self.side;
        let mark =
            move || UdpSocket::bind((side.address(), 0))?.send_to(&[], (side.peer().address(), 9));
        testbed.run(side, mark).unwrap();
        let lines = BufReader::new(self.process.stdout.take().unwrap()).lines();
        let lines = lines
            .map(Result::unwrap)
            .take_while(|line| !line.contains("UDP"));
        let length = |line: String| {
            line.split_once("length ")?
                .1
                .split_once(':')?
                .0
                .parse()
                .ok()
        };
        let lengths = (lines.filter(|line| line.contains("tcp")))
            .map(|line| length(line).unwrap())
            .collect();
        self.process.kill().unwrap();
        self.process.wait().unwrap();
        lengths
    }
}

fn retransmitted_segments() -> u64 {
    let table = std::fs::read_to_string("/proc/thread-self/net/snmp").unwrap();
    let mut rows = table.lines().filter(|line| line.starts_with("Tcp:"));
    let names = rows.next().unwrap();
    let values = rows.next().unwrap();
    let mut columns = names.split(' ').zip(values.split(' '));
    let (_, count) = columns.find(|&(name, _)| name == "RetransSegs").unwrap();
    count.parse().unwrap()
}
