//! Kernel values of eight pairs of points at a time.

use fearless_simd::{f64x8, prelude::*};

use super::pack::*;
use super::simd::vectorized;

/// The number of lines of distances that become kernel values while they are in the first cache.
const CHUNK_LINES: usize = 32;

/// The arguments of many kernel values κ(a, b): eight points a, one coordinate a line, and one b.
#[derive(Clone, Copy)]
pub(crate) struct Pairs<'a> {
    a: &'a [Line],
    b: &'a [f64],
    /// Real coordinates in a point.
    width: usize,
    /// How far `a` and `b` advance for each result. One of the steps is zero.
    steps: (usize, usize),
}

/// The vector form of a real kernel that depends only on the distance. Implementations are `#[inline(always)]`.
pub(crate) trait RadialFormula: Copy {
    fn evaluate_lanes<S: Simd>(self, squared_distance: f64x8<S>) -> f64x8<S>;
}

/// The vector form of any kernel on numbers of `P` parts. Implementations are `#[inline(always)]`.
pub(crate) trait PairFormula: Copy {
    fn evaluate_lanes<S: Simd, const P: usize>(self, simd: S, a: &[Line], b: &[f64]) -> Pack<S, P>;
}

impl<'a> Pairs<'a> {
    /// Every eight of `a` against the one point `b`.
    pub fn row(a: &'a [Line], b: &'a [f64]) -> Self {
        Self { a, b, width: b.len(), steps: (b.len(), 0) }
    }

    /// The eight points `a` against every point in `b`.
    pub fn panel(a: &'a [Line], b: &'a [f64]) -> Self {
        Self { a, b, width: a.len(), steps: (0, a.len()) }
    }

    #[inline(always)]
    fn get(&self, index: usize) -> (&'a [Line], &'a [f64]) {
        (&self.a[index * self.steps.0..][..self.width], &self.b[index * self.steps.1..][..self.width])
    }

    #[inline(always)]
    fn skip_results(self, count: usize) -> Self {
        Self { a: &self.a[count * self.steps.0..], b: &self.b[count * self.steps.1..], ..self }
    }

    /// Writes ‖a − b‖².
    pub fn write_squared_distances(self, out: &mut [Line]) {
        vectorized!(simd => self.write_distances(simd, out));
    }

    #[inline(always)]
    fn write_distances<S: Simd>(self, simd: S, out: &mut [Line]) {
        // A known width unrolls the loop over coordinates, which would cost more than its body.
        macro_rules! with_width {
            ($width:expr) => {{
                if self.steps.1 == 0 {
                    for (out, a) in out.iter_mut().zip(self.a.chunks_exact($width)) {
                        compute_squared_distances(simd, a, &self.b[..$width]).store_array(&mut out.0);
                    }
                } else {
                    for (out, b) in out.iter_mut().zip(self.b.chunks_exact($width)) {
                        compute_squared_distances(simd, &self.a[..$width], b).store_array(&mut out.0);
                    }
                }
            }};
        }
        match self.width {
            1 => with_width!(1),
            2 => with_width!(2),
            3 => with_width!(3),
            4 => with_width!(4),
            width => with_width!(width),
        }
    }

    /// Writes κ(a, b), times `real_factor` if that is given.
    pub fn write_radial_values(self, formula: impl RadialFormula, real_factor: Option<f64>, out: &mut [Line]) {
        vectorized!(simd => {
            // A local copy stays in registers.
            let local_formula = formula;
            for (index, lines) in out.chunks_mut(CHUNK_LINES).enumerate() {
                self.skip_results(index * CHUNK_LINES).write_distances(simd, lines);
                for line in lines {
                    local_formula.evaluate_lanes(load_line(simd, line)).store_array(&mut line.0);
                }
            }
            if let Some(factor) = real_factor.filter(|&factor| factor != 1.0) {
                for line in out {
                    (load_line(simd, line) * factor).store_array(&mut line.0);
                }
            }
        });
    }

    /// Writes κ(a, b) for numbers of `parts` parts; or, with `real_factor`, that multiple of its real part.
    pub fn write_values(self, formula: impl PairFormula, parts: usize, real_factor: Option<f64>, out: &mut [Line]) {
        vectorized!(simd, P = parts => {
            for (index, out) in out.chunks_exact_mut(if real_factor.is_some() { 1 } else { P }).enumerate() {
                let (a, b) = self.get(index);
                let value = formula.evaluate_lanes::<_, P>(simd, a, b);
                match real_factor {
                    Some(factor) => (value[0] * factor).store_array(&mut out[0].0),
                    None => store(value, &mut packs_mut(out)[0]),
                }
            }
        });
    }
}

/// ‖a − b‖², from differences, so that a large common offset costs no accuracy.
#[inline(always)]
pub(crate) fn compute_squared_distances<S: Simd>(simd: S, a: &[Line], b: &[f64]) -> f64x8<S> {
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    let mut sums = [f64x8::splat(simd, -0.0); 2];
    for (a, b) in a_fours.iter().zip(b_fours) {
        for i in 0..4 {
            let difference = load_line(simd, &a[i]) - b[i];
            sums[0] = difference.mul_add(difference, sums[0]);
        }
        // The two sums take turns, so that a long chain does not wait for itself.
        sums = [sums[1], sums[0]];
    }
    for (a, &b) in a_rest.iter().zip(b_rest) {
        let difference = load_line(simd, a) - b;
        sums[0] = difference.mul_add(difference, sums[0]);
    }
    sums[0] + sums[1]
}

/// aᴴb.
#[inline(always)]
pub(crate) fn compute_inner_products<S: Simd, const P: usize>(simd: S, a: &[Line], b: &[f64]) -> Pack<S, P> {
    let mut sum = zero(simd);
    for (a, b) in packs::<P>(a).iter().zip(b.as_chunks::<P>().0) {
        sum = add_conj_product(sum, load(simd, a), splat::<_, P>(simd, b));
    }
    sum
}
