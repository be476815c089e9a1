//! One direction of the built-in emulator: when each frame leaves. It does no I/O and reads no clock.

use std::collections::VecDeque;
use std::time::Instant;

use fastrand::Rng;

use crate::link::MOST_PACKETS;
use crate::link::loss::LossModel;
use crate::{Link, Side};

pub(super) struct Queue {
    link: Link,
    sender: Side,
    /// With their departures, which ascend.
    frames: VecDeque<(Instant, Vec<u8>)>,
    last_delayed: Option<Instant>,
    last_departure: Option<Instant>,
    random: Rng,
    is_in_bad_state: bool,
}

/// The queue had no room for a frame.
pub(super) struct Overflow;

impl Queue {
    pub(super) fn new(link: Link, sender: Side) -> Self {
        Self {
            link,
            sender,
            frames: VecDeque::new(),
            last_delayed: None,
            last_departure: None,
            random: link.seed_from(sender).map_or_else(Rng::new, Rng::with_seed),
            is_in_bad_state: false,
        }
    }

    /// A new link starts its random numbers afresh, so that they do not depend on what crossed the old one.
    pub(super) fn reshape(&mut self, link: Link) {
        if link != self.link {
            *self = Self {
                frames: std::mem::take(&mut self.frames),
                last_departure: self.last_departure,
                ..Self::new(link, self.sender)
            };
        }
    }

    /// netem's rule: a frame waits out its delay and the frame before it, then takes its own time on the wire.
    pub(super) fn push(&mut self, arrival: Instant, frame: &[u8]) -> Result<(), Overflow> {
        if self.is_next_lost() {
            return Ok(());
        }
        let link = &self.link;
        let shortest = (link.round_trip() / 2).saturating_sub(link.jitter());
        let delayed = arrival + shortest + link.jitter().mul_f64(2.0 * self.random.f64());
        let delayed = self.last_delayed.map_or(delayed, |last| last.max(delayed));
        self.last_delayed = Some(delayed);

        let gone_by_then = (self.frames).partition_point(|(departure, _)| *departure <= delayed);
        let waiting = self.frames.len() - gone_by_then;
        if self.frames.len() == MOST_PACKETS || link.queue().is_some_and(|room| waiting >= room) {
            return Err(Overflow);
        }
        let start = self
            .last_departure
            .map_or(delayed, |last| last.max(delayed));
        let departure = start + link.transmission_time_from(self.sender, frame.len());
        self.last_departure = Some(departure);
        self.frames.push_back((departure, frame.to_vec()));
        Ok(())
    }

    pub(super) fn next_departure(&self) -> Option<Instant> {
        self.frames.front().map(|(departure, _)| *departure)
    }

    pub(super) fn pop_due(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.frames
            .pop_front_if(|(departure, _)| *departure <= now)
            .map(|(_, frame)| frame)
    }

    fn is_next_lost(&mut self) -> bool {
        let loss = match self.link.loss_from(self.sender) {
            LossModel::Independent(loss) => loss,
            LossModel::GilbertElliott {
                turn_bad,
                turn_good,
                bad_loss,
                good_loss,
            } => {
                let (turn, loss) = match self.is_in_bad_state {
                    true => (turn_good, bad_loss),
                    false => (turn_bad, good_loss),
                };
                self.is_in_bad_state ^= self.random.f64() < turn;
                loss
            }
        };
        self.random.f64() < loss
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// The delay of each delivered frame in microseconds, for 1250-byte frames sent `gap_ms` apart.
    fn delays(link: &str, count: u32, gap_ms: u64) -> Vec<u128> {
        let link = format!("{link},seed=1").parse().unwrap();
        let mut queue = Queue::new(link, Side::Client);
        let start = Instant::now();
        let sent = |index: u32| start + Duration::from_millis(gap_ms) * index;
        for index in 0..count {
            let mut frame = [0; 1250];
            frame[..4].copy_from_slice(&index.to_le_bytes());
            let _ = queue.push(sent(index), &frame);
        }
        let mut delays = Vec::new();
        while let Some(departure) = queue.next_departure() {
            assert!(queue.pop_due(departure - Duration::from_nanos(1)).is_none());
            let frame = queue.pop_due(departure).unwrap();
            delays.push(
                (departure - sent(u32::from_le_bytes(frame[..4].try_into().unwrap()))).as_micros(),
            );
        }
        delays
    }

    #[test]
    fn a_burst_is_paced_and_an_idle_link_saves_no_credit() {
        assert_eq!(delays("20ms,10mbit", 3, 0), [11_000, 12_000, 13_000]);
        assert_eq!(delays("20ms,10mbit", 3, 50), [11_000; 3]);
    }

    #[test]
    fn jitter_spans_its_range_and_keeps_the_order() {
        let spaced = delays("20ms,10mbit,jitter=4ms", 2000, 50);
        assert!((7000..7100).contains(spaced.iter().min().unwrap()));
        assert!((14_900..=15_000).contains(spaced.iter().max().unwrap()));
        assert!(delays("20ms,10mbit,jitter=4ms", 2000, 0).is_sorted());
    }

    #[test]
    fn loss_is_as_asked() {
        // 2000 expected, with a standard deviation of 42.
        let lost = 20_000 - delays("20ms,10mbit,loss=10%", 20_000, 2).len();
        assert!((1870..2130).contains(&lost), "{lost}");
    }

    fn losses(link: Link, sender: Side) -> Vec<bool> {
        let mut queue = Queue::new(link, sender);
        (0..200_000).map(|_| queue.is_next_lost()).collect()
    }

    #[test]
    fn bursts_have_the_asked_share_and_length() {
        // With half of the bad state's packets lost, a run goes on with a probability of about 0.9 * 0.5.
        for (options, mean_run) in [
            ("", 1.0 / 0.95),
            (",burst=4", 4.0),
            (",burst=10,badloss=50%", 1.0 / 0.55),
            (",burst=10,badloss=50%,goodloss=1%", 1.0 / 0.62),
        ] {
            let link = format!("continental,downloss=5%,seed=1{options}");
            assert!(!losses(link.parse().unwrap(), Side::Client).contains(&true));
            let lost = losses(link.parse().unwrap(), Side::Server);
            let count = lost.iter().filter(|&&lost| lost).count() as f64;
            let runs = lost
                .windows(2)
                .filter(|pair| pair == &[false, true])
                .count() as f64;
            assert!((9200.0..10_800.0).contains(&count), "{link}: {count}");
            assert!(
                (count / runs / mean_run - 1.0).abs() < 0.06,
                "{link}: {runs}"
            );
        }
    }

    #[test]
    fn a_seed_repeats_the_losses_of_one_direction_and_copy() {
        let unseeded: Link = "continental,loss=5%".parse().unwrap();
        let link = unseeded.with("seed", "1").unwrap();
        let first = losses(link, Side::Client);
        assert!(first == losses(link.reseeded(0), Side::Client));
        assert!(first != losses(link, Side::Server));
        assert!(first != losses(link.reseeded(1), Side::Client));
        assert!(losses(unseeded, Side::Client) != losses(unseeded, Side::Client));
    }

    #[test]
    fn a_queue_counts_frames_that_wait_and_not_those_on_their_way() {
        assert_eq!(delays("20ms,10mbit,queue=2", 5, 0), [11_000, 12_000]);
        assert_eq!(delays("200ms,10mbit,queue=1", 50, 2), [101_000; 50]);
    }

    #[test]
    fn a_full_queue_says_so() {
        let mut queue = Queue::new(Link::CONTINENTAL, Side::Client);
        let now = Instant::now();
        let refused = (0..MOST_PACKETS + 3).filter(|_| queue.push(now, &[0]).is_err());
        assert_eq!(refused.count(), 3);
    }
}
