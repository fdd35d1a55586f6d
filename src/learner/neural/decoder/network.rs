//! The network that converts features to word scores, in integer arithmetic. `trainer/fit.py` has the same layers in
//! floating point, and the trainer checks that the two agree.

use super::Sums;
use super::features::{Features, GAP_FEATURES, STREAM_FEATURES, WORD_FEATURES};
use super::lattice::Lattice;
use crate::error::{Result, error};
use crate::learner::neural::math::{WEIGHT_FRACTION_BITS, to_float};
use crate::learner::neural::window::WINDOW;
use crate::util::memory::Buffer;

/// The width of the hidden layers and of a gap's output.
pub const WIDTH: usize = 40;
/// The width of the hidden layer that scores a candidate word.
pub const WORD_WIDTH: usize = 16;
/// The dilation of each residual convolution of width 3.
pub const DILATIONS: [usize; 3] = [1, 2, 4];

// A gap's output: the score of a boundary; of a word of 1 to 3 symbols that starts there, and that ends there; of an
// adjacent word without a vowel; and its inputs to the hidden layer of a candidate that starts there, and that ends there.
const BOUNDARY: usize = 0;
const SHORT_START: usize = 1;
const SHORT_END: usize = 4;
const VOWELLESS: usize = 7;
const START_INPUT: usize = 8;
const END_INPUT: usize = START_INPUT + WORD_WIDTH;

/// A layer is its biases, then its weights in the order `[input / 2][output][input % 2]`.
const fn get_layer_size(inputs: usize, outputs: usize) -> usize {
    (inputs + 1) * outputs
}

const CONVOLUTIONS: usize = get_layer_size(STREAM_FEATURES + GAP_FEATURES, WIDTH);
const OUTPUT: usize = CONVOLUTIONS + DILATIONS.len() * get_layer_size(3 * WIDTH, WIDTH);
const WORD_HIDDEN: usize = OUTPUT + get_layer_size(WIDTH, WIDTH);
const WORD_OUTPUT: usize = WORD_HIDDEN + get_layer_size(WORD_FEATURES, WORD_WIDTH);
/// The number of weights and biases.
pub const WEIGHT_COUNT: usize = WORD_OUTPUT + WORD_WIDTH;

/// A weights file is this header, then the weights as little-endian `i16`. The last byte is the format's version.
pub const WEIGHTS_HEADER: [u8; 8] = *b"SEGUEWT1";

static BUILT_IN: [i16; WEIGHT_COUNT] = {
    let (bytes, mut weights, mut index) = (include_bytes!("../weights.bin"), [0; WEIGHT_COUNT], 0);
    assert!(bytes.len() == WEIGHTS_HEADER.len() + 2 * WEIGHT_COUNT);
    while index < WEIGHT_COUNT {
        let offset = WEIGHTS_HEADER.len() + 2 * index;
        weights[index] = i16::from_le_bytes([bytes[offset], bytes[offset + 1]]);
        index += 1;
    }
    weights
};

/// The built-in weights, which stay in read-only memory, or a user's.
#[derive(Default)]
pub struct Network(Option<Buffer<i16>>);

/// Row `p` is for the gap before position `p`.
type Layer = [[i16; WIDTH]; WINDOW + 1];

#[derive(bytemuck::Zeroable)]
pub struct Activations([Layer; 2]);

impl Network {
    /// From the bytes of a weights file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let body =
            bytes.strip_prefix(&WEIGHTS_HEADER).filter(|body| body.len() == 2 * WEIGHT_COUNT).ok_or_else(|| {
                let expected = WEIGHTS_HEADER.len() + 2 * WEIGHT_COUNT;
                error!(
                    Config,
                    "weights must be a file of {expected} bytes that starts with SEGUEWT1; got {} bytes",
                    bytes.len()
                )
            })?;
        Ok(Self::from_weights(Buffer::collect(body.as_chunks::<2>().0.iter().map(|&pair| i16::from_le_bytes(pair)))?))
    }

    /// From `WEIGHT_COUNT` weights.
    pub fn from_weights(weights: Buffer<i16>) -> Self {
        Self((*weights != BUILT_IN).then_some(weights))
    }

    pub fn get_weights(&self) -> &[i16] {
        self.0.as_deref().unwrap_or(&BUILT_IN)
    }

    /// Runs the first `depth` convolutions, and returns the output of each gap. Those of the window's edges are zero.
    fn run_gap_layers<'a>(
        &self,
        features: &Features,
        depth: usize,
        activations: &'a mut Activations,
    ) -> &'a [[i16; WIDTH]] {
        let (weights, length, [first, second]) = (self.get_weights(), features.length, &mut activations.0);
        let (mut hidden, mut next) = (first, second);

        let (mut biases, input_weights) = Sums::<{ WIDTH / 4 }>::from_layer(weights);
        let gap_weights = biases.accumulate(&features.stream, input_weights);
        for gap in 1..length {
            let mut sums = biases;
            sums.accumulate(&features.gaps[gap], gap_weights);
            sums.store(&mut hidden[gap], 0, false);
        }
        for (index, dilation) in DILATIONS.into_iter().enumerate().take(depth) {
            let layer = &weights[CONVOLUTIONS + index * get_layer_size(3 * WIDTH, WIDTH)..];
            let (biases, taps) = Sums::<{ WIDTH / 4 }>::from_layer(layer);
            for gap in 1..length {
                let mut sums = biases;
                for tap in 0..3 {
                    let source = (gap + tap * dilation).wrapping_sub(dilation);
                    if (1..length).contains(&source) {
                        sums.accumulate(&hidden[source], &taps[tap * WIDTH * WIDTH..]);
                    }
                }
                next[gap] = hidden[gap];
                sums.store(&mut next[gap], 0, true);
            }
            (hidden, next) = (next, hidden);
        }
        let (biases, output_weights) = Sums::<{ WIDTH / 4 }>::from_layer(&weights[OUTPUT..]);
        for gap in 1..length {
            let mut sums = biases;
            sums.accumulate(&hidden[gap], output_weights);
            sums.store(&mut next[gap], i16::MIN, false);
        }
        next[length] = [0; WIDTH];
        &next[..=length]
    }

    /// Writes the score of every span of the window to `lattice`. `boundary_bias` is added for each word.
    pub fn score_words(
        &self,
        features: &Features,
        (depth, boundary_bias): (usize, f32),
        activations: &mut Activations,
        lattice: &mut Lattice,
    ) {
        let outputs = self.run_gap_layers(features, depth, activations);
        let get_output = |gap: usize, index: usize| to_float(i32::from(outputs[gap][index]));
        for end in 1..=features.length {
            let column = &mut lattice.columns[end - 1];
            column.fill(get_output(end, BOUNDARY) + boundary_bias);
            for (index, start) in (0..end).rev().take(3).enumerate() {
                column[start] += get_output(start, SHORT_START + index) + get_output(end, SHORT_END + index);
            }
            for start in (0..end).rev().take_while(|&start| features.vowel_counts[start] == features.vowel_counts[end])
            {
                column[start] += get_output(start, VOWELLESS) + get_output(end, VOWELLESS);
            }
        }
        let (biases, hidden_weights) = Sums::<{ WORD_WIDTH / 4 }>::from_layer(&self.get_weights()[WORD_HIDDEN..]);
        let output_weights = &self.get_weights()[WORD_OUTPUT..];
        for candidate in features.get_candidates() {
            let (start, end) = (usize::from(candidate.start), usize::from(candidate.end));
            let (mut sums, mut hidden) = (biases, [0; WORD_WIDTH]);
            hidden.copy_from_slice(&outputs[start][START_INPUT..END_INPUT]);
            sums.accumulate(&candidate.features, hidden_weights);
            sums.store(&mut hidden, i16::MIN, true);
            let products = hidden
                .iter()
                .zip(&outputs[end][END_INPUT..])
                .zip(output_weights)
                .map(|((sum, input), &weight)| i32::from(sum.saturating_add(*input).max(0)) * i32::from(weight));
            lattice.columns[end - 1][start] += to_float(products.fold(0, i32::wrapping_add) >> WEIGHT_FRACTION_BITS);
        }
    }
}
