//! The vectorised code at every instruction set that this machine has.

use std::env;
use std::process::Command;

use kaf_core::{Filter, Gaussian, Inputs, Klms, simd_level};

/// From the best down.
const LEVELS: [&str; 3] = ["avx512", "avx2", "baseline"];

/// The tests that compare numbers with independent truth.
const NUMERICAL: [&str; 6] =
    ["blocks::", "definitions::", "growing::", "reference::", "tiny_regulariser", "simd::vector"];

/// A process chooses its level once, so this runs the test binary again. The parent process covers the best level,
/// and the baseline always runs, so that the test has a case on any processor.
#[test]
fn the_numerical_tests_pass_at_each_level() {
    let best_index = LEVELS.iter().position(|&level| level == simd_level()).expect("the level must be listed");
    for level in &LEVELS[(best_index + 1).min(LEVELS.len() - 1)..] {
        let mut command = Command::new(env::current_exe().unwrap());
        let output = command.env("KAF_SIMD", level).args(NUMERICAL).arg("--show-output").output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && report.contains(&format!("exp at {level}:")), "{level}: {report}");
    }
}

#[test]
fn vector_exp_is_within_two_ulp() {
    // One centre at 0 with coefficient 1 predicts exp(−x²/2), whose argument is exact for an x of 24 bits.
    let mut filter = Klms::builder(Gaussian::new(1.0).unwrap()).step(1.0).build().unwrap();
    filter.update(&[0.0], 1.0).unwrap();
    let points: Vec<_> = (0..1_000_000).map(|step| f64::from(21.0 * (step as f32 / 1e6).powi(2))).collect();
    let values = filter.predict_block(&Inputs::embed(&points, 1).unwrap()).unwrap();
    let gaps = points.iter().zip(values).map(|(x, ours)| ours.to_bits().abs_diff((-0.5 * x * x).exp().to_bits()));
    let worst = gaps.max().unwrap();
    println!("exp at {}: at most {worst} ulp from the standard library's", simd_level());
    assert!(worst <= 2);
}
