//! A layer's sums without vector instructions, for microcontrollers. The results equal those of `vector_sums`.

use crate::learner::neural::math::WEIGHT_FRACTION_BITS;

/// The sums of a layer with `4 * VECTORS` outputs. `VECTORS` is even.
#[derive(Clone, Copy)]
pub struct Sums<const VECTORS: usize>([[i32; 4]; VECTORS]);

/// The weights of every output for one pair of inputs.
type Row<const VECTORS: usize> = [[[i16; 2]; 4]; VECTORS];

/// Adds to the eight sums from `4 * first`, which stay in registers.
///
/// Firmware is optimized for size, which does not unroll loops, so a macro does.
#[inline(never)]
fn accumulate_block<const VECTORS: usize>(
    sums: &mut [i32; 8],
    first: usize,
    inputs: &[[i16; 2]],
    rows: &[Row<VECTORS>],
) {
    if first >= VECTORS - 1 || rows.len() < inputs.len() {
        return;
    }
    let (mut totals, mut index) = (*sums, 0);
    while index < inputs.len() {
        let (pair, row): (i32, _) = (bytemuck::cast(inputs[index]), &rows[index]);
        macro_rules! add_products {
            ($($output:literal)+) => {$(
                let weight: i32 = bytemuck::cast(row[first + $output / 4][$output % 4]);
                let (low, high) = (i32::from(weight as i16) * i32::from(pair as i16), (weight >> 16) * (pair >> 16));
                totals[$output] = totals[$output].wrapping_add(low).wrapping_add(high);
            )+};
        }
        // Many activations are zero.
        if pair != 0 {
            add_products!(0 1 2 3 4 5 6 7);
        }
        index += 1;
    }
    *sums = totals;
}

impl<const VECTORS: usize> Sums<VECTORS> {
    /// The sums of a layer's biases, and its weights.
    pub fn from_layer(layer: &[i16]) -> (Self, &[i16]) {
        let ((biases, weights), mut sums) = (layer.split_at(4 * VECTORS), [[0; 4]; VECTORS]);
        for (sum, &bias) in sums.as_flattened_mut().iter_mut().zip(biases) {
            *sum = i32::from(bias) << WEIGHT_FRACTION_BITS;
        }
        (Self(sums), weights)
    }

    /// Adds the products of `inputs` and the first of `weights`, and returns the remaining weights.
    pub fn accumulate<'a>(&mut self, inputs: &[i16], weights: &'a [i16]) -> &'a [i16] {
        let (weights, remaining) = weights.split_at(inputs.len() * 4 * VECTORS);
        let rows = weights.as_chunks().0.as_chunks().0.as_chunks().0;
        for (index, block) in self.0.as_flattened_mut().as_chunks_mut().0.iter_mut().enumerate() {
            accumulate_block::<VECTORS>(block, 2 * index, inputs.as_chunks().0, rows);
        }
        remaining
    }

    /// Writes the sums to `outputs`, clamped below at `floor`, and added to the previous outputs if `adds`.
    pub fn store(&self, outputs: &mut [i16], floor: i16, adds: bool) {
        for (output, &sum) in outputs.iter_mut().zip(self.0.as_flattened()) {
            let value = (sum >> WEIGHT_FRACTION_BITS).clamp(i32::from(floor), i32::from(i16::MAX)) as i16;
            *output = if adds { output.saturating_add(value) } else { value };
        }
    }
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn sums_equal_the_vector_kernel(
            layer in vec(-20_000..20_000i16, 7 * 16),
            inputs in vec(prop_oneof![Just(0), any::<i16>()], 6),
            previous: [i16; 16],
            floor in prop_oneof![Just(0), Just(i16::MIN)],
            adds: bool,
        ) {
            let (mut scalar, weights) = super::Sums::<4>::from_layer(&layer);
            let (mut vector, _) = super::super::Sums::<4>::from_layer(&layer);
            let (mut actual, mut expected) = (previous, previous);
            scalar.accumulate(&inputs, weights);
            vector.accumulate(&inputs, weights);
            scalar.store(&mut actual, floor, adds);
            vector.store(&mut expected, floor, adds);
            prop_assert_eq!(actual, expected);
        }
    }
}
