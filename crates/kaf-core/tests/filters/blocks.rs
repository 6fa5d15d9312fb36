//! Each fast path gives what the plain one gives.

use kaf_core::{Filter, Scalar};

use crate::oracle::{column, dense};
use crate::support::{
    Data, Settings, assert_close, by_block, by_sample, every_filter, in_every_domain, mean_square_error,
};

in_every_domain!(
    blocks_equal_samples,
    blocks_equal_samples_with_many_centres,
    a_learning_curve_equals_predicting_after_every_sample,
    predict_gives_the_prediction_of_the_next_update,
    centres_and_coefficients_are_the_model,
);

fn blocks_equal_samples<T: Scalar>() {
    let data = Data::<T>::noisy(11, 280);
    for settings in every_filter() {
        let expected = by_sample(&mut settings.build(), &data);
        let mut filter = settings.build();
        let edges = [0, 0, 3, 4, 4, 29, 130, 131, 280];
        let blocks = edges.windows(2).flat_map(|edge| by_block(&mut filter, &data.slice(edge[0]..edge[1])));
        assert_close(&blocks.collect::<Vec<_>>(), &expected, 1e-9, &settings);
        assert_eq!(filter.samples(), 280, "{settings}");
    }
}

/// The bounded filters use matrix products only above a minimum size.
fn blocks_equal_samples_with_many_centres<T: Scalar>() {
    let data = Data::<T>::noisy(17, 520).with_outliers(5.0);
    for filter in ["sw-krls window=131", "fb-krls budget=261"] {
        for options in ["kernel=gaussian criterion=squared", "kernel=gaussian-linear criterion=correntropy bandwidth=3"]
        {
            let settings = Settings::new(&format!("{filter} {options} width=0.8 regularization=0.1"));
            let expected = by_sample(&mut settings.build(), &data);
            let mut filter = settings.build();
            let edges = [0, 3, 200, 245, 247, 515, 520];
            let blocks = edges.windows(2).flat_map(|edge| by_block(&mut filter, &data.slice(edge[0]..edge[1])));
            assert_close(&blocks.collect::<Vec<_>>(), &expected, 1e-9, &settings);
        }
    }
}

fn a_learning_curve_equals_predicting_after_every_sample<T: Scalar>() {
    let (data, test) = (Data::<T>::noisy(12, 120), Data::<T>::noisy(13, 27));
    for settings in every_filter() {
        let mut slow = settings.build();
        let step = |(u, d)| {
            slow.update(u, d).unwrap();
            let predictions: Vec<_> = test.inputs.iter().map(|u| slow.predict(u).unwrap()).collect();
            mean_square_error(&predictions, &test.targets)
        };
        let expected: Vec<_> = data.iter().map(step).collect();

        let mut fast = settings.build();
        for range in [0..13, 13..120] {
            let part = data.slice(range.clone());
            let curve = fast.learning_curve(&part.inputs, &part.targets, &test.inputs, &test.targets).unwrap();
            assert_close(&curve, &expected[range], 1e-9, &settings);
        }
        assert_close(&by_sample(&mut fast, &test), &by_sample(&mut slow, &test), 1e-9, &settings);
    }
}

fn predict_gives_the_prediction_of_the_next_update<T: Scalar>() {
    let data = Data::<T>::noisy(14, 70);
    for settings in every_filter() {
        let mut filter = settings.build();
        assert_eq!(filter.predict(data.inputs.row(0)).unwrap(), T::ZERO, "{settings}");
        let step = |(u, d)| {
            let prediction = filter.predict(u).unwrap();
            if let Ok(forecast) = filter.forecast(u) {
                assert_close(&[forecast.mean], &[prediction], 1e-9, &settings);
            }
            let step = filter.update(u, d).unwrap();
            assert_close(&[prediction], &[step.prediction], 1e-9, &settings);
            assert_eq!(step.error, d - step.prediction, "{settings}");
            step.prediction
        };
        let predictions: Vec<_> = data.iter().map(step).collect();
        assert_eq!(predictions, by_sample(&mut settings.build(), &data), "{settings}: predicting changed the filter");
    }
}

fn centres_and_coefficients_are_the_model<T: Scalar>() {
    let (data, probes) = (Data::<T>::noisy(15, 50), Data::<T>::noisy(16, 100));
    // The models of `tracker` and `sparse-gp` also have a linear term.
    let is_expansion = |s: &Settings| s.takes_kernel() && !matches!(s.name(), "tracker" | "sparse-gp");
    for settings in every_filter().filter(|s| !s.widely_linear() && (s.is_linear() || is_expansion(s))) {
        let mut filter = settings.build();
        by_block(&mut filter, &data);
        let centres: Vec<_> = filter.centres().iter().map(<[T]>::to_vec).collect();
        assert_eq!(filter.weights().is_some(), settings.is_linear());
        let model = |u| match filter.weights() {
            Some(weights) => dense::inner(&weights, u),
            None => {
                let k: Vec<_> = settings.list_kernels().iter().flat_map(|kernel| column(kernel, &centres, u)).collect();
                dense::dot(&filter.coefficients(), &k)
            }
        };
        let expected: Vec<_> = probes.inputs.iter().map(model).collect();
        assert_close(&filter.predict_block(&probes.inputs).unwrap(), &expected, 1e-9, &settings);
        assert_eq!(filter.dictionary_size(), centres.len(), "{settings}");
        assert!(centres.len() <= settings.budget().unwrap_or(50), "{settings}");
    }
}
