//! Ridge regression on the features of [`SparseGp`], in time linear in the samples.
//!
//! The features are real, so every part of every target value is one more right-hand side of the same factor.

use super::centres::select_centres;
use super::hyperparameters::Hyperparameters;
use super::samples::Samples;
use super::standardization::Standardization;
use crate::algorithms::{SparseGp, SparseGpState};
use crate::features::{Dictionary, NystromBasis};
use crate::likelihood::KernelFamily;
use crate::numerics::{Cholesky, LANES, Matrix, Vector};
use crate::parameter::Configuration;
use crate::state::{SystemState, serialize_json};
use crate::stream::{Framing, Stream};
use crate::{AdaptiveFilter, FilterSpec, Result, Scalar};

/// The number of samples whose features are held at once.
const BLOCK_SIZE: usize = 768;

/// The number of candidates for each centre of the budget.
const CANDIDATES_PER_CENTRE: usize = 8;

/// The least ridge for each sample. It exceeds the rounding error of the Gram matrix.
const MIN_RIDGE: f64 = 1e-14;

/// The ratio of neighbouring values in the search for a ridge, and the most steps that it takes in one direction.
const RIDGE_RATIO: f64 = 4.0;
const MAX_RIDGE_STEPS: usize = 16;

/// The map from a sample to its features [1, x, v].
pub(super) struct Regressors {
    /// With the relevances applied.
    pub standardization: Standardization,
    relevances: Vec<f64>,
    family: KernelFamily,
    noise_ratio: f64,
    pub basis: NystromBasis<f64>,
}

/// The lower triangle of Σ ggᵀ, where g holds a sample's features and then its target coordinates.
pub(super) struct Gram {
    matrix: Matrix,
    sample_count: usize,
}

impl Gram {
    /// Adds up at least one matrix.
    pub fn sum_all<'a>(mut terms: impl Iterator<Item = &'a Self>) -> Self {
        let first = terms.next().expect("there is a first term");
        terms.fold(Self { matrix: first.matrix.clone(), ..*first }, |mut sum, term| {
            sum.matrix.add_scaled(&term.matrix, 1.0);
            Self { sample_count: sum.sample_count + term.sample_count, ..sum }
        })
    }
}

/// The noise variance over the prior variance of a weight: for the linear term, and for the kernel term.
pub(super) type Ridge = [f64; 2];

/// The factor C of the regularized normal equations, and C⁻¹ Σ φ d* for each target value.
pub(super) struct Solution {
    factor: Cholesky,
    whitened: Vec<Vector>,
    ridge: Ridge,
    sample_count: usize,
    /// The negative log marginal likelihood of all the samples.
    loss: f64,
}

impl Regressors {
    /// Creates the features of a linear model.
    pub fn new_linear(standardization: Standardization) -> Result<Self> {
        let (family, input) = (KernelFamily::Gaussian, &standardization.input);
        let basis = NystromBasis::new(Dictionary::new(family.create_kernel()?, input.offsets.len()));
        Ok(Self { relevances: vec![1.0; input.scales.len()], standardization, family, noise_ratio: 1.0, basis })
    }

    /// Creates the features of a model with at most `budget` centres, which are inputs of the `samples`.
    pub fn new(
        samples: &Samples,
        standardization: &Standardization,
        hyperparameters: &Hyperparameters,
        budget: usize,
    ) -> Result<Self> {
        let (family, relevances) = (hyperparameters.family, hyperparameters.compute_relevances());
        let standardization = standardization.with_relevances(&relevances);
        let mut basis = NystromBasis::new(Dictionary::new(family.create_kernel()?, samples.get_coordinate_count()));
        let candidates = samples.select_subset(CANDIDATES_PER_CENTRE * budget);
        let candidates = basis.dictionary.with_points(&standardization.collect_inputs(samples, &candidates.rows));
        basis.extend_centres(&select_centres(&candidates, budget));
        Ok(Self { standardization, relevances, family, noise_ratio: hyperparameters.compute_noise_ratio(), basis })
    }

    fn get_feature_count(&self) -> usize {
        1 + self.basis.dictionary.dimension() + self.basis.dictionary.len()
    }

    fn get_part_count(&self) -> usize {
        self.basis.dictionary.dimension() / self.relevances.len()
    }

    /// Writes the matrix with a row gᵀ for each of the `rows` to `block`.
    fn write_block(&self, samples: &Samples, rows: &[usize], [block, nystrom_features]: &mut [Matrix; 2]) {
        let (points, targets) =
            (self.standardization.collect_inputs(samples, rows), self.standardization.collect_targets(samples, rows));
        let (centres, feature_count) = (&self.basis.dictionary, self.get_feature_count());
        centres.with_points(&points).write_kernel_matrix(centres, nystrom_features);
        self.basis.factor.solve_rows(nystrom_features);
        let (dimension, target_length) = (centres.dimension(), targets.len() / rows.len());
        block.write_panels(1, (rows.len(), feature_count + target_length), 1, |panel, lines| {
            lines[1 + dimension..feature_count].copy_from_slice(&nystrom_features.get_panel(panel)[..centres.len()]);
            for (lane, index) in (panel * LANES..).take(LANES).enumerate() {
                if index >= rows.len() {
                    lines.iter_mut().for_each(|line| line.0[lane] = 0.0);
                    continue;
                }
                let affine = [1.0].iter().chain(&points[index * dimension..][..dimension]);
                lines.iter_mut().zip(affine).for_each(|(line, &value)| line.0[lane] = value);
                let targets = &targets[index * target_length..];
                lines[feature_count..].iter_mut().zip(targets).for_each(|(line, &value)| line.0[lane] = value);
            }
        });
    }

    /// Calls `consume_block` with the matrix of rows gᵀ of each block of samples, and with the number of its rows.
    fn for_each_block(&self, samples: &Samples, mut consume_block: impl FnMut(&Matrix, usize)) {
        let mut matrices = [Matrix::new(1), Matrix::new(1)];
        for rows in samples.rows.chunks(BLOCK_SIZE) {
            self.write_block(samples, rows, &mut matrices);
            consume_block(&matrices[0], rows.len());
        }
    }

    pub fn compute_gram(&self, samples: &Samples, report_progress: &dyn Fn(f64)) -> Gram {
        let order = self.get_feature_count() + self.standardization.target.offsets.len();
        let (mut negated, mut matrix) = (Matrix::zeros(1, order, order), Matrix::new(1));
        let mut sample_count = 0;
        self.for_each_block(samples, |block, row_count| {
            block.write_adjoint(&mut matrix);
            negated.subtract_lower_product(&matrix, &matrix, order);
            sample_count += row_count;
            report_progress(sample_count as f64 / samples.len() as f64);
        });
        matrix.set_zeros(1, order, order);
        matrix.add_scaled(&negated, -1.0);
        Gram { matrix, sample_count }
    }

    pub fn solve_gram(&self, gram: &Gram, ridge: Ridge) -> Solution {
        let (parts, feature_count) = (self.get_part_count(), self.get_feature_count());
        let ridge = ridge.map(|ridge| ridge.max(MIN_RIDGE * gram.sample_count as f64));
        // The prior of the linear term is on the standardized input, before the relevances.
        let squares = self.relevances.iter().flat_map(|relevance| std::iter::repeat_n(relevance * relevance, parts));
        let mut diagonal = Vec::from_iter([1.0].into_iter().chain(squares).map(|square| ridge[0] * square));
        diagonal.resize(feature_count, ridge[1]);
        let mut factor = Cholesky::new(1, parts);
        factor.factor_matrix(&gram.matrix, &diagonal);

        let terms = factor.reciprocals().iter().zip(&diagonal);
        let mut loss: f64 = terms.map(|(reciprocal, ridge)| -(reciprocal * ridge.sqrt()).ln()).sum();
        let target_count = self.standardization.target.scales.len();
        let whitened = Vec::from_fn(target_count, |index| {
            let first_row = feature_count + index * parts;
            let read_entry = |at: usize| gram.matrix.real(first_row + at % parts, at / parts);
            let conjugate = |at: usize| if at.is_multiple_of(parts) { read_entry(at) } else { -read_entry(at) };
            let mut z = Vector::from_flat(parts, &Vec::from_fn(feature_count * parts, conjugate));
            factor.solve_each_part(&mut z);
            let energy: f64 = (first_row..first_row + parts).map(|row| gram.matrix.real(row, row)).sum();
            let residual_energy = (energy - z.norm_sqr()).max(MIN_RIDGE * gram.sample_count as f64);
            loss += 0.5 * gram.sample_count as f64 * residual_energy.ln() / target_count as f64;
            z
        });
        Solution { factor, whitened, ridge, sample_count: gram.sample_count, loss }
    }

    /// Finds the ridge with the greatest marginal likelihood, by a coordinate search.
    pub fn select_ridge(&self, gram: &Gram) -> Ridge {
        let mut best = self.solve_gram(gram, [0.01, self.noise_ratio]);
        for (term, ratio) in [0, 1].into_iter().flat_map(|term| [(term, RIDGE_RATIO.recip()), (term, RIDGE_RATIO)]) {
            for _ in 0..MAX_RIDGE_STEPS {
                let mut ridge = best.ridge;
                ridge[term] *= ratio;
                match self.solve_gram(gram, ridge) {
                    candidate if candidate.loss < best.loss - 0.01 => best = candidate,
                    _ => break,
                }
            }
        }
        best.ridge
    }

    pub fn solve_samples(&self, samples: &Samples, report_progress: &dyn Fn(f64)) -> Solution {
        let gram = self.compute_gram(samples, report_progress);
        self.solve_gram(&gram, self.select_ridge(&gram))
    }

    /// Computes the conjugates of the standardized residuals of each target value, as the parts of one sample after another.
    pub fn compute_residuals(&self, samples: &Samples, solution: &Solution) -> Vec<Vec<f64>> {
        let (parts, feature_count, target_count) = (samples.parts, self.get_feature_count(), solution.whitened.len());
        // The conjugate of the residual is gᵀ[−w, e], where e picks the conjugate of one target value.
        let combinations = Vec::from_fn(target_count, |index| {
            let mut weights = solution.whitened[index].clone();
            solution.factor.solve_adjoint(&mut weights, None);
            weights.scale(-1.0);
            weights.resize(feature_count + target_count * parts);
            for part in 0..parts {
                let unit = (0..parts).map(|other| f64::from(other == part) * if part == 0 { 1.0 } else { -1.0 });
                weights.set_entry(feature_count + index * parts + part, unit);
            }
            weights
        });
        let mut residuals = vec![Vec::new(); target_count];
        self.for_each_block(samples, |block, row_count| {
            for (residuals, combination) in residuals.iter_mut().zip(&combinations) {
                residuals.extend(block.times(combination, row_count).to_flat());
            }
        });
        residuals
    }

    /// Computes the variance of the model at each sample's input, relative to that of the noise.
    pub fn compute_leverages(&self, samples: &Samples, solution: &Solution) -> Vec<f64> {
        let (mut leverages, mut features, feature_count) = (Vec::new(), Matrix::new(1), self.get_feature_count());
        self.for_each_block(samples, |block, row_count| {
            features.write_panels(1, (row_count, feature_count), 1, |panel, lines| {
                lines.copy_from_slice(&block.get_panel(panel)[..feature_count]);
            });
            solution.factor.solve_rows(&mut features);
            leverages.extend_from_slice(&features.row_norms().reals()[..row_count]);
        });
        leverages
    }

    /// Creates a stream of filters in the state of `solution`. The `settings` are those that the fit does not choose.
    pub fn create_stream<T: Scalar>(
        &self,
        framing: &Framing,
        solution: Solution,
        settings: &[(&str, f64)],
    ) -> Result<Stream<T>> {
        let Solution { mut factor, whitened, ridge, sample_count, .. } = solution;
        let centres = &self.basis.dictionary;
        let mut spec = FilterSpec::new(SparseGp::ENTRY.name)?
            .with("kernel", self.family.get_name())?
            .with("width", 1.0)?
            .with("regularization", ridge[1])?
            .with("budget", centres.len().max(1))?;
        settings.iter().try_for_each(|&(name, value)| spec.set(name, value))?;
        let filters = whitened.into_iter().enumerate().map(|(index, z)| {
            let scaling = self.standardization.create_scaling(index);
            scaling.list_settings().try_for_each(|(parameter, value)| spec.set(parameter.name, value))?;
            factor.z = z;
            let state = SparseGpState { centres: centres.save_centres(), system: SystemState::new(&factor) };
            AdaptiveFilter::from_state(spec.clone(), framing.get_dimension(), sample_count, serialize_json(state)?)
        });
        Stream::new(framing.clone(), filters.collect::<Result<_>>()?)
    }
}
