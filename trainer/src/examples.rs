//! Runs the learner on a scenario, and packs a sample of its windows with their gold boundaries for `fit.py`.

use crate::Random;
use crate::corpus::{Line, Token, count_symbols};
use crate::scenario::Scenario;
use anyhow::Result;
use rand::prelude::*;
use segue::training::{
    Action, CANDIDATES_PER_SYMBOL, GAP_FEATURES, Observation, Run, RunOptions, STREAM_FEATURES, WINDOW, WORD_FEATURES,
};

/// The columns before a position's features: its offset in its window, the window's length, whether a gold word starts
/// there, whether a word may start there, whether it is a vowel, the depth, the boundary bias in 256ths, and the
/// learner's boundary probability in 16,384ths.
pub const POSITION_LABELS: usize = 8;
pub const POSITION_WIDTH: usize = POSITION_LABELS + STREAM_FEATURES + GAP_FEATURES;
/// A candidate's start and end in the pack precede its features. An unused one has end 0.
pub const CANDIDATE_WIDTH: usize = 2 + WORD_FEATURES;
/// A pack is [`WINDOW`] positions, filled with whole windows, and then their candidates.
pub const PACK_CANDIDATES: usize = CANDIDATES_PER_SYMBOL * WINDOW;

const SYMBOLS_PER_SCENARIO: f64 = 4000.0;

#[derive(Default)]
struct Pack {
    positions: Vec<i16>,
    candidates: Vec<i16>,
}

impl Pack {
    fn count_positions(&self) -> usize {
        self.positions.len() / POSITION_WIDTH
    }

    fn add_window(&mut self, observation: &Observation<'_>, gold: &[Token], options: RunOptions) {
        let (features, first) = (observation.features, self.count_positions() as i16);
        for offset in 0..features.length {
            let token = gold[offset + (observation.fused & ((1 << offset) - 1)).count_ones() as usize];
            let is_allowed = observation.joined >> offset & 1 == 0;
            let labels: [i16; POSITION_LABELS] = [
                offset as i16,
                features.length as i16,
                i16::from(offset == 0 || (token.is_start && is_allowed)),
                i16::from(is_allowed),
                i16::from(features.vowel_counts[offset + 1] - features.vowel_counts[offset]),
                options.depth as i16,
                (options.boundary_bias * 256.0) as i16,
                (observation.boundaries[offset] * 16384.0) as i16,
            ];
            self.positions.extend(labels.iter().chain(&features.stream));
            self.positions.extend_from_slice(if offset == 0 { &[0; GAP_FEATURES] } else { &features.gaps[offset] });
        }
        for candidate in features.get_candidates() {
            self.candidates.extend([first + i16::from(candidate.start), first + i16::from(candidate.end)]);
            self.candidates.extend(candidate.features);
        }
    }
}

/// The packs of one scenario, concatenated.
pub fn generate_packs(
    weights: &[u8],
    scenario: &Scenario,
    options: RunOptions,
    random: &mut Random,
) -> Result<Vec<i16>> {
    let symbols = scenario.number_symbols();
    let names =
        symbols.names.iter().map(|(name, is_vowel)| (name.as_str(), scenario.lists_vowels.then_some(*is_vowel)));
    let mut run = Run::new(weights, options, names)?;
    for (word, count) in &scenario.listed_words {
        run.add_listed_word(&symbols.encode_line(word), *count)?;
    }
    for line in &scenario.taught_lines {
        run.teach_line(&symbols.encode_line(line), &line.iter().map(|token| token.is_start).collect::<Vec<_>>())?;
    }
    for line in &scenario.preamble {
        run.answer_line(&symbols.encode_line(line), Action::Learn, &mut |_| {})?;
    }

    let pass_count = 1 + options.replay_count + u32::from(scenario.is_revised);
    let probability = (SYMBOLS_PER_SCENARIO / (count_symbols(&scenario.lines) as f64 * f64::from(pass_count))).min(0.6);
    let (mut packs, first_line) = (Vec::<Pack>::new(), scenario.taught_lines.len() + scenario.preamble.len());
    let mut observe = |line: &Line, observation: Observation<'_>| {
        let line =
            observation.replayed_line.map_or(Some(line), |index| scenario.lines.get(index.checked_sub(first_line)?));
        let length = observation.features.length;
        if let Some(line) = line.filter(|_| length > 1 && random.random_bool(probability)) {
            let has_space = |pack: &Pack| pack.count_positions() + length <= WINDOW;
            let index = packs.iter().position(has_space).unwrap_or(packs.len());
            packs.resize_with(packs.len().max(index + 1), Pack::default);
            packs[index].add_window(&observation, &line[observation.offset..], options);
        }
    };
    let first_action = if scenario.is_frozen { Action::Segment } else { Action::Learn };
    for action in [Some(first_action), scenario.is_revised.then_some(Action::Revise)].into_iter().flatten() {
        for line in &scenario.lines {
            run.answer_line(&symbols.encode_line(line), action, &mut |observation| observe(line, observation))?;
        }
    }

    let mut output = Vec::new();
    for mut pack in packs {
        pack.positions.resize(WINDOW * POSITION_WIDTH, 0);
        pack.candidates.resize(PACK_CANDIDATES * CANDIDATE_WIDTH, 0);
        output.extend_from_slice(&pack.positions);
        output.extend_from_slice(&pack.candidates);
    }
    Ok(output)
}
