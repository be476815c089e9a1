//! From a link's loss options to the model that both emulators run.

use super::Link;
use crate::Side;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Loss {
    pub mean_ppm: u32,
    /// What replaces `mean_ppm`, by the sender's side.
    pub directed_ppm: [Option<u32>; 2],
    pub burst_thousandths: Option<u32>,
    pub bad_ppm: Option<u32>,
    pub good_ppm: Option<u32>,
}

/// How one direction loses packets. All numbers are probabilities for one packet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LossModel {
    Independent(f64),
    /// A good and a bad state, each with its own loss. It starts in the good one.
    GilbertElliott {
        turn_bad: f64,
        turn_good: f64,
        bad_loss: f64,
        good_loss: f64,
    },
}

impl Link {
    /// Whether it loses packets at random, in either direction.
    pub fn is_lossy(&self) -> bool {
        let mut directed = self.loss.directed_ppm.iter();
        directed.any(|ppm| ppm.unwrap_or(self.loss.mean_ppm) > 0)
    }

    pub(crate) fn loss_from(&self, sender: Side) -> LossModel {
        self.loss.model(sender)
    }
}

impl Loss {
    pub const NONE: Self = Self {
        mean_ppm: 0,
        directed_ppm: [None; 2],
        burst_thousandths: None,
        bad_ppm: None,
        good_ppm: None,
    };

    pub fn check(&self) -> Result<(), &'static str> {
        if self.burst_thousandths.is_none() && self.bad_ppm.or(self.good_ppm).is_some() {
            return Err("badloss and goodloss need burst");
        }
        for sender in Side::BOTH {
            if let LossModel::GilbertElliott {
                turn_bad,
                bad_loss,
                good_loss,
                ..
            } = self.model(sender)
            {
                if !(good_loss..bad_loss).contains(&self.mean(sender)) {
                    return Err("the mean loss lies between goodloss and badloss");
                }
                if turn_bad > 1.0 {
                    return Err("so much loss takes longer bursts or a higher badloss");
                }
            }
        }
        Ok(())
    }

    fn model(&self, sender: Side) -> LossModel {
        let mean = self.mean(sender);
        let Some(burst_thousandths) = self.burst_thousandths.filter(|_| mean > 0.0) else {
            return LossModel::Independent(mean);
        };
        let bad_loss = self.bad_ppm.map_or(1.0, probability);
        let good_loss = self.good_ppm.map_or(0.0, probability);
        let turn_good = 1e3 / burst_thousandths as f64;
        LossModel::GilbertElliott {
            // The times spent in the two states are as turn_bad to turn_good, and must average to `mean`.
            turn_bad: turn_good * (mean - good_loss) / (bad_loss - mean),
            turn_good,
            bad_loss,
            good_loss,
        }
    }

    fn mean(&self, sender: Side) -> f64 {
        probability(self.directed_ppm[sender as usize].unwrap_or(self.mean_ppm))
    }
}

fn probability(parts_per_million: u32) -> f64 {
    parts_per_million as f64 / 1e6
}
