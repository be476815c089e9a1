//! Measures another program's handshake from its frames and its key log.

use std::collections::BTreeMap;
use std::time::SystemTime;

use bench_results::{Flight, Measurement, Metric};
use netsetup::{Frame, Side};

use super::Mark;
use super::protocols::Milestones;
use super::wire::Handshake;

/// When the first connection's SYN left, and the figures from then on.
pub(crate) fn measure(
    frames: &[Frame],
    key_log: &str,
) -> Result<(SystemTime, Measurement), String> {
    let (start, [sent, received], marks) = follow(frames).ok_or("the client made no connection")?;
    let secrets = key_log
        .lines()
        .filter_map(|line| hex::decode(line.split(' ').nth(2)?.trim()).ok());
    let secrets = Vec::from_iter(secrets);
    if secrets.is_empty() {
        return Err("the client wrote no secrets to {keylog} or $SSLKEYLOGFILE".into());
    }
    let handshake = Handshake::read(&sent.bytes, &received.bytes, &secrets).ok_or(
        "the records cannot be read; is it TLS 1.3 with TLS_AES_256_GCM_SHA384, and no compression but zlib?",
    )?;

    let reply = handshake
        .server_messages
        .iter()
        .filter(|message| message.name == Flight::DATA);
    let mut reply_s = reply
        .filter_map(|message| Some(marks.iter().find(|mark| mark.received >= message.end)?.at_s));
    let first_byte_s = reply_s.next();
    // In TLS 1.3 the client's Finished shows when it has verified the server's, so it needs no milestones.
    let unknown = Milestones::without_reply(f64::NAN);
    let mut measurement = super::client::measurement(&handshake, &marks, &unknown)
        .filter(|it| it.get(Metric::ServerFinished).is_some_and(f64::is_finite))
        .ok_or("the handshake did not end with the client's Finished")?;
    measurement.set(Metric::FirstByte, first_byte_s);
    measurement.set(Metric::LastByte, reply_s.next_back().or(first_byte_s));
    Ok((start, measurement))
}

/// How many of the server's bytes had reached the client's machine when, in seconds since `origin`.
pub(crate) fn arrivals(frames: &[Frame], origin: SystemTime) -> Option<Vec<Mark>> {
    let (start, _, mut marks) = follow(frames)?;
    let start_s = start.duration_since(origin).ok()?.as_secs_f64();
    marks.iter_mut().for_each(|mark| mark.at_s += start_s);
    Some(marks)
}

/// Both directions of the first connection, with a mark for its opening and for each later frame.
fn follow(frames: &[Frame]) -> Option<(SystemTime, [Stream; 2], Vec<Mark>)> {
    let mut segments = frames
        .iter()
        .filter_map(|frame| Some((frame, frame.segment()?)));
    let (first, syn) =
        segments.find(|(frame, segment)| segment.syn && frame.sender == Side::Client)?;
    let mut own = segments
        .filter(|(_, segment)| segment.client_port == syn.client_port)
        .peekable();
    while own
        .next_if(|(frame, segment)| !segment.syn || frame.sender == Side::Client)
        .is_some()
    {}
    let mut streams = [syn.sequence, own.peek()?.1.sequence].map(Stream::after_syn);
    let marks = own.map(|(frame, segment)| {
        streams[frame.sender as usize].add(segment.sequence, segment.payload);
        let elapsed = frame.at.duration_since(first.at).unwrap_or_default();
        Mark {
            at_s: elapsed.as_secs_f64(),
            cpu_s: 0.0,
            sent: streams[0].bytes.len(),
            received: streams[1].bytes.len(),
        }
    });
    let marks = marks.collect();
    Some((first.at, streams, marks))
}

/// One direction of a TCP connection.
struct Stream {
    first_sequence: u32,
    /// Up to the first gap.
    bytes: Vec<u8>,
    /// By their offsets.
    beyond_gap: BTreeMap<usize, Vec<u8>>,
}

impl Stream {
    fn after_syn(sequence: u32) -> Self {
        Self {
            first_sequence: sequence.wrapping_add(1),
            bytes: Vec::new(),
            beyond_gap: BTreeMap::new(),
        }
    }

    fn add(&mut self, sequence: u32, payload: &[u8]) {
        let offset = sequence.wrapping_sub(self.first_sequence) as usize;
        let known = self.beyond_gap.entry(offset).or_default();
        known.extend(payload.iter().skip(known.len()));
        while let Some(next) = self.beyond_gap.first_entry()
            && let Some(repeated) = self.bytes.len().checked_sub(*next.key())
        {
            self.bytes.extend(next.remove().iter().skip(repeated));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn losses_and_repeats_leave_each_byte_once() {
        let syn = u32::MAX - 3;
        let mut stream = Stream::after_syn(syn);
        for (offset, payload, whole) in [
            (0, "", ""),
            (1, "ab", "ab"),
            (5, "efg", "ab"),
            (5, "", "ab"),
            (2, "bcde", "abcdefg"),
            (1, "ab", "abcdefg"),
        ] {
            stream.add(syn.wrapping_add(offset), payload.as_bytes());
            assert_eq!(stream.bytes, whole.as_bytes());
        }
    }
}
