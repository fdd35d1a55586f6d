//! A progress bar on standard error, if that is a terminal and the work takes longer than a short delay.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

const DELAY: Duration = Duration::from_millis(400);

/// One stage of work. The bar is erased when this is dropped.
pub struct Progress {
    label: &'static str,
    total: Option<u64>,
    /// `None` if the bar is never to be shown.
    started: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl Progress {
    /// Without a `total` it shows a running count.
    pub fn new(label: &'static str, total: Option<u64>) -> Self {
        Self { label, total, started: io::stderr().is_terminal().then(Instant::now), bar: None }
    }

    /// Hides the bar, as when results are going to the same terminal.
    pub fn hidden_if(mut self, hidden: bool) -> Self {
        self.started.take_if(|_| hidden);
        self
    }

    /// Sets the amount of work that is done.
    #[inline]
    pub fn set_position(&mut self, done: u64) {
        if let Some(started) = self.started {
            self.draw(started, done);
        }
    }

    #[cold]
    fn draw(&mut self, started: Instant, done: u64) {
        if self.bar.is_none() && started.elapsed() >= DELAY {
            let (bar, template) = match self.total {
                Some(total) => (ProgressBar::new(total), "{prefix} {wide_bar} {percent}%, {eta} left"),
                None => (ProgressBar::no_length(), "{prefix} {human_pos}"),
            };
            let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
            self.bar = Some(bar.with_style(style).with_prefix(self.label).with_position(done));
            self.bar.iter().for_each(ProgressBar::reset_eta);
        }
        self.bar.iter().for_each(|bar| bar.set_position(done));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
