//! Target taps and the free run of a stream.

use kaf_core::stream::{Evaluation, Framing, Stream};
use kaf_core::{Filter, FilterSpec, Result, Step};

use crate::support::*;

const WEIGHTS: [f64; 4] = [1.0, 0.5, 0.7, -0.2];

/// A linear filter that does not learn.
#[derive(Clone)]
struct FixedFilter;

impl Filter for FixedFilter {
    fn update(&mut self, input: &[f64], target: f64) -> Result<Step> {
        Ok(Step::new(self.predict(input)?, target))
    }

    fn predict(&self, input: &[f64]) -> Result<f64> {
        Ok(input.iter().zip(WEIGHTS).map(|(value, weight)| value * weight).sum())
    }

    fn reset(&mut self) {}
}

/// Computes the predictions of [`FixedFilter`] with two taps and two target taps, which after `known_count` rows hold
/// its own predictions.
fn predict_directly(inputs: &[f64], targets: &[f64], horizon: i64, known_count: usize) -> Vec<f64> {
    let (mut fed_back, mut predictions) = (targets.to_vec(), Vec::new());
    let get_value = |values: &[f64], row: i64| if row < 0 { 0.0 } else { values[row as usize] };
    for row in horizon.max(0)..inputs.len() as i64 + horizon.min(0) {
        let taps = [0, 1].map(|lag| get_value(inputs, row - horizon - lag));
        let target_taps = [1, 2].map(|lag| get_value(&fed_back, row - lag));
        predictions.push(FixedFilter.predict(&[taps, target_taps].concat()).unwrap());
        if row as usize >= known_count || targets[row as usize].is_nan() {
            fed_back[row as usize] = predictions[predictions.len() - 1];
        }
    }
    predictions
}

#[test]
fn target_taps_hold_the_rows_before_the_target() {
    let (inputs, mut targets) = (draw_noise(1, 40), draw_noise(2, 40));
    targets[20] = f64::NAN;
    for horizon in [-3, 0, 1, 4] {
        for (known_count, is_learning) in [(40, true), (40, false), (9, false)] {
            let framing = Framing::new(1, 1, 2, horizon).with_target_taps(2);
            let (mut stream, mut predictions) = (Stream::new(framing, vec![FixedFilter]).unwrap(), Vec::new());
            stream.start_free_run(known_count as u64);
            for (inputs, targets) in inputs.chunks(7).zip(targets.chunks(7)) {
                let outputs = if is_learning {
                    stream.learn_rows(inputs, targets)
                } else {
                    stream.predict_rows(inputs, Some(targets))
                };
                predictions.extend_from_slice(&outputs.unwrap().predictions);
            }
            assert_close(&predictions, &predict_directly(&inputs, &targets, horizon, known_count), 1e-12);
        }
    }
}

#[test]
fn a_series_runs_free_as_it_forecasts() {
    let series = draw_noise(1, 30);
    let mut stream = Stream::new(Framing::for_series(1, 2, 1), vec![FixedFilter]).unwrap();
    stream.predict_rows(&series[..10], Some(&series[..10])).unwrap();
    let expected = stream.forecast_rows(20).unwrap().predictions;
    stream.start_free_run(0);
    let outputs = stream.predict_rows(&series[10..], Some(&series[10..])).unwrap();
    assert_eq!((&outputs.predictions, &outputs.targets[..]), (&expected, &series[10..]));
}

#[test]
fn a_free_run_is_scored_after_its_initial_rows() {
    let (inputs, targets) = (draw_noise::<f64>(1, 50), draw_noise(2, 50));
    for horizon in [-2, 0, 3] {
        let framing = Framing::new(1, 1, 2, horizon).with_target_taps(1);
        let mut stream = Stream::from_spec(framing, &"rls scaling=none".parse().unwrap()).unwrap();
        stream.start_free_run(10);
        let mut evaluation = Evaluation::new(stream, Some(50));
        evaluation.predict_rows(&inputs, Some(&targets)).unwrap();
        // An untrained filter predicts zero.
        let scored = &targets[10..(50 + horizon.min(0)) as usize];
        let expected = scored.iter().map(|target| target * target).sum::<f64>() / scored.len() as f64;
        assert_close(&[evaluation.get_score().compute_accuracy().mse], &[expected], 1e-12);
    }
}

#[test]
fn a_saved_narx_stream_continues_exactly() {
    let (inputs, targets) = (draw_noise::<f64>(1, 60), draw_noise(2, 120));
    let spec: FilterSpec = "sparse-gp width=2 budget=9".parse().unwrap();
    let mut stream = Stream::from_spec(Framing::new(1, 2, 2, 2).with_target_taps(3), &spec).unwrap();
    stream.learn_rows(&inputs[..30], &targets[..60]).unwrap();
    let mut json = Vec::new();
    stream.write_json(&mut json, serde_json::Value::Null).unwrap();
    let mut loaded = Stream::<f64>::from_json(str::from_utf8(&json).unwrap()).unwrap();
    assert_eq!(loaded.learn_rows(&inputs[30..], &targets[60..]), stream.learn_rows(&inputs[30..], &targets[60..]));
}
