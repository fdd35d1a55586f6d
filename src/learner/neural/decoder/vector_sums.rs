//! A layer's sums, with vector instructions.

use crate::learner::neural::math::WEIGHT_FRACTION_BITS;
use wide::{i16x8, i32x4};

/// The sums of a layer with `4 * VECTORS` outputs.
#[derive(Clone, Copy)]
pub struct Sums<const VECTORS: usize>([i32x4; VECTORS]);

impl<const VECTORS: usize> Sums<VECTORS> {
    /// The sums of a layer's biases, and its weights.
    pub fn from_layer(layer: &[i16]) -> (Self, &[i16]) {
        let (biases, weights) = layer.split_at(4 * VECTORS);
        let widen = |index: usize| biases.as_chunks::<4>().0[index].map(|bias| i32::from(bias) << WEIGHT_FRACTION_BITS);
        (Self(core::array::from_fn(|index| i32x4::from_array(widen(index)))), weights)
    }

    /// Adds the products of `inputs` and the first of `weights`, and returns the remaining weights.
    #[inline(always)]
    pub fn accumulate<'a>(&mut self, inputs: &[i16], weights: &'a [i16]) -> &'a [i16] {
        let (weights, remaining) = weights.split_at(inputs.len() * 4 * VECTORS);
        for (pair, rows) in inputs.as_chunks::<2>().0.iter().zip(weights.as_chunks::<8>().0.as_chunks::<VECTORS>().0) {
            let pairs: i16x8 = bytemuck::cast(i32x4::splat(bytemuck::cast(*pair)));
            for (sum, row) in self.0.iter_mut().zip(rows) {
                *sum += i16x8::from_array(*row).dot(pairs);
            }
        }
        remaining
    }

    /// Writes the sums to `outputs`, clamped below at `floor`, and added to the previous outputs if `adds`.
    #[inline(always)]
    pub fn store(&self, outputs: &mut [i16], floor: i16, adds: bool) {
        for (outputs, sums) in outputs.as_chunks_mut::<8>().0.iter_mut().zip(self.0.as_chunks::<2>().0) {
            let shifted = [sums[0] >> WEIGHT_FRACTION_BITS, sums[1] >> WEIGHT_FRACTION_BITS];
            let values = i16x8::from_i32x8_saturate(bytemuck::cast(shifted)).max(i16x8::splat(floor));
            *outputs = if adds { i16x8::from_array(*outputs).saturating_add(values) } else { values }.to_array();
        }
    }
}
