//! The jobs on the manual's first page. Each simulates a recording, and makes the library calls that the page's `kaf`
//! command makes on it.

use std::f64::consts::TAU;
use std::ops::Range;

use anyhow::{Context, Result};
use kaf_core::equalizer::{self, Equalizer, EqualizerConfig, Method};
use kaf_core::fit::{FitOptions, Rows, fit_model};
use kaf_core::stream::{Framing, Outputs, Score, Stream};
use kaf_core::{Complex, FilterSpec};
use kaf_sim::chart::{Chart, Panel, Series};
use kaf_sim::{Channel, Colour, Experiment, Noise, Random, ReceiverExperiment, Source, Stage};
use rand::SeedableRng;
use serde_json::json;

use super::figure::with_minus_signs;
use super::receivers::QAM16;
use super::{Figure, Lab};

const STUDY: &str = include_str!("../../../docs/data/study.json");
const SEED: u64 = 1;

const INPUT_COLOUR: Colour = Colour(0x88, 0x88, 0x88);
const LINEAR_COLOUR: Colour = Colour(0xe6, 0x9f, 0x00);
const KERNEL_COLOUR: Colour = Colour(0x00, 0x72, 0xb2);

pub fn equalize_link(_: &Lab) -> Result<Figure> {
    const PLOTTED_SYMBOL_COUNT: usize = 700;
    let mut link = ReceiverExperiment::from_json(QAM16)?.link;
    (link.snr_db, link.symbols) = (Some(21.0), 4000);
    let transmission = link.draw::<Complex<f64>>(&mut Random::seed_from_u64(SEED))?;
    let symbol_count = link.training_length + link.symbols;
    let labels = transmission.constellation.find_labels(&transmission.symbols[..symbol_count])?;
    let constellation = equalizer::Constellation::<Complex<f64>>::from_name(&link.constellation)?;
    let symbols = Vec::from_iter(labels.iter().map(|&label| constellation.points()[label]));
    let received = Vec::from_iter(transmission.received.iter().map(|z| Complex::new(quantize(z.re), quantize(z.im))));

    let samples_per_symbol = link.get_samples_per_symbol();
    let build_panel = |title: String, label: &str, colour, values: Vec<Complex<f64>>| {
        let points = values[symbol_count - PLOTTED_SYMBOL_COUNT..symbol_count].iter().map(|z| (z.re, z.im));
        Panel::new("In-phase", "Quadrature")
            .title(title)
            .series(Series::new(label, points).scatter().with_colour(colour))
    };
    let mut chart = Chart::new("16-QAM through a saturating amplifier and two echoes").with_size(1600, 900);
    let mut error_rates = Vec::new();
    for (method, label, colour) in
        [(Method::Linear, "Linear equalizer", LINEAR_COLOUR), (Method::Auto, "kaf equalize", KERNEL_COLOUR)]
    {
        let config = EqualizerConfig { method, samples_per_symbol, ..EqualizerConfig::default() };
        let mut equalizer = Equalizer::new(config, &constellation, &symbols[..link.training_length])?;
        let decisions = [equalizer.process(&received)?, equalizer.finish()?].concat();
        let mut score = equalizer::Score::new(&constellation);
        decisions
            .iter()
            .zip(&labels)
            .skip(link.training_length)
            .for_each(|(decision, &label)| score.add(decision, label));
        let title = format!("Symbol errors: {} of {}", score.symbol_error_count(), score.symbol_count());
        let estimates = decisions.iter().map(|decision| decision.estimate).collect();
        chart = chart.panel(build_panel(title, label, colour, estimates).x_range(-4.5, 4.5).y_range(-4.5, 4.5));
        error_rates.push((label, score.compute_ser()));
    }
    let format_signal = |signal: &[Complex<f64>]| format_csv("i,q", signal.iter().map(|z| [z.re, z.im]));
    Ok(Figure::from_chart(chart)
        .and_data("symbol_error_rate", json!(error_rates))
        .and_recording("received.csv", format_signal(&received))
        .and_recording("symbols.csv", format_signal(&symbols)))
}

pub fn identify_plant(_: &Lab) -> Result<Figure> {
    let random = &mut Random::seed_from_u64(SEED);
    let (training, test) = (simulate_plant(random)?, simulate_plant(random)?);
    let framing = Framing::new(1, 1, 3, 0).with_target_taps(3);
    let [training_rows, test_rows] = [&training, &test].map(|(inputs, targets)| Rows { inputs, targets });
    let fit = fit_model(&framing, training_rows, Some(test_rows), &FitOptions::default(), &|_, _| {})?;
    let [linear, kernel] = [fit.linear_validation, fit.validation].map(|validation| validation.free_run);
    let (linear, kernel) = linear.zip(kernel).context("a free run diverged")?;
    let predictors = [
        Predictor::new("Linear", LINEAR_COLOUR, linear.outputs, &linear.score)?,
        Predictor::new("kaf fit", KERNEL_COLOUR, kernel.outputs, &kernel.score)?,
    ];
    let format_recording = |(u, y): &(Vec<f64>, Vec<f64>)| format_csv("u,y", u.iter().zip(y).map(|(&u, &y)| [u, y]));
    Ok(draw_predictions("Free run of a nonlinear oscillator, on a test recording", &predictors, 150)
        .and_recording("plant.csv", format_recording(&training))
        .and_recording("plant-test.csv", format_recording(&test)))
}

pub fn forecast_series(_: &Lab) -> Result<Figure> {
    const ROW_COUNT: usize = 3000;
    let random = &mut Random::seed_from_u64(SEED);
    let clean = Source::MackeyGlass { delay: 30, interval: 6 }.generate(ROW_COUNT, random)?;
    let series = add_signals(&clean, &Noise::Gaussian { power: 1e-4 }.generate(ROW_COUNT, random)?);
    let predictors = run_filters(&Framing::for_series(1, 10, 1), &series, &series)?;
    Ok(draw_predictions("One-step forecasts of the Mackey-Glass series", &predictors, 80)
        .and_recording("series.csv", format_csv("x", series.iter().map(|&x| [x]))))
}

pub fn cancel_noise(_: &Lab) -> Result<Figure> {
    const ROW_COUNT: usize = 8000;
    const DELAY: usize = 25;
    let reference = Noise::Gaussian { power: 1.0 }.generate::<f64>(ROW_COUNT, &mut Random::seed_from_u64(SEED))?;
    let reference = Vec::from_iter(reference.into_iter().map(quantize));
    let path = Channel::new([Stage::Tanh { level: 1.0 }, Stage::fir([0.0; DELAY].into_iter().chain([1.0, 0.5, -0.2]))]);
    let tone = Vec::from_fn(ROW_COUNT, |index| 0.1 * (TAU * index as f64 / 50.0).sin());
    let microphone = add_signals(&tone, &path.apply(&reference)?);
    let predictors = run_filters(&Framing::new(1, 1, 3, DELAY as i64), &reference, &microphone)?;

    let residuals = predictors.iter().map(|predictor| (predictor.label, predictor.colour, predictor.compute_errors()));
    let mut chart = Chart::new("A tone in nonlinearly distorted noise").stacked().with_size(1600, 1100);
    let mut ratios = Vec::new();
    for (label, colour, signal) in [("Microphone", INPUT_COLOUR, microphone.clone())].into_iter().chain(residuals) {
        let [scored_signal, scored_tone] = [&signal, &tone].map(|values| &values[values.len() - ROW_COUNT / 2..]);
        let noise_power = kaf_sim::mean_squared_error(scored_signal, scored_tone);
        let snr_db = kaf_sim::decibels(kaf_sim::mean_power(scored_tone) / noise_power);
        let series = create_series(label, &signal, ROW_COUNT - 300..ROW_COUNT).with_colour(colour);
        let panel = Panel::new("Sample", "Amplitude").title(with_minus_signs(&format!("{label}: SNR {snr_db:.1} dB")));
        chart = chart.panel(panel.series(series));
        ratios.push((label, snr_db));
    }
    let rows = reference.iter().zip(&microphone).map(|(&reference, &microphone)| [reference, microphone]);
    Ok(Figure::from_chart(chart)
        .and_data("snr_db", json!(ratios))
        .and_recording("room.csv", format_csv("reference,microphone", rows)))
}

pub fn compare_filters(lab: &Lab) -> Result<Figure> {
    let outcome = lab.run(Experiment::from_json(STUDY)?)?;
    // The manual takes the table of results from the command.
    Ok(Figure::from_chart(outcome.chart().with_size(1600, 800)).and_data("outcome", serde_json::to_value(&outcome)?))
}

/// The predictions of one filter, with their NMSE.
struct Predictor {
    label: &'static str,
    colour: Colour,
    outputs: Outputs,
    nmse_db: f64,
}

impl Predictor {
    fn new(label: &'static str, colour: Colour, outputs: Outputs, score: &Score) -> Result<Self> {
        let nmse_db = score.compute_accuracy().compute_nmse_db().with_context(|| format!("{label} has no NMSE"))?;
        Ok(Self { label, colour, outputs, nmse_db })
    }

    fn compute_errors(&self) -> Vec<f64> {
        self.outputs.targets.iter().zip(&self.outputs.predictions).map(|(d, y)| d - y).collect()
    }
}

/// Runs the linear baseline and the default filter, as `kaf run` does.
fn run_filters(framing: &Framing, inputs: &[f64], targets: &[f64]) -> Result<[Predictor; 2]> {
    let run_filter = |label, colour, spec: FilterSpec| {
        let outputs = Stream::from_spec(framing.clone(), &spec)?.learn_rows(inputs, targets)?.clone();
        let mut score = Score::new(1, Some(outputs.targets.len() as u64));
        score.add_rows(&outputs.targets, &outputs.predictions);
        Predictor::new(label, colour, outputs, &score)
    };
    Ok([
        run_filter("Linear RLS", LINEAR_COLOUR, FilterSpec::new("rls")?)?,
        run_filter("kaf run", KERNEL_COLOUR, FilterSpec::recommended())?,
    ])
}

/// Draws the last `row_count` targets with their predictions, and the errors below them.
fn draw_predictions(title: &str, predictors: &[Predictor; 2], row_count: usize) -> Figure {
    let Outputs { first_row, targets, .. } = &predictors[0].outputs;
    let end = *first_row as usize - 1 + targets.len();
    let rows = end - row_count..end;
    let [mut signal_panel, mut error_panel] =
        ["Signal", "Error"].map(|label| Panel::new("Sample", label).x_range(rows.start as f64, rows.end as f64));
    for predictor in predictors {
        let label = with_minus_signs(&format!("{}: NMSE {:.1} dB", predictor.label, predictor.nmse_db));
        let create_coloured =
            |values: &[f64]| create_series(&label, values, rows.clone()).with_colour(predictor.colour);
        signal_panel = signal_panel.series(create_coloured(&predictor.outputs.predictions));
        error_panel = error_panel.series(create_coloured(&predictor.compute_errors()));
    }
    let measured = create_series("Measured", targets, rows).reference().scatter();
    let chart =
        Chart::new(title).stacked().with_size(1600, 900).panel(signal_panel.series(measured)).panel(error_panel);
    let scores = predictors.each_ref().map(|predictor| (predictor.label, predictor.nmse_db));
    Figure::from_chart(chart).and_data("nmse_db", json!(scores))
}

/// Plots the last `rows.len()` of `values` against the numbers, from 1, of `rows`.
fn create_series(label: &str, values: &[f64], rows: Range<usize>) -> Series {
    let last_values = &values[values.len() - rows.len()..];
    Series::new(label, rows.zip(last_values).map(|(row, &value)| ((row + 1) as f64, value)))
}

/// Simulates the force on a mass with a hardening spring, and its measured position.
fn simulate_plant(random: &mut Random) -> Result<(Vec<f64>, Vec<f64>)> {
    const ROW_COUNT: usize = 2000;
    const HOLD_LENGTH: usize = 4;
    let levels = Noise::Uniform { power: 1.0 / 3.0 }.generate::<f64>(ROW_COUNT / HOLD_LENGTH, random)?;
    let u = Vec::from_fn(ROW_COUNT, |t| quantize(levels[t / HOLD_LENGTH]));
    let mut y = vec![0.0_f64; ROW_COUNT];
    for t in 2..ROW_COUNT {
        y[t] = 1.5 * y[t - 1] - 0.7 * y[t - 2] - 0.1 * y[t - 1].powi(3) + 0.3 * u[t - 1];
    }
    let noise = Noise::Gaussian { power: 0.005 * 0.005 }.generate(ROW_COUNT, random)?;
    Ok((u, add_signals(&y, &noise)))
}

/// Adds two signals, and quantizes the sum.
fn add_signals(first: &[f64], second: &[f64]) -> Vec<f64> {
    first.iter().zip(second).map(|(a, b)| quantize(a + b)).collect()
}

/// Rounds to four decimals, so that a short CSV field holds the value exactly.
fn quantize(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

fn format_csv<const N: usize>(header: &str, rows: impl Iterator<Item = [f64; N]>) -> String {
    rows.fold(format!("{header}\n"), |csv, row| csv + &row.map(|value| value.to_string()).join(",") + "\n")
}
