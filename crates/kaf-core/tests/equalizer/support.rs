//! Simulated links.

use kaf_core::equalizer::{Constellation, Decision, Equalizer, EqualizerConfig, Method};
use kaf_core::{Complex, Scalar};
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

pub type Random = rand_xoshiro::Xoshiro256PlusPlus;

pub struct TestLink<T: Scalar> {
    pub constellation: Constellation<T>,
    pub symbols: Vec<T>,
    pub received: Vec<T>,
    pub random: Random,
}

impl<T: Scalar> TestLink<T> {
    /// Random symbols through the FIR filter `taps`.
    pub fn new(constellation: Constellation<T>, taps: &[T], length: usize, seed: u64) -> Self {
        let (mut random, points) = (Random::seed_from_u64(seed), constellation.points());
        let symbols: Vec<T> = (0..length).map(|_| points[random.random_range(0..points.len())]).collect();
        let convolve = |k: usize| symbols[..=k].iter().rev().zip(taps).fold(T::ZERO, |sum, (&s, &tap)| sum + tap * s);
        Self { received: (0..length).map(convolve).collect(), constellation, symbols, random }
    }

    pub fn from_name(name: &str, taps: &[T], length: usize, seed: u64) -> Self {
        Self::new(Constellation::from_name(name).unwrap(), taps, length, seed)
    }

    /// Replaces each received sample by a function of its index and its value.
    pub fn map(mut self, function: impl Fn(usize, T) -> T) -> Self {
        self.received = self.received.iter().enumerate().map(|(index, &sample)| function(index, sample)).collect();
        self
    }

    /// Adds Gaussian noise of `deviation` per part, which is 20 times larger in a fraction `impulse_rate` of samples.
    pub fn add_noise(mut self, deviation: f64, impulse_rate: f64) -> Self {
        for sample in &mut self.received {
            let scale = if self.random.random_bool(impulse_rate) { 20.0 * deviation } else { deviation };
            *sample += T::from_fn(|_| scale * self.random.sample::<f64, _>(StandardNormal));
        }
        self
    }

    pub fn delay(mut self, sample_count: usize) -> Self {
        self.received.splice(0..0, vec![T::ZERO; sample_count]);
        self
    }

    pub fn build_equalizer(&self, config: EqualizerConfig, preamble_length: usize) -> Equalizer<T> {
        Equalizer::new(config, &self.constellation, &self.symbols[..preamble_length]).unwrap()
    }

    pub fn count_errors(&self, decisions: &[Decision<T>]) -> usize {
        assert!(decisions.len().abs_diff(self.symbols.len()) <= 2, "{} decisions", decisions.len());
        assert!(decisions.iter().map(|decision| decision.index).eq(0..decisions.len() as u64));
        decisions.iter().zip(&self.symbols).filter(|(decision, symbol)| decision.symbol != **symbol).count()
    }

    pub fn measure_errors(&self, method: Method, preamble_length: usize) -> usize {
        self.count_errors(&self.build_equalizer(configure(method), preamble_length).equalize(&self.received).unwrap())
    }
}

pub fn configure(method: Method) -> EqualizerConfig {
    EqualizerConfig { method, ..EqualizerConfig::default() }
}

pub const PAPER_TAPS: [f64; 2] = [1.0, 0.5];

pub fn distort_quadratically(x: f64) -> f64 {
    x - 0.9 * x * x
}

/// The channel of the KRMVLC paper, without noise.
pub fn build_paper_link(length: usize, seed: u64) -> TestLink<f64> {
    TestLink::from_name("bpsk", &PAPER_TAPS, length, seed).map(|_, x| distort_quadratically(x))
}

/// 16-QAM through echoes and mild compression, with a carrier offset in radians per symbol.
pub fn build_qam_link(length: usize, carrier_offset: f64, seed: u64) -> TestLink<Complex<f64>> {
    let taps = [Complex::new(1.0, 0.0), Complex::new(0.2, 0.2), Complex::new(0.0, -0.1)];
    TestLink::from_name("qam16", &taps, length, seed)
        .map(|k, x| x * (1.0 - 0.002 * x.norm_sqr()) * Complex::cis(1.0 + carrier_offset * k as f64))
        .add_noise(0.1, 0.0)
}
