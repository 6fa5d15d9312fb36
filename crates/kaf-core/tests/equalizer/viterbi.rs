use kaf_core::equalizer::{MAX_STATE_COUNT, Viterbi};
use rand::{RngExt, SeedableRng};

use crate::support::Random;

#[test]
fn viterbi_equals_exhaustive_search() {
    let mut random = Random::seed_from_u64(1);
    for (point_count, pattern_length, step_count) in [(2, 1, 6), (2, 2, 9), (2, 4, 8), (3, 3, 5), (4, 2, 5), (16, 2, 2)]
    {
        for _ in 0..10 {
            let pattern_count = usize::pow(point_count, pattern_length);
            let metrics: Vec<Vec<f64>> =
                (0..step_count).map(|_| (0..pattern_count).map(|_| random.random()).collect()).collect();
            let mut viterbi = Viterbi::new(point_count, pattern_length as usize, step_count as usize).unwrap();
            metrics.iter().for_each(|metrics| viterbi.step(metrics));

            // A sequence, with its initial state, is a number whose most significant digit is the newest label.
            let get_pattern = |sequence: usize, step: u32| sequence / point_count.pow(step) % pattern_count;
            let get_cost =
                |sequence| (0..step_count).map(|step| metrics[step as usize][get_pattern(sequence, step)]).sum::<f64>();
            let sequences = 0..point_count.pow(step_count + pattern_length - 1);
            let best = sequences.min_by(|&a, &b| get_cost(a).total_cmp(&get_cost(b))).unwrap();
            let expected = (0..step_count).map(|step| get_pattern(best, step) / (pattern_count / point_count));
            assert_eq!(viterbi.decode_labels(), expected.collect::<Vec<_>>());
        }
    }
}

#[test]
fn state_count_is_limited() {
    assert_eq!(MAX_STATE_COUNT, 4usize.pow(6));
    assert!(Viterbi::new(4, 7, 10).is_ok());
    assert!(Viterbi::new(4, 8, 10).is_err());
}
