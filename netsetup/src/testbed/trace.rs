//! Captured frames: their counts, and their pcap form.

use std::collections::HashMap;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::time::SystemTime;

use etherparse::{SlicedPacket, TransportSlice};

use crate::Side;

/// What crossed a link during a [`Capture`](crate::Capture).
#[derive(Debug)]
pub struct Trace {
    pub(crate) frames: Vec<Frame>,
    pub(crate) traffic: Option<Traffic>,
}

/// An Ethernet frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Frame {
    /// When it left or reached the end that captured it.
    pub at: SystemTime,
    /// The end that sent it.
    pub sender: Side,
    /// All of it but the checksum at its end.
    pub bytes: Vec<u8>,
}

/// The TCP segment in a [`Frame`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Segment<'a> {
    /// Tells the connections apart.
    pub client_port: u16,
    /// The sequence number, as on the wire.
    pub sequence: u32,
    /// The flag SYN.
    pub syn: bool,
    /// The flag FIN.
    pub fin: bool,
    /// The flag RST.
    pub reset: bool,
    /// The data.
    pub payload: &'a [u8],
}

/// What both ends sent in TCP connections, whether or not it arrived.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traffic {
    /// The frames' bytes, with Ethernet, IP and TCP headers.
    pub bytes: u64,
    /// The number of frames.
    pub packets: u64,
    /// Segments that repeat data, a SYN or a FIN. A loss probe that does so is one of them.
    pub retransmissions: u64,
}

impl Trace {
    /// The frames as the client saw them: all that it sent, and those of the server's that arrived.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// The counts for the connections that began during the capture. `None` if the capture missed a frame.
    pub fn traffic(&self) -> Option<Traffic> {
        self.traffic
    }

    /// Adds the frames to the end of a pcap file, and begins the file if it is empty.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn append_pcap(&self, file: &mut (impl Write + Seek)) -> io::Result<()> {
        const NANOSECOND_MAGIC: u32 = 0xa1b2_3c4d;
        const VERSION_2_4: u32 = 4 << 16 | 2;
        const LONGEST_FRAME: u32 = 1 << 16;
        const ETHERNET: u32 = 1;
        let is_empty = file.seek(SeekFrom::End(0))? == 0;
        let mut file = BufWriter::new(file);
        if is_empty {
            let header = [NANOSECOND_MAGIC, VERSION_2_4, 0, 0, LONGEST_FRAME, ETHERNET];
            file.write_all(header.map(u32::to_le_bytes).as_flattened())?;
        }
        for Frame { at, bytes, .. } in &self.frames {
            let time = (at.duration_since(SystemTime::UNIX_EPOCH)).unwrap_or_default();
            let len = bytes.len() as u32;
            let header = [time.as_secs() as u32, time.subsec_nanos(), len, len];
            file.write_all(header.map(u32::to_le_bytes).as_flattened())?;
            file.write_all(bytes)?;
        }
        file.flush()
    }
}

impl Frame {
    /// `None` unless the frame carries TCP.
    pub fn segment(&self) -> Option<Segment<'_>> {
        let packet = SlicedPacket::from_ethernet(&self.bytes).ok()?;
        let TransportSlice::Tcp(tcp) = packet.transport? else {
            return None;
        };
        Some(Segment {
            client_port: match self.sender {
                Side::Client => tcp.source_port(),
                Side::Server => tcp.destination_port(),
            },
            sequence: tcp.sequence_number(),
            syn: tcp.syn(),
            fin: tcp.fin(),
            reset: tcp.rst(),
            payload: tcp.payload(),
        })
    }
}

/// Counts frames as their senders saw them, each sender's in order.
#[derive(Debug, Default)]
pub(crate) struct Counter {
    pub traffic: Traffic,
    /// For each sender and client port: the sequence number of the SYN, and how far beyond it the sender has come.
    streams: [HashMap<u16, (u32, u32)>; 2],
}

impl Counter {
    pub fn add(&mut self, frame: &Frame) {
        let Some(segment) = frame.segment() else {
            return;
        };
        let port = segment.client_port;
        let sender = frame.sender as usize;
        let known_start = self.streams[sender].get(&port).map(|&(start, _)| start);
        if segment.syn && known_start != Some(segment.sequence) {
            self.streams[sender].insert(port, (segment.sequence, 0));
        }
        // The last words of an earlier connection are no part of this one.
        if !self.streams.iter().any(|ports| ports.contains_key(&port)) {
            return;
        }
        self.traffic.packets += 1;
        self.traffic.bytes += frame.bytes.len() as u64;
        let len = segment.payload.len() as u32 + u32::from(segment.syn) + u32::from(segment.fin);
        if let Some((start, reached)) = self.streams[sender].get_mut(&port)
            && len > 0
        {
            let offset = segment.sequence.wrapping_sub(*start);
            self.traffic.retransmissions += u64::from(offset < *reached);
            *reached = offset.saturating_add(len).max(*reached);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frame(port: u16, sequence: u32, syn: bool, len: usize) -> Frame {
        let mut builder = etherparse::PacketBuilder::ethernet2([0; 6], [0; 6])
            .ipv4([0; 4], [0; 4], 64)
            .tcp(port, 443, sequence, 1000);
        if syn {
            builder = builder.syn();
        }
        let mut bytes = Vec::new();
        builder.write(&mut bytes, &vec![0; len]).unwrap();
        Frame {
            at: SystemTime::UNIX_EPOCH,
            sender: Side::Client,
            bytes,
        }
    }

    #[test]
    fn repeats_are_counted_across_the_wrap_and_strangers_are_not() {
        let mut counter = Counter::default();
        let start = u32::MAX - 50;
        for (port, offset, syn, len) in [
            (1, 0, true, 0),
            (1, 0, true, 0),
            (2, 7, false, 9),
            (1, 1, false, 100),
            (1, 101, false, 100),
            (1, 1, false, 100),
            (1, 201, false, 0),
            (1, 201, false, 10),
        ] {
            counter.add(&frame(port, start.wrapping_add(offset), syn, len));
        }
        let expected = Traffic {
            bytes: 7 * 54 + 310,
            packets: 7,
            retransmissions: 2,
        };
        assert_eq!(counter.traffic, expected);
    }
}
