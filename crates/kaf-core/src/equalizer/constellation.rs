//! Symbol alphabets and their bit labels.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::error::{EqualizerError, Result};
use super::statistics::{compute_mean, find_minimum};
use crate::{Complex, Domain, Scalar};

/// The name and the domain of each built-in constellation.
pub const CONSTELLATIONS: [(&str, Domain); 7] = [
    ("bpsk", Domain::Real),
    ("qpsk", Domain::Complex),
    ("psk8", Domain::Complex),
    ("pam4", Domain::Real),
    ("pam8", Domain::Real),
    ("qam16", Domain::Complex),
    ("qam64", Domain::Complex),
];

const MAX_POINT_COUNT: usize = 256;

/// A symbol matches a point within this fraction of the minimum distance, which allows for rounded files.
const TOLERANCE: f64 = 0.02;

/// The points that a symbol may take. A point's index is its label, whose binary digits are the bits that it carries.
///
/// ```
/// use kaf_core::equalizer::Constellation;
///
/// let pam4 = Constellation::<f64>::from_name("pam4")?;
/// assert_eq!(pam4.points(), [-3.0, -1.0, 3.0, 1.0]);
/// assert_eq!(pam4.find_nearest(0.4), 0b11);
/// # Ok::<(), kaf_core::equalizer::EqualizerError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<T>", into = "Vec<T>")]
pub struct Constellation<T: Scalar = f64> {
    points: Vec<T>,
    min_squared_distance: f64,
}

impl<T: Scalar> Constellation<T> {
    /// A constellation of 2 to 256 distinct points, labelled in order.
    pub fn new(points: Vec<T>) -> Result<Self> {
        let fail = |reason| Err(EqualizerError::Constellation(reason));
        if !(2..=MAX_POINT_COUNT).contains(&points.len()) {
            return fail(format!("expected 2 to {MAX_POINT_COUNT} points, found {}", points.len()));
        }
        let mut min_squared_distance = f64::INFINITY;
        for (index, &point) in points.iter().enumerate() {
            if !(0.0..=1e200).contains(&point.norm_sqr()) {
                return fail(format!("point {index} is {point}; points must be finite and at most 1e100 in magnitude"));
            }
            for (earlier_index, &earlier) in points[..index].iter().enumerate() {
                min_squared_distance = min_squared_distance.min((point - earlier).norm_sqr());
                if min_squared_distance < 1e-200 {
                    return fail(format!("points {earlier_index} and {index} (counted from 0) are both {point}"));
                }
            }
        }
        Ok(Self { points, min_squared_distance })
    }

    /// One of the [`CONSTELLATIONS`], with Gray labels. PAM and QAM levels are odd integers, and 8-PSK has radius 1.
    /// A real constellation is also valid in the complex domain.
    pub fn from_name(name: &str) -> Result<Self> {
        let Some(&(_, domain)) = CONSTELLATIONS.iter().find(|entry| entry.0 == name) else {
            let names = CONSTELLATIONS.map(|entry| entry.0).join(", ");
            return Err(EqualizerError::Constellation(format!("`{name}` is not one of {names}")));
        };
        if domain.parts() > T::PARTS {
            return Err(EqualizerError::Constellation(format!("{name} is {domain}, but the domain is {}", T::DOMAIN)));
        }
        let decode_gray = |label: u32| f64::from(label ^ (label >> 1) ^ (label >> 2));
        let get_level = |label: u32, bit_count: u32| 2.0 * decode_gray(label) + 1.0 - f64::from(1 << bit_count);
        let build_pam = |bits: u32| (0..1 << bits).map(|label| get_level(label, bits).into()).collect();
        let build_qam = |bits: u32| {
            let get_point =
                |label: u32| Complex::new(get_level(label >> bits, bits), get_level(label % (1 << bits), bits));
            (0..1 << (2 * bits)).map(get_point).collect()
        };
        let points: Vec<Complex<f64>> = match name {
            "bpsk" => build_pam(1),
            "pam4" => build_pam(2),
            "pam8" => build_pam(3),
            "qpsk" => build_qam(1),
            "qam16" => build_qam(2),
            "qam64" => build_qam(3),
            _ => (0..8).map(|label| Complex::cis(TAU * decode_gray(label) / 8.0)).collect(),
        };
        Self::new(points.iter().map(|point| T::from_fn(|part| [point.re, point.im, 0.0, 0.0][part])).collect())
    }

    /// The points, in the order of their labels.
    pub fn points(&self) -> &[T] {
        &self.points
    }

    /// The mean of |point|².
    pub fn compute_power(&self) -> f64 {
        compute_mean(self.points.iter().map(|point| point.norm_sqr()))
    }

    /// The same constellation with a power of 1.
    pub fn normalize(&self) -> Self {
        self.multiply(T::from(self.compute_power().sqrt().recip()))
    }

    /// The label of the point nearest to `value`.
    pub fn find_nearest(&self, value: T) -> usize {
        find_minimum(self.points.iter().map(|&point| (value - point).norm_sqr())).0
    }

    /// The point nearest to `value`.
    pub fn slice(&self, value: T) -> T {
        self.points[self.find_nearest(value)]
    }

    /// The label of each of `symbols`. A symbol that is not on the constellation is an error.
    pub fn find_labels(&self, symbols: &[T]) -> Result<Vec<usize>> {
        let find_label = |(index, &symbol): (usize, &T)| {
            self.match_symbol(symbol).ok_or_else(|| EqualizerError::OffConstellation {
                index,
                value: symbol.to_string(),
                nearest: self.slice(symbol).to_string(),
            })
        };
        symbols.iter().enumerate().map(find_label).collect()
    }

    /// This constellation in the units of `symbols`: scaled and, if complex symbols require it, rotated.
    ///
    /// A symbol that is not on the result is an error, and so are symbols that fit several scales other than 1.
    pub fn scale_to(&self, symbols: &[T]) -> Result<Self> {
        let subset = &symbols[..symbols.len().min(512)];
        let count_matches = |gain: T| {
            let scaled = self.multiply(gain);
            subset.iter().filter(|&&symbol| scaled.match_symbol(symbol).is_some()).count()
        };
        // Ties go to the first candidate, so no scaling is preferred to scaling, and scaling to rotation.
        let gains = self.list_gains(subset);
        let counts: Vec<usize> = gains.iter().map(|&gain| count_matches(gain)).collect();
        let best = find_minimum(counts.iter().map(|&count| -(count as f64))).0;
        let mut scaled = self.multiply(gains[best]);
        let labels = scaled.find_labels(symbols)?;

        let get_scale = |index: usize| gains[index].norm_sqr().sqrt();
        let is_rival = |&index: &usize| {
            (get_scale(index) / get_scale(best) - 1.0).abs() > TOLERANCE
                && self.multiply(gains[index]).find_labels(symbols).is_ok()
        };
        if best > 0
            && let Some(rival) = (0..gains.len()).find(is_rival)
        {
            return Err(EqualizerError::Constellation(format!(
                "its scale is ambiguous: the preamble fits both {:.4} and {:.4}; give the points in the symbols' units",
                get_scale(best),
                get_scale(rival)
            )));
        }
        // Decisions then compare equal to the given symbols, however those were rounded.
        for (&label, &symbol) in labels.iter().zip(symbols).rev() {
            scaled.points[label] = symbol;
        }
        Self::new(scaled.points)
    }

    /// The gain 1, then each scale and each complex gain that maps a point to a symbol of the commonest magnitude.
    fn list_gains(&self, symbols: &[T]) -> Vec<T> {
        let mut nonzero: Vec<T> = symbols.iter().copied().filter(|symbol| symbol.norm_sqr().is_normal()).collect();
        nonzero.sort_by(|a, b| a.norm_sqr().total_cmp(&b.norm_sqr()));
        let mut gains = vec![T::from(1.0)];
        let rings = nonzero.chunk_by(|a, b| b.norm_sqr() <= (1.0 + 0.1 * TOLERANCE) * a.norm_sqr());
        if let Some(reference) = rings.max_by_key(|ring| ring.len()).map(|ring| ring[ring.len() / 2]) {
            let points = self.points.iter().filter(|point| point.norm_sqr() > 0.0);
            let ratios = points.map(|point| reference * point.conj() * point.norm_sqr().recip());
            gains.extend(ratios.clone().map(|ratio| T::from(ratio.norm_sqr().sqrt())));
            gains.extend(ratios.filter(|_| T::DOMAIN == Domain::Complex));
        }
        gains
    }

    fn multiply(&self, gain: T) -> Self {
        Self {
            points: self.points.iter().map(|&point| gain * point).collect(),
            min_squared_distance: self.min_squared_distance * gain.norm_sqr(),
        }
    }

    fn match_symbol(&self, symbol: T) -> Option<usize> {
        let label = self.find_nearest(symbol);
        ((symbol - self.points[label]).norm_sqr() <= TOLERANCE.powi(2) * self.min_squared_distance).then_some(label)
    }
}

impl<T: Scalar> TryFrom<Vec<T>> for Constellation<T> {
    type Error = EqualizerError;

    fn try_from(points: Vec<T>) -> Result<Self> {
        Self::new(points)
    }
}

impl<T: Scalar> From<Constellation<T>> for Vec<T> {
    fn from(constellation: Constellation<T>) -> Self {
        constellation.points
    }
}
