//! A user's own filter: the default methods of `Filter`, and the wrappers around it.

use std::assert_matches;

use kaf_core::compose::{Mixture, Scaling, Standardized};
use kaf_core::{Checkpoint, Error, Filter, Result, Scalar, Step};

use crate::oracle::dense::inner;
use crate::support::{Data, Settings, assert_close, by_block, by_sample, in_every_domain, mean_square_error};

in_every_domain!(
    a_failed_block_rolls_back_to_the_checkpoint,
    a_failed_block_without_a_checkpoint_is_partial,
    standardized_equals_scaling_the_data,
    a_mixture_is_the_least_squares_convex_combination,
    a_mixture_learns_in_both_filters_or_in_neither,
);

/// LMS on two taps, which refuses a target above 100 in magnitude.
#[derive(Clone, Debug, PartialEq)]
struct UserLms<T> {
    weights: [T; 2],
    has_checkpoints: bool,
}

impl<T: Scalar> UserLms<T> {
    fn new(has_checkpoints: bool) -> Self {
        Self { weights: [T::ZERO; 2], has_checkpoints }
    }
}

impl<T: Scalar> Filter<T> for UserLms<T> {
    fn update(&mut self, input: &[T], target: T) -> Result<Step<T>> {
        if target.norm_sqr() > 1e4 {
            return Err(Error::Unsupported("the target exceeds 100".into()));
        }
        let step = Step::new(self.predict(input)?, target);
        self.weights.iter_mut().zip(input).for_each(|(weight, &u)| *weight += u * step.error.conj() * 0.1);
        Ok(step)
    }

    fn predict(&self, input: &[T]) -> Result<T> {
        Ok(inner(&self.weights, input))
    }

    fn reset(&mut self) {
        self.weights = [T::ZERO; 2];
    }

    fn checkpoint(&self) -> Option<Checkpoint> {
        self.has_checkpoints.then(|| Box::new(self.weights) as Checkpoint)
    }

    fn rollback(&mut self, checkpoint: Checkpoint) {
        self.weights = *checkpoint.downcast().unwrap();
    }
}

/// Creates 20 samples, of which `UserLms` refuses the one at `index`.
fn create_failing_block<T: Scalar>(index: usize) -> Data<T> {
    Data::noisy(70, 20).map_targets(|t, d| if t == index { 1e3.into() } else { d })
}

fn a_failed_block_rolls_back_to_the_checkpoint<T: Scalar>() {
    let (mut filter, block) = (UserLms::<T>::new(true), create_failing_block(12));
    by_block(&mut filter, &Data::noisy(71, 5));
    let expected = filter.clone();
    assert_matches!(filter.update_block(&block.inputs, &block.targets), Err(Error::Sample { index: 12, .. }));
    let curve = filter.learning_curve(&block.inputs, &block.targets, &block.inputs, &block.targets);
    assert_matches!(curve, Err(Error::Sample { index: 12, .. }));
    assert_eq!(filter, expected);
}

fn a_failed_block_without_a_checkpoint_is_partial<T: Scalar>() {
    let (mut filter, mut expected) = (UserLms::<T>::new(false), UserLms::new(false));
    // Invalid values are found before any update, and a failure at index 0 has nothing to undo.
    let invalid = Data::<T>::noisy(70, 20).map_targets(|t, d| if t == 12 { f64::NAN.into() } else { d });
    for (block, expected_index) in [(invalid, 12), (create_failing_block(0), 0)] {
        let result = filter.update_block(&block.inputs, &block.targets);
        assert_matches!(result, Err(Error::Sample { index, .. }) if index == expected_index);
        assert_eq!(filter, expected);
    }
    let block = create_failing_block(12);
    assert_matches!(filter.update_block(&block.inputs, &block.targets), Err(Error::PartialBlock { index: 12, .. }));
    by_sample(&mut expected, &block.slice(0..12));
    assert_eq!(filter, expected);
}

fn standardized_equals_scaling_the_data<T: Scalar>() {
    let (scaled, offset) = (Data::<T>::noisy(72, 40), T::from_fn(|part| 1e3 + part as f64));
    let unscale_input = |u: &[T]| vec![u[0] * 2.0 + T::from_fn(|_| 7.0), u[1] * 0.01 + T::from_fn(|_| 7.0)];
    let data = Data::new(scaled.iter().map(|(u, d)| (unscale_input(u), d * 50.0 + offset)));
    let scaling = Scaling {
        input_offset: vec![7.0],
        input_scale: vec![2.0, 0.01],
        target_offset: offset.parts().collect(),
        target_scale: vec![50.0],
    };
    let mut filter = Standardized::new(UserLms::new(true), scaling.clone()).unwrap();
    let mut reference = UserLms::new(true);
    let expected: Vec<_> = by_sample(&mut reference, &scaled).into_iter().map(|y| y * 50.0 + offset).collect();
    assert_close(&by_sample(&mut filter, &data), &expected, 1e-12, "by sample");
    filter.reset();
    assert_close(&by_block(&mut filter, &data), &expected, 1e-12, "by block");
    assert_close(&filter.get_filter().weights, &reference.weights, 1e-11, "weights");

    let curve = filter.learning_curve(&data.inputs, &data.targets, &data.inputs, &data.targets).unwrap();
    let final_error = mean_square_error(&filter.predict_block(&data.inputs).unwrap(), &data.targets);
    assert_close(&curve[39..], &[final_error], 1e-9, "test error");
    let invalid = Standardized::<_, T>::new(reference, Scaling { input_scale: vec![0.0], ..scaling });
    assert_matches!(invalid, Err(Error::Parameter { name: "input-scale", .. }));
}

fn create_kernel_filter<T: Scalar>() -> kaf_core::AdaptiveFilter<T> {
    Settings::new("krls width=1 regularization=0.1").build()
}

fn a_mixture_is_the_least_squares_convex_combination<T: Scalar>() {
    let data = Data::<T>::noisy(73, 200);
    let (first, second) = (by_sample(&mut UserLms::new(false), &data), by_sample(&mut create_kernel_filter(), &data));
    let (mut correlation, mut energy, mut expected) = (0.0, 0.0, Vec::new());
    for ((&first, &second), &target) in first.iter().zip(&second).zip(&data.targets) {
        let difference = second - first;
        expected.push(first + difference * if energy > 0.0 { f64::clamp(correlation / energy, 0.0, 1.0) } else { 0.5 });
        let weight = if energy > 0.0 { f64::min(1.0, energy / difference.norm_sqr()) } else { 1.0 };
        correlation = 0.95 * correlation + weight * (difference.conj() * (target - first)).part(0);
        energy = 0.95 * energy + weight * difference.norm_sqr();
    }
    let mut mixture = Mixture::new(UserLms::new(false), create_kernel_filter(), 0.95).unwrap();
    assert_close(&by_sample(&mut mixture, &data), &expected, 1e-10, "by sample");
    mixture.reset();
    assert_close(&by_block(&mut mixture, &data), &expected, 1e-10, "by block");
    let next_prediction = mixture.predict(data.inputs.row(0)).unwrap();
    assert_close(&by_sample(&mut mixture, &data.slice(0..1)), &[next_prediction], 1e-10, "predict");
    assert_matches!(Mixture::new((), (), 1.5), Err(Error::Parameter { name: "forgetting", .. }));
}

fn a_mixture_learns_in_both_filters_or_in_neither<T: Scalar>() {
    let (data, block) = (Data::<T>::noisy(74, 30), create_failing_block::<T>(12));
    let mut mixture = Mixture::new(create_kernel_filter(), UserLms::new(false), 0.95).unwrap();
    by_sample(&mut mixture, &data);
    let mut expected = mixture.clone();
    assert_matches!(mixture.update(block.inputs.row(12), block.targets[12]), Err(Error::Unsupported(_)));
    assert_matches!(mixture.update_block(&block.inputs, &block.targets), Err(Error::Sample { index: 12, .. }));
    assert_eq!(mixture.get_filters().0.samples(), 30);
    assert_eq!(by_sample(&mut mixture, &data), by_sample(&mut expected, &data));
}
