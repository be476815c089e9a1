//! The columns that describe the whole connection, against what tshark finds in the run's pcap.

use std::path::Path;
use std::process::Command;

use super::{column, json, run};

const CASES: [&str; 4] = [
    "tls/x25519/ed25519/mutual",
    "optls/x25519/pregen",
    "optls/ctidh-512/pregen,exchange=mlkem,key=hybrid",
    "optls/ctidh-512/pregen",
];

#[test]
fn tshark_decrypts_the_pcap_and_finds_the_columns_in_it() {
    let folder = tempfile::tempdir().unwrap();
    let cases = CASES
        .map(|case| format!("{case},ca=ed25519,reply=40kB"))
        .join(" ");
    let arguments =
        format!("bench --case {cases} --link 20ms,4mbit,up=1mbit --samples 1 --pcap --out run");
    run(folder.path(), &arguments);
    let out = folder.path().join("run");
    flights_arrive_before_they_are_read(&out);
    let Some(frames) = dissect(&out) else {
        // The test runner does not capture this.
        let note = b"NOT RUN: the captured handshakes, since tshark is not installed\n";
        return std::io::Write::write_all(&mut std::io::stderr(), note).unwrap();
    };

    let numbers = |name| -> Vec<f64> {
        let cells = column(&out, name);
        cells.iter().map(|cell| cell.parse().unwrap()).collect()
    };
    assert_eq!(numbers("packets").len(), CASES.len());
    for (index, case) in column(&out, "case").iter().enumerate() {
        let of_sample = frames.iter().filter(|frame| frame.stream == index);
        let frames: Vec<_> = of_sample.collect();
        let figure = |name| numbers(name)[index];
        let sum = |part: fn(&Frame) -> f64| frames.iter().map(|frame| part(frame)).sum::<f64>();
        assert_eq!(figure("packets"), frames.len() as f64, "{case}");
        assert_eq!(figure("wire_bytes"), sum(|frame| frame.len), "{case}");
        assert_eq!(sum(|frame| frame.finished_messages), 2.0, "{case}");

        // The client's clock starts before its SYN, and it learns of a frame after the frame has come.
        assert!(
            figure("tcp_connect_s") >= frames[1].at_s && frames[1].at_s >= 0.02,
            "{case}"
        );
        assert!(
            figure("server_done_s") >= figure("cfin_sent_s") + 0.01,
            "{case}"
        );
        assert!(figure("last_byte_s") > figure("first_byte_s"), "{case}");
        // 40 kB take 80 ms at the link's rate.
        assert!(
            figure("last_byte_s") >= figure("server_done_s") + 0.09,
            "{case}"
        );
    }
}

fn flights_arrive_before_they_are_read(run: &Path) {
    let timelines = json(run.join("timelines.json"));
    let timelines = timelines["timelines"].as_array().unwrap();
    assert_eq!(timelines.len(), CASES.len());
    for flight in timelines
        .iter()
        .flat_map(|it| it["server_sends"].as_array().unwrap())
    {
        let [written_s, arrived_s, read_s] =
            ["written_s", "arrived_s", "read_s"].map(|key| flight[key].as_f64().unwrap());
        assert!(
            written_s + 0.01 <= arrived_s && arrived_s <= read_s,
            "{flight}"
        );
    }
}

struct Frame {
    stream: usize,
    /// Since its connection's first frame.
    at_s: f64,
    len: f64,
    /// Only decryption shows these.
    finished_messages: f64,
}

fn dissect(run: &Path) -> Option<Vec<Frame>> {
    let arguments = "-r capture.pcap -o tls.keylog_file:keys.log -T fields \
                     -e tcp.stream -e tcp.time_relative -e frame.len -e tls.handshake.type";
    let mut tshark = Command::new("tshark");
    let output = tshark
        .args(arguments.split(' '))
        .current_dir(run)
        .output()
        .ok()?;
    assert!(output.status.success(), "{output:?}");
    let frame = |line: &str| {
        let fields: Vec<_> = line.split('\t').collect();
        Frame {
            stream: fields[0].parse().unwrap(),
            at_s: fields[1].parse().unwrap(),
            len: fields[2].parse().unwrap(),
            finished_messages: fields[3].split(',').filter(|&kind| kind == "20").count() as f64,
        }
    };
    Some(
        String::from_utf8(output.stdout)
            .unwrap()
            .lines()
            .map(frame)
            .collect(),
    )
}
