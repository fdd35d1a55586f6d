//! The recent windows, which are decoded again as the statistics improve, and the schedule of `forget-after`.

use super::statistics::Statistics;
use super::window::Window;
use crate::util::memory::{Budget, Buffer, Fallible};

/// `forget-after` acts this many times in each of its periods.
const FORGETTING_STAGES: usize = 4;

#[derive(Clone, Copy, Debug, Default)]
pub struct HistoryOptions {
    /// The windows that are decoded again for each new one.
    pub replay_count: u32,
    /// The texts whose windows are kept, or 0 for all that fit.
    pub max_texts: u32,
    pub forget_after: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub struct Schedule {
    /// The windows before this index have expired.
    pub first_index: u32,
    pub pending_replays: u32,
    pub replay_counter: u32,
    texts_since_forgetting: u32,
    /// The clock at the last stages of forgetting, oldest first.
    stage_clocks: [u32; FORGETTING_STAGES],
}

pub struct History {
    pub options: HistoryOptions,
    pub windows: Buffer<Window>,
    /// The closed texts learned so far, wrapping.
    pub text_count: u32,
    pub schedule: Schedule,
}

impl History {
    /// It takes at most a quarter of the budget, and nothing if no window is replayed.
    pub fn new(options: HistoryOptions, budget: &mut Budget) -> Fallible<Self> {
        let bytes = if options.replay_count == 0 { 0 } else { (budget.remaining_bytes() / 4).min(1 << 24) };
        Ok(Self { options, windows: budget.buffer_of_bytes(bytes)?, text_count: 0, schedule: Schedule::default() })
    }

    pub fn reserve(&mut self, count: usize) -> Fallible {
        self.windows.reserve(count.min(self.windows.limit() - self.windows.len()))
    }

    pub fn clear(&mut self) {
        self.windows.clear();
        (self.schedule.first_index, self.schedule.pending_replays) = (0, 0);
    }

    pub fn add_window(&mut self, window: &Window) {
        if self.options.replay_count == 0 {
            return;
        }
        let mut expired_count = self.schedule.first_index as usize;
        if self.windows.len() == self.windows.limit() {
            expired_count = expired_count.max(self.windows.len().div_ceil(2));
        }
        if 2 * expired_count >= self.windows.len() {
            self.windows.drop_front(expired_count.min(self.windows.len()));
            self.schedule.first_index = 0;
        }
        if self.windows.push(*window).is_ok() {
            self.schedule.pending_replays = self.schedule.pending_replays.saturating_add(self.options.replay_count);
        }
    }

    /// Expires old windows, and applies `forget-after`.
    pub fn finish_text(&mut self, statistics: &mut Statistics) {
        self.text_count = self.text_count.wrapping_add(1);
        let HistoryOptions { max_texts, forget_after, .. } = self.options;
        let max_age = max_texts.wrapping_sub(1).min(forget_after.unwrap_or(u32::MAX));
        let schedule = &mut self.schedule;
        while let Some(window) = self.windows.get(schedule.first_index as usize)
            && self.text_count.wrapping_sub(window.origin.0) - u32::from(self.text_count != window.origin.0) > max_age
        {
            schedule.first_index += 1;
        }
        let Some(period) = forget_after else { return };
        let stage_count = period.clamp(1, FORGETTING_STAGES as u32);
        schedule.texts_since_forgetting = schedule.texts_since_forgetting.saturating_add(1);
        if schedule.texts_since_forgetting >= period / stage_count {
            let (clock, oldest) =
                (statistics.stream.clock, schedule.stage_clocks[FORGETTING_STAGES - stage_count as usize]);
            schedule.texts_since_forgetting = 0;
            schedule.stage_clocks.copy_within(1.., 0);
            schedule.stage_clocks[FORGETTING_STAGES - 1] = clock;
            statistics.remove_older_than(clock.wrapping_sub(oldest).saturating_sub(1));
            // With this decay the counts sum to those of about `period` texts.
            statistics.scale_counts(stage_count as f32 / (stage_count + 1) as f32);
        }
    }
}
