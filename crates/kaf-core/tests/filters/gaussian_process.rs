//! `krls-t` as Gaussian-process regression.

use kaf_core::{Filter, Scalar};

use crate::oracle::dense::{inner, plus_diagonal, solve};
use crate::oracle::{column, gram, kernel, ridge_predictor};
use crate::support::{Data, JITTER, Random, Settings, assert_close, by_block, in_every_domain};

in_every_domain!(without_forgetting_or_pruning_it_is_exact_regression, its_variance_is_the_power_of_its_errors);

const NOISE: f64 = 0.02;

fn tracker(text: &str) -> Settings {
    Settings::new(text).with(&format!("regularization={NOISE} forgetting=1 budget=60 width=1"))
}

fn without_forgetting_or_pruning_it_is_exact_regression<T: Scalar>() {
    let (data, probes) = (Data::<T>::noisy(20, 60), Data::<T>::noisy(21, 20));
    for settings in ["krls-t", "krls-t kernel=gaussian-linear"].map(tracker) {
        let mut filter = settings.build();
        by_block(&mut filter, &data);
        let mean = ridge_predictor(&settings, &data, |_| NOISE + JITTER);
        let system = plus_diagonal(gram(&settings, &data.rows()), |_| NOISE + JITTER);
        for u in probes.inputs.iter() {
            let k = column(&settings, &data.rows(), u);
            let variance = (kernel(&settings, u, u) - inner(&k, &solve(&system, &k))).part(0) + NOISE + JITTER;
            let forecast = filter.forecast(u).unwrap();
            assert_close(&[forecast.mean, filter.predict(u).unwrap()], &[mean(u); 2], 1e-8, &settings);
            assert_close(&[forecast.variance / forecast.signal_power], &[variance], 1e-8, &settings);
        }
    }
}

/// Each squared error over its predicted variance, on draws from the prior times `amplitude`, start-up left out.
fn normalised_errors<T: Scalar>(settings: &Settings, amplitude: f64) -> Vec<f64> {
    let (draws, features) = (8, 200);
    let mut random = Random::new(22);
    let mut ratios = vec![];
    for _ in 0..draws {
        // Random cosines with Gaussian frequencies have the Gaussian kernel as their covariance.
        let waves: Vec<([f64; 2], [T; 2])> = (0..features)
            .map(|_| {
                (
                    [(); 2].map(|()| random.normal(1.0)),
                    [(); 2].map(|()| random.normal(f64::from(features).sqrt().recip())),
                )
            })
            .collect();
        let mut filter = settings.build();
        for t in 0..500 {
            let x: [f64; 2] = [(); 2].map(|()| random.normal(0.8));
            let mut d: T = random.normal(NOISE.sqrt());
            for &(frequency, [a, b]) in &waves {
                let (sin, cos) = inner(&frequency, &x).sin_cos();
                d += a * sin + b * cos;
            }
            let (u, d) = (x.map(T::from), d * amplitude);
            if t >= 100 {
                let forecast = filter.forecast(&u).unwrap();
                ratios.push((d - forecast.mean).norm_sqr() / forecast.variance);
            }
            filter.update(&u, d).unwrap();
        }
    }
    ratios
}

fn its_variance_is_the_power_of_its_errors<T: Scalar>() {
    let ratios = normalised_errors::<T>(&tracker("krls-t"), 30.0);
    let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
    assert!((0.85..1.15).contains(&mean), "errors have {mean} of the predicted power");
}

#[test]
fn intervals_of_95_percent_cover_that_much_at_any_scale() {
    let filters = ["krls-t", "robust-krls-t", "tracker agility=0.01 cutoff=3"];
    for (name, amplitude) in filters.into_iter().flat_map(|name| [1e-6, 1.0, 1e6].map(|amplitude| (name, amplitude))) {
        let ratios = normalised_errors::<f64>(&tracker(name), amplitude);
        let coverage = ratios.iter().filter(|&&ratio| ratio < 1.96 * 1.96).count() as f64 / ratios.len() as f64;
        println!("{name}, amplitude {amplitude:e}: coverage {coverage:.4}");
        assert!((0.92..=0.98).contains(&coverage), "{name}, amplitude {amplitude}: coverage {coverage}");
    }
}
