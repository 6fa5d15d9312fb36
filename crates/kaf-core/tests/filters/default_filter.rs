//! The default filter, with no tuning call, on each kind of input that could mislead it.

use kaf_core::compose::{Grid, SearchSpace, SelfTuning, TuningOptions};
use kaf_core::stream::{Framing, Stream};
use kaf_core::{AdaptiveFilter, Error, Filter, FilterSpec, Inputs, Step};

use crate::support::{Data, Random, by_block, by_sample, error_db};

const SAMPLE_COUNT: usize = 2400;
const CHANGE_INDEX: usize = 700;

fn draw_noise(seed: u64, deviation: f64) -> Vec<f64> {
    let mut random = Random::new(seed);
    Vec::from_fn(SAMPLE_COUNT, |_| random.normal(deviation))
}

fn add_noise(signal: &[f64], deviation: f64) -> Vec<f64> {
    signal.iter().zip(draw_noise(99, deviation)).map(|(value, noise)| value + noise).collect()
}

fn generate_tones() -> Vec<f64> {
    Vec::from_fn(SAMPLE_COUNT, |t| (0.23 * t as f64).sin() + 0.4 * (0.71 * t as f64).cos())
}

/// Returns the a-priori predictions of the filter `name`.
fn run_stream(name: &str, framing: Framing, inputs: &[f64], targets: &[f64]) -> Vec<f64> {
    let mut stream = Stream::from_spec(framing, &name.parse().unwrap()).unwrap();
    stream.learn_rows(inputs, targets).unwrap().predictions.clone()
}

fn identify_system(inputs: &[f64], targets: &[f64]) -> Vec<f64> {
    run_stream("tracker", Framing::new(inputs.len() / targets.len(), 1, 1, 0), inputs, targets)
}

fn forecast_series(series: &[f64]) -> Vec<f64> {
    run_stream("tracker", Framing::for_series(1, 6, 1), series, series)
}

#[track_caller]
fn assert_nmse_below(predictions: &[f64], truth: &[f64], max_db: f64) {
    let db = error_db(&predictions[predictions.len() - SAMPLE_COUNT / 2..], &truth[SAMPLE_COUNT / 2..]);
    assert!(db < max_db, "{db:.1} dB");
}

#[test]
fn an_uninformative_input_gives_no_gain() {
    let targets = Vec::from_fn(SAMPLE_COUNT, |t| (t as f64 / 35.0).sin());
    let predictions = identify_system(&draw_noise(1, 1.0), &targets);
    let db = error_db(&predictions[SAMPLE_COUNT / 2..], &targets[SAMPLE_COUNT / 2..]);
    assert!(db > -1.0, "{db:.1} dB");
}

#[test]
fn cancelling_a_hum_keeps_the_signal() {
    let signal = Vec::from_fn(SAMPLE_COUNT, |t| 0.3 * (t as f64 / 17.0).sin().powi(5));
    let reference = Vec::from_fn(SAMPLE_COUNT, |t| (0.8 * t as f64).sin());
    let targets = Vec::from_fn(SAMPLE_COUNT, |t| signal[t] + (0.8 * t as f64 + 1.0).sin());
    let predictions = run_stream("tracker", Framing::new(1, 1, 2, 0), &reference, &targets);
    assert_nmse_below(&Vec::from_fn(SAMPLE_COUNT, |t| targets[t] - predictions[t]), &signal, -18.0);
}

#[test]
fn a_binary_target_is_predicted_by_its_probability() {
    let (inputs, latent_noise) = (draw_noise(2, 1.0), draw_noise(3, 1.0));
    // The normal distribution function, by the midpoint rule.
    let compute_cdf = |z: f64| {
        (0..4000).map(|i| z - 0.0025 * (f64::from(i) + 0.5)).map(|x| (-0.5 * x * x).exp()).sum::<f64>() * 0.0025
            / std::f64::consts::TAU.sqrt()
    };
    let targets = Vec::from_fn(SAMPLE_COUNT, |t| f64::from(latent_noise[t] < inputs[t] - 1.5));
    assert_nmse_below(
        &identify_system(&inputs, &targets),
        &Vec::from_fn(SAMPLE_COUNT, |t| compute_cdf(inputs[t] - 1.5)),
        -10.0,
    );
}

#[test]
fn skewed_noise_does_not_bias_the_prediction() {
    let (inputs, noise) = (draw_noise(4, 1.0), draw_noise(5, 0.8));
    let targets = Vec::from_fn(SAMPLE_COUNT, |t| inputs[t].tanh() + noise[t].exp());
    let errors =
        identify_system(&inputs, &targets).into_iter().zip(&inputs).map(|(y, x)| y - x.tanh() - 0.32_f64.exp());
    // The median of the noise is 0.38 below its mean.
    let bias = errors.skip(SAMPLE_COUNT / 2).sum::<f64>() / (SAMPLE_COUNT / 2) as f64;
    assert!(bias.abs() < 0.1, "{bias}");
}

#[test]
fn rare_events_are_learned_beside_outliers() {
    let inputs = Vec::from_fn(SAMPLE_COUNT, |t| (0.7 * (t * t) as f64).sin());
    let truth: Vec<f64> = inputs.iter().map(|x| 5.0 * (1.0 - 100.0 * x * x).max(0.0)).collect();
    let mut targets = add_noise(&truth, 0.01);
    targets.iter_mut().step_by(97).skip(1).for_each(|target| *target += 300.0);
    assert_nmse_below(&identify_system(&inputs, &targets), &truth, -15.0);
}

#[test]
fn error_codes_and_gaps_do_not_become_inputs() {
    let truth = generate_tones();
    for code in [-9999.0, f64::NAN] {
        let mut series = add_noise(&truth, 0.03);
        [20, 1300, 1700, 1701, 1702, 1703, 1704, 2000].into_iter().for_each(|index| series[index] = code);
        assert_nmse_below(&forecast_series(&series), &truth, -22.0);
    }
}

#[test]
fn a_quiet_start_does_not_decide_the_rest() {
    let mut truth = vec![0.4; SAMPLE_COUNT];
    (CHANGE_INDEX..SAMPLE_COUNT).for_each(|t| truth[t] = 3.8 * truth[t - 1] * (1.0 - truth[t - 1]));
    for deviation in [0.0, 1e-4] {
        assert_nmse_below(&forecast_series(&add_noise(&truth, deviation)), &truth, -30.0);
    }
}

#[test]
fn a_change_of_gain_is_followed_at_any_horizon() {
    let inputs = draw_noise(6, 1.0);
    for (gain, horizon) in [(0.01, 0), (-1.0, 3)] {
        let respond =
            |t: usize| (2.0 * inputs[t.saturating_sub(horizon)]).tanh() * if t < CHANGE_INDEX { 1.0 } else { gain };
        let truth = Vec::from_fn(SAMPLE_COUNT, respond);
        let targets = add_noise(&truth, 0.03 * f64::abs(gain));
        assert_nmse_below(
            &run_stream("tracker", Framing::new(1, 1, 1, horizon as i64), &inputs, &targets),
            &truth,
            -20.0,
        );
    }
}

#[test]
fn irrelevant_columns_are_ignored() {
    let inputs: Vec<f64> = (10..22).flat_map(|seed| draw_noise(seed, 1.0)).collect();
    let truth: Vec<f64> = inputs.chunks(12).map(|row| (2.0 * row[3]).sin() * row[8]).collect();
    assert_nmse_below(&identify_system(&inputs, &add_noise(&truth, 0.05)), &truth, -15.0);
}

#[test]
fn a_scaled_linear_filter_has_an_intercept_and_skips_the_padding() {
    let inputs: Vec<f64> = draw_noise(7, 1.0).iter().map(|x| 50.0 + x * x).collect();
    let truth = Vec::from_fn(SAMPLE_COUNT, |t| 7.0 + inputs[t] - 0.5 * inputs[t.saturating_sub(2)]);
    assert_nmse_below(&run_stream("rls", Framing::new(1, 1, 3, 0), &inputs, &truth), &truth, -80.0);

    let ramp = Vec::from_fn(200, |t| 30.0 - 0.25 * t as f64);
    let mut stream = Stream::from_spec(Framing::for_series(1, 8, 1), &FilterSpec::recommended()).unwrap();
    stream.learn_rows(&ramp, &ramp).unwrap();
    let forecast = stream.forecast_rows(100).unwrap().predictions[99];
    assert!((forecast - (30.0 - 0.25 * 299.0)).abs() < 0.1, "{forecast}");
}

#[test]
fn predictions_depend_only_on_earlier_samples_however_they_are_split() {
    let data = Data::<f64>::noisy(8, 700).with_outliers(30.0).map_targets(|t, d| if t < 300 { d } else { 40.0 - d });
    let create_filter = || FilterSpec::recommended().build::<f64>().unwrap();
    let expected = by_block(&mut create_filter(), &data);
    assert_eq!(by_sample(&mut create_filter(), &data.slice(0..100)), expected[..100]);
    let (mut filter, mut predictions) = (create_filter(), Vec::new());
    for edges in [0, 1, 7, 64, 65, 310, 400, 700].windows(2) {
        predictions.extend(by_sample(&mut filter, &data.slice(edges[0]..edges[1])));
        filter = AdaptiveFilter::from_json(&filter.to_json().unwrap()).unwrap();
    }
    assert_eq!(predictions, expected);
}

#[test]
fn a_rollback_undoes_reviews() {
    let data = Data::<f64>::noisy(9, 300);
    for name in ["tracker", "krls"] {
        let mut filter = FilterSpec::new(name).unwrap().build().unwrap();
        by_block(&mut filter, &data.slice(0..20));
        let (saved, checkpoint) = (filter.to_json().unwrap(), filter.checkpoint().unwrap());
        by_block(&mut filter, &data.slice(20..300));
        filter.rollback(checkpoint);
        assert!(filter.to_json().unwrap() == saved, "{name}");
    }
}

#[test]
fn a_failed_row_of_several_targets_changes_no_filter() {
    let filters =
        ["klms width=1", "klms width=1 capacity=10"].map(|text| text.parse::<FilterSpec>().unwrap().build().unwrap());
    let mut stream = Stream::new(Framing::new(1, 2, 2, 0), filters.into()).unwrap();
    stream.learn_rows(&[0.5; 10], &[1.0; 20]).unwrap();
    let error = stream.learn_rows(&[0.1], &[2.0, 3.0]).unwrap_err();
    assert_eq!(error, Error::Row { row: 11, cause: Box::new(Error::Capacity { capacity: 10 }) });
    assert_eq!(Vec::from_iter(stream.get_filters().iter().map(AdaptiveFilter::samples)), [10, 10]);
    assert_eq!(stream.get_row_count(), 10);
}

/// A user's filter: a Nadaraya–Watson estimate from all past samples.
#[derive(Clone)]
struct KernelSmoother {
    bandwidth: f64,
    samples: Vec<(f64, f64)>,
}

impl Filter for KernelSmoother {
    fn update(&mut self, input: &[f64], target: f64) -> kaf_core::Result<Step> {
        let step = Step::new(self.predict(input)?, target);
        self.samples.push((input[0], target));
        Ok(step)
    }

    fn predict(&self, input: &[f64]) -> kaf_core::Result<f64> {
        let terms = self.samples.iter().map(|&(x, d)| ((-((x - input[0]) / self.bandwidth).powi(2)).exp(), d));
        let (weight_sum, sum) =
            terms.fold((1e-9, 0.0), |(weight_sum, sum), (weight, d)| (weight_sum + weight, sum + weight * d));
        Ok(sum / weight_sum)
    }

    fn reset(&mut self) {
        self.samples.clear();
    }
}

#[test]
fn a_users_filter_is_scaled_and_tuned() {
    let create_filter = |values: &[f64]| Ok(KernelSmoother { bandwidth: values[0], samples: Vec::new() });
    let space = SearchSpace::new(vec![Grid::geometric(2.0, 2.0, 8, 0)], create_filter);
    let mut filter = SelfTuning::new(space, TuningOptions::default()).unwrap();
    let signal = Vec::from_fn(600, |t| 1e5 + 1e3 * (0.7 * (t * t) as f64).sin());
    let targets: Vec<f64> = signal.iter().map(|x| (x / 200.0).sin()).collect();
    let steps = filter.update_block(&Inputs::embed(&signal, 1).unwrap(), &targets).unwrap();
    let db = error_db(&Vec::from_iter(steps[300..].iter().map(|step| step.prediction)), &targets[300..]);
    assert!(db < -25.0 && filter.get_values()[0] < 0.2, "{db:.1} dB with {:?}", filter.get_values());
}

#[test]
fn extrapolation_is_off_at_a_horizon_unless_it_is_set() {
    for (text, horizon, expected) in
        [("tracker", 1, true), ("tracker", 2, false), ("tracker extrapolate=true", 2, true)]
    {
        let stream = Stream::<f64>::from_spec(Framing::for_series(1, 3, horizon), &text.parse().unwrap()).unwrap();
        assert_eq!(stream.get_filters()[0].spec().get("extrapolate"), Some(&expected.into()), "{text}, {horizon}");
    }
}

#[test]
fn an_input_beyond_all_earlier_ones_is_not_predicted_as_the_mean() {
    let inputs = Vec::from_fn(600, |t| 3.0 * (0.7 * (t * t) as f64).sin());
    let data = Data::new(inputs.iter().map(|&x| (vec![x], (x.abs() - 2.0).max(0.0)))).with_noise(0.01);
    let mut filter = FilterSpec::recommended().build::<f64>().unwrap();
    by_block(&mut filter, &data);
    // The target is even, so the linear filter cannot help. Its mean is 0.37, and it is 1 at both ends of the range.
    for x in [-50.0, 50.0] {
        let prediction = filter.predict(&[x]).unwrap();
        assert!((prediction - 1.0).abs() < 0.2, "{prediction} at {x}");
    }
}
