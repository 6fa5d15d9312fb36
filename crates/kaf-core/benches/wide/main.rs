//! Every filter, domain, kernel and size, and the places where speed could fall off a cliff.
//!
//! `cargo bench -p kaf-core --bench wide -- NAME` runs those whose path contains `NAME`.

mod case;

use divan::{AllocProfiler, Bencher};
use kaf_core::{AdaptiveFilter, Complex, Filter, FilterSpec, Scalar, catalogue};
use kaf_quat::Quaternion;

use case::{Call, Case, STREAM, Samples};

#[global_allocator]
static ALLOCATOR: AllocProfiler = AllocProfiler::system();

/// One filter for each update rule that keeps a dictionary.
const RULES: &[&str] = &["klms", "krmvlc", "knlms", "kap", "ald-krls", "sw-krls", "fb-krls", "krls-t"];
const EVERY_CALL: &[Call] = &[Call::Update, Call::UpdateBlock, Call::Predict, Call::PredictBlock];
const UPDATES: &[Call] = &[Call::Update, Call::UpdateBlock];
const OTHER_CALLS: &[Call] = &[Call::PredictThenUpdate, Call::UpdateThroughTraitObject, Call::BlocksOfFour];

fn main() {
    divan::Divan::default().sample_count(5).sample_size(1).config_with_args().main();
}

fn every_filter() -> Vec<&'static str> {
    catalogue::FILTERS.iter().map(|entry| entry.name).collect()
}

/// The standard case of each filter under each call, with one property set to each of `values`.
fn grid<V: Copy>(filters: &[&'static str], calls: &[Call], values: &[V], set: fn(&mut Case, V)) -> Vec<Case> {
    let mut cases = Vec::new();
    for &filter in filters {
        for &call in calls {
            for &value in values {
                let mut case = Case::new(filter, call);
                set(&mut case, value);
                cases.push(case);
            }
        }
    }
    cases
}

fn standard(filters: &[&'static str], calls: &[Call]) -> Vec<Case> {
    grid(filters, calls, &[()], |_, ()| {})
}

#[divan::bench(types = [f64, Complex<f64>, Quaternion], args = standard(&every_filter(), EVERY_CALL))]
fn filters<T: Scalar>(bencher: Bencher, case: &Case) {
    case.bench::<T>(bencher);
}

fn kernel_cases() -> Vec<Case> {
    let kernels: Vec<_> = catalogue::KERNELS.iter().map(|entry| entry.name).collect();
    grid(&["klms", "krmvlc", "sw-krls", "krls-t"], UPDATES, &kernels, |case, kernel| case.kernel = kernel)
}

#[divan::bench(types = [f64, Complex<f64>, Quaternion], args = kernel_cases())]
fn kernels<T: Scalar>(bencher: Bencher, case: &Case) {
    case.bench::<T>(bencher);
}

#[divan::bench(args = grid(&["nlms", "rls", "klms", "rff-klms", "krmvlc", "krls-t"], EVERY_CALL, &[1, 4, 16, 64], |case, n| case.inputs = n))]
fn inputs(bencher: Bencher, case: &Case) {
    case.bench::<f64>(bencher);
}

/// From tiny dictionaries, where overheads show, to ten times the usual size.
fn size_cases() -> Vec<Case> {
    let sizes = |filters, calls| grid(filters, calls, &[2, 10, 50, 500, 5000], |case, n| case.centres = n);
    // Filling 5000 centres is slow, so leave out what is the same for every rule.
    let blocks = sizes(&["krmvlc", "ald-krls"], &[Call::UpdateBlock]);
    let predictions = sizes(&["klms"], &[Call::Predict, Call::PredictBlock]);
    [sizes(RULES, &[Call::Update]), blocks, predictions].into_iter().flatten().collect()
}

#[divan::bench(args = size_cases(), max_time = 2)]
fn centres(bencher: Bencher, case: &Case) {
    case.bench::<f64>(bencher);
}

/// Narrow kernels take values, and their products, down to the slow subnormal numbers.
#[divan::bench(args = grid(RULES, EVERY_CALL, &[0.3, 0.1, 0.04, 0.02, 0.001], |case, width| case.width = width))]
fn narrow_width(bencher: Bencher, case: &Case) {
    case.bench::<f64>(bencher);
}

/// To be read beside `Update` in `filters`.
#[divan::bench(args = standard(&every_filter(), OTHER_CALLS))]
fn other_calls(bencher: Bencher, case: &Case) {
    case.bench::<f64>(bencher);
}

/// Learning from nothing, whose peak of memory includes any reallocation.
#[divan::bench(args = grid(&["klms", "krmvlc"], UPDATES, &[500, 5000], |case, n| case.centres = n), max_time = 2)]
fn growth(bencher: Bencher, case: &Case) {
    let samples = Samples::<f64>::random(case.centres, case.inputs, 0);
    let empty = case.spec().build().unwrap();
    bencher.counter(case.centres).bench_local(|| case.call.make(&mut empty.clone(), &samples));
}

fn saved_cases() -> Vec<Case> {
    grid(RULES, &[Call::Update], &[50, 500], |case, n| case.centres = n)
}

#[divan::bench(args = saved_cases())]
fn save(bencher: Bencher, case: &Case) {
    let filter = case.trained::<f64>().unwrap();
    bencher.bench_local(|| filter.to_json().unwrap());
}

#[divan::bench(args = saved_cases())]
fn load(bencher: Bencher, case: &Case) {
    let json = case.trained::<f64>().unwrap().to_json().unwrap();
    bencher.bench_local(|| AdaptiveFilter::<f64>::from_json(&json).unwrap());
}

#[divan::bench(args = ["klms", "krmvlc"])]
fn learning_curve(bencher: Bencher, filter: &'static str) {
    let empty = Case::new(filter, Call::UpdateBlock).spec().build::<f64>().unwrap();
    let (train, test) = (Samples::random(1000, 4, 0), Samples::random(STREAM, 4, 1));
    bencher.bench_local(|| {
        empty.clone().learning_curve(&train.inputs, &train.targets, &test.inputs, &test.targets).unwrap()
    });
}

#[divan::bench(types = [f64, Complex<f64>, Quaternion], args = [1, 10, 64], max_time = 2)]
fn self_tuning<T: Scalar>(bencher: Bencher, inputs: usize) {
    let Samples { inputs, targets } = Samples::<T>::random(kaf_core::DEFAULT_WARM_UP, inputs, 0);
    bencher.bench_local(|| FilterSpec::recommended().tuned(&inputs, &targets).unwrap());
}
