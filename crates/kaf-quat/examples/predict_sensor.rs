//! Predicts the next reading of a 3-D sensor, with each reading as one pure quaternion.
//!
//! The sensor is a simulated magnetometer on a swaying body. It saturates softly, is a little noisy, and
//! now and then a glitch spoils the reading that the filters learn from.

use kaf_quat::{
    AdaptiveFilter, DelayLine, Filter, Gaussian, GaussianLinear, Qrls, Quaternion, QuaternionKrls, Result, RobustKrlsT,
    WlQrls,
};

const SAMPLES: usize = 600;
const TAPS: usize = 4;

fn readings() -> Vec<Quaternion> {
    let field = Quaternion::pure([1.2, 0.0, -1.6]);
    let reading = |t: usize| {
        let t = t as f64;
        let sway = Quaternion::pure([0.7 * (0.61 * t).sin(), 0.5 * (0.61 * t).cos(), 0.9 * (0.37 * t).sin()]);
        let noise = Quaternion::pure([1.0, 2.0, 3.0].map(|rate| 0.015 * (rate * t * t).sin()));
        Quaternion::pure(field.rotate(sway.exp()).vector().map(f64::tanh)) + noise
    };
    (0..SAMPLES).map(reading).collect()
}

/// The error of one-step prediction over the second half, in decibels relative to the signal's power.
fn score(mut filter: AdaptiveFilter<Quaternion>, readings: &[Quaternion], glitch: Quaternion) -> Result<f64> {
    let mut past = DelayLine::new(1, TAPS)?;
    let (mut error, mut power) = (0.0, 0.0);
    for (t, &reading) in readings.iter().enumerate() {
        let target = if t % 50 == 49 { reading + glitch } else { reading };
        let step = filter.update(past.input(), target)?;
        past.push(&[reading])?;
        if t >= readings.len() / 2 {
            error += (reading - step.prediction).norm_sqr();
            power += reading.norm_sqr();
        }
    }
    Ok(10.0 * (error / power).log10())
}

fn main() -> Result<()> {
    let filters = [
        ("QRLS", Qrls::builder().build()?),
        ("widely linear QRLS", WlQrls::builder().build()?),
        ("quaternion KRLS", QuaternionKrls::builder(GaussianLinear::new(2.0)?).regularization(0.01).build()?),
        ("robust tracker", RobustKrlsT::builder(Gaussian::new(2.0)?).forgetting(1.0).budget(200).build()?),
    ];
    let readings = readings();
    println!("{:20}{:>10}{:>16}", "error in dB", "clean", "with glitches");
    for (name, filter) in filters {
        let clean = score(filter.clone(), &readings, Quaternion::ZERO)?;
        let glitchy = score(filter, &readings, Quaternion::pure([8.0, -5.0, 3.0]))?;
        println!("{name:20}{clean:>10.1}{glitchy:>16.1}");
    }
    Ok(())
}
