//! A growable vector of real, complex or quaternion numbers.

use fearless_simd::{f64x8, prelude::*};

use super::pack::*;
use super::simd::vectorized;
use super::tile::*;
use crate::Scalar;

/// The parts of one number, padded with zeros, as they pass to the loops that know no scalar type.
pub(super) type Number = [f64; 4];

#[inline]
pub(super) fn number<T: Scalar>(value: T) -> Number {
    std::array::from_fn(|part| if part < T::PARTS { value.part(part) } else { 0.0 })
}

/// Numbers in groups of eight, each group one line per part. Lanes past the end are zero.
#[derive(Clone, Debug)]
pub(crate) struct Vector {
    pub(super) lines: Vec<Line>,
    pub(super) parts: usize,
    pub(super) len: usize,
}

impl Vector {
    pub const fn new(parts: usize) -> Self {
        Self { lines: Vec::new(), parts, len: 0 }
    }

    pub fn zeros(parts: usize, len: usize) -> Self {
        let mut vector = Self::new(parts);
        vector.resize(len);
        vector
    }

    /// A vector from the parts of each number in turn.
    pub fn from_flat(parts: usize, flat: &[f64]) -> Self {
        let mut vector = Self::new(parts);
        vector.assign(parts, flat);
        vector
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn parts(&self) -> usize {
        self.parts
    }

    /// The parts of the number at `index`.
    #[inline]
    pub fn entry(&self, index: usize) -> impl Iterator<Item = f64> {
        self.lines[index / LANES * self.parts..][..self.parts].iter().map(move |line| line.0[index % LANES])
    }

    #[inline]
    pub fn get<T: Scalar>(&self, index: usize) -> T {
        let mut parts = self.entry(index);
        T::from_fn(|_| parts.next().unwrap_or(0.0))
    }

    /// Stores as many of the value's parts as the vector has.
    #[inline]
    pub fn set<T: Scalar>(&mut self, index: usize, value: T) {
        self.set_entry(index, value.parts());
    }

    #[inline]
    pub fn set_entry(&mut self, index: usize, parts: impl Iterator<Item = f64>) {
        for (line, part) in self.lines[index / LANES * self.parts..][..self.parts].iter_mut().zip(parts) {
            line.0[index % LANES] = part;
        }
    }

    #[inline]
    pub fn push<T: Scalar>(&mut self, value: T) {
        self.resize(self.len + 1);
        self.set(self.len - 1, value);
    }

    pub fn iter<T: Scalar>(&self) -> impl Iterator<Item = T> {
        (0..self.len).map(|index| self.get(index))
    }

    /// The parts of each number in turn.
    pub fn to_flat(&self) -> Vec<f64> {
        (0..self.len).flat_map(|index| self.entry(index)).collect()
    }

    /// The values of a real vector.
    #[inline]
    pub fn reals(&self) -> &[f64] {
        &bytemuck::cast_slice(&self.lines)[..self.len]
    }

    #[inline]
    pub fn reals_mut(&mut self) -> &mut [f64] {
        &mut bytemuck::cast_slice_mut(&mut self.lines)[..self.len]
    }

    /// Changes the length. New entries are zero.
    #[inline]
    pub fn resize(&mut self, len: usize) {
        let shrinks = len < self.len;
        self.reshape(self.parts, len);
        if shrinks {
            self.clear_padding();
        }
    }

    /// Changes the shape, for a caller that then writes every line.
    #[inline]
    pub(super) fn reshape(&mut self, parts: usize, len: usize) {
        self.lines.resize(len.div_ceil(LANES) * parts, Line::default());
        (self.parts, self.len) = (parts, len);
    }

    /// Makes room for `len` entries, so that growing to that length allocates nothing.
    #[inline]
    pub fn reserve(&mut self, len: usize) {
        self.lines.reserve((len.div_ceil(LANES) * self.parts).saturating_sub(self.lines.len()));
    }

    pub(super) fn clear_padding(&mut self) {
        let (used, last) = (self.len % LANES, self.len / LANES * self.parts);
        if used > 0 {
            vectorized!(simd => for line in &mut self.lines[last..] {
                keep([load_line(simd, line)], !after(used - 1))[0].store_array(&mut line.0);
            });
        }
    }

    /// Writes every line through `fill`, which may leave anything in the lanes past the end.
    #[inline]
    pub fn fill_with(&mut self, parts: usize, len: usize, fill: impl FnOnce(&mut [Line])) {
        self.reshape(parts, len);
        fill(&mut self.lines);
        self.clear_padding();
    }

    /// Replaces the contents with `len` zeros of `parts` parts.
    #[inline]
    pub fn set_zeros(&mut self, parts: usize, len: usize) {
        self.lines.clear();
        self.reshape(parts, len);
    }

    /// Replaces the contents with the parts of each number in turn.
    #[inline]
    pub fn assign(&mut self, parts: usize, flat: &[f64]) {
        if parts == 1 {
            self.reshape(1, flat.len());
            let (values, padding) = bytemuck::cast_slice_mut(&mut self.lines).split_at_mut(flat.len());
            values.copy_from_slice(flat);
            if !padding.is_empty() {
                padding.fill(0.0);
            }
        } else {
            self.fill_with(parts, flat.len() / parts, |lines| {
                for (lines, numbers) in lines.chunks_exact_mut(parts).zip(flat.chunks(LANES * parts)) {
                    for (lane, number) in numbers.chunks_exact(parts).enumerate() {
                        lines.iter_mut().zip(number).for_each(|(line, &part)| line.0[lane] = part);
                    }
                }
            });
        }
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.lines.clone_from(&other.lines);
        (self.parts, self.len) = (other.parts, other.len);
    }

    /// Removes an entry, keeping the order of the others, and returns its parts.
    pub fn remove(&mut self, index: usize) -> Number {
        let mut removed = [0.0; 4];
        removed.iter_mut().zip(self.entry(index)).for_each(|(part, value)| *part = value);
        remove_lane(&mut self.lines, self.parts, index);
        self.reshape(self.parts, self.len - 1);
        removed
    }

    /// selfᴴ other, where `self` is real or has as many parts as `other`.
    #[inline]
    pub fn dot<T: Scalar>(&self, other: &Self) -> T {
        let product = self.dot_parts(other);
        T::from_fn(|part| product[part])
    }

    fn dot_parts(&self, other: &Self) -> Number {
        vectorized!(simd, P = self.parts, Q = other.parts => dot::<_, P, Q>(simd, &self.lines, &other.lines))
    }

    /// The real part of selfᴴ other, for vectors with the same parts.
    pub fn real_dot(&self, other: &Self) -> f64 {
        vectorized!(simd => dot::<_, 1, 1>(simd, &self.lines, &other.lines)[0])
    }

    #[inline]
    pub fn norm_sqr(&self) -> f64 {
        self.real_dot(self)
    }

    /// self += x · factor, where `x` is real or has as many parts as `self`.
    #[inline]
    pub fn add_scaled<T: Scalar>(&mut self, x: &Self, factor: T) {
        self.add_scaled_parts(x, number(factor));
    }

    fn add_scaled_parts(&mut self, x: &Self, factor: Number) {
        vectorized!(simd, P = x.parts, Q = self.parts => {
            let factor = splat::<_, Q>(simd, &factor);
            for (y, x) in packs_mut::<Q>(&mut self.lines).iter_mut().zip(packs::<P>(&x.lines)) {
                store(add_product(load(simd, y), load(simd, x), factor), y);
            }
        });
    }

    /// selfᵢ += factor · |xᵢ|², for a real `self`.
    pub fn add_squares(&mut self, x: &Self, factor: f64) {
        vectorized!(simd, P = x.parts => for (y, x) in self.lines.iter_mut().zip(packs::<P>(&x.lines)) {
            norm_sqr(load(simd, x)).mul_add(factor, load_line(simd, y)).store_array(&mut y.0);
        });
    }

    /// Replaces the contents with |xᵢ wᵢ/qᵢ|², for real w and q. Without weights, w is 1.
    pub fn set_squared_ratios(&mut self, x: &Self, weights: Option<&Self>, q: &Self) {
        self.fill_with(1, x.len, |lines| {
            vectorized!(simd, P = x.parts => for (index, (out, x)) in lines.iter_mut().zip(packs::<P>(&x.lines)).enumerate() {
                let weight = weights.map_or(Line([1.0; LANES]), |weights| weights.lines[index]);
                let ratio = load_line(simd, &weight) / load_line(simd, &q.lines[index]);
                norm_sqr(scale(load(simd, x), ratio)).store_array(&mut out.0);
            });
        });
    }

    /// Multiplies by a real number. Entries that decay to nothing become zero, not subnormal.
    pub fn scale(&mut self, factor: f64) {
        vectorized!(simd => for line in &mut self.lines {
            flush([load_line(simd, line) * factor])[0].store_array(&mut line.0);
        });
    }

    /// The last index of the least value of a real vector, with that value.
    pub fn least(&self) -> Option<(usize, f64)> {
        let values = self.reals();
        let (whole, rest) = values.as_chunks::<LANES>();
        let least = vectorized!(simd => {
            let mut least = f64x8::splat(simd, f64::INFINITY);
            for line in whole {
                least = least.min(f64x8::load_array_ref(simd, line));
            }
            least.reduce_min()
        });
        let least = rest.iter().fold(least, |least, &value| least.min(value));
        values.iter().rposition(|&value| value == least).map(|index| (index, least))
    }
}

/// Removes one item from items stored in groups of eight, each group `width` lines.
pub(crate) fn remove_lane(lines: &mut [Line], width: usize, index: usize) {
    vectorized!(simd => {
        let lines = &mut lines[index / LANES * width..];
        let moves = lanes_from(simd, index % LANES);
        for position in 0..lines.len() {
            let old = load_line(simd, &lines[position]);
            let moved = old.slide::<1>(lines.get(position + width).map_or(0.0, |next| next.0[0]));
            (if position < width { moves.select(moved, old) } else { moved }).store_array(&mut lines[position].0);
        }
    });
}

#[inline(always)]
fn dot<S: Simd, const P: usize, const Q: usize>(simd: S, x: &[Line], y: &[Line]) -> Number {
    // The two sums take turns, so that each multiply-add need not wait for the last.
    let (mut sum, mut other) = (zero::<S, Q>(simd), zero(simd));
    for (x, y) in packs::<P>(x).iter().zip(packs::<Q>(y)) {
        (sum, other) = (other, add_conj_product(sum, load(simd, x), load(simd, y)));
    }
    let mut result = [0.0; 4];
    for part in 0..Q {
        result[part] = (sum[part] + other[part]).reduce_sum();
    }
    result
}
