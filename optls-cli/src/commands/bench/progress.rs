//! What `optls bench` shows while it works.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use bench_harness::Event;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use crate::output;

/// A bar on a terminal, and a line now and then in a log.
pub struct Progress {
    bar: ProgressBar,
    start: Instant,
    last_estimate: Option<Instant>,
}

impl Progress {
    const LOG_INTERVAL: Duration = Duration::from_secs(30);

    pub fn new() -> Result<Self> {
        let style = ProgressStyle::with_template("{elapsed_precise} {bar:24} {wide_msg}")
            .context("cannot show progress")?;
        let bar = ProgressBar::new(1000)
            .with_style(style)
            .with_finish(indicatif::ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_secs(1));
        Ok(Self {
            bar,
            start: Instant::now(),
            last_estimate: None,
        })
    }

    pub fn show(&mut self, event: Event<'_>) {
        match event {
            Event::Note(note) => self.note(note.into()),
            Event::Warning(warning) => self.note(format!("warning: {warning}")),
            Event::Step(step) => self.bar.set_message(step.to_owned()),
            Event::Progress {
                step,
                samples,
                time_left: left,
            } => {
                let elapsed = self.start.elapsed();
                let status = format!(
                    "{samples} handshakes done, about {} left",
                    HumanDuration(left)
                );
                self.bar
                    .set_position((1000.0 * elapsed.div_duration_f64(elapsed + left)) as u64);
                self.bar.set_message(format!("{status}: {step}"));
                if self
                    .last_estimate
                    .is_none_or(|last| self.bar.is_hidden() && last.elapsed() >= Self::LOG_INTERVAL)
                {
                    self.last_estimate = Some(Instant::now());
                    self.note(status);
                }
            }
        }
    }

    fn note(&self, line: String) {
        self.bar.suspend(|| output::note(line));
    }
}
