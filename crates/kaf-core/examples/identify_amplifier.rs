//! Identifies a power amplifier from its complex baseband input and output.
//!
//! The simulated amplifier has memory, compresses large amplitudes and turns their phase.

use kaf_core::{AdaptiveFilter, AldKrls, Complex, Filter, GaussianLinear, Inputs, Result, Rls};

type Iq = Complex<f64>;

/// Sixteen tones of unrelated frequencies, whose envelope varies as that of OFDM does.
fn transmitted(t: f64) -> Iq {
    let tone = |k: f64| Iq::from_polar(0.1, (k.sqrt() - 2.9) * 0.7 * t + k * k);
    (1..=16).map(f64::from).map(tone).sum()
}

/// A short linear filter, then Saleh's model of a travelling-wave tube.
fn amplifier(taps: &[Iq]) -> Iq {
    let x = taps[0] + Iq::new(0.2, -0.1) * taps[1];
    let power = x.norm_sqr();
    x * Iq::from_polar(2.0 / (1.0 + power), power / (1.0 + power))
}

/// The error over the second half, in decibels relative to the output's power.
fn score(filter: &mut AdaptiveFilter<Iq>, inputs: &Inputs<Iq>, outputs: &[Iq]) -> Result<f64> {
    let steps = filter.update_block(inputs, outputs)?;
    let half = outputs.len() / 2;
    let error: f64 = steps[half..].iter().map(|step| step.error.norm_sqr()).sum();
    let power: f64 = outputs[half..].iter().map(Iq::norm_sqr).sum();
    Ok(10.0 * (error / power).log10())
}

fn main() -> Result<()> {
    let signal: Vec<_> = (0..4000).map(f64::from).map(transmitted).collect();
    let inputs = Inputs::embed(&signal, 2)?;
    let outputs: Vec<_> = inputs.iter().map(amplifier).collect();

    let mut linear = Rls::builder().build()?;
    let mut kernel = AldKrls::builder(GaussianLinear::new(1.0)?).threshold(1e-4).build()?;
    let linear_db = score(&mut linear, &inputs, &outputs)?;
    let kernel_db = score(&mut kernel, &inputs, &outputs)?;

    println!("linear RLS: {linear_db:.1} dB");
    println!("kernel RLS: {kernel_db:.1} dB with {} centres", kernel.dictionary_size());
    assert!(kernel_db < linear_db - 20.0);
    Ok(())
}
