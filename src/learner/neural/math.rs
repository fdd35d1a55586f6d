//! Approximate logarithms and powers from the bits of an `f32`. They are identical on every platform, and the network
//! is fitted to these approximations, so their error costs no accuracy.

use wide::{f32x4, i32x4};

/// 1.0 in the fixed-point format of features and activations, which has 8 fraction bits.
pub const ONE: i32 = 256;
/// Weights have this many fraction bits. Biases have 8, as activations do.
pub const WEIGHT_FRACTION_BITS: i32 = 12;

/// `log2(numerator / denominator)` in fixed point, interpolated linearly between powers of two.
#[inline(always)]
pub fn log_ratio(numerator: f32, denominator: f32) -> i32 {
    (numerator.to_bits().wrapping_sub(denominator.to_bits()) as i32) >> 15
}

/// `log2(value)` in fixed point.
#[inline(always)]
pub fn log2(value: f32) -> i32 {
    log_ratio(value, 1.0)
}

/// `log2(probability / (1 - probability))` in fixed point, within about 9 of zero.
#[inline(always)]
pub fn logit(probability: f32) -> i32 {
    log_ratio(probability + 0.002, 1.002 - probability)
}

/// The inverse of [`log2`], for exponents from -120 to 120.
#[inline(always)]
pub fn exp2(exponent: i32) -> f32 {
    f32::from_bits(((exponent.clamp(-120 * ONE, 120 * ONE) + 127 * ONE) as u32) << 15)
}

#[inline(always)]
pub fn to_fixed(value: f32) -> i32 {
    (value * ONE as f32) as i32
}

#[inline(always)]
pub fn to_float(value: i32) -> f32 {
    value as f32 * (1.0 / ONE as f32)
}

/// Two to the power of each lane, with a relative error under 1e-5, for exponents up to 0. Those below -40 count as -40.
#[inline(always)]
pub fn exp2_lanes(exponents: f32x4) -> f32x4 {
    // Adding this constant rounds to an integer, which it leaves in the low bits with the exponent bias added.
    let rounder = f32x4::splat(12_582_912.0 + 127.0);
    let exponents = exponents.fast_max(f32x4::splat(-40.0));
    let rounded = exponents + rounder;
    let fraction = exponents - (rounded - rounder);
    let series = ((fraction * 0.009_676 + 0.055_922) * fraction + 0.240_221) * fraction + 0.693_121;
    (series * fraction + 1.0) * bytemuck::cast::<i32x4, f32x4>(bytemuck::cast::<f32x4, i32x4>(rounded) << 23)
}

/// [`log2`] of each lane, as a float.
#[inline(always)]
pub fn log2_lanes(values: f32x4) -> f32x4 {
    bytemuck::cast::<f32x4, i32x4>(values).round_float() * (1.0 / (1 << 23) as f32) - 127.0
}

/// Moves an exponential moving average toward `sample`.
#[inline]
pub fn update_average(average: &mut f32, sample: f32, rate: f32) {
    *average += rate.min(1.0) * (sample - *average);
}
