//! Every constant of self-tuning. The manual's page on self-tuning lists them with their roles.

// The schedule.

/// The longest interval between reviews, in replay windows.
pub(super) const MAX_REVIEW_INTERVAL: usize = 8;
/// With fewer samples a review only rescales: it neither searches nor rejects outliers.
pub(super) const MIN_SEARCH_SAMPLES: usize = 32;
/// The error ratio below which a challenger replaces the current filter at a scheduled review.
pub(super) const REPLACEMENT_RATIO: f64 = 0.99;

// Outliers.

/// A value is an outlier if its deviation from the median exceeds `OUTLIER_FACTOR` times this quantile of the
/// nonzero deviations. For Gaussian data that is 5.8 standard deviations.
pub(super) const OUTLIER_QUANTILE: f64 = 0.9;
pub(super) const OUTLIER_FACTOR: f64 = 3.5;
/// Large targets are tested for predictability in bands of deviation with this ratio.
pub(super) const BAND_RATIO: f64 = 4.0;
/// The minimum distance in time between a sample and its nearest neighbour in that test.
pub(super) const MIN_NEIGHBOUR_LAG: usize = 16;

// The search.

/// The share of the samples, from the end, on which candidates are scored. A one-off selection must suit a filter that
/// has converged, so it leaves out more of the start.
pub(super) const SCORED_SHARE: f64 = 0.75;
pub(super) const FINAL_SCORED_SHARE: f64 = 0.5;
/// The robust loss sums this power of each chunk's squared error.
pub(super) const LOSS_POWER: f64 = 0.75;
/// The weight of a sample whose input lies outside the range of the learned inputs.
pub(super) const EXTRAPOLATION_WEIGHT: f64 = 0.02;
/// The share of the robust loss that a move, a larger model and new relevances must each save.
pub(super) const MOVE_MARGIN: f64 = 0.004;
pub(super) const MODEL_SIZE_MARGIN: f64 = 0.008;
pub(super) const RELEVANCE_MARGIN: f64 = 0.06;
/// Each further step in model size is tried only if the last saved this multiple of what the one before had to save.
pub(super) const MODEL_SIZE_GAIN_FACTOR: f64 = 2.5;
/// Larger models are not scored if the error ratio of a challenger would be too high even after this factor.
pub(super) const MIN_MODEL_SIZE_RATIO: f64 = 0.9;
/// In a one-off selection, a robust setting is taken if it adds at most this share to the squared loss, and this share of the target's variance.
pub(super) const MAX_ROBUSTNESS_COST: f64 = 0.25;
pub(super) const MAX_ROBUSTNESS_NMSE: f64 = 0.002;
/// A candidate is dropped when its partial loss exceeds the best one's by this factor times the share still unscored.
pub(super) const RACING_TOLERANCE: f64 = 0.5;

// Relevance determination.

/// The range of the number of samples in the marginal likelihood, and the number per input entry.
pub(super) const MIN_RELEVANCE_SAMPLES: usize = 96;
pub(super) const LIKELIHOOD_SAMPLE_RANGE: (usize, usize) = (256, 1024);
pub(super) const LIKELIHOOD_SAMPLES_PER_ENTRY: usize = 32;
/// Inputs with more real coordinates than this keep equal relevances.
pub(super) const MAX_RELEVANCE_COORDINATES: usize = 256;
pub(super) const RPROP_ITERATIONS: usize = 15;
/// A second proposal adds this multiple of the mean squared relevance to each squared relevance.
pub(super) const RELEVANCE_SHRINKAGE: f64 = 0.3;

// Change detection.

/// The CUSUM statistic adds min(e²/σ², `MAX_ERROR_RATIO`) − `CUSUM_DRIFT`, and is limited to twice `ALARM_THRESHOLD`.
pub(super) const MAX_ERROR_RATIO: f64 = 8.0;
pub(super) const CUSUM_DRIFT: f64 = 2.0;
pub(super) const ALARM_THRESHOLD: f64 = 32.0;
/// The time constant of σ², in samples.
pub(super) const REFERENCE_TIME_CONSTANT: f64 = 256.0;
/// The number of samples after the onset of a change at which it is first reviewed.
pub(super) const CHANGE_REVIEW_DELAY: usize = 128;
/// The number of samples after the estimated onset that are left out, as they may precede the change.
pub(super) const ONSET_MARGIN: usize = 8;
/// The error ratio below which a filter that has learned only the samples since the onset takes over, once they fill a
/// quarter of the window. With fewer samples the ratio is proportionally lower.
pub(super) const RESTART_RATIO: f64 = 0.5;
/// Until those samples fill half the window, a restart also needs an MSE above this share of the target's variance.
pub(super) const MIN_RESTART_NMSE: f64 = 0.05;
