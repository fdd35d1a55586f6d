//! Probabilities with a separate exponent, for products that leave the range of `f64`.

use core::ops::{Div, Mul, MulAssign};

/// A mantissa is normalized once its binary exponent reaches this magnitude.
const MAX_UNSCALED_EXPONENT: i32 = 256;
const MAX_UNSCALED: f64 = f64::from_bits((1023 + MAX_UNSCALED_EXPONENT as u64) << 52);
pub const MIN_UNSCALED: f64 = 1.0 / MAX_UNSCALED;

/// A non-negative number, `mantissa * 2^exponent`.
#[derive(Clone, Copy, Debug)]
pub struct Wide {
    mantissa: f64,
    exponent: i64,
}

impl Wide {
    pub const ZERO: Self = Self { mantissa: 0.0, exponent: 0 };
    pub const ONE: Self = Self { mantissa: 1.0, exponent: 0 };

    pub fn new(mantissa: f64, exponent: i64) -> Self {
        let number = Self { mantissa, exponent };
        if (MIN_UNSCALED..MAX_UNSCALED).contains(&mantissa) { number } else { number.normalize() }
    }

    #[cold]
    fn normalize(self) -> Self {
        let (mantissa, exponent) = libm::frexp(self.mantissa);
        Self { mantissa, exponent: self.exponent + i64::from(exponent) }
    }

    pub fn is_zero(self) -> bool {
        self.mantissa <= 0.0
    }

    /// The nearest `f64`, which may be zero or infinite.
    pub fn value(self) -> f64 {
        scale_by_exponent(self.mantissa, self.exponent)
    }

    #[cfg(test)]
    pub fn ln(self) -> f64 {
        libm::log(self.mantissa) + self.exponent as f64 * core::f64::consts::LN_2
    }
}

pub fn scale_by_exponent(value: f64, exponent: i64) -> f64 {
    if exponent == 0 { value } else { libm::scalbn(value, exponent.clamp(-4096, 4096) as i32) }
}

/// The power of two, usually 0, by which to multiply a chart row whose maximum or sum is `magnitude`.
pub fn get_rescale_exponent(magnitude: f64) -> i32 {
    if magnitude < MIN_UNSCALED && magnitude > 0.0 { -libm::ilogb(magnitude) } else { 0 }
}

/// The operations that let one formula compute with either `f64` or [`Wide`].
pub trait Weight: Copy + Mul<f64, Output = Self> {
    const ONE: Self;

    /// Adds `count`, beside which a tiny weight may round to nothing.
    fn add_count(self, count: u32) -> Self;
}

impl Weight for f64 {
    const ONE: Self = 1.0;

    fn add_count(self, count: u32) -> Self {
        f64::from(count) + self
    }
}

impl Weight for Wide {
    const ONE: Self = Self::ONE;

    fn add_count(self, count: u32) -> Self {
        if count == 0 { self } else { Self { mantissa: f64::from(count) + self.value(), exponent: 0 } }
    }
}

impl Mul<f64> for Wide {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self::new(self.mantissa * factor, self.exponent)
    }
}

impl Mul for Wide {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Self::new(self.mantissa * other.mantissa, self.exponent + other.exponent)
    }
}

impl Div for Wide {
    type Output = Self;
    fn div(self, other: Self) -> Self {
        Self::new(self.mantissa / other.mantissa, self.exponent - other.exponent)
    }
}

impl<T> MulAssign<T> for Wide
where
    Self: Mul<T, Output = Self>,
{
    fn mul_assign(&mut self, factor: T) {
        *self = *self * factor;
    }
}
