//! The constellation before and after equalization, and the error over time. Memory does not grow with the signal.

use std::collections::VecDeque;

use kaf_core::Scalar;
use kaf_core::equalizer::{Decision, Equalizer};
use kaf_sim::chart::{Chart, Panel, Series};

use super::job::ScoredEqualizer;

/// The number of latest symbols in a scatter plot.
const SCATTER_LENGTH: usize = 1500;
/// The most points in an error curve.
const MAX_BLOCK_COUNT: usize = 128;

/// The latest received samples.
pub struct SampleTrace<T> {
    samples: VecDeque<T>,
    capacity: usize,
}

impl<T: Scalar> SampleTrace<T> {
    pub fn new(equalizer: &Equalizer<T>) -> Self {
        Self { samples: VecDeque::new(), capacity: SCATTER_LENGTH * equalizer.config().samples_per_symbol }
    }

    pub fn add(&mut self, samples: &[T]) {
        self.samples.extend(samples);
        self.samples.drain(..self.samples.len().saturating_sub(self.capacity));
    }

    /// The sample of each symbol's strongest path, with the symbol's index.
    fn select_symbol_samples(&self, equalizer: &Equalizer<T>) -> impl Iterator<Item = (u64, T)> {
        let delay = equalizer.get_link().map_or(0, |link| link.delay) as u64;
        let (first, period) =
            (equalizer.sample_count() - self.samples.len() as u64, equalizer.config().samples_per_symbol as u64);
        (first..).zip(&self.samples).filter_map(move |(index, &sample)| {
            index.checked_sub(delay).filter(|time| time.is_multiple_of(period)).map(|time| (time / period, sample))
        })
    }
}

/// The latest estimates, and the error energy in blocks whose length doubles as the signal grows.
pub struct DecisionTrace<T> {
    estimates: VecDeque<(u64, T)>,
    /// The number of symbols, the sum of their indices, and the sum of their squared errors.
    blocks: Vec<[f64; 3]>,
    block_length: f64,
}

impl<T: Scalar> DecisionTrace<T> {
    pub fn new() -> Self {
        Self { estimates: VecDeque::new(), blocks: Vec::new(), block_length: 16.0 }
    }

    /// Adds a `decision`, whose error is measured from `reference`.
    pub fn add(&mut self, decision: &Decision<T>, reference: T) {
        if self.estimates.len() == SCATTER_LENGTH {
            self.estimates.pop_front();
        }
        self.estimates.push_back((decision.index, decision.estimate));

        let merge = |a: [f64; 3], b: [f64; 3]| std::array::from_fn(|index| a[index] + b[index]);
        let entry = [1.0, decision.index as f64, (decision.estimate - reference).norm_sqr()];
        if let Some(block) = self.blocks.last_mut().filter(|block| block[0] < self.block_length) {
            *block = merge(*block, entry);
            return;
        }
        if self.blocks.len() == MAX_BLOCK_COUNT {
            self.blocks = self.blocks.as_chunks().0.iter().map(|&[a, b]| merge(a, b)).collect();
            self.block_length *= 2.0;
        }
        self.blocks.push(entry);
    }
}

/// A real signal is drawn against time, and any other by its last two parts.
fn build_scatter_panel<T: Scalar>(title: &str, label: &str, values: impl Iterator<Item = (u64, T)>) -> Panel {
    let get_point = |(index, value): (u64, T)| match T::PARTS {
        1 => (index as f64, value.part(0)),
        parts => (value.part(parts - 2), value.part(parts - 1)),
    };
    let (x_label, y_label) = match T::PARTS {
        1 => ("Symbol", "Amplitude"),
        2 => ("In-phase", "Quadrature"),
        _ => ("j", "k"),
    };
    Panel::new(x_label, y_label).title(title).series(Series::new(label, values.map(get_point)).scatter())
}

pub fn build_chart<T: Scalar>(
    chart: Chart,
    samples: &SampleTrace<T>,
    main: &ScoredEqualizer<T>,
    linear: Option<&ScoredEqualizer<T>>,
) -> Chart {
    let mut chart =
        chart.panel(build_scatter_panel("Received", "received", samples.select_symbol_samples(&main.equalizer)));
    let mut error_panel = Panel::new("Symbol", "EVM (dB)").title("Error over time");
    for ScoredEqualizer { equalizer, trace, .. } in linear.into_iter().chain([main]) {
        let method = equalizer.get_structure().map_or(equalizer.config().method, |structure| structure.method).as_str();
        chart =
            chart.panel(build_scatter_panel(&format!("Equalized: {method}"), method, trace.estimates.iter().copied()));
        let power = equalizer.constellation().compute_power();
        let get_point =
            |&[count, indices, energy]: &[f64; 3]| (indices / count, kaf_sim::decibels(energy / count / power));
        // The last block may be too short for a meaningful mean.
        let blocks = trace.blocks.iter().filter(|block| 2.0 * block[0] >= trace.block_length);
        error_panel = error_panel.series(Series::new(method, blocks.map(get_point)));
    }
    chart.panel(error_panel)
}
