//! The offsets and scales of the samples.

use super::samples::Samples;
use crate::compose::Scaling;

/// The map x ↦ (x − offset)/scale, with an offset for each coordinate and a scale for each value.
#[derive(Clone)]
pub(super) struct AffineMap {
    pub offsets: Vec<f64>,
    pub scales: Vec<f64>,
}

impl AffineMap {
    /// Estimates the means and standard deviations of the vectors that `write_vector` appends, one for each row.
    fn estimate(samples: &Samples, write_vector: impl Fn(usize, &mut Vec<f64>)) -> Self {
        let (mut origin, mut vector) = (Vec::new(), Vec::new());
        write_vector(samples.rows[0], &mut origin);
        // Differences from one sample make the deviation of a constant exactly zero.
        let (mut means, mut squares) = (vec![0.0; origin.len()], vec![0.0; origin.len()]);
        let weight = (samples.len() as f64).recip();
        for &row in &samples.rows {
            vector.clear();
            write_vector(row, &mut vector);
            for (((mean, square), value), origin) in means.iter_mut().zip(&mut squares).zip(&vector).zip(&origin) {
                *mean += (value - origin) * weight;
                *square += (value - origin).powi(2) * weight;
            }
        }
        let variances = Vec::from_iter(squares.iter().zip(&means).map(|(square, mean)| square - mean * mean));
        let deviations = variances.chunks(samples.parts).map(|variances| variances.iter().sum::<f64>().sqrt());
        Self {
            offsets: origin.iter().zip(means).map(|(origin, mean)| origin + mean).collect(),
            scales: deviations.map(|deviation| if deviation >= 1e-90 { deviation.min(1e90) } else { 1.0 }).collect(),
        }
    }

    /// Maps one vector after another.
    fn scale_vectors(&self, mut vectors: Vec<f64>) -> Vec<f64> {
        let parts = self.offsets.len() / self.scales.len();
        let factors = Vec::from_fn(self.offsets.len(), |index| self.scales[index / parts].recip());
        for vector in vectors.chunks_exact_mut(self.offsets.len()) {
            for ((value, offset), factor) in vector.iter_mut().zip(&self.offsets).zip(&factors) {
                *value = (*value - offset) * factor;
            }
        }
        vectors
    }
}

#[derive(Clone)]
pub(super) struct Standardization {
    pub input: AffineMap,
    pub target: AffineMap,
}

impl Standardization {
    /// Estimates the maps that give at least one sample zero mean and unit variance.
    pub fn estimate(samples: &Samples) -> Self {
        Self {
            input: AffineMap::estimate(samples, |row, vector| write_input(samples, row, vector)),
            target: AffineMap::estimate(samples, |row, vector| vector.extend_from_slice(samples.get_targets(row))),
        }
    }

    /// Returns the same with each input entry also multiplied by its relevance.
    pub fn with_relevances(&self, relevances: &[f64]) -> Self {
        let mut scaled = self.clone();
        scaled.input.scales.iter_mut().zip(relevances).for_each(|(scale, relevance)| *scale /= relevance);
        scaled
    }

    /// Returns the scaled input of each of the `rows`.
    pub fn collect_inputs(&self, samples: &Samples, rows: &[usize]) -> Vec<f64> {
        let mut points = Vec::with_capacity(rows.len() * samples.get_coordinate_count());
        rows.iter().for_each(|&row| write_input(samples, row, &mut points));
        self.input.scale_vectors(points)
    }

    /// Returns the scaled targets of each of the `rows`.
    pub fn collect_targets(&self, samples: &Samples, rows: &[usize]) -> Vec<f64> {
        self.target.scale_vectors(rows.iter().flat_map(|&row| samples.get_targets(row)).copied().collect())
    }

    /// Returns the scaling of the filter for the target value at `index`.
    pub fn create_scaling(&self, index: usize) -> Scaling {
        let parts = self.target.offsets.len() / self.target.scales.len();
        Scaling {
            input_offset: self.input.offsets.clone(),
            input_scale: self.input.scales.clone(),
            target_offset: self.target.offsets[index * parts..][..parts].to_vec(),
            target_scale: vec![self.target.scales[index]],
        }
    }
}

fn write_input(samples: &Samples, row: usize, points: &mut Vec<f64>) {
    samples.list_input_rows(row).for_each(|values| points.extend_from_slice(values));
}
