//! Random Fourier features as an estimate of the Gaussian kernel.

use kaf_core::{AdaptiveFilter, Filter, RffKlms, Scalar};

use crate::oracle::kernel;
use crate::support::{Data, Settings, by_sample, in_every_domain};

in_every_domain!(inner_products_converge_to_the_kernel_as_the_inverse_square_root);

/// With zᵀz′ the mean of D terms, its variance is (1 + κ⁴/2 − κ²)/D.
fn inner_products_converge_to_the_kernel_as_the_inverse_square_root<T: Scalar>() {
    let (data, gaussian, seed_count) = (Data::<T>::clean(80, 9, 3), Settings::new("klms width=0.9"), 200);
    for feature_count in [16, 64, 256, 1024, 4096] {
        let mut mean_ratio = 0.0;
        for seed in 0..seed_count {
            // One step of size 1 on the target 1 gives w = z, so the prediction at u′ is zᵀz′.
            let mut filter =
                RffKlms::builder().width(0.9).step(1.0).features(feature_count).seed(seed).build().unwrap();
            filter.update(data.inputs.row(0), T::from(1.0)).unwrap();
            for u in data.inputs.iter() {
                let k = kernel(&gaussian, data.inputs.row(0), u).part(0);
                let variance = (1.0 + 0.5 * k.powi(4) - k * k) / feature_count as f64;
                mean_ratio +=
                    (filter.predict(u).unwrap() - k.into()).norm_sqr() / variance / (seed_count * data.len()) as f64;
            }
        }
        println!("{} features on {} data: {mean_ratio:.3} of the expected variance", feature_count, T::DOMAIN);
        assert!((0.8..1.25).contains(&mean_ratio), "{feature_count} features: {mean_ratio}");
    }
}

#[test]
fn features_follow_from_the_seed_and_load_from_the_model() {
    let data = Data::<f64>::noisy(81, 20);
    let mut filters = [0, 0, 1].map(|seed| RffKlms::builder().width(1.0).seed(seed).build().unwrap());
    let [first, repeated, other] = filters.each_mut().map(|filter| by_sample(filter, &data));
    assert!(first == repeated && first != other);
    let json = filters[0].to_json().unwrap();
    assert!(json.contains(r#""seed":0"#));
    let mut loaded = AdaptiveFilter::from_json(&json.replace(r#""seed":0"#, r#""seed":1"#)).unwrap();
    assert_eq!(by_sample(&mut loaded, &data), by_sample(&mut filters[0], &data));
}
