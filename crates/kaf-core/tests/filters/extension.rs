//! A user's own kernel and criterion, and kernels that are not inner products.

use kaf_core::{
    AdaptiveFilter, AldKrls, Criterion, Error, ExKrls, FbKlms, FbKrls, FbQklms, Filter, Hypass, Kap, Kapa, Kapsm,
    KapsmLoss, Kernel, Klms, Knlms, Krls, KrlsT, L1Klms, Norma, QuantizedKlms, Scalar, Squared, SwKrls,
};
use kaf_quat::Quaternion;

use crate::oracle;
use crate::support::{Data, Settings, assert_close, by_block, by_sample, in_every_domain, refused};

in_every_domain!(
    own_kernels_and_criteria_equal_the_built_in_ones,
    weights_of_zero_and_infinity_are_handled,
    a_weight_of_nan_is_an_error_that_undoes_its_block,
    an_indefinite_kernel_is_found_out,
    a_kernel_value_of_nan_is_an_error,
);

/// A function as a kernel or a criterion.
#[derive(Clone)]
struct Own<F>(F);

impl<T: Scalar, F: Fn(&[T], &[T]) -> T + Send + Sync + 'static> Kernel<T> for Own<F> {
    fn evaluate(&self, a: &[T], b: &[T]) -> T {
        self.0(a, b)
    }
}

impl<F: Fn(f64) -> f64 + Send + Sync + 'static> Criterion for Own<F> {
    fn weight(&self, squared_error: f64) -> f64 {
        self.0(squared_error)
    }
}

#[derive(Clone)]
struct OwnGaussian;

impl<T: Scalar> Kernel<T> for OwnGaussian {
    fn evaluate(&self, a: &[T], b: &[T]) -> T {
        (-oracle::dense::squared_distance(a, b) / 2.0).exp().into()
    }

    fn is_real(&self) -> bool {
        true
    }
}

/// The index of the first least-squares filter in [`rules`].
const LEAST_SQUARES_INDEX: usize = 11;

/// Every update rule, through its typed builder.
fn rules<T: Scalar>(kernel: impl Kernel<T> + Clone, criterion: impl Criterion + Clone) -> [AdaptiveFilter<T>; 17] {
    let (k, c) = (|| kernel.clone(), || criterion.clone());
    let filters = [
        Klms::builder(k()).criterion(c()).build(),
        QuantizedKlms::builder(k()).criterion(c()).budget(20).build(),
        Norma::builder(k()).criterion(c()).window(20).build(),
        Knlms::builder(k()).criterion(c()).budget(20).build(),
        Kap::builder(k()).criterion(c()).budget(20).build(),
        Kapa::builder(k()).criterion(c()).normalized(true).window(Some(20)).build(),
        Kapsm::builder(k()).criterion(c()).loss(KapsmLoss::Huber).max_norm(Some(2.0)).window(Some(20)).build(),
        FbKlms::builder(k()).criterion(c()).budget(20).build(),
        FbQklms::builder(k()).criterion(c()).budget(20).build(),
        L1Klms::builder(k()).criterion(c()).budget(20).build(),
        Hypass::builder(k()).criterion(c()).budget(20).build(),
        ExKrls::builder(k()).criterion(c()).window(None).build(),
        Krls::builder(k()).criterion(c()).build(),
        AldKrls::builder(k()).criterion(c()).budget(20).build(),
        SwKrls::builder(k()).criterion(c()).window(20).build(),
        FbKrls::builder(k()).criterion(c()).budget(20).build(),
        KrlsT::builder(k()).criterion(c()).budget(20).build(),
    ];
    filters.map(Result::unwrap)
}

fn own_kernels_and_criteria_equal_the_built_in_ones<T: Scalar>() {
    let data = Data::<T>::noisy(40, 130);
    let settings = Settings::new("krls kernel=gaussian-linear width=1");
    let kernel = Own(move |a: &[T], b: &[T]| oracle::kernel(&settings, a, b));
    let (criterion, versoria) = (Own(|e2: f64| (1.0 + 0.5 * e2).powi(-2)), kaf_core::Versoria::new(0.5).unwrap());
    let own = rules(kernel, criterion.clone()).into_iter().chain(rules(OwnGaussian, criterion));
    let built_in = rules(kaf_core::GaussianLinear::new(1.0).unwrap(), versoria);
    let built_in = built_in.into_iter().chain(rules(kaf_core::Gaussian::new(1.0).unwrap(), versoria));

    for (mut own, mut built_in) in own.zip(built_in) {
        let (expected, mut restored) = (by_sample(&mut built_in, &data), own.clone());
        assert_close(&by_sample(&mut own.clone(), &data), &expected, 1e-8, built_in.spec());
        assert_close(&by_block(&mut own, &data), &expected, 1e-8, built_in.spec());

        // A file cannot hold code, so it loads only into a filter that has it.
        let json = own.to_json().unwrap();
        assert!(matches!(AdaptiveFilter::<T>::from_json(&json), Err(Error::Model(_))));
        restored.restore(&json).unwrap();
        assert_eq!(by_sample(&mut restored, &data), by_sample(&mut own, &data));
    }
}

fn weights_of_zero_and_infinity_are_handled<T: Scalar>() {
    let (data, probes) = (Data::<T>::noisy(41, 15), Data::<T>::noisy(42, 5));
    for mut filter in rules(OwnGaussian, Own(|e2| if e2 > 1e4 { 0.0 } else { 1.0 })) {
        by_block(&mut filter, &data.slice(0..10));
        // Two filters that ignore a sample cannot differ by its target.
        let [a, b] = [1e3, -1e30].map(|outlier| {
            let mut filter = filter.clone();
            filter.update(data.inputs.row(10), outlier.into()).unwrap();
            by_sample(&mut filter, &data.slice(11..15));
            filter.predict_block(&probes.inputs).unwrap()
        });
        assert_close(&a, &b, 1e-9, filter.spec());
    }
    for mut filter in rules(OwnGaussian, Own(|_| f64::INFINITY)).into_iter().skip(LEAST_SQUARES_INDEX) {
        // An infinite weight means no noise: the sample is fitted exactly, however often it comes.
        let (u, d) = (data.inputs.row(1), data.targets[1]);
        by_sample(&mut filter, &data.slice(0..2));
        for _ in 0..30 {
            assert_close(&[filter.update(u, d).unwrap().prediction], &[d], 1e-3, filter.spec());
        }
    }
}

fn a_weight_of_nan_is_an_error_that_undoes_its_block<T: Scalar>() {
    let data = Data::<T>::noisy(43, 150).map_targets(|t, d| if t == 140 { 1e3.into() } else { d });
    let (head, rest) = (data.slice(0..7), data.slice(7..150));
    for weight in [f64::NAN, -1.0] {
        for mut filter in rules(OwnGaussian, Own(move |e2| if e2 > 1e4 { weight } else { 1.0 })) {
            by_sample(&mut filter, &head);
            let mut untouched = filter.clone();
            let errors = [
                refused(&mut filter, |f| f.update_block(&rest.inputs, &rest.targets)),
                refused(&mut filter, |f| f.learning_curve(&rest.inputs, &rest.targets, &head.inputs, &head.targets)),
            ];
            assert!(errors.iter().all(|error| matches!(error, Error::Sample { index: 133, .. })), "{errors:?}");
            let error = refused(&mut filter, |f| f.update(data.inputs.row(140), data.targets[140]));
            assert!(matches!(error, Error::Weight { .. }), "{error}");
            let good = data.slice(7..40);
            assert_eq!(by_sample(&mut filter, &good), by_sample(&mut untouched, &good), "{}", filter.spec());
        }
    }
}

fn an_indefinite_kernel_is_found_out<T: Scalar>() {
    let kernel = Own(|a: &[T], b: &[T]| T::from(1.0 + oracle::dense::squared_distance(a, b)));
    let data = Data::new([0.0, 1.0].map(|x| (vec![T::from(x)], T::from(1.0))));
    for mut filter in rules(kernel, Squared).into_iter().skip(LEAST_SQUARES_INDEX) {
        let error = refused(&mut filter, |f| f.update_block(&data.inputs, &data.targets));
        assert!(matches!(error, Error::Sample { index: 1, .. }), "{error}");
        by_sample(&mut filter, &data.slice(0..1));
        let error = refused(&mut filter, |f| f.update(data.inputs.row(1), data.targets[1]));
        assert!(matches!(error, Error::IndefiniteKernel { .. }), "{error}");
    }
}

fn a_kernel_value_of_nan_is_an_error<T: Scalar>() {
    let is_far = |u: &[T]| u[0].part(0) > 100.0;
    let kernel =
        Own(move |a: &[T], b: &[T]| if is_far(a) || is_far(b) { f64::NAN.into() } else { OwnGaussian.evaluate(a, b) });
    let far = [T::from(200.0); 2];
    for mut filter in rules(kernel, Squared) {
        by_sample(&mut filter, &Data::noisy(44, 30));
        refused(&mut filter, |f| f.update(&far, T::ZERO));
        assert!(filter.predict(&far).is_err(), "{}", filter.spec());
    }
}

#[test]
fn least_squares_refuses_the_kernels_that_are_indefinite_on_quaternions() {
    for settings in Settings::all().filter(|s| s.takes_kernel() && s.needs_definite_kernel()) {
        for kernel in ["kernel=analytic-gaussian width=2", "kernel=polynomial degree=2"] {
            let error = settings.with(kernel).try_build::<Quaternion>().unwrap_err();
            assert!(error.to_string().contains("quaternion"), "{settings}: {error}");
        }
    }
}
