//! The sweep of plane rotations that folds one more column into a Cholesky factor.

use fearless_simd::{f64x8, prelude::*};

use super::Vector;
use super::pack::*;
use super::segment::*;
use super::simd::vectorized;
use super::tile::*;
use super::vector::Number;

/// Givens rotations that turn [w, L] into [0, L′], so that L′L′ᴴ = LLᴴ + wwᴴ.
///
/// With p = L⁻¹w known, all their angles follow from running sums and can be found eight at a time.
/// Column j then becomes keepⱼ Lⱼ + w mixⱼ, and w loses Lⱼ pⱼ.
#[derive(Clone, Debug)]
pub(crate) struct Rotation {
    pub(super) p: Vector,
    pub(super) keep: Vector,
    pub(super) mix: Vector,
}

/// What a rotation changes besides the factor's lower triangle.
pub(super) struct Border<'a> {
    /// Of the factor's diagonal.
    pub reciprocal: &'a mut Vector,
    /// A whitened right-hand side, which turns like one more row of the factor.
    pub z: &'a mut Vector,
    /// The entry of `z` that goes with the column w.
    pub target: Number,
}

impl Rotation {
    pub(super) fn new(parts: usize) -> Self {
        Self { p: Vector::new(parts), keep: Vector::new(1), mix: Vector::new(parts) }
    }

    pub(super) fn reserve(&mut self, len: usize) {
        for vector in [&mut self.p, &mut self.keep, &mut self.mix] {
            vector.reserve(len);
        }
    }

    /// Finds the angles from `p`, for a column w/√`variance`, and turns the border.
    /// Column j of the factor is first multiplied by `fade[j]`, if that is given.
    pub(super) fn plan(&mut self, first_tile: usize, variance: f64, fade: Option<&Vector>, border: Border) {
        let Border { reciprocal, z, target } = border;
        self.keep.reshape(1, self.p.len);
        self.mix.reshape(self.p.parts, self.p.len);
        vectorized!(simd, P = self.p.parts, Q = z.parts => {
            let mut total = f64x8::splat(simd, variance);
            let (one, is_fading) = (f64x8::splat(simd, 1.0), fade.is_some());
            let mut root = total.sqrt();
            for tile in first_tile..self.keep.lines.len() {
                let p = load(simd, &packs::<P>(&self.p.lines)[tile]);
                let fade = match fade {
                    Some(fade) => load_line(simd, &fade.lines[tile]),
                    None => one,
                };
                let unfade = if is_fading { fade.recip() } else { one };
                let faded_p = scale(p, unfade);
                let squares = norm_sqr(faded_p);
                let before = total + sums_before(squares);
                let after = before + squares;
                total = f64x8::splat(simd, after[LANES - 1]);
                let root_after = after.sqrt();
                let root_before = root.slide::<{ LANES - 1 }>(root_after);
                root = root_after;
                let norm = (root_before * root_after).recip();
                let (keep, mix) = (before * norm * fade, scale(conj(faded_p), norm));
                keep.store_array(&mut self.keep.lines[tile].0);
                store(mix, &mut packs_mut::<P>(&mut self.mix.lines)[tile]);

                (load_line(simd, &reciprocal.lines[tile]) * (before * norm * unfade)).store_array(&mut reciprocal.lines[tile].0);
            }
            self.turn_entries::<_, P, Q>(simd, z, target, first_tile);
        });
    }

    /// Deletes entry `index` of a vector in whitened coordinates, as the factor has just deleted that unknown.
    pub(super) fn fold_vector(&self, z: &mut Vector, index: usize) {
        let target = z.remove(index);
        vectorized!(simd, P = self.p.parts, Q = z.parts => self.turn_entries::<_, P, Q>(simd, z, target, index / LANES));
    }

    #[inline(always)]
    fn turn_entries<S: Simd, const P: usize, const Q: usize>(
        &self,
        simd: S,
        z: &mut Vector,
        target: Number,
        first_tile: usize,
    ) {
        let mut residual = splat::<_, Q>(simd, &target);
        for (tile, z) in packs_mut::<Q>(&mut z.lines).iter_mut().enumerate().skip(first_tile) {
            let (p, mix) =
                (load(simd, &packs::<P>(&self.p.lines)[tile]), load(simd, &packs::<P>(&self.mix.lines)[tile]));
            let explained = add_conj_product(zero::<_, Q>(simd), p, load(simd, z));
            let left = pack!(simd, Q, |part| residual[part] - sums_before(explained[part]));
            residual = pack!(simd, Q, |part| f64x8::splat(simd, (left[part] - explained[part])[LANES - 1]));
            store(add_conj_product(scale(load(simd, z), load_line(simd, &self.keep.lines[tile])), mix, left), z);
        }
    }

    /// Turns the columns of `N` panels from `first` to the end of `tiles`. `w` is their rows of the extra
    /// column, and what is left of it is returned. With a `SKIP` of 1 the columns also move left, and
    /// with `lift` the rows move up.
    #[inline(always)]
    pub(super) fn turn<S: Simd, const P: usize, const N: usize, const SKIP: usize>(
        &self,
        panels: &mut [Vec<Line>; N],
        mut w: [Pack<S, P>; N],
        (first, tiles): (usize, usize),
        mut lift: Option<Lift<S, P>>,
    ) -> [Pack<S, P>; N] {
        let (simd, mut panels) = (w[0][0].simd, panels.each_mut().map(|panel| packs_mut::<P>(panel)));
        let (keep, mix, p) =
            (&self.keep.lines[..tiles], &packs::<P>(&self.mix.lines)[..tiles], &packs::<P>(&self.p.lines)[..tiles]);
        macro_rules! turn_tile {
            ($tile:expr, $lanes:expr) => {{
                let mut columns: [&mut [Lines<P>]; N] = [(); N].map(|()| &mut [][..]);
                for (columns, panel) in columns.iter_mut().zip(&mut panels) {
                    *columns = &mut panel[$tile * LANES..][..LANES + SKIP];
                }
                let mut lift = lift.as_mut().map(|lift| lift.part($tile * LANES, LANES));
                for column in $lanes {
                    let keep = f64x8::splat(simd, keep[$tile].0[column]);
                    let (mix, p) = (broadcast(simd, &mix[$tile], column), broadcast(simd, &p[$tile], column));
                    let mut new = w;
                    for n in 0..N {
                        let old = load(simd, &columns[n][column + SKIP]);
                        new[n] = add_product(scale(old, keep), w[n], mix);
                        // With few independent chains through w, the lower latency of a subtraction gains most.
                        w[n] = match N * P * LANES / get_segment_len(simd) {
                            ..4 => sub(w[n], add_product([f64x8::splat(simd, -0.0); P], old, p)),
                            _ => sub_product(w[n], old, p),
                        };
                    }
                    if let Some(lift) = &mut lift {
                        lift.apply(column, &mut new);
                    }
                    for n in 0..N {
                        store(new[n], &mut columns[n][column]);
                    }
                }
            }};
        }
        if !first.is_multiple_of(LANES) {
            turn_tile!(first / LANES, first % LANES..LANES);
        }
        for tile in first.div_ceil(LANES)..tiles {
            turn_tile!(tile, 0..LANES);
        }
        w
    }
}

/// Each lane becomes the sum of the lanes before it.
#[inline(always)]
fn sums_before<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let x = x.shift_elements_right::<1>(BLANK);
    let x = x + x.shift_elements_right::<1>(BLANK);
    let x = x + x.shift_elements_right::<2>(BLANK);
    x + x.shift_elements_right::<4>(BLANK)
}
