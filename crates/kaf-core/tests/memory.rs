//! Allocation and memory. The counting allocator is global, so these tests have a binary of their own.

use allocation_counter::measure;
use kaf_core::catalogue::FILTERS;
use kaf_core::nalgebra::{DMatrix, DVector};
use kaf_core::{
    AdaptiveFilter, Complex, Filter, FilterSpec, Gaussian, GaussianLinear, Inputs, Kernel, Krmvlc, Scalar, SwKrls,
};
use kaf_quat::Quaternion;

const BUDGET: usize = 50;

fn sample<T: Scalar>(t: usize) -> ([T; 2], T) {
    let wave = |rate: f64, phase: f64| T::from_fn(|part| (rate * t as f64 * (1.0 + 0.3 * part as f64) + phase).sin());
    let x = [wave(0.37, 0.0), wave(1.13, 1.0)];
    (x, x[1] * x[1] + T::from((2.0 * x[0].part(0)).sin() + 0.05 * (t as f64).powi(2).sin()))
}

fn learn<T: Scalar>(filter: &mut AdaptiveFilter<T>, times: std::ops::Range<usize>) {
    for (u, d) in times.map(sample) {
        filter.update(&u, d).unwrap();
    }
}

/// Every filter that does not grow, set so that a few hundred samples fill its budget.
fn bounded_filters<T: Scalar>(kernel: &str) -> impl Iterator<Item = AdaptiveFilter<T>> {
    let bounded = FILTERS.iter().filter(|entry| {
        let has_parameter = |name| entry.parameters.iter().any(|parameter| parameter.name == name);
        has_parameter("window") || !has_parameter("capacity")
    });
    bounded.map(move |entry| {
        let mut spec = FilterSpec::new(entry.name).unwrap().with("scaling", "none").unwrap();
        for parameter in entry.parameters {
            spec = match parameter.name {
                "budget" | "window" => spec.with(parameter.name, BUDGET),
                "kernel" => spec.with("kernel", kernel).unwrap().with("width", 0.3),
                "width" => spec.with("width", 0.3),
                "features" => spec.with("features", BUDGET),
                "step" => spec.with("step", 0.05),
                "agility" => spec.with("agility", 0.01),
                "cutoff" => spec.with("cutoff", 3),
                "monitor" => spec.with("monitor", false),
                name if parameter.default == "auto" => spec.with(name, if name == "forgetting" { 0.999 } else { 0.01 }),
                _ => Ok(spec),
            }
            .unwrap();
        }
        spec.build().unwrap()
    })
}

fn assert_no_allocation_at_the_budget<T: Scalar>() {
    for mut filter in ["gaussian", "gaussian-linear"].into_iter().flat_map(bounded_filters::<T>) {
        let mut run = |times: std::ops::Range<usize>| {
            for t in times {
                filter.predict(&sample(t).0).unwrap();
                learn(&mut filter, t..t + 1);
            }
        };
        run(0..500);
        let allocations = measure(|| run(500..1500)).count_total;
        assert!(filter.dictionary_size() == BUDGET || filter.weights().is_some(), "{} is not full", filter.spec());
        assert_eq!(allocations, 0, "{} on {} data", filter.spec(), T::DOMAIN);
    }
}

#[test]
fn a_full_filter_allocates_nothing() {
    assert_no_allocation_at_the_budget::<f64>();
    assert_no_allocation_at_the_budget::<Complex<f64>>();
    assert_no_allocation_at_the_budget::<Quaternion>();
}

/// The memory held after n samples, and the peak, in units of n²/2 kernel values of `parts` numbers.
fn triangles<T: Scalar>(kernel: impl Kernel<T>, parts: usize, by_block: bool) -> (f64, f64) {
    let n = 1500;
    let (rows, targets): (Vec<_>, Vec<T>) = (0..n).map(sample).unzip();
    let inputs = Inputs::from_rows(rows).unwrap();
    let mut filter = Krmvlc::builder(kernel).build().unwrap();
    let memory = measure(|| {
        if by_block { drop(filter.update_block(&inputs, &targets).unwrap()) } else { learn(&mut filter, 0..n) }
    });
    let triangle = (n * n / 2 * parts * size_of::<f64>()) as f64;
    // The test for free memory briefly reserves a margin of 8 MB, which it never touches.
    (memory.bytes_current as f64 / triangle, (memory.bytes_max as f64 - f64::from(8 << 20)) / triangle)
}

#[test]
fn growing_least_squares_holds_half_a_matrix() {
    let (real, coupled) = (Gaussian::new(1.0).unwrap(), GaussianLinear::new(1.0).unwrap());
    let cases = [
        ("real, by sample", triangles::<f64>(real, 1, false)),
        ("real, by block", triangles::<f64>(real, 1, true)),
        ("quaternion with a real kernel", triangles::<Quaternion>(real, 1, true)),
        ("complex with a complex kernel", triangles::<Complex<f64>>(coupled, 2, true)),
    ];
    println!("held and peak: {cases:.2?}");
    assert!(cases.iter().all(|(_, (held, peak))| *held < 1.4 && *peak < 1.4), "{cases:.2?}");
}

/// The test runs itself in a child process with 64 MB of address space.
#[test]
#[cfg(target_os = "linux")]
fn a_failed_allocation_is_an_error_that_changes_nothing() {
    use std::assert_matches;

    use kaf_core::Error;

    if std::env::var_os("KAF_TEST_MEMORY_LIMIT").is_none() {
        let output = std::process::Command::new("sh")
            .args(["-c", r#"ulimit -v 64000 && exec "$0" a_failed_allocation"#])
            .arg(std::env::current_exe().unwrap())
            // Each thread reserves address space for its stack and its arena.
            .envs([("KAF_TEST_MEMORY_LIMIT", "1"), ("MALLOC_ARENA_MAX", "1"), ("RAYON_NUM_THREADS", "1")])
            .output()
            .unwrap();
        return assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    }
    let (rows, targets): (Vec<_>, Vec<f64>) = (0..10_000).map(sample).unzip();
    let (inputs, probe) = (Inputs::from_rows(rows).unwrap(), [0.1, 0.2]);
    let mut filter = kaf_core::Krls::builder(Gaussian::new(1.0).unwrap()).build().unwrap();
    let get_state = |filter: &AdaptiveFilter| (filter.samples(), filter.dictionary_size(), filter.predict(&probe));

    learn(&mut filter, 0..100);
    let expected = get_state(&filter);
    let Err(Error::Sample { index, cause }) = filter.update_block(&inputs, &targets) else {
        panic!("no sample failed")
    };
    assert_matches!(*cause, Error::OutOfMemory { .. });
    assert_eq!(get_state(&filter), expected);

    // The rollback has released its memory, so half of those samples fit again.
    filter.update_block(&inputs.slice(..index / 2), &targets[..index / 2]).unwrap();
    let (expected, error) = (index..10_000)
        .find_map(|t| Some((get_state(&filter), filter.update(inputs.row(t), targets[t]).err()?)))
        .unwrap();
    assert_matches!(error, Error::OutOfMemory { .. });
    assert_eq!(get_state(&filter), expected);
}

#[test]
#[ignore = "ten million samples through each bounded filter take minutes"]
fn soak() {
    let (samples, lambda, kernel) = (10_000_000, 0.01, Gaussian::new(1.0).unwrap());
    let window = SwKrls::builder(kernel).regularization(lambda).window(BUDGET).build().unwrap();
    let others = bounded_filters::<f64>("gaussian").filter(|filter| filter.spec().name() != "sw-krls");
    let error = |filter: &AdaptiveFilter, t: usize| {
        (t..t + 500).map(sample).map(|(u, d)| (d - filter.predict(&u).unwrap()).powi(2)).sum::<f64>() / 500.0
    };
    for mut filter in [window].into_iter().chain(others) {
        learn(&mut filter, 0..10_000);
        let early = error(&filter, 10_000);
        assert_eq!(measure(|| learn(&mut filter, 10_000..samples)).count_total, 0, "{}", filter.spec());
        let late = error(&filter, samples);
        println!("{}: mean square error {early:.5} early, {late:.5} late", filter.spec().name());
        assert!(late < 2.0 * early, "{}", filter.spec());

        if filter.spec().name() == "sw-krls" {
            let (u, d): (Vec<[f64; 2]>, Vec<f64>) = (samples - BUDGET..samples).map(sample).unzip();
            let system =
                DMatrix::from_fn(BUDGET, BUDGET, |i, j| kernel.evaluate(&u[i], &u[j]) + lambda * f64::from(i == j));
            let a = system.cholesky().unwrap().solve(&DVector::from_vec(d));
            let gap = |x: [f64; 2]| {
                filter.predict(&x).unwrap() - a.dot(&DVector::from_fn(BUDGET, |j, _| kernel.evaluate(&u[j], &x)))
            };
            let gaps: Vec<_> = (0..500).map(|t| gap(sample(t).0).abs()).collect();
            println!("sw-krls: at most {:.1e} from the batch solution", gaps.iter().copied().fold(0.0, f64::max));
            assert!(gaps.iter().all(|&gap| gap < 1e-8));
        }
    }
}
